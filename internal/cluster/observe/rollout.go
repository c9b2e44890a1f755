package observe

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/cache"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/size"
)

const (
	// defaultDeadline is a Deployment's default, for the kinds that have no deadline of their own.
	defaultDeadline = 10 * time.Minute
	slowReadiness   = time.Minute
)

// progress is what a workload's own status says of its rollout.
type progress struct {
	unfinished bool
	// hasDeadline is true if the workload's controller reports expiry by itself.
	hasDeadline, expired bool
	// refusal is why its pods cannot be created.
	refusal string
}

func (w *Workload) progress() progress {
	switch o := w.Object.(type) {
	case *appsv1.Deployment:
		return deploymentProgress(o)
	case *appsv1.StatefulSet:
		held := int32(0)
		if rolling := o.Spec.UpdateStrategy.RollingUpdate; rolling != nil {
			held = ptr.Deref(rolling.Partition, 0)
		}
		return progress{unfinished: o.Spec.UpdateStrategy.Type != appsv1.OnDeleteStatefulSetStrategyType &&
			o.Status.CurrentRevision != o.Status.UpdateRevision && (held == 0 || o.Status.UpdatedReplicas < ptr.Deref(o.Spec.Replicas, 1)-held)}
	case *appsv1.DaemonSet:
		return progress{unfinished: o.Spec.UpdateStrategy.Type != appsv1.OnDeleteDaemonSetStrategyType &&
			o.Status.UpdatedNumberScheduled < o.Status.CurrentNumberScheduled}
	case *unstructured.Unstructured:
		current, stable := statusText(o, "currentPodHash"), statusText(o, "stableRS")
		return progress{unfinished: current != stable, hasDeadline: true, expired: statusText(o, "phase") == "Degraded"}
	default:
		return progress{}
	}
}

func statusText(object *unstructured.Unstructured, field string) string {
	text, _, _ := unstructured.NestedString(object.Object, "status", field)
	return text
}

// deploymentProgress trusts the Progressing condition, which a crash after a finished rollout does not reopen.
func deploymentProgress(d *appsv1.Deployment) progress {
	p := progress{unfinished: d.Status.UpdatedReplicas < d.Status.Replicas}
	for _, c := range d.Status.Conditions {
		switch {
		case c.Type == appsv1.DeploymentProgressing:
			p.hasDeadline, p.expired = true, c.Reason == "ProgressDeadlineExceeded"
			p.unfinished = p.unfinished || c.Reason != "NewReplicaSetAvailable"
		case c.Type == appsv1.DeploymentReplicaFailure && c.Status == corev1.ConditionTrue:
			p.refusal = c.Message
		}
	}
	p.unfinished = p.unfinished && !d.Spec.Paused
	return p
}

// isCurrent reports whether a pod is known to come from the workload's present template.
func (w *Workload) isCurrent(pod *corev1.Pod) bool {
	switch o := w.Object.(type) {
	case *appsv1.Deployment:
		parent := metav1.GetControllerOfNoCopy(pod)
		return parent != nil && o.Status.ObservedGeneration == o.Generation && !o.Spec.Paused && slices.ContainsFunc(w.children, func(set client.Object) bool {
			return set.GetName() == parent.Name && set.GetAnnotations()[cache.RevisionAnnotation] == o.Annotations[cache.RevisionAnnotation] && sameResources(TemplateOf(set), w.Template)
		})
	case *appsv1.StatefulSet:
		return o.Status.ObservedGeneration == o.Generation && pod.Labels[appsv1.StatefulSetRevisionLabel] == o.Status.UpdateRevision
	case *appsv1.DaemonSet:
		return pod.Labels["pod-template-generation"] == o.Annotations[appsv1.DeprecatedTemplateGeneration]
	case *unstructured.Unstructured:
		return pod.Labels[argoHashLabel] != "" && pod.Labels[argoHashLabel] == statusText(o, "currentPodHash")
	default:
		return false
	}
}

