package console

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"trimtab.dev/trimtab/internal/console/ui"
)

// Every form follows one rule, of which forms.js has the other half. It sends only what was edited (patching),
// is refused if the value has changed since it was drawn (checkVersion), asks before harm (askFirst), and is
// answered with what the cluster then did (saved).

// decisionWait is how long an answer waits for the operator. What a slower one does shows at a later refresh.
const decisionWait = 5 * time.Second

// patching turns the handler of a PUT into that of a PATCH, by laying the body over the present value.
// That value has its version, so a change between the read and the write is a conflict too.
func patching(present, put apiFunc) apiFunc {
	return func(ctx context.Context, r *request) (any, error) {
		value, err := present(ctx, r)
		if err != nil {
			return nil, err
		}
		if r.present, err = json.Marshal(value); err != nil {
			return nil, err
		}
		return put(ctx, r)
	}
}

func (r *request) isPatch() bool { return r.Method == http.MethodPatch }

// askFirst is the question about a change's risks, or nil if it has none.
func askFirst(risks []string) error {
	if len(risks) == 0 {
		return nil
	}
	sentences := make([]string, len(risks))
	for i, risk := range risks {
		sentences[i] = ui.Sentence(risk)
	}
	return needsConfirmation(sentences...)
}

// saved is the answer to a write that has nothing else to return.
type saved struct {
	// Outcome is what the cluster made of the change.
	Outcome string `json:"outcome,omitempty"`
	// Incomplete is true if the change is stored, but is not in effect or only in part.
	Incomplete bool     `json:"incomplete,omitempty"`
	Warnings   []string `json:"warnings,omitempty"`
}

func (r *request) saved() saved { return r.answer }

func (r *request) report(outcome string, complete bool) {
	r.answer.Outcome, r.answer.Incomplete = outcome, !complete
}

func (r *request) reportNoAnswer() {
	r.report("The operator has not acted on it yet. If that lasts, run `trimtab doctor`.", false)
}

func (r *request) warn(texts ...string) {
	for _, text := range texts {
		if !slices.Contains(r.answer.Warnings, text) {
			r.answer.Warnings = append(r.answer.Warnings, text)
		}
	}
}
