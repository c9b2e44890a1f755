package logcmd

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/user/summary"
	"trimtab.dev/trimtab/internal/user/troubleshoot"
)

// NewAlerts returns the alerts command.
func NewAlerts(env *kit.Env) *cobra.Command {
	var open bool
	once := func(p *printer, ctx context.Context, filter summary.LogFilter) error {
		if open {
			return p.open(ctx, filter)
		}
		if err := p.once(ctx, filter); err != nil || p.format.IsData() {
			return err
		}
		// A reader of the journal needs no right to list Sizings, so a failure only leaves out the note.
		if alerts, _ := p.openAlerts(ctx, filter); len(alerts) > 0 {
			env.Progressf("%s still open. Add --open to list only what is open.", kit.Count(len(alerts), "alert"))
		}
		return nil
	}
	cmd := withJournal(env, summary.LogFilter{Severity: v1alpha1.SeverityWarning, AlertsOnly: true}, once, &cobra.Command{
		Use:   "alerts [WORKLOAD]",
		Short: "Show the journal's alerts",
		Long: `Show the entries of the journal that count as alerts, oldest first.
With --open, show the alerts that are not resolved, however old, with the critical ones first.`,
		Example: `  # What needs a person now, everywhere
  trimtab alerts -A --open

  # Warnings and worse, everywhere
  trimtab alerts -A

  # Follow the critical ones
  trimtab alerts -A --severity critical -f`,
	})
	cmd.Flags().BoolVar(&open, "open", false, "Show only the alerts that are not resolved")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		for _, other := range []string{"follow", "since", "tail"} {
			if open && cmd.Flags().Changed(other) {
				return kit.UsageError(cmd, fmt.Errorf("--open lists all that is open now, so it does not go with --%s", other))
			}
		}
		return nil
	}
	return cmd
}

func (p *printer) openAlerts(ctx context.Context, filter summary.LogFilter) ([]summary.OpenAlert, error) {
	c, err := p.env.Client()
	if err != nil {
		return nil, err
	}
	sizings, err := summary.Sizings(ctx, c, p.env.Scope(p.all))
	if err != nil {
		return nil, err
	}
	var wanted []*v1alpha1.Sizing
	for i := range sizings {
		if filter.Workload == nil || filter.Workload.String() == sizings[i].Spec.Workload.String() {
			wanted = append(wanted, &sizings[i])
		}
	}
	return slices.DeleteFunc(summary.OpenAlerts(wanted), func(a summary.OpenAlert) bool { return !a.Severity.AtLeast(filter.Severity) }), nil
}

func (p *printer) open(ctx context.Context, filter summary.LogFilter) error {
	alerts, err := p.openAlerts(ctx, filter)
	switch {
	case err != nil:
		return err
	case p.format.IsData():
		return p.env.PrintData(p.format, alerts)
	case len(alerts) == 0 && p.all:
		p.env.Progressf("No open alerts.")
		return nil
	case len(alerts) == 0:
		p.env.NoteEmpty(ctx, "No open alerts")
		return nil
	}
	headers := []string{"SINCE", "SEVERITY", "WORKLOAD", "CONTAINER", "REASON", "MESSAGE"}
	if p.all {
		headers = slices.Insert(headers, 2, "NAMESPACE")
	}
	table := p.env.Table(headers...)
	for _, alert := range alerts {
		row := []any{reason.Moment(alert.Since.Time), severity(alert.Severity), alert.Workload, alert.Container, alert.Reason, alert.Message}
		if p.all {
			row = slices.Insert(row, 2, any(alert.Namespace))
		}
		table.Row(row...)
	}
	err = table.Print()
	p.env.Progressf("'trimtab troubleshoot %s' says what to do about the first.", troubleshoot.For(alerts[0].Reason).Anchor)
	return err
}
