package notify

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	netmail "net/mail"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/wneessen/go-mail"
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
	return client.DialAndSendWithContext(ctx, letter)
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
	recipients, err := netmail.ParseAddressList(address.To)
	if err != nil {
		return nil, err
	}
	letter.ToMailAddress(recipients...)
	letter.Subject(truncate(message.Title, 200))
	letter.SetUserAgent("trimtab")
	letter.SetGenHeader("Auto-Submitted", "auto-generated")

	var body strings.Builder
	if message.Test {
		body.WriteString(testText + "\n")
	}
	for _, alert := range message.Alerts {
		fmt.Fprintf(&body, "%s\n  %s\n  %s\n\n", alert.heading(), oneLine(alert.Message), alert.details())
	}
	letter.SetBodyString(mail.TypeTextPlain, body.String())
	return letter, nil
}
