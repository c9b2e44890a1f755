package prometheus

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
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
	"k8s.io/apimachinery/pkg/util/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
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
	api     v1.API
	address string
	// proxied is true if requests go through the Kubernetes API server.
	proxied  bool
	labels   map[string]string
	matchers []string
	timeout  time.Duration
	backoff  time.Duration
	// cluster is the one whose history it must be. It is nil where any will do.
	cluster client.Reader
	known   *cache.Expiring
}

// New checks the configuration. It makes no request.
func New(config Config) (*Client, error) {
	server, err := config.address()
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, IdleConnTimeout: time.Minute}
	if transport.TLSClientConfig, err = config.tls(); err != nil {
		return nil, err
	}
	header := func() (http.Header, error) { return config.header(server.User) }
	if _, err := header(); err != nil {
		return nil, err
	}
	return newClient(&config, &gateway{server, header, transport})
}

func newClient(config *Config, way *gateway) (c *Client, err error) {
	c = &Client{labels: config.Labels, timeout: cmp.Or(config.Timeout, defaultTimeout), backoff: 500 * time.Millisecond, known: cache.NewExpiring()}
	if c.matchers, err = config.matchers(); err != nil {
		return nil, err
	}
	c.address = (&url.URL{Scheme: way.server.Scheme, Host: way.server.Host, Path: way.server.Path}).String()
	plain, err := api.NewClient(api.Config{Address: c.address, RoundTripper: way})
	c.api = v1.NewAPI(wholeAnswers{plain})
	return c, err
}

// String is the address, without credentials and without its query, which may hold some.
func (c *Client) String() string { return c.address }

// Error is a query that failed.
type Error struct {
	Address string
	Cause   error
	proxied bool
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
		// What the Kubernetes API server refuses comes as a Status.
		status := struct{ Message string }{answer.Detail}
		_ = json.Unmarshal([]byte(answer.Detail), &status)
		if detail := strings.Join(strings.Fields(status.Message), " "); detail != "" && !strings.HasPrefix(detail, "<") {
			cause += fmt.Sprintf(": %.250s", detail)
		}
	}
	return fmt.Sprintf("asking Prometheus at %s: %s", e.Address, cause)
}

// Hint says what to do about it.
func (e *Error) Hint() string {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](e.Cause)
	_, answered := errors.AsType[*v1.Error](e.Cause)
	_, partial := errors.AsType[*partialError](e.Cause)
	switch {
	case partial:
		return "Try again when every part of the store is up."
	case e.proxied && hasStatus(e.Cause, http.StatusServiceUnavailable, http.StatusBadGateway) && !tooHeavy(e.Cause):
		return "Check that the store's pods are ready, and that the API server can reach them. Otherwise pass its URL in --prometheus, as after 'kubectl port-forward'."
	case e.proxied && !tooHeavy(e.Cause):
		return "Going through the API server takes the right to get services/proxy, and a store that asks for no login. " +
			"Otherwise pass its URL in --prometheus, as after 'kubectl port-forward'."
	case untrusted:
		return "Pass the certificate's authority with --prometheus-ca-file."
	case hasStatus(e.Cause, http.StatusUnauthorized, http.StatusForbidden):
		return "Pass --prometheus-token-file, or --prometheus-username with --prometheus-password-file. Mimir and Cortex also need --prometheus-tenant."
	case tooHeavy(e.Cause):
		return "Ask for fewer namespaces or a longer --step, or raise --prometheus-timeout."
	case wrongPath(e.Cause):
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

func wrongPath(err error) bool {
	answer, answered := errors.AsType[*v1.Error](err)
	return errors.Is(err, errRedirected) || hasStatus(err, http.StatusNotFound) || (answered && answer.Type == v1.ErrBadResponse)
}

// unsupported recognises a store, or a proxy before it, that answers queries but not this question about labels.
func unsupported(err error) bool {
	answer, answered := errors.AsType[*v1.Error](err)
	return tooHeavy(err) || wrongPath(err) || (answered && answer.Type == v1.ErrBadData) ||
		hasStatus(err, http.StatusBadRequest, http.StatusForbidden, http.StatusMethodNotAllowed, http.StatusNotImplemented)
}

func passing(err error) bool {
	_, partial := errors.AsType[*partialError](err)
	// A proxy that loses its connection breaks off the HTTP/2 stream. The error for that is not exported.
	cutOff := err != nil && strings.Contains(err.Error(), "stream error:")
	return partial || cutOff || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		(hasStatus(err, http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable) && !tooHeavy(err))
}

// ask runs one query, again if it fails in passing or is answered in part.
func ask[T any](ctx context.Context, c *Client, query func(context.Context) (T, v1.Warnings, v1.Infos, error)) (T, error) {
	var none T
	for attempt := 1; ; attempt++ {
		limited, cancel := context.WithTimeout(ctx, c.timeout)
		answer, warnings, _, err := query(limited)
		cancel()
		switch err = cmp.Or(err, partialBy(warnings)); {
		case ctx.Err() != nil:
			return none, ctx.Err()
		case attempt < attempts && passing(err):
			select {
			case <-time.After(c.backoff << (attempt - 1)):
			case <-ctx.Done():
			}
		case err != nil:
			return none, &Error{c.address, err, c.proxied}
		default:
			return answer, nil
		}
	}
}

// over evaluates an expression at each step of a window, oldest first, in pieces that the server can bear.
func (c *Client) over(ctx context.Context, expression string, w Window, take func(*model.SampleStream)) error {
	points := int64(pointsPerQuery)
	for start := w.first(); !start.After(w.End); {
		piece := v1.Range{Start: start, End: start.Add(min(time.Duration(points-1)*w.Step, w.End.Sub(start))), Step: w.Step}
		answer, err := ask(ctx, c, func(ctx context.Context) (model.Value, v1.Warnings, v1.Infos, error) {
			return c.api.QueryRange(ctx, expression, piece)
		})
		if asked := int64(piece.End.Sub(start)/w.Step) + 1; tooHeavy(err) && asked > fewestPoints && ctx.Err() == nil {
			points = asked / 2
			continue
		} else if err != nil {
			return err
		}
		streams, _ := answer.(model.Matrix)
		for _, stream := range streams {
			stream.Values = onSteps(stream.Values, piece)
			take(stream)
		}
		start = start.Add(time.Duration(points) * w.Step)
	}
	return nil
}

// onSteps moves each point to the next step that was asked for. VictoriaMetrics and query frontends shift long queries
// to round times and leave short ones alone, so the points of two answers would not meet otherwise.
func onSteps(points []model.SamplePair, piece v1.Range) []model.SamplePair {
	start, end, step := model.Time(piece.Start.UnixMilli()), model.Time(piece.End.UnixMilli()), model.Time(piece.Step.Milliseconds())
	kept := points[:0]
	for _, point := range points {
		point.Timestamp = min(start+(point.Timestamp-start+step-1)/step*step, end)
		if last := len(kept) - 1; last >= 0 && kept[last].Timestamp >= point.Timestamp {
			kept[last].Value = max(kept[last].Value, point.Value)
		} else {
			kept = append(kept, point)
		}
	}
	return kept
}

// selector writes a metric with the given matchers and those of the configuration.
func (c *Client) selector(metric string, matchers ...string) string {
	return metric + "{" + strings.Join(slices.Concat(matchers, c.matchers), ",") + "}"
}
