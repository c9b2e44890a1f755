// Package logcmd holds the commands that read the journal.
package logcmd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/change"
	"trimtab.dev/trimtab/internal/user/summary"
)

const defaultTail = 50

// NewLog returns the log command.
func NewLog(env *kit.Env) *cobra.Command {
	return withJournal(env, summary.LogFilter{Severity: v1alpha1.SeverityInfo}, (*printer).once, &cobra.Command{
		Use:   "log [WORKLOAD]",
		Short: "Show what Trimtab changed, and why",
		Long: `Show the journal, oldest first: each resize, rescue, replacement and alert, with its reason.
Each namespace keeps its newest 100 entries of each severity, and those of alerts that are still open.`,
		Example: `  # The newest 50 entries of a namespace
  trimtab log -n shop

  # Follow one workload
  trimtab log deploy/api -f

  # The last hour everywhere, as data
  trimtab log -A --since 1h --tail 0 -o json`,
	})
}

// withJournal gives a command the flags and the behaviour of log. The filter holds the defaults,
// and once prints the result unless the command follows.
func withJournal(env *kit.Env, filter summary.LogFilter, once func(*printer, context.Context, summary.LogFilter) error, cmd *cobra.Command) *cobra.Command {
	cmd.Args, cmd.ValidArgsFunction = kit.Args("[WORKLOAD]"), env.CompleteWorkload()
	all, format := kit.AllNamespacesFlag(cmd), kit.OutputFlag(cmd)
	follow := cmd.Flags().BoolP("follow", "f", false, "Go on printing new entries; JSON is then one entry a line")
	since := kit.DurationFlag(cmd, "since", 0, "Show only entries younger than this, such as 30m or 2d")
	cmd.Flags().IntVar(&filter.Limit, "tail", defaultTail, "How many of the newest entries to show; 0 shows all")
	kit.ChoiceFlag(cmd, &filter.Severity, "severity", "", "Lowest severity to show", v1alpha1.SeverityInfo, v1alpha1.SeverityWarning, v1alpha1.SeverityCritical)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if filter.Limit < 0 {
			return kit.UsageError(cmd, errors.New("--tail cannot be negative"))
		}
		if *since > 0 {
			filter.Since = env.Now().Add(-*since)
		}
		if len(args) > 0 {
			workload, err := env.Workload(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			if err := checkKnown(cmd.Context(), env, workload, *all); err != nil {
				return err
			}
			filter.Workload = &workload
		}
		p := &printer{env: env, format: *format, all: *all}
		if *follow {
			return p.follow(cmd.Context(), filter)
		}
		return once(p, cmd.Context(), filter)
	}
	return cmd
}

// checkKnown tells a mistyped name from a workload that has no entries. One that is gone is known while its records last.
func checkKnown(ctx context.Context, env *kit.Env, workload v1alpha1.WorkloadReference, all bool) error {
	c, err := env.Client()
	if err != nil {
		return err
	}
	missing := fmt.Errorf("no %s is known in any namespace", workload)
	if !all {
		if _, missing = change.ReadTemplate(ctx, c, change.Target{Namespace: env.Namespace(), Workload: workload}); !apierrors.IsNotFound(missing) {
			return nil
		}
	}
	if entries, err := summary.Log(ctx, c, env.Scope(all), summary.LogFilter{Workload: &workload}); err != nil || len(entries) > 0 {
		return err
	}
	// A reader of the journal needs no right to list Sizings.
	sizings, _ := summary.Sizings(ctx, c, env.Scope(all))
	if slices.ContainsFunc(sizings, func(s v1alpha1.Sizing) bool { return s.Spec.Workload.Is(workload) }) {
		return nil
	}
	return kit.Hint(missing, "'trimtab status -A' lists the workloads.")
}

type printer struct {
	env    *kit.Env
	format kit.Format
	all    bool
	table  *kit.Table
}

func (p *printer) once(ctx context.Context, filter summary.LogFilter) error {
	c, err := p.env.Client()
	if err != nil {
		return err
	}
	entries, err := summary.Log(ctx, c, p.env.Scope(p.all), filter)
	if err != nil {
		return err
	}
	slices.Reverse(entries)
	switch {
	case p.format.IsData():
		return p.env.PrintData(p.format, entries)
	case len(entries) == 0 && p.all:
		p.env.Progressf("No entries.")
	case len(entries) == 0:
		p.env.NoteEmpty(ctx, "No entries")
	}
	return p.print(entries)
}

// print writes entries as part of a stream.
func (p *printer) print(entries []summary.Entry) error {
	for i := range entries {
		if err := p.add(&entries[i]); err != nil {
			return err
		}
	}
	if p.table == nil {
		return nil
	}
	return p.table.Print()
}

func (p *printer) add(entry *summary.Entry) error {
	switch p.format {
	case kit.FormatJSON:
		return json.NewEncoder(p.env.Out).Encode(entry)
	case kit.FormatYAML:
		p.env.Resultf("---")
		return p.env.PrintData(p.format, entry)
	}
	headers := []string{"TIME", "SEVERITY", "WORKLOAD", "CONTAINER", "ACTION", "CHANGE", "REASON", "MESSAGE"}
	row := []any{reason.Moment(entry.Time.Time), severity(entry.Severity), entry.Workload, entry.Container, entry.Action, describeChange(entry), entry.Reason, entry.Message}
	if p.format == kit.FormatWide {
		headers, row = slices.Insert(headers, 3, "POD"), slices.Insert(row, 3, any(entry.Pod))
	}
	if p.all {
		headers, row = slices.Insert(headers, 2, "NAMESPACE"), slices.Insert(row, 2, any(entry.Namespace))
	}
	if p.table == nil {
		p.table = p.env.Table(headers...)
	}
	p.table.Row(row...)
	return nil
}

func severity(s v1alpha1.Severity) kit.Cell {
	styles := map[v1alpha1.Severity]kit.Style{v1alpha1.SeverityWarning: kit.Yellow, v1alpha1.SeverityCritical: kit.Red}
	return kit.Cell{Text: string(s), Style: styles[s]}
}

func describeChange(entry *summary.Entry) string {
	for _, r := range size.Resources {
		if from, to := r.FromValues(entry.From), r.FromValues(entry.To); string(entry.Resource) == string(r.Name()) && from != to && !to.IsZero() {
			return fmt.Sprintf("%s %s -> %s", r, r.PairText(from), r.PairText(to))
		}
	}
	return ""
}
