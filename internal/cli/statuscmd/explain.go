package statuscmd

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/diagnose"
	"trimtab.dev/trimtab/internal/user/podcount"
	"trimtab.dev/trimtab/internal/user/summary"
)

// explanation is the data form of explain.
type explanation struct {
	summary.Workload
	DecidedAt  *metav1.Time               `json:"decidedAt,omitempty"`
	Rollout    v1alpha1.RolloutState      `json:"rollout,omitempty"`
	Conditions []metav1.Condition         `json:"conditions,omitempty"`
	Containers []v1alpha1.ContainerStatus `json:"containers"`
	Autoscaler *podcount.Explanation      `json:"autoscaler,omitempty"`
	// Diagnosis is there if a pod or a time was asked about.
	Diagnosis *diagnose.Diagnosis `json:"diagnosis,omitempty"`
	// Owner holds what the Sizing sets for each container.
	Owner []v1alpha1.ContainerSpec `json:"-"`
}

// NewExplain returns the explain command.
func NewExplain(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain WORKLOAD",
		Short: "Say whether Trimtab caused a pod's trouble, and why a workload has its size",
		Long: `For pod/NAME, start with a verdict on whether Trimtab caused the pod's trouble, the evidence, and
the command that undoes it. --at asks about an earlier time, also of a whole workload.

Then show the operator's latest decision for each container: what the strategy proposed, what
each guard made of it, and what would lift a block. For a workload with an autoscaler, also show
its arithmetic with the live numbers.`,
		Example: `  # Is Trimtab why this pod is in trouble? Was it, last night?
  trimtab explain pod/api-7d9f8c6b5-x2k4q -n shop
  trimtab explain deploy/api -n shop --at 02:41

  # Why has it not shrunk?
  trimtab explain deploy/api -n shop

  # One container, as data
  trimtab explain sts/db -c postgres -o yaml`,
		Args:              kit.Args("WORKLOAD"),
		ValidArgsFunction: env.CompleteWorkload(),
	}
	container, format := env.ContainerFlag(cmd, "Explain only this container"), kit.OutputFlag(cmd)
	at := cmd.Flags().String("at", "", "The `time` of the trouble: 02:41, '2027-03-01 02:41', RFC 3339, or 3h for that long ago")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		diagnosis, sized, err := diagnoseArg(cmd, env, args[0], *at)
		if err != nil {
			return err
		}
		if diagnosis != nil && !format.IsData() {
			// The present decision would only distract from a question about the past.
			if err := printDiagnosis(env, diagnosis); err != nil || !sized || *at != "" {
				return err
			}
			env.Resultf("")
		} else if diagnosis != nil && !sized {
			return env.PrintData(*format, map[string]any{"diagnosis": diagnosis})
		}
		sizings, settings, err := load(cmd.Context(), env, false, args)
		if err != nil {
			return err
		}
		sizing := &sizings[0]
		containers, err := pickContainers(sizing, *container)
		if err != nil {
			return err
		}
		e := explanation{
			Workload:  summary.New(sizings, settings, env.Now()).Workloads[0],
			DecidedAt: sizing.Status.DecidedAt, Rollout: sizing.Status.Rollout, Conditions: sizing.Status.Conditions, Containers: containers,
			Owner: sizing.Spec.Containers, Diagnosis: diagnosis,
		}
		warnOfCluster(env, settings)
		if sizing.Status.ObservedGeneration < sizing.Generation {
			env.Warnf("the operator has not yet seen the latest change to this workload's Sizing.")
		}
		e.Autoscaler = explainAutoscaler(cmd.Context(), env, sizing)
		if format.IsData() {
			return env.PrintData(*format, e)
		}
		return e.print(env)
	}
	return cmd
}

func pickContainers(sizing *v1alpha1.Sizing, name string) ([]v1alpha1.ContainerStatus, error) {
	picked := []v1alpha1.ContainerStatus{}
	var names []string
	for _, container := range slices.Concat(sizing.Status.Containers, sizing.Status.InitContainers) {
		if !slices.Contains(names, container.Name) {
			names = append(names, container.Name)
		}
		if name == "" || name == container.Name {
			picked = append(picked, container)
		}
	}
	if len(picked) == 0 && len(names) > 0 {
		return nil, fmt.Errorf("%s has no container %q; it has %s", sizing.Spec.Workload, name, strings.Join(names, ", "))
	}
	return picked, nil
}

