package twin

import (
	"slices"
	"time"

	"trimtab.dev/trimtab/internal/engine/size"
)

var (
	// nodeSize is the allocatable size of every node but a small one.
	nodeSize  = size.Amounts{16 * size.Core, 64 * size.Gi}
	smallNode = size.Amounts{size.Core, size.Gi}
)

// nodeAutoscaler adds a node for a pod that has none.
type nodeAutoscaler string

const (
	addsNodes nodeAutoscaler = "adds nodes"
	// exhausted looks like one that works, but its node group is at its maximum.
	exhausted nodeAutoscaler = "is at its maximum"
)

// fleet is what the nodes of both clusters have in common.
type fleet struct {
	// room is what others' pods leave of the first node. Zero is all of it.
	room    size.Amounts
	wasFull bool
	// busy is the share of the first node that others' pods use.
	busy size.Usage
	// second is the size of the second node. Zero is none.
	second     size.Amounts
	autoscaler nodeAutoscaler
	// unmeasured is true if the metrics API has no readings of nodes.
	unmeasured bool
}

type node struct {
	name        string
	allocatable size.Amounts
	// hotAt is the last check at which it used more than 95% of a resource.
	hotAt time.Time
}

func (w *world) drawFleet() {
	w.second, w.unmeasured = pick(w, size.Amounts{}, smallNode, nodeSize, nodeSize), w.oneIn(6)
	w.autoscaler = pick(w, "", "", "", "", addsNodes, exhausted)
	w.note(nil, "a second node of %v; node autoscaler %q; nodes unmeasured %t", w.second, w.autoscaler, w.unmeasured)
	for _, c := range []*cluster{w.here, w.twin} {
		if c.nodes = []*node{{name: "first", allocatable: nodeSize}}; w.second != (size.Amounts{}) {
			c.nodes = append(c.nodes, &node{name: "second", allocatable: w.second})
		}
	}
}

// others is what the pods of other namespaces request on a node.
func (c *cluster) others(n *node) size.Amounts {
	if n != c.nodes[0] || c.room == (size.Amounts{}) {
		return size.Amounts{}
	}
	return n.allocatable.Minus(c.room)
}

// requested adds up a node's pods, each at the given size.
func (c *cluster) requested(n *node, of func(*pod) size.Size) size.Amounts {
	return c.sum(func(p *pod) size.Size {
		if p.node != n {
			return size.Size{}
		}
		return of(p)
	}).Requests()
}

// granted is what the kubelet counts for a pod. The scheduler counts what it holds.
func (p *pod) granted() size.Size { return p.actual.total() }

// lacking marks the resources of which a node does not have so much more.
func (c *cluster) lacking(n *node, of func(*pod) size.Size, more size.Amounts) (lacks [len(size.Resources)]bool) {
	free := n.allocatable.Minus(c.others(n)).Minus(c.requested(n, of))
	for r := range more {
		lacks[r] = more[r] > 0 && more[r] > free[r]
	}
	return lacks
}

func (c *cluster) fits(n *node, of func(*pod) size.Size, requests size.Amounts) bool {
	return c.lacking(n, of, requests) == [len(size.Resources)]bool{}
}

// schedule packs pods onto the fuller node, which is the hardest case for a pod that is to move off one.
func (c *cluster) schedule(d *deployment, p *pod) bool {
	var lacks [len(size.Resources)]bool
	fullest := -1.0
	for _, n := range c.nodes {
		short := c.lacking(n, (*pod).held, p.spec.total().Requests())
		lacks[size.CPU], lacks[size.Memory] = lacks[size.CPU] || short[size.CPU], lacks[size.Memory] || short[size.Memory]
		full := float64(c.others(n).Plus(c.requested(n, (*pod).held))[size.CPU]) / float64(n.allocatable[size.CPU])
		if !slices.Contains(short[:], true) && full > fullest {
			p.node, fullest = n, full
		}
	}
	if p.node == nil {
		if lacks != p.lacks {
			p.lacks = lacks
			c.log(d, "%s finds no node", p.name)
			c.touch(d)
		}
		if c.autoscaler == addsNodes && c.due(p.createdAt.Add(3*check/2)) && c.nodes[len(c.nodes)-1].name != "added" {
			c.log(d, "the autoscaler adds a node")
			c.nodes = append(c.nodes, &node{name: "added", allocatable: nodeSize})
			c.touch(d)
		}
		return false
	}
	p.scheduledAt, p.lacks, p.cgroup = c.now, [len(size.Resources)]bool{}, d.podLimit(p.spec)
	if p.node != c.nodes[0] || p.scheduledAt.Sub(p.createdAt) > tick {
		c.log(d, "%s gets the %s node", p.name, p.node.name)
	}
	c.touch(d)
	return true
}

// used is what a whole node uses.
func (c *cluster) used(n *node) (used size.Usage) {
	for _, d := range c.deployments {
		for _, p := range d.pods {
			for i := 0; p.node == n && i < len(d.containers); i++ {
				own := c.usage(d, p, i)
				used[size.CPU], used[size.Memory] = used[size.CPU]+own[size.CPU], used[size.Memory]+own[size.Memory]
			}
		}
	}
	for r, most := range n.allocatable {
		if n == c.nodes[0] {
			used[r] += c.busy[r] * float64(most)
		}
		used[r] = min(used[r], float64(most))
	}
	return used
}

func (c *cluster) noteHeat() {
	for _, n := range c.nodes {
		for r, used := range c.used(n) {
			if used > 0.95*float64(n.allocatable[r]) {
				n.hotAt = c.now
			}
		}
	}
}
