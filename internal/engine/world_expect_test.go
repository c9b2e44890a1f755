package engine_test

import (
	"slices"
	"strings"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

const (
	cpu    = size.CPU
	memory = size.Memory
)

// matches reads "request/limit", where each is a quantity, a range as in 10m..50m, * for anything, or nothing for none.
func matches(r size.Resource, p size.Pair, pattern string) bool {
	match := func(value int64, pattern string) bool {
		low, high, isRange := strings.Cut(pattern, "..")
		if !isRange {
			high = low
		}
		return pattern == "*" || (amount(r, low) <= value && value <= amount(r, high))
	}
	request, limit, _ := strings.Cut(pattern, "/")
	return match(p.Request, request) && match(p.Limit, limit)
}

// podsWith counts the live pods in which the kubelet has given the app a size.
func (w *world) podsWith(r size.Resource, pattern string) (n int) {
	for _, p := range w.live() {
		if matches(r, p.Containers[0].Actual[r], pattern) {
			n++
		}
	}
	return n
}

// steady reports whether every pod has been running for a while.
func (w *world) steady() bool {
	return len(w.live()) == w.Replicas && !slices.ContainsFunc(w.live(), func(p *simPod) bool {
		return !p.Ready || slices.ContainsFunc(p.Containers, func(c decide.PodContainer) bool { return w.now.Sub(c.StartedAt).Abs() < 3*time.Second })
	})
}

func (w *world) expect(holds bool, format string, args ...any) {
	w.t.Helper()
	if !holds {
		w.fail("expected "+format, args...)
	}
}

func (w *world) expectInForce(r size.Resource, pattern string) {
	w.t.Helper()
	w.expect(matches(r, w.inForce(r), pattern), "%s of %s in force", r, pattern)
}

func (w *world) expectPods(r size.Resource, pattern string) {
	w.t.Helper()
	w.expect(len(w.live()) > 0 && w.podsWith(r, pattern) == len(w.live()), "every pod to have %s of %s", r, pattern)
}

// expectSize checks the size in force and the pods.
func (w *world) expectSize(r size.Resource, pattern string) {
	w.t.Helper()
	w.expectInForce(r, pattern)
	w.expectPods(r, pattern)
}

func (w *world) expectSays(why reason.Reason, code reason.Code, phrases ...string) {
	w.t.Helper()
	w.expect(why.Code == code, "the reason %s, not %s", code, why.Code)
	for _, phrase := range phrases {
		w.expect(strings.Contains(why.Message(), phrase), "%q in %q", phrase, why)
	}
}

func (w *world) expectReason(r size.Resource, code reason.Code, phrases ...string) {
	w.t.Helper()
	w.expectSays(w.outcome(r).Reason, code, phrases...)
}

// expectStep checks what explain shows for a guard.
func (w *world) expectStep(r size.Resource, guard string, code reason.Code, phrases ...string) {
	w.t.Helper()
	steps := w.outcome(r).Steps
	i := slices.IndexFunc(steps, func(step decide.Step) bool { return step.Name == guard && step.Reason.Code == code })
	w.expect(i >= 0, "the step %s with the reason %s", guard, code)
	w.expectSays(steps[i].Reason, code, phrases...)
}

// expectAlert checks that a condition was alerted exactly once.
func (w *world) expectAlert(severity v1alpha1.Severity, code reason.Code, phrases ...string) {
	w.t.Helper()
	found := slices.DeleteFunc(slices.Clone(w.alerts), func(a decide.Alert) bool { return a.Reason.Code != code })
	w.expect(len(found) == 1 && found[0].Severity == severity, "one %s alert %s", severity, code)
	w.expectSays(found[0].Reason, code, phrases...)
}

func (w *world) expectNothingHappened() {
	w.t.Helper()
	w.expect(len(w.changes)+len(w.actions)+len(w.alerts) == 0, "no change, action or alert")
}

// changesFor lists the changes of a size in force that had a reason.
func (w *world) changesFor(code reason.Code) []change {
	return slices.DeleteFunc(slices.Clone(w.changes), func(c change) bool { return c.Reason.Code != code })
}

func (w *world) count(kind act.Kind) (n int) {
	for i := range w.actions {
		if w.actions[i].Kind == kind {
			n++
		}
	}
	return n
}

func (w *world) expectUndisturbed() {
	w.t.Helper()
	restarted := slices.ContainsFunc(w.pods, func(p *simPod) bool { return p.Containers[0].Restarts > 0 })
	w.expect(w.kills == 0 && !restarted && len(w.actions) == w.count(act.ActionResize)+w.count(act.ActionWithdraw), "no kill, restart or replacement")
}

func recommended(s *decide.Snapshot, w *state.Workload, now time.Time) (sizes []size.Size) {
	outlook := decide.Recommend(s, w, decide.Promise(s, w, now), now)
	for i := range s.Containers {
		sizes = append(sizes, outlook.Known(i))
	}
	return sizes
}
