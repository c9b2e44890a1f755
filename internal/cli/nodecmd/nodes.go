// Package nodecmd holds the command that counts savings in nodes.
package nodecmd

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/nodecount"
	"trimtab.dev/trimtab/internal/user/summary"
)

// NewNodes returns the nodes command.
func NewNodes(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "nodes [POOL|NODE...]",
		Short: "Show how many nodes each pool needs, and what keeps the others",
		Long: `Show how many nodes each pool needs, what that does to the bill, and what keeps a node
from being removed. Each pod counts at its daily peak, and never below the request that
Trimtab would give it. Trimtab removes no node: a node autoscaler or a person does.

With -o wide, or with the name of a pool or a node, it also shows each node. It reads the
nodes and the pods of every namespace, with your rights.`,
		Example: `  # One line for each pool
  trimtab nodes

  # What each node of one pool requests and uses, and what holds it
  trimtab nodes general

  # The nodes that can be drained now
  trimtab nodes -o json | jq -r '.nodes[] | select(.state == "Removable") | .name'`,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	format := kit.OutputFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		c, err := env.Client()
		if err != nil {
			return err
		}
		settings, err := summary.Settings(cmd.Context(), c)
		if err != nil {
			return err
		}
		var prices *v1alpha1.Prices
		if settings != nil {
			prices = settings.Spec.Prices
		}
		report, err := nodecount.Read(cmd.Context(), c, prices)
		if err != nil {
			return err
		}
		for _, line := range report.Missing {
			env.Warnf("%s", line)
		}
		if err := narrow(report, names); err != nil {
			return err
		}
		if format.IsData() {
			return env.PrintData(*format, report)
		}
		return show(env, report, *format == kit.FormatWide || len(names) > 0)
	}
	return cmd
}

// narrow keeps the named pools and nodes, and the pools of those nodes. The totals stay those of the cluster.
func narrow(report *nodecount.Report, names []string) error {
	if len(names) == 0 || len(report.Nodes) == 0 {
		return nil
	}
	for _, name := range names {
		if !slices.ContainsFunc(report.Nodes, func(n nodecount.Node) bool { return n.Name == name || n.Pool == name }) {
			return fmt.Errorf("no pool or node is named %q; 'trimtab nodes -o wide' lists them", name)
		}
	}
	report.Nodes = slices.DeleteFunc(report.Nodes, func(n nodecount.Node) bool { return !slices.Contains(names, n.Name) && !slices.Contains(names, n.Pool) })
	report.Pools = slices.DeleteFunc(report.Pools, func(p nodecount.Pool) bool {
		return !slices.ContainsFunc(report.Nodes, func(n nodecount.Node) bool { return n.Pool == p.Name })
	})
	return nil
}

func show(env *kit.Env, report *nodecount.Report, eachNode bool) error {
	switch {
	case len(report.Nodes) == 0:
		if len(report.Missing) == 0 {
			env.Progressf("The cluster has no nodes to count.")
		}
		return nil
	case report.Totals == nil:
		return printNodes(env, report.Nodes)
	case eachNode:
		if err := printNodes(env, report.Nodes); err != nil {
			return err
		}
		env.Resultf("")
	}
	header, rows := nodecount.Table(report.Pools)
	table := env.Table(header...)
	for _, row := range rows {
		cells := make([]any, len(row))
		for i := range row {
			cells[i] = row[i]
		}
		table.Row(cells...)
	}
	if err := table.Print(); err != nil {
		return err
	}
	env.Resultf("\n%s", nodecount.Conclusion(report.Pools))
	if hot := report.Hot(); hot > 0 && !eachNode {
		env.Resultf("Hot now: %s; see 'trimtab nodes -o wide'.", kit.Count(hot, "node"))
	}
	return nil
}

func printNodes(env *kit.Env, nodes []nodecount.Node) error {
	table := env.Table("", "", "", "CPU", "", "", "", "MEMORY")
	table.Header("NODE", "POOL", "PODS", "HAS", "REQUESTED", "USED", "AT PEAK", "HAS", "REQUESTED", "USED", "AT PEAK", "STATUS", "HELD BY")
	for _, n := range nodes {
		var requested, atPeak *summary.Amounts
		var pods, heldBy string
		status := kit.Cell{Text: kit.None}
		if n.Load != nil {
			requested, atPeak, pods, heldBy, status.Text = &n.Requested, &n.AtPeak, strconv.Itoa(n.Pods), n.HeldBy, string(n.State)
		}
		if n.Hot {
			status = kit.Cell{Text: "Hot", Style: kit.Red}
			if n.Load != nil {
				status.Text += "," + string(n.State)
			}
		}
		row := []any{n.Name, n.Pool, pods}
		for _, r := range size.Resources {
			has := n.Allocatable.Size()[r]
			row = append(row, kit.Amount(r, r.Floor(has)), percent(r, requested, has), percent(r, n.Used, has), percent(r, atPeak, has))
		}
		table.Row(append(row, status, heldBy)...)
	}
	return table.Print()
}

func percent(r size.Resource, part *summary.Amounts, whole int64) string {
	if part == nil || whole == 0 {
		return kit.None
	}
	return fmt.Sprintf("%.0f%%", 100*float64(part.Size()[r])/float64(whole))
}
