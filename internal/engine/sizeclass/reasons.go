package sizeclass

import "trimtab.dev/trimtab/internal/engine/reason"

// What a class changes.
const (
	// PresetApplied means that a container got what it lacked from the pod's preset.
	PresetApplied reason.Code = "PresetApplied"
	// RequestFromLimit means that a request was set to its limit divided by the allocation ratio.
	RequestFromLimit reason.Code = "RequestFromLimit"
	// RequestAboveLimit means that a request above its limit dropped to the limit.
	RequestAboveLimit reason.Code = "RequestAboveLimit"
	// ClassDefault means that a container with no request got its size class's default.
	ClassDefault reason.Code = "ClassDefault"
	// ClassMinimum means that a request was raised, or kept from falling, to meet its size class's minimum.
	ClassMinimum reason.Code = "ClassMinimum"
	// ClassRatio means that the smaller resource was raised to meet the size class's range of memory per CPU.
	ClassRatio reason.Code = "ClassRatio"
	// ClassCPUStep means that the pod's CPU was rounded up to the step of a size class without bursting.
	ClassCPUStep reason.Code = "ClassCPUStep"
	// LimitLifted means that a limit was lifted to a request that the size class raised past it.
	LimitLifted reason.Code = "LimitLifted"
	// LimitEqualsRequest means that a limit was set to its request: for ephemeral storage, or in a size class without bursting.
	LimitEqualsRequest reason.Code = "LimitEqualsRequest"
	// InitRequestDerived means that an init container with no request got the sum of the application containers' requests.
	InitRequestDerived reason.Code = "InitRequestDerived"
	// PodCoversContainers means that a pod-level request was raised to cover what the pod's containers request or may use.
	PodCoversContainers reason.Code = "PodCoversContainers"
)

// What a class warns of.
const (
	// InitSetsReservation means that an init container requests more than the running containers, so it sets what the pod reserves.
	InitSetsReservation reason.Code = "InitSetsReservation"
	// GuaranteedLost means that an allocation ratio made a Guaranteed pod with whole CPUs Burstable, so it gets no pinned cores.
	GuaranteedLost reason.Code = "GuaranteedLost"
	// DoubtfulQuantity means that an amount is valid but was most likely not meant, such as 512m of memory, which is half a byte.
	DoubtfulQuantity reason.Code = "DoubtfulQuantity"
)

// Why a pod is refused.
const (
	// AboveClassMaximum means that a pod's total is above its size class's maximum.
	AboveClassMaximum reason.Code = "AboveClassMaximum"
	// BelowAntiAffinityMinimum means that a pod with required anti-affinity is below its size class's minimum for such pods.
	BelowAntiAffinityMinimum reason.Code = "BelowAntiAffinityMinimum"
	// UnknownAccelerator means that a pod picks a type or a count of accelerators that its size class does not list.
	UnknownAccelerator reason.Code = "UnknownAccelerator"
	// UnknownPrimaryContainer means that the primary-container annotation names none of the pod's running containers.
	UnknownPrimaryContainer reason.Code = "UnknownPrimaryContainer"
	// UnknownPreset means that the preset annotation names no preset.
	UnknownPreset reason.Code = "UnknownPreset"
	// InvalidQuantity means that an amount is negative, or larger than any machine.
	InvalidQuantity reason.Code = "InvalidQuantity"
	// UnknownSizeClass means that a namespace or a pod names a size class that does not exist.
	UnknownSizeClass reason.Code = "UnknownSizeClass"
	// InvalidSizeClass means that a size class contradicts itself, so that some pods could never satisfy it.
	InvalidSizeClass reason.Code = "InvalidSizeClass"
	// SizeClassNotAllowed means that a pod picks a size class that its namespace's class does not allow.
	SizeClassNotAllowed reason.Code = "SizeClassNotAllowed"
	// OutsideLimitRange means that a pod, as its size class admits it, breaks a LimitRange.
	OutsideLimitRange reason.Code = "OutsideLimitRange"
)
