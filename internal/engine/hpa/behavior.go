package hpa

import (
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/utils/ptr"
)

// The controller's defaults. A cluster's controller-manager can be started with others.
const (
	// SyncPeriod is the time between two decisions.
	SyncPeriod = 15 * time.Second
	// DefaultTolerance is how far from its target a metric may be without a change.
	DefaultTolerance = 0.1
	// DefaultDownWindow is how long a higher wish holds back a lower one.
	DefaultDownWindow = 5 * time.Minute
)

// ToleranceOf is the tolerance that a spec asks for.
func ToleranceOf(spec *autoscalingv2.HorizontalPodAutoscalerSpec) Tolerance {
	of := func(rules *autoscalingv2.HPAScalingRules) float64 {
		if rules == nil || rules.Tolerance == nil {
			return DefaultTolerance
		}
		return rules.Tolerance.AsApproximateFloat64()
	}
	behavior := ptr.Deref(spec.Behavior, autoscalingv2.HorizontalPodAutoscalerBehavior{})
	return Tolerance{Down: of(behavior.ScaleDown), Up: of(behavior.ScaleUp)}
}

// MinReplicas is a spec's minimum.
func MinReplicas(spec *autoscalingv2.HorizontalPodAutoscalerSpec) int32 {
	return ptr.Deref(spec.MinReplicas, 1)
}

// DefaultedBehavior returns a copy of a behavior, filled in as the API server fills it in. Nil stays nil.
func DefaultedBehavior(behavior *autoscalingv2.HorizontalPodAutoscalerBehavior) *autoscalingv2.HorizontalPodAutoscalerBehavior {
	if behavior == nil {
		return nil
	}
	const period = int32(SyncPeriod / time.Second)
	fourPods := autoscalingv2.HPAScalingPolicy{Type: autoscalingv2.PodsScalingPolicy, Value: 4, PeriodSeconds: period}
	everyPod := autoscalingv2.HPAScalingPolicy{Type: autoscalingv2.PercentScalingPolicy, Value: 100, PeriodSeconds: period}
	up, down := defaultedRules(behavior.ScaleUp, fourPods, everyPod), defaultedRules(behavior.ScaleDown, everyPod)
	if up.StabilizationWindowSeconds == nil {
		up.StabilizationWindowSeconds = new(int32)
	}
	return &autoscalingv2.HorizontalPodAutoscalerBehavior{ScaleUp: up, ScaleDown: down}
}

func defaultedRules(rules *autoscalingv2.HPAScalingRules, policies ...autoscalingv2.HPAScalingPolicy) *autoscalingv2.HPAScalingRules {
	if rules = rules.DeepCopy(); rules == nil {
		rules = &autoscalingv2.HPAScalingRules{}
	}
	if rules.SelectPolicy == nil {
		rules.SelectPolicy = new(autoscalingv2.MaxChangePolicySelect)
	}
	if len(rules.Policies) == 0 {
		rules.Policies = policies
	}
	return rules
}

func window(rules *autoscalingv2.HPAScalingRules) time.Duration {
	if rules.StabilizationWindowSeconds == nil {
		return DefaultDownWindow
	}
	return time.Duration(*rules.StabilizationWindowSeconds) * time.Second
}

// reach is the furthest count that the rate policies allow now, going up (direction 1) or down (-1).
func (c *Controller) reach(now time.Time, current, direction int32) int32 {
	if c.behavior == nil {
		if direction < 0 {
			return 0
		}
		return ceilCount(max(2*float64(current), 4))
	}
	rules := c.behavior.ScaleUp
	if direction < 0 {
		rules = c.behavior.ScaleDown
	}
	if *rules.SelectPolicy == autoscalingv2.DisabledPolicySelect {
		return current
	}
	var chosen int32
	for i, policy := range rules.Policies {
		step := (c.policyReach(now, current, direction, policy) - current) * direction
		if i == 0 || (step > chosen) == (*rules.SelectPolicy == autoscalingv2.MaxChangePolicySelect) {
			chosen = step
		}
	}
	return current + max(chosen, 0)*direction
}

// policyReach applies one policy to the count at the start of its period.
func (c *Controller) policyReach(now time.Time, current, direction int32, policy autoscalingv2.HPAScalingPolicy) int32 {
	start := float64(current)
	for _, change := range c.changes {
		if now.Sub(change.at) < time.Duration(policy.PeriodSeconds)*time.Second {
			start -= float64(change.replicas)
		}
	}
	value := float64(policy.Value)
	switch {
	case policy.Type == autoscalingv2.PodsScalingPolicy:
		return ceilCount(start + value*float64(direction))
	case direction > 0:
		return ceilCount(start * (1 + value/100))
	default:
		return int32(max(start*(1-value/100), 0))
	}
}
