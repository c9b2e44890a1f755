package act

import (
	"cmp"
	"slices"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// FollowMode remembers how the workload is sized now. It returns what has changed since the last look, or the zero Reason.
func FollowMode(s *decide.Snapshot, w *state.Workload, now time.Time) reason.Reason {
	if !s.RestoredAt.Equal(w.RestoredAt) {
		w.RestoredAt = s.RestoredAt
		retryResizes(w)
	}
	was, auto := w.Standing, string(v1alpha1.ModeAuto)
	if w.Standing = cmp.Or(string(s.ModeReason.Code), string(s.Mode)); was == w.Standing || was == "" {
		return reason.Reason{}
	}
	why := s.ModeReason
	if why.IsZero() {
		why = reason.New(ModeChanged, "The mode is now %s, under the policy %s.", s.Mode, s.Rules.Name)
	}
	if s.ModeReason.Code == Restored {
		retryResizes(w)
	}
	if was == auto {
		w.LeftAutoAt = now
	}
	if was == auto || (was == string(v1alpha1.ModeOnCreate) && !s.Acting()) {
		why = why.Then(reason.New(ModeChanged, "Running pods get back what Trimtab took from them, and keep what it added."))
	}
	return why
}

// retryResizes ends the wait after each refused resize. Whoever asks for a restore may have just removed the cause.
func retryResizes(w *state.Workload) {
	for _, progress := range slices.Clone(w.Pods) {
		progress.Resize = state.Setback{}
		w.SetProgress(progress)
	}
}

// owed returns a container's size with what Trimtab took from it given back, where Auto mode no longer
// answers for it. It goes by the pod's own record of its declared size, so it needs no history.
func (a *actor) owed(p *decide.Pod, container int, r size.Resource) (back size.Pair, owed bool) {
	c := &p.Containers[container]
	have, declared := c.Spec[r], a.declared(p, container, r)
	// Whoever changed the size last answers for it, and giving back would only start a fight.
	if !c.Sized || changedByOthers(p, r) || a.s.Mode == v1alpha1.ModeAuto || a.s.Containers[container].Owner[r].InSizing() || !have.Below(declared) {
		return have, false
	}
	if p.Undone > 0 && a.s.ModeReason.Code == GaveWay {
		return have, false
	}
	// OnCreate answers for the pods that it sized itself, but not for a lowered limit that is no longer in force.
	lostLimit := have.LimitBelow(declared) && have.LimitBelow(a.plan.Containers[container].Resources[r].To)
	// A pod that is older than Auto's end, or than an owner's values, got its size in place.
	sizedInPlace := p.CreatedAt.Before(moment.Later(a.w.LeftAutoAt, a.plan.Containers[container].Decisions.Resources[r].OwnerAt))
	if a.s.Mode == v1alpha1.ModeOnCreate && !sizedInPlace && !lostLimit {
		return have, false
	}
	return have.AtLeast(declared), true
}

// onlyTheWayBack is the part of a change that brings lowered limits back, or nil. It may fit where the whole change does not.
// Where a new pod gets a lower request than this one is owed, that much of it counts too.
func (a *actor) onlyTheWayBack(p *decide.Pod, wanted []size.Size) (back []size.Size) {
	for i := range wanted {
		for _, r := range size.Resources {
			have, declared := p.Containers[i].Spec[r], a.declared(p, i, r)
			to, admitted := have, a.s.Containers[i].Admitted[r].Request
			if _, owed := a.owed(p, i, r); owed && !guaranteed(p) && admitted < min(declared.Request, wanted[i][r].Request) {
				to.Request = max(have.Request, admitted)
			}
			if p.Containers[i].Sized && declared.Limit != 0 && have.LimitBelow(declared) && !wanted[i][r].LimitBelow(declared) {
				if to.Limit = declared.Limit; guaranteed(p) {
					to.Request = declared.Limit
				}
			}
			if to == have {
				continue
			}
			if back == nil {
				back = specs(p)
			}
			back[i][r] = to
		}
	}
	return back
}

// misleadsInPause reports whether a pod lacks the request that an autoscaler's percentage refers to, and only a pause holds it back.
func (a *actor) misleadsInPause(container int, r size.Resource, have, to size.Pair) bool {
	return a.s.Mode == v1alpha1.ModeAuto && a.s.MayUndoHarm() && a.s.Autoscaler.Tracks(a.s.Containers[container].Name, r) &&
		(have.Request < to.Request || (r == size.CPU && have.Request > to.Request))
}

func changedByOthers(p *decide.Pod, r size.Resource) bool { return p.Undone > 0 && !p.Untouched[r] }

// heldBelowDeclared says why a restore leaves a container with less than it declares, or returns the zero Reason.
func (a *actor) heldBelowDeclared(p *decide.Pod, container int, r size.Resource) reason.Reason {
	c := &p.Containers[container]
	if a.s.ModeReason.Code != Restored || !c.Sized || !changedByOthers(p, r) || a.s.Containers[container].Owner[r].InSizing() || !c.Spec[r].Below(a.declared(p, container, r)) {
		return reason.Reason{}
	}
	return reason.New(GaveWay, "%s set the %s of %s to %s, so Trimtab leaves that alone. Its successor gets the declared size.",
		cmp.Or(p.UndoneBy, "Something else"), r, p.Name, r.PairText(c.Spec[r]))
}

// declared is what a container would have without Trimtab. The pod's record is from before any webhook that
// runs after Trimtab's, which may have raised the template's request or added a limit. It is never lowered
// to what a new pod gets, since this pod may be older than the rule that lowers that.
func (a *actor) declared(p *decide.Pod, container int, r size.Resource) size.Pair {
	recorded, template := p.Containers[container].Declared[r], &a.s.Containers[container]
	if p.Outdated {
		return recorded
	}
	if written := template.Declared[r]; recorded.Request == written.Request || recorded.Request == written.Defaulted().Request {
		recorded.Request = max(recorded.Request, template.Admitted[r].Request)
	}
	if template.Declared[r].Limit == 0 {
		recorded.Limit = max(recorded.Limit, template.Admitted[r].Limit)
	}
	return recorded
}
