// Package ownercmd holds the commands with which a workload's owner steers its size.
package ownercmd

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/change"
	"trimtab.dev/trimtab/internal/user/summary"
)

// answerTimeout is how long a running operator may take to decide on a change.
const answerTimeout = 10 * time.Second

// NewSet returns the set command.
func NewSet(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set WORKLOAD",
		Short: "Fix or bound a workload's CPU and memory, or hand them back",
		Long: `Set the owner's values of a container. They apply in every mode, to running pods and new ones,
and the workload's template stays as it is.

CPU and memory are independent. What you give replaces that resource's earlier values:

  --cpu 500m                        fixed: the request and the limit are 500m
  --cpu-request 500m                fixed: the request is 500m
  --cpu-limit 500m                  fixed: the same as --cpu
  --cpu-request 100m --cpu-limit 2  bounded: the limit is 2, and the request moves between the two
  --cpu auto                        automatic again

--cpu-min and --cpu-max keep CPU automatic, and bound its request. They add no limit, and act
only in the modes Auto and OnCreate. Setting one keeps the other. '--cpu-min none' removes one.

--guaranteed says how pods whose requests equal their limits may be made smaller:

  keep    not below the declared size
  relax   new pods keep the declared limits and get sized requests, so they are Burstable
  shrink  request and limit fall together, unless something in the pod may depend on the limit`,
		Example: `  # Fix memory, and leave CPU to Trimtab
  trimtab set deploy/api --memory 1Gi

  # Bound one container's CPU
  trimtab set deploy/api -c proxy --cpu-request 100m --cpu-limit 2

  # Never less than this, whatever the usage
  trimtab set deploy/api --cpu-min 250m --memory-min 4Gi

  # A new QoS class needs new pods
  trimtab set sts/db --cpu 2 --memory 8Gi --restart

  # Let a Guaranteed workload's requests follow usage
  trimtab set deploy/api --guaranteed relax --restart

  # Hand everything back
  trimtab set deploy/api --tuning auto`,
		Args:              kit.Args("WORKLOAD"),
		ValidArgsFunction: env.CompleteWorkload(),
	}
	flags := addEditFlags(env, cmd)
	restart := cmd.Flags().Bool("restart", false, "Roll the pods, for a change that cannot be made in place")
	timeout := kit.DurationFlag(cmd, "timeout", answerTimeout, "How long to wait for the operator's decision")
	format, dryRun := kit.OutputFlag(cmd), kit.DryRunFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		edit, err := flags.edit(cmd)
		if err != nil {
			return err
		}
		if len(edit.Containers) == 0 && edit.Profile == nil && edit.Mode == nil && edit.Guaranteed == nil && !*restart {
			return kit.UsageError(cmd, errors.New("say what to set, such as --memory 1Gi or --tuning auto"))
		}
		c, target, err := env.Target(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		s := setter{env: env, client: c, target: target, format: *format, restart: *restart, dryRun: *dryRun, timeout: *timeout}
		return s.run(cmd.Context(), edit)
	}
	return cmd
}

type setter struct {
	env             *kit.Env
	client          client.Client
	target          change.Target
	format          kit.Format
	restart, dryRun bool
	timeout         time.Duration
}

