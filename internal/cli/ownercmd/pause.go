package ownercmd

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/user/change"
)

// NewPause returns the pause command.
func NewPause(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pause WORKLOAD [-- COMMAND...]",
		Short: "Stop automatic changes to a workload for a while",
		Long: `Stop automatic changes to one workload until a stated time. The size in force stays, also for
new pods; owners' values still apply, and failures still raise alerts.

With a command, the pause lasts while the command runs. If this program is killed, the pause
ends by itself within 15 minutes. The exit code is the command's.`,
		Example: `  # For the rest of the working day
  trimtab pause deploy/api --for 8h

  # Until a set time
  trimtab pause deploy/api --until 2030-01-31T18:00:00Z

  # While a bulk import runs
  trimtab pause sts/db -- pg_restore -d shop shop.dump`,
		ValidArgsFunction: env.CompleteWorkload(),
	}
	length := kit.DurationFlag(cmd, "for", time.Hour, "How long to pause")
	untilText := cmd.Flags().String("until", "", "When to resume, as an RFC 3339 `time`")
	dryRun := kit.DryRunFlag(cmd)
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		timed, dash := cmd.Flags().Changed("for") || cmd.Flags().Changed("until"), cmd.ArgsLenAtDash()
		switch {
		case cmd.Flags().Changed("for") && cmd.Flags().Changed("until"):
			return kit.UsageError(cmd, errors.New("give --for or --until, not both"))
		case dash < 0:
			return kit.Args("WORKLOAD")(cmd, args)
		case dash == len(args):
			return kit.UsageError(cmd, errors.New("the command after -- is missing"))
		case timed:
			return kit.UsageError(cmd, errors.New("a pause with a command lasts as long as the command, so it takes no --for or --until"))
		}
		return kit.Args("WORKLOAD")(cmd, args[:dash])
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		now := env.Now()
		until := now.Add(*length)
		if cmd.Flags().Changed("until") {
			var err error
			if until, err = time.Parse(time.RFC3339, *untilText); err != nil {
				return fmt.Errorf("--until: %q is not a time with a zone, such as %s", *untilText, reason.Moment(now.Add(time.Hour)))
			}
		}
		c, target, err := env.Target(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		if len(args) > 1 {
			lease := &change.Lease{Client: c, Target: target, Length: leaseLength}
			return leasedRun{env: env, lease: lease, renewEvery: leaseRenewal, answerTimeout: answerTimeout, dryRun: *dryRun}.run(cmd.Context(), args[1:])
		}
		result, err := change.Pause(cmd.Context(), c, target, now, until, change.Options{DryRun: *dryRun})
		if err != nil {
			return err
		}
		env.Resultf("%s is paused until %s%s.", target.Workload, reason.Moment(result.Sizing.Spec.PausedUntil.Time), kit.DryRunNote(*dryRun))
		return nil
	}
	return cmd
}
