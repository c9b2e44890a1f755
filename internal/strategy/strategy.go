// Package strategy proposes a request from a container's history. It is pure:
// the caller applies bounds, limits and guards, and may refuse any proposal.
package strategy

import (
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/history"
	"trimtab.dev/trimtab/internal/reason"
	"trimtab.dev/trimtab/internal/size"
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
	// Memo is that of the previous Proposal.
	Memo Memo
}

// Memo is what the caller keeps for each container and resource between calls.
type Memo struct {
	// Pending is the request that is waiting out its hold time.
	Pending int64 `json:"pending,omitempty"`
	// Since is when the wait began, in Unix milliseconds.
	Since int64 `json:"since,omitempty"`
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

// Floor is the least that Adaptive proposes: 10m or 32Mi.
func Floor(r size.Resource) int64 { return size.Amounts{10, 32 * size.Mi}[r] }

// Propose runs the configured strategy.
func Propose(c Config, in Input) Proposal {
	if in.Usage == nil {
		return noUsage(&in)
	}
	latest, ok := in.Usage.Latest()
	if !ok {
		return noUsage(&in)
	}
	switch c.Type {
	case v1alpha1.StrategyStep:
		return c.Step.propose(&in, &latest)
	case v1alpha1.StrategyHeadroom:
		return c.Headroom.propose(&in, &latest)
	default:
		return adaptive(&c, &in)
	}
}

func noUsage(in *Input) Proposal {
	return Proposal{Request: in.Request, Reason: reason.New(NoUsage, "No %s usage has been recorded yet.", in.Resource)}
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
