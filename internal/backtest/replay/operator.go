package replay

import (
	"fmt"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/engine"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
	"trimtab.dev/trimtab/internal/engine/strategy"
)

// DefaultReplicas is how many replicas a series has if its rows name no pods.
const DefaultReplicas = 2

// Name is how a strategy is called in reports: "Step", or "Adaptive Calm".
func Name(c strategy.Config) string {
	if c.Type == v1alpha1.StrategyAdaptive {
		return fmt.Sprintf("%s %s", c.Type, c.Pace)
	}
	return string(c.Type)
}

// Strategy is the operator with a policy that sets nothing but the strategy.
func Strategy(s v1alpha1.Strategy) Contender {
	return Operator(policy.NewRules("replay", &v1alpha1.SizingPolicySpec{Strategy: s}), 0)
}

// Operator is the contender that decides as the operator does in Auto mode, for a Burstable workload
// with no limits. With zero replicas a series has as many as it has pods, or else DefaultReplicas.
func Operator(rules *policy.Rules, replicas int) Contender {
	return Contender{Name: Name(rules.Strategy), New: func(s *trace.Series) Sizer {
		container := decide.NewContainer(s.Container, size.Size{}, rules)
		o := &operator{
			snapshot: decide.Snapshot{Rules: rules, Mode: v1alpha1.ModeAuto, Replicas: replicas, Containers: []decide.Container{container}},
			template: declared{Start(s), s.Declared},
			started:  s.Rows[0].Time().Add(-rules.Timing.StartupGrace),
			// Without limits, only the strategy proposes anything.
			shortcut: rules.Limits != v1alpha1.LimitsEqualRequests,
		}
		if o.countPods = replicas == 0 && len(s.Pods) > 0; replicas == 0 {
			o.snapshot.Replicas = DefaultReplicas
		}
		return o
	}}
}

// operator plays the cluster for the engine: pods are always ready, and resizes are instant.
type operator struct {
	snapshot  decide.Snapshot
	state     state.Workload
	template  declared
	inForce   size.Size
	started   time.Time
	countPods bool
	// pods keeps the pods of the largest sweep so far, for reuse.
	pods []decide.Pod
	// shortcut lets a sweep at which nothing can happen pass without a decision.
	shortcut bool
}

func (o *operator) Requests(millis int64) size.Amounts {
	container := &o.snapshot.Containers[0]
	if requests := o.template.Requests(millis); requests != container.Declared.Requests() {
		container.Declared = size.Size{{Request: requests[size.CPU]}, {Request: requests[size.Memory]}}
		container.Admitted = container.Declared
		// With no usage to go by, this decision takes up the template and nothing else.
		past := o.state.Ensure(container.Name)
		usage := past.Usage
		past.Usage, o.snapshot.Pods = history.Usage{}, nil
		o.step(time.UnixMilli(millis).UTC())
		past.Usage = usage
	}
	return o.inForce.Requests()
}

func (o *operator) Observe(sweep *Sweep) {
	if o.countPods {
		o.snapshot.Replicas = sweep.Pods
	}
	if o.shortcut {
		if engine.Coast(&o.snapshot, &o.state, &sweep.History, sweep.At) {
			return
		}
		o.state.Containers[0].Usage = sweep.History
	}
	o.describePods(sweep.Rows)
	o.step(sweep.At)
}

func (o *operator) describePods(rows []trace.Row) {
	pods := 0
	for i := range rows {
		if i > 0 && rows[i].Repeats(&rows[i-1]) {
			continue
		}
		if pods == len(o.pods) {
			o.pods = append(o.pods, decide.Pod{CreatedAt: o.started, Ready: true, Containers: []decide.PodContainer{
				{Present: true, Running: true, StartedAt: o.started, Sampled: true},
			}})
		}
		pod := &o.pods[pods]
		container := &pod.Containers[0]
		pod.SampledAt, container.Usage, container.Spec, container.Actual = rows[i].Time(), rows[i].Usage, o.inForce, o.inForce
		pods++
	}
	o.snapshot.Pods = o.pods[:pods]
}

func (o *operator) step(now time.Time) {
	o.inForce = engine.Step(&o.snapshot, &o.state, now).Plan.Containers[0].Size()
}
