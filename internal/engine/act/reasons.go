package act

import (
	"trimtab.dev/trimtab/internal/engine/reason"
)

// What happened to a pod, or why it lacks the size in force.
const (
	// Resizing means that a resize is on its way.
	Resizing reason.Code = "Resizing"
	// ResizeDeferred means that the kubelet deferred a resize until its node has room.
	ResizeDeferred reason.Code = "ResizeDeferred"
	// ResizeInfeasible means that the kubelet found a resize infeasible.
	ResizeInfeasible reason.Code = "ResizeInfeasible"
	// ResizeOverQuota means that a ResourceQuota refused a resize.
	ResizeOverQuota reason.Code = "ResizeOverQuota"
	// ResizeError means that the kubelet failed to make a resize.
	ResizeError reason.Code = "ResizeError"
	// NoNodeRoom means that a pod finds no node at a raised request, or gets its raise only once it has a node.
	NoNodeRoom reason.Code = "NoNodeRoom"
	// YieldsNode means that a pod gave a raise back, because a pod with no node would fit without it.
	YieldsNode reason.Code = "YieldsNode"
	// PodMoved means that a pod was evicted from a hot node on which a raise had no room.
	PodMoved reason.Code = "PodMoved"
	// NodeHot means that a pod is starving on a full and busy node, and no pod can be moved off it.
	NodeHot reason.Code = "NodeHot"
	// MemoryInUse means that a pod holds too much memory for a lower limit.
	MemoryInUse reason.Code = "MemoryInUse"
	// AwaitsReplacement means that the mode is OnCreate, so a running pod gets the size only when it is replaced.
	AwaitsReplacement reason.Code = "AwaitsReplacement"
	// Restored means that `trimtab restore` holds the workload at its declared size.
	Restored reason.Code = "Restored"
	// GaveWay means that something else undid Trimtab's size three times, so the workload is left as declared.
	GaveWay reason.Code = "GaveWay"
	// ModeChanged means that the workload's mode changed, or a restore began or ended.
	ModeChanged reason.Code = "ModeChanged"
	// PodOutdated means that a pod from another template is not made smaller.
	PodOutdated reason.Code = "PodOutdated"
	// InPlaceUnsupported means that the cluster has no pods/resize, so sizes apply at creation.
	InPlaceUnsupported reason.Code = "InPlaceUnsupported"
	// PodNotResizable means that Kubernetes cannot make this change to this pod in place.
	PodNotResizable reason.Code = "PodNotResizable"
	// WouldRestart means that the container's resizePolicy would restart it, which the policy does not allow now.
	WouldRestart reason.Code = "WouldRestart"
	// OOMLoopReplaced means that a pod in an OOM loop was evicted, so that its successor starts with more memory.
	OOMLoopReplaced reason.Code = "OOMLoopReplaced"
	// PodReplaced means that a pod was replaced, because a resize could not give it its size.
	PodReplaced reason.Code = "PodReplaced"
	// ReplacementBlocked means that a failing pod needs replacing and may not be; the message names the blocker.
	ReplacementBlocked reason.Code = "ReplacementBlocked"
	// StuckPodReplaced means that a pod stuck in ContainerCreating was evicted.
	StuckPodReplaced reason.Code = "StuckPodReplaced"
	// StuckPodKept means that replacing stuck pods has not helped, and has stopped for the hour.
	StuckPodKept reason.Code = "StuckPodKept"
)
