package status

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// restartHold is how long after a container's restart its scaling entries are sent to nobody.
const restartHold = 10 * time.Minute

// retryEpisode is longer than a failed resize waits for its retry and its withdrawal.
const retryEpisode = time.Hour

func entry(workload v1alpha1.WorkloadReference, severity v1alpha1.Severity, action v1alpha1.Action, why reason.Reason, now time.Time) v1alpha1.JournalEntry {
	return v1alpha1.JournalEntry{
		Time: metav1.Time{Time: now}, Severity: severity, Workload: workload, Action: action, Reason: string(why.Code), Message: why.Message(),
	}
}

// Changes returns an entry for each size that the decision changes.
func (d *Decision) Changes(workload v1alpha1.WorkloadReference) []v1alpha1.JournalEntry {
	var entries []v1alpha1.JournalEntry
	for i := range d.Plan.Containers {
		c := &d.Plan.Containers[i]
		for _, r := range size.Resources {
			outcome := &c.Resources[r]
			reachesPods := d.Snapshot.Mode != v1alpha1.ModeRecommend || outcome.Cause == decide.CauseOwner
			if outcome.From == outcome.To || outcome.Cause == decide.CauseNone || !reachesPods {
				continue
			}
			severity, action := classify(outcome, d.Snapshot.Rules.Strategy.Type)
			e := entry(workload, severity, action, outcome.Reason, d.Now)
			e.Container, e.Resource, e.From, e.To = c.Name, v1alpha1.ResourceName(r.Name()), r.Values(outcome.From), r.Values(outcome.To)
			scaling := outcome.Cause == decide.CauseStrategy || outcome.Cause == decide.CauseSaturation || outcome.Cause == decide.CausePrevention
			e.Quiet = scaling && d.restartedLately()
			entries = append(entries, e)
		}
	}
	return entries
}

func classify(outcome *decide.Outcome, strategy v1alpha1.StrategyType) (v1alpha1.Severity, v1alpha1.Action) {
	from, to := outcome.From, outcome.To
	grows := to.Request > from.Request || (to.Request == from.Request && from.LimitBelow(to))
	switch cause := outcome.Cause; {
	case cause == decide.CauseRescue:
		return v1alpha1.SeverityCritical, v1alpha1.ActionRescue
	case cause == decide.CauseUndo:
		return v1alpha1.SeverityWarning, v1alpha1.ActionUndo
	case cause > decide.CauseStrategy, grows && cause == decide.CauseStrategy && strategy != v1alpha1.StrategyAdaptive:
		return v1alpha1.SeverityWarning, v1alpha1.ActionIncrease
	case grows:
		return v1alpha1.SeverityInfo, v1alpha1.ActionIncrease
	default:
		return v1alpha1.SeverityInfo, v1alpha1.ActionDecrease
	}
}

func (d *Decision) restartedLately() bool {
	return slices.ContainsFunc(d.Snapshot.Pods, func(p decide.Pod) bool {
		return slices.ContainsFunc(p.Containers, func(c decide.PodContainer) bool {
			return c.Restarts > 0 && (d.Now.Sub(c.StartedAt) < restartHold || d.Now.Sub(c.Ended.FinishedAt) < restartHold)
		})
	})
}

// Notices returns an entry for each alert.
func Notices(workload v1alpha1.WorkloadReference, alerts []decide.Alert, now time.Time) []v1alpha1.JournalEntry {
	entries := make([]v1alpha1.JournalEntry, len(alerts))
	for i, alert := range alerts {
		entries[i] = entry(workload, alert.Severity, v1alpha1.ActionNotice, alert.Reason, now)
		entries[i].Container, entries[i].Resource = alert.Container, alert.Resource
	}
	return entries
}

// Done returns the entry for an action that was carried out. A plain resize has none: its size's change has one.
// earlier is the pod's last failed resize before the action.
func Done(workload v1alpha1.WorkloadReference, action *decide.Action, earlier state.Failure, now time.Time) (v1alpha1.JournalEntry, bool) {
	e := entry(workload, v1alpha1.SeverityWarning, v1alpha1.ActionReplace, action.Reason, now)
	e.Pod = action.Pod.Name
	switch action.Kind {
	case decide.ActionWithdraw:
		e.Action, e.Message = v1alpha1.ActionWithdraw, "The resize was withdrawn. "+e.Message
		// A node that stays full fails each retry, and that is one episode.
		e.Quiet = earlier.Code == e.Reason && now.Sub(earlier.At).Abs() < retryEpisode
	case decide.ActionReplace, decide.ActionRollingRestart:
		if !action.Urgent {
			e.Severity = v1alpha1.SeverityInfo
		}
	case decide.ActionResize, decide.ActionReplaceStuck:
	}
	return e, action.Kind != decide.ActionResize
}
