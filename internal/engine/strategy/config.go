package strategy

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Config is a strategy with every default filled in.
type Config struct {
	Type v1alpha1.StrategyType
	// Pace and WarmUp belong to Adaptive. Trial takes the place of the fitted pace while new weights are tried.
	Pace     v1alpha1.Pace
	Trial    *Pace
	WarmUp   time.Duration
	Step     Step
	Headroom Headroom
}

// NewConfig fills in the defaults.
func NewConfig(s v1alpha1.Strategy) Config {
	minChange := func(r size.Resource, q *resource.Quantity) int64 {
		if q == nil {
			return coarse(r, 0)
		}
		return r.Amount(q)
	}
	return Config{
		Type:   cmp.Or(s.Type, v1alpha1.StrategyAdaptive),
		Pace:   cmp.Or(s.Adaptive.Pace, v1alpha1.PaceCalm),
		WarmUp: s.Adaptive.WarmUp.Or(24 * time.Hour),
		Step: Step{
			UpPercent:   ptr.Deref(s.Step.UpPercent, 80),
			DownPercent: ptr.Deref(s.Step.DownPercent, 20),
			Readings:    min(max(int(ptr.Deref(s.Step.Readings, 3)), 1), history.MaxReadings),
		},
		Headroom: Headroom{
			Percent:        ptr.Deref(s.Headroom.HeadroomPercent, 20),
			UpPercent:      ptr.Deref(s.Headroom.UpPercent, 20),
			DownPercent:    ptr.Deref(s.Headroom.DownPercent, 20),
			MinChange:      size.Amounts{minChange(size.CPU, s.Headroom.MinChangeCPU), minChange(size.Memory, s.Headroom.MinChangeMemory)},
			Stabilization:  s.Headroom.StabilizationWindow.Or(5 * time.Minute),
			Cooldown:       s.Headroom.Cooldown.Or(10 * time.Minute),
			AllowDownscale: ptr.Deref(s.Headroom.AllowDownscale, true),
		},
	}
}

// Check finds what the API server would refuse, for settings that were read from a file.
func (c *Config) Check() error {
	h := &c.Headroom
	switch {
	case c.Type != v1alpha1.StrategyAdaptive && c.Type != v1alpha1.StrategyStep && c.Type != v1alpha1.StrategyHeadroom:
		return fmt.Errorf("strategy.type is %q; choose Adaptive, Step or Headroom", c.Type)
	case c.Pace != v1alpha1.PaceCalm && c.Pace != v1alpha1.PaceBalanced && c.Pace != v1alpha1.PaceResponsive:
		return fmt.Errorf("strategy.adaptive.pace is %q; choose Calm, Balanced or Responsive", c.Pace)
	case c.Step.DownPercent < 0 || c.Step.DownPercent >= c.Step.UpPercent:
		return errors.New("strategy.step.downPercent must be at least 0, and below upPercent")
	case min(h.Percent, h.UpPercent, h.DownPercent) < 0:
		return errors.New("a percentage in strategy.headroom is negative")
	}
	return nil
}
