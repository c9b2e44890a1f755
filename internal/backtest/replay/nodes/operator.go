package nodes

import (
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/types"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/backtest/replay"
	"trimtab.dev/trimtab/internal/engine"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// Operator is the contender that decides and acts as the operator does in Auto mode, for stateless Burstable workloads with no limits.
func Operator(rules *policy.Rules) Contender {
	return Contender{Name: replay.Name(rules.Strategy), new: func(w *world, of *workload) sizer {
		o := &operator{world: w, of: of, snapshot: decide.Snapshot{Rules: rules, Mode: v1alpha1.ModeAuto}}
		o.snapshot.Constraints.Node = w.Node
		for _, c := range of.containers {
			o.templates = append(o.templates, replay.Declared().New(c.series))
			o.snapshot.Containers = append(o.snapshot.Containers, decide.NewContainer(c.series.Container, size.Size{}, rules))
		}
		o.readTemplate()
		return o
	}}
}

// operator plays the sizing controller and the webhook for one workload. Pods are always ready, and resizes are instant.
type operator struct {
	*world
	of        *workload
	templates []replay.Sizer
	snapshot  decide.Snapshot
	state     state.Workload
}

func (o *operator) readTemplate() {
	for i, template := range o.templates {
		c, requests := &o.snapshot.Containers[i], template.Requests(o.now.UnixMilli())
		c.Declared = size.Size{{Request: requests[size.CPU]}, {Request: requests[size.Memory]}}
		c.Admitted = c.Declared
	}
}

func (o *operator) newPod() []size.Size {
	arrival := o.snapshot
	arrival.Pods = nil
	var sizes []size.Size
	for _, c := range engine.NewPod(&arrival, o.now) {
		sizes = append(sizes, c.To)
	}
	return sizes
}

func (o *operator) wanted() (requests size.Amounts) {
	for i := range o.snapshot.Containers {
		requests = requests.Plus(o.snapshot.Containers[i].Published.InForce.Requests())
	}
	return requests
}

func (o *operator) check(bool) {
	s := &o.snapshot
	o.readTemplate()
	o.describePods()
	s.Replicas = len(s.Pods)
	s.Revision, s.Drained, o.of.drained = strconv.Itoa(o.of.revision), o.of.drained, nil
	d := engine.Step(s, &o.state, o.now)
	for i := range s.Containers {
		c, plan := &s.Containers[i], &d.Plan.Containers[i]
		c.Published = decide.Published{Decided: true, Acting: true, Declared: c.Declared, Admitted: c.Admitted, InForce: plan.Size(), AtCreation: plan.AtCreation}
	}
	d.Work.Claims.Until = o.now
	o.ledger.Claim(o.of.key(), d.Work.Claims)
	for i := range d.Work.Actions {
		o.carryOut(&d.Work.Actions[i])
	}
}

func (o *operator) describePods() {
	s := &o.snapshot
	s.Pods = slices.Grow(s.Pods[:0], len(o.of.pods))[:len(o.of.pods)]
	for i, p := range o.of.pods {
		containers := s.Pods[i].Containers[:0]
		for j, has := range p.sizes {
			c := decide.PodContainer{Present: true, Running: true, StartedAt: p.createdAt, Spec: has, Actual: has}
			if usage, measured := o.usage(p, j); measured && p.createdAt.Before(o.now) {
				c.Sampled, c.Usage = true, usage
			}
			containers = append(containers, c)
		}
		s.Pods[i] = decide.Pod{
			Name: p.Name, UID: string(p.UID), CreatedAt: p.createdAt, Generation: p.generation, Ready: true, SampledAt: o.now,
			Node: o.Node, Host: o.ledger.Host(p.UID, o.now), Containers: containers,
		}
	}
}

func (o *operator) carryOut(action *act.Action) {
	p := o.pods[types.UID(action.Pod.UID)]
	switch action.Kind {
	case act.ActionResize, act.ActionWithdraw:
		sizes := make([]size.Size, len(action.Sizes))
		for i := range sizes {
			sizes[i] = action.Sizes[i].To
		}
		if !o.resize(p, sizes) {
			action.Refused(&o.snapshot, &o.state, &act.Refusal{ForRoom: true, Reason: reason.New(act.ResizeDeferred, "The node has no room.")}, o.now)
			return
		}
	case act.ActionMove:
		o.ledger.Moved(p.node, o.now)
		o.evict(p, "")
	case act.ActionReplace, act.ActionReplaceStuck, act.ActionRollingRestart:
		o.evict(p, "")
	}
	action.Done(&o.snapshot, &o.state, p.generation, o.now)
}
