package status

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/strategy"
)

const (
	// Sized means that Trimtab sizes the workload's new pods and resizes its running ones.
	Sized reason.Code = "Sized"
	// SizedOnCreate means that Trimtab sizes the workload's new pods only.
	SizedOnCreate reason.Code = "SizedOnCreate"
	// FreshReadings means that the metrics API has recent usage for the workload.
	FreshReadings reason.Code = "FreshReadings"
	// MetricsUnavailable means that the metrics API does not answer, so sizes hold.
	MetricsUnavailable reason.Code = "MetricsUnavailable"
	// PodsAtSize means that no running pod is waiting for a change.
	PodsAtSize reason.Code = "PodsAtSize"
	// NoAlerts means that nothing about the workload needs a person.
	NoAlerts reason.Code = "NoAlerts"
	// WorkloadGone means that the workload does not exist. Its sizes and history are kept for a time.
	WorkloadGone reason.Code = "WorkloadGone"
	// NoPolicy means that no SizingPolicy selects the workload, so Trimtab does not touch it.
	NoPolicy reason.Code = "NoPolicy"
)

// SetCondition puts a condition, with its reason, into a list.
func SetCondition(conditions *[]metav1.Condition, kind string, holds bool, why reason.Reason, generation int64, now time.Time) {
	status := metav1.ConditionFalse
	if holds {
		status = metav1.ConditionTrue
	}
	meta.SetStatusCondition(conditions, metav1.Condition{
		Type: kind, Status: status, Reason: string(why.Code), Message: why.Message(),
		ObservedGeneration: generation, LastTransitionTime: metav1.Time{Time: now},
	})
}

func (d *Decision) setConditions(status *v1alpha1.SizingStatus) {
	set := func(kind string, fault, otherwise reason.Reason) {
		if !fault.IsZero() {
			otherwise = fault
		}
		SetCondition(&status.Conditions, kind, fault.IsZero(), otherwise, status.ObservedGeneration, d.Now)
	}
	set(v1alpha1.ConditionReady, d.problem(), d.standing())
	set(v1alpha1.ConditionUsageAvailable, d.missingAnyUsage(), reason.New(FreshReadings, "The metrics API has fresh readings."))
	set(v1alpha1.ConditionApplied, d.Work.Obstacle, reason.New(PodsAtSize, "No running pod is waiting for a change."))
	fault := d.worstAlert()
	if fault.IsZero() {
		fault = d.Work.Down
	}
	set(v1alpha1.ConditionHealthy, fault, reason.New(NoAlerts, "Nothing needs attention."))
}

// standing says what Trimtab does for a workload that has no problem.
func (d *Decision) standing() reason.Reason {
	s := d.Snapshot
	switch {
	case !s.ModeReason.IsZero():
		return s.ModeReason
	case s.Mode == v1alpha1.ModeRecommend:
		return reason.New(decide.RecommendOnly, "Sizes are only recommended; `trimtab enable` applies them.")
	case !s.Freeze.IsZero():
		return s.Freeze
	}
	for i := range d.Plan.Containers {
		for _, outcome := range &d.Plan.Containers[i].Resources {
			switch {
			case outcome.Reason.Code != strategy.WarmingUp || s.Containers[i].Init:
			case s.ByRuns(i):
				return reason.New(strategy.WarmingUp, "Sizes grow at once, and shrink after %d measured runs.", strategy.WarmUpRuns)
			default:
				return reason.New(strategy.WarmingUp, "Sizes grow at once, and shrink after %s of history.", reason.Span(s.Rules.Strategy.WarmUp))
			}
		}
	}
	if s.Mode == v1alpha1.ModeOnCreate {
		return reason.New(SizedOnCreate, "New pods are sized under the policy %s; running ones stay as they are.", s.Rules.Name)
	}
	return reason.New(Sized, "New and running pods are sized under the policy %s.", s.Rules.Name)
}

// missingUsage is set where no container has readings, or where those that are due are missing.
func (d *Decision) missingUsage() reason.Reason {
	if d.Snapshot.MetricsError != nil {
		return reason.New(MetricsUnavailable, "Sizes hold, because the metrics API does not answer: %v.", d.Snapshot.MetricsError)
	}
	var why reason.Reason
	for i := range d.Plan.Containers {
		switch readings := d.Plan.Containers[i].Readings; {
		case d.Snapshot.Containers[i].Init:
		case readings.Code == decide.MetricsMissing:
			return readings
		case i == 0 || readings.IsZero():
			why = readings
		}
	}
	return why
}

func (d *Decision) worstAlert() reason.Reason {
	var worst decide.Alert
	for _, alert := range d.Alerts() {
		if !cmp.Or(worst.Severity, v1alpha1.SeverityInfo).AtLeast(alert.Severity) {
			worst = alert
		}
	}
	return worst.Reason
}

// Gone returns the status of a Sizing whose workload does not exist. The sizes stay, for the pods of its return.
func Gone(sizing *v1alpha1.Sizing, now time.Time) v1alpha1.SizingStatus {
	return dormant(sizing, reason.New(WorkloadGone, "%s does not exist, or is a part of another workload.", sizing.Spec.Workload), now)
}

// Unselected returns the status of a Sizing whose workload no policy selects.
func Unselected(sizing *v1alpha1.Sizing, now time.Time) v1alpha1.SizingStatus {
	status := dormant(sizing, NoPolicyReason(sizing.Namespace, sizing.Spec.Workload), now)
	status.Guaranteed, status.Variants = "", nil
	status.Policy, status.Mode, status.Strategy, status.Containers, status.InitContainers, status.PodRequests = "", "", "", nil, nil, v1alpha1.PodRequests{}
	return status
}

// NoPolicyReason says that no policy selects a workload.
func NoPolicyReason(namespace string, workload v1alpha1.WorkloadReference) reason.Reason {
	return reason.New(NoPolicy, "No SizingPolicy selects %s; `trimtab enable %s` adds its namespace.", workload, namespace)
}

func dormant(sizing *v1alpha1.Sizing, why reason.Reason, now time.Time) v1alpha1.SizingStatus {
	status := *sizing.Status.DeepCopy()
	status.ObservedGeneration, status.Pods, status.Rollout, status.PodRequests.Used = sizing.Generation, 0, "", v1alpha1.Amounts{}
	status.PodsWaiting, status.Waiting, status.Alerts = 0, nil, nil
	for i := range status.Variants {
		status.Variants[i].Pods = 0
	}
	if status.GoneSince == nil || status.GoneSince.After(now) {
		status.GoneSince = &metav1.Time{Time: now.Truncate(time.Second)}
	}
	status.Conditions = slices.DeleteFunc(status.Conditions, func(c metav1.Condition) bool {
		return c.Type == v1alpha1.ConditionUsageAvailable || c.Type == v1alpha1.ConditionApplied || c.Type == v1alpha1.ConditionHealthy
	})
	SetCondition(&status.Conditions, v1alpha1.ConditionReady, false, why, sizing.Generation, now)
	return status
}
