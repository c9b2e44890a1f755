package twin

import (
	"fmt"
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/size"
)

// promise is judged at every check. It fails once it has been broken at more checks in a row than its patience.
type promise struct {
	name     string
	patience int
	broken   func(*world, *tracked) string
}

// few checks are enough for a dry run, a resize that times out, its withdrawal and a replacement.
const few = 6

var promises = [...]promise{
	{"the twin's pods run", few, podsAreMissing},
	{"no limit is lowered", 0, limitIsLowered},
	{"what is read is not lowered", 0, readValueIsLowered},
	{"a lowered limit comes back", few, limitStaysLow},
	{"the status shows the pods", 2, statusDiffers},
	{"what was taken is given back", few, podsAreOwed},
	{"nothing fights", 0, fightGoesOn},
	{"refused resizes back off", 0, resizesPileUp},
	{"an HPA finds the declared request", few, scalingPointMoved},
	{"a scaling point survives its HPA", 0, scalingPointLost},
	{"every kill ends in a running pod or an open alert", few, killIsUnanswered},
	{"a workload with a pod down is not Healthy", 1, looksHealthy},
	{"an alert is open while its cause lasts", 0, alertCloses},
	{"no move leaves a pod pending", 0, moveLeftPodPending},
}

// record is what the judge remembers of a workload.
type record struct {
	brokenFor [16]int
	// excusedAt is when a value last could be lowered, by Shrink or by its owner.
	excusedAt [2][len(size.Resources)]time.Time
	// autoAt is the last check in Auto mode, and autoscaledSince the first under an HPA.
	autoAt, autoscaledSince time.Time
	// replacedAt is when a healthy pod was last moved, or evicted because no resize could give it its size.
	replacedAt    time.Time
	startMeasured bool
	// doublings counts the rescues of one release that allocates without end.
	doubledFor *template
	doublings  int
	rescuedAt  time.Time
	// openAlerts are those of the last check.
	openAlerts []v1alpha1.OpenAlert
}

func (w *world) judge() {
	for _, t := range w.operator.tracked {
		w.remember(t)
		for i, p := range promises {
			complaint := p.broken(w, t)
			switch {
			case complaint == "":
				t.brokenFor[i] = 0
			case w.operator.down && p.patience > 0: // It cannot mend anything now.
			case t.brokenFor[i] == p.patience:
				w.fail(t.deployment, p.name, complaint)
			default:
				t.brokenFor[i]++
			}
		}
	}
}

func (w *world) remember(t *tracked) {
	if t.inAuto() {
		t.autoAt = w.now
	}
	if t.autoscaled && t.autoscaledSince.IsZero() && !w.operator.down {
		t.autoscaledSince = w.now
	}
	for _, p := range t.pods {
		young := slices.ContainsFunc(p.runs[:], func(r run) bool { return r.running && w.now.Sub(r.startedAt) < w.operator.rules.Timing.StartupGrace })
		t.startMeasured = t.startMeasured || (young && t.state != nil) // A reading outlasts a short crash.
	}
	for i := range t.containers {
		for _, r := range size.Resources {
			if !t.owned[i][r].IsZero() || t.mayShrink(i, r) {
				t.excusedAt[i][r] = w.now
			}
		}
	}
}

func (t *tracked) inAuto() bool { return t.mode == v1alpha1.ModeAuto && !t.restored && !t.gaveWay() }

func (t *tracked) gaveWay() bool {
	return slices.ContainsFunc(t.sizing.Status.Conditions, func(c metav1.Condition) bool { return c.Reason == string(act.GaveWay) })
}

// mayShrink is promise 1's rule for a limit below the declared one.
func (t *tracked) mayShrink(i int, r size.Resource) bool {
	declared, nature := t.declared(t.template), t.containers[i].nature
	read := nature == jvm || (nature == readsLimit && r == size.CPU) || (nature == memoryVolume && r == size.Memory)
	guaranteed := t.qos(declared) == corev1.PodQOSGuaranteed || t.qos(t.template.defaulted) == corev1.PodQOSGuaranteed
	whole := r == size.CPU && declared[i][r].Request%size.Core == 0
	return t.guaranteed == v1alpha1.GuaranteedShrink && guaranteed && !read && !whole && t.startMeasured
}

// value is one resource of one container of one pod.
type value struct {
	*pod
	i int
	r size.Resource
	// has is its spec, and was what it would be in the twin.
	has, was size.Pair
}

