package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/profile"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// failer is what testing.T, testing.B and rapid.T have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// world is one workload in a simulated cluster, with an operator that calls Step
// as the real one does. Its API server fails the test on any resize that a real one refuses.
type world struct {
	t   failer
	now time.Time
	decide.Snapshot
	loads []load
	pods  []*simPod
	born  int

	// The faults of the cluster.
	trapFixed, metricsDown, webhookDown, webhookAnswersDryRuns, nodeFull, cpuFull, kubeletFails, evictionBlocked, newPodsStick bool

	state      *state.Workload
	plan       *decide.Plan
	atCreation []size.Size
	work       act.Work
	sampledAt  time.Time

	// What has happened so far.
	changes []change
	actions []act.Action
	alerts  []decide.Alert
	kills   int
	// tamper changes what the operator sees.
	tamper func(*decide.Snapshot)
	// refuse, if it returns a reason, is the API server's no to an action.
	refuse func(*act.Action) (why reason.Reason, forRoom bool)
	// check runs after each decision, before the pods are touched.
	check func()
}

// change is a change of a size in force.
type change struct {
	at       time.Time
	resource size.Resource
	decide.Outcome
}

// load is what a container would use, if nothing limited it, when it has run for so long.
type load func(age time.Duration) size.Usage

const (
	day = 24 * time.Hour
	// warmUp is short, so that a limit's week of history is 7 hours.
	warmUp = time.Hour
	week   = 7 * warmUp
)

// monday is when every world begins.
var monday = time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC)

type policyEdit = func(*v1alpha1.SizingPolicySpec)

// newWorld has one container, "app", under an Auto policy. Its pods are created by the first run.
func newWorld(t failer, replicas int, declared size.Size, uses load, edits ...policyEdit) *world {
	t.Helper()
	w := &world{t: t, now: monday, state: &state.Workload{}}
	w.Replicas, w.Surges = replicas, true
	w.Constraints.Node = size.Amounts{16 * size.Core, 64 * size.Gi}
	w.setPolicy(edits...)
	return w.add("app", declared, uses)
}

func (w *world) setPolicy(edits ...policyEdit) {
	w.t.Helper()
	object := &v1alpha1.SizingPolicy{Spec: v1alpha1.SizingPolicySpec{Mode: v1alpha1.ModeAuto}}
	object.Name, object.Spec.Namespaces.Include = "shop", []string{"*"}
	object.Spec.Strategy.Adaptive.WarmUp = v1alpha1.NewDuration(warmUp)
	for _, edit := range edits {
		edit(&object.Spec)
	}
	compiled, err := policy.Compile(object)
	if err != nil {
		w.t.Fatalf("the policy is invalid: %v", err)
	}
	w.Rules, w.Mode = compiled.Rules, compiled.Mode
}

var profiles = profile.NewCatalog(nil)

func (w *world) add(name string, declared size.Size, uses load) *world {
	w.Containers = append(w.Containers, decide.Container{
		Name: name, Declared: declared, Admitted: w.Constraints.LimitRanges.Admitted(declared), Profile: profiles.For("", name, w.Rules.Strategy.Type),
	})
	w.loads = append(w.loads, uses)
	return w
}

func (w *world) app() *decide.Container { return &w.Containers[0] }

// own sets the app's values as an owner does in the Sizing. No values hand the resource back.
func (w *world) own(r size.Resource, values string) {
	w.app().Owner[r] = decide.OwnerOf(pair(r, values))
}

// editTemplate changes the app's declared size. The pods stay until replacePods.
func (w *world) editTemplate(declared size.Size) {
	w.app().Declared, w.app().Admitted = declared, w.Constraints.LimitRanges.Admitted(declared)
	for _, p := range w.pods {
		p.Outdated = true
	}
	w.reconcile()
}

func (w *world) replacePods() {
	w.pods = nil
	w.run(2 * time.Second)
}

