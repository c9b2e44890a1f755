package capacity

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"trimtab.dev/trimtab/internal/engine/size"
)

// Need is what a count of nodes must know of a pod, beyond its object.
type Need struct {
	// Size is the room to keep for the pod.
	Size size.Amounts
	// Daemon is true for a pod that goes away with its node.
	Daemon bool
	// Zonal is true if a volume ties the pod to its node's zone.
	Zonal bool
	// Hold says why the pod must stay where it is, or is empty.
	Hold string
}

// Verdict is what a count says of one node.
type Verdict struct {
	*Node
	// Needs sums the sizes of its pods.
	Needs size.Amounts
	// Removable nodes can all be drained together.
	Removable bool
	// RemovableNow marks those of them that can go while no pod has yet come down from its present request.
	RemovableNow bool
	// Hold says what keeps the node, other than a lack of room elsewhere. It is empty if nothing does.
	Hold string
}

// Pool is what a count says of one pool.
type Pool struct {
	Name  string
	Nodes []Verdict
	// Lacking is the number of nodes to add where the pods outgrow the pool, and Lacks is what those have together.
	Lacking int
	Lacks   size.Amounts
	// BoundBy is the resource of which the nodes that stay have the least to spare. It is empty if none stays.
	BoundBy corev1.ResourceName
}

// Pack finds nodes that can be drained together, and returns the pools by name. It asks need about each pod, and hold
// about what keeps each node apart from its pods.
//
// Pods on the nodes that stay are not moved. The others must find a place although the scheduler, and not a packer,
// chooses it. So a tight packing only proposes nodes, and rehearsals of their drain decide.
func (c *Cluster) Pack(need func(*Pod) Need, hold func(*Node) string) []Pool {
	f := newFloor(c, need, hold)
	f.arrange((*item).amounts)
	homeless := f.settle()
	candidates := slices.DeleteFunc(f.emptiestFirst(), func(b *bin) bool { return b.hold != "" || len(homeless[b.pool]) > 0 })
	if len(candidates) == len(f.bins) && len(candidates) > 0 {
		candidates = candidates[:len(candidates)-1] // A cluster keeps one node.
	}
	f.confirm(f.propose(candidates), candidates)
	f.explain()
	pools := f.pools(homeless)
	if slices.ContainsFunc(f.items, func(it *item) bool { return !Holds(it.amounts(), it.Requests) }) {
		f.recount(slices.DeleteFunc(candidates, func(b *bin) bool { return !b.gone }))
	}
	for _, pool := range pools {
		for i := range pool.Nodes {
			at, _ := c.position(pool.Nodes[i].Name)
			pool.Nodes[i].RemovableNow = f.bins[at].gone
		}
	}
	return pools
}

// recount leaves as gone those of the removable nodes that can go with no pod below its present request.
func (f *floor) recount(removable []*bin) {
	f.arrange(func(it *item) size.Amounts { return it.amounts().Max(it.Requests) })
	homeless := f.settle()
	candidates := slices.DeleteFunc(removable, func(b *bin) bool { return b.hold != "" || len(homeless[b.pool]) > 0 })
	f.confirm(f.propose(candidates), candidates)
}

// emptiestFirst puts before all others the nodes that are cordoned or down, since their pods need a place in any case.
func (f *floor) emptiestFirst() []*bin {
	rank := func(b *bin) float64 {
		if b.Spec.Unschedulable || slices.ContainsFunc(b.Spec.Taints, func(t corev1.Taint) bool { return isHard(&t) && !isLasting(&t) }) {
			return -1
		}
		return b.fullness()
	}
	return slices.SortedStableFunc(slices.Values(f.bins), func(a, b *bin) int { return cmp.Compare(rank(a), rank(b)) })
}

// keepersFirst orders the nodes by how likely they are to stay.
func (f *floor) keepersFirst() []*bin {
	bins := f.emptiestFirst()
	slices.Reverse(bins)
	held := slices.DeleteFunc(slices.Clone(bins), func(b *bin) bool { return b.hold == "" })
	return append(held, slices.DeleteFunc(bins, func(b *bin) bool { return b.hold != "" })...)
}

func firstFit(it *item, bins []*bin) *bin {
	for _, b := range bins {
		if !b.gone && b.hasRoom(it) && it.kind.allows(b) {
			return b
		}
	}
	return nil
}

func largestFirst(items []*item) []*item {
	return slices.SortedStableFunc(slices.Values(items), func(a, b *item) int { return cmp.Compare(b.bulk, a.bulk) })
}

