package decide

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// longestRefusal times RetryAfter is where the wait after a refused size stops doubling: 16 hours by default.
const longestRefusal = 64

// RecordVerdict remembers the snapshot's Verdict.
func RecordVerdict(s *Snapshot, w *state.Workload, now time.Time) {
	defer recordGuesses(s, w)
	v, timing, failed := s.Verdict, &s.Rules.Timing, &w.Creation.DryRun
	var denial Denial
	switch {
	case v == nil:
		return
	case errors.As(v.Err, &denial):
		why := reason.New(SizeUnprovable, "New pods get no new size, because the cluster would refuse them even at the declared size: %s", denial)
		*failed = failed.Again(why, timing.Interval, 4*timing.RetryAfter, now)
		return
	case v.Err != nil:
		why := reason.New(DryRunFailed, "The size holds, because a dry run of a new pod failed: %v", v.Err)
		*failed = failed.Again(why, min(timing.Interval, firstRetry), timing.RetryAfter, now)
		return
	}
	*failed = state.Setback{}
	for i, name := range v.Containers {
		known := &w.Ensure(name).Admission
		if known.Expected != v.Expected[i] || (!known.Tried && known.Admitted.IsZero()) {
			earlier := *known
			if *known = (state.Admission{Expected: v.Expected[i], Admitted: v.Expected[i], Basis: v.bases[i]}); s.stillShown(&earlier, v.bases[i], v.Expected[i]) {
				known.Admitted, known.Shown = earlier.Admitted, earlier.Shown
			}
		}
		if known.Tried, known.Proven = true, v.Granted[i]; v.Admitted != nil {
			known.Admitted, known.Shown, known.Basis = v.Admitted[i], true, v.bases[i]
		}
		if known.Lean, known.LeanRefused = (size.Size{}), v.LeanRefused; v.Lean != nil {
			known.Lean = v.Lean[i]
		}
		for _, r := range size.Resources {
			if v.Refusals[i][r] != "" {
				why := reason.New(SizeRefused, "The cluster refuses a pod with %s of %s: %s", r, r.PairText(v.Wanted[i][r]), v.Refusals[i][r])
				earlier := ptr.Deref(known.Refused[r], state.Refused{})
				known.Refused[r] = &state.Refused{Setback: earlier.Again(why, timing.RetryAfter, longestRefusal*timing.RetryAfter, now), Asked: v.Wanted[i][r], Granted: v.Granted[i][r]}
			}
		}
	}
}

// recordGuesses keeps what the caller has seen admission do to a pod, until a dry run shows better.
func recordGuesses(s *Snapshot, w *state.Workload) {
	if !s.sizesNewPods() || s.Constraints.Class != nil {
		return
	}
	for i := range s.Containers {
		c := &s.Containers[i]
		if known, basis := &w.Ensure(c.Name).Admission, s.basis(c); c.Admitted != basis && (!known.Shown || known.Basis != basis) {
			known.Admitted, known.Shown, known.Basis = c.Admitted, false, basis
		}
	}
}

// firstRetry is the wait after a first dry run that failed. It is short, since the replacement of a killed pod may wait for it.
const firstRetry = 2 * time.Second

// recordPodsRefused drops the size of new pods when the workload's controller is refused one. Only that
// shows a policy that is newer than the dry run, or one that treats the controller differently.
func recordPodsRefused(s *Snapshot, w *state.Workload, now time.Time) {
	dropped := &w.Creation.Dropped
	sized := slices.ContainsFunc(s.Containers, func(c Container) bool { return c.Published.Decided && c.Published.AtCreation != c.Published.Admitted })
	// Under a full quota the declared size may be the larger one, and raises are given back instead.
	// But a BestEffort pod may be outside the quota's scope.
	overQuota := strings.Contains(s.PodsRefused, "exceeded quota") && s.AdmittedQoS() != corev1.PodQOSBestEffort
	if s.PodsRefused == "" || overQuota || (!sized && !dropped.Holds(now)) {
		return
	}
	if !dropped.Holds(now) {
		for _, c := range w.Containers {
			c.Admission.Tried = false
		}
	}
	why := reason.New(PodsRefused, "New pods get the declared size for now, because the cluster refused one: %s", s.PodsRefused)
	// The wait must outlast the time to the next check, which renews it while pods are still refused.
	*dropped = dropped.Again(why, 2*s.Rules.Timing.Interval, longestRefusal*s.Rules.Timing.RetryAfter, now)
}