func (e explanation) print(env *kit.Env) error {
	facts := env.Table()
	facts.Row("Workload:", fmt.Sprintf("%s in namespace %s, %s", e.Workload.Workload, e.Namespace, kit.Count(int(e.Pods), "pod")))
	if e.Policy != "" {
		facts.Row("Policy:", fmt.Sprintf("%s (mode %s, strategy %s)", e.Policy, e.Mode, e.Strategy))
	}
	if e.Runs != nil {
		facts.Row("Runs:", summary.DescribeRuns(e.Runs))
	}
	if e.Standing != "" {
		facts.Row("Left as declared:", meta.FindStatusCondition(e.Conditions, v1alpha1.ConditionReady).Message)
	}
	if e.Guaranteed != "" {
		facts.Row("Guaranteed:", e.Guaranteed)
	}
	for i := range e.Owner {
		for _, r := range size.Resources {
			if bounds := summary.DescribeRange(r, r.Spec(&e.Owner[i])); bounds != "" {
				facts.Row("Bounds:", fmt.Sprintf("%s keeps a %s request %s", e.Owner[i].Name, r, bounds))
			}
		}
	}
	if e.PausedUntil != nil {
		facts.Row("Paused:", fmt.Sprintf("until %s; 'trimtab resume %s' ends it", reason.Moment(e.PausedUntil.Time), e.Workload.Workload))
	}
	if e.Rollout != "" {
		facts.Row("Rollout:", e.Rollout)
	}
	if e.DecidedAt == nil {
		facts.Row("Status:", e.Message)
		return facts.Print()
	}
	facts.Row("Decided:", reason.Span(env.Now().Sub(e.DecidedAt.Time)).String()+" ago")
	facts.Row("Requests freed:", savings(e.Saved, summary.Amounts{}, e.SavedPerMonth))
	if e.Possible != (summary.Amounts{}) {
		facts.Row("Still possible:", savings(e.Possible, summary.Amounts{}, e.PossiblePerMonth))
	}
	if e.PodsWaiting > 0 {
		facts.Row("Waiting:", waiting(int(e.PodsWaiting), e.Savings))
	}
	if e.Relax != (summary.Amounts{}) {
		facts.Row("Relax would add:", fmt.Sprintf("%s, with 'trimtab set %s --guaranteed relax'", kit.Freed(e.Relax.Size(), e.RelaxPerMonth), e.Workload.Workload))
	}
	if err := facts.Print(); err != nil {
		return err
	}
	if err := e.printWaiting(env); err != nil {
		return err
	}
	if err := e.printVariants(env); err != nil {
		return err
	}
	env.Heading("Conditions")
	conditions := env.Table()
	conditions.Indent = "  "
	for _, condition := range e.Conditions {
		status := kit.Cell{Text: string(condition.Status), Style: kit.Yellow}
		if condition.Status == metav1.ConditionTrue {
			status.Style = kit.Green
		}
		conditions.Row(condition.Type, status, condition.Reason, condition.Message)
	}
	if err := conditions.Print(); err != nil {
		return err
	}
	for i := range e.Containers {
		if err := printContainer(env, &e.Containers[i], e.Variants); err != nil {
			return err
		}
	}
	if e.Autoscaler == nil {
		return nil
	}
	return printAutoscaler(env, e.Autoscaler)
}

func (e explanation) printVariants(env *kit.Env) error {
	if len(e.Variants) == 0 {
		return nil
	}
	env.Heading("Variants")
	variants := env.Table()
	variants.Indent = "  "
	for _, v := range e.Variants {
		variants.Row(v.Name, kit.Count(int(v.Pods), "pod"), v.Description)
	}
	return variants.Print()
}

func (e explanation) printWaiting(env *kit.Env) error {
	if len(e.WaitingPods) == 0 {
		return nil
	}
	env.Heading("Waiting pods")
	pods := env.Table()
	pods.Indent = "  "
	for _, pod := range e.WaitingPods {
		pods.Row(pod.Name, pod.Reason, pod.Message)
	}
	err := pods.Print()
	if more := int(e.PodsWaiting) - len(e.WaitingPods); more > 0 {
		env.Resultf("  and %d more", more)
	}
	return err
}

