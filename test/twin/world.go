// Package twin runs the real engine against a model of a cluster, beside a twin cluster that has the same workloads,
// load and events, and no Trimtab. Everything follows from one seed.
//
// The model of Kubernetes (cluster.go, admission.go, nodes.go, kubelet.go) knows nothing of what the engine expects. The model of the
// operator (operator.go, observe.go, capacity.go, apply.go) repeats the packages that gather and apply. To add to the test, add an
// entry to happenings in events.go or to promises in promises.go.
package twin

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/size"
)

const (
	// check is the operator's interval, and how often usage is read.
	check = time.Minute
	// tick is how long Kubernetes takes to answer a change.
	tick = 2 * time.Second
	// eventful is the time in which events happen. A calm follows, in which every harm must end.
	eventful, calm = 30 * check, 12 * check
)

var epoch = time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC)

// world is both clusters, and what they have in common.
type world struct {
	*rand.Rand
	now, next  time.Time
	workloads  []*workload
	here, twin *cluster
	operator   *operator
	agenda     []appointment
	// steady is true if no load ever changes.
	steady bool
	// crowded is true if every workload starts in Auto, with pods to spare, and has a busy hour. Moves are rare otherwise.
	crowded bool

	// hard holds the caps of the namespace's quota. Zero is no cap.
	hard size.Size
	fleet
	// eventAt is the latest thing that was done to the clusters.
	eventAt time.Time

	story   []line
	failure error
}

type appointment struct {
	at time.Time
	do func()
}

// line is formatted only for a seed that fails.
type line struct {
	at     time.Time
	about  *workload
	format string
	args   []any
}

// Run plays one seed. It returns the first broken promise, with the last lines of its story.
func Run(seed uint64, lines int) error {
	w := &world{Rand: rand.New(rand.NewPCG(seed, 0)), now: epoch}
	w.steady = w.oneIn(4)
	w.crowded = !w.steady && w.oneIn(4)
	w.here, w.twin = &cluster{world: w}, &cluster{world: w}
	w.drawFleet()
	for i := range pick(w, 1, 1, 2, 3) {
		app := w.drawWorkload(i)
		w.workloads = append(w.workloads, app)
		w.here.add(app)
		w.twin.add(app)
	}
	w.operator = newOperator(w, w.drawRules())
	w.here.trimtab = w.operator.mutate
	w.drawEvents()

	w.play(eventful + calm)
	if w.steady && w.failure == nil {
		w.collectSavings()
	}
	if w.failure == nil {
		return nil
	}
	return fmt.Errorf("seed %d: %w\n%s", seed, w.failure, w.tell(lines))
}

// drawRules shortens every wait, so that a limit's week of history is 14 checks.
func (w *world) drawRules() *policy.Rules {
	spec := &v1alpha1.SizingPolicySpec{Disruption: pick(w, "", "", "", v1alpha1.DisruptionAllowed)}
	short, shorter := v1alpha1.NewDuration(2*check), v1alpha1.NewDuration(check)
	spec.Strategy.Adaptive.WarmUp, spec.Strategy.Adaptive.Pace = short, pick(w, v1alpha1.PaceCalm, v1alpha1.PaceResponsive)
	spec.Timing = v1alpha1.Timing{
		StartupGrace: v1alpha1.NewDuration(3 * check / 2), ShortRun: v1alpha1.NewDuration(check / 2), SaturationAge: shorter,
		UndoWindow: short, Hold: v1alpha1.NewDuration(5 * check), ResizeTimeout: shorter, RetryAfter: short, StuckAfter: short,
	}
	w.note(nil, "disruption %q, pace %s", spec.Disruption, spec.Strategy.Adaptive.Pace)
	return policy.NewRules("shop", spec)
}

// play skips from one moment at which something is due to the next.
func (w *world) play(length time.Duration) {
	for end := w.now.Add(length); w.now.Before(end) && w.failure == nil; w.now = w.next {
		w.next = w.now.Truncate(check).Add(check)
		for len(w.agenda) > 0 && !w.agenda[0].at.After(w.now) {
			due := w.agenda[0]
			w.agenda = w.agenda[1:]
			due.do()
			w.eventAt = w.now
			w.operator.lookAtAll()
		}
		w.twin.run()
		w.here.run()
		if w.atCheck() {
			w.here.noteHeat()
		}
		w.operator.run()
		if w.atCheck() {
			w.judge()
		}
		if len(w.agenda) > 0 {
			w.wake(w.agenda[0].at)
		}
	}
}

func (w *world) atCheck() bool { return w.now.Unix()%int64(check/time.Second) == 0 }

// wake keeps time from skipping past a moment.
func (w *world) wake(at time.Time) {
	if at.After(w.now) && at.Before(w.next) {
		w.next = at
	}
}

// due reports whether a moment has come, and else wakes for it.
func (w *world) due(at time.Time) bool {
	w.wake(at)
	return !w.now.Before(at)
}

func (w *world) after(wait time.Duration, do func()) {
	w.agenda = append(w.agenda, appointment{w.now.Add(wait), do})
	slices.SortStableFunc(w.agenda, func(a, b appointment) int { return a.at.Compare(b.at) })
}

func (w *world) oneIn(n int) bool { return w.IntN(n) == 0 }

// upTo is a whole number of ticks, and at least one.
func (w *world) upTo(most time.Duration) time.Duration {
	return tick * time.Duration(1+w.IntN(int(most/tick)))
}

func pick[T any](w *world, choices ...T) T { return choices[w.IntN(len(choices))] }

// note adds to the story. about is nil for the whole cluster.
func (w *world) note(about *workload, format string, args ...any) {
	w.story = append(w.story, line{w.now, about, format, args})
}

func (w *world) fail(d *deployment, promise, complaint string) {
	if w.failure != nil {
		return
	}
	w.failure = fmt.Errorf("%s: %s: %s", promise, d.name, complaint)
	for _, p := range d.pods {
		w.note(d.workload, "now %s asks for %s and has %s; ready %t %s", p.name, d.text(p.spec), d.text(p.actual), p.ready, p.resize.Message)
	}
	shown := &w.operator.of(d.workload).sizing.Status
	for _, c := range shown.Containers {
		w.note(d.workload, "status of %s: %s / %s", c.Name, c.CPU.Message, c.Memory.Message)
	}
	for _, c := range shown.Conditions {
		w.note(d.workload, "%s: %s: %s", c.Type, c.Reason, c.Message)
	}
	if w.hard.IsZero() && !w.wasFull && w.second != smallNode { // Only then are the neighbours no part of it.
		w.story = slices.DeleteFunc(w.story, func(l line) bool { return l.about != nil && l.about != d.workload })
	}
}

// tell gives how the world was drawn, and the last lines of what happened in it.
func (w *world) tell(lines int) string {
	var out strings.Builder
	for i, l := range w.story {
		if l.at.Equal(epoch) || i >= len(w.story)-lines {
			name := "cluster"
			if l.about != nil {
				name = l.about.name
			}
			fmt.Fprintf(&out, "%7s %s: %s\n", l.at.Sub(epoch), name, fmt.Sprintf(l.format, l.args...))
		}
	}
	return out.String()
}
