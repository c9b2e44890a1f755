package observe

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"
	toolscache "k8s.io/client-go/tools/cache"
	schedulinghelpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"sigs.k8s.io/controller-runtime/pkg/cache"

	"trimtab.dev/trimtab/internal/engine/size"
)

// trapFixedIn is the first release of which every kubelet resizes the cgroup of a pod with no running container.
var trapFixedIn = version.MajorMinor(1, 37)

type node struct {
	*corev1.Node
	allocatable size.Amounts
	// trapFixed is true if the kubelet is known to be free of the pod-cgroup trap.
	trapFixed bool
}

// nodeIndex keeps the nodes by name and by size.
type nodeIndex struct {
	mutex  sync.RWMutex
	byName map[string]*node
	// largestFirst is nil after a change, until it is next needed.
	largestFirst *[len(size.Resources)][]*node
}

func (x *nodeIndex) watch(ctx context.Context, c cache.Cache) error {
	x.byName = map[string]*node{}
	informer, err := c.GetInformer(ctx, &corev1.Node{})
	if err != nil {
		return fmt.Errorf("watching nodes: %w", err)
	}
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc: x.put, UpdateFunc: func(_, object any) { x.put(object) }, DeleteFunc: x.remove,
	})
	return err
}

func (x *nodeIndex) put(object any) {
	n, ok := object.(*corev1.Node)
	if !ok {
		return
	}
	kubelet, err := version.ParseGeneric(n.Status.NodeInfo.KubeletVersion)
	x.mutex.Lock()
	defer x.mutex.Unlock()
	x.byName[n.Name] = &node{n, size.FromList(n.Status.Allocatable), err == nil && kubelet.AtLeast(trapFixedIn)}
	x.largestFirst = nil
}

func (x *nodeIndex) remove(object any) {
	name, _ := toolscache.DeletionHandlingMetaNamespaceKeyFunc(object)
	x.mutex.Lock()
	defer x.mutex.Unlock()
	delete(x.byName, name)
	x.largestFirst = nil
}

var unknownNode = &node{Node: &corev1.Node{}}

// named returns a node, or an empty one if it is unknown.
func (x *nodeIndex) named(name string) *node {
	x.mutex.RLock()
	defer x.mutex.RUnlock()
	if n, ok := x.byName[name]; ok {
		return n
	}
	return unknownNode
}

func (x *nodeIndex) sorted() *[len(size.Resources)][]*node {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if x.largestFirst == nil {
		x.largestFirst = &[len(size.Resources)][]*node{}
		for _, r := range size.Resources {
			x.largestFirst[r] = slices.SortedFunc(maps.Values(x.byName), func(a, b *node) int { return cmp.Compare(b.allocatable[r], a.allocatable[r]) })
		}
	}
	return x.largestFirst
}

// LargestNode is the most allocatable of each resource among the nodes that a pod may use. Where
// there is none yet, as with a node pool scaled to zero, it is that of all nodes.
func (o *Observer) LargestNode(spec *corev1.PodSpec) size.Amounts {
	if spec.NodeName != "" {
		return o.nodes.named(spec.NodeName).allocatable
	}
	affinity := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: corev1.PodSpec{NodeSelector: spec.NodeSelector, Affinity: spec.Affinity}})
	eligible := func(n *node) bool {
		matches, _ := affinity.Match(n.Node)
		_, tainted := schedulinghelpers.FindMatchingUntoleratedTaint(logr.Discard(), n.Spec.Taints, spec.Tolerations, isLastingTaint, true)
		return matches && !tainted
	}
	var largest size.Amounts
	for r, nodes := range o.nodes.sorted() {
		if len(nodes) > 0 {
			largest[r] = nodes[max(slices.IndexFunc(nodes, eligible), 0)].allocatable[r]
		}
	}
	return largest
}

// isLastingTaint leaves out the taints that come and go with a node's health.
func isLastingTaint(taint *corev1.Taint) bool {
	return taint.Effect != corev1.TaintEffectPreferNoSchedule && !strings.HasPrefix(taint.Key, "node.kubernetes.io/")
}

// nodeFor is the node that every pod of the workload must fit: the smallest that a DaemonSet runs on, else the largest it may use.
func (o *Observer) nodeFor(w *Workload) size.Amounts {
	spec := w.Example().Spec
	if w.Template == nil {
		spec.NodeName = ""
	}
	limit := o.LargestNode(&spec)
	if _, everywhere := w.Object.(*appsv1.DaemonSet); everywhere {
		for _, pod := range w.Pods {
			for r, amount := range o.nodes.named(pod.Spec.NodeName).allocatable {
				if amount != 0 {
					limit[r] = min(limit[r], amount)
				}
			}
		}
	}
	return limit
}
