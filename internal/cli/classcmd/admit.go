package classcmd

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/ratio"
	"trimtab.dev/trimtab/internal/engine/sizeclass"
	"trimtab.dev/trimtab/internal/manifest"
)

type admitOptions struct {
	paths            []string
	class            string
	bursting         bool
	ratios           ratio.Ratios
	warningsAsErrors bool
	format           *kit.Format
}

// NewAdmit returns the admit command.
func NewAdmit(env *kit.Env) *cobra.Command {
	var o admitOptions
	cmd := &cobra.Command{
		Use:   "admit -f FILE --class NAME",
		Short: "Show what a size class would do to manifests, with no cluster",
		Long: `Run a size class on manifests, with the code that the webhook runs and with no cluster.

It prints a v1 List with one Pod, as admitted, for each pod or workload, and on stderr each container
before and after, with the reasons. With -o table that report is the result. It exits with 1 if any
pod is refused.

The shipped classes are built in. SizeClasses, LimitRanges and Settings in the input count, and so do
the labels of its Namespaces where --class is not given.`,
		Example: `  # See what changes, and why
  trimtab admit -f deploy.yaml --class general-purpose -o table

  # In CI: fail if the cluster would refuse anything in a chart
  helm template ./chart | trimtab admit -f - --class balanced --bursting=false > /dev/null

  # With your own class, for a whole folder
  trimtab admit -f classes/small.yaml -f k8s/ --class small`,
		Args: func(cmd *cobra.Command, args []string) error {
			// A shell expands -f *.yaml into one value and many arguments.
			o.paths = append(o.paths, args...)
			if len(o.paths) == 0 {
				return kit.UsageError(cmd, errors.New("no manifests; pass -f with a file, a folder, or - for standard input"))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd, env) },
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&o.paths, "filename", "f", nil, "A `file` or folder of manifests, or - for stdin; can be repeated")
	flags.StringVar(&o.class, "class", "", "Size class of every namespace")
	flags.BoolVar(&o.bursting, "bursting", true, "Let limits stay above requests; if not given, as each class says")
	flags.BoolVar(&o.warningsAsErrors, "warnings-as-errors", false, "Exit with 1 on a warning too; an adjustment is no warning")
	addRatioFlags(cmd, &o.ratios)
	o.format = kit.OutputFlag(cmd, kit.FormatYAML, kit.FormatJSON, kit.FormatTable, kit.FormatWide)
	kit.CompleteFlag(cmd, "class", func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return sizeclass.Shipped().Names(), cobra.ShellCompDirectiveNoFileComp
	})
	return cmd
}

func (o *admitOptions) run(cmd *cobra.Command, env *kit.Env) error {
	for _, path := range o.paths {
		if path == "true" || path == "false" {
			return kit.UsageError(cmd, fmt.Errorf("unexpected argument %q; write a flag's value as in --bursting=%[1]s", path))
		}
	}
	set, err := manifest.ReadPaths(o.paths, env.In)
	if err != nil {
		return err
	}
	for _, position := range set.Skipped {
		env.Progressf("Skipped %s, which is not a Kubernetes object.", position)
	}
	if len(set.Objects) == 0 {
		return errors.New("the input holds no Kubernetes object")
	}
	in, err := readInput(set.Objects, env.NamespaceFlag())
	if err != nil {
		return err
	}
	in.ratios = overlay(in.ratios, o.ratios)
	if cmd.Flags().Changed("bursting") {
		for _, class := range in.classes {
			class.Spec.Bursting = &o.bursting
		}
	}
	verdicts, err := in.judge(o.class)
	if err != nil {
		return err
	}
	return o.print(env, verdicts)
}

func (o *admitOptions) print(env *kit.Env, verdicts []verdict) error {
	reportEnv := *env
	if o.format.IsData() {
		reportEnv.Out, reportEnv.Color = env.Err, false
		if err := printPods(env, *o.format, verdicts); err != nil {
			return err
		}
	}
	total, err := report(&reportEnv, verdicts, *o.format == kit.FormatWide)
	if err == nil && (total.refused > 0 || (o.warningsAsErrors && total.warnings > 0)) {
		return kit.ExitError(1)
	}
	return err
}

// printPods writes the admitted pods as a v1 List. YAML is made one pod at a time, since making it takes 50 times its size.
func printPods(env *kit.Env, format kit.Format, verdicts []verdict) error {
	list := struct {
		metav1.TypeMeta `json:",inline"`
		Items           []*corev1.Pod `json:"items"`
	}{metav1.TypeMeta{APIVersion: "v1", Kind: "List"}, []*corev1.Pod{}}
	for _, v := range verdicts {
		if v.Pod != nil {
			list.Items = append(list.Items, v.Pod)
		}
	}
	if format != kit.FormatYAML || len(list.Items) == 0 {
		return env.PrintData(format, list)
	}
	env.Resultf("apiVersion: v1\nitems:")
	for i := range list.Items {
		if err := env.PrintData(format, list.Items[i:i+1]); err != nil {
			return err
		}
	}
	env.Resultf("kind: List")
	return nil
}
