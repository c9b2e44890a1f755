package fit

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/sizeclass"
)

// adjustForClass keeps a pod inside its size class, so that admission has nothing to undo.
// The class beats an owner's values, so this pass alone raises pinned ones.
func adjustForClass(pod *Pod, constraints *Constraints) {
	class := constraints.Class
	if class == nil {
		return
	}
	bound := pod.boundBy(class)
	if bound && class.EqualLimits {
		equalizeLimits(pod, class)
	}
	for _, r := range size.Resources {
		if why := pod.aboveClass(class, r, bound); !why.IsZero() {
			pod.Retreat(r, Increases, why, func() bool { return pod.aboveClass(class, r, bound).IsZero() })
		}
	}
	if !bound {
		return
	}
	// Memory is rounded up in whichever container gets it, which can call for one more millicore.
	for _, r := range []size.Resource{size.CPU, size.Memory, size.CPU, size.Memory} {
		raiseToClass(pod, class, r)
	}
}

// retreatToClass runs after the passes that can take back what the class added. It then gives up
// as much of the other resource's increase as the ratio demands, so that a part of a rescue still happens.
func retreatToClass(pod *Pod, constraints *Constraints) {
	class := constraints.Class
	if class == nil || !pod.boundBy(class) {
		return
	}
	if class.CPUStep > 0 && pod.running(After)[size.CPU]%class.CPUStep != 0 && pod.meetsFloors(class, Before) {
		pod.Revert(size.CPU, pod.lastNote(size.CPU))
	}
	for _, r := range size.Resources {
		if why := pod.belowClass(class, r, After); why.Code == sizeclass.ClassRatio {
			blocked := reason.New(sizeclass.ClassRatio, "In size class %s more %s needs more %s, which the pod cannot get. %s", class.Class, other(r), r, pod.lastNote(r))
			pod.Retreat(other(r), Increases, blocked, func() bool { return pod.belowClass(class, r, After).IsZero() })
		}
	}
}

func checkClass(pod *Pod, constraints *Constraints, r size.Resource) reason.Reason {
	class := constraints.Class
	if class == nil {
		return reason.Reason{}
	}
	if why := pod.aboveClass(class, r, false); !why.IsZero() || !pod.boundBy(class) {
		return why
	}
	if class.EqualLimits && !pod.hasEqualLimits(r, After) {
		return equalLimitsReason(class, r)
	}
	return pod.belowClass(class, r, After)
}

// OutsideClass reports whether the sizes after the change lack what the class would add.
func (p *Pod) OutsideClass(class *sizeclass.Rules) bool {
	return class != nil && !p.meetsFloors(class, After)
}

// boundBy is false for a running pod that is older than its class, and to which only the maximums apply.
func (p *Pod) boundBy(class *sizeclass.Rules) bool { return !p.InPlace || p.meetsFloors(class, Before) }

func (p *Pod) meetsFloors(class *sizeclass.Rules, side Side) bool {
	_, raises := class.Settle(p.running(side), size.Amounts{})
	return len(raises) == 0 && (!class.EqualLimits || (p.hasEqualLimits(size.CPU, side) && p.hasEqualLimits(size.Memory, side)))
}

func (p *Pod) hasEqualLimits(r size.Resource, side Side) bool {
	return !slices.ContainsFunc(p.Containers, func(c Container) bool { return c.Size(side)[r].Request != c.Size(side)[r].Limit })
}

// running is what the containers and sidecars request, which a class's minimums and ratio are held against.
func (p *Pod) running(side Side) size.Amounts {
	var total size.Amounts
	for i := range p.Containers {
		if c := &p.Containers[i]; !c.Init {
			total = total.Plus(c.Size(side).Requests())
		}
	}
	return total
}

func (p *Pod) lastNote(r size.Resource) reason.Reason {
	for i := range p.Containers {
		if why := p.Containers[i].Notes[r].Reason; !why.IsZero() {
			return why
		}
	}
	return reason.New(sizeclass.ClassRatio, "Its %s cannot be changed in place.", r)
}

func (p *Pod) belowClass(class *sizeclass.Rules, r size.Resource, side Side) reason.Reason {
	_, raises := class.Settle(p.running(side), size.Amounts{})
	return lastRaise(raises, r)
}

