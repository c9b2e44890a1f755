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
	if base, found := strings.CutSuffix(address.Path, "/query"); found && strings.Contains(address.RawQuery, "g0.") {
		address.Path = base // The page of Prometheus 3.
	}
	// People copy the address from a browser or from another tool's settings. The page goes, and the query that it showed.
	// Other parameters stay: they may pick a tenant or a cluster, as extra_label does for VictoriaMetrics.
	address.Path = pagePath.ReplaceAllString(address.Path, "")
	parameters := slices.DeleteFunc(strings.Split(address.RawQuery, "&"), pageParameter.MatchString)
	address.RawQuery = strings.ReplaceAll(strings.Join(parameters, "&"), " ", "%20")
	return address, nil
}

var (
	labelName     = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_]*$`)
	pagePath      = regexp.MustCompile(`(/api/v1(/query|/query_range)?|/graph|/vmui)$`)
	pageParameter = regexp.MustCompile(`^((g[0-9]+\.[a-z_]+|query|start|end|step|time)=|$)`)
)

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

// header has the credentials and the tenant. inURL is the user and password that the address came with.
func (c *Config) header(inURL *url.Userinfo) (http.Header, error) {
	token, err := secret(c.TokenFile, TokenVariable)
	if err != nil {
		return nil, err
	}
	password, err := secret(c.PasswordFile, PasswordVariable)
	if err != nil {
		return nil, err
	}
	passwordInURL, _ := inURL.Password()
	request := http.Request{Header: c.tenantHeader()}
	switch user := cmp.Or(c.Username, inURL.Username()); {
	case user != "" && token != "":
		return nil, errors.New("there is both a bearer token and a user name for Prometheus; give one of them")
	case user != "":
		request.SetBasicAuth(user, cmp.Or(password, passwordInURL))
	case token != "":
		request.Header.Set("Authorization", "Bearer "+strings.TrimPrefix(token, "Bearer "))
	case password != "":
		return nil, errors.New("there is a password for Prometheus, but no --prometheus-username")
	}
	return request.Header, nil
}

func (c *Config) tenantHeader() http.Header {
	header := http.Header{}
	if c.Tenant != "" {
		header.Set(cmp.Or(c.TenantHeader, defaultTenantHeader), c.Tenant)
	}
	return header
}

// gateway adds a header, and the query of the server's address, to requests for one server.
type gateway struct {
	server *url.URL
	header func() (http.Header, error)
	next   http.RoundTripper
}

func (g *gateway) RoundTrip(request *http.Request) (*http.Response, error) {
	header, err := g.header()
	// The API server is one host for every Service, so a redirect must not leave the path either.
	left := strings.Contains(g.server.Path, "/proxy") && !strings.HasPrefix(request.URL.Path, "/"+strings.TrimPrefix(g.server.Path, "/"))
	if request.URL.Host != g.server.Host || request.URL.Scheme != g.server.Scheme || left {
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
	if !strings.Contains("&"+request.URL.RawQuery+"&", "&"+g.server.RawQuery+"&") {
		request.URL.RawQuery = strings.Trim(request.URL.RawQuery+"&"+g.server.RawQuery, "&")
	}
	return g.next.RoundTrip(request)
}
