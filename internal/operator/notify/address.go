package notify

import (
	"fmt"
	"net/mail"
	"net/url"
	"strings"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/text"
)

// Address is the secret part of a receiver. Each field is the Secret's key NAME.FIELD.
type Address struct {
	// URL is a webhook's address, or a mail server's.
	URL string `json:"url,omitempty"`
	// Token is sent to a generic webhook as a bearer token.
	Token    string `json:"token,omitempty"`
	Username string `json:"username,omitempty"`
	Password string `json:"password,omitempty"`
	From     string `json:"from,omitempty"`
	// To lists mail addresses, separated by commas.
	To string `json:"to,omitempty"`
}

// FieldError is a wrong value in one field of a receiver. It never quotes a secret.
type FieldError struct {
	Field   string
	Problem string
}

func (e *FieldError) Error() string { return e.Field + ": " + e.Problem }

func (a *Address) fields() map[string]*string {
	return map[string]*string{
		"url": &a.URL, "token": &a.Token, "username": &a.Username, "password": &a.Password, "from": &a.From, "to": &a.To,
	}
}

// AddressOf reads a receiver's keys from the Secret's data.
func AddressOf(data map[string][]byte, receiver string) Address {
	var address Address
	for key, value := range address.fields() {
		// Files given to kubectl create secret often begin with a byte-order mark and end in a newline.
		*value = strings.Trim(string(text.Decode(data[receiver+"."+key])), "\r\n")
	}
	address.URL = strings.TrimSpace(address.URL)
	return address
}

// Validate reports, as a *FieldError, the first field that a receiver of this type cannot use.
func (a Address) Validate(kind v1alpha1.ReceiverType) error {
	if kind == v1alpha1.ReceiverMail {
		return a.validateMail()
	}
	target, err := url.Parse(a.URL)
	if err != nil || target.Hostname() == "" || (target.Scheme != "https" && target.Scheme != "http") {
		return &FieldError{"url", "give the webhook's whole address, starting with https:// or http://"}
	}
	if a.Token != oneLine(a.Token) {
		return &FieldError{"token", "a token cannot hold line breaks or control characters"}
	}
	return nil
}

func (a Address) validateMail() error {
	server, err := url.Parse(a.URL)
	if err != nil || server.Hostname() == "" || mailPorts[server.Scheme] == 0 {
		return &FieldError{"url", "give the server as smtp://HOST:587 (STARTTLS), smtps://HOST:465 (TLS) or smtp+plain://HOST:25"}
	}
	if server.User != nil {
		return &FieldError{"url", "put the user name and the password in their own fields"}
	}
	if _, err := mail.ParseAddress(a.From); err != nil {
		return &FieldError{"from", "give one mail address, such as trimtab@example.com"}
	}
	if good, _ := a.recipients(); len(good) == 0 {
		return &FieldError{"to", "give one or more mail addresses, separated by commas"}
	}
	if (a.Username == "") != (a.Password == "") {
		return &FieldError{"password", "give both a user name and a password, or neither"}
	}
	if a.Password != "" && server.Scheme == schemePlain {
		return &FieldError{"url", "a password is sent only over TLS: use smtp:// or smtps://"}
	}
	return nil
}

// checkEveryRecipient is for an address that is being entered, where a slip can still be corrected.
func (a Address) checkEveryRecipient() error {
	if _, bad := a.recipients(); a.To != "" && len(bad) > 0 {
		return &FieldError{"to", fmt.Sprintf("%q is no mail address; separate addresses by commas", bad[0])}
	}
	return nil
}

// recipients tells the addresses in To from the parts that are none, so that one slip silences no other recipient.
func (a Address) recipients() (good []*mail.Address, bad []string) {
	if all, err := mail.ParseAddressList(a.To); err == nil {
		return all, nil
	}
	for part := range strings.SplitSeq(a.To, ",") {
		if address, err := mail.ParseAddress(part); err == nil {
			good = append(good, address)
		} else {
			bad = append(bad, oneLine(strings.TrimSpace(part)))
		}
	}
	return good, bad
}

const mask = "••••"

// Masked returns the address as it may be shown: enough to recognise it, too little to use it.
func (a Address) Masked() Address {
	hide := func(text string) string {
		if text == "" {
			return ""
		}
		return mask
	}
	return Address{
		URL: maskURL(a.URL), Token: hide(a.Token), Username: hide(a.Username), Password: hide(a.Password),
		From: maskMail(a.From), To: maskMail(a.To),
	}
}

// maskURL keeps the last two labels of the host, since some services put the secret in the first.
func maskURL(text string) string {
	if text == "" {
		return ""
	}
	target, err := url.Parse(text)
	if err != nil || target.Host == "" {
		return mask
	}
	host := target.Host
	if labels := strings.Split(host, "."); len(labels) > 2 {
		host = mask + "." + strings.Join(labels[len(labels)-2:], ".")
	}
	if target.Path != "" || target.RawQuery != "" {
		host += "/" + mask
	}
	return target.Scheme + "://" + host
}

func maskMail(text string) string {
	if text == "" {
		return ""
	}
	addresses, err := mail.ParseAddressList(text)
	if err != nil {
		return mask
	}
	masked := make([]string, len(addresses))
	for i, address := range addresses {
		masked[i] = string([]rune(address.Address)[:1]) + mask + address.Address[strings.LastIndex(address.Address, "@"):]
	}
	return strings.Join(masked, ", ")
}

// redact removes the address from an error's text, which ends up in a status that many may read.
func (a Address) redact(text string) string {
	secrets := []string{a.URL, a.Token, a.Password, a.Username}
	for _, list := range []string{a.From, a.To} {
		addresses, _ := Address{To: list}.recipients()
		for _, address := range addresses {
			secrets = append(secrets, address.Address)
		}
	}
	if target, err := url.Parse(a.URL); err == nil {
		secrets = append(secrets, target.Hostname())
	}
	for _, secret := range secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, mask)
		}
	}
	return truncate(oneLine(text), 300)
}
