// Package switchcmd holds the commands that turn automatic sizing on and off, for a namespace or the cluster.
package switchcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/install"
	"trimtab.dev/trimtab/internal/user/change"
	"trimtab.dev/trimtab/internal/user/summary"
)

// NewEnable returns the enable command.
func NewEnable(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "enable NAMESPACE",
		Short: "Turn automatic sizing on for a namespace",
		Long: `Show what would change, ask if on a terminal, and label the namespace trimtab.dev/mode=auto.
From then on its running pods are resized in place, and new ones are sized as they are created.

With --keep-declared, the templates' values count as their owners': a request below its limit
is a range for the request to move in, and any other value is fixed.`,
		Example: `  # See what would change
  trimtab enable shop --dry-run

  # Turn it on
  trimtab enable shop

  # Never go below the declared requests or above the declared limits
  trimtab enable shop --keep-declared`,
		Args:              kit.Args("NAMESPACE"),
		ValidArgsFunction: kit.FirstArg(env.CompleteNamespaces()),
	}
	keep := cmd.Flags().Bool("keep-declared", false, "Treat the templates' values as bounds; --keep-declared=false goes back")
	yes, dryRun := kit.YesFlag(cmd), kit.DryRunFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		wish := change.NamespaceWish{Namespace: args[0], Auto: true}
		if cmd.Flags().Changed("keep-declared") {
			wish.KeepDeclared = keep
		}
		return enable(cmd.Context(), env, wish, *yes, *dryRun)
	}
	return cmd
}

func enable(ctx context.Context, env *kit.Env, wish change.NamespaceWish, yes, dryRun bool) error {
	c, plan, sizings, err := prepare(ctx, env, wish)
	if err != nil {
		return err
	}
	how := "by the policy " + plan.Rules.Name
	if plan.Rules.Declared == v1alpha1.DeclaredBounds {
		how += ", within its declared values"
	}
	settings, err := summary.Settings(ctx, c)
	if err != nil {
		return err
	}
	spec := cmp.Or(settings, &v1alpha1.Settings{}).Spec
	hold, err := change.WidestHold(ctx, c, wish.Namespace)
	if err != nil {
		return err
	}
	if hold != nil {
		// It comes last, since it overrules what the result says.
		defer env.Warnf("%s", change.StillHeld(*hold))
	}
	if !plan.Changes() {
		env.Resultf("Namespace %s is already sized %s.", wish.Namespace, how)
		return nil
	}
	if err := preview(env, sizings, plan, spec.Prices); err != nil {
		return err
	}
	if err := env.Confirm(ctx, yes || dryRun || !env.Interactive, fmt.Sprintf("Size namespace %s automatically?", wish.Namespace)); err != nil {
		return err
	}
	if err := plan.Apply(ctx, c, change.Options{DryRun: dryRun}); err != nil {
		return err
	}
	verb := "is now"
	if dryRun {
		verb = "would be"
	}
	env.Resultf("Namespace %s %s sized %s%s.", wish.Namespace, verb, how, kit.DryRunNote(dryRun))
	if spec.Tuning == v1alpha1.TuningExpert {
		env.Warnf("tuning is set to expert, so nothing changes until 'trimtab tuning auto'.")
	}
	return nil
}

// NewDisable returns the disable command.
func NewDisable(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "disable NAMESPACE",
		Short: "Turn automatic sizing off for a namespace",
		Long: `Label the namespace trimtab.dev/mode=recommend. Trimtab goes on learning and recommending there.

Running pods get back, in place, what Trimtab took from them. What it added stays until a pod
is replaced. New pods get the declared size. Owners' values still apply.

'trimtab restore' does the same whatever the policies say, and waits for the pods.
To keep the sizes as they are, use 'trimtab pause' or 'trimtab tuning expert'.`,
		Example: `  # Back to recommendations only
  trimtab disable shop`,
		Args:              kit.Args("NAMESPACE"),
		ValidArgsFunction: kit.FirstArg(env.CompleteNamespaces()),
	}
	dryRun := kit.DryRunFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, plan, sizings, err := prepare(cmd.Context(), env, change.NamespaceWish{Namespace: args[0]})
		if err != nil {
			return err
		}
		if err := plan.Apply(cmd.Context(), c, change.Options{DryRun: *dryRun}); err != nil {
			return err
		}
		env.Resultf("Namespace %s is not sized automatically%s.", args[0], kit.DryRunNote(*dryRun))
		env.Resultf("Running pods get back what Trimtab took from them, and keep what it added. New pods get the declared size.")
		for i := range sizings {
			warnOfDisabling(env, &sizings[i], plan)
		}
		return nil
	}
	return cmd
}

func warnOfDisabling(env *kit.Env, sizing *v1alpha1.Sizing, plan change.Switch) {
	workload := sizing.Spec.Workload
	if mode := sizing.Spec.Mode; mode != "" && mode != v1alpha1.ModeRecommend {
		env.Warnf("%s is still sized, since its Sizing says mode: %s; 'trimtab set %[1]s --mode policy' ends that.", workload, mode)
		return
	}
	if name := sizing.Status.Policy; plan.StillActs(name) && sizing.Spec.Mode == "" {
		env.Warnf("%s is still sized, since the policy %s selects its pods.", workload, name)
		return
	}
	for _, warning := range change.LostRescues(sizing, workload.String()) {
		env.Warnf("%s", warning)
	}
}

func prepare(ctx context.Context, env *kit.Env, wish change.NamespaceWish) (client.Client, change.Switch, []v1alpha1.Sizing, error) {
	c, err := env.Client()
	if err != nil {
		return nil, change.Switch{}, nil, err
	}
	// Someone who may label namespaces need not be allowed to see the installation.
	existing, _ := install.Find(ctx, c, "")
	if wish.Auto && existing.NoWebhook {
		return nil, change.Switch{}, nil, kit.Hint(errors.New("this cluster's Trimtab has no webhook, so it only recommends"),
			"Put its sizes into your files with 'trimtab scan -f', or install it with webhook.enabled=true.")
	}
	wish.OperatorNamespace = cmp.Or(existing.Namespace, install.DefaultNamespace)
	plan, err := change.PlanSwitch(ctx, c, wish)
	if err != nil {
		return nil, change.Switch{}, nil, err
	}
	sizings, err := summary.Sizings(ctx, c, wish.Namespace)
	return c, plan, sizings, err
}
