package notify

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/textproto"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/wneessen/go-mail"
	"github.com/wneessen/go-mail/smtp"
)

const (
	schemeStartTLS = "smtp"
	schemeTLS      = "smtps"
	schemePlain    = "smtp+plain"
)

var mailPorts = map[string]int{schemeStartTLS: 587, schemeTLS: 465, schemePlain: 25}

func sendMail(ctx context.Context, address Address, message Message) error {
	letter, err := compose(address, message)
	if err != nil {
		return err
	}
	server, err := url.Parse(address.URL)
	if err != nil {
		return withoutURL(err)
	}
	client, err := mail.NewClient(server.Hostname(), mailOptions(ctx, server, address)...)
	if err != nil {
		return err
	}
	session, err := client.DialToSMTPClientWithContext(ctx)
	if err != nil {
		return err
	}
	// A letter that the server has accepted is delivered, however the session ends.
	defer func() { _ = client.CloseWithSMTPClient(session) }()
	return submit(session, address, letter)
}

// refusedRecipients names those whom the mail server refused, in full, since a masked address cannot be corrected.
type refusedRecipients struct {
	answers     []string
	othersGotIt bool
}

func (r *refusedRecipients) Error() string {
	text := "the mail server refused " + truncate(strings.Join(r.answers, ", "), 500)
	if r.othersGotIt {
		text += "; the other recipients got the mail"
	}
	return text
}

// submit sends a letter to each recipient that the server accepts. The library's own sending gives up if any is refused.
func submit(session *smtp.Client, address Address, letter *mail.Msg) error {
	from, err := letter.GetSender(false)
	if err != nil {
		return err
	}
	recipients, err := letter.GetRecipients()
	if err != nil {
		return err
	}
	if err := session.Mail(from); err != nil {
		return fmt.Errorf("naming the sender: %w", err)
	}
	refused := &refusedRecipients{}
	for _, recipient := range recipients {
		err := session.Rcpt(recipient)
		if answer, ok := errors.AsType[*textproto.Error](err); ok {
			refused.answers = append(refused.answers, fmt.Sprintf("%s (%d %s)", oneLine(strings.Trim(recipient, "<>")), answer.Code, address.redact(answer.Msg)))
		} else if err != nil {
			return fmt.Errorf("naming a recipient: %w", err)
		}
	}
	refused.othersGotIt = len(refused.answers) < len(recipients)
	_, mistyped := address.recipients()
	for _, part := range mistyped {
		refused.answers = append(refused.answers, part+" (it is no mail address)")
	}
	if !refused.othersGotIt {
		return refused
	}
	body, err := session.Data()
	if err == nil {
		if _, err = letter.WriteTo(body); err == nil {
			err = body.Close()
		}
	}
	if err != nil {
		return fmt.Errorf("sending the mail: %w", err)
	}
	if len(refused.answers) > 0 {
		return refused
	}
	return nil
}

func mailOptions(ctx context.Context, server *url.URL, address Address) []mail.Option {
	port, err := strconv.Atoi(server.Port())
	if err != nil {
		port = mailPorts[server.Scheme]
	}
	options := []mail.Option{mail.WithPort(port), mail.WithDialContextFunc(mailDialer(ctx, server))}
	if deadline, ok := ctx.Deadline(); ok {
		options = append(options, mail.WithTimeout(max(time.Until(deadline), time.Millisecond)))
	}
	switch server.Scheme {
	case schemeTLS:
		options = append(options, mail.WithSSL())
	case schemePlain:
		options = append(options, mail.WithTLSPolicy(mail.NoTLS))
	default:
		options = append(options, mail.WithTLSPolicy(mail.TLSMandatory))
	}
	if address.Password != "" {
		options = append(options, mail.WithSMTPAuth(mail.SMTPAuthAutoDiscover),
			mail.WithUsername(address.Username), mail.WithPassword(address.Password))
	}
	return options
}

// mailDialer closes the connection when the delivery's context ends, so that a
// server which accepts and then says nothing cannot hold the receiver for ever.
func mailDialer(delivery context.Context, server *url.URL) mail.DialContextFunc {
	return func(ctx context.Context, network, hostPort string) (net.Conn, error) {
		dial := (&net.Dialer{}).DialContext
		if server.Scheme == schemeTLS {
			dial = (&tls.Dialer{}).DialContext
		}
		connection, err := dial(ctx, network, hostPort)
		if err == nil {
			context.AfterFunc(delivery, func() { _ = connection.Close() })
		}
		return connection, err
	}
}

func compose(address Address, message Message) (*mail.Msg, error) {
	letter := mail.NewMsg()
	if err := letter.From(address.From); err != nil {
		return nil, err
	}
	recipients, _ := address.recipients()
	letter.ToMailAddress(recipients...)
	letter.Subject(truncate(message.Title, 200))
	letter.SetUserAgent("trimtab")
	letter.SetGenHeader("Auto-Submitted", "auto-generated")

	var body strings.Builder
	if message.Test {
		body.WriteString(testText + "\n")
	}
	for _, alert := range message.Alerts {
		fmt.Fprintf(&body, "%s\n  %s\n  %s\n  %s\n\n", alert.heading(), oneLine(alert.Message), alert.details(), alert.advice())
	}
	letter.SetBodyString(mail.TypeTextPlain, body.String())
	return letter, nil
}
