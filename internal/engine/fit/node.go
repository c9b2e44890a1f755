package fit

import (
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// nodeShare leaves room for DaemonSets: a pod that asks for a whole node is never scheduled.
const nodeShare = 0.9

// NodeRoom is the most of a resource that one pod is raised to; zero if unknown.
func (c *Constraints) NodeRoom(r size.Resource) int64 {
	return r.Floor(int64(nodeShare * float64(c.Node[r])))
}

func adjustForNode(pod *Pod, constraints *Constraints) {
	for _, r := range size.Resources {
		if why := checkNode(pod, constraints, r); !why.IsZero() {
			pod.Retreat(r, Increases, why, func() bool { return fitsNode(pod, constraints, r) })
		}
	}
}

func fitsNode(pod *Pod, constraints *Constraints, r size.Resource) bool {
	room := constraints.NodeRoom(r)
	return room == 0 || pod.Requests(After)[r] <= max(room, pod.Requests(Before)[r])
}

func checkNode(pod *Pod, constraints *Constraints, r size.Resource) reason.Reason {
	if fitsNode(pod, constraints, r) {
		return reason.Reason{}
	}
	return reason.New(NodeSize, "The pod would request %s of %s, but its node has room for %s of its %s; it needs a larger node.",
		r.Text(pod.Requests(After)[r]), r, r.Text(constraints.NodeRoom(r)), r.Text(constraints.Node[r]))
}