// settle finds room for the pods that outgrow their node, and for those that wait for one. It returns, by pool,
// those for which there is none, and which another node like one of the pool's would hold.
func (f *floor) settle() (homeless map[string][]*item) {
	homeless = map[string][]*item{}
	keepers := f.keepersFirst()
	for _, b := range f.bins {
		for _, it := range slices.Backward(largestFirst(b.movable())) {
			if !b.overflowsIn(it) {
				continue
			}
			b.hold = cmp.Or(b.hold, "its pods outgrow it at their peak")
			it.lift()
			switch to := firstFit(it, keepers); {
			case to != nil:
				it.home = to
				it.put(to)
			case Holds(b.Allocatable.Minus(b.daemons), it.amounts()):
				homeless[b.pool] = append(homeless[b.pool], it)
			default:
				it.put(b) // Another such node would not help.
			}
		}
	}
	for _, it := range largestFirst(f.waiting) {
		wouldHold := func(b *bin) bool { return Holds(b.Allocatable.Minus(b.daemons), it.amounts()) && it.kind.allows(b) }
		if it.home = firstFit(it, keepers); it.home != nil {
			it.put(it.home)
		} else if i := slices.IndexFunc(keepers, wouldHold); i >= 0 && ptr.Deref(it.Spec.Priority, 0) >= 0 {
			it.home = keepers[i]
			homeless[it.home.pool] = append(homeless[it.home.pool], it)
		}
	}
	for _, b := range f.bins {
		b.residents = b.movable()
	}
	return homeless
}

// propose empties one candidate after another into the nodes that are most likely to stay, and returns those that it could empty.
func (f *floor) propose(candidates []*bin) (emptied []*bin) {
	keepers := f.keepersFirst()
	for _, b := range candidates {
		b.gone = true
		items := largestFirst(b.movable())
		for _, it := range items {
			it.lift()
		}
		if stranded := f.seat(items, func(it *item) *bin { return firstFit(it, keepers) }); len(stranded) == 0 {
			emptied = append(emptied, b)
			continue
		}
		b.gone = false
		for _, it := range items {
			it.lift()
			it.put(b)
		}
	}
	for _, b := range emptied {
		b.sendHome()
	}
	return emptied
}

// explain names, for each node that stays for no stated reason, a pod that the other nodes that stay would refuse even if they had the room.
func (f *floor) explain() {
	staying := map[string]int{}
	for _, b := range f.bins {
		if !b.gone {
			staying[b.pool]++
		}
	}
	for _, b := range f.bins {
		for _, it := range b.residents {
			if b.gone || b.hold != "" {
				break
			}
			it.lift()
			// The last node that is left of a pool is simply needed, if its pods could as well have gathered on another.
			takes := func(other *bin) bool {
				return other != b && (!other.gone || staying[b.pool] == 1) && it.kind.allows(other)
			}
			if len(f.bins) > 1 && !slices.ContainsFunc(f.bins, takes) {
				b.hold = fmt.Sprintf("%s/%s may run on no other node that stays", it.Namespace, it.Name)
				if it.kind.zone != "" {
					b.hold += " in its volume's zone"
				}
			}
			it.put(b)
		}
	}
}

func (f *floor) pools(homeless map[string][]*item) []Pool {
	byName := map[string][]*bin{}
	for _, b := range f.bins {
		byName[b.pool] = append(byName[b.pool], b)
	}
	pools := make([]Pool, 0, len(byName))
	for name, bins := range byName {
		pool := Pool{Name: name, BoundBy: f.scarcest(bins)}
		for _, b := range bins {
			pool.Nodes = append(pool.Nodes, Verdict{Node: b.Node, Needs: b.needs, Removable: b.gone, Hold: b.hold})
		}
		pool.Lacking, pool.Lacks = nodesFor(homeless[name])
		pools = append(pools, pool)
	}
	slices.SortFunc(pools, func(a, b Pool) int { return cmp.Compare(a.Name, b.Name) })
	return pools
}

func (f *floor) scarcest(bins []*bin) (scarcest corev1.ResourceName) {
	var highest float64
	for d, name := range f.dimensions {
		var wanted, there float64
		for _, b := range bins {
			if !b.gone {
				wanted, there = wanted+float64(b.total[d]-b.free[d]), there+float64(b.total[d])
				continue
			}
			for _, it := range b.residents {
				wanted += float64(it.size[d])
			}
		}
		if there > 0 && wanted/there > highest {
			scarcest, highest = name, wanted/there
		}
	}
	return scarcest
}

// nodesFor estimates the new nodes that pods would fill, each like the node that a pod came from. It counts only CPU and memory.
func nodesFor(items []*item) (count int, total size.Amounts) {
	var rooms []size.Amounts
	for _, it := range largestFirst(items) {
		i := slices.IndexFunc(rooms, func(room size.Amounts) bool { return Holds(room, it.amounts()) })
		if i < 0 {
			i, rooms, total = len(rooms), append(rooms, it.home.Allocatable.Minus(it.home.daemons)), total.Plus(it.home.Allocatable)
		}
		rooms[i] = rooms[i].Minus(it.amounts())
	}
	return len(rooms), total
}
