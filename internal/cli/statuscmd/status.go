// Package statuscmd holds the commands that show sizes, and why they are what they are.
package statuscmd

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/change"
	"trimtab.dev/trimtab/internal/user/summary"
)

// NewStatus returns the status command.
func NewStatus(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status [WORKLOAD...]",
		Short: "Show each workload's declared, present and recommended size",
		Long: `Show what one pod of each workload requests: as its template declares, as the pods have
it now (in force), and as Auto mode would size it at today's usage, with every guard.

Freed requests are summed over all pods, less the requests that had to grow. They save money
only when nodes are removed, which 'trimtab nodes' counts.`,
		Example: `  # One namespace
  trimtab status -n shop

  # Where most CPU could still be freed
  trimtab status -A --sort-by cpu

  # With usage, freed requests, policies and messages
  trimtab status -o wide

  # Cost now and under Auto mode, for each team
  trimtab status -A --group-by label:team -o csv`,
		ValidArgsFunction: env.CompleteWorkload(),
	}
	all, order := kit.AllNamespacesFlag(cmd), "name"
	format := kit.OutputFlag(cmd, kit.FormatTable, kit.FormatWide, kit.FormatJSON, kit.FormatYAML, kit.FormatCSV)
	var groups grouping
	groups.selector, groups.by = kit.GroupFlags(cmd)
	kit.ChoiceFlag(cmd, &order, "sort-by", "", "Order by name, or by what could still be freed", "name", "cpu", "memory")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		sizings, settings, err := load(cmd.Context(), env, *all, args)
		if err != nil {
			return err
		}
		if sizings, err = groups.pick(cmd.Context(), env, *all, sizings, settings); err != nil {
			return err
		}
		view := summary.New(sizings, settings, env.Now())
		for _, r := range size.Resources {
			if order == string(r.Name()) {
				slices.SortStableFunc(view.Workloads, func(a, b summary.Workload) int { return cmp.Compare(b.Possible.Size()[r], a.Possible.Size()[r]) })
			}
		}
		warnOfCluster(env, settings)
		switch {
		case format.IsData():
			return env.PrintData(*format, grouped{view, groups.groups(view)})
		case *format == kit.FormatCSV:
			return groups.csv(view).WriteCSV(env.Out)
		case len(view.Workloads) == 0 && *all:
			env.Progressf("No workload is known yet. 'trimtab doctor' checks the installation.")
		case len(view.Workloads) == 0:
			env.NoteEmpty(cmd.Context(), "No workload is known")
		default:
			if err := printStatus(env, view, *all, *format == kit.FormatWide); err != nil {
				return err
			}
			return groups.print(env, view)
		}
		return nil
	}
	return cmd
}

func load(ctx context.Context, env *kit.Env, all bool, args []string) ([]v1alpha1.Sizing, *v1alpha1.Settings, error) {
	c, err := env.Client()
	if err != nil {
		return nil, nil, err
	}
	sizings, err := env.Sizings(ctx, all, args)
	if err != nil {
		return nil, nil, err
	}
	settings, err := summary.Settings(ctx, c)
	return sizings, settings, err
}

// warnOfCluster says what holds for every workload.
func warnOfCluster(env *kit.Env, settings *v1alpha1.Settings) {
	if settings == nil {
		return
	}
	if settings.Spec.Tuning == v1alpha1.TuningExpert {
		env.Warnf("tuning is set to expert, so nothing changes automatically; 'trimtab tuning auto' switches back.")
	}
	if settings.Spec.Restored {
		env.Warnf("%s", change.StillHeld(change.Scope{}))
	}
	for _, condition := range settings.Status.Conditions {
		concernsSizing := condition.Type == v1alpha1.ConditionInPlaceResize || condition.Type == v1alpha1.ConditionMetricsAvailable
		if concernsSizing && condition.Status == metav1.ConditionFalse {
			env.Warnf("%s", kit.Plain(condition.Message))
		}
	}
}

func printStatus(env *kit.Env, view summary.Overview, all, wide bool) error {
	headers := []string{"WORKLOAD", "MODE", "PODS"}
	if all {
		headers = slices.Insert(headers, 0, "NAMESPACE")
	}
	above := make([]string, len(headers))
	for _, r := range size.Resources {
		columns := []string{"DECLARED", "IN-FORCE", "RECOMMENDED"}
		if wide {
			columns = append(columns, "USED", "FREED")
		}
		headers = append(headers, columns...)
		above = append(append(above, strings.ToUpper(r.String())), make([]string, len(columns)-1)...)
	}
	headers = append(headers, "STATUS")
	if wide {
		headers = append(headers, "POLICY", "MESSAGE")
	}
	table := env.Table(above...)
	table.Header(headers...)
	for i := range view.Workloads {
		table.Row(statusRow(&view.Workloads[i], all, wide)...)
	}
	if err := table.Print(); err != nil {
		return err
	}
	printTotals(env, view.Totals)
	noteVariants(env, view.Workloads)
	return nil
}