// restartOperator keeps only what a UsageHistory holds.
func (w *world) restartOperator() {
	w.t.Helper()
	data, err := state.Encode(w.state)
	if err == nil {
		w.state, err = state.Decode(state.Format, data)
	}
	if err != nil {
		w.t.Fatalf("saving and loading the state: %v", err)
	}
}

// run lets time pass. The operator looks at each interval, and whenever a pod changes.
func (w *world) run(d time.Duration) { w.runUntil(d, func() bool { return false }) }

func (w *world) runUntil(d time.Duration, done func() bool) bool {
	for end := w.now.Add(d); ; {
		w.runNode()
		w.reconcile()
		if done() {
			return true
		}
		if !w.now.Before(end) {
			return false
		}
		w.now = w.now.Add(min(w.nextEvent(), end.Sub(w.now)))
	}
}

// await runs until something is true, and returns how long that took.
func (w *world) await(most time.Duration, what string, done func() bool) time.Duration {
	w.t.Helper()
	start := w.now
	if !w.runUntil(most, done) {
		w.fail("not within %s: %s", most, what)
	}
	return w.now.Sub(start)
}

func (w *world) snapshot() *decide.Snapshot {
	s := w.Snapshot
	s.Containers, s.Pods = slices.Clone(s.Containers), make([]decide.Pod, len(w.pods))
	for i, p := range w.pods {
		s.Pods[i] = p.Pod
		s.Pods[i].Containers = slices.Clone(p.Containers)
	}
	if w.tamper != nil {
		w.tamper(&s)
	}
	return &s
}

func (w *world) reconcile() {
	s := w.snapshot()
	w.Pods = s.Pods
	d := engine.Step(s, w.state, w.now)
	w.plan, w.atCreation, w.work, w.alerts = d.Plan, d.Plan.StartSizes(), d.Work, append(w.alerts, d.Opened...)
	w.publish()
	if w.check != nil {
		w.check()
	}
	for i := range w.work.Actions {
		w.carryOut(s, &w.work.Actions[i])
	}
}

func (w *world) publish() {
	for i := range w.Containers {
		c := &w.Containers[i]
		c.Published = decide.Published{
			Decided: true, Acting: w.Mode != v1alpha1.ModeRecommend, Declared: c.Declared, Admitted: c.Admitted, InForce: w.plan.Containers[i].Size(), AtCreation: w.atCreation[i],
			OnlyWithRoom: w.plan.Containers[i].OnlyWithRoom,
		}
		for _, r := range size.Resources {
			c.Published.Owner[r] = c.Owner[r].Values
			if outcome := w.plan.Containers[i].Resources[r]; outcome.To != outcome.From {
				w.changes = append(w.changes, change{w.now, r, outcome})
			}
		}
	}
}

func (w *world) outcome(r size.Resource) *decide.Outcome { return &w.plan.Containers[0].Resources[r] }

func (w *world) inForce(r size.Resource) size.Pair { return w.outcome(r).To }

// forget starts the record of what has happened afresh.
func (w *world) forget() { w.changes, w.actions, w.alerts, w.kills = nil, nil, nil, 0 }

