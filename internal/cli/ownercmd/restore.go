package ownercmd

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/change"
	"trimtab.dev/trimtab/internal/user/summary"
)

// NewRestore returns the restore command.
func NewRestore(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "restore [WORKLOAD...]",
		Short: "Give pods their declared size back, and hold it",
		Long: `Hold workloads, a namespace or the cluster at the declared sizes until 'trimtab resume'.

Running pods get back, in place, what Trimtab took from them. What it added stays until a pod
is replaced. New pods get the declared size, and no kill is rescued. Owners' values still apply.

The command asks if on a terminal, sets the hold, and waits for the pods. It exits with 1 if a
pod still waits or the operator has not answered. The hold stays either way.`,
		Example: `  # One workload
  trimtab restore deploy/api -n shop

  # A namespace; 'trimtab restore shop' does the same
  trimtab restore -n shop

  # See what the whole cluster would get back
  trimtab restore -A --dry-run`,
		ValidArgsFunction: env.CompleteWorkload(),
	}
	flags := addScopeFlags(cmd)
	r := restorer{
		env: env, yes: kit.YesFlag(cmd), dryRun: kit.DryRunFlag(cmd), format: kit.OutputFlag(cmd),
		timeout: kit.DurationFlag(cmd, "timeout", 2*time.Minute, "How long to wait for the pods"),
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		scope, err := flags.scope(env, cmd, args)
		if err != nil {
			return err
		}
		return r.run(cmd.Context(), scope)
	}
	return cmd
}

type restorer struct {
	env         *kit.Env
	yes, dryRun *bool
	format      *kit.Format
	timeout     *time.Duration
}

// restored is the data form of restore.
type restored struct {
	Scope  change.Scope `json:"scope"`
	DryRun bool         `json:"dryRun,omitempty"`
	// Done is true if every pod is back.
	Done      bool              `json:"done"`
	Workloads []change.Progress `json:"workloads"`
	Warnings  []string          `json:"warnings"`
}

func (r restorer) run(ctx context.Context, scope change.Scope) error {
	c, err := r.env.Client()
	if err != nil {
		return err
	}
	plan, err := change.PlanRestore(ctx, c, scope)
	if err != nil {
		return err
	}
	for _, warning := range plan.Warnings {
		r.env.Warnf("%s", warning)
	}
	before := plan.Before(r.env.Now())
	question := fmt.Sprintf("Restore %s? Its pods get back up to %s.", scope, kit.Amounts(taken(before)))
	if err := r.env.Confirm(ctx, *r.yes || *r.dryRun || !r.env.Interactive, question); err != nil {
		return err
	}
	if err := plan.Apply(ctx, c, change.Options{DryRun: *r.dryRun}); err != nil {
		return err
	}
	result := restored{Scope: scope, DryRun: *r.dryRun, Workloads: []change.Progress{}, Warnings: plan.Warnings}
	if *r.dryRun {
		return r.printPlan(result, before)
	}
	r.env.Progressf("Holding %s at the declared sizes until '%s'. Waiting for the pods.", scope, scope.ResumeCommand())
	if result.Workloads, err = plan.Await(ctx, c, *r.timeout); err != nil {
		return err
	}
	result.Done = !slices.ContainsFunc(result.Workloads, func(p change.Progress) bool { return !p.Done() })
	if r.format.IsData() {
		err = r.env.PrintData(*r.format, result)
	} else {
		err = r.printProgress(result)
	}
	if err != nil {
		return err
	}
	return unfinished(result.Workloads)
}

// taken sums what pods reserve less than is declared. What was added is not taken off, since it stays.
func taken(rows []summary.Workload) (sum size.Amounts) {
	for i := range rows {
		sum = sum.Plus(rows[i].Saved.Size().Max(size.Amounts{}))
	}
	return sum
}

