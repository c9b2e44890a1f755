// Package prometheus reads containers' past usage from Prometheus, or from anything that answers its query API.
package prometheus

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"trimtab.dev/trimtab/internal/text"
)

// Secrets come from files or from these variables, never from flags, which any process list shows.
const (
	TokenVariable    = "TRIMTAB_PROMETHEUS_TOKEN"
	PasswordVariable = "TRIMTAB_PROMETHEUS_PASSWORD"
)

const (
	defaultTenantHeader = "X-Scope-OrgID"
	defaultTimeout      = 2 * time.Minute
)

// Config says where a Prometheus is, and how to be let in.
type Config struct {
	URL                    string
	TokenFile              string
	Username, PasswordFile string
	CAFile                 string
	InsecureSkipTLSVerify  bool
	Tenant, TenantHeader   string
	// Labels narrow every query, as to one cluster of many.
	Labels map[string]string
	// Timeout bounds one query.
	Timeout time.Duration
}

// AddFlags adds --prometheus, and the flags that go with it.
func (c *Config) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&c.URL, "prometheus", "", "The `URL` of a Prometheus that scrapes the kubelets' cAdvisor")
	flags.StringVar(&c.TokenFile, "prometheus-token-file", "", "A `file` with a bearer token (or set "+TokenVariable+")")
	flags.StringVar(&c.Username, "prometheus-username", "", "User name for basic authentication")
	flags.StringVar(&c.PasswordFile, "prometheus-password-file", "", "A `file` with that user's password (or set "+PasswordVariable+")")
	flags.StringVar(&c.CAFile, "prometheus-ca-file", "", "A PEM `file` with further authorities to trust")
	flags.BoolVar(&c.InsecureSkipTLSVerify, "prometheus-insecure-skip-tls-verify", false, "Do not check the certificate of Prometheus")
	flags.StringVar(&c.Tenant, "prometheus-tenant", "", "Tenant, for Mimir, Cortex or Thanos")
	flags.StringVar(&c.TenantHeader, "prometheus-tenant-header", defaultTenantHeader, "Header that carries the tenant")
	flags.StringToStringVar(&c.Labels, "prometheus-label", nil, "Read only series with these `labels`, such as cluster=prod")
	flags.DurationVar(&c.Timeout, "prometheus-timeout", defaultTimeout, "How long one query may take")
}

func (c *Config) address() (*url.URL, error) {
	address, err := url.Parse(strings.TrimSpace(c.URL))
	if err != nil || (address.Scheme != "http" && address.Scheme != "https") || address.Host == "" {
		// The text is not repeated, since it may hold a password.
		return nil, errors.New("the address of Prometheus is not a URL such as http://prometheus.monitoring:9090")
	}
	address.Path, address.RawPath = strings.TrimRight(address.Path, "/"), ""
	// People copy the address from a browser or from another tool's settings.
	for _, page := range []string{"/graph", "/api/v1"} {
		if base, found := strings.CutSuffix(address.Path, page); found {
			address.Path, address.RawQuery = base, ""
		}
	}
	return address, nil
}

var labelName = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_]*$`)

func (c *Config) matchers() ([]string, error) {
	var matchers []string
	for _, name := range slices.Sorted(maps.Keys(c.Labels)) {
		if !labelName.MatchString(name) {
			return nil, fmt.Errorf("--prometheus-label: %q is not the name of a label", name)
		}
		matchers = append(matchers, fmt.Sprintf("%s=%q", name, c.Labels[name]))
	}
	return matchers, nil
}

func (c *Config) tls() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12, InsecureSkipVerify: c.InsecureSkipTLSVerify}
	if c.CAFile == "" {
		return config, nil
	}
	pem, err := os.ReadFile(c.CAFile)
	if err != nil {
		return nil, fmt.Errorf("--prometheus-ca-file: %w", err)
	}
	if config.RootCAs, err = x509.SystemCertPool(); err != nil {
		config.RootCAs = x509.NewCertPool()
	}
	if !config.RootCAs.AppendCertsFromPEM(text.Decode(pem)) {
		return nil, fmt.Errorf("--prometheus-ca-file: %s holds no PEM certificate", c.CAFile)
	}
	return config, nil
}

// secret is read for each request, because projected tokens and mounted Secrets change.
func secret(file, variable string) (string, error) {
	if file == "" {
		return strings.TrimSpace(os.Getenv(variable)), nil
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return "", fmt.Errorf("reading the credentials for Prometheus: %w", err)
	}
	line := strings.TrimSpace(string(text.Decode(data)))
	if line == "" || strings.ContainsAny(line, "\r\n\x00") {
		return "", fmt.Errorf("%s must hold the credentials for Prometheus as one line of UTF-8", file)
	}
	return line, nil
}

// authenticator adds credentials and the tenant to requests for one server.
type authenticator struct {
	config *Config
	// server keeps the user and password that its URL came with.
	server *url.URL
	next   http.RoundTripper
}

func (a *authenticator) header() (http.Header, error) {
	token, err := secret(a.config.TokenFile, TokenVariable)
	if err != nil {
		return nil, err
	}
	password, err := secret(a.config.PasswordFile, PasswordVariable)
	if err != nil {
		return nil, err
	}
	passwordInURL, _ := a.server.User.Password()
	request := http.Request{Header: http.Header{}}
	switch user := cmp.Or(a.config.Username, a.server.User.Username()); {
	case user != "" && token != "":
		return nil, errors.New("there is both a bearer token and a user name for Prometheus; give one of them")
	case user != "":
		request.SetBasicAuth(user, cmp.Or(password, passwordInURL))
	case token != "":
		request.Header.Set("Authorization", "Bearer "+strings.TrimPrefix(token, "Bearer "))
	case password != "":
		return nil, errors.New("there is a password for Prometheus, but no --prometheus-username")
	}
	if a.config.Tenant != "" {
		request.Header.Set(cmp.Or(a.config.TenantHeader, defaultTenantHeader), a.config.Tenant)
	}
	return request.Header, nil
}

func (a *authenticator) RoundTrip(request *http.Request) (*http.Response, error) {
	header, err := a.header()
	if request.URL.Host != a.server.Host || request.URL.Scheme != a.server.Scheme {
		err = errRedirected
	}
	if err != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, err
	}
	request = request.Clone(request.Context())
	maps.Copy(request.Header, header)
	return a.next.RoundTrip(request)
}
