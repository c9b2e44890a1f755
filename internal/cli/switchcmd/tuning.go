package switchcmd

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/user/change"
)

// NewTuning returns the tuning command.
func NewTuning(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tuning [show|auto|expert]",
		Short: "Show or set the cluster-wide switch for automatic changes",
		Long: `In expert mode nothing changes automatically, anywhere, not even after an OOM kill. The sizes in
force stay, also for new pods; owners' values still apply, and failures still raise alerts.`,
		Example: `  # Which is it?
  trimtab tuning show

  # Stop every automatic change, as during an incident
  trimtab tuning expert

  # Let policies act again
  trimtab tuning auto`,
		Args:      kit.Args("[POSITION]"),
		ValidArgs: []string{"show", "auto", "expert"},
	}
	format, dryRun := kit.OutputFlag(cmd), kit.DryRunFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		word := strings.ToLower(append(args, "show")[0])
		wanted, known := map[string]v1alpha1.Tuning{"show": "", "auto": v1alpha1.TuningAuto, "expert": v1alpha1.TuningExpert}[word]
		if !known {
			return kit.UsageError(cmd, fmt.Errorf("%q is not show, auto or expert", args[0]))
		}
		tuning, err := tune(cmd.Context(), env, wanted, *dryRun)
		if err != nil {
			return err
		}
		position := strings.ToLower(string(tuning))
		if format.IsData() {
			return env.PrintData(*format, map[string]string{"mode": position})
		}
		env.Resultf("%s%s", position, kit.DryRunNote(*dryRun && wanted != ""))
		if tuning == v1alpha1.TuningExpert {
			env.Progressf("Nothing changes automatically. Sizes in force and owners' values still apply.")
		} else {
			env.Progressf("Each workload is sized as its policy says.")
		}
		return nil
	}
	return cmd
}

// tune sets the switch, unless wanted is empty, and returns its position.
func tune(ctx context.Context, env *kit.Env, wanted v1alpha1.Tuning, dryRun bool) (v1alpha1.Tuning, error) {
	c, err := env.Client()
	if err != nil {
		return "", err
	}
	if wanted != "" {
		_, _, err := change.SetTuning(ctx, c, wanted, change.Options{DryRun: dryRun})
		return wanted, err
	}
	var settings v1alpha1.Settings
	err = c.Get(ctx, client.ObjectKey{Name: v1alpha1.SettingsName}, &settings)
	return cmp.Or(settings.Spec.Tuning, v1alpha1.TuningAuto), client.IgnoreNotFound(err)
}
