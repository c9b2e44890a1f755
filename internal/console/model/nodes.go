package model

import (
	"context"
	"slices"
	"strings"
	"time"

	"trimtab.dev/trimtab/internal/user/nodecount"
)

// The Nodes page is there for the count, and waits for it. The overview does not.
const nodesWait, overviewWait = 2 * time.Second, 100 * time.Millisecond

// NodeQuery picks nodes.
type NodeQuery struct {
	Search, Pool string
	// State is hot, removable, held or empty.
	State string
	Paging
}

// Pools is a count without its nodes.
type Pools struct {
	// Counting is true, and the rest empty, until the first count is ready.
	Counting bool              `json:"counting,omitempty"`
	Totals   *nodecount.Totals `json:"totals,omitempty"`
	Pools    []nodecount.Pool  `json:"pools"`
	Hot      int               `json:"hot"`
	// Missing has one sentence for each thing that could not be read.
	Missing []string `json:"missing,omitempty"`
}

// Nodes is the pools, and one page of the nodes that match, with the hot ones first.
type Nodes struct {
	Pools
	Nodes []nodecount.Node `json:"nodes"`
	Paging
	// PoolNames is also there for a user who may not see the pods.
	PoolNames []string `json:"-"`
	// Measured is true if any node has a reading.
	Measured bool `json:"-"`
}

func (r *Reader) count(ctx context.Context, wait time.Duration) (Pools, []nodecount.Node, error) {
	spec, err := r.SettingsSpec(ctx)
	if err != nil {
		return Pools{}, nil, err
	}
	report, err := r.Viewer.Nodes(ctx, spec.Prices, wait)
	if err != nil || report == nil {
		return Pools{Counting: err == nil, Pools: []nodecount.Pool{}}, nil, err
	}
	return Pools{Totals: report.Totals, Pools: report.Pools, Hot: report.Hot(), Missing: report.Missing}, report.Nodes, nil
}

// pools is for the overview, which shows all else if the count fails.
func (r *Reader) pools(ctx context.Context, wait time.Duration) *Pools {
	pools, _, err := r.count(ctx, wait)
	if err != nil {
		pools.Missing = []string{"The nodes could not be counted: " + err.Error() + "."}
	}
	return &pools
}

// Nodes counts the cluster's nodes.
func (r *Reader) Nodes(ctx context.Context, q NodeQuery) (Nodes, error) {
	pools, all, err := r.count(ctx, nodesWait)
	list := Nodes{Pools: pools}
	hot, others := []nodecount.Node{}, []nodecount.Node{}
	for _, n := range all {
		list.PoolNames, list.Measured = append(list.PoolNames, n.Pool), list.Measured || n.Used != nil
		switch {
		case !q.matches(&n):
		case n.Hot:
			hot = append(hot, n)
		default:
			others = append(others, n)
		}
	}
	list.PoolNames = slices.Compact(list.PoolNames)
	list.Nodes, list.Paging = cut(append(hot, others...), q.Paging)
	return list, err
}

func (q *NodeQuery) matches(n *nodecount.Node) bool {
	var load nodecount.Load
	if n.Load != nil {
		load = *n.Load
	}
	text := strings.ToLower(strings.Join([]string{n.Name, n.Pool, n.Zone, load.HeldBy}, " "))
	if slices.ContainsFunc(strings.Fields(strings.ToLower(q.Search)), func(word string) bool { return !strings.Contains(text, word) }) || q.Pool != "" && q.Pool != n.Pool {
		return false
	}
	switch q.State {
	case "hot":
		return n.Hot
	case "held":
		return load.State == nodecount.Held
	case "removable":
		return load.State == nodecount.Removable || load.State == nodecount.RemovableOnceSized
	default:
		return true
	}
}
