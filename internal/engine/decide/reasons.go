package decide

import "trimtab.dev/trimtab/internal/engine/reason"

// What asked for a size.
const (
	// ClusterDefault means that a LimitRange or a size class filled in a request or a limit that the size in force lacked, or no longer gives a limit.
	ClusterDefault reason.Code = "ClusterDefault"
	// TemplateChanged means that someone changed the template's values, which pods get at once.
	TemplateChanged reason.Code = "TemplateChanged"
	// OwnerValues means that the owner's fixed values or range decide.
	OwnerValues reason.Code = "OwnerValues"
	// OwnerReleased means that the owner handed a resource back to automatic sizing.
	OwnerReleased reason.Code = "OwnerReleased"
	// ProfileStart means that a container with no values and no history got its profile's start values.
	ProfileStart reason.Code = "ProfileStart"
	// LimitsEqualized means that the limit was made equal to the request, as limits: EqualRequests asks.
	LimitsEqualized reason.Code = "LimitsEqualized"
	// LimitReturned means that a limit came back toward the declared one.
	LimitReturned reason.Code = "LimitReturned"
	// Saturated means that a container was pinned at its CPU limit, so CPU grew by half.
	Saturated reason.Code = "Saturated"
	// OOMPrevented means that rising memory came near its limit, so the limit grew by a quarter.
	OOMPrevented reason.Code = "OOMPrevented"
	// DecreaseUndone means that a pod came to harm soon after a decrease, so the earlier size is back.
	DecreaseUndone reason.Code = "DecreaseUndone"
	// EvictedForMemory means that a full node evicted a pod that used more than it requested, so the request grew.
	EvictedForMemory reason.Code = "EvictedForMemory"
	// OOMKilled means that a container was killed for memory, so memory doubled.
	OOMKilled reason.Code = "OOMKilled"
)

