package status

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/moment"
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

// Entries returns an entry for each size that the decision changes, and for each alert that it opens.
func (d *Decision) Entries(workload v1alpha1.WorkloadReference) []v1alpha1.JournalEntry {
	var entries []v1alpha1.JournalEntry
	if !d.Switched.IsZero() && d.Switched.Code != act.GaveWay { // Giving way has its own alert.
		entries = append(entries, entry(workload, v1alpha1.SeverityInfo, v1alpha1.ActionNotice, d.Switched, d.Now))
	}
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
	for _, alert := range d.Opened {
		e := entry(workload, alert.Severity, v1alpha1.ActionNotice, alert.Reason, d.Now)
		e.Container, e.Resource = alert.Container, alert.Resource
		entries = append(entries, e)
	}
	return d.withOthers(entries, workload)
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
	case outcome.Reason.Code == decide.ClusterDefault: // The cluster gave the value, and Trimtab only takes note.
		return v1alpha1.SeverityInfo, v1alpha1.ActionNotice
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

// Done returns the entry for an action that was carried out. A plain resize has none: its size's change has one.
// earlier is the pod's last failed resize before the action.
func Done(workload v1alpha1.WorkloadReference, action *act.Action, earlier state.Setback, now time.Time) (v1alpha1.JournalEntry, bool) {
	e := entry(workload, v1alpha1.SeverityWarning, v1alpha1.ActionReplace, action.Reason, now)
	e.Pod = action.Pod.Name
	switch action.Kind {
	case act.ActionWithdraw:
		e.Action, e.Message = v1alpha1.ActionWithdraw, "The resize was withdrawn. "+e.Message
		// A node that stays full fails each retry, and that is one episode.
		e.Quiet = earlier.Code == action.Reason.Code && moment.Within(earlier.At, retryEpisode, now)
	case act.ActionReplace, act.ActionRollingRestart:
		if !action.Urgent {
			e.Severity = v1alpha1.SeverityInfo
		}
	case act.ActionResize, act.ActionReplaceStuck, act.ActionMove:
	}
	return e, action.Kind != act.ActionResize
}
