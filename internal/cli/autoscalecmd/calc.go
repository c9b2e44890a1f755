package autoscalecmd

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/hpa"
	"trimtab.dev/trimtab/internal/engine/size"
)

// The most pods that a Kubernetes cluster is built for, and a utilisation beyond any real one.
const (
	mostPods        = 150_000
	mostUtilization = 1_000_000
)

type question struct {
	current, target, least, most, unready, missing *int32
	utilization                                    string
	tolerance                                      float64
}

// answer is the result of calc replicas as data.
type answer struct {
	Current  int32      `json:"current"`
	Replicas int32      `json:"replicas"`
	Steps    []hpa.Step `json:"steps"`
}

// NewCalcReplicas returns the replicas subcommand of calc.
func NewCalcReplicas(env *kit.Env) *cobra.Command {
	var q question
	cmd := &cobra.Command{
		Use:   "replicas --current N --utilization PERCENT --target PERCENT",
		Short: "Work out the count that an autoscaler would choose",
		Long: `Work through a HorizontalPodAutoscaler's arithmetic for one CPU target, with no cluster.
The last word printed is the final count. If reaching it takes time, an earlier line says so.`,
		Example: `  # Four pods at 90% of their request, against a target of 60%
  trimtab calc replicas --current 4 --utilization 90 --target 60

  # The same, while one of the four is still starting
  trimtab calc replicas --current 4 --unready 1 --utilization 90 --target 60`,
		Args: kit.Args(),
	}
	flags := cmd.Flags()
	flags.Var(number{&q.current, false}, "current", "Number of pods now")
	flags.StringVar(&q.utilization, "utilization", "", "Usage of the ready pods, in percent of their requests")
	flags.Var(number{&q.target, true}, "target", "The autoscaler's target, in percent")
	flags.Var(number{&q.unready, false}, "unready", "How many of the pods are still starting")
	flags.Var(number{&q.missing, false}, "missing", "How many of the pods have no metrics")
	flags.Var(number{&q.least, false}, "min", "The autoscaler's minimum (default 1)")
	flags.Var(number{&q.most, false}, "max", "The autoscaler's maximum (default none)")
	flags.Float64Var(&q.tolerance, "tolerance", hpa.DefaultTolerance, "Share of the target within which nothing changes")
	format := kit.OutputFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		utilization, err := q.check()
		if err != nil {
			return kit.UsageError(cmd, err)
		}
		result := q.answer(env, utilization)
		if format.IsData() {
			return env.PrintData(*format, result)
		}
		env.Resultf("Take each pod to request 1 CPU.")
		for _, step := range result.Steps {
			env.Resultf("%s", step.Text)
		}
		env.Resultf("Replicas: %d", result.Replicas)
		return nil
	}
	return cmd
}

func (q *question) check() (utilization float64, err error) {
	if q.current == nil || q.target == nil || q.utilization == "" {
		return 0, errors.New("give --current, --utilization and --target")
	}
	utilization, err = strconv.ParseFloat(strings.TrimSuffix(q.utilization, "%"), 64)
	unready, missing := int64(ptr.Deref(q.unready, 0)), int64(ptr.Deref(q.missing, 0))
	switch least, most := ptr.Deref(q.least, 1), ptr.Deref(q.most, math.MaxInt32); {
	case err != nil || !(utilization >= 0 && utilization <= mostUtilization):
		return 0, fmt.Errorf("--utilization must be a percentage from 0 to %d, not %q", mostUtilization, q.utilization)
	case *q.current < 0 || *q.current > mostPods:
		return 0, fmt.Errorf("--current must be from 0 to %d", mostPods)
	case *q.target < 1 || *q.target > mostUtilization:
		return 0, fmt.Errorf("--target must be a percentage from 1 to %d", mostUtilization)
	case unready < 0 || missing < 0 || unready+missing > int64(*q.current):
		return 0, errors.New("--unready and --missing are among the --current pods, so they cannot be negative or outnumber them")
	case least < 1:
		return 0, errors.New("--min must be at least 1")
	case least > most:
		return 0, fmt.Errorf("the minimum of %d is above the maximum of %d", least, most)
	case !(q.tolerance >= 0 && q.tolerance < 1):
		return 0, errors.New("--tolerance must be from 0 to below 1, such as 0.1 for 10%")
	}
	return utilization, nil
}

func (q *question) answer(env *kit.Env, utilization float64) answer {
	in := hpa.Input{Now: env.Now(), Replicas: *q.current, Existing: *q.current}
	for i := range *q.current {
		used := size.Amounts{size.CPU: int64(math.Round(utilization * float64(size.Core) / 100))}
		pod := hpa.ReadyPod(in.Now, []hpa.Container{{Size: size.Size{size.CPU: {Request: size.Core}}, Usage: used}})
		if unready := ptr.Deref(q.unready, 0); i < unready {
			pod.Phase = corev1.PodPending
		} else if i < unready+ptr.Deref(q.missing, 0) {
			pod.Containers[0].Sampled = false
		}
		in.Pods = append(in.Pods, pod)
	}
	rules := &autoscalingv2.HPAScalingRules{Tolerance: resource.NewScaledQuantity(int64(math.Round(q.tolerance*1e6)), resource.Micro)}
	spec := &autoscalingv2.HorizontalPodAutoscalerSpec{
		MinReplicas: q.least, MaxReplicas: ptr.Deref(q.most, math.MaxInt32),
		Metrics: []autoscalingv2.MetricSpec{hpa.UtilizationMetric(size.CPU, *q.target)},
	}
	if q.tolerance != hpa.DefaultTolerance {
		spec.Behavior = &autoscalingv2.HorizontalPodAutoscalerBehavior{ScaleUp: rules, ScaleDown: rules}
	}
	decision := hpa.Decide(spec, in)
	return answer{Current: decision.Current, Replicas: decision.Goal(), Steps: decision.Steps()}
}
