package manifest

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
)

// placeholderUID stands in for the UID of an owner that no cluster has stored.
const placeholderUID = "00000000-0000-0000-0000-000000000000"

var (
	specTemplate = []string{"spec", "template"}
	jobTemplate  = []string{"spec", "jobTemplate", "spec", "template"}

	templatePaths = map[schema.GroupKind][]string{
		{Kind: "Pod"}:                        {},
		{Kind: "ReplicationController"}:      specTemplate,
		{Group: "apps", Kind: "Deployment"}:  specTemplate,
		{Group: "apps", Kind: "ReplicaSet"}:  specTemplate,
		{Group: "apps", Kind: "StatefulSet"}: specTemplate,
		{Group: "apps", Kind: "DaemonSet"}:   specTemplate,
		{Group: "batch", Kind: "Job"}:        specTemplate,
		{Group: "batch", Kind: "CronJob"}:    jobTemplate,
	}
)

// templatePath finds the pod template. Another kind than Kubernetes' own has one if it keeps named containers where they do.
func (o *Object) templatePath() (path []string, found bool) {
	if path, found = templatePaths[o.GroupKind()]; found {
		return path, true
	}
	// A scaled job of KEDA keeps its template under jobTargetRef.
	for _, path := range [][]string{specTemplate, jobTemplate, {"spec", "jobTargetRef", "template"}} {
		containers := elements(field(o.root, slices.Concat(path, []string{"spec", "containers"})...))
		if len(containers) > 0 && !field(containers[0], "name").IsZero() {
			return path, true
		}
	}
	return nil, false
}

// Pod returns the pod that the object is or would make, under the object's name, and nil if it makes none.
// Unknown is as for Decode.
func (o *Object) Pod() (pod *corev1.Pod, unknown []*Error, err error) {
	path, found := o.templatePath()
	if !found {
		return nil, nil, nil
	}
	if countValues(field(o.root, path...)) > MaxPodValues {
		return nil, nil, errorAt(o.File, o.Line, "the pod of %s has more than %d keys and values, which no cluster stores", o.Reference(), MaxPodValues)
	}
	pod = &corev1.Pod{}
	if unknown, err = o.Decode(pod, path...); err != nil {
		return nil, nil, err
	}
	if err := o.checkContainers(pod, path); err != nil {
		return nil, nil, err
	}
	pod.TypeMeta, pod.Status = metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}, corev1.PodStatus{}
	if len(path) == 0 {
		return pod, unknown, nil
	}
	pod.ObjectMeta = metav1.ObjectMeta{Name: o.Name, Namespace: o.Namespace, Labels: pod.Labels, Annotations: pod.Annotations}
	switch o.Kind {
	case "DaemonSet":
		// The owner is all that shows a pod to be a DaemonSet's.
		pod.OwnerReferences = []metav1.OwnerReference{{
			APIVersion: o.GroupVersion().String(), Kind: o.Kind, Name: o.Name, UID: placeholderUID, Controller: ptr.To(true),
		}}
	case "StatefulSet":
		o.addClaims(pod)
	}
	return pod, unknown, nil
}

func (o *Object) checkContainers(pod *corev1.Pod, path []string) error {
	if len(pod.Spec.Containers) == 0 {
		return errorAt(o.File, o.Line, "%s has no containers at %s", o.Reference(), strings.Join(slices.Concat(path, []string{"spec", "containers"}), "."))
	}
	names := map[string]bool{}
	for _, list := range []string{"initContainers", "containers"} {
		for _, container := range elements(field(o.root, slices.Concat(path, []string{"spec", list})...)) {
			switch name := field(container, "name").Value; {
			case name == "":
				return errorAt(o.File, container.Line, "a container of %s has no name", o.Reference())
			case names[name]:
				return errorAt(o.File, container.Line, "%s has two containers named %q", o.Reference(), name)
			default:
				names[name] = true
			}
		}
	}
	return nil
}

// addClaims adds the volumes that the StatefulSet controller would give the first pod, without which its mounts are invalid.
func (o *Object) addClaims(pod *corev1.Pod) {
	for _, claim := range elements(field(o.root, "spec", "volumeClaimTemplates")) {
		name := field(claim, "metadata", "name").Value
		pod.Spec.Volumes = slices.DeleteFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool { return volume.Name == name })
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name + "-" + o.Name + "-0"},
		}})
	}
}
