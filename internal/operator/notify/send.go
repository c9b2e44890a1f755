package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
)

// maxRetryAfter keeps a mistaken Retry-After from silencing a receiver for days.
const maxRetryAfter = time.Hour

// refusal is an answer other than success.
type refusal struct {
	status     int
	retryAfter time.Duration
}

func (r *refusal) Error() string {
	return fmt.Sprintf("the receiver answered %d %s", r.status, http.StatusText(r.status))
}

// batchSize is the most alerts in one message. Slack takes 50 blocks, and each alert needs two.
func batchSize(kind v1alpha1.ReceiverType) int {
	if kind == v1alpha1.ReceiverSlack {
		return 20
	}
	return 100
}

func send(ctx context.Context, kind v1alpha1.ReceiverType, address Address, message Message) error {
	switch kind {
	case v1alpha1.ReceiverMail:
		return sendMail(ctx, address, message)
	case v1alpha1.ReceiverSlack:
		return post(ctx, Address{URL: address.URL}, slackPayload(message))
	default:
		return post(ctx, address, message)
	}
}

// Redirects are not followed: most would turn the POST into a GET, which loses the alerts and reports success.
var httpClient = &http.Client{
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func post(ctx context.Context, address Address, payload any) error {
	body, err := json.Marshal(payload)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.URL, bytes.NewReader(body))
	if err != nil {
		return withoutURL(err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "trimtab")
	if address.Token != "" {
		request.Header.Set("Authorization", "Bearer "+address.Token)
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return withoutURL(err)
	}
	_ = response.Body.Close()
	if response.StatusCode/100 == 2 {
		return nil
	}
	return &refusal{response.StatusCode, retryAfter(response.Header.Get("Retry-After"), time.Now())}
}

func withoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}

// retryAfter reads the header's two forms: seconds, and a date.
func retryAfter(header string, now time.Time) time.Duration {
	if seconds, err := strconv.ParseInt(header, 10, 64); err == nil {
		return time.Duration(min(max(seconds, 0), int64(maxRetryAfter/time.Second))) * time.Second
	}
	if date, err := http.ParseTime(header); err == nil {
		return min(max(date.Sub(now), 0), maxRetryAfter)
	}
	return 0
}
