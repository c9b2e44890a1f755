package nodecount

import (
	"cmp"
	"slices"

	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/capacity"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/summary"
)

// Report is a count, as `trimtab nodes -o json` prints it.
type Report struct {
	// Totals is nil if nothing could be counted. Pools is then empty.
	Totals *Totals `json:"totals,omitempty"`
	Pools  []Pool  `json:"pools"`
	// Nodes is ordered by pool and name.
	Nodes []Node `json:"nodes"`
	// Missing has one sentence for each thing that could not be read.
	Missing []string `json:"missing,omitempty"`
}

// Totals are the figures of one pool, or of all.
type Totals struct {
	Nodes int `json:"nodes"`
	// Needed is with every pod at Trimtab's size. It is above Nodes where the pods outgrow a pool.
	Needed int `json:"needed"`
	// RemovableNow is how many nodes can go before any pod has come down from its present request.
	RemovableNow int `json:"removableNow"`
	// SavedPerMonth is the price of the removable nodes, less that of any to be added.
	SavedPerMonth *summary.Money `json:"savedPerMonth,omitempty"`
}

// Pool is one node pool.
type Pool struct {
	Name string `json:"name"`
	Totals
	// BoundBy is the resource of which the needed nodes have the least to spare: cpu, memory, pods or another.
	BoundBy string `json:"boundBy,omitempty"`
	// HeldBy has the commonest hold first.
	HeldBy []Hold `json:"heldBy"`
	// Removable names nodes that can be drained together with those of the other pools.
	Removable []string `json:"removable"`
}

// Hold is one thing that keeps nodes.
type Hold struct {
	Message string   `json:"message"`
	Nodes   []string `json:"nodes"`
}

// State is what a count says of a node.
type State string

// The states of a node.
const (
	// Needed means that the other nodes lack the room for its pods.
	Needed State = "Needed"
	// Held means that something other than room keeps it.
	Held State = "Held"
	// Removable means that it can be drained now.
	Removable State = "Removable"
	// RemovableOnceSized means that it can be drained once the pods have Trimtab's sizes.
	RemovableOnceSized State = "RemovableOnceSized"
)

// Node is one node. Without the right to list every pod it has no Load.
type Node struct {
	Name        string          `json:"name"`
	Pool        string          `json:"pool"`
	Zone        string          `json:"zone,omitempty"`
	Cordoned    bool            `json:"cordoned,omitempty"`
	Allocatable summary.Amounts `json:"allocatable"`
	// Used is nil without a reading.
	Used *summary.Amounts `json:"used,omitempty"`
	// Hot is true if it uses more than 95% of its allocatable CPU or memory.
	Hot bool `json:"hot"`
	*Load
}

// Load is what a node's pods ask of it.
type Load struct {
	Pods      int             `json:"pods"`
	Requested summary.Amounts `json:"requested"`
	// AtPeak is the room that the count keeps for them.
	AtPeak summary.Amounts `json:"atPeak"`
	State  State           `json:"state"`
	HeldBy string          `json:"heldBy,omitempty"`
}

func amounts(a size.Amounts) summary.Amounts {
	return summary.Amounts{CPU: a[size.CPU], Memory: a[size.Memory]}
}

func newNode(n *capacity.Node) Node {
	return Node{Name: n.Name, Pool: n.Pool(), Zone: n.Zone(), Cordoned: n.Spec.Unschedulable, Allocatable: amounts(n.Allocatable)}
}

func uncounted(cluster *capacity.Cluster) *Report {
	report := &Report{Pools: []Pool{}}
	for _, n := range cluster.Nodes() {
		report.Nodes = append(report.Nodes, newNode(n))
	}
	slices.SortStableFunc(report.Nodes, func(a, b Node) int { return cmp.Compare(a.Pool, b.Pool) })
	return report
}

func newReport(pools []capacity.Pool, prices *v1alpha1.Prices) *Report {
	report := &Report{Totals: &Totals{}}
	var savedInAll size.Amounts
	for _, counted := range pools {
		pool := Pool{Name: counted.Name, BoundBy: string(counted.BoundBy), HeldBy: []Hold{}, Removable: []string{}}
		saved := size.Amounts{}.Minus(counted.Lacks)
		for _, v := range counted.Nodes {
			node := newNode(v.Node)
			node.Load = &Load{Pods: len(v.Pods), Requested: amounts(v.Requested), AtPeak: amounts(v.Needs), State: Needed, HeldBy: v.Hold}
			switch {
			case v.Removable:
				node.State, pool.Removable, saved = RemovableOnceSized, append(pool.Removable, v.Name), saved.Plus(v.Allocatable)
				if v.RemovableNow {
					node.State = Removable
					pool.RemovableNow++
				}
			case v.Hold != "":
				node.State = Held
				pool.hold(v.Name, v.Hold)
			}
			report.Nodes = append(report.Nodes, node)
		}
		slices.SortStableFunc(pool.HeldBy, func(a, b Hold) int { return len(b.Nodes) - len(a.Nodes) })
		pool.Nodes, pool.Needed, pool.SavedPerMonth = len(counted.Nodes), len(counted.Nodes)-len(pool.Removable)+counted.Lacking, summary.Price(saved, prices)
		t := report.Totals
		t.Nodes, t.Needed, t.RemovableNow = t.Nodes+pool.Nodes, t.Needed+pool.Needed, t.RemovableNow+pool.RemovableNow
		report.Pools, savedInAll = append(report.Pools, pool), savedInAll.Plus(saved)
	}
	report.Totals.SavedPerMonth = summary.Price(savedInAll, prices)
	return report
}

func (p *Pool) hold(node, message string) {
	i := slices.IndexFunc(p.HeldBy, func(h Hold) bool { return h.Message == message })
	if i < 0 {
		i, p.HeldBy = len(p.HeldBy), append(p.HeldBy, Hold{Message: message})
	}
	p.HeldBy[i].Nodes = append(p.HeldBy[i].Nodes, node)
}

func (r *Report) addUsage(readings []metricsv1beta1.NodeMetrics) {
	byName := map[string]size.Amounts{}
	for i := range readings {
		byName[readings[i].Name] = size.FromList(readings[i].Usage)
	}
	for i := range r.Nodes {
		n := &r.Nodes[i]
		if used, read := byName[n.Name]; read {
			n.Used = new(amounts(used))
			n.Hot = slices.ContainsFunc(size.Resources[:], n.IsHotIn)
		}
	}
}

// Hot counts the nodes that are.
func (r *Report) Hot() (hot int) {
	for i := range r.Nodes {
		if r.Nodes[i].Hot {
			hot++
		}
	}
	return hot
}

// IsHotIn reports whether the node uses nearly all that it has of a resource.
func (n *Node) IsHotIn(r size.Resource) bool {
	return n.Used != nil && float64(n.Used.Size()[r]) > capacity.HotShare*float64(n.Allocatable.Size()[r])
}
