package prometheus

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/prometheus/client_golang/api"
	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
)

const (
	// pointsPerQuery is well below the 11,000 that Prometheus allows, and holds a week of 5-minute steps.
	pointsPerQuery = 2048
	// fewestPoints is where halving a query that is too heavy ends.
	fewestPoints = 4
	attempts     = 3
)

var errRedirected = errors.New("it redirects to another server, which gets no credentials")

// Client asks one Prometheus. It is safe for concurrent use.
type Client struct {
	api      v1.API
	address  string
	matchers []string
	timeout  time.Duration
	backoff  time.Duration
}

// New checks the configuration. It makes no request.
func New(config Config) (*Client, error) {
	server, err := config.address()
	if err != nil {
		return nil, err
	}
	c := &Client{timeout: cmp.Or(config.Timeout, defaultTimeout), backoff: 500 * time.Millisecond}
	if c.matchers, err = config.matchers(); err != nil {
		return nil, err
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, IdleConnTimeout: time.Minute}
	if transport.TLSClientConfig, err = config.tls(); err != nil {
		return nil, err
	}
	auth := &authenticator{&config, server, transport}
	if _, err := auth.header(); err != nil {
		return nil, err
	}
	c.address = (&url.URL{Scheme: server.Scheme, Host: server.Host, Path: server.Path}).String()
	client, err := api.NewClient(api.Config{Address: c.address, RoundTripper: auth})
	c.api = v1.NewAPI(client)
	return c, err
}

// String is the address, without credentials.
func (c *Client) String() string { return c.address }

// Error is a query that failed.
type Error struct {
	Address string
	Cause   error
}

func (e *Error) Unwrap() error { return e.Cause }

func (e *Error) Error() string {
	cause := e.Cause.Error()
	if failure, ok := errors.AsType[*url.Error](e.Cause); ok {
		cause = failure.Err.Error()
	}
	if answer, ok := errors.AsType[*v1.Error](e.Cause); ok {
		cause = answer.Msg
		if answer.Type == v1.ErrBadResponse {
			cause = "the answer is not that of a query API"
		}
		if detail := strings.Join(strings.Fields(answer.Detail), " "); detail != "" && !strings.HasPrefix(detail, "<") {
			cause += fmt.Sprintf(": %.200s", detail)
		}
	}
	return fmt.Sprintf("asking Prometheus at %s: %s", e.Address, cause)
}

// Hint says what to do about it.
func (e *Error) Hint() string {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](e.Cause)
	answer, answered := errors.AsType[*v1.Error](e.Cause)
	switch {
	case untrusted:
		return "Pass the certificate's authority with --prometheus-ca-file."
	case hasStatus(e.Cause, http.StatusUnauthorized, http.StatusForbidden):
		return "Pass --prometheus-token-file, or --prometheus-username with --prometheus-password-file. Mimir and Cortex also need --prometheus-tenant."
	case tooHeavy(e.Cause):
		return "Ask for fewer namespaces or a longer --step, or raise --prometheus-timeout."
	case errors.Is(e.Cause, errRedirected), hasStatus(e.Cause, http.StatusNotFound), answered && answer.Type == v1.ErrBadResponse:
		return "Pass the URL under which /api/v1/query answers. For Mimir it ends in /prometheus."
	case answered:
		return "See the log of Prometheus, and try again."
	default:
		return "Check the address. From outside the cluster, reach Prometheus with 'kubectl port-forward'."
	}
}

// hasStatus goes by the text, which is all that the API client keeps of a status.
func hasStatus(err error, codes ...int) bool {
	answer, ok := errors.AsType[*v1.Error](err)
	return ok && slices.ContainsFunc(codes, func(code int) bool { return strings.HasSuffix(answer.Msg, fmt.Sprintf(" error: %d", code)) })
}

// tooHeavy recognises the ways in which Prometheus, Thanos, Mimir and VictoriaMetrics refuse a query for its size.
func tooHeavy(err error) bool {
	answer, ok := errors.AsType[*v1.Error](err)
	if !ok {
		return errors.Is(err, context.DeadlineExceeded)
	}
	text := strings.ToLower(answer.Msg + answer.Detail)
	said := func(words string) bool { return strings.Contains(text, words) }
	return hasStatus(err, http.StatusGatewayTimeout, http.StatusRequestEntityTooLarge) ||
		(!hasStatus(err, http.StatusTooManyRequests) && slices.ContainsFunc([]string{"too many", "exceed", "timed out", "limit"}, said))
}

func passing(err error) bool {
	return errors.Is(err, syscall.ECONNRESET) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		(hasStatus(err, http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable) && !tooHeavy(err))
}

// inquiry is a set of queries that makes up one answer.
type inquiry struct {
	*Client
	// partial collects the warnings of answers that lack data.
	partial []string
}

// ask runs one query, again if it fails in passing or is answered in part.
func ask[T any](ctx context.Context, in *inquiry, query func(context.Context) (T, v1.Warnings, v1.Infos, error)) (T, error) {
	for attempt := 1; ; attempt++ {
		limited, cancel := context.WithTimeout(ctx, in.timeout)
		answer, warnings, _, err := query(limited)
		cancel()
		// These are remarks on the query, not on the data.
		warnings = slices.DeleteFunc(warnings, func(warning string) bool { return strings.HasPrefix(warning, "PromQL ") })
		switch {
		case ctx.Err() != nil:
			return answer, ctx.Err()
		case attempt < attempts && (passing(err) || (err == nil && len(warnings) > 0)):
			select {
			case <-time.After(in.backoff << (attempt - 1)):
			case <-ctx.Done():
			}
		case err != nil:
			return answer, &Error{in.address, err}
		default:
			in.partial = slices.Compact(slices.Sorted(slices.Values(append(in.partial, warnings...))))
			return answer, nil
		}
	}
}

// over evaluates an expression at each step of a window, oldest first, in pieces that the server can bear.
func (in *inquiry) over(ctx context.Context, expression string, w Window, take func(*model.SampleStream)) error {
	points := int64(pointsPerQuery)
	for start := w.first(); !start.After(w.End); {
		piece := v1.Range{Start: start, End: start.Add(min(time.Duration(points-1)*w.Step, w.End.Sub(start))), Step: w.Step}
		answer, err := ask(ctx, in, func(ctx context.Context) (model.Value, v1.Warnings, v1.Infos, error) {
			return in.api.QueryRange(ctx, expression, piece)
		})
		if asked := int64(piece.End.Sub(start)/w.Step) + 1; tooHeavy(err) && asked > fewestPoints && ctx.Err() == nil {
			points = asked / 2
			continue
		} else if err != nil {
			return err
		}
		streams, _ := answer.(model.Matrix)
		for _, stream := range streams {
			take(stream)
		}
		start = start.Add(time.Duration(points) * w.Step)
	}
	return nil
}

// selector writes a metric with the given matchers and those of the configuration.
func (c *Client) selector(metric string, matchers ...string) string {
	return metric + "{" + strings.Join(slices.Concat(matchers, c.matchers), ",") + "}"
}
