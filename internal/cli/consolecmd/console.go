// Package consolecmd holds the console command.
package consolecmd

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/console"
)

const defaultAddress = "127.0.0.1:8484"

type options struct {
	console.Options
	address           string
	certFile, keyFile string
}

// NewConsole returns the command that serves the web console.
func NewConsole(env *kit.Env) *cobra.Command {
	o := options{Options: console.Options{Auth: console.AuthKubeconfig}}
	cmd := &cobra.Command{
		Use:   "console",
		Short: "Serve the web console",
		Long: `Serve the web console and its JSON API.

By default it listens on loopback, acts with your kubeconfig, and prints a link
that signs one browser in. With --auth token it acts with each user's own
Kubernetes token instead, and may listen on any address.`,
		Example: `  # Open the console for the current context
  trimtab console

  # Serve it to a team, who sign in with their own tokens
  trimtab console --auth token --address :8443 --host trimtab.example.com --tls-cert tls.crt --tls-key tls.key`,
		Args: kit.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := o.validate(); err != nil {
				return kit.UsageError(cmd, err)
			}
			return o.run(cmd.Context(), env)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.address, "address", "", "Host and port to listen on (default "+defaultAddress+", or a free port if that is taken)")
	kit.ChoiceFlag(cmd, &o.Auth, "auth", "", "How users sign in", console.AuthKubeconfig, console.AuthToken)
	flags.StringSliceVar(&o.Hosts, "host", nil, "Host name that browsers use to reach the console, besides localhost; can be repeated")
	flags.StringVar(&o.Banner, "banner", "", "Text to show at the top of every page")
	flags.StringVar(&o.certFile, "tls-cert", "", "The certificate's `file`, to serve HTTPS")
	flags.StringVar(&o.keyFile, "tls-key", "", "The key's `file`, for --tls-cert")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return cmd
}

func (o *options) validate() error {
	host, _, err := net.SplitHostPort(cmp.Or(o.address, defaultAddress))
	if err != nil {
		return fmt.Errorf("--address takes HOST:PORT, such as %s", defaultAddress)
	}
	if ip, _ := netip.ParseAddr(host); o.Auth == console.AuthKubeconfig && host != "localhost" && !ip.IsLoopback() {
		return errors.New("a console that acts with your kubeconfig listens on loopback only; to serve others, add --auth token")
	}
	return nil
}

func (o *options) run(ctx context.Context, env *kit.Env) (err error) {
	if o.Config, err = env.RESTConfig(); err != nil {
		return err
	}
	o.Namespace, o.Cluster = env.Namespace(), clusterName(env, o.Config.Host)
	listener, origin, err := o.listen(ctx, env)
	if err != nil {
		return err
	}
	handler := console.New(ctx, o.Options)
	if o.Auth == console.AuthToken {
		env.Resultf("%s/", origin)
	} else {
		offerLinks(env, func() string { return origin + handler.LoginPath() })
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute}
	served := make(chan error, 1)
	go func() { served <- server.Serve(listener) }()
	select {
	case err := <-served:
		return err
	case <-ctx.Done():
	}
	// Let a change that is being saved finish.
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

func (o *options) listen(ctx context.Context, env *kit.Env) (listener net.Listener, origin string, err error) {
	var certificate *certwatcher.CertWatcher
	if o.certFile != "" {
		log.SetLogger(klog.Background()) // The watcher reports each renewal, and any failure to read one.
		if certificate, err = certwatcher.New(o.certFile, o.keyFile); err != nil {
			return nil, "", fmt.Errorf("reading the certificate: %w", err)
		}
	}
	var config net.ListenConfig
	listener, err = config.Listen(ctx, "tcp", cmp.Or(o.address, defaultAddress))
	if err != nil && o.address == "" {
		listener, err = config.Listen(ctx, "tcp", "127.0.0.1:0")
	}
	if err != nil {
		return nil, "", kit.Hint(err, "Choose another --address.")
	}
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	if ip, _ := netip.ParseAddr(host); ip.IsUnspecified() {
		host = "localhost"
	}
	o.Hosts = append(o.Hosts, host)
	if o.certFile == "" {
		return listener, "http://" + net.JoinHostPort(host, port), nil
	}
	go func() {
		if err := certificate.Start(ctx); err != nil {
			env.Progressf("A renewed certificate will need a restart: %v", err)
		}
	}()
	listener = tls.NewListener(listener, &tls.Config{GetCertificate: certificate.GetCertificate, MinVersion: tls.VersionTLS12})
	return listener, "https://" + net.JoinHostPort(host, port), nil
}

// offerLinks prints a one-time link, and on a terminal another for each press of Enter.
func offerLinks(env *kit.Env, link func() string) {
	env.Progressf("Open this link. It works once, within an hour:")
	env.Resultf("%s", link())
	if !env.Interactive {
		return
	}
	env.Progressf("Press Enter for a new link, or Ctrl-C to stop.")
	go func() {
		for lines := bufio.NewScanner(env.In); lines.Scan(); {
			env.Resultf("%s", link())
		}
	}()
}

// clusterName is the name that the kubeconfig gives the server in use, or else the server's address.
func clusterName(env *kit.Env, server string) string {
	config, err := env.Kubeconfig().RawConfig()
	if err != nil {
		return server
	}
	var name string
	for candidate, cluster := range config.Clusters {
		if cluster.Server == server && (name == "" || candidate < name) {
			name = candidate
		}
	}
	return cmp.Or(name, server)
}
