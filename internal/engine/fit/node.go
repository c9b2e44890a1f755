package fit

import (
	corev1 "k8s.io/api/core/v1"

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
			// Without room for more request, rounding would still let 1Mi more limit through, in every pass.
			full := pod.Requests(Before)[r] >= constraints.NodeRoom(r) ||
				(constraints.Room != nil && float64(constraints.Room[r]) < (1+leastGain)*float64(pod.Requests(Before)[r]))
			pod.Retreat(r, Increases, why, func() bool { return !full && fitsNode(pod, constraints, r) })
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

// leastGain is the share of a request below which a part of a raise is not worth a resize.
const leastGain = 0.1

// adjustForRoom gives a running pod the part of a raise that fits. A higher limit takes no room, so it
// passes whole unless the request must equal it.
func adjustForRoom(pod *Pod, constraints *Constraints) {
	for _, r := range size.Resources {
		why := checkRoom(pod, constraints, r)
		if why.IsZero() {
			continue
		}
		most, direction := constraints.Room[r], Increases|KeepLimits
		if before := pod.Requests(Before)[r]; float64(most) < (1+leastGain)*float64(before) {
			most = before
		}
		if pod.QoS(Before) == corev1.PodQOSGuaranteed {
			direction = Increases
			if r == size.CPU && pod.Requests(Before)[r]%size.Core == 0 { // A fraction would cost the pod its pinned cores.
				most = max(most-most%size.Core, pod.Requests(Before)[r])
			}
		}
		pod.Retreat(r, direction, why, func() bool { return pod.Requests(After)[r] <= most })
	}
}

func checkRoom(pod *Pod, constraints *Constraints, r size.Resource) reason.Reason {
	// A BestEffort pod cannot be resized whatever the room, and that is the reason to show.
	if constraints.Room == nil || pod.QoS(Before) == corev1.PodQOSBestEffort || pod.Requests(After)[r] <= max(constraints.Room[r], pod.Requests(Before)[r]) {
		return reason.Reason{}
	}
	return reason.New(NodeFull, "The pod should request %s of %s, but its node is full and has room for %s.", r.Text(pod.Requests(After)[r]), r, r.Text(r.Floor(constraints.Room[r])))
}