// explainAutoscaler never fails: the sizes are worth showing without it.
func explainAutoscaler(ctx context.Context, env *kit.Env, sizing *v1alpha1.Sizing) (autoscaler *podcount.Explanation) {
	c, err := env.Client()
	if err == nil {
		autoscaler, err = podcount.Explain(ctx, c, sizing.Namespace, sizing.Spec.Workload, env.Now())
	}
	if err != nil {
		env.Warnf("the workload's autoscaler could not be read: %v", err)
	}
	return autoscaler
}

func printAutoscaler(env *kit.Env, a *podcount.Explanation) error {
	title := fmt.Sprintf("Autoscaler %s, %d to %d pods", a.Name, a.MinReplicas, a.MaxReplicas)
	switch {
	case a.Joint:
		title += ", kept by Trimtab and joint with sizing"
	case a.Managed:
		title += ", kept by Trimtab"
	case a.Owner != "":
		title += ", kept by " + a.Owner
	}
	env.Heading(title)
	env.Resultf("  %s", kit.Plain(a.Summary))
	steps := env.Table()
	steps.Indent = "    "
	for i, step := range a.Steps {
		count := ""
		if step.Replicas != nil {
			count = kit.Count(int(*step.Replicas), "pod")
		}
		steps.Row(fmt.Sprintf("%d. %s", i+1, step.Name), count, step.Text)
	}
	err := steps.Print()
	for _, note := range a.Notes {
		env.Resultf("  %s", kit.Plain(note))
	}
	return err
}

func printContainer(env *kit.Env, container *v1alpha1.ContainerStatus, variants []v1alpha1.VariantStatus) error {
	title := "Container " + container.Name
	if container.Sidecar {
		title = "Sidecar " + container.Name
	}
	if container.Variant != v1alpha1.DefaultVariant {
		title += ", variant " + container.Variant
	} else if len(variants) > 0 {
		title += ", variant " + variants[0].Name
	}
	if container.Profile != "" {
		title += ", profile " + container.Profile
	}
	env.Heading(title)
	sizes := env.Table("RESOURCE", "CONTROL", "DECLARED", "IN-FORCE", "RECOMMENDED", "USAGE")
	sizes.Indent = "  "
	for _, r := range size.Resources {
		s := r.Status(container)
		sizes.Row(r, control(r, s), kit.Values(r, s.Declared), kit.Values(r, summary.Present(s)), kit.Values(r, summary.Promised(s)),
			kit.Amount(r, r.Amount(s.Usage)))
	}
	if err := sizes.Print(); err != nil {
		return err
	}
	for _, r := range size.Resources {
		if err := printSteps(env, r, r.Status(container)); err != nil {
			return err
		}
	}
	return nil
}

func control(r size.Resource, s *v1alpha1.ResourceStatus) string {
	if s.Control != v1alpha1.ControlBounded {
		return string(s.Control)
	}
	bounds := r.FromValues(s.Owner)
	return fmt.Sprintf("Bounded, %s to %s", r.Text(bounds.Request), r.Text(bounds.Limit))
}

func printSteps(env *kit.Env, r size.Resource, s *v1alpha1.ResourceStatus) error {
	env.Resultf("\n  %s: %s [%s]", r, kit.Plain(s.Message), kit.Plain(s.Reason))
	for _, sentence := range summary.Remarks(r, s) {
		env.Resultf("    %s", sentence)
	}
	note := func(format string, values v1alpha1.Values) {
		if !r.FromValues(values).IsZero() {
			env.Resultf("    "+format, kit.Values(r, values))
		}
	}
	note("The cluster's admission turns the declared size into %s.", s.Admitted)
	if lacking := summary.Lacking(r, s); lacking != "" {
		env.Resultf("    %s", lacking)
	}
	if s.AsDeclared {
		env.Resultf("    New pods start as declared.")
	} else {
		note("New pods start at %s.", s.AtCreation)
	}
	if !r.FromValues(s.Reachable).IsZero() {
		note("Usage alone calls for %s.", s.Recommended)
	}
	if len(s.Steps) == 1 && s.Steps[0].Message == s.Message {
		return nil
	}
	steps := env.Table()
	steps.Indent = "    "
	for i, step := range s.Steps {
		// The outcome's sentence has just been printed.
		why := kit.Cell{Text: step.Message}
		if step.Message == s.Message {
			why = kit.Cell{Text: "(as above)", Style: kit.Faint}
		}
		steps.Row(fmt.Sprintf("%d. %s", i+1, step.Name), kit.Values(r, step.Result), why)
	}
	return steps.Print()
}
