package doctor

import "trimtab.dev/trimtab/internal/engine/reason"

// What doctor finds in an installation.
const (
	// NotChecked means that a check could not be made, usually for lack of a permission.
	NotChecked reason.Code = "NotChecked"
	// NotInstalled means that the cluster serves none of Trimtab's kinds.
	NotInstalled reason.Code = "NotInstalled"
	// KindMissing means that one of Trimtab's CustomResourceDefinitions is missing.
	KindMissing reason.Code = "KindMissing"
	// KindOutdated means that a CustomResourceDefinition lacks a field of this version, so the API server drops it.
	KindOutdated reason.Code = "KindOutdated"
	// OperatorDown means that no operator is running, or none is leading.
	OperatorDown reason.Code = "OperatorDown"
	// VersionSkew means that the operator and the command are of different versions.
	VersionSkew reason.Code = "VersionSkew"
	// PermissionMissing means that the operator's ServiceAccount lacks a right that it needs.
	PermissionMissing reason.Code = "PermissionMissing"
	// WebhookMissing means that a webhook configuration is missing, so new pods are not sized.
	WebhookMissing reason.Code = "WebhookMissing"
	// WebhookUnreachable means that the API server gets no answer from the webhook.
	WebhookUnreachable reason.Code = "WebhookUnreachable"
	// CertificateInvalid means that the API server cannot trust the webhook's certificate.
	CertificateInvalid reason.Code = "CertificateInvalid"
	// CertificateExpiring means that the webhook's certificate should have been renewed by now.
	CertificateExpiring reason.Code = "CertificateExpiring"
	// NoUsablePolicy means that there is no SizingPolicy, or one is not ready.
	NoUsablePolicy reason.Code = "NoUsablePolicy"
	// ExpectationUnheeded means that an Expectation names a workload that does not exist, or that no policy selects.
	ExpectationUnheeded reason.Code = "ExpectationUnheeded"
	// MetricsServerMissing means that nothing serves metrics.k8s.io.
	MetricsServerMissing reason.Code = "MetricsServerMissing"
	// MetricsServerUnhealthy means that metrics.k8s.io fails, or has no readings.
	MetricsServerUnhealthy reason.Code = "MetricsServerUnhealthy"
	// NoInPlaceResize means that the API server, or some kubelets, cannot resize running pods.
	NoInPlaceResize reason.Code = "NoInPlaceResize"
)

// What doctor finds in an autoscaler, besides RequestMissing, NotScalable and AtMaximumReplicas.
const (
	// AdapterMissing means that nothing serves the API of a custom or external metric.
	AdapterMissing reason.Code = "AdapterMissing"
	// AdapterUnhealthy means that the adapter for a custom or external metric does not answer.
	AdapterUnhealthy reason.Code = "AdapterUnhealthy"
	// MetricUnknown means that a metric's API works, but has no usable value for it.
	MetricUnknown reason.Code = "MetricUnknown"
	// MaximumOverQuota means that a ResourceQuota cannot hold an autoscaler's maximum.
	MaximumOverQuota reason.Code = "MaximumOverQuota"
	// Flapping means that an autoscaler keeps changing direction.
	Flapping reason.Code = "Flapping"
	// TargetUnreachable means that the pods' limit keeps usage below the point at which pods are added.
	TargetUnreachable reason.Code = "TargetUnreachable"
	// ReplicasOverwritten means that a deployment tool writes the replicas of an autoscaled workload.
	ReplicasOverwritten reason.Code = "ReplicasOverwritten"
	// TwoAutoscalers means that more than one autoscaler acts on the same pods.
	TwoAutoscalers reason.Code = "TwoAutoscalers"
	// NoReadinessProbe means that an autoscaled workload's pods count as ready as soon as they start.
	NoReadinessProbe reason.Code = "NoReadinessProbe"
)
