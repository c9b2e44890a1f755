package observe

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"trimtab.dev/trimtab/internal/cluster/cache"
	"trimtab.dev/trimtab/internal/engine/fit"
)

const otherRevision = "it would come back from another revision of its template; finish the update, or delete the pod yourself"

// notReplaceable says why a pod must not be evicted, as the end of a sentence, or returns "".
func (w *Workload) notReplaceable(pod *corev1.Pod) string {
	if _, owned := controllerOf(pod); !owned {
		return "it has no controller to create another"
	}
	for _, mark := range cache.DisruptionMarks {
		for _, marks := range []struct {
			kind string
			all  map[string]string
		}{{"annotation", pod.Annotations}, {"label", pod.Labels}} {
			if value, marked := marks.all[mark.Key]; marked && !says(value, mark.Allows) {
				return fmt.Sprintf("its %s %s forbids that; remove it, or delete the pod yourself", marks.kind, mark.Key)
			}
		}
	}
	if w.changesRevision(pod) {
		return otherRevision
	}
	if image := w.movedTag(pod); image != "" {
		return fmt.Sprintf("its successor would run another build of %s, since that tag has moved; restart the workload, or delete the pod yourself", image)
	}
	if volume := w.localData(pod); volume != "" {
		return fmt.Sprintf("it would lose the data in its %s; delete the pod yourself, or annotate it %s=true", volume, cache.SafeToEvict)
	}
	return ""
}

// says reports whether a value is a clear yes, or a clear no. Anything else, such as Karpenter's "4h", is neither.
func says(value string, yes bool) bool {
	spellings := []string{"false", "no", "off", "0"}
	if yes {
		spellings = []string{"true", "yes", "on", "1"}
	}
	return slices.Contains(spellings, strings.ToLower(strings.TrimSpace(value)))
}

// changesRevision reports whether a pod's controller would make its successor from another template. A ReplicaSet would not.
func (w *Workload) changesRevision(pod *corev1.Pod) bool {
	switch o := w.Object.(type) {
	case *appsv1.StatefulSet:
		next := o.Status.UpdateRevision
		ordinal, _ := strconv.Atoi(pod.Name[strings.LastIndex(pod.Name, "-")+1:])
		if o.Spec.Ordinals != nil {
			ordinal -= int(o.Spec.Ordinals.Start)
		}
		if rolling := o.Spec.UpdateStrategy.RollingUpdate; rolling != nil && ordinal < int(ptr.Deref(rolling.Partition, 0)) {
			next = o.Status.CurrentRevision
		}
		return o.Status.ObservedGeneration != o.Generation || pod.Labels[appsv1.StatefulSetRevisionLabel] != next
	case *appsv1.DaemonSet:
		return !w.isCurrent(pod)
	default:
		return false
	}
}

// movedTag names an image of which a newer pod has pulled another build than this one runs, or returns "".
func (w *Workload) movedTag(pod *corev1.Pod) string {
	digest := func(pod *corev1.Pod, container string) string {
		_, hash, _ := strings.Cut(containerStatus(pod, container).ImageID, "@")
		return hash
	}
	for i := range pod.Spec.Containers {
		c := &pod.Spec.Containers[i]
		own := digest(pod, c.Name)
		for n := len(w.Pods) - 1; own != "" && n >= 0 && w.Pods[n] != pod; n-- {
			if other := fit.Find(&w.Pods[n].Spec, c.Name); other != nil && other.Image == c.Image && digest(w.Pods[n], c.Name) != "" {
				if digest(w.Pods[n], c.Name) != own {
					return c.Image
				}
				break
			}
		}
	}
	return ""
}

// floatingImage names an image whose tag is latest, also by default, or returns "". A new pod pulls whatever that means by then.
// That keeps only a running pod in place: a container that keeps failing pulls it at each restart anyway.
func floatingImage(spec *corev1.PodSpec) string {
	for _, containers := range [...][]corev1.Container{spec.Containers, spec.InitContainers} {
		for i := range containers {
			if _, version, named := strings.Cut(path.Base(containers[i].Image), ":"); !named || version == "latest" {
				return containers[i].Image
			}
		}
	}
	return ""
}

// localData names a volume whose data an eviction would lose, or returns "". One that a webhook injected holds none of the application's.
func (w *Workload) localData(pod *corev1.Pod) string {
	ready := condition(pod, corev1.PodReady)
	neverReady := ready.Status != corev1.ConditionTrue && (pod.Status.StartTime == nil || !ready.LastTransitionTime.After(pod.Status.StartTime.Add(time.Second)))
	if neverReady || says(cmp.Or(pod.Annotations[cache.SafeToEvict], pod.Labels[cache.SafeToEvict]), true) {
		return ""
	}
	for _, volume := range pod.Spec.Volumes {
		declared := w.Template == nil || !w.isCurrent(pod) || slices.ContainsFunc(w.Template.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == volume.Name })
		if (volume.EmptyDir == nil && volume.Ephemeral == nil) || !declared || slices.Contains(strings.Split(pod.Annotations[cache.SafeVolumes], ","), volume.Name) {
			continue
		}
		for _, c := range sizable(&pod.Spec) {
			if slices.ContainsFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == volume.Name && path.Clean(m.MountPath) != "/tmp" }) {
				if volume.Ephemeral != nil {
					return "ephemeral volume " + volume.Name
				}
				return "emptyDir " + volume.Name
			}
		}
	}
	return ""
}

// SameImages reports whether each container of a template has the same image in a pod, if the pod has it.
func SameImages(template, pod *corev1.PodSpec) bool {
	differs := func(c corev1.Container) bool {
		own := fit.Find(pod, c.Name)
		return own != nil && own.Image != c.Image
	}
	return !slices.ContainsFunc(template.Containers, differs) && !slices.ContainsFunc(template.InitContainers, differs)
}
