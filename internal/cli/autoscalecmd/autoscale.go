// Package autoscalecmd holds the commands about the number of pods: autoscale, scale and calc replicas.
package autoscalecmd

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/hpa"
	"trimtab.dev/trimtab/internal/user/change"
	"trimtab.dev/trimtab/internal/user/podcount"
)

type autoscale struct {
	env                *kit.Env
	change             change.Autoscaling
	joint, off, remove bool
	dryRun             *bool
}

// NewAutoscale returns the autoscale command.
func NewAutoscale(env *kit.Env) *cobra.Command {
	a := &autoscale{env: env}
	cmd := &cobra.Command{
		Use:   "autoscale WORKLOAD",
		Short: "Let the number of pods follow the load",
		Long: `Have Trimtab keep a HorizontalPodAutoscaler for a workload. The first time, give --max;
afterwards, flags that you leave out keep their values.

A target is a percentage of the request, so Trimtab leaves that request alone. With --joint the
target is written as the amount that it means at the declared request, and the request is sized too.
For an autoscaler that someone else made, --joint prints the patch that does the same.

Custom and external metrics, and scaling behavior, are set in the Sizing's spec.autoscale.`,
		Example: `  # Between 2 and 10 pods, each at 70% of its CPU request
  trimtab autoscale deploy/api --min 2 --max 10 --cpu 70

  # Keep that scaling point, and size the request as well
  trimtab autoscale deploy/api --joint

  # Keep today's count, and delete the autoscaler
  trimtab autoscale deploy/api --off`,
		Args:              kit.Args("WORKLOAD"),
		ValidArgsFunction: env.CompleteWorkload(),
		RunE:              a.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.Var(number{&a.change.MinReplicas, false}, "min", "Minimum number of pods (1 if never set)")
	flags.Var(number{&a.change.MaxReplicas, false}, "max", "Maximum number of pods")
	flags.Var(number{&a.change.CPUTarget, true}, "cpu", "CPU usage to hold, in percent of the request; 0 is off (70 if never set)")
	flags.Var(number{&a.change.MemoryTarget, true}, "memory", "Memory usage to hold, in percent of the request; 0 is off")
	flags.BoolVar(&a.joint, "joint", false, "Size the request too, at an unchanged scaling point; --joint=false ends that")
	flags.BoolVar(&a.off, "off", false, "Switch off: keep the count, within the bounds, and delete the autoscaler")
	flags.BoolVar(&a.remove, "remove", false, "Drop the bounds and targets, while autoscaling is off")
	a.dryRun = kit.DryRunFlag(cmd)
	return cmd
}

func (a *autoscale) run(cmd *cobra.Command, args []string) error {
	if cmd.Flags().Changed("joint") {
		a.change.Joint = &a.joint
	}
	if a.remove && a.change != (change.Autoscaling{}) {
		return kit.UsageError(cmd, errors.New("--remove drops the bounds and targets, so it takes none"))
	}
	ctx := cmd.Context()
	c, target, err := connect(ctx, a.env, args[0])
	if err != nil {
		return err
	}
	if a.joint && !a.off && a.change == (change.Autoscaling{Joint: &a.joint}) {
		foreign, err := change.ForeignAutoscaler(ctx, c, target)
		if err != nil {
			return err
		}
		if foreign != nil {
			return a.printPatch(ctx, c, target, foreign)
		}
	}
	if a.off || !a.remove {
		if err := a.set(ctx, c, target); err != nil {
			return withFlagHint(err)
		}
	}
	if a.remove {
		return a.removeSettings(ctx, c, target)
	}
	return nil
}

func connect(ctx context.Context, env *kit.Env, arg string) (client.Client, change.Target, error) {
	workload, err := env.Workload(ctx, arg)
	if err != nil {
		return nil, change.Target{}, err
	}
	c, err := env.Client()
	return c, change.Target{Namespace: env.Namespace(), Workload: workload}, err
}

func (a *autoscale) set(ctx context.Context, c client.Client, target change.Target) error {
	a.change.Enabled = !a.off
	result, err := change.Autoscale(ctx, c, target, a.change, change.Options{DryRun: *a.dryRun})
	if err != nil {
		return err
	}
	for _, warning := range result.Warnings {
		a.env.Warnf("%s", warning)
	}
	settings := result.Sizing.Spec.Autoscale
	if settings == nil {
		a.env.Resultf("%s is not autoscaled by Trimtab", target.Workload)
		return nil
	}
	if !*a.dryRun {
		if err := a.confirm(ctx, c, result.Result); err != nil {
			return err
		}
	}
	least, most := hpa.Bounds(settings)
	if a.off {
		a.env.Resultf("%s is no longer autoscaled%s%s", target.Workload, a.keptCount(ctx, c, target, least, most, result.Changed), kit.DryRunNote(*a.dryRun))
		return nil
	}
	spec := hpa.Spec(target.Workload, settings)
	var targets []string
	for _, m := range hpa.Metrics(&spec) {
		targets = append(targets, fmt.Sprintf("%s at %s", m, m.TargetText()))
	}
	if settings.Joint {
		targets[len(targets)-1] += ", in joint mode"
	}
	a.env.Resultf("%s autoscales from %d to %d replicas, holding %s%s", target.Workload, least, most, strings.Join(targets, " and "), kit.DryRunNote(*a.dryRun))
	return nil
}

// confirm waits for the operator, so that success means that the autoscaler is there, or is gone.
func (a *autoscale) confirm(ctx context.Context, c client.Client, result change.Result) error {
	condition, err := change.AwaitAutoscaling(ctx, c, result.Sizing, change.OperatorPatience)
	switch {
	case err != nil:
		return err
	case condition == nil:
		a.env.Warnf("the settings are saved, but the operator has not acted on them; run `trimtab doctor`")
	case a.off || condition.Status == metav1.ConditionTrue || condition.Reason == string(hpa.WorkloadStopped):
	case condition.Reason == string(hpa.AutoscalerFailing):
		a.env.Warnf("%s", condition.Message)
	default:
		return fmt.Errorf("the settings are saved, but not in effect: %s", condition.Message)
	}
	return nil
}

func (a *autoscale) keptCount(ctx context.Context, c client.Client, target change.Target, least, most int32, changed bool) string {
	scale, err := podcount.ReadScale(ctx, c, target.Namespace, target.Workload)
	switch {
	case err != nil:
		return ""
	case scale.Spec.Replicas == 0:
		return ", and stays stopped"
	case changed && *a.dryRun:
		return ", and keeps " + kit.Count(int(min(max(scale.Spec.Replicas, least), most)), "replica")
	default:
		return ", and keeps " + kit.Count(int(scale.Spec.Replicas), "replica")
	}
}

func (a *autoscale) removeSettings(ctx context.Context, c client.Client, target change.Target) error {
	// In a dry run --off has stored nothing, so the cluster would refuse what a real run can do.
	if !a.off || !*a.dryRun {
		if _, err := change.RemoveAutoscaling(ctx, c, target, change.Options{DryRun: *a.dryRun}); err != nil {
			return withFlagHint(err)
		}
	}
	a.env.Resultf("%s has no autoscaling bounds or targets%s", target.Workload, kit.DryRunNote(*a.dryRun))
	return nil
}

func (a *autoscale) printPatch(ctx context.Context, c client.Client, target change.Target, foreign *hpa.Autoscaler) error {
	patch, err := change.JointPatch(ctx, c, target, foreign)
	if errors.Is(err, hpa.ErrAlreadyJoint) {
		a.env.Progressf("The autoscaler %s needs no patch: %v.", hpa.Describe(foreign), err)
		return nil
	}
	if err != nil {
		return fmt.Errorf("the autoscaler %s: %w", hpa.Describe(foreign), err)
	}
	a.env.Progressf("Trimtab does not edit the autoscaler %s. This patch keeps its scaling point and frees the request; make the same change in its manifest:", hpa.Describe(foreign))
	a.env.Resultf("%s", patch.Command())
	return nil
}

// withFlagHint names the flag of the field that was refused.
func withFlagHint(err error) error {
	invalid, found := errors.AsType[change.Invalid](err)
	if !found || len(invalid) == 0 {
		return err
	}
	hint := map[string]string{
		"autoscale.minReplicas":  "Check --min and --max.",
		"autoscale.maxReplicas":  "Give --max.",
		"autoscale.cpuTarget":    "The targets are set with --cpu and --memory.",
		"autoscale.memoryTarget": "The targets are set with --cpu and --memory.",
		"autoscale.enabled":      "Add --off.",
	}[invalid[0].Field]
	if hint == "" {
		return err
	}
	return kit.Hint(err, "%s", hint)
}

// number is a flag that is nil until it is given.
type number struct {
	target  **int32
	percent bool
}

func (n number) Set(text string) error {
	if n.percent {
		text = strings.TrimSuffix(text, "%")
	}
	value, err := strconv.ParseInt(text, 10, 32)
	switch {
	case err == nil:
		*n.target = new(int32(value))
		return nil
	case n.percent:
		return errors.New("give a whole percentage of the request, such as 70")
	default:
		return errors.New("give a whole number of pods")
	}
}

func (n number) String() string {
	if *n.target == nil {
		return ""
	}
	return strconv.Itoa(int(**n.target))
}

func (n number) Type() string {
	if n.percent {
		return "percent"
	}
	return "int"
}
