package cache

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"
	toolscache "k8s.io/client-go/tools/cache"
	ctrlcache "sigs.k8s.io/controller-runtime/pkg/cache"

	"trimtab.dev/trimtab/internal/engine/size"
)

// trapFixedIn is the first release of which every kubelet resizes the cgroup of a pod with no running container.
var trapFixedIn = version.MajorMinor(1, 37)

// Node is a node, with what is read from it most often.
type Node struct {
	*corev1.Node
	Allocatable size.Amounts
	// TrapFixed is true if the kubelet is known to be free of the pod-cgroup trap.
	TrapFixed bool
}

// Nodes keeps the nodes by name and by size.
type Nodes struct {
	mutex  sync.RWMutex
	byName map[string]*Node
	// largestFirst is nil after a change, until it is next needed.
	largestFirst *[len(size.Resources)][]*Node
}

// Watch keeps the index up to date.
func (x *Nodes) Watch(ctx context.Context, c ctrlcache.Informers) error {
	x.byName = map[string]*Node{}
	informer, err := c.GetInformer(ctx, &corev1.Node{})
	if err != nil {
		return fmt.Errorf("watching nodes: %w", err)
	}
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc: x.put, UpdateFunc: func(_, object any) { x.put(object) }, DeleteFunc: x.remove,
	})
	return err
}

func (x *Nodes) put(object any) {
	n, ok := object.(*corev1.Node)
	if !ok {
		return
	}
	kubelet, err := version.ParseGeneric(n.Status.NodeInfo.KubeletVersion)
	x.mutex.Lock()
	defer x.mutex.Unlock()
	x.byName[n.Name] = &Node{n, size.FromList(n.Status.Allocatable), err == nil && kubelet.AtLeast(trapFixedIn)}
	x.largestFirst = nil
}

func (x *Nodes) remove(object any) {
	name, _ := toolscache.DeletionHandlingMetaNamespaceKeyFunc(object)
	x.mutex.Lock()
	defer x.mutex.Unlock()
	delete(x.byName, name)
	x.largestFirst = nil
}

var unknownNode = &Node{Node: &corev1.Node{}}

// Named returns a node, or an empty one if it is unknown.
func (x *Nodes) Named(name string) *Node {
	x.mutex.RLock()
	defer x.mutex.RUnlock()
	if n, ok := x.byName[name]; ok {
		return n
	}
	return unknownNode
}

// LargestFirst lists the nodes by their amount of each resource.
func (x *Nodes) LargestFirst() *[len(size.Resources)][]*Node {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if x.largestFirst == nil {
		x.largestFirst = &[len(size.Resources)][]*Node{}
		for _, r := range size.Resources {
			x.largestFirst[r] = slices.SortedFunc(maps.Values(x.byName), func(a, b *Node) int { return cmp.Compare(b.Allocatable[r], a.Allocatable[r]) })
		}
	}
	return x.largestFirst
}
