package twin

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/capacity"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
	"trimtab.dev/trimtab/internal/engine/status"
)

// checkpoint is how often a history is saved with no change that calls for it.
const checkpoint = 12 * check

// operator calls the engine in the order of the sizing controller.
type operator struct {
	*world
	rules    *policy.Rules
	tracked  []*tracked
	ledger   *quota.Ledger
	capacity *capacity.Ledger
	// tryingPod is true during a dry run.
	tryingPod bool
	// down is true before Trimtab is installed, and after a crash. The webhook then fails open.
	down bool
	// crashes lists the crashes to come. Encoding is slow, so a save that none will read is left out.
	crashes []time.Time
	// lag is how far the caches may be behind.
	lag time.Duration
	// dryRunsFail is true while dry runs time out.
	dryRunsFail bool
}

// tracked is what the operator has of one workload.
type tracked struct {
	*deployment
	// sizing and stored are in the API server, and outlast a crash.
	sizing *v1alpha1.Sizing
	stored []byte
	memory
	record
}

// memory is what a crash loses.
type memory struct {
	state   *state.Workload
	unsaved bool
	savedAt time.Time
	cache   cache
	// counted lists its pods in the ledger of nodes.
	counted []types.UID
	// lookAt is the next pass before the check, if one is due.
	lookAt time.Time

	question          *decide.DryRun
	askedAt, answerAt time.Time
	verdict           *decide.Verdict
}

func newOperator(w *world, rules *policy.Rules) *operator {
	o := &operator{world: w, rules: rules, down: true}
	for _, d := range w.here.deployments {
		o.tracked = append(o.tracked, &tracked{deployment: d, sizing: &v1alpha1.Sizing{}})
	}
	w.after(pick(w, 0, 3*check), o.start)
	return o
}

func (o *operator) of(app *workload) *tracked { return o.tracked[app.index] }

func (o *operator) start() {
	o.note(nil, "the operator starts")
	o.down, o.ledger, o.capacity = false, &quota.Ledger{}, &capacity.Ledger{}
	o.followNodes()
	o.measureNodes()
	for _, t := range o.tracked {
		if t.memory = (memory{state: &state.Workload{}, savedAt: o.now}); t.stored != nil {
			var err error
			if t.state, err = state.Decode(state.Format, t.stored); err != nil {
				o.fail(t.deployment, "the history opens", err.Error())
				o.down = true
			}
		}
	}
}

func (o *operator) lookAtAll() {
	for _, t := range o.tracked {
		o.lookIn(t, 0)
	}
}

func (o *operator) lookIn(t *tracked, wait time.Duration) {
	if at := o.now.Add(wait); t.lookAt.IsZero() || at.Before(t.lookAt) {
		t.lookAt = at
	}
}

func (o *operator) run() {
	if o.down {
		return
	}
	if o.followNodes(); o.atCheck() {
		o.measureNodes()
	}
	for _, t := range o.tracked { // Each pass counts on the other workloads' pods too.
		if o.refresh(t) {
			o.lookIn(t, 0)
		}
	}
	for _, t := range o.tracked {
		if t.question != nil && o.due(t.answerAt) {
			t.verdict, t.question = o.dryRun(t, t.question), nil
			o.lookIn(t, 0)
		}
		if o.atCheck() || (!t.lookAt.IsZero() && !o.now.Before(t.lookAt)) {
			t.lookAt = time.Time{}
			o.pass(t)
		}
	}
	if o.atCheck() {
		o.settleNodes()
	}
	for _, t := range o.tracked {
		if t.lookAt.Equal(o.now) {
			t.lookAt = o.now.Add(tick)
		}
		o.wake(t.lookAt)
	}
}

// pass decides, and then stores, publishes and acts.
func (o *operator) pass(t *tracked) {
	s := o.describe(t)
	s.DryRuns, s.Verdict, t.verdict = true, t.verdict, nil
	d := engine.Step(s, t.state, o.now)

	claim := act.QuotaClaim(d.Snapshot, d.State, d.Plan, &d.Work, o.now)
	claim.Until = o.now.Add(3 * check)
	if news := o.ledger.Set("shop", t.name, claim); news.BeginsWaiting || news.Releases {
		for _, neighbour := range o.tracked {
			if neighbour != t {
				o.lookIn(neighbour, 0)
			}
		}
	}

	claims := d.Work.Claims
	claims.Until = claim.Until
	o.capacity.Claim(t.name, claims)
	o.judgeRescues(t, d.Plan)

	entries := d.Entries(v1alpha1.WorkloadReference{})
	for _, e := range entries {
		o.note(t.workload, "%s %s: %s", e.Container, e.Reason, e.Message)
	}
	t.unsaved = t.unsaved || d.Durable || len(entries) > 0
	o.save(t)

	if !o.requestDryRun(t, d.Plan) && d.Due(t.sizing) {
		t.sizing = &v1alpha1.Sizing{Status: d.Status(t.sizing)}
		o.wake(o.now.Add(o.lag))
	}
	o.carryOut(t, s, d)
}

func (o *operator) save(t *tracked) {
	if !t.unsaved && o.now.Sub(t.savedAt) < checkpoint {
		return
	}
	t.unsaved, t.savedAt = false, o.now
	if !slices.ContainsFunc(o.crashes, func(at time.Time) bool { return !at.Before(o.now) && at.Sub(o.now) <= checkpoint+check }) {
		return
	}
	var err error
	if t.stored, err = state.Encode(t.state); err != nil {
		o.fail(t.deployment, "the history is saved", err.Error())
	}
}

// requestDryRun reports whether the status waits for the verdict.
func (o *operator) requestDryRun(t *tracked, plan *decide.Plan) bool {
	if plan.DryRun == nil {
		return false
	}
	if t.question == nil {
		t.question, t.askedAt, t.answerAt = plan.DryRun, o.now, o.now.Add(pick(o.world, tick, tick, tick, 4*tick))
		if o.dryRunsFail {
			t.answerAt = o.now.Add(6 * tick)
		}
		o.wake(t.answerAt)
	}
	if !t.askedAt.Equal(o.now) {
		return false
	}
	o.lookIn(t, tick)
	return true
}

func (o *operator) carryOut(t *tracked, s *decide.Snapshot, d *status.Decision) {
	if d.Work.Soon { // The real pace stays at one tick, which is slow to play once nothing changes any more.
		o.lookIn(t, (tick + o.now.Sub(t.changedAt)/2).Truncate(tick))
	}
	for i := range d.Work.Actions {
		action := &d.Work.Actions[i]
		p := t.find(action.Pod.Name)
		if p == nil {
			continue
		}
		if refusal := o.apply(t, action, p); refusal != nil {
			o.note(t.workload, "refused for %s: %s", p.name, refusal.Reason)
			action.Refused(s, t.state, refusal, o.now)
			o.lookIn(t, tick)
			continue
		}
		action.Done(s, t.state, p.generation, o.now)
		if action.Kind == act.ActionMove {
			o.capacity.Moved(action.Pod.Host.Name, o.now)
		}
		t.unsaved = t.unsaved || action.Kind != act.ActionResize || action.RaisesLimit(size.Memory)
	}
	o.save(t)
}

func (d *deployment) find(name string) *pod {
	for _, p := range d.pods {
		if p.name == name {
			return p
		}
	}
	return nil
}