func (s setter) run(ctx context.Context, edit change.Edit) error {
	var outages []string
	if s.restart {
		// A restart that cannot work is refused before anything is written.
		var err error
		if outages, err = change.Restart(ctx, s.client, s.target, s.env.Now(), change.Options{DryRun: true}); err != nil {
			return err
		}
	}
	result, err := change.Set(ctx, s.client, s.target, edit, change.Options{DryRun: s.dryRun})
	if invalid, ok := errors.AsType[change.Invalid](err); ok && invalid[0].Field == "container" {
		return kit.Hint(err, "Pick the container with -c.")
	} else if err != nil {
		return err
	}
	for _, risk := range append(change.Risks(ctx, s.client, result.Sizing), outages...) {
		s.env.Warnf("%s.", risk)
	}
	if err := s.print(result); err != nil || s.dryRun || (!result.Changed && !s.restart) {
		return err
	}
	decided, err := change.AwaitDecision(ctx, s.client, result.Sizing, s.timeout)
	switch {
	case err != nil:
		return err
	case decided == nil && s.restart:
		return kit.Hint(errors.New("the values are stored, but the operator has not answered, so no pod was restarted"), "Check it with 'trimtab doctor', then repeat the command.")
	case decided == nil:
		s.env.Progressf("The operator has not answered yet. 'trimtab explain %s' will show its decision.", s.target.Workload)
		return nil
	}
	if idle := change.Idle(decided); idle != "" && edit.NeedsSizing() {
		s.env.Warnf("%s", kit.Plain(idle))
	} else {
		s.reportDecision(decided)
	}
	if edit.Guaranteed != nil && *edit.Guaranteed != "" && decided.Status.Guaranteed == "" && len(decided.Status.Containers) > 0 {
		s.env.Warnf("the pods of %s are not declared Guaranteed, so --guaranteed changes nothing.", s.target.Workload)
	}
	if !s.restart {
		return nil
	}
	if _, err := change.Restart(ctx, s.client, s.target, s.env.Now(), change.Options{}); err != nil {
		return fmt.Errorf("the values are stored, but restarting failed: %w", err)
	}
	s.env.Progressf("Its pods are being replaced.")
	return nil
}

func (s setter) print(result change.Result) error {
	if s.format.IsData() {
		return s.env.PrintData(s.format, manifestOf(result.Sizing, true))
	}
	verb := "set"
	if !result.Changed {
		verb = "unchanged"
	}
	s.env.Resultf("%s %s%s: %s", s.target.Workload, verb, kit.DryRunNote(s.dryRun), describeSpec(&result.Sizing.Spec))
	return nil
}

// reportDecision passes on whatever keeps the owner's values from the pods.
func (s setter) reportDecision(sizing *v1alpha1.Sizing) {
	for _, kind := range []string{v1alpha1.ConditionReady, v1alpha1.ConditionApplied} {
		// What keeps running pods from their size is no news when they are about to be replaced.
		moot := s.restart && kind == v1alpha1.ConditionApplied
		if condition := meta.FindStatusCondition(sizing.Status.Conditions, kind); condition != nil && condition.Status == metav1.ConditionFalse && !moot {
			s.env.Progressf("%s", kit.Plain(condition.Message))
			break
		}
	}
	for _, unmet := range change.Unmet(sizing) {
		s.env.Warnf("%s", kit.Plain(unmet))
	}
}

// describeSpec says in one line what an owner has set.
func describeSpec(spec *v1alpha1.SizingSpec) string {
	var parts []string
	if spec.Mode != "" {
		parts = append(parts, "mode "+string(spec.Mode))
	}
	if spec.Restored {
		parts = append(parts, "restored")
	}
	if spec.Guaranteed != "" {
		parts = append(parts, "guaranteed "+string(spec.Guaranteed))
	}
	if spec.Profile != "" {
		parts = append(parts, "profile "+spec.Profile)
	}
	for i := range spec.Containers {
		container := &spec.Containers[i]
		parts = append(parts, fmt.Sprintf("container %s has %s, %s", container.Name, describeValues(size.CPU, container), describeValues(size.Memory, container)))
	}
	if len(spec.Containers) == 0 {
		parts = append(parts, "no owner's values")
	}
	return strings.Join(parts, "; ")
}

func describeValues(r size.Resource, container *v1alpha1.ContainerSpec) string {
	values := r.Spec(container)
	switch pair := r.FromValues(values.Values); {
	case pair.IsZero() && container.Exclude && !values.Automatic:
		return r.String() + " as declared"
	case values.Min != nil || values.Max != nil:
		return fmt.Sprintf("a %s request %s", r, summary.DescribeRange(r, values))
	case pair.IsZero() && values.Automatic:
		return r.String() + " automatic"
	case pair.IsZero():
		return r.String() + " as the policy says"
	case pair.Request != 0 && pair.Request < pair.Limit:
		return fmt.Sprintf("%s between %s and %s", r, values.Request, values.Limit)
	case pair.Limit == 0:
		return fmt.Sprintf("the %s request fixed at %s", r, values.Request)
	default:
		return fmt.Sprintf("%s fixed at %s", r, values.Limit)
	}
}
