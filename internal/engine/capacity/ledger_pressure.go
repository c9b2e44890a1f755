package capacity

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strain"
)

// busyShare of its CPU is what a node must use before pressure counts. On a quieter one, a container waits for its own threads.
const busyShare = 0.5

// Wait is the share of the time in which a pod that was not throttled waited for a processor, as read At.
type Wait struct {
	Share float64
	At    time.Time
}

// SetWaits replaces what is known of the pods that wait for a processor. The next Measure takes their nodes for hot.
func (l *Ledger) SetWaits(waits map[strain.Pod]Wait) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, known := range l.notes {
		known.wait = Wait{}
	}
	if len(waits) == 0 {
		return
	}
	for _, n := range l.cluster.nodes {
		for _, pod := range n.Pods {
			if wait := waits[strain.Pod{Namespace: pod.Namespace, Name: pod.Name}]; wait.Share >= strain.Crowding && !pod.mayBePinned() {
				if known := l.note(n.Name); wait.Share > known.wait.Share {
					known.wait = wait
				}
			}
		}
	}
}

// mayBePinned reports whether a pod may have cores of its own, so that its waiting says nothing of its neighbours.
func (p *Pod) mayBePinned() bool {
	return p.Status.QOSClass == corev1.PodQOSGuaranteed && slices.ContainsFunc(p.Spec.Containers, func(c corev1.Container) bool {
		return size.FromList(c.Resources.Limits)[size.CPU]%size.Core == 0
	})
}

func (n *Node) isBusy(usage size.Usage) bool {
	return usage[size.CPU] > busyShare*float64(n.Allocatable[size.CPU])
}

// pressure is the longest wait for a processor on a node with this reading, or zero if the node is not crowded.
func (n *note) pressure(node *Node, reading Reading) float64 {
	if !node.isBusy(reading.Usage) || !moment.Within(n.wait.At, readingLife, reading.At) {
		return 0
	}
	return n.wait.Share
}

// Site is a node with pods, and what makes its kubelet worth reading.
type Site struct {
	*corev1.Node
	Pods int
	// Limited is true if a pod has a CPU limit.
	Limited bool
	// Busy is true if pressure would count on the node, and Contested if a pod also lacks room for more CPU.
	Busy, Contested bool
}

// Sites lists the nodes that have pods, by name.
func (l *Ledger) Sites(now time.Time) []Site {
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	sites := make([]Site, 0, len(l.cluster.nodes))
	for _, n := range l.cluster.nodes {
		if len(n.Pods) == 0 {
			continue
		}
		site := Site{Node: n.Node, Pods: len(n.Pods), Limited: slices.ContainsFunc(n.Pods, (*Pod).hasCPULimit)}
		if known := l.notes[n.Name]; known != nil && known.isFresh(now) && n.isBusy(known.reading.Usage) {
			site.Busy, site.Contested = true, known.awaitedBy[size.CPU] != ""
		}
		sites = append(sites, site)
	}
	return sites
}

func (p *Pod) hasCPULimit() bool {
	for _, containers := range [...][]corev1.Container{p.Spec.Containers, p.Spec.InitContainers} {
		for i := range containers {
			if _, limited := containers[i].Resources.Limits[corev1.ResourceCPU]; limited && p.Status.Phase == corev1.PodRunning {
				return true
			}
		}
	}
	return false
}
