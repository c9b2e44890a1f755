package strategy

import "trimtab.dev/trimtab/internal/engine/reason"

const (
	// NoUsage means that no usage has been recorded, so the request stays.
	NoUsage reason.Code = "NoUsage"
	// FirstRequest means that a container with no request is given one from its usage.
	FirstRequest reason.Code = "FirstRequest"

	// DemandRose means that Adaptive raises a request that no longer covers the expected demand.
	DemandRose reason.Code = "DemandRose"
	// RiseExpected means that Adaptive raises a request ahead of a rise that has come at this time at least three times.
	RiseExpected reason.Code = "RiseExpected"
	// DemandFell means that Adaptive lowers a request that is well above the expected demand.
	DemandFell reason.Code = "DemandFell"
	// WithinBand means that the request is too close to the target for a resize to be worth it.
	WithinBand reason.Code = "WithinBand"
	// WarmingUp means that Adaptive would lower the request, but has less history than the warm-up asks for.
	WarmingUp reason.Code = "WarmingUp"
	// Stabilizing means that a change is due once its target has lasted long enough.
	Stabilizing reason.Code = "Stabilizing"
	// CoolingDown means that a change is due, but the container's CPU or memory changed too recently.
	CoolingDown reason.Code = "CoolingDown"

	// StepUp means that Step raises the request by half, because every reading in its window was high.
	StepUp reason.Code = "StepUp"
	// StepDown means that Step halves the request, because a full window of readings was low.
	StepDown reason.Code = "StepDown"
	// AwaitingReadings means that Step's window has too few readings since the last change.
	AwaitingReadings reason.Code = "AwaitingReadings"
	// SingleReplica means that Step would halve the request, but a lone replica only ever grows.
	SingleReplica reason.Code = "SingleReplica"

	// HeadroomLow means that Headroom raises the request to restore its margin over usage.
	HeadroomLow reason.Code = "HeadroomLow"
	// HeadroomHigh means that Headroom lowers the request to its margin over usage.
	HeadroomHigh reason.Code = "HeadroomHigh"
	// DownscaleDisabled means that Headroom would lower the request, but allowDownscale is false.
	DownscaleDisabled reason.Code = "DownscaleDisabled"
)
