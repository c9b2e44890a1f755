package install

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/paging"
	"trimtab.dev/trimtab/internal/engine/size"
)

// SizedPod is a live pod whose size is not the declared one.
type SizedPod struct {
	pod *corev1.Pod
	// restored is the pod as near to its declared size as it can safely get while it runs, and partial
	// is true if that is not all the way.
	restored *corev1.Pod
	partial  bool
}

func (p SizedPod) String() string { return p.pod.Namespace + "/" + p.pod.Name }

// SizedPods finds the pods that Trimtab has sized.
func SizedPods(ctx context.Context, c client.Reader) ([]SizedPod, error) {
	var sized []SizedPod
	err := paging.Each(ctx, c, &corev1.PodList{}, func(page *corev1.PodList) error {
		for i := range page.Items {
			if pod, differs := planRestore(&page.Items[i]); differs {
				sized = append(sized, pod)
			}
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("listing pods: %w", err)
	}
	return sized, nil
}

func planRestore(pod *corev1.Pod) (plan SizedPod, differs bool) {
	var declared map[string]corev1.ResourceRequirements
	if !isLive(*pod) || pod.DeletionTimestamp != nil || json.Unmarshal([]byte(pod.Annotations[v1alpha1.AnnotationDeclared]), &declared) != nil {
		return SizedPod{}, false
	}
	plan = SizedPod{pod: pod.DeepCopy(), restored: pod.DeepCopy()}
	for _, containers := range [][]corev1.Container{plan.restored.Spec.Containers, plan.restored.Spec.InitContainers} {
		for i := range containers {
			container := &containers[i]
			requirements, recorded := declared[container.Name]
			present, wanted := size.FromRequirements(container.Resources), size.Effective(requirements)
			if !recorded || present == wanted {
				continue
			}
			safe := safeRestore(container, present, wanted)
			safe.WriteTo(&container.Resources)
			differs, plan.partial = true, plan.partial || safe != wanted
		}
	}
	return plan, differs
}

// safeRestore leaves a resource alone where going back could kill or restart the container, and keeps
// values that were not declared, since a resize cannot remove them.
func safeRestore(container *corev1.Container, present, declared size.Size) size.Size {
	safe := present
	for _, r := range size.Resources {
		restarts := slices.Contains(container.ResizePolicy, corev1.ContainerResizePolicy{ResourceName: r.Name(), RestartPolicy: corev1.RestartContainer})
		if restarts || (r == size.Memory && declared[r].LimitBelow(present[r])) {
			continue
		}
		if declared[r].Request != 0 {
			safe[r].Request = declared[r].Request
		}
		if declared[r].Limit != 0 {
			safe[r].Limit = declared[r].Limit
		}
		if safe[r].Limit != 0 && safe[r].Request > safe[r].Limit {
			safe[r] = present[r]
		}
	}
	return safe
}

// Restore resizes pods to their declared sizes, in place and with no restart. It returns how many it restored in full;
// it reports the others, which get their declared size when they are next created.
func (in Installer) Restore(ctx context.Context, pods []SizedPod) (restored int, err error) {
	for _, p := range pods {
		err := in.writer().SubResource("resize").Patch(ctx, p.restored.DeepCopy(), client.StrategicMergeFrom(p.pod))
		switch {
		case apierrors.IsNotFound(err):
		case apierrors.IsInvalid(err) && strings.Contains(err.Error(), "QOS Class"):
			in.Progress("pod %s keeps its size, because the declared one has another QoS class", p)
		case apierrors.IsInvalid(err) || apierrors.IsForbidden(err):
			in.Progress("pod %s keeps its size: %v", p, err)
		case err != nil:
			return restored, fmt.Errorf("restoring pod %s: %w", p, err)
		case p.partial:
			in.Progress("pod %s keeps part of its size, which cannot safely go back while it runs", p)
		default:
			restored++
		}
	}
	return restored, nil
}
