// Package capacity knows what each node has, what its pods request and use, and whether another pod may run there.
// Sizing, scan, replay and the console all count room with it.
package capacity

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	resourcehelpers "k8s.io/component-helpers/resource"

	"trimtab.dev/trimtab/internal/engine/size"
)

// Pod is a pod as the scheduler counts it. Its parts are shared, and never written to.
type Pod struct {
	*metav1.ObjectMeta
	// Spec need not name the node, and Status needs no times.
	Spec   *corev1.PodSpec
	Status *corev1.PodStatus
	// Requests is its effective request. During a resize it is the larger of old and new.
	Requests size.Amounts
	// Raised is the part of Requests that Trimtab added to the declared size.
	Raised size.Amounts
}

// NewPod works out a pod's effective request.
func NewPod(pod *corev1.Pod) *Pod { return FromParts(&pod.ObjectMeta, &pod.Spec, &pod.Status) }

// FromParts is NewPod for a pod that shares its spec and status with others.
func FromParts(meta *metav1.ObjectMeta, spec *corev1.PodSpec, status *corev1.PodStatus) *Pod {
	pod := &Pod{ObjectMeta: meta, Spec: spec, Status: status}
	pod.Requests = size.FromList(resourcehelpers.PodRequests(pod.Object(), resourcehelpers.PodResourcesOptions{UseStatusResources: true}))
	return pod
}

// Object puts the parts together.
func (p *Pod) Object() *corev1.Pod {
	return &corev1.Pod{ObjectMeta: *p.ObjectMeta, Spec: *p.Spec, Status: *p.Status}
}

// Asking returns the same pod with other requests, and nothing raised.
func (p *Pod) Asking(requests size.Amounts) *Pod {
	return &Pod{ObjectMeta: p.ObjectMeta, Spec: p.Spec, Status: p.Status, Requests: requests}
}

// Node is a node with the pods that are bound to it. Its object is shared, and never written to.
type Node struct {
	*corev1.Node
	Allocatable, Requested size.Amounts
	Pods                   []*Pod
}

// Free is the room that no pod has asked for.
func (n *Node) Free() size.Amounts { return n.Allocatable.Minus(n.Requested).Max(size.Amounts{}) }

// Cluster holds nodes and pods. The zero value is empty and ready for use by one goroutine.
type Cluster struct {
	// nodes is ordered by name, so that every choice among them can be repeated.
	nodes []*Node
	// byName also has the nodes that pods name but that are unknown. Their object is nil.
	byName  map[string]*Node
	pods    map[types.UID]placed
	unbound map[types.UID]*Pod
	// repellers are the bound pods with required anti-affinity, which any other pod must be checked against.
	repellers map[types.UID]placed
}

type placed struct {
	*Pod
	node *Node
}

// Nodes lists the nodes by name. The caller must not change the slice.
func (c *Cluster) Nodes() []*Node { return c.nodes }

// Node returns the node of that name, or nil.
func (c *Cluster) Node(name string) *Node {
	if n := c.byName[name]; n != nil && n.Node != nil {
		return n
	}
	return nil
}

// Pod returns the pod with that UID, or nil.
func (c *Cluster) Pod(uid types.UID) *Pod { return c.pods[uid].Pod }

// Unbound lists the pods that have no node, in no order.
func (c *Cluster) Unbound() iter.Seq[*Pod] { return maps.Values(c.unbound) }

func (c *Cluster) entry(name string) *Node {
	if c.byName == nil {
		c.byName = map[string]*Node{}
	}
	if c.byName[name] == nil {
		c.byName[name] = &Node{}
	}
	return c.byName[name]
}

func (c *Cluster) position(name string) (int, bool) {
	return slices.BinarySearchFunc(c.nodes, name, func(n *Node, name string) int { return cmp.Compare(n.Name, name) })
}

// SetNode adds or replaces a node.
func (c *Cluster) SetNode(node *corev1.Node) {
	n := c.entry(node.Name)
	n.Node, n.Allocatable = node, size.FromList(node.Status.Allocatable)
	if i, listed := c.position(node.Name); !listed {
		c.nodes = slices.Insert(c.nodes, i, n)
	}
}

// RemoveNode forgets a node. Its pods stay until they are removed too.
func (c *Cluster) RemoveNode(name string) {
	i, listed := c.position(name)
	if !listed {
		return
	}
	n := c.nodes[i]
	c.nodes, n.Node = slices.Delete(c.nodes, i, i+1), nil
	if len(n.Pods) == 0 {
		delete(c.byName, name)
	}
}

// SetPod adds or replaces a pod, on the named node or on none. A pod that has finished takes no room, and is removed.
func (c *Cluster) SetPod(pod *Pod, node string) {
	c.RemovePod(pod.UID)
	if pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed {
		return
	}
	if c.pods == nil {
		c.pods, c.unbound, c.repellers = map[types.UID]placed{}, map[types.UID]*Pod{}, map[types.UID]placed{}
	}
	if node == "" {
		c.pods[pod.UID], c.unbound[pod.UID] = placed{Pod: pod}, pod
		return
	}
	n := c.entry(node)
	c.pods[pod.UID], n.Pods, n.Requested = placed{pod, n}, append(n.Pods, pod), n.Requested.Plus(pod.Requests)
	if len(antiAffinity(pod)) > 0 {
		c.repellers[pod.UID] = placed{pod, n}
	}
}

// RemovePod forgets a pod.
func (c *Cluster) RemovePod(uid types.UID) {
	known := c.pods[uid]
	delete(c.pods, uid)
	delete(c.unbound, uid)
	delete(c.repellers, uid)
	n := known.node
	if n == nil {
		return
	}
	n.Pods, n.Requested = slices.DeleteFunc(n.Pods, func(p *Pod) bool { return p == known.Pod }), n.Requested.Minus(known.Requests)
	if n.Node == nil && len(n.Pods) == 0 {
		maps.DeleteFunc(c.byName, func(_ string, other *Node) bool { return other == n })
	}
}
