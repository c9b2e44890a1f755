package apply

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// nodeCapacityCause marks the refusal, from Kubernetes 1.36 on, of more than the node has.
const nodeCapacityCause metav1.CauseType = "NodeCapacity"

// podPatch names the pod's UID, so that it cannot reach a namesake.
type podPatch struct {
	Metadata struct {
		UID         types.UID         `json:"uid"`
		Annotations map[string]string `json:"annotations,omitempty"`
	} `json:"metadata"`
	Spec struct {
		Containers     []containerPatch `json:"containers,omitempty"`
		InitContainers []containerPatch `json:"initContainers,omitempty"`
	} `json:"spec,omitzero"`
}

type containerPatch struct {
	Name      string                      `json:"name"`
	Resources corev1.ResourceRequirements `json:"resources"`
}

func (p *podPatch) forPod(pod *corev1.Pod) client.Patch {
	p.Metadata.UID = pod.UID
	data, _ := json.Marshal(p) // Strings and quantities always encode.
	return client.RawPatch(types.StrategicMergePatchType, data)
}

// resizePatch holds only the resources that change, so that the others keep their spelling and their field manager.
func resizePatch(pod *corev1.Pod, sizes []fit.Container) client.Patch {
	var patch podPatch
	for _, c := range sizes {
		var changed size.Size
		for _, r := range size.Resources {
			if c.To[r] != c.From[r] {
				changed[r] = c.To[r]
			}
		}
		if changed.IsZero() {
			continue
		}
		container := containerPatch{Name: c.Name}
		changed.WriteTo(&container.Resources)
		if c.Sidecar {
			patch.Spec.InitContainers = append(patch.Spec.InitContainers, container)
		} else {
			patch.Spec.Containers = append(patch.Spec.Containers, container)
		}
	}
	return patch.forPod(pod)
}

// annotationPatch takes the pod as the resize will leave it.
func annotationPatch(pod *corev1.Pod, action *act.Action, now time.Time) client.Patch {
	declared := observe.DeclaredOf(pod.Annotations)
	for _, c := range action.Sizes {
		if c.To != c.From {
			declared.Keep(c.Name, c.From)
		}
	}
	var patch podPatch
	patch.Metadata.Annotations = map[string]string{
		v1alpha1.AnnotationDeclared:   declared.Annotation(),
		v1alpha1.AnnotationResizeMark: observe.ResizeMark(pod, action.Pod.Undone),
		v1alpha1.AnnotationResizedAt:  now.UTC().Format(time.RFC3339Nano),
	}
	if action.UndoesRaise {
		patch.Metadata.Annotations[v1alpha1.AnnotationRaisedAt] = ""
	} else if action.RaisesLimit(size.Memory) {
		patch.Metadata.Annotations[v1alpha1.AnnotationRaisedAt] = patch.Metadata.Annotations[v1alpha1.AnnotationResizedAt]
	}
	return patch.forPod(pod)
}

func named(pod *corev1.Pod) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name}}
}

func (a Applier) resize(ctx context.Context, action *act.Action, pod *corev1.Pod, now time.Time) (int64, error) {
	patch, result := resizePatch(pod, action.Sizes), named(pod)
	if err := a.Live.SubResource("resize").Patch(ctx, result, patch, client.DryRunAll); err != nil {
		return 0, resizeError(pod, err)
	}
	for _, c := range action.Sizes {
		if got := sizeIn(result, c.Name); !serves(action, size.CPU, got[size.CPU], c.To[size.CPU]) || !serves(action, size.Memory, got[size.Memory], c.To[size.Memory]) {
			return 0, &act.Refusal{Reason: reason.New(ResizeAltered,
				"Admission would turn the resize of %s in %s into %s, where %s was asked for; look for a LimitRange or a webhook that changes resources.", c.Name, pod.Name, got, c.To)}
		}
	}
	// The resize subresource drops annotations. They go first, so that no crash can lose the declared size.
	if err := a.Live.Patch(ctx, named(pod), annotationPatch(result, action, now)); err != nil {
		return 0, resizeError(pod, err)
	}
	result = named(pod)
	if err := a.Live.SubResource("resize").Patch(ctx, result, patch); err != nil {
		return 0, resizeError(pod, err)
	}
	return result.Generation, nil
}

func sizeIn(pod *corev1.Pod, container string) size.Size {
	if c := fit.Find(&pod.Spec, container); c != nil {
		return size.Effective(c.Resources)
	}
	return size.Size{}
}

func resizeError(pod *corev1.Pod, err error) error {
	switch {
	case isGone(err):
		return ErrPodGone
	case apierrors.IsNotFound(err):
		return &act.Refusal{Reason: reason.New(act.InPlaceUnsupported, "The API server has no pods/resize, so %s keeps its size.", pod.Name)}
	case isOverQuota(err):
		return &act.Refusal{ForRoom: true, Reason: reason.New(act.ResizeOverQuota, "The resize of %s was refused: %s.", pod.Name, causeOf(err))}
	case apierrors.HasStatusCause(err, nodeCapacityCause):
		return &act.Refusal{ForRoom: true, Reason: reason.New(act.ResizeInfeasible, "The node of %s can never grant its resize: %s.", pod.Name, causeOf(err))}
	case isRefusal(err):
		return &act.Refusal{Reason: reason.New(ResizeRefused, "The resize of %s was refused: %s.", pod.Name, causeOf(err))}
	default:
		return fmt.Errorf("resizing %s: %w", pod.Name, err)
	}
}
