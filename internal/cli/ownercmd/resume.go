package ownercmd

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/user/change"
)

// NewResume returns the resume command.
func NewResume(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "resume [WORKLOAD...]",
		Short: "End a pause or a restore, so that sizing goes on",
		Long: `Let Trimtab size workloads, a namespace or the cluster again. This ends a pause or a restore.
It also ends the wait after another tool kept undoing a size, or after an autoscaler was deleted.

For a namespace or the cluster, it resumes everything inside too. On a terminal it lists that,
and asks first.`,
		Example: `  # The maintenance ended early
  trimtab resume deploy/api

  # After 'trimtab restore -n shop'
  trimtab resume -n shop

  # See what is stopped anywhere
  trimtab resume -A --dry-run`,
		ValidArgsFunction: env.CompleteWorkload(),
	}
	flags, yes, dryRun := addScopeFlags(cmd), kit.YesFlag(cmd), kit.DryRunFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		scope, err := flags.scope(env, cmd, args)
		if err != nil {
			return err
		}
		return resume(cmd.Context(), env, scope, *yes, *dryRun)
	}
	return cmd
}

func resume(ctx context.Context, env *kit.Env, scope change.Scope, yes, dryRun bool) error {
	c, err := env.Client()
	if err != nil {
		return err
	}
	plan, err := change.PlanResume(ctx, c, scope, env.Now())
	if err != nil {
		return err
	}
	if parts := plan.Parts(); len(parts) > 0 && env.Interactive && !dryRun && !yes {
		for _, part := range parts {
			env.Progressf("%s.", part)
		}
		if err := env.Confirm(ctx, false, fmt.Sprintf("Resume %s, and end those too?", scope)); err != nil {
			return err
		}
	}
	if err := plan.Apply(ctx, c, change.Options{DryRun: dryRun}); err != nil {
		return err
	}
	for _, stopped := range plan.Ends {
		env.Resultf("Resumed %s%s.", stopped, kit.DryRunNote(dryRun))
	}
	hold, err := plan.WiderHold(ctx, c, answerTimeout)
	switch {
	case hold != nil:
		env.Warnf("%s", change.StillHeld(*hold))
	case err == nil && len(plan.Ends) == 0:
		env.Resultf("Nothing to resume: no pause or restore holds %s.", scope)
	}
	return err
}
