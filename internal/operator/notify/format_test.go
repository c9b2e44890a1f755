package notify

import (
	"encoding/json"
	"errors"
	"io"
	"net"
	netmail "net/mail"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-smtp"
	"github.com/google/go-cmp/cmp"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
)

const markup = "<!channel> <https://example.com|click> *bold* &lt;\r\nBcc: other@example.com"

func TestMarkupStaysTextInSlack(t *testing.T) {
	r, h := newRig(t), newHook(t)
	r.add(v1alpha1.Receiver{Name: "chat", Type: v1alpha1.ReceiverSlack}, Address{URL: h.URL})
	e := entry(critical, markup+strings.Repeat("<", 5000))
	e.Reason, e.Container, e.Workload.Name = markup, markup, markup
	r.record("shop", e)
	r.after(0)

	var message slackMessage
	kit.Must(t, json.Unmarshal(h.bodies[0], &message))
	texts := []slackText{{Type: "plain_text", Text: message.Text}, *message.Blocks[0].Text, *message.Blocks[1].Text, message.Blocks[2].Elements[0]}
	for _, text := range texts {
		if text.Type != "plain_text" || strings.ContainsAny(text.Text, "<>") || !strings.Contains(text.Text, "&lt;!channel&gt;") || len(text.Text) > 2000 {
			t.Errorf("not escaped plain text within Slack's limit: %+v", text)
		}
	}
	if message.Markdown || len(message.Blocks[0].Text.Text) > 150 {
		t.Errorf("mrkdwn is %t and the header has %d bytes", message.Markdown, len(message.Blocks[0].Text.Text))
	}
}

// mailbox is an SMTP server's session that keeps what it gets.
type mailbox struct {
	recipients []string
	letters    chan string
}

func (*mailbox) Reset()                               {}
func (*mailbox) Logout() error                        { return nil }
func (*mailbox) Mail(string, *smtp.MailOptions) error { return nil }

func (m *mailbox) Rcpt(to string, _ *smtp.RcptOptions) error {
	if strings.HasPrefix(to, "nobody") {
		return &smtp.SMTPError{Code: 550, Message: "no mailbox " + to}
	}
	m.recipients = append(m.recipients, to)
	return nil
}

func (m *mailbox) Data(r io.Reader) error {
	letter, err := io.ReadAll(r)
	m.letters <- string(letter)
	return err
}

func listen(t *testing.T) net.Listener {
	listener, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	kit.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func mailServer(t *testing.T) (*mailbox, string) {
	box, listener := &mailbox{letters: make(chan string, 1)}, listen(t)
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return box, nil }))
	go func() { _ = server.Serve(listener) }()
	return box, listener.Addr().String()
}

func mailTo(r *rig, url, to string) v1alpha1.ReceiverStatus {
	r.add(v1alpha1.Receiver{Name: "mail", Type: v1alpha1.ReceiverMail}, Address{URL: url, From: "trimtab@example.com", To: to})
	e := entry(critical, "Memory doubled.")
	e.Reason = markup
	r.record("shop", e)
	r.after(0)
	r.after(0)
	return StatusOf(r.settings(), "mail")
}

func TestMailReachesEveryRecipientAsPlainText(t *testing.T) {
	box, server := mailServer(t)
	if got := mailTo(newRig(t), "smtp+plain://"+server, `"Ops, EU" <a@example.com>, b@example.com`); got.Error != "" {
		t.Fatal(got.Error)
	}
	letter, err := netmail.ReadMessage(strings.NewReader(<-box.letters))
	kit.Must(t, err)
	body, _ := io.ReadAll(letter.Body)
	if diff := cmp.Diff([]string{"a@example.com", "b@example.com"}, box.recipients); diff != "" {
		t.Error(diff)
	}
	if h := letter.Header; h.Get("Bcc") != "" || !strings.HasPrefix(h.Get("Content-Type"), "text/plain") || !strings.Contains(string(body), "Memory doubled.") {
		t.Errorf("header %v, body %q", h, body)
	}
}

func TestARefusedRecipientSilencesNoOther(t *testing.T) {
	box, server := mailServer(t)
	got := mailTo(newRig(t), "smtp+plain://"+server, "nobody@example.com, oncall@example.com")
	if len(box.letters) != 1 || got.Pending != 0 || got.Lost != 1 {
		t.Errorf("%d letters arrived, and the status is %+v", len(box.letters), got)
	}
	if !strings.Contains(got.Error, "refused nobody@example.com (550 ") || strings.Contains(got.Error, "oncall") {
		t.Errorf("the error is %q", got.Error)
	}
}

func TestMailFailuresNameTheirCause(t *testing.T) {
	_, server := mailServer(t)
	if got := mailTo(newRig(t), "smtp://"+server, "a@example.com"); !strings.Contains(got.Error, "STARTTLS") {
		t.Errorf("a server without TLS gave %q", got.Error)
	}
	if got := mailTo(newRig(t), "smtp+plain://"+server, "nobody@example.com"); got.Pending != 1 || got.Lost != 0 || !strings.Contains(got.Error, "nobody@example.com") {
		t.Errorf("a refused recipient gave %+v", got)
	}
	r := newRig(t)
	r.timeout = 50 * time.Millisecond
	r.restart()
	if got := mailTo(r, "smtp+plain://"+listen(t).Addr().String(), "a@example.com"); !strings.Contains(got.Error, "did not answer") {
		t.Errorf("a silent server gave %q", got.Error)
	}
}

