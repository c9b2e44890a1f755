package autoscale

import (
	"cmp"
	"fmt"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/hpa"
	"trimtab.dev/trimtab/internal/engine/reason"
)

// verdict is the AutoscalingReady condition. The zero value is no condition.
type verdict struct {
	status metav1.ConditionStatus
	why    reason.Reason
}

func ready(code reason.Code, format string, args ...any) verdict {
	return verdict{metav1.ConditionTrue, reason.New(code, format, args...)}
}

func notReady(code reason.Code, format string, args ...any) verdict {
	return verdict{metav1.ConditionFalse, reason.New(code, format, args...)}
}

func invalid(err error) verdict {
	return notReady(hpa.AutoscalingInvalid, "The settings cannot be applied, so the count and any autoscaler stay as they are: %v.", err)
}

func off(settings *v1alpha1.Autoscale) verdict {
	if settings == nil {
		return verdict{}
	}
	least, most := hpa.Bounds(settings)
	return notReady(hpa.AutoscalingOff, "Autoscaling is off; the bounds of %d to %d are kept for when it is switched on.", least, most)
}

func underForeign(a *hpa.Autoscaler, settings *v1alpha1.Autoscale) verdict {
	switch failure, failed := hpa.Failure(a); {
	case settings != nil && settings.Enabled && settings.Joint:
		return notReady(hpa.ForeignAutoscaler, "Someone else's autoscaler, %s, scales this workload, so spec.autoscale has no effect; `trimtab autoscale --joint` prints the patch for joint mode.", hpa.Describe(a))
	case settings != nil && settings.Enabled:
		return notReady(hpa.ForeignAutoscaler, "Someone else's autoscaler, %s, scales this workload, so spec.autoscale has no effect.", hpa.Describe(a))
	case failed:
		return failing(a, failure)
	default:
		return ready(hpa.ForeignAutoscaler, "The autoscaler %s scales this workload; Trimtab does not edit it.", hpa.Describe(a))
	}
}

func underOwn(a *hpa.Autoscaler, leavingJoint bool) verdict {
	var targets []string
	for _, m := range hpa.Metrics(&a.Spec) {
		targets = append(targets, fmt.Sprintf("%s at %s", m, m.TargetText()))
	}
	held := strings.Join(targets, " and ")
	switch failure, failed := hpa.Failure(a); {
	case failed:
		return failing(a, failure)
	case hpa.IsStopped(a):
		return notReady(hpa.WorkloadStopped, "The workload is at 0 replicas, and an autoscaler does not start it.")
	case leavingJoint:
		return ready(hpa.LeavingJointMode, "The autoscaler keeps holding %s until the pods have their declared requests again.", held)
	default:
		return ready(hpa.Autoscaling, "The autoscaler holds %s, with %d to %d replicas.", held, hpa.MinReplicas(&a.Spec), a.Spec.MaxReplicas)
	}
}

func failing(a *hpa.Autoscaler, failure autoscalingv2.HorizontalPodAutoscalerCondition) verdict {
	return notReady(hpa.AutoscalerFailing, "The autoscaler %s reports: %s. `trimtab doctor` gives the fix.", hpa.Describe(a), failure.Message)
}

// works reports whether the controller has read every metric. Its word beats the status, which knows no default that only admission gives.
func works(a *hpa.Autoscaler) bool {
	read := 0
	for _, m := range a.Status.CurrentMetrics {
		if m.Type != "" {
			read++
		}
	}
	return read == len(a.Spec.Metrics) && hpa.Condition(a, autoscalingv2.ScalingActive).Status == corev1.ConditionTrue
}

// count is the workload's count as the autoscaler last knew it. One that cannot scale leaves an old desired count standing.
func count(a *hpa.Autoscaler) int32 {
	if _, failed := hpa.Failure(a); failed {
		return a.Status.CurrentReplicas
	}
	return a.Status.DesiredReplicas
}

// observe gives the status for the acting autoscaler, which may be nil, and what has happened since the previous one.
func observe(previous *v1alpha1.AutoscaleStatus, a *hpa.Autoscaler, now metav1.Time) (*v1alpha1.AutoscaleStatus, []v1alpha1.JournalEntry) {
	if a == nil {
		return nil, nil
	}
	previous = cmp.Or(previous, &v1alpha1.AutoscaleStatus{})
	status := &v1alpha1.AutoscaleStatus{
		Name: a.Name, Managed: hpa.IsManaged(a), Owner: hpa.Owner(a),
		MinReplicas: hpa.MinReplicas(&a.Spec), MaxReplicas: a.Spec.MaxReplicas, Replicas: cmp.Or(count(a), previous.Replicas),
	}
	var entries []v1alpha1.JournalEntry
	if from := cmp.Or(previous.Replicas, a.Status.CurrentReplicas); from != 0 && status.Replicas != 0 && from != status.Replicas {
		entries = append(entries, entry(v1alpha1.SeverityInfo, v1alpha1.ActionScale,
			reason.New(hpa.ReplicasChanged, "The count went from %d to %d under the autoscaler %s.", from, status.Replicas, a.Name)))
	}
	if status.Replicas >= status.MaxReplicas {
		status.AtMaximumSince = previous.AtMaximumSince
	}
	if status.AtMaximumSince == nil && status.Replicas >= status.MaxReplicas && hpa.IsPinned(a) {
		status.AtMaximumSince = &now
		entries = append(entries, entry(v1alpha1.SeverityWarning, v1alpha1.ActionNotice,
			reason.New(hpa.AtMaximumReplicas, "The autoscaler %s is at its maximum of %d and wants more pods; raise the maximum.", a.Name, status.MaxReplicas)))
	}
	return status, entries
}

func entry(severity v1alpha1.Severity, action v1alpha1.Action, why reason.Reason) v1alpha1.JournalEntry {
	return v1alpha1.JournalEntry{Time: metav1.Now(), Severity: severity, Action: action, Reason: string(why.Code), Message: why.Message()}
}
