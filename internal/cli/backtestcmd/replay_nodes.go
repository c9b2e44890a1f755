package backtestcmd

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"trimtab.dev/trimtab/internal/backtest/document"
	"trimtab.dev/trimtab/internal/backtest/replay"
	"trimtab.dev/trimtab/internal/backtest/replay/nodes"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// These keep a slip of the finger from running for hours.
const mostSeeds, mostReplicas = 20, 100

// nodeFlags put the workloads of a replay on nodes.
type nodeFlags struct {
	cmd    *cobra.Command
	text   string
	size   size.Amounts
	length kit.Duration
	seeds  int
}

func (f *nodeFlags) add(cmd *cobra.Command) {
	f.cmd = cmd
	cmd.Flags().StringVar(&f.text, "node", "", "Backtest on nodes that an autoscaler keeps tight, each with this `CPU,MEMORY`, as in 16,64Gi")
	cmd.Flags().Var(&f.length, "for", "With --node, run only this long, with the workloads that last for all of it")
	cmd.Flags().IntVar(&f.seeds, "seeds", 1, "With --node, give the mean of this many runs")
}

func (f *nodeFlags) given() bool { return f.cmd.Flags().Changed("node") }

// check reads the node's size.
func (f *nodeFlags) check(replicas int) error {
	amounts := strings.Split(f.text, ",")
	switch changed := f.cmd.Flags().Changed; {
	case !f.given() && (changed("for") || changed("seeds")):
		return errors.New("--for and --seeds are for a replay on nodes: pass --node, as in --node 16,64Gi")
	case !f.given():
		return nil
	case changed("decisions") || changed("max-replicas"):
		return errors.New("--node goes with neither --decisions nor --max-replicas")
	case len(amounts) != len(size.Resources):
		return fmt.Errorf("--node takes CPU and memory, as in 16,64Gi, and not %q", f.text)
	case f.seeds < 1 || f.seeds > mostSeeds:
		return fmt.Errorf("--seeds can be 1 to %d", mostSeeds)
	case replicas > mostReplicas:
		return fmt.Errorf("with --node, --replicas can be %d at most", mostReplicas)
	case changed("for") && time.Duration(f.length) < nodes.Step:
		return fmt.Errorf("--for must be %s or more", reason.Span(nodes.Step))
	}
	for _, r := range size.Resources {
		quantity, err := size.ParseTotal(r, strings.TrimSpace(amounts[r]))
		if err != nil {
			return fmt.Errorf("--node: %w", err)
		}
		f.size[r] = r.Amount(&quantity)
	}
	return nil
}

func (c *replayCommand) playOnNodes(ctx context.Context, b *backtest, rules []*policy.Rules, settle time.Duration) error {
	length := time.Duration(c.nodes.length)
	if length != 0 && length <= settle {
		return kit.Hint(fmt.Errorf("--for ends the run within the first %s, which is not scored", reason.Span(settle)), "Pass a longer --for, or a shorter --skip.")
	}
	var contenders []nodes.Contender
	for _, r := range rules {
		contenders = append(contenders, nodes.Operator(r))
	}
	contenders = append(contenders, nodes.Follower(replay.Declared()))
	progress := newProgress(c.env, "Replaying", len(contenders)*c.nodes.seeds)
	summary, err := nodes.Run(ctx, b.source, b.trace, contenders, nodes.Options{
		Node: c.nodes.size, Replicas: c.replicas, Length: length, Settle: settle, Seeds: c.nodes.seeds, Progress: func() { progress.add(1) },
	})
	progress.end()
	if err != nil {
		return err
	}
	if summary.TooLarge > 0 {
		b.warnings = append(b.warnings, fmt.Sprintf("The pods of %s at times use more than a whole node, which no strategy can help.", kit.Count(summary.TooLarge, "workload")))
	}
	for _, warning := range b.warnings {
		c.env.Warnf("%s", warning)
	}
	lead := fmt.Sprintf("%s over %s, from %s, on nodes of %g CPU and %s.", kit.Count(summary.Workloads, "workload"),
		reason.Span(summary.To.Sub(summary.From)+nodes.Step), summary.Source, summary.NodeCPU, size.Memory.Text(c.nodes.size[size.Memory]))
	if settle > 0 {
		lead += fmt.Sprintf(" The first %s is not scored.", reason.Span(settle))
	}
	legend := nodes.Legend + b.declaredNote()
	switch *c.format {
	case kit.FormatJSON, kit.FormatYAML:
		return c.env.PrintData(*c.format, summary)
	case kit.FormatCSV:
		return summary.CSV().WriteCSV(c.env.Out)
	case kit.FormatHTML:
		section := document.Section{Heading: "Strategies", Text: legend, Table: summary.Table(), Charts: []*document.Chart{summary.Chart()}}
		return (&document.Page{Title: "Trimtab replay: on nodes", Lead: lead, Warnings: b.warnings, Sections: []document.Section{section}}).WriteHTML(c.env.Out)
	}
	c.env.Resultf("%s\n", wrap(lead))
	err = printTable(c.env, summary.Table())
	c.env.Resultf("\n%s", wrap(legend))
	return err
}