// first describes the first value that is wrong.
func (t *tracked) first(wrong func(value) bool) string {
	for _, p := range t.pods {
		for i, c := range t.containers {
			for _, r := range size.Resources {
				if v := (value{p, i, r, p.spec[i][r], p.declared[i][r]}); wrong(v) {
					return fmt.Sprintf("%s of %s has %s of %s, and declares %s", c.name, p.name, r, r.PairText(v.has), r.PairText(v.was))
				}
			}
		}
	}
	return ""
}

func podsAreMissing(w *world, t *tracked) string {
	twin := w.twin.deployments[t.index]
	_, there := twin.count(twin.newest())
	here := 0
	for _, p := range t.pods {
		if p.set.template == t.template && (p.ready || w.mayBeDown(t, p)) {
			here++
		}
	}
	if here >= there || (here == there-1 && w.replacesOnePod(t)) || (t.rival == deletesPods && w.missesRounds()) {
		return ""
	}
	if w.twinLacksRoom() || w.overQuotaAsDeclared(t) || w.refusedAsDeclared(t) || w.quotaIsSpokenFor(t) || w.rolloutIsHeldUp(t) {
		return ""
	}
	return fmt.Sprintf("%d pods run here, and %d in the twin", here, there)
}

func limitIsLowered(w *world, t *tracked) string {
	return t.first(func(v value) bool { return v.has.LimitBelow(v.was) && !w.mayHaveBeenExcused(t, v) })
}

func readValueIsLowered(w *world, t *tracked) string {
	return t.first(func(v value) bool {
		read := t.placeholder || (t.containers[v.i].nature == readsRequest && v.r == size.Memory)
		return read && v.has.Request < v.was.Request && !w.mayHaveBeenExcused(t, v)
	})
}

func limitStaysLow(w *world, t *tracked) string {
	return t.first(func(v value) bool {
		return v.has.LimitBelow(v.was) && !t.excusedAt[v.i][v.r].Equal(w.now) && v.set.template == t.template && !w.cannotReturn(t, v) && !v.cpuWaitsForRescue()
	})
}

// statusDiffers reads the status as the CLI and the console do.
func statusDiffers(w *world, t *tracked) string {
	shown := &t.sizing.Status
	if len(t.pods) == 0 || w.operator.down || w.now.Sub(t.changedAt) < check {
		return ""
	}
	var sum size.Amounts
	for _, p := range t.pods {
		sum = sum.Plus(p.actual.total().Requests())
	}
	for _, r := range size.Resources {
		mean, present := sum[r]/int64(len(t.pods)), size.FromAmounts(shown.PodRequests.InForce)[r]
		if present < mean || present > mean+r.Unit() {
			return fmt.Sprintf("it shows a %s request of %s, and the pods have %s", r, r.Text(present), r.Text(mean))
		}
		for i := range shown.Containers {
			entry := r.Status(&shown.Containers[i])
			pair := r.FromValues(entry.Current)
			if entry.Current == (v1alpha1.Values{}) {
				pair = r.FromValues(entry.InForce)
			}
			if !slices.ContainsFunc(t.pods, func(p *pod) bool { return p.actual[i][r] == pair }) {
				return fmt.Sprintf("it shows %s of %s, which no pod has", r, r.PairText(pair))
			}
		}
	}
	return ""
}

func podsAreOwed(w *world, t *tracked) string {
	if t.inAuto() {
		return ""
	}
	return t.first(func(v value) bool {
		sizedOnCreate := t.mode == v1alpha1.ModeOnCreate && !t.restored && !t.gaveWay() && !v.createdAt.Before(t.autoAt)
		// A pod that Relax made Burstable must stay one unit under its limit.
		taken := v.has.Request+v.r.Unit() < v.was.Request || (v.has.LimitBelow(v.was) && !v.limitIsStuck())
		return taken && !sizedOnCreate && t.owned[v.i][v.r].IsZero() && (!t.showsWaiting(v.pod) || (!w.cannotReturn(t, v) && !t.requestWaitsForRollout(v) && !v.cpuWaitsForRescue()))
	})
}

func (t *tracked) showsWaiting(p *pod) bool {
	return slices.ContainsFunc(t.sizing.Status.Waiting, func(waiting v1alpha1.WaitingPod) bool { return waiting.Name == p.name })
}

