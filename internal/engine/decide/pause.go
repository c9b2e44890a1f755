package decide

import (
	"trimtab.dev/trimtab/internal/engine/reason"
)

// The freezes that a person asks for.
const (
	// ExpertMode means that Settings has tuning: Expert, which stops automatic changes.
	ExpertMode reason.Code = "ExpertMode"
	// Paused means that the workload's automatic changes are paused.
	Paused reason.Code = "Paused"
)

// MayUndoHarm reports whether a size that harms other pods or misleads an autoscaler may go back to the declared one.
// A pause allows that. Any other freeze is for something that cannot be read, such as the policy or the rescues in the history.
func (s *Snapshot) MayUndoHarm() bool {
	return s.Freeze.IsZero() || s.Freeze.Code == Paused || s.Freeze.Code == ExpertMode
}
