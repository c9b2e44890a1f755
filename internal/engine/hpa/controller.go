package hpa

import (
	"slices"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
)

// longestPeriod is the most that the API allows for the period of a rate policy.
const longestPeriod = 30 * time.Minute

// Basis is what a decision rests on.
type Basis int

// The bases of a decision.
const (
	// OnMetrics follows the highest proposal.
	OnMetrics Basis = iota
	// Stopped does nothing: a workload at zero is not autoscaled.
	Stopped
	// OutOfBounds goes straight to the nearer bound.
	OutOfBounds
	// Blind keeps the count, as every metric failed, or one did and the rest want fewer pods.
	Blind
)

// Decision is one pass of the controller, stage by stage.
type Decision struct {
	Basis     Basis
	Current   int32
	Min, Max  int32
	Tolerance Tolerance
	Proposals []Proposal
	// Wish is the highest proposal.
	Wish int32
	// Window is the stabilisation window in the direction of the wish, and Stable the wish after it.
	Window time.Duration
	Stable int32
	// Paced is Stable after the rate policies.
	Paced int32
	// Replicas is the result.
	Replicas int32
}

// Goal is the count that the decision heads for, which the rate policies may spread over several steps.
func (d *Decision) Goal() int32 {
	if d.Basis != OnMetrics {
		return d.Replicas
	}
	return min(max(d.Stable, d.Min), d.Max)
}

// dated is a wish, or the size of a change.
type dated struct {
	at       time.Time
	replicas int32
}

// Controller is the HPA controller for one autoscaler. It remembers the wishes and the changes
// that its windows and rate policies need.
type Controller struct {
	metrics              []Metric
	min, max             int32
	tolerance            Tolerance
	behavior             *autoscalingv2.HorizontalPodAutoscalerBehavior
	upWindow, downWindow time.Duration

	started         bool
	wishes, changes []dated
}

// NewController returns a controller that has not seen the workload yet.
func NewController(spec *autoscalingv2.HorizontalPodAutoscalerSpec) *Controller {
	c := &Controller{
		metrics: Metrics(spec), min: MinReplicas(spec), max: spec.MaxReplicas,
		tolerance: ToleranceOf(spec), behavior: DefaultedBehavior(spec.Behavior), downWindow: DefaultDownWindow,
	}
	if c.behavior != nil {
		c.upWindow, c.downWindow = window(c.behavior.ScaleUp), window(c.behavior.ScaleDown)
	}
	return c
}

// Decide gives the count that an input leads to once it has outlasted the stabilisation window.
func Decide(spec *autoscalingv2.HorizontalPodAutoscalerSpec, in Input) Decision {
	c := NewController(spec)
	c.started = true
	return c.Sync(in)
}

// Sync makes one decision, and takes it that the decision is applied.
func (c *Controller) Sync(in Input) Decision {
	if !c.started {
		// The count that it finds is the controller's first wish, so a restart scales nothing down at once.
		c.started, c.wishes = true, []dated{{in.Now, in.Replicas}}
	}
	d := Decision{Current: in.Replicas, Min: c.min, Max: c.max, Tolerance: c.tolerance, Replicas: in.Replicas}
	switch {
	case in.Replicas == 0 && c.min != 0:
		d.Basis = Stopped
	case in.Replicas < c.min || in.Replicas > c.max:
		d.Basis, d.Replicas = OutOfBounds, c.bounded(in.Replicas)
	default:
		c.follow(&in, &d)
	}
	if d.Replicas != d.Current {
		c.changes = append(forget(c.changes, in.Now, longestPeriod), dated{in.Now, d.Replicas - d.Current})
	}
	return d
}

func (c *Controller) follow(in *Input, d *Decision) {
	d.Proposals = make([]Proposal, len(c.metrics))
	failed := 0
	for i, m := range c.metrics {
		d.Proposals[i] = propose(m, in, i, c.tolerance)
		if d.Proposals[i].Failed() {
			failed++
		}
		d.Wish = max(d.Wish, d.Proposals[i].Replicas)
	}
	if failed == len(c.metrics) || (failed > 0 && d.Wish < d.Current) {
		d.Basis = Blind
		return
	}
	if d.Window = c.upWindow; d.Wish < d.Current {
		d.Window = c.downWindow
	}
	d.Stable = c.stabilize(in.Now, d.Current, d.Wish)
	d.Paced = min(max(d.Stable, c.reach(in.Now, d.Current, -1)), c.reach(in.Now, d.Current, 1))
	d.Replicas = c.bounded(d.Paced)
}

func (c *Controller) stabilize(now time.Time, current, wish int32) int32 {
	lowest, highest := wish, wish
	c.wishes = forget(c.wishes, now, max(c.upWindow, c.downWindow))
	for _, past := range c.wishes {
		if now.Sub(past.at) < c.upWindow {
			lowest = min(lowest, past.replicas)
		}
		if now.Sub(past.at) < c.downWindow {
			highest = max(highest, past.replicas)
		}
	}
	c.wishes = append(c.wishes, dated{now, wish})
	if c.behavior == nil {
		// Without a behavior, an old wish can still raise the count.
		return highest
	}
	return min(max(current, lowest), highest)
}

func (c *Controller) bounded(replicas int32) int32 { return min(max(replicas, c.min), c.max) }

func forget(list []dated, now time.Time, age time.Duration) []dated {
	return slices.DeleteFunc(list, func(d dated) bool { return now.Sub(d.at) >= age })
}
