package project

import "trimtab.dev/trimtab/internal/engine/reason"

const (
	// EnvironmentsReady means that every listed environment of the project has its namespace and its quota.
	EnvironmentsReady reason.Code = "EnvironmentsReady"
	// UnknownTier means that the project's tier is neither shipped nor in Settings. Quotas stay as they are.
	UnknownTier reason.Code = "UnknownTier"
	// InvalidQuota means that an environment's caps make no sense. Its quota stays as it is.
	InvalidQuota reason.Code = "InvalidQuota"
	// NamespaceReserved means that an environment's namespace is kept for Kubernetes or a system component.
	NamespaceReserved reason.Code = "NamespaceReserved"
	// NamespaceTaken means that an environment's namespace exists and is not the project's. It is left alone.
	NamespaceTaken reason.Code = "NamespaceTaken"
	// NamespaceTerminating means that an environment waits for the deletion of its old namespace to end.
	NamespaceTerminating reason.Code = "NamespaceTerminating"
	// EnvironmentLimitExceeded means that the project has more environments than its cap, so new ones are refused.
	EnvironmentLimitExceeded reason.Code = "EnvironmentLimitExceeded"
	// WithinEnvironmentLimit means that the project has no more environments than its cap.
	WithinEnvironmentLimit reason.Code = "WithinEnvironmentLimit"
	// MeasuringUsage means that a first quota waits for readings of containers that have no limit.
	MeasuringUsage reason.Code = "MeasuringUsage"
	// OverrideRecorded means that a namespace's first quota, or its default limits, were raised to fit what runs there.
	OverrideRecorded reason.Code = "OverrideRecorded"
	// EnvironmentFailed means that the API server refused to create or change something of an environment. It is tried again.
	EnvironmentFailed reason.Code = "EnvironmentFailed"
)
