package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// restartAnnotation is the one that kubectl rollout restart sets, which GitOps tools know to ignore.
const restartAnnotation = "kubectl.kubernetes.io/restartedAt"

// webhookLag gives the webhook's cache about 1.5 s to see a size that has just been published.
var webhookLag = wait.Backoff{Duration: 50 * time.Millisecond, Factor: 2, Steps: 6}

var (
	errWrongSize     = errors.New("the new pod would not get the size")
	errOtherImage    = errors.New("its successor would run another image")
	errOtherSettings = errors.New("its successor would run with another command or other variables")
)

// blocked completes the sentence "The pod should be replaced, but".
func blocked(format string, args ...any) *act.Refusal {
	return &act.Refusal{Reason: reason.New(act.ReplacementBlocked, format, args...)}
}

func (a Applier) replace(ctx context.Context, action *act.Action, cached *corev1.Pod, workload client.Object, now time.Time) error {
	pod := named(cached)
	err := a.Live.Get(ctx, client.ObjectKeyFromObject(pod), pod)
	if isGone(err) || (err == nil && (pod.UID != cached.UID || pod.DeletionTimestamp != nil)) {
		return ErrPodGone
	} else if err != nil {
		return fmt.Errorf("reading %s: %w", cached.Name, err)
	}
	if err := a.trySuccessor(ctx, action, pod, workload); err != nil {
		return err
	}
	if action.Kind == act.ActionRollingRestart {
		return a.restart(ctx, workload, now)
	}
	return a.evict(ctx, pod, action.Urgent && action.Kind != act.ActionMove)
}

// trySuccessor checks that a new pod would be admitted, and at the new size.
func (a Applier) trySuccessor(ctx context.Context, action *act.Action, pod *corev1.Pod, workload client.Object) error {
	successor, err := a.nextPod(ctx, creatorOf(pod, workload), pod)
	if isGone(err) {
		return ErrPodGone
	} else if err != nil {
		return fmt.Errorf("building a successor for %s: %w", pod.Name, err)
	}
	err = retry.OnError(webhookLag, func(err error) bool { return errors.Is(err, errWrongSize) }, func() error {
		next := successor.DeepCopy()
		if err := a.Live.Create(ctx, next, client.DryRunAll); err != nil {
			return err
		}
		// The pod may have the template's images, or those that a webhook makes of them.
		if !observe.SameImages(&next.Spec, &pod.Spec) && !observe.SameImages(&successor.Spec, &pod.Spec) {
			return errOtherImage
		}
		if keepsNoRevisions(workload, pod) && !sameSettings(&next.Spec, &pod.Spec) && !sameSettings(&successor.Spec, &pod.Spec) {
			return errOtherSettings
		}
		if action.Kind == act.ActionReplaceStuck {
			return nil
		}
		for _, c := range action.Sizes {
			for _, r := range size.Resources {
				if got := sizeIn(next, c.Name)[r]; c.From[r] != c.To[r] && !serves(action, r, got, c.To[r]) {
					return fmt.Errorf("%w: the %s of %s would be %s, not %s", errWrongSize, r, c.Name, r.PairText(got), r.PairText(c.To[r]))
				}
			}
		}
		return nil
	})
	switch {
	case err == nil:
		return nil
	case isOverQuota(err) && action.Kind != act.ActionRollingRestart:
		// The dry run counts the old pod too. The decision has projected the quota without it.
		return nil
	case isGone(err):
		return ErrPodGone
	case errors.Is(err, errOtherImage), errors.Is(err, errOtherSettings):
		return blocked("%v; finish the update, or delete the pod yourself.", err)
	case errors.Is(err, errWrongSize):
		return blocked("%v; check the webhook with `trimtab doctor`.", err)
	case isRefusal(err):
		return blocked("a new pod would be refused: %s.", causeOf(err))
	default:
		return fmt.Errorf("trying a successor for %s: %w", pod.Name, err)
	}
}

// keepsNoRevisions reports whether a pod comes straight from a template that can be edited with no trace on the pod.
func keepsNoRevisions(workload client.Object, pod *corev1.Pod) bool {
	switch workload.(type) {
	case *appsv1.ReplicaSet, *corev1.ReplicationController, *unstructured.Unstructured:
		return metav1.IsControlledBy(pod, workload) && observe.TemplateOf(workload) != nil
	default:
		return false
	}
}

// sameSettings reports whether a pod has each container's command, arguments and plain variables from a template. Webhooks may have added variables.
func sameSettings(template, pod *corev1.PodSpec) bool {
	return !slices.ContainsFunc(slices.Concat(template.Containers, template.InitContainers), func(c corev1.Container) bool {
		own := fit.Find(pod, c.Name)
		return own == nil || !slices.Equal(own.Command, c.Command) || !slices.Equal(own.Args, c.Args) ||
			slices.ContainsFunc(c.Env, func(v corev1.EnvVar) bool { return v.ValueFrom == nil && !slices.Contains(own.Env, v) })
	})
}

func (a Applier) evict(ctx context.Context, pod *corev1.Pod, failing bool) error {
	eviction := &policyv1.Eviction{DeleteOptions: &metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(pod.UID))}}
	// A budget that its controller has yet to count asks for retries, which would hold up the rest of the rescue.
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	err := a.Live.SubResource("eviction").Create(ctx, named(pod), eviction)
	budget, forBudget := apierrors.StatusCause(err, policyv1.DisruptionBudgetCause)
	switch {
	case err == nil:
		return nil
	case isGone(err):
		return ErrPodGone
	case forBudget:
		refusal := blocked("its eviction was refused: %s.", strings.Replace(strings.TrimSuffix(budget.Message, "."), "The ", "the ", 1))
		if failing {
			refusal.Reason = refusal.Reason.Then(reason.New(act.ReplacementBlocked, "Set unhealthyPodEvictionPolicy: AlwaysAllow in that budget, so that it lets failing pods go."))
		}
		return refusal
	case isRefusal(err), strings.Contains(err.Error(), "more than one PodDisruptionBudget"):
		return blocked("its eviction was refused: %s.", causeOf(err))
	default:
		return fmt.Errorf("evicting %s: %w", pod.Name, err)
	}
}

func (a Applier) restart(ctx context.Context, workload client.Object, now time.Time) error {
	if _, ok := workload.(*appsv1.Deployment); !ok {
		return blocked("only a Deployment can start a new pod before it stops the old one.")
	}
	target := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: workload.GetNamespace(), Name: workload.GetName()}}
	patch := fmt.Appendf(nil, `{"spec":{"template":{"metadata":{"annotations":{%q:%q}}}}}`, restartAnnotation, now.UTC().Format(time.RFC3339))
	switch err := a.Live.Patch(ctx, target, client.RawPatch(types.MergePatchType, patch)); {
	case err == nil:
		return nil
	case isGone(err):
		return ErrPodGone
	case isRefusal(err):
		return blocked("its rolling restart was refused: %s.", causeOf(err))
	default:
		return fmt.Errorf("restarting %s: %w", target.Name, err)
	}
}