// table starts a table whose rows begin with a namespace, which only -A and -o wide show.
func (r restorer) table(scope change.Scope, headers ...string) (*kit.Table, func(...any)) {
	skip := 1
	if scope.IsCluster() || *r.format == kit.FormatWide {
		skip = 0
	}
	table := r.env.Table(append([]string{"NAMESPACE"}, headers...)[skip:]...)
	return table, func(cells ...any) { table.Row(cells[skip:]...) }
}

func (r restorer) printPlan(result restored, rows []summary.Workload) error {
	table, add := r.table(result.Scope, "WORKLOAD", "PODS", "CPU", "MEMORY")
	for i := range rows {
		w := &rows[i]
		result.Workloads = append(result.Workloads, change.Progress{Namespace: w.Namespace, Workload: w.Workload, Pods: w.Pods, Declared: w.PerPod.Declared, Now: w.PerPod.InForce})
		now := w.PerPod.InForce.Size()
		back := now.Max(w.PerPod.Declared.Size())
		add(w.Namespace, w.Workload, w.Pods, kit.Change(size.CPU, now[size.CPU], back[size.CPU]), kit.Change(size.Memory, now[size.Memory], back[size.Memory]))
	}
	if r.format.IsData() {
		return r.env.PrintData(*r.format, result)
	}
	if len(rows) > 0 {
		if err := table.Print(); err != nil {
			return err
		}
		r.env.Resultf("")
	}
	r.env.Resultf("Restoring %s would give pods back up to %s (dry run).", result.Scope, kit.Amounts(taken(rows)))
	return nil
}

func (r restorer) printProgress(result restored) error {
	if len(result.Workloads) == 0 {
		r.env.Resultf("No workload is known in %s, so there is nothing to give back.", result.Scope)
		return nil
	}
	workloads, addWorkload := r.table(result.Scope, "WORKLOAD", "PODS-BACK", "CPU", "MEMORY")
	waiting, addPod := r.table(result.Scope, "POD", "REASON", "MESSAGE")
	var pods, back, listed int
	for _, p := range result.Workloads {
		state := kit.Cell{Text: fmt.Sprintf("%d/%d", p.PodsBack, p.Pods), Style: kit.Green}
		if !p.Answered {
			state = kit.Cell{Text: "no answer", Style: kit.Red}
		} else if !p.Done() {
			state.Style = kit.Yellow
		}
		addWorkload(p.Namespace, p.Workload, state, beside(size.CPU, p), beside(size.Memory, p))
		for _, pod := range p.Waiting {
			addPod(p.Namespace, pod.Name, pod.Reason, pod.Message)
		}
		pods, back, listed = pods+int(p.Pods), back+int(p.PodsBack), listed+len(p.Waiting)
	}
	if err := workloads.Print(); err != nil {
		return err
	}
	if listed > 0 {
		r.env.Heading("Waiting")
		if err := waiting.Print(); err != nil {
			return err
		}
	}
	r.env.Resultf("\nBack: %d of %s.", back, kit.Count(pods, "pod"))
	return nil
}

// beside gives what a pod reserves now, and what is declared where that differs.
func beside(r size.Resource, p change.Progress) string {
	now, declared := p.Now.Size()[r], p.Declared.Size()[r]
	if now == declared {
		return kit.Amount(r, now)
	}
	return fmt.Sprintf("%s (declared %s)", kit.Amount(r, now), r.PairText(size.Pair{Request: declared}))
}

func unfinished(progress []change.Progress) error {
	var silent, waiting int
	for _, p := range progress {
		if p.Answered {
			waiting += int(p.Pods - p.PodsBack)
		} else {
			silent++
		}
	}
	switch {
	case silent > 0:
		return kit.Hint(fmt.Errorf("the operator has not answered for %s", kit.Count(silent, "workload")),
			"The hold stays, and applies once the operator runs. Check it with 'trimtab doctor'.")
	case waiting > 0:
		return kit.Hint(fmt.Errorf("still waiting for %s", kit.Count(waiting, "pod")),
			"The hold stays, and the operator goes on trying. A pod that is replaced gets the declared size.")
	default:
		return nil
	}
}