// What held a size back.
const (
	// NoPods means that the workload has no running pod to measure.
	NoPods reason.Code = "NoPods"
	// NoReadyPods means that no pod is ready, so readings say nothing about normal load.
	NoReadyPods reason.Code = "NoReadyPods"
	// StartupGrace means that the pods started too recently for their readings to count.
	StartupGrace reason.Code = "StartupGrace"
	// MetricsMissing means that readings are missing, stale or impossible, so nothing shrinks.
	MetricsMissing reason.Code = "MetricsMissing"
	// Throttled means that a pod is at its CPU limit or was throttled lately, so readings understate its need and CPU does not shrink.
	Throttled reason.Code = "Throttled"
	// Minimum means that the policy's or the profile's minimum bounded a proposal.
	Minimum reason.Code = "Minimum"
	// SaturationUnconfirmed means that a stateful workload has not been at its CPU limit for long enough.
	SaturationUnconfirmed reason.Code = "SaturationUnconfirmed"
	// HeldAfterKill means that nothing is lowered for a while after an OOM kill or an eviction.
	HeldAfterKill reason.Code = "HeldAfterKill"
	// HeldAfterTemplateChange means that a template's new values are not lowered for a while.
	HeldAfterTemplateChange reason.Code = "HeldAfterTemplateChange"
	// HeldAfterUndo means that a restored size is a floor for a while.
	HeldAfterUndo reason.Code = "HeldAfterUndo"
	// OutsideWindow means that a decrease waits for one of the policy's decreaseWindows.
	OutsideWindow reason.Code = "OutsideWindow"
	// StartupNeed means that the container needs this much to start again.
	StartupNeed reason.Code = "StartupNeed"
	// InitContainer means that an init container's size changes only after an OOM kill.
	InitContainer reason.Code = "InitContainer"
	// DoubledInVain means that memory was doubled several times with no pod staying up, so the rescue has stopped.
	DoubledInVain reason.Code = "DoubledInVain"
	// ImageChanged means that a new release starts from the memory that the workload had before doublings that did not help.
	ImageChanged reason.Code = "ImageChanged"
	// DeclaredLimit means that a limit is not lowered below the declared one.
	DeclaredLimit reason.Code = "DeclaredLimit"
	// GuaranteedKept means that a Guaranteed pod keeps its declared size, as guaranteed: Keep asks.
	GuaranteedKept reason.Code = "GuaranteedKept"
	// ReadByPod means that something in the pod may have been sized from this value, so it is not lowered.
	ReadByPod reason.Code = "ReadByPod"
	// WholeCPUs means that a Guaranteed container keeps a whole number of CPUs, and with it any pinned cores.
	WholeCPUs reason.Code = "WholeCPUs"
	// Placeholder means that the pod only keeps room on a node, so it is not made smaller.
	Placeholder reason.Code = "Placeholder"
	// UsageFollowsSize means that the container takes a share of whatever memory it gets, so only a kill raises it.
	UsageFollowsSize reason.Code = "UsageFollowsSize"
	// YieldsQuota means that a raise was given back, because the quota refuses pods that would fit without it.
	YieldsQuota reason.Code = "YieldsQuota"
	// AwaitingDryRun means that a size waits until a dry run shows that the cluster admits a pod with it.
	AwaitingDryRun reason.Code = "AwaitingDryRun"
	// DryRunFailed means that a dry run gave no answer, so sizes hold. Running pods are still rescued.
	DryRunFailed reason.Code = "DryRunFailed"
	// SizeRefused means that admission refuses a pod at this size, so the nearest size that it admits applies.
	SizeRefused reason.Code = "SizeRefused"
	// SizeUnprovable means that admission refuses Trimtab's dry run even at the declared size, so no new size is published.
	SizeUnprovable reason.Code = "SizeUnprovable"
	// PodsRefused means that the workload's controller was refused a pod, so new pods go as declared for now.
	PodsRefused reason.Code = "PodsRefused"
	// RuntimeHeap means that the limit must hold the heap that the runtime was given.
	RuntimeHeap reason.Code = "RuntimeHeap"
	// LoneReplica means that the memory limit of a workload's only pod is never lowered.
	LoneReplica reason.Code = "LoneReplica"
	// LimitNeedsHistory means that there is too little history to lower or add a limit.
	LimitNeedsHistory reason.Code = "LimitNeedsHistory"
	// LimitCoversPeak means that a limit stays above the recorded peak.
	LimitCoversPeak reason.Code = "LimitCoversPeak"
	// CanaryRunning means that a lower limit is on trial in one pod.
	CanaryRunning reason.Code = "CanaryRunning"
	// OwnerRange means that the owner's range bounded the request.
	OwnerRange reason.Code = "OwnerRange"
	// OwnerValuesWaiting means that the owner's new values wait for a rollout to end.
	OwnerValuesWaiting reason.Code = "OwnerValuesWaiting"
	// Held means that a template's value has no known author, and stays until the owner keeps or releases it.
	Held reason.Code = "Held"
	// Excluded means that the policy or the owner leaves this container or resource as declared.
	Excluded reason.Code = "Excluded"
	// LimitIsBlocker means that more is needed than the limit allows, and the policy has limits: Unchanged.
	LimitIsBlocker reason.Code = "LimitIsBlocker"
	// BusyLoopBrake means that the CPU limit has reached the most that raises give: by default 4 times the declared one.
	BusyLoopBrake reason.Code = "BusyLoopBrake"
	// FileCacheBrake means that the memory limit has reached the most that it gets without an OOM kill: by default twice the declared one.
	FileCacheBrake reason.Code = "FileCacheBrake"
	// LeakSuspected means that memory was raised again and again after steady growth, and is raised no more.
	LeakSuspected reason.Code = "LeakSuspected"
	// RescueCap means that memory has reached the most that rescues give.
	RescueCap reason.Code = "RescueCap"
	// LargestNode means that a limit has reached what the largest node can hold.
	LargestNode reason.Code = "LargestNode"
	// PolicyMaximum means that the policy's bounds.max capped a size.
	PolicyMaximum reason.Code = "PolicyMaximum"
	// RolloutInProgress means that a change waits for a rollout.
	RolloutInProgress reason.Code = "RolloutInProgress"
	// RolloutStalled means that a rollout's new pods are unschedulable, refused or past their deadline.
	RolloutStalled reason.Code = "RolloutStalled"
	// RecommendOnly means that the mode is Recommend, so the change is only shown.
	RecommendOnly reason.Code = "RecommendOnly"
	// OOMKilledAtYourLimit means that a container was killed at an owner's or a held size, which stays.
	OOMKilledAtYourLimit reason.Code = "OOMKilledAtYourLimit"
	// RescueBlocked means that a container was killed and its memory could not be raised; the message names the blocker.
	RescueBlocked reason.Code = "RescueBlocked"
)