// story tells what has happened, for a failing test.
func (w *world) story() string {
	var out strings.Builder
	fmt.Fprintf(&out, "after %s and %d kills:\n", w.now.Sub(monday), w.kills)
	const most = 12
	for _, c := range w.changes[max(0, len(w.changes)-most):] {
		fmt.Fprintf(&out, "  at %s %s -> %s %s: %s\n", c.at.Sub(monday), c.resource.PairText(c.From), c.resource.PairText(c.To), c.Reason.Code, c.Reason)
	}
	for _, a := range w.actions[max(0, len(w.actions)-most):] {
		fmt.Fprintf(&out, "  action %d on %s: %s %s\n", a.Kind, a.Pod.Name, a.Summary(), a.Reason)
	}
	for _, a := range w.alerts {
		fmt.Fprintf(&out, "  %s %s: %s\n", a.Severity, a.Reason.Code, a.Reason)
	}
	for _, c := range w.plan.Containers {
		for _, r := range size.Resources {
			outcome := c.Resources[r]
			fmt.Fprintf(&out, "  %s %s %s %s: %s\n", c.Name, r, r.PairText(outcome.To), outcome.Reason.Code, outcome.Reason)
			for _, step := range outcome.Steps {
				fmt.Fprintf(&out, "    %s -> %s %s: %s\n", step.Name, r.PairText(step.Result), step.Reason.Code, step.Reason)
			}
		}
	}
	for _, p := range w.pods {
		for _, c := range p.Containers {
			fmt.Fprintf(&out, "  %s: %s; running %t, %d restarts\n", p.Name, c.Actual, c.Running, c.Restarts)
		}
	}
	fmt.Fprintf(&out, "  obstacle %s: %s", w.work.Obstacle.Code, w.work.Obstacle)
	return out.String()
}

func (w *world) fail(format string, args ...any) {
	w.t.Helper()
	w.t.Fatalf("%s\n%s", fmt.Sprintf(format, args...), w.story())
}

// amount reads a quantity; the empty string is none.
func amount(r size.Resource, text string) int64 {
	if text == "" {
		return 0
	}
	return r.Amount(new(resource.MustParse(text)))
}

// pair reads "request/limit", where either may be left out.
func pair(r size.Resource, text string) size.Pair {
	request, limit, _ := strings.Cut(text, "/")
	return size.Pair{Request: amount(r, request), Limit: amount(r, limit)}
}

func declares(cpu, memory string) size.Size {
	return size.Size{pair(size.CPU, cpu), pair(size.Memory, memory)}
}

func uses(cpu, memory string) load {
	usage := size.Usage{float64(amount(size.CPU, cpu)), float64(amount(size.Memory, memory))}
	return func(time.Duration) size.Usage { return usage }
}

// then switches to another load once a run has lasted so long.
func (l load) then(after time.Duration, next load) load {
	return func(age time.Duration) size.Usage {
		if age < after {
			return l(age)
		}
		return next(age)
	}
}

// growing adds memory for each hour of a run, up to a total; the empty string is without end.
func (l load) growing(perHour, upTo string) load {
	rate, most := float64(amount(size.Memory, perHour)), float64(amount(size.Memory, upTo))
	return func(age time.Duration) size.Usage {
		usage := l(age)
		usage[size.Memory] += rate * age.Hours()
		if most != 0 {
			usage[size.Memory] = min(usage[size.Memory], most)
		}
		return usage
	}
}

func paused() reason.Reason { return reason.New("Paused", "Automatic changes are paused.") }

func mode(m v1alpha1.Mode) policyEdit {
	return func(spec *v1alpha1.SizingPolicySpec) { spec.Mode = m }
}

func limits(m v1alpha1.LimitsMode) policyEdit {
	return func(spec *v1alpha1.SizingPolicySpec) { spec.Limits = m }
}

func disruption(d v1alpha1.Disruption) policyEdit {
	return func(spec *v1alpha1.SizingPolicySpec) { spec.Disruption = d }
}

func byStrategy(s v1alpha1.StrategyType) policyEdit {
	return func(spec *v1alpha1.SizingPolicySpec) { spec.Strategy.Type = s }
}

func atLeast(cpu, memory string) policyEdit {
	return func(spec *v1alpha1.SizingPolicySpec) { spec.Bounds.Min = declares(cpu, memory).Requests().API() }
}

func atMost(cpu, memory string) policyEdit {
	return func(spec *v1alpha1.SizingPolicySpec) { spec.Bounds.Max = declares(cpu, memory).Requests().API() }
}

func guaranteed(m v1alpha1.GuaranteedMode) policyEdit {
	return func(spec *v1alpha1.SizingPolicySpec) { spec.Guaranteed = m }
}

var shrinks = guaranteed(v1alpha1.GuaranteedShrink)