func lastRaise(raises []sizeclass.Raise, r size.Resource) reason.Reason {
	for _, raise := range slices.Backward(raises) {
		if raise.Resource == r {
			return asSentence(raise.Reason)
		}
	}
	return reason.Reason{}
}

// aboveClass says whether the change of one resource passes a maximum: by itself or, if settled, by what the class would add for it.
func (p *Pod) aboveClass(class *sizeclass.Rules, r size.Resource, settled bool) reason.Reason {
	before := p.total(Before, size.Size.Requests)
	var after size.Amounts
	after[r] = p.total(After, size.Size.Requests)[r]
	if why := class.ExceedsAfter(before, after); !why.IsZero() || !settled {
		return asSentence(why)
	}
	after[r] = p.running(After)[r]
	after, _ = class.Settle(after, size.Amounts{})
	return asSentence(class.ExceedsAfter(before, after))
}

func equalLimitsReason(class *sizeclass.Rules, r size.Resource) reason.Reason {
	return reason.New(sizeclass.LimitEqualsRequest, "Size class %s has no bursting, so each %s request equals its limit.", class.Class, r)
}

// equalizeLimits raises each request to its limit, never the other way: a lower limit can kill.
func equalizeLimits(pod *Pod, class *sizeclass.Rules) {
	for i := range pod.Containers {
		c := &pod.Containers[i]
		for _, r := range size.Resources {
			if to := c.To[r]; to.Request != to.Limit {
				both := max(to.Request, to.Limit)
				c.To[r], c.Notes[r] = size.Pair{Request: both, Limit: both}, Note{pod.pass, equalLimitsReason(class, r)}
			}
		}
	}
}

// raiseToClass first takes back decreases, so that nothing grows only to let another container shrink.
// What is still missing goes to one container.
func raiseToClass(pod *Pod, class *sizeclass.Rules, r size.Resource) {
	if pod.belowClass(class, r, After).IsZero() {
		return
	}
	recipients := pod.recipients(class, r)
	give := func(c *Container, most int64) {
		own := c.To.Requests()
		wanted, raises := class.Settle(own, pod.running(After).Minus(own))
		request := min(wanted[r], most)
		if request <= own[r] {
			return
		}
		to := &c.To[r]
		to.Request, c.Notes[r] = request, Note{pod.pass, lastRaise(raises, r)}
		if class.EqualLimits || (to.Limit != 0 && to.Limit < request) {
			to.Limit = request
		}
		if to.Limit == request && !class.EqualLimits && pod.breaksQoS() && pod.QoS(After) == corev1.PodQOSGuaranteed {
			to.Limit += r.Unit()
		}
	}
	for _, c := range recipients {
		give(c, c.From[r].Request)
	}
	if len(recipients) > 0 {
		give(recipients[0], size.Ceiling)
	}
}

// recipients lists the containers that a class may add to: automatic ones before an owner's, and among each the primary first.
func (p *Pod) recipients(class *sizeclass.Rules, r size.Resource) []*Container {
	var list []*Container
	for i := range p.Containers {
		if c := &p.Containers[i]; !c.Init && (!c.Restarts[r] || c.To[r] != c.From[r]) {
			list = append(list, c)
		}
	}
	rank := func(c *Container) int {
		rank := 0
		if c.Pinned[r] || c.MinRequest[r] != 0 {
			rank += 2
		}
		if c.Name != class.Primary {
			rank++
		}
		return rank
	}
	slices.SortStableFunc(list, func(a, b *Container) int { return cmp.Compare(rank(a), rank(b)) })
	return list
}

// RaisedByClass reports whether a note tells of a class's floor. That is as near to a size as a pod can get, and no obstacle.
func (n Note) RaisedByClass() bool {
	return n.Pass == passClass && n.Reason.Code != sizeclass.AboveClassMaximum
}

// sentence makes a sentence of a class's message, which is written to follow a colon.
type sentence reason.Reason

func (s sentence) String() string {
	text := reason.Reason(s).Message()
	return strings.ToUpper(text[:1]) + text[1:] + "."
}

func asSentence(why reason.Reason) reason.Reason {
	if why.IsZero() {
		return why
	}
	return reason.New(why.Code, "%s", sentence(why))
}
