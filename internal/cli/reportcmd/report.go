// Package reportcmd holds the command that judges a stretch of sizing.
package reportcmd

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/backtest/document"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/user/projectadmin"
	"trimtab.dev/trimtab/internal/user/report"
	"trimtab.dev/trimtab/internal/user/summary"
)

type command struct {
	env    *kit.Env
	format *kit.Format
	since  *time.Duration
	all    *bool
	prices v1alpha1.Prices
}

// NewReport returns the report command.
func NewReport(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Show what was freed, and how the pods fared before and since",
		Long: `Judge a pilot: show the requests that were freed and what they are worth, and compare kills,
restarts, evictions and time above the request before and since sizing began.

It covers every namespace that you may read, or the one in -n. The operator keeps 13 months
of daily totals. "Before" is the time in which it only watched a namespace, so it is not known
where sizing was on from the start.`,
		Example: `  # The last 30 days
  trimtab report

  # One namespace, as a page with charts
  trimtab report -n shop --since 90d -o html > shop.html

  # A row for each namespace and day, for a spreadsheet
  trimtab report --since 1y -o csv > days.csv`,
		Args: kit.Args(),
	}
	c := &command{env: env, all: kit.AllNamespacesFlag(cmd)}
	c.format = kit.OutputFlag(cmd, kit.FormatTable, kit.FormatWide, kit.FormatJSON, kit.FormatYAML, kit.FormatCSV, kit.FormatHTML)
	c.since = kit.DurationFlag(cmd, "since", 30*24*time.Hour, "How many days to cover, today too")
	cmd.Flags().StringVar(&c.prices.CoreMonth, "core-price", "", "The `price` of one CPU core for a month, in place of that in the settings")
	cmd.Flags().StringVar(&c.prices.GiBMonth, "gib-price", "", "The `price` of one GiB of memory for a month")
	cmd.Flags().StringVar(&c.prices.Currency, "currency", "USD", "The currency of those prices")
	cmd.RunE = c.run
	return cmd
}

var price = regexp.MustCompile(`^[0-9]{1,9}(\.[0-9]+)?$`)

func (c *command) run(cmd *cobra.Command, _ []string) error {
	days, err := report.Days(*c.since)
	if err != nil {
		return kit.UsageError(cmd, fmt.Errorf("--since: %w", err))
	}
	prices := &c.prices
	given := prices.CoreMonth+prices.GiBMonth != "" || cmd.Flags().Changed("currency")
	if given && (!price.MatchString(prices.CoreMonth) || !price.MatchString(prices.GiBMonth)) {
		return kit.UsageError(cmd, errors.New("give both --core-price and --gib-price, as numbers such as 23.5"))
	}
	cluster, err := c.env.Client()
	if err != nil {
		return err
	}
	tallies, partial, err := c.read(cmd.Context(), cluster)
	if err != nil {
		return err
	}
	if !given {
		settings, err := summary.Settings(cmd.Context(), cluster)
		if prices = nil; err != nil {
			return err
		} else if settings != nil {
			prices = settings.Spec.Prices
		}
	}
	r := report.New(tallies, days, prices, c.env.Now())
	if partial {
		r.Notes = append(r.Notes, "This covers only namespaces that you may read. If one is missing, name it with -n.")
	}
	return c.print(r)
}

// read falls back on the namespaces that the user may read, and then reports that it did.
func (c *command) read(ctx context.Context, cluster client.Client) (tallies []v1alpha1.Tally, partial bool, err error) {
	namespace := c.env.NamespaceFlag()
	if *c.all {
		namespace = ""
	}
	tallies, refusal := report.List(ctx, cluster, namespace)
	if kit.IsNotInstalled(refusal) {
		if _, err := summary.Settings(ctx, cluster); err == nil {
			return nil, false, kit.Hint(errors.New("this cluster's Trimtab keeps no daily totals"), "Upgrade it with 'trimtab install', or apply the chart's CRDs.")
		}
	}
	if refusal == nil && len(tallies) == 0 {
		return nil, false, c.env.CheckNamespace(ctx, namespace)
	}
	if namespace != "" || !apierrors.IsForbidden(refusal) {
		return tallies, false, refusal
	}
	for _, namespace := range c.candidates(ctx, cluster) {
		own, err := report.List(ctx, cluster, namespace)
		if err == nil {
			tallies, refusal = append(tallies, own...), nil
		} else if !apierrors.IsForbidden(err) {
			return nil, false, err
		}
	}
	return tallies, true, refusal
}

// candidates lists where the user may have rights, as far as they may find out.
func (c *command) candidates(ctx context.Context, cluster client.Client) []string {
	names := []string{c.env.Namespace()}
	var namespaces corev1.NamespaceList
	if cluster.List(ctx, &namespaces) == nil {
		for i := range namespaces.Items {
			names = append(names, namespaces.Items[i].Name)
		}
	} else if projects, err := projectadmin.List(ctx, cluster); err == nil {
		for i := range projects {
			for _, environment := range projects[i].Status.Environments {
				names = append(names, environment.Namespace)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func (c *command) print(r *report.Report) error {
	env := c.env
	switch {
	case c.format.IsData():
		return env.PrintData(*c.format, r)
	case *c.format == kit.FormatHTML:
		return r.Page().WriteHTML(env.Out)
	}
	if len(r.Namespaces) == 0 {
		env.Progressf("%s", report.Empty)
	}
	if *c.format == kit.FormatCSV || len(r.Namespaces) == 0 {
		for _, note := range r.Notes {
			env.Progressf("%s", note)
		}
		if *c.format == kit.FormatCSV {
			return r.Daily().WriteCSV(env.Out)
		}
		return nil
	}
	env.Resultf("%s", r.Lead())
	for _, note := range r.Notes {
		env.Resultf("%s", note)
	}
	if r.Sized() {
		env.Heading("Requests")
		for _, figure := range r.Figures() {
			env.Resultf("%s: %s %s.", figure.Label, figure.Value, figure.Note)
		}
		if r.Freed.Worth == nil {
			env.Resultf("To see what that is worth, pass --core-price and --gib-price, or set prices on the console's page Settings.")
		}
		env.Resultf("%s", report.FreedLegend)
	}
	env.Heading("Before and since")
	err := c.table(r.Comparison(), report.HealthLegend)
	if err == nil && len(r.Namespaces) > 1 {
		env.Heading("Namespaces")
		err = c.table(r.ByNamespace("->"), report.NamespaceLegend)
	}
	if err != nil || *c.format != kit.FormatWide {
		return err
	}
	env.Heading("Days")
	days := &document.Table{Header: []string{"Date", "Declared", "Reserved"}}
	for _, day := range r.Days {
		days.Add(day.Date, kit.Amounts(day.Declared.Size()), kit.Amounts(day.Reserved.Size()))
	}
	return c.table(days, "These are the means of all pods together.")
}

func (c *command) table(from *document.Table, legend string) error {
	header := make([]string, len(from.Header))
	for i, name := range from.Header {
		header[i] = strings.ToUpper(name)
	}
	table := c.env.Table(header...)
	for _, row := range from.Rows {
		cells := make([]any, len(row))
		for i := range row {
			cells[i] = row[i]
		}
		table.Row(cells...)
	}
	err := table.Print()
	c.env.Resultf("%s", legend)
	return err
}
