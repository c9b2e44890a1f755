package capacity

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/internal/engine/size"
)

// floor is a copy of a cluster in which pods are cheap to move.
type floor struct {
	// dimensions are CPU, memory, the number of pods, and then whatever else any pod requests.
	dimensions     []corev1.ResourceName
	bins           []*bin
	items, waiting []*item
	// placements counts the searches for a node, which is the measure of the work done.
	placements int
}

const podsDimension = len(size.Resources)

// bin is a node of a floor.
type bin struct {
	*Node
	index      int
	pool, hold string
	// total and free are by dimension. Free is negative where the pods outgrow the node.
	total, free    []int64
	needs, daemons size.Amounts
	// items are here now. The residents are those that a drain of the node would move.
	items, residents []*item
	gone             bool
}

// item is a pod of a floor.
type item struct {
	*Pod
	kind *kind
	size []int64
	// bulk is the pod's larger share of the cluster's CPU or memory.
	bulk  float64
	fixed bool
	// origin is the node that the pod is bound to, home is where the count has settled it, and at is where it is during a rehearsal.
	origin, home, at *bin
}

func newFloor(c *Cluster, need func(*Pod) Need, hold func(*Node) string) *floor {
	f := &floor{dimensions: []corev1.ResourceName{size.CPU.Name(), size.Memory.Name(), corev1.ResourcePods}}
	var items []*item
	// The order of names makes the count the same however the cluster was filled.
	byName := func(a, b *Pod) int { return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name)) }
	var zones []string
	for i, n := range c.nodes {
		b := &bin{Node: n, index: i, pool: n.Pool(), hold: hold(n)}
		for _, pod := range slices.SortedFunc(slices.Values(n.Pods), byName) {
			wants, zone := need(pod), ""
			b.needs = b.needs.Plus(wants.Size)
			if wants.Daemon {
				b.daemons = b.daemons.Plus(wants.Size)
			}
			b.hold = cmp.Or(b.hold, wants.Hold)
			if wants.Zonal {
				zone = n.Zone()
			}
			items = append(items, &item{Pod: pod, size: f.measure(pod, wants.Size), fixed: wants.Daemon || wants.Hold != "", origin: b})
			zones = append(zones, zone)
		}
		f.bins = append(f.bins, b)
	}
	for _, pod := range slices.SortedFunc(c.Unbound(), byName) {
		if wants := need(pod); !wants.Daemon {
			it := &item{Pod: pod, size: f.measure(pod, wants.Size)}
			items, zones, f.waiting = append(items, it), append(zones, ""), append(f.waiting, it)
		}
	}
	for _, b := range f.bins {
		for _, name := range f.dimensions {
			b.total = append(b.total, amountOf(b.Status.Allocatable, name))
		}
		copy(b.total, b.Allocatable[:])
		if _, limited := b.Status.Allocatable[corev1.ResourcePods]; !limited {
			b.total[podsDimension] = size.Ceiling
		}
		b.free = slices.Clone(b.total)
	}
	sortIntoKinds(items, zones, c.nodes)
	for _, it := range items {
		it.size = append(it.size, make([]int64, len(f.dimensions)-len(it.size))...)
	}
	f.items = items
	return f
}

// arrange opens every node, and puts each pod on its own, at the size that it is given.
func (f *floor) arrange(sizeOf func(*item) size.Amounts) {
	var whole size.Amounts
	for _, b := range f.bins {
		b.gone, whole = false, whole.Plus(b.Allocatable)
	}
	for _, it := range f.items {
		it.lift()
		amounts := sizeOf(it)
		for _, r := range size.Resources {
			it.size[r] = amounts[r]
			it.bulk = max(it.bulk, float64(amounts[r])/float64(max(whole[r], 1)))
		}
		if it.home = it.origin; it.home != nil {
			it.put(it.home)
		}
	}
}

func amountOf(list corev1.ResourceList, name corev1.ResourceName) int64 {
	amount := list[name]
	return min(amount.Value(), size.Ceiling)
}

// measure gives a pod's size by dimension, and adds the dimensions that are new.
func (f *floor) measure(pod *Pod, amounts size.Amounts) []int64 {
	others := otherRequests(pod)
	for _, name := range slices.Sorted(maps.Keys(others)) {
		if !slices.Contains(f.dimensions, name) {
			f.dimensions = append(f.dimensions, name)
		}
	}
	measures := []int64{amounts[size.CPU], amounts[size.Memory], 1}
	for _, name := range f.dimensions[len(measures):] {
		measures = append(measures, amountOf(others, name))
	}
	return measures
}

func (it *item) amounts() size.Amounts { return size.Amounts(it.size) }

func (it *item) put(b *bin) {
	it.at, b.items = b, append(b.items, it)
	it.count(1)
}

// lift takes a pod off its node, if it is on one.
func (it *item) lift() {
	b := it.at
	if b == nil {
		return
	}
	it.count(-1)
	i, last := slices.Index(b.items, it), len(b.items)-1
	b.items[i] = b.items[last]
	it.at, b.items = nil, b.items[:last]
}

func (it *item) count(change int) {
	for d, amount := range it.size {
		it.at.free[d] -= int64(change) * amount
	}
	for _, t := range it.kind.countedBy {
		t.add(it.at.Node, change)
	}
}

func (b *bin) hasRoom(it *item) bool {
	for d, amount := range it.size {
		if amount > b.free[d] && amount > 0 {
			return false
		}
	}
	return true
}

// overflowsIn reports whether the node has too little CPU or memory, and the pod asks for some of that.
func (b *bin) overflowsIn(it *item) bool {
	return slices.ContainsFunc(size.Resources[:], func(r size.Resource) bool { return b.free[r] < 0 && it.size[r] > 0 })
}

func (b *bin) fullness() (share float64) {
	for d := range b.total {
		share = max(share, float64(b.total[d]-b.free[d])/float64(max(b.total[d], 1)))
	}
	return share
}

func (b *bin) movable() []*item {
	return slices.DeleteFunc(slices.Clone(b.items), func(it *item) bool { return it.fixed })
}

// sendHome brings the node's residents back.
func (b *bin) sendHome() {
	for _, it := range b.residents {
		if it.at != b {
			it.lift()
			it.put(b)
		}
	}
}

// seat puts each pod where choose says, and returns those for which it finds no node. Like the scheduler, it tries
// such a pod again once others have been placed, since it may have been waiting for one of them.
func (f *floor) seat(items []*item, choose func(*item) *bin) (stranded []*item) {
	const rounds = 4
	for range rounds {
		stranded = nil
		for _, it := range items {
			it.lift()
			f.placements++
			if to := choose(it); to != nil {
				it.put(to)
			} else {
				stranded = append(stranded, it)
			}
		}
		if len(stranded) == 0 || len(stranded) == len(items) || !slices.ContainsFunc(stranded, func(it *item) bool { return it.kind.rules.own }) {
			break
		}
		items = stranded
	}
	return stranded
}
