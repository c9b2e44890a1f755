package installcmd

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/install"
	"trimtab.dev/trimtab/internal/user/proposal"
)

// namesShown keeps a warning about thousands of workloads to one line.
const namesShown = 5

type uninstallOptions struct {
	restore, restoreGiven, purge bool
	yes, dryRun                  *bool
	timeout                      *time.Duration
}

// NewUninstall returns the uninstall command.
func NewUninstall(env *kit.Env) *cobra.Command {
	var o uninstallOptions
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Remove Trimtab from the cluster",
		Long: `Remove the operator, its webhooks and its rights.

Running pods keep their size, unless you have them restored; new pods get the declared size.
Restoring restarts nothing and lowers no memory limit. To give pods their size back and keep
Trimtab installed, use 'trimtab restore -A'.

A container that Trimtab has rescued is killed again at its declared limit. This command names
those workloads before it asks, and 'trimtab export --rescues -A' writes patches for their
templates, before or afterwards. With --purge, which deletes that knowledge, it prints them itself,
and nothing else on standard output.

Owners' values, history, policies, projects and settings stay for a later install, unless
you pass --purge. Your namespaces, quotas and autoscalers always stay.`,
		Example: `  # Remove Trimtab, and be asked about restoring
  trimtab uninstall

  # See what removing everything would do
  trimtab uninstall --restore --purge --dry-run

  # The same for real, in a script
  trimtab uninstall --restore --purge --yes > rescues.yaml`,
		Args: kit.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			o.restoreGiven = cmd.Flags().Changed("restore")
			return o.run(cmd.Context(), env)
		},
	}
	cmd.Flags().BoolVar(&o.restore, "restore", false, "Resize running pods to their declared sizes")
	cmd.Flags().BoolVar(&o.purge, "purge", false, "Also delete Trimtab's kinds, with all owners' values, history, policies and projects")
	o.timeout = kit.DurationFlag(cmd, "timeout", defaultTimeout, "How long to wait for the operator to stop")
	o.yes, o.dryRun = kit.YesFlag(cmd), kit.DryRunFlag(cmd)
	return cmd
}

func (o uninstallOptions) run(ctx context.Context, env *kit.Env) error {
	c, err := env.Client()
	if err != nil {
		return err
	}
	existing, err := install.Find(ctx, c, env.NamespaceFlag())
	if err != nil {
		return err
	}
	// The way out stays open whatever is wrong. Only a purge could lose a rescue, and that looks again.
	if rescues, err := (proposal.Export{Rescues: true}).Patches(ctx, c, env.Now); err != nil {
		env.Warnf("cannot tell which workloads Trimtab has rescued: %v", err)
	} else {
		warnOfRescues(env, rescues)
	}
	if existing.HelmRelease != "" {
		return kit.Hint(managedByHelm(existing), "Run 'helm uninstall %s -n %s'. After that, this command can still --restore and --purge.",
			existing.HelmRelease, existing.Namespace)
	}
	sized, err := install.SizedPods(ctx, c)
	if err != nil {
		return err
	}
	if o.restore, err = o.confirm(ctx, env, sized); err != nil {
		return err
	}

	installer := install.Installer{Client: c, DryRun: *o.dryRun, Progress: env.Progressf}
	if err := installer.Uninstall(ctx, existing, !o.purge, *o.timeout); err != nil {
		return err
	}
	if err := o.restorePods(ctx, env, installer); err != nil {
		return err
	}
	if o.purge {
		if err := printRescues(ctx, env, c); err != nil {
			return err
		}
		if err := installer.Purge(ctx, existing.Namespace); err != nil {
			return err
		}
		o.tell(env, "Trimtab is uninstalled, and its data is deleted%s.", kit.DryRunNote(*o.dryRun))
		return nil
	}
	o.tell(env, "Trimtab is uninstalled%s.", kit.DryRunNote(*o.dryRun))
	env.Progressf("Any owners' values, history and settings stay for a later install; 'trimtab uninstall --purge' deletes them.")
	return nil
}

// tell says what was done. A purge keeps standard output for the patches, so that they can be piped.
func (o uninstallOptions) tell(env *kit.Env, format string, args ...any) {
	if o.purge {
		env.Progressf(format, args...)
	} else {
		env.Resultf(format, args...)
	}
}

// confirm asks its questions before anything is changed.
func (o uninstallOptions) confirm(ctx context.Context, env *kit.Env, sized []install.SizedPod) (restore bool, err error) {
	question := "Remove Trimtab from this cluster?"
	if o.purge {
		question = "Remove Trimtab from this cluster, and delete all owners' values, history, policies and projects?"
	}
	unasked := *o.yes || *o.dryRun
	if err := env.Confirm(ctx, unasked, question); err != nil {
		return false, err
	}
	if o.restoreGiven || unasked || len(sized) == 0 {
		return o.restore, nil
	}
	return env.Ask(ctx, "Restore the declared size of "+kit.Count(len(sized), "running pod")+"?")
}

func (o uninstallOptions) restorePods(ctx context.Context, env *kit.Env, installer install.Installer) error {
	// The operator may have resized more pods before it stopped.
	sized, err := install.SizedPods(ctx, installer.Client)
	if err != nil || len(sized) == 0 {
		return err
	}
	if !o.restore {
		env.Progressf("Sizes that Trimtab gave stay on %s; 'trimtab uninstall --restore' sets them back.", kit.Count(len(sized), "running pod"))
		return nil
	}
	restored, err := installer.Restore(ctx, sized)
	if err == nil {
		o.tell(env, "Restored the declared size of %d of %s%s.", restored, kit.Count(len(sized), "pod"), kit.DryRunNote(*o.dryRun))
	}
	return err
}

func warnOfRescues(env *kit.Env, rescues *proposal.Patches) {
	if len(rescues.Workloads) == 0 {
		return
	}
	names := rescues.Workloads
	if len(names) > namesShown {
		names = append(names[:namesShown:namesShown], "...")
	}
	env.Warnf("Trimtab has added memory to %s: %s.\n"+
		"Without it, new pods get the declared memory and may be killed. 'trimtab export --rescues -A' writes patches for the templates.",
		kit.Count(len(rescues.Workloads), "workload"), strings.Join(names, ", "))
}

// printRescues comes before a purge, after which a workload with no pod has no record of its rescue.
// It reads the cluster again, since the operator may have rescued more before it stopped.
func printRescues(ctx context.Context, env *kit.Env, c client.Client) error {
	rescues, err := proposal.Export{Rescues: true}.Patches(ctx, c, env.Now)
	if err != nil {
		return fmt.Errorf("the operator is removed, but its data is kept, because the rescues in it cannot be exported: %w", err)
	} else if len(rescues.Workloads) == 0 {
		return nil
	}
	env.Resultf("# Keep these patches: they give the templates the memory that Trimtab had added.")
	for _, note := range rescues.Notes {
		env.Resultf("# %s", kit.Plain(note))
	}
	for _, patch := range rescues.Documents {
		env.Resultf("---")
		if err := env.PrintData(kit.FormatYAML, patch); err != nil {
			return err
		}
	}
	return nil
}