func TestAddressesAreMasked(t *testing.T) {
	address := Address{
		URL: "https://user:pw@key.hooks.example.com/T0/B0?token=x", Token: "t", Username: "u", Password: "p",
		From: "Trimtab <trimtab@example.com>", To: "ops@example.com, élan@example.org",
	}
	want := Address{
		URL: "https://••••.example.com/••••", Token: mask, Username: mask, Password: mask,
		From: "t••••@example.com", To: "o••••@example.com, é••••@example.org",
	}
	if diff := cmp.Diff(want, address.Masked()); diff != "" {
		t.Error(diff)
	}
}

func TestAWrongAddressNamesItsField(t *testing.T) {
	const from = "a@example.com"
	for _, c := range []struct {
		kind    v1alpha1.ReceiverType
		address Address
		field   string
	}{
		{v1alpha1.ReceiverSlack, Address{URL: "hooks.example.com/x"}, "url"},
		{v1alpha1.ReceiverWebhook, Address{URL: "https://example.com", Token: "a\nb"}, "token"},
		{v1alpha1.ReceiverMail, Address{URL: "https://example.com"}, "url"},
		{v1alpha1.ReceiverMail, Address{URL: "smtp://example.com", From: "trimtab"}, "from"},
		{v1alpha1.ReceiverMail, Address{URL: "smtp://example.com", From: from}, "to"},
		{v1alpha1.ReceiverMail, Address{URL: "smtp://example.com", From: from, To: from, Username: "u"}, "password"},
		{v1alpha1.ReceiverMail, Address{URL: "smtp+plain://example.com", From: from, To: from, Username: "u", Password: "p"}, "url"},
	} {
		if got, ok := errors.AsType[*FieldError](c.address.Validate(c.kind)); !ok || got.Field != c.field {
			t.Errorf("%+v gave %v, want an error in %s", c.address, got, c.field)
		}
	}
}

func TestANewURLDropsTheStoredToken(t *testing.T) {
	r := newRig(t)
	receiver := v1alpha1.Receiver{Name: "ops", Type: v1alpha1.ReceiverWebhook}
	for _, step := range []struct{ given, want Address }{
		{Address{URL: "https://a.example", Token: "t"}, Address{URL: "https://a.example", Token: "t"}},
		{Address{}, Address{URL: "https://a.example", Token: "t"}},
		{Address{URL: " https://b.example\n"}, Address{URL: "https://b.example"}},
	} {
		kit.Must(t, SaveAddress(t.Context(), r.client, SecretKey(r.settings()), receiver, step.given))
		if got, err := r.dispatcher.store.address(t.Context(), route{Receiver: receiver}); err != nil || got != step.want {
			t.Errorf("after %+v: %+v, %v", step.given, got, err)
		}
	}
}

func TestAMistypedRecipientSilencesNoOther(t *testing.T) {
	box, server := mailServer(t)
	r := newRig(t)
	r.add(v1alpha1.Receiver{Name: "mail", Type: v1alpha1.ReceiverMail}, Address{URL: "smtp+plain://" + server, From: "trimtab@example.com", To: "oncall@example.com"})
	var secret corev1.Secret
	kit.Must(t, r.client.Get(t.Context(), SecretKey(r.settings()), &secret))
	secret.Data["mail.to"] = []byte("oncall@example.com, shop.example.com")
	kit.Must(t, r.client.Update(t.Context(), &secret))
	r.record("shop", entry(critical, "Memory doubled."))
	r.after(0)
	r.after(0)
	if len(box.letters) != 1 || !strings.Contains(StatusOf(r.settings(), "mail").Error, "shop.example.com") {
		t.Errorf("%d letters, %+v", len(box.letters), StatusOf(r.settings(), "mail"))
	}
}

func TestEachAlertLinksToItsSectionOfTheTroubleshootingPage(t *testing.T) {
	r, chat := newRig(t), newHook(t)
	r.add(v1alpha1.Receiver{Name: "chat", Type: v1alpha1.ReceiverSlack}, Address{URL: chat.URL})
	hook := r.webhook("hook")
	for _, address := range []string{"", "https://console.example/troubleshooting"} {
		settings := r.settings()
		settings.Spec.Notifications.TroubleshootingURL = address
		kit.Must(t, r.client.Update(t.Context(), settings))
		r.record("shop", entry(critical, "killed"))
		r.after(0)
	}
	const anchor = "a-container-is-killed-for-memory"
	for i, want := range []string{
		"run trimtab troubleshoot " + anchor, "https://console.example/troubleshooting#" + anchor + "|What to do",
		`"help":"docs/troubleshooting.md#` + anchor, `"help":"https://console.example/troubleshooting#` + anchor,
	} {
		if body := append(chat.bodies, hook.bodies...)[i]; !strings.Contains(string(body), want) {
			t.Errorf("%s lacks %s", body, want)
		}
	}
}
