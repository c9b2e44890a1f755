// Package strategy proposes a request from a container's history. It is pure:
// the caller applies bounds, limits and guards, and may refuse any proposal.
package strategy

import (
	"math"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Input is what a strategy knows about one resource of one container.
type Input struct {
	Now      time.Time
	Resource size.Resource
	Usage    *history.Usage
	// Request is the request in force, or zero for none.
	Request int64
	// ChangedAt is the last change of the container's size, or zero if there was none.
	ChangedAt time.Time
	Replicas  int
	Stateful  bool
	// Extra is the share that Adaptive adds to its figures, for a request that is also a hard limit.
	Extra float64
	// Resizing is true if the pods are about to be resized anyway, so that a change of this resource comes free.
	Resizing bool
	// Min and Max are the bounds that the caller will apply, or zero for none.
	Min, Max int64
	// Memo is that of the previous Proposal.
	Memo Memo
}

// Memo is what the caller keeps for each container and resource between calls.
type Memo struct {
	// Pending is the request that is waiting out its hold time.
	Pending int64 `json:"pending,omitempty"`
	// Since is when the wait began, or when Request was first seen, in Unix milliseconds.
	Since int64 `json:"since,omitempty"`
	// Request is the request last seen in force, and Churn counts its changes in about the day before Since.
	Request int64   `json:"request,omitempty"`
	Churn   float64 `json:"churn,omitempty"`
}

// Proposal is a strategy's answer.
type Proposal struct {
	// Request is what to have now. It equals Input.Request for no change.
	Request int64
	// Target is the recommendation, whatever the warm-up, the dead band and the cooldown. It is zero without data.
	Target int64
	Reason reason.Reason
	Memo   Memo
}

// Waits reports whether time alone keeps the request from the target.
func (p *Proposal) Waits() bool { return IsWait(p.Reason.Code) }

// IsWait reports whether a reason code says that a change is due later.
func IsWait(code reason.Code) bool {
	return code == WarmingUp || code == CoolingDown || code == Stabilizing || code == AwaitingReadings
}

// Floor is the least that Adaptive proposes: 10m or 32Mi.
func Floor(r size.Resource) int64 { return size.Amounts{10, 32 * size.Mi}[r] }

// Propose runs the configured strategy.
func Propose(c Config, in Input) Proposal {
	p := Next(&c, &in)
	switch {
	case p.Reason.Code == NoUsage:
		p.Reason = reason.New(NoUsage, "No %s usage has been recorded yet.", in.Resource)
	case c.Type == v1alpha1.StrategyStep:
		p.Reason = c.Step.explain(&in, &p)
	case c.Type == v1alpha1.StrategyHeadroom:
		p.Reason = c.Headroom.explain(&in, &p)
	default:
		p.Reason = explainAdaptive(&c, &in, &p)
	}
	return p
}

// Next is Propose with a reason that has only its code. It allocates nothing.
func Next(c *Config, in *Input) Proposal {
	switch {
	case in.Usage == nil || in.Usage.Empty():
		return outcome(NoUsage, in.Request, 0)
	case c.Type == v1alpha1.StrategyStep:
		return c.Step.next(in)
	case c.Type == v1alpha1.StrategyHeadroom:
		return c.Headroom.next(in)
	default:
		return nextAdaptive(c, in)
	}
}

func outcome(code reason.Code, request, target int64) Proposal {
	return Proposal{Request: request, Target: target, Reason: reason.Reason{Code: code}}
}

const forever time.Duration = math.MaxInt64

// rested is the time since the last change. One that lies ahead, by a clock that was set back, holds nothing up for longer.
func (in *Input) rested() time.Duration {
	if in.ChangedAt.IsZero() {
		return forever
	}
	return (time.Duration(in.Now.UnixMilli()-in.ChangedAt.UnixMilli()) * time.Millisecond).Abs()
}

// bounded is what the caller's bounds leave of a target.
func (in *Input) bounded(target int64) int64 {
	if target = max(target, in.Min); in.Max != 0 {
		return min(target, in.Max)
	}
	return target
}

// coarse rounds up to 50m or 64Mi, the grid of Step and Headroom.
func coarse(r size.Resource, amount float64) int64 {
	step := size.Amounts{50, 64 * size.Mi}[r]
	return max(size.RoundUp(amount, step), step)
}

// waited is how long the memo's wait has lasted.
func (m Memo) waited(now time.Time) time.Duration {
	return time.Duration(now.UnixMilli()-m.Since) * time.Millisecond
}

// interrupted reports whether the wait must start again, because the clock was
// set back or the history has a gap in which nothing was seen.
func (m Memo) interrupted(in *Input) bool {
	_, continuous := in.Usage.Recent(1)
	latest, _ := in.Usage.Latest()
	return m.waited(in.Now) < 0 || (!continuous && m.Since < latest.Time.UnixMilli())
}
