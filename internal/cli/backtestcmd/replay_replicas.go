package backtestcmd

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/backtest/document"
	"trimtab.dev/trimtab/internal/backtest/replay"
	"trimtab.dev/trimtab/internal/backtest/replay/replicas"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/hpa"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/reason"
)

// autoscaleFlags put every workload of a replay under an autoscaler.
type autoscaleFlags struct {
	cmd                 *cobra.Command
	least, most, target int32
}

func (f *autoscaleFlags) add(cmd *cobra.Command) {
	f.cmd = cmd
	cmd.Flags().Int32Var(&f.most, "max-replicas", 0, "Backtest replicas and size together, under an autoscaler with this maximum")
	cmd.Flags().Int32Var(&f.least, "min-replicas", replay.DefaultReplicas, "That autoscaler's minimum")
	cmd.Flags().Int32Var(&f.target, "cpu-target", v1alpha1.DefaultCPUTarget, "That autoscaler's CPU target, in percent of the declared request")
}

func (f *autoscaleFlags) given() bool { return f.cmd.Flags().Changed("max-replicas") }

func (f *autoscaleFlags) settings() *v1alpha1.Autoscale {
	return &v1alpha1.Autoscale{Enabled: true, MinReplicas: &f.least, MaxReplicas: &f.most, CPUTarget: &f.target}
}

func (f *autoscaleFlags) check() error {
	switch changed := f.cmd.Flags().Changed; {
	case !f.given() && (changed("min-replicas") || changed("cpu-target")):
		return errors.New("an autoscaler needs a maximum: pass --max-replicas")
	case !f.given():
		return nil
	case changed("decisions"):
		return errors.New("--decisions gives the requests of the recorded pods, which --max-replicas replaces; pass one of them")
	case f.most > replicas.MostReplicas:
		return fmt.Errorf("--max-replicas can be %d at most", replicas.MostReplicas)
	}
	return hpa.Validate(f.settings())
}

func (c *replayCommand) playReplicas(ctx context.Context, b *backtest, rules []*policy.Rules, settle time.Duration) error {
	progress := newProgress(c.env, "Replaying", b.trace.Rows)
	summary, err := replicas.Run(ctx, b.source, b.trace, replicas.Options{
		Autoscale: *c.autoscale.settings(), Rules: rules, Replicas: c.replicas, Settle: settle, Progress: progress.add,
	})
	progress.end()
	if err != nil {
		return err
	}
	for _, warning := range b.warnings {
		c.env.Warnf("%s", warning)
	}
	lead := fmt.Sprintf("%s over %s, from %s, with %d to %d replicas at %d%% CPU.", kit.Count(len(summary.Strategies[0].Workloads), "workload"),
		reason.Span(summary.To.Sub(summary.From)), summary.Source, summary.MinReplicas, summary.MaxReplicas, summary.CPUTarget)
	if settle > 0 {
		lead += fmt.Sprintf(" The first %s of each is not scored.", reason.Span(settle))
	}
	legend, joint := replicas.Legend+b.declaredNote(), &summary.Strategies[1]
	switch *c.format {
	case kit.FormatJSON, kit.FormatYAML:
		return c.env.PrintData(*c.format, summary)
	case kit.FormatCSV:
		return summary.CSV().WriteCSV(c.env.Out)
	case kit.FormatHTML:
		return replicasPage(summary, lead, legend, b.warnings).WriteHTML(c.env.Out)
	}
	c.env.Resultf("%s\n", wrap(lead))
	if err = printTable(c.env, summary.Table()); err == nil && *c.format == kit.FormatWide {
		c.env.Heading("Under " + joint.Name)
		err = printTable(c.env, joint.Table())
	}
	c.env.Resultf("\n%s", wrap(legend))
	return err
}

func replicasPage(summary *replicas.Summary, lead, legend string, warnings []string) *document.Page {
	plain, joint := &summary.Strategies[0], &summary.Strategies[1]
	return &document.Page{
		Title: "Trimtab replay: replicas and size", Lead: lead, Warnings: warnings,
		Figures: []document.Figure{
			{Label: "CPU saved", Value: fmt.Sprintf("%.1f%%", joint.CPUSavedPercent), Note: "under " + joint.Name},
			{Label: "CPU short", Value: fmt.Sprintf("%.2f%%", joint.ShortPercent), Note: fmt.Sprintf("plain HPA %.2f%%", plain.ShortPercent)},
			{Label: "Mean replicas", Value: fmt.Sprintf("%.2f", joint.Replicas), Note: fmt.Sprintf("plain HPA %.2f", plain.Replicas)},
		},
		Sections: []document.Section{
			{Heading: "Strategies", Text: legend, Table: summary.Table()},
			{Heading: "The busiest workloads", Text: "Times are in UTC.", Charts: summary.Charts()},
			{Heading: "Under " + joint.Name, Table: joint.Table()},
		},
	}
}
