package strain

import "trimtab.dev/trimtab/internal/engine/reason"

// What the condition StrainAvailable of Settings says.
const (
	// StrainRead means that throttling, pressure and file cache are being read.
	StrainRead reason.Code = "StrainRead"
	// StrainOff means that no Prometheus is set and reading the kubelets is turned off, so sizing goes by usage alone.
	StrainOff reason.Code = "StrainOff"
	// KubeletUnverified means that a kubelet's certificate cannot be verified, so it gets no token and is not read.
	KubeletUnverified reason.Code = "KubeletUnverified"
	// KubeletRefuses means that the operator has no token that a kubelet accepts for nodes/metrics.
	KubeletRefuses reason.Code = "KubeletRefuses"
	// KubeletUnreadable means that a kubelet cannot be reached, is too slow, or sends a page that cannot be used.
	KubeletUnreadable reason.Code = "KubeletUnreadable"
	// PrometheusUnreadable means that Prometheus does not answer the queries for throttling, pressure and file cache.
	PrometheusUnreadable reason.Code = "PrometheusUnreadable"
	// ThrottlingNotScraped means that pods have CPU limits, but Prometheus has no recent series of their CPU periods.
	ThrottlingNotScraped reason.Code = "ThrottlingNotScraped"
)