func (c *Container) expectedSize() size.Size { return *cmp.Or(c.expected, &c.Admitted) }

func (s *Snapshot) basis(c *Container) size.Size {
	return s.Constraints.LimitRanges.Admitted(c.Declared)
}

// stillShown reports whether what a dry run showed outranks a new expectation. The caller's comes from the newest pod, and
// changes as pods come and go. Only a new template, LimitRange or size class is known to change admission.
// Under a full quota a dry run shows nothing, and then an earlier pod's word still outranks the bare template.
func (s *Snapshot) stillShown(known *state.Admission, basis, expected size.Size) bool {
	return (known.Shown || expected == basis) && known.Basis == basis && s.Constraints.Class == nil
}

// admissionOf is what dry runs have shown about a container's present template, or nil.
func admissionOf(c *Container, w *state.Workload) *state.Admission {
	if past := w.Find(c.Name); past != nil && past.Admission.Expected == c.expectedSize() {
		return &past.Admission
	}
	return nil
}

// refusal is admission's no to this resource while it holds, or nil.
func (d *draft) refusal() *state.Refused {
	if known := &d.past.Admission; known.Expected == d.c.expectedSize() {
		return known.RefusedNow(d.r, d.now)
	}
	return nil
}

// refusedBounds are the values that admission granted, where it refused lower ones and where it refused higher ones.
func refusedBounds(refused *state.Refused) (least, most size.Pair) {
	if refused == nil {
		return least, most
	}
	asked, granted := refused.Asked, refused.Granted
	if asked.Request < granted.Request {
		least.Request = granted.Request
	} else if asked.Request > granted.Request {
		most.Request = granted.Request
	}
	if asked.LimitBelow(granted) {
		least.Limit = granted.Limit
	} else if granted.LimitBelow(asked) {
		most.Limit = granted.Limit
	}
	return least, most
}

func refusedFloor(d *draft) size.Pair {
	if least, _ := refusedBounds(d.refusal()); d.owner.Automatic() && baselineCeiling(d).IsZero() {
		return least
	}
	return size.Pair{}
}

func refusedCeiling(d *draft) size.Pair {
	_, most := refusedBounds(d.refusal())
	return most
}

func refusedReason(d *draft) reason.Reason {
	refused := d.refusal()
	return reason.New(SizeRefused, "%s That is tried again at %s.", refused.Message, reason.Moment(refused.RetryAt()))
}

// admissible is what new pods get of a size that goes on in the direction that admission refused.
func admissible(d *draft, p size.Pair) size.Pair {
	refused := d.refusal()
	if refused == nil || p == d.c.Admitted[d.r] {
		return p
	}
	goesOn := func(value, asked, granted int64) bool {
		return asked != granted && cmp.Compare(value, granted) == cmp.Compare(asked, granted)
	}
	if !goesOn(p.Request, refused.Asked.Request, refused.Granted.Request) && !goesOn(p.Limit, refused.Asked.Limit, refused.Granted.Limit) {
		return p
	}
	if refused.Granted.Below(d.To) || d.owner.InSizing() {
		d.alert(v1alpha1.SeverityWarning, reason.New(SizeRefused, "New pods get %s of %s, not %s. %s", d.r, d.r.PairText(refused.Granted), d.r.PairText(d.To), refused.Message))
	}
	return refused.Granted
}

// sizesNewPods reports whether the webhook may change the workload's pods, so that sizes must be proven.
func (s *Snapshot) sizesNewPods() bool { return s.DryRuns && (s.Acting() || s.HasOwnersValues()) }

// isProven reports whether a dry run has shown that the cluster admits the plan's new pods.
func isProven(s *Snapshot, w *state.Workload, plan *Plan) bool {
	proven, declared := true, true
	for i := range s.Containers {
		known, start := admissionOf(&s.Containers[i], w), plan.Containers[i].AtCreation
		if lean := plan.Containers[i].lean(); known == nil || !known.Tried || (!lean.IsZero() && lean != known.Lean) {
			return false
		}
		proven, declared = proven && known.Proven == start, declared && s.Containers[i].Admitted == start
	}
	return proven || declared
}

