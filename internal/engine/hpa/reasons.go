package hpa

import "trimtab.dev/trimtab/internal/engine/reason"

// The reasons of the AutoscalingReady condition.
const (
	// Autoscaling means that Trimtab's autoscaler is in place, as the Sizing describes it.
	Autoscaling reason.Code = "Autoscaling"
	// AutoscalingOff means that the Sizing keeps bounds and targets, but no autoscaler.
	AutoscalingOff reason.Code = "AutoscalingOff"
	// AutoscalingPending means that the autoscaler waits for the operator's first look at the workload, or is being switched off.
	AutoscalingPending reason.Code = "AutoscalingPending"
	// AutoscalingInvalid means that the stored settings cannot be applied. The count, and any autoscaler, stay as they are.
	AutoscalingInvalid reason.Code = "AutoscalingInvalid"
	// AutoscalingNotAllowed means that no policy selects the workload, so Trimtab makes no autoscaler for it.
	AutoscalingNotAllowed reason.Code = "AutoscalingNotAllowed"
	// ForeignAutoscaler means that someone else's autoscaler scales the workload. Trimtab does not edit it or add a second one.
	ForeignAutoscaler reason.Code = "ForeignAutoscaler"
	// AutoscalerFailing means that Kubernetes' controller cannot work out a count, as when a target reads <unknown>.
	AutoscalerFailing reason.Code = "AutoscalerFailing"
	// RequestMissing means that a utilisation target covers a container that has no request.
	RequestMissing reason.Code = "RequestMissing"
	// NotScalable means that the workload is missing, or its kind has no scale subresource.
	NotScalable reason.Code = "NotScalable"
	// WorkloadStopped means that the workload is at zero replicas, from where no autoscaler starts it.
	WorkloadStopped reason.Code = "WorkloadStopped"
	// LeavingJointMode means that the targets stay amounts until the pods have their declared requests again.
	LeavingJointMode reason.Code = "LeavingJointMode"
)

// The reasons of journal entries about the number of pods.
const (
	// ReplicasChanged means that an autoscaled workload's count changed.
	ReplicasChanged reason.Code = "ReplicasChanged"
	// AtMaximumReplicas means that an autoscaler is at its maximum and wants more pods.
	AtMaximumReplicas reason.Code = "AtMaximumReplicas"
	// ReplicasUnread means that autoscaling was switched off while the workload's count could not be read or set, so the stored one was kept.
	ReplicasUnread reason.Code = "ReplicasUnread"
)
