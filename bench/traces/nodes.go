package main

import (
	"context"
	"fmt"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/backtest/document"
	"trimtab.dev/trimtab/internal/backtest/replay/nodes"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/size"
)

const day = 24 * time.Hour

// clusters are the nodes and the length of the closed loop on the public traces. Any other trace runs whole on anyCluster.
var (
	clusters = map[string]nodes.Options{
		"google2011":    {Node: size.Amounts{16 * size.Core, 64 * size.Gi}, Length: 9 * day},
		"bitbrains-rnd": {Node: size.Amounts{32 * size.Core, 128 * size.Gi}, Length: 14 * day},
	}
	anyCluster = nodes.Options{Node: size.Amounts{16 * size.Core, 64 * size.Gi}}
)

// playOnNodes runs the closed loop under default VPA and under each pace.
func (c *comparison) playOnNodes(ctx context.Context, paces []v1alpha1.Pace, seeds int) (err error) {
	options, known := clusters[c.name]
	if !known {
		options = anyCluster
	}
	options.Settle, options.Seeds = settle, seeds
	contenders := []nodes.Contender{nodes.Follower(defaultVPA.activate())}
	for _, pace := range paces {
		spec := &v1alpha1.SizingPolicySpec{Strategy: v1alpha1.Strategy{Adaptive: v1alpha1.AdaptiveStrategy{Pace: pace}}}
		contenders = append(contenders, nodes.Operator(policy.NewRules("bench", spec)))
	}
	c.onNodes, err = nodes.Run(ctx, c.name, c.trace, contenders, options)
	return err
}

func (c *comparison) nodesSection() document.Section {
	s, table := c.onNodes, c.onNodes.Table()
	table.Header = append(table.Header, "OF VPA'S NODES")
	for i, result := range s.Strategies {
		table.Rows[i] = append(table.Rows[i], fmt.Sprintf("%.3f", result.Nodes/s.Strategies[0].Nodes))
	}
	return document.Section{
		Heading: fmt.Sprintf("%s: %d workloads on tight nodes of %g cores and %s", c.name, s.Workloads, s.NodeCPU, size.Memory.Text(s.NodeMemory)),
		Text:    nodes.Legend, Table: table, Charts: []*document.Chart{s.Chart()},
	}
}