// published is what new pods get while another size is unproven. What has gone back to the declared size needs no proof.
func published(s *Snapshot, plan *Plan) []size.Size {
	sizes := make([]size.Size, len(s.Containers))
	for i := range sizes {
		c := &s.Containers[i]
		for _, r := range size.Resources {
			sizes[i][r] = c.Admitted[r]
			if !c.Published.Decided && c.Owner[r].InSizing() {
				// The webhook gives these before any decision. Pods must not miss them for as long as the first dry run takes.
				sizes[i][r] = plan.Containers[i].AtCreation[r]
			}
			if p := &c.Published; p.Decided && p.Declared[r] == c.Declared[r] && p.AtCreation[r] != p.Admitted[r] &&
				!goesBack(r, p.AtCreation[r], plan.Containers[i].AtCreation[r], c.Admitted[r]) {
				sizes[i][r] = p.AtCreation[r]
			}
		}
	}
	return sizes
}

// goesBack reports whether a request or a limit returns to the declared one, or a limit rises past it, and the declared pair would take no memory limit away.
func goesBack(r size.Resource, from, to, declared size.Pair) bool {
	if from.LimitBelow(declared) && !to.LimitBelow(declared) {
		return true
	}
	returns := (to.Request == declared.Request && from.Request != to.Request) || (to.Limit == declared.Limit && from.Limit != to.Limit)
	return returns && (r == size.CPU || !declared.LimitBelow(to))
}

// checkProof returns the dry run that the plan needs now, if any, and why routine changes wait, if they do.
func checkProof(s *Snapshot, w *state.Workload, plan *Plan, now time.Time) (question *DryRun, wait reason.Reason) {
	if !s.sizesNewPods() || isProven(s, w, plan) {
		return nil, wait
	}
	failed := &w.Creation.DryRun
	switch failed.Code {
	case DryRunFailed:
		wait = failed.Reason()
	case SizeUnprovable: // The refusal is not about the size, so running pods need not wait.
	default:
		wait = reason.New(AwaitingDryRun, "The change waits for a dry run to show that the cluster admits a pod with it.")
	}
	if failed.Holds(now) {
		return nil, wait
	}
	question = &DryRun{Variant: w.Variant, Published: published(s, plan), Wanted: plan.StartSizes(), Lean: leanSizes(plan)}
	for i := range s.Containers {
		question.Containers, question.Expected = append(question.Containers, s.Containers[i].Name), append(question.Expected, s.Containers[i].expectedSize())
		question.bases = append(question.bases, s.basis(&s.Containers[i]))
	}
	return question, wait
}

// guardUnproven holds routine changes until a dry run has passed. Urgent ones go to running pods at once.
func guardUnproven(d *draft) {
	if !d.unproven.IsZero() && !d.Cause.Urgent() {
		d.keep(func() reason.Reason { return d.unproven })
	}
}

// publishProven leaves in the plan only sizes for new pods that the cluster is known to admit.
func publishProven(s *Snapshot, w *state.Workload, plan *Plan, now time.Time) {
	if !s.sizesNewPods() {
		return
	}
	failed, dropped, proven := &w.Creation.DryRun, &w.Creation.Dropped, isProven(s, w, plan)
	if dropped.Holds(now) {
		plan.Alerts = append(plan.Alerts, Alert{Severity: v1alpha1.SeverityWarning, Reason: dropped.Reason()})
	}
	if failed.Code != "" && (!proven || plan.Holds(DryRunFailed)) {
		plan.Alerts = append(plan.Alerts, Alert{Severity: v1alpha1.SeverityWarning, Reason: failed.Reason()})
	}
	if proven && !dropped.Holds(now) {
		return
	}
	plan.Withheld = true
	for i, earlier := range published(s, plan) {
		if plan.Containers[i].AtCreation = earlier; dropped.Holds(now) {
			plan.Containers[i].AtCreation = s.Containers[i].Admitted
		}
	}
}

// WhyUnpublished says what keeps the memory in force from new pods, or returns the zero Reason.
func WhyUnpublished(w *state.Workload, now time.Time) reason.Reason {
	for _, c := range w.Containers {
		if refused := c.Admission.RefusedNow(size.Memory, now); refused != nil {
			return refused.Reason()
		}
	}
	if w.Creation.Dropped.Holds(now) {
		return w.Creation.Dropped.Reason()
	}
	return w.Creation.DryRun.Reason()
}