// noteVariants says that some rows show a size that no pod may have.
func noteVariants(env *kit.Env, workloads []summary.Workload) {
	varied := slices.DeleteFunc(slices.Clone(workloads), func(w summary.Workload) bool { return len(w.Variants) == 0 })
	if len(varied) == 0 {
		return
	}
	which := varied[0].Workload.String()
	if len(varied) > 1 {
		which += " and " + kit.Count(len(varied)-1, "other workload")
	}
	env.Progressf("The pods of %s differ in size, so the mean is shown. 'trimtab explain' shows each variant.", which)
}

func statusRow(w *summary.Workload, all, wide bool) []any {
	row := []any{w.Workload, mode(w), w.Pods}
	if all {
		row = slices.Insert(row, 0, any(w.Namespace))
	}
	for _, r := range size.Resources {
		pod := w.PerPod
		row = append(row, kit.Amount(r, pod.Declared.Size()[r]), kit.Amount(r, pod.InForce.Size()[r]), kit.Amount(r, pod.Recommended.Size()[r]))
		if wide {
			row = append(row, kit.Amount(r, pod.Used.Size()[r]), kit.Amount(r, w.Saved.Size()[r]))
		}
	}
	state := kit.Cell{Text: w.Reason}
	message := w.Message
	if c := w.Concern; c != nil {
		state, message = kit.Cell{Text: c.Reason, Style: kit.Yellow}, c.Message
		if c.Severity == v1alpha1.SeverityCritical {
			state.Style = kit.Red
		}
	}
	if row = append(row, state); wide {
		row = append(row, w.Policy, message)
	}
	return row
}

func mode(w *summary.Workload) string {
	switch {
	case w.Gone:
		return "Deleted"
	case w.Standing != "":
		return string(w.Standing)
	case w.PausedUntil != nil:
		return "Paused"
	default:
		return string(w.Mode)
	}
}

func printTotals(env *kit.Env, totals summary.Totals) {
	env.Resultf("\n%s, %s.", kit.Count(totals.Workloads, "workload"), kit.Count(totals.Pods, "pod"))
	env.Resultf("Requests freed:   %s", savings(totals.Saved, totals.Declared, totals.SavedPerMonth))
	env.Resultf("Still possible:   %s", savings(totals.Possible, totals.Declared, totals.PossiblePerMonth))
	if totals.PodsWaiting > 0 {
		env.Resultf("Waiting:          %s; 'trimtab explain WORKLOAD' says why", waiting(totals.PodsWaiting, totals.Savings))
	}
	if totals.Relax != (summary.Amounts{}) {
		env.Resultf("Relax would add:  %s; see 'trimtab set --guaranteed relax'", savings(totals.Relax, totals.Declared, totals.RelaxPerMonth))
	}
	if totals.Attention > 0 {
		env.Resultf("Needs attention:  %s; see 'trimtab explain WORKLOAD'", kit.Count(totals.Attention, "workload"))
	}
}

// waiting tells of the pods that lack their size, with the savings that they have yet to bring.
func waiting(pods int, s summary.Savings) string {
	if s.Waiting == (summary.Amounts{}) {
		return kit.Count(pods, "pod")
	}
	if amounts := s.Waiting.Size(); amounts[size.CPU] <= 0 && amounts[size.Memory] <= 0 {
		return fmt.Sprintf("%s, to reserve more: %s", kit.Count(pods, "pod"), kit.Amounts(size.Amounts{-amounts[size.CPU], -amounts[size.Memory]}))
	}
	return fmt.Sprintf("%s, to free %s", kit.Count(pods, "pod"), kit.Freed(s.Waiting.Size(), s.WaitingPerMonth))
}

// savings gives amounts with their share of what is declared.
func savings(saved, declared summary.Amounts, money *summary.Money) string {
	var parts []string
	for _, r := range size.Resources {
		parts = append(parts, saving(r, saved.Size()[r], declared.Size()[r]))
	}
	if money != nil && money.Amount < 0 {
		parts = append(parts, summary.Money{Amount: -money.Amount, Currency: money.Currency}.String()+" a month more")
	} else if money != nil {
		parts = append(parts, money.String()+" a month")
	}
	return strings.Join(parts, ", ")
}

// saving words a negative one as the growth that it is.
func saving(r size.Resource, saved, declared int64) string {
	switch {
	case saved < 0 && declared > 0:
		return fmt.Sprintf("%s none (%s more, +%d%%)", r, r.Text(-saved), summary.Percent(saved, declared))
	case saved < 0:
		return fmt.Sprintf("%s none (%s more)", r, r.Text(-saved))
	case saved > 0 && declared > 0:
		return fmt.Sprintf("%s %s (%d%%)", r, r.Text(saved), summary.Percent(saved, declared))
	default:
		return fmt.Sprintf("%s %s", r, r.Text(saved))
	}
}
