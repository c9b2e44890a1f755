package fit

import (
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/sizeclass"
)

// Constraints is what the cluster demands of a pod.
type Constraints struct {
	LimitRanges LimitRanges

	// Class is what the pod's size class asks of it; nil if it has none.
	Class *sizeclass.Rules

	// Node is the allocatable size of the largest node that the pod may run on; zero if unknown.
	Node size.Amounts

	// Room is the most that a running pod can request on its node now. It is nil if that is unknown.
	Room *size.Amounts

	// Quota holds the caps that this one pod must fit under. A workload as a whole is projected by package decide.
	Quota quota.Caps
}

// pass adjusts a pod toward one kind of rule, and can tell whether that rule holds.
type pass struct {
	name   string
	adjust func(*Pod, *Constraints)
	// check returns why a resource's sizes would be refused, or the zero Reason.
	check func(*Pod, *Constraints, size.Resource) reason.Reason
}

const passClass = "size-class"

// passes run in this order. One may upset an earlier one, so all are checked at the end.
var passes = []pass{
	{"resize", adjustForResize, checkResize},
	{passClass, adjustForClass, checkClass},
	{"limit-range", adjustForLimitRanges, checkLimitRanges},
	{"node", adjustForNode, checkNode},
	{"room", adjustForRoom, checkRoom},
	{"quota", adjustForQuota, checkQuota},
	{"size-class-ratio", retreatToClass, checkClass},
	{"qos", adjustForQoS, checkQoS},
}

// Fit changes each container's To as little as it can to make the pod admissible, and notes why.
// A resource that cannot be made to fit keeps its From.
func Fit(pod *Pod, constraints *Constraints) {
	if !pod.Changed() && (pod.InPlace || !pod.OutsideClass(constraints.Class)) {
		return
	}
	for _, p := range passes {
		pod.pass = p.name
		p.adjust(pod, constraints)
	}
	// Each round takes back one more resource, which can upset a rule that ties the two together.
	for pod.Changed() {
		r, why := pod.firstRefusal(constraints)
		if why.IsZero() {
			return
		}
		if !pod.Changes(r) {
			r = other(r)
		}
		pod.Revert(r, why)
	}
}

func other(r size.Resource) size.Resource { return size.CPU + size.Memory - r }

func (p *Pod) firstRefusal(constraints *Constraints) (size.Resource, reason.Reason) {
	for _, each := range passes {
		for _, r := range size.Resources {
			if why := each.check(p, constraints, r); !why.IsZero() {
				p.pass = each.name
				return r, why
			}
		}
	}
	return size.CPU, reason.Reason{}
}

// Set changes one value on behalf of the running pass. What would cross an owner's value is taken back instead.
func (p *Pod) Set(c *Container, r size.Resource, to size.Pair, why reason.Reason) {
	if to == c.To[r] {
		return
	}
	bounded := c.MinRequest[r] != 0
	if c.Pinned[r] || (bounded && (to.Request < c.MinRequest[r] || to.Limit != c.To[r].Limit)) {
		to = c.From[r]
	}
	if to != c.To[r] {
		c.To[r], c.Notes[r] = to, Note{p.pass, why}
	}
}

// Revert takes back every change of a resource.
func (p *Pod) Revert(r size.Resource, why reason.Reason) {
	for i := range p.Containers {
		c := &p.Containers[i]
		p.Set(c, r, c.From[r], why)
	}
}
