// Package policy turns SizingPolicy objects into plain rules with every
// default filled in, and picks the policy that a workload follows.
package policy

import (
	"cmp"
	"path"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strategy"
)

// Rules is how a policy sizes. The API types document each field.
type Rules struct {
	Name              string
	Mode              v1alpha1.Mode
	Jobs              v1alpha1.JobsMode
	Sizes             [len(size.Resources)]bool
	ExcludeContainers []string
	Strategy          strategy.Config
	Declared          v1alpha1.DeclaredMeaning
	FormerAutoSizers  []string
	Limits            v1alpha1.LimitsMode
	Guaranteed        v1alpha1.GuaranteedMode
	Disruption        v1alpha1.Disruption
	Min, Max          size.Amounts
	Timing            Timing
	Thresholds        Thresholds
	Budgets           Budgets
	DecreaseWindows   Windows
}

// Timing holds the waits.
type Timing struct {
	Interval, StartupGrace, ShortRun, StaleAfter time.Duration
	SaturationAge, SaturationHold                time.Duration
	UndoWindow, Hold, LeakGrowth                 time.Duration
	ResizeTimeout, RetryAfter, StuckAfter        time.Duration
	Retention                                    time.Duration
}

// Thresholds holds the points at which guards act. Shares are fractions of 1.
type Thresholds struct {
	Saturation, Prevention, Throttling float64
	BusyLoopFactor, FileCacheFactor    int64
	LeakRaises, RescueDoublings        int
	// RescueCap is zero where it follows from the nodes.
	RescueCap int64
}

// Budgets cap what a policy changes in one interval. Zero is no cap.
type Budgets struct {
	Pods, Concurrent int
	Added            size.Amounts
}

const minInterval = time.Second

// None stands in for a policy while the pods of a workload that none selects get back their declared size.
var None = NewRules("", &v1alpha1.SizingPolicySpec{})

// NewRules fills in the defaults. It leaves out the decrease windows, which can be invalid; Compile adds them.
func NewRules(name string, spec *v1alpha1.SizingPolicySpec) *Rules {
	rules := &Rules{
		Name:              name,
		Mode:              cmp.Or(spec.Mode, v1alpha1.ModeRecommend),
		Jobs:              cmp.Or(spec.Jobs, v1alpha1.JobsRecommend),
		ExcludeContainers: spec.ExcludeContainers,
		Strategy:          strategy.NewConfig(spec.Strategy),
		Declared:          cmp.Or(spec.Declared, v1alpha1.DeclaredStart),
		FormerAutoSizers:  spec.FormerAutoSizers,
		Limits:            cmp.Or(spec.Limits, v1alpha1.LimitsAuto),
		Guaranteed:        cmp.Or(spec.Guaranteed, v1alpha1.GuaranteedKeep),
		Disruption:        cmp.Or(spec.Disruption, v1alpha1.DisruptionRescue),
		Min:               size.FromAmounts(spec.Bounds.Min),
		Max:               size.FromAmounts(spec.Bounds.Max),
		Timing:            newTiming(&spec.Timing),
		Thresholds:        newThresholds(&spec.Thresholds),
		Budgets: Budgets{
			Pods:       int(spec.Budgets.PodsPerCheck),
			Concurrent: int(spec.Budgets.ConcurrentResizes),
			Added:      size.FromAmounts(spec.Budgets.AddedPerCheck),
		},
	}
	if rules.Limits == v1alpha1.LimitsEqualRequests {
		rules.Guaranteed = cmp.Or(spec.Guaranteed, v1alpha1.GuaranteedShrink)
	}
	for _, r := range size.Resources {
		rules.Sizes[r] = len(spec.Resources) == 0 || slices.Contains(spec.Resources, v1alpha1.ResourceName(r.Name()))
	}
	return rules
}

func newTiming(t *v1alpha1.Timing) Timing {
	interval := max(t.Interval.Or(time.Minute), minInterval)
	return Timing{
		Interval:       interval,
		StartupGrace:   t.StartupGrace.Or(5 * time.Minute),
		ShortRun:       t.ShortRun.Or(2 * time.Minute),
		StaleAfter:     t.StaleAfter.Or(max(5*time.Minute, 3*interval)),
		SaturationAge:  t.SaturationAge.Or(2 * time.Minute),
		SaturationHold: t.SaturationHold.Or(90 * time.Second),
		UndoWindow:     t.UndoWindow.Or(15 * time.Minute),
		Hold:           t.Hold.Or(24 * time.Hour),
		LeakGrowth:     t.LeakGrowth.Or(30 * time.Minute),
		ResizeTimeout:  t.ResizeTimeout.Or(5 * time.Minute),
		RetryAfter:     t.RetryAfter.Or(15 * time.Minute),
		StuckAfter:     t.StuckAfter.Or(5 * time.Minute),
		Retention:      t.Retention.Or(7 * 24 * time.Hour),
	}
}

func newThresholds(t *v1alpha1.Thresholds) Thresholds {
	return Thresholds{
		Saturation:      float64(ptr.Deref(t.SaturationPercent, 95)) / 100,
		Prevention:      float64(ptr.Deref(t.PreventionPercent, 90)) / 100,
		Throttling:      float64(ptr.Deref(t.ThrottlingPercent, 25)) / 100,
		BusyLoopFactor:  int64(ptr.Deref(t.BusyLoopFactor, 4)),
		FileCacheFactor: int64(ptr.Deref(t.FileCacheFactor, 2)),
		LeakRaises:      int(ptr.Deref(t.LeakRaises, 3)),
		RescueDoublings: int(ptr.Deref(t.RescueDoublings, 4)),
		RescueCap:       size.Memory.Amount(t.RescueCap),
	}
}

// Excludes reports whether the policy leaves a container as declared.
func (r *Rules) Excludes(container string) bool {
	return slices.ContainsFunc(r.ExcludeContainers, func(pattern string) bool {
		matched, _ := path.Match(pattern, container) // Compile has checked the pattern.
		return matched
	})
}
