package fit

import "trimtab.dev/trimtab/internal/engine/reason"

const (
	// LimitRange means that a LimitRange of the namespace changed or refused a size.
	LimitRange reason.Code = "LimitRange"
	// LimitRangeDefault means that a resize would give a running pod a LimitRange's default limit, so it keeps its size.
	LimitRangeDefault reason.Code = "LimitRangeDefault"
	// NodeFull means that a pod's node has no room for all of a raise, so the pod has the part that fits.
	NodeFull reason.Code = "NodeFull"
	// NodeSize means that no node could hold the pod at a larger size.
	NodeSize reason.Code = "NodeSize"
	// QoSClass means that the size was changed or refused to keep the pod's QoS class.
	QoSClass reason.Code = "QoSClass"
	// BestEffort means that the pod has no requests or limits, and Kubernetes cannot resize such a pod.
	BestEffort reason.Code = "BestEffort"
	// LimitNotRemovable means that a running pod keeps a limit which new pods do not get.
	LimitNotRemovable reason.Code = "LimitNotRemovable"
)
