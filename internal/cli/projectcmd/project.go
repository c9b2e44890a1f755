// Package projectcmd holds `trimtab project` and its subcommands.
package projectcmd

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/project"
	"trimtab.dev/trimtab/internal/user/projectadmin"
)

// NewProject returns `trimtab project`.
func NewProject(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "project",
		Aliases: []string{"projects"},
		Short:   "Give teams namespaces with quotas",
		Long: `A project has one namespace for each environment, named PROJECT-ENVIRONMENT and sized
automatically. Its tier gives each environment a quota. Admins set tiers and quotas; owners add and
remove environments up to the cap.`,
		Example: `  # Create a project for a team
  trimtab project create billing --tier small --owner group:billing-leads --env staging --env live

  # See its use against its quotas
  trimtab project show billing`,
	}
	cmd.AddCommand(newList(env), newShow(env), newTiers(env), newCreate(env), newSet(env), newOverride(env),
		newAddEnv(env), newRemoveEnv(env), newRelease(env), newDelete(env))
	return cmd
}

// writer is the flags and the steps that every writing subcommand shares.
type writer struct {
	env         *kit.Env
	yes, dryRun *bool
	timeout     *time.Duration
}

func newWriter(env *kit.Env, cmd *cobra.Command) writer {
	return writer{
		env: env, yes: kit.YesFlag(cmd), dryRun: kit.DryRunFlag(cmd),
		timeout: kit.DurationFlag(cmd, "timeout", 20*time.Second, "How long to wait for the operator to act; 0 returns once the change is saved"),
	}
}

func (w writer) update(ctx context.Context, name, result string, edits ...projectadmin.Edit) error {
	return w.run(ctx, result, func(c client.Client) (*projectadmin.Change, error) {
		return projectadmin.Update(ctx, c, name, edits...)
	})
}

func (w writer) run(ctx context.Context, result string, prepare func(client.Client) (*projectadmin.Change, error)) error {
	c, err := w.env.Client()
	if err != nil {
		return err
	}
	change, err := prepare(c)
	if err != nil {
		return err
	}
	for _, line := range change.Confirmations {
		w.env.Progressf("%s", line)
	}
	if *w.dryRun {
		w.env.Resultf("%s%s", result, kit.DryRunNote(true))
		return nil
	}
	if len(change.Confirmations) > 0 {
		if err := w.env.Confirm(ctx, *w.yes, "Go ahead?"); err != nil {
			return err
		}
	}
	if err := change.Apply(ctx); err != nil {
		return err
	}
	if *w.timeout > 0 {
		if err := w.await(ctx, change); err != nil {
			return err
		}
	}
	w.env.Resultf("%s", result)
	return nil
}

// await reports what the operator made of the change.
func (w writer) await(ctx context.Context, change *projectadmin.Change) error {
	before := change.Project.DeepCopy()
	err := change.Await(ctx, *w.timeout)
	if errors.Is(err, projectadmin.ErrNotYet) {
		w.env.Warnf("%v; trimtab doctor checks that it runs", err)
		return nil
	} else if err != nil {
		return err
	}
	for _, e := range change.Project.Status.Environments {
		if old, _ := project.StatusOf(before, e.Name); e.Message != "" && e.Message != old.Message {
			w.env.Warnf("environment %s: %s", e.Name, e.Message)
		}
		if old, recorded := project.Recorded(&before.Spec, e.Name), project.Recorded(&change.Project.Spec, e.Name); old.Quota == nil && old.Defaults == nil {
			for _, line := range describeRecorded(recorded) {
				w.env.Progressf("%s", line)
			}
		}
	}
	return nil
}

// completeProject completes a project's name, then, for a command that takes one, an environment of it.
func completeProject(env *kit.Env, environment bool) cobra.CompletionFunc {
	return kit.Complete(func(ctx context.Context, args []string) ([]string, error) {
		c, err := env.Client()
		if err != nil {
			return nil, err
		}
		projects, err := projectadmin.List(ctx, c)
		var names []string
		for _, p := range projects {
			if len(args) == 0 {
				names = append(names, p.Name)
			} else if environment && len(args) == 1 && p.Name == args[0] {
				for _, e := range p.Status.Environments {
					names = append(names, e.Name)
				}
			}
		}
		return names, err
	})
}

func completeTier(env *kit.Env) cobra.CompletionFunc {
	return kit.Complete(func(ctx context.Context, _ []string) ([]string, error) {
		c, err := env.Client()
		if err != nil {
			return nil, err
		}
		rules, _, err := projectadmin.Rules(ctx, c)
		return rules.TierNames(), err
	})
}
