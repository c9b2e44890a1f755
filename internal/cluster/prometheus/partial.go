package prometheus

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/prometheus/client_golang/api"
)

// partialError is an answer that lacks some of the data. It is never used, since a missing peak would pass for idleness.
type partialError struct{ causes []string }

func (e *partialError) Error() string {
	return fmt.Sprintf("it answered only in part, so peaks may be missing: %.500s", strings.Join(e.causes, "; "))
}

// partialBy turns the warnings with which Prometheus, Thanos and Mimir mark a partial answer into an error.
func partialBy(warnings []string) error {
	// These are remarks on the query, not on the data.
	warnings = slices.DeleteFunc(warnings, func(warning string) bool { return strings.HasPrefix(warning, "PromQL ") })
	if len(warnings) == 0 {
		return nil
	}
	slices.Sort(warnings)
	return &partialError{slices.Compact(warnings)}
}

// wholeAnswers reads the mark that VictoriaMetrics sets instead of a warning, and that the API client drops.
type wholeAnswers struct{ api.Client }

func (c wholeAnswers) Do(ctx context.Context, request *http.Request) (*http.Response, []byte, error) {
	response, body, err := c.Client.Do(ctx, request)
	var marks struct {
		IsPartial bool `json:"isPartial"`
	}
	if err == nil && bytes.Contains(body, []byte(`"isPartial"`)) && json.Unmarshal(body, &marks) == nil && marks.IsPartial {
		err = &partialError{[]string{`"isPartial" is true, which means that a storage node did not answer`}}
	}
	return response, body, err
}
