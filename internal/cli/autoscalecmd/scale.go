package autoscalecmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/user/change"
	"trimtab.dev/trimtab/internal/user/podcount"
)

// NewScale returns the scale command.
func NewScale(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "scale WORKLOAD [REPLICAS]",
		Short: "Give a workload a fixed number of pods",
		Long: `Set a workload's number of pods. This is refused while an autoscaler would undo it.

Scaling to 0 stores the count that the workload had. Without a count, a stopped workload starts at the stored one.`,
		Example: `  # Run 3 pods
  trimtab scale deploy/api 3

  # Stop, and later start again with as many pods as before
  trimtab scale deploy/api 0
  trimtab scale deploy/api`,
		Args:              kit.Args("WORKLOAD", "[REPLICAS]"),
		ValidArgsFunction: env.CompleteWorkload(),
	}
	dryRun := kit.DryRunFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var count change.Count
		if len(args) > 1 {
			if err := (number{target: &count.Replicas}).Set(args[1]); err != nil {
				return kit.UsageError(cmd, fmt.Errorf("%q is not a count: %w", args[1], err))
			}
		}
		c, target, err := connect(cmd.Context(), env, args[0])
		if err != nil {
			return err
		}
		scaled, err := change.Scale(cmd.Context(), c, target, count, change.Options{DryRun: *dryRun})
		if err != nil {
			return err
		}
		for _, warning := range scaled.Warnings {
			env.Warnf("%s", warning)
		}
		switch note := kit.DryRunNote(*dryRun); {
		case scaled.From == scaled.To:
			env.Resultf("%s already has %s%s", target.Workload, kit.Count(int(scaled.To), "replica"), note)
		case scaled.To == 0:
			env.Resultf("%s stopped; `trimtab scale %[1]s` starts it again with %s%s", target.Workload, kit.Count(int(scaled.From), "replica"), note)
		default:
			env.Resultf("%s scaled from %d to %s%s", target.Workload, scaled.From, kit.Count(int(scaled.To), "replica"), note)
		}
		if !*dryRun {
			// The count is set whether or not its pods can be read.
			if progress, err := podcount.AwaitProgress(cmd.Context(), c, target.Namespace, target.Workload); err == nil && progress.Obstacle != "" {
				env.Warnf("%s", kit.Plain(progress.String()))
			}
		}
		return nil
	}
	return cmd
}