func fightGoesOn(w *world, t *tracked) string {
	if w.missesRounds() || w.now.Sub(t.deletedAt) > few*check && t.deletions > 0 { // Only rounds in a row count.
		t.forgetRounds()
	}
	// Trimtab cannot count the first round, whose pod was old, nor one that another cause could explain. And the last one's pod still differs.
	const rounds = 3 + 3
	// A pod that would be refused as declared cannot be left as declared.
	if t.deletions > rounds*max(len(t.pods), t.replicas+t.surge, 1) && !w.refusedAsDeclared(t) {
		return fmt.Sprintf("the rival has deleted pods %d times", t.deletions)
	}
	for _, p := range t.pods {
		if p.undone > rounds {
			return fmt.Sprintf("the rival has resized %s back %d times", p.name, p.undone)
		}
	}
	return ""
}

// resizesPileUp allows a wait of one check that doubles up to eight, and a try for each kill or resize by a rival.
// A round may ask for the whole, for the limit alone, and to withdraw.
func resizesPileUp(_ *world, t *tracked) string {
	for _, p := range t.pods {
		checks := float64(p.lastRefusal.Sub(p.firstRefusal) / check)
		rounds := 2 + int(math.Log2(1+checks)+checks/8) + p.everUndone
		if p.refusals > p.kills+3*rounds || (p.retries > p.kills+rounds+1 && !p.firstRequestIsPending()) {
			return fmt.Sprintf("%d resizes of %s were refused in %.0f checks", p.refusals, p.name, checks)
		}
	}
	return ""
}

// scalingPointMoved leaves out what the HPA does: pods that are not ready. A rollout holds resizes, and its new pods are judged as they come.
func scalingPointMoved(w *world, t *tracked) string {
	if !t.autoscaled || !t.inAuto() {
		return ""
	}
	return t.first(func(v value) bool {
		return v.ready && t.misleads(v) && !w.cannotReturn(t, v) && !t.rollingOut && !t.waitsWithOwnersRange(v)
	})
}

// scalingPointLost looks at the pods that Trimtab has sized since it knew of the HPA, whether that is still there or not.
func scalingPointLost(_ *world, t *tracked) string {
	if t.autoscaledSince.IsZero() {
		return ""
	}
	return t.first(func(v value) bool {
		return v.set.template == t.template && t.misleads(v) && !t.laterWebhookRaised(v) && !t.tookMovedPodsPlace(v) &&
			v.createdAt.Sub(t.autoscaledSince) > 2*check && !t.excusedAt[v.i][v.r].After(t.autoscaledSince.Add(-check))
	})
}

// misleads reports whether an HPA's percentage means another amount than in the twin. Without a request it means none.
func (t *tracked) misleads(v value) bool {
	return v.r == size.CPU && v.was.Request != 0 && t.owned[v.i][v.r].IsZero() && max(v.has.Request-v.was.Request, v.was.Request-v.has.Request) > 1
}

// collectSavings takes the promise that the status shows, clears Auto's way, and compares what new pods then settle at.
func (w *world) collectSavings() {
	w.hard, w.room, w.operator.dryRunsFail = size.Size{}, size.Amounts{}, false
	for _, app := range w.workloads {
		app.policy, app.kubelet = nil, ""
	}
	w.busy, w.eventAt = size.Usage{}, w.now
	w.note(nil, "quotas, policies and faults go")
	w.play(check)
	for _, t := range w.operator.tracked { // A figure that has only drifted is written within the hour, which is skipped.
		t.sizing = t.sizing.DeepCopy()
		t.sizing.Status.DecidedAt = nil
	}
	w.play(check)
	promised := make([]size.Amounts, len(w.workloads))
	for i, t := range w.operator.tracked {
		if len(t.pods) > 0 && !t.cannotBeForeseen() && !w.awaitsRetry(t) {
			promised[i] = size.FromAmounts(t.sizing.Status.PodRequests.Recommended)
		}
		t.mode, t.restored = v1alpha1.ModeAuto, false
	}
	w.note(nil, "Auto for all")
	w.play(12 * check)
	for _, app := range w.workloads {
		rollOut(w, app)
	}
	w.play(8 * check)
	if slices.ContainsFunc(w.here.deployments, func(d *deployment) bool { return w.now.Sub(d.progressedAt) < 5*check }) {
		w.play(8 * check) // A rollout that waited for room has ended late.
	}
	for i, t := range w.operator.tracked {
		for _, p := range t.pods {
			for _, r := range size.Resources {
				// Adaptive leaves a request alone within a band above its target.
				if has := p.actual.total()[r].Request; promised[i][r] != 0 && p.set == t.newest() && p.node != nil && has > promised[i][r]*115/100+16*r.Unit() {
					w.fail(t.deployment, "promised savings come", fmt.Sprintf("%s has %s of %s, and %s was promised", p.name, r.Text(has), r, r.Text(promised[i][r])))
				}
			}
		}
	}
}
