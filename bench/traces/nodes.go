package main

import (
	"context"
	"fmt"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/bench/internal/closedloop"
	"trimtab.dev/trimtab/bench/internal/peer"
	"trimtab.dev/trimtab/internal/backtest/document"
	"trimtab.dev/trimtab/internal/backtest/replay/nodes"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strategy"
)

// playOnNodes runs the closed loop under default VPA and under each pace.
func (c *comparison) playOnNodes(ctx context.Context, paces []v1alpha1.Pace, seeds int) (err error) {
	contenders := []nodes.Contender{nodes.Follower(peer.Default.Activate())}
	for _, pace := range paces {
		contenders = append(contenders, nodes.Operator(closedloop.Rules(pace, strategy.PaceOf(pace))))
	}
	c.onNodes, err = nodes.Run(ctx, c.name, c.trace, contenders, closedloop.Options(c.name, seeds))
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