func sameResources(a, b *corev1.PodTemplateSpec) bool {
	same := func(x, y corev1.Container) bool {
		return x.Name == y.Name && size.FromRequirements(x.Resources) == size.FromRequirements(y.Resources)
	}
	return slices.EqualFunc(a.Spec.Containers, b.Spec.Containers, same) && slices.EqualFunc(a.Spec.InitContainers, b.Spec.InitContainers, same)
}

// surges reports whether a rolling restart starts the new pod before it stops the old one.
func (w *Workload) surges() bool {
	d, ok := w.Object.(*appsv1.Deployment)
	if !ok || w.Ref.Kind == v1alpha1.KindGroup || d.Spec.Paused || d.Spec.Strategy.RollingUpdate == nil {
		return false
	}
	surge, _ := intstr.GetScaledValueFromIntOrPercent(d.Spec.Strategy.RollingUpdate.MaxSurge, w.Replicas(), true)
	unavailable, err := intstr.GetScaledValueFromIntOrPercent(d.Spec.Strategy.RollingUpdate.MaxUnavailable, w.Replicas(), false)
	return err == nil && surge > 0 && unavailable == 0
}

func (o *Observer) rollout(ctx context.Context, w *Workload, now time.Time) decide.Rollout {
	p := w.progress()
	if !p.unfinished {
		return decide.Rollout{}
	}
	current := slices.DeleteFunc(slices.Clone(w.Pods), func(pod *corev1.Pod) bool {
		return !w.isCurrent(pod) || pod.DeletionTimestamp != nil || isFinished(pod)
	})
	if !p.hasDeadline {
		p.expired = len(current) > 0 && now.Sub(current[len(current)-1].CreationTimestamp.Time) > defaultDeadline
		if w.LivePods() < w.Replicas() {
			p.refusal = o.failedCreate(ctx, w.Object, now)
		}
	}
	switch {
	case p.expired:
		return decide.Rollout{State: v1alpha1.RolloutDeadlineExceeded, Detail: cmp.Or(p.refusal, podTrouble(current, now).Detail, "it made no progress before its deadline.")}
	case strings.Contains(p.refusal, "exceeded quota"):
		return decide.Rollout{State: v1alpha1.RolloutQuotaExceeded, Detail: p.refusal}
	case p.refusal != "":
		return decide.Rollout{State: v1alpha1.RolloutPodsRefused, Detail: p.refusal}
	default:
		return podTrouble(current, now)
	}
}

// podTrouble finds the worst that keeps a rollout's new pods from being ready.
func podTrouble(pods []*corev1.Pod, now time.Time) decide.Rollout {
	result := decide.Rollout{State: v1alpha1.RolloutInProgress}
	for _, pod := range pods {
		if c := condition(pod, corev1.PodScheduled); c.Reason == corev1.PodReasonUnschedulable {
			return decide.Rollout{State: v1alpha1.RolloutUnschedulable, Detail: fmt.Sprintf("%s: %s", pod.Name, c.Message)}
		}
		for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			if waiting := status.State.Waiting; waiting != nil && waiting.Reason != containerCreating && waiting.Reason != podInitializing {
				result = decide.Rollout{State: v1alpha1.RolloutPodsNotStarting, Detail: fmt.Sprintf("%s is in %s.", pod.Name, waiting.Reason)}
			}
		}
		unready := pod.Status.Phase == corev1.PodRunning && condition(pod, corev1.PodReady).Status != corev1.ConditionTrue
		if result.State == v1alpha1.RolloutInProgress && unready && now.Sub(pod.CreationTimestamp.Time) > slowReadiness {
			result = decide.Rollout{State: v1alpha1.RolloutNotBecomingReady, Detail: pod.Name + " runs but is not ready."}
		}
	}
	return result
}

// revision names the present template. Where the kind has no name for it, any change of the spec counts.
func (w *Workload) revision() string {
	switch o := w.Object.(type) {
	case nil:
		return ""
	case *appsv1.Deployment:
		return o.Annotations[cache.RevisionAnnotation]
	case *appsv1.StatefulSet:
		return o.Status.UpdateRevision
	default:
		return strconv.FormatInt(o.GetGeneration(), 10)
	}
}
