package cache

import (
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/profile"
)

// Trim returns a cache transform that keeps only what Trimtab reads, and folds it. On a large cluster that is most of its memory.
func Trim() toolscache.TransformFunc {
	t := trimmer{newInterner()}
	return func(object any) (any, error) {
		if _, done := object.(folded); done {
			return object, nil
		}
		t.trim(object)
		if meta, ok := object.(metav1.Object); ok {
			meta.SetManagedFields(nil)
		}
		return t.fold(object), nil
	}
}

type trimmer struct{ shared *interner }

func (t trimmer) trim(object any) {
	switch o := object.(type) {
	case *corev1.Pod:
		o.Annotations = withResizer(o.Annotations, o.ManagedFields)
		t.meta(&o.ObjectMeta)
		t.podSpec(&o.Spec)
		t.podStatus(&o.Status)
	case *corev1.Node:
		o.Annotations = nodeMarks(o.Annotations)
		o.Spec = corev1.NodeSpec{Taints: o.Spec.Taints, Unschedulable: o.Spec.Unschedulable}
		o.Status = corev1.NodeStatus{Allocatable: o.Status.Allocatable, NodeInfo: corev1.NodeSystemInfo{
			KubeletVersion: o.Status.NodeInfo.KubeletVersion, OperatingSystem: o.Status.NodeInfo.OperatingSystem,
		}, Addresses: o.Status.Addresses, DaemonEndpoints: o.Status.DaemonEndpoints}
	case *appsv1.Deployment:
		t.workload(&o.ObjectMeta, &o.Spec.Template)
		o.Spec.Selector, o.Status.Conditions = nil, t.deploymentConditions(o.Status.Conditions)
	case *appsv1.ReplicaSet:
		t.workload(&o.ObjectMeta, &o.Spec.Template)
		o.Spec.Selector = nil
		if metav1.GetControllerOfNoCopy(o) != nil && o.Status.Replicas == 0 && o.Spec.Replicas != nil && *o.Spec.Replicas == 0 {
			o.Spec.Template = corev1.PodTemplateSpec{} // An old revision.
		}
	case *appsv1.StatefulSet:
		t.workload(&o.ObjectMeta, &o.Spec.Template)
		o.Spec.VolumeClaimTemplates = nil
	case *appsv1.DaemonSet:
		t.workload(&o.ObjectMeta, &o.Spec.Template)
	case *batchv1.Job:
		stem := o.GenerateName
		t.workload(&o.ObjectMeta, &o.Spec.Template)
		o.GenerateName = stem
	case *batchv1.CronJob:
		t.workload(&o.ObjectMeta, &o.Spec.JobTemplate.Spec.Template)
	case *corev1.ReplicationController:
		if o.Spec.Template != nil {
			t.workload(&o.ObjectMeta, o.Spec.Template)
		}
	case *v1alpha1.Sizing:
		shareWord(t.shared, &o.APIVersion, &o.Kind, &o.Namespace, &o.Spec.Workload.APIVersion, &o.Spec.Workload.Kind)
		t.sizingStatus(&o.Status)
	case *unstructured.Unstructured:
		if template := CustomTemplate(o); template != nil {
			o.SetAnnotations(withManagers(keptAnnotations(o.GetAnnotations()), o.GetManagedFields()))
		}
	}
}

func (t trimmer) workload(meta *metav1.ObjectMeta, template *corev1.PodTemplateSpec) {
	t.meta(meta)
	meta.Annotations = t.shared.strings(withManagers(meta.Annotations, meta.ManagedFields))
	t.meta(&template.ObjectMeta)
	t.podSpec(&template.Spec)
}

// deploymentConditions keeps what deploymentProgress reads.
func (t trimmer) deploymentConditions(conditions []appsv1.DeploymentCondition) []appsv1.DeploymentCondition {
	var kept []appsv1.DeploymentCondition
	for _, c := range conditions {
		switch c.Type {
		case appsv1.DeploymentProgressing:
			kept = append(kept, appsv1.DeploymentCondition{Type: c.Type, Reason: c.Reason})
		case appsv1.DeploymentReplicaFailure:
			kept = append(kept, c)
		default:
		}
	}
	return shareSlice(&t.shared.rolloutStates, kept)
}

func (t trimmer) meta(meta *metav1.ObjectMeta) {
	meta.Labels = t.shared.strings(meta.Labels)
	meta.Annotations = t.shared.strings(keptAnnotations(meta.Annotations))
	meta.GenerateName, meta.Finalizers, meta.OwnerReferences = "", nil, t.shared.owners(meta.OwnerReferences)
	shareWord(t.shared, &meta.Namespace)
	// Left where the decoder put them, these three would each keep a page of its garbage from being given back.
	name, uid := len(meta.Name), len(meta.UID)
	joined := meta.Name + string(meta.UID) + meta.ResourceVersion
	meta.Name, meta.UID, meta.ResourceVersion = joined[:name], types.UID(joined[name:name+uid]), joined[name+uid:]
}

// The annotations by which Helm knows a release's objects.
const (
	HelmRelease   = "meta.helm.sh/release-name"
	HelmNamespace = "meta.helm.sh/release-namespace"
)

func keptAnnotations(annotations map[string]string) map[string]string {
	kept := maps.Clone(annotations)
	if _, applied := kept[corev1.LastAppliedConfigAnnotation]; applied {
		kept[corev1.LastAppliedConfigAnnotation] = "" // Only that it is there matters.
	}
	maps.DeleteFunc(kept, func(key, _ string) bool {
		protects := key == SafeVolumes || slices.ContainsFunc(DisruptionMarks, func(m DisruptionMark) bool { return m.Key == key })
		return !protects && !strings.Contains(key, "trimtab.dev/") && !strings.HasPrefix(key, "autopilot.gke.io/") &&
			!slices.Contains([]string{corev1.MirrorPodAnnotationKey, v1alpha1.AnnotationDefaultContainer, RevisionAnnotation, appsv1.DeprecatedTemplateGeneration}, key) &&
			key != HelmRelease && key != HelmNamespace && key != corev1.LastAppliedConfigAnnotation
	})
	if len(kept) == 0 {
		return nil
	}
	return kept
}

func (t trimmer) podSpec(spec *corev1.PodSpec) {
	var volumes []corev1.Volume
	for i := range spec.Volumes {
		// Of a volume that ties a pod to a place only its kind is kept, so that the pods of a workload share the list.
		switch v := &spec.Volumes[i]; {
		case profile.Matters(v):
			volumes = append(volumes, *v)
		case v.PersistentVolumeClaim != nil:
			volumes = append(volumes, corev1.Volume{VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{}}})
		case v.Ephemeral != nil:
			volumes = append(volumes, corev1.Volume{Name: v.Name, VolumeSource: corev1.VolumeSource{Ephemeral: &corev1.EphemeralVolumeSource{}}})
		case v.HostPath != nil:
			volumes = append(volumes, corev1.Volume{VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{}}})
		}
	}
	if spec.Priority != nil && *spec.Priority == 0 {
		spec.Priority, spec.PreemptionPolicy = nil, nil
	}
	*spec = corev1.PodSpec{
		Containers: t.containers(spec.Containers, volumes), InitContainers: t.containers(spec.InitContainers, volumes),
		Volumes: shareSlice(&t.shared.volumes, volumes), Priority: spec.Priority, PreemptionPolicy: spec.PreemptionPolicy,
		Overhead: spec.Overhead, Resources: spec.Resources, OS: spec.OS, RestartPolicy: spec.RestartPolicy,
		NodeName: spec.NodeName, NodeSelector: t.shared.strings(spec.NodeSelector), Affinity: shareMessage(&t.shared.affinities, spec.Affinity),
		TopologySpreadConstraints: shareSlice(&t.shared.spreads, hardSpreads(spec.TopologySpreadConstraints)),
		SchedulerName:             spec.SchedulerName, SchedulingGates: spec.SchedulingGates, ResourceClaims: spec.ResourceClaims,
		Tolerations:       t.shared.tolerations(spec.Tolerations),
		PriorityClassName: spec.PriorityClassName, ActiveDeadlineSeconds: spec.ActiveDeadlineSeconds,
	}
	shareWord(t.shared, &spec.NodeName, &spec.PriorityClassName, &spec.SchedulerName)
	shareWord(t.shared, &spec.RestartPolicy)
}

func (t trimmer) containers(containers []corev1.Container, volumes []corev1.Volume) []corev1.Container {
	containers = slices.Clone(containers) // An object trimmed before shares them.
	for i := range containers {
		c := &containers[i]
		trimmed := corev1.Container{Name: c.Name, Image: c.Image, ResizePolicy: c.ResizePolicy, RestartPolicy: c.RestartPolicy, Resources: c.Resources}
		trimmed.Ports = hostPorts(c.Ports)
		t.requirements(&trimmed.Resources)
		shareWord(t.shared, &trimmed.Name)
		profile.KeepEvidence(c, &trimmed)
		for _, mount := range c.VolumeMounts {
			if slices.ContainsFunc(volumes, func(v corev1.Volume) bool { return v.Name == mount.Name }) {
				trimmed.VolumeMounts = append(trimmed.VolumeMounts, corev1.VolumeMount{Name: mount.Name, MountPath: mount.MountPath})
			}
		}
		*c = trimmed
	}
	return t.shared.containers(containers)
}

func (t trimmer) requirements(r *corev1.ResourceRequirements) {
	r.Requests, r.Limits = t.shared.resources(r.Requests), t.shared.resources(r.Limits)
}

func (t trimmer) podStatus(status *corev1.PodStatus) {
	conditions := slices.DeleteFunc(status.Conditions, func(c corev1.PodCondition) bool {
		started := c.Type == corev1.PodScheduled && status.Phase == corev1.PodRunning
		return started || c.Type == corev1.PodInitialized || c.Type == corev1.ContainersReady || c.Type == corev1.PodReadyToStartContainers
	})
	*status = corev1.PodStatus{
		ObservedGeneration: status.ObservedGeneration, Phase: status.Phase, Reason: status.Reason, Message: status.Message,
		QOSClass: status.QOSClass, StartTime: status.StartTime, Conditions: conditions,
		ContainerStatuses: t.statuses(status.ContainerStatuses), InitContainerStatuses: t.statuses(status.InitContainerStatuses),
	}
	shareWord(t.shared, &status.Phase)
	shareWord(t.shared, &status.QOSClass)
}

func (t trimmer) statuses(statuses []corev1.ContainerStatus) []corev1.ContainerStatus {
	for i := range statuses {
		s := &statuses[i]
		*s = corev1.ContainerStatus{
			Name: s.Name, Ready: s.Ready, RestartCount: s.RestartCount, State: s.State, LastTerminationState: s.LastTerminationState,
			ImageID: s.ImageID, Resources: s.Resources, AllocatedResources: t.shared.resources(s.AllocatedResources),
		}
		shareWord(t.shared, &s.Name, &s.ImageID)
		if s.Resources != nil {
			t.requirements(s.Resources)
			s.Resources = shareMessage(&t.shared.requirements, s.Resources)
		}
		for _, ended := range []*corev1.ContainerStateTerminated{s.State.Terminated, s.LastTerminationState.Terminated} {
			if ended == nil {
				continue
			}
			// Only the runtime's message says why a container could not start.
			if ended.ContainerID = ""; ended.Reason != StartError {
				ended.Message = ""
			}
		}
	}
	return statuses
}

// sizingStatus drops nothing, since controllers write a status back.
func (t trimmer) sizingStatus(status *v1alpha1.SizingStatus) {
	// The decoder leaves room to spare.
	status.Conditions, status.Containers = slices.Clone(status.Conditions), slices.Clone(status.Containers)
	pod := &status.PodRequests
	for _, a := range []*v1alpha1.Amounts{&pod.Declared, &pod.InForce, &pod.Target, &pod.Recommended, &pod.Relaxed, &pod.Used, &pod.Peak} {
		t.shared.amounts(&a.CPU, &a.Memory)
	}
	for i := range status.Conditions {
		c := &status.Conditions[i]
		shareWord(t.shared, &c.Type, &c.Reason, &c.Message)
		shareWord(t.shared, &c.Status)
	}
	for i := range status.Containers {
		shareWord(t.shared, &status.Containers[i].Name, &status.Containers[i].Variant, &status.Containers[i].Profile)
		for _, r := range []*v1alpha1.ResourceStatus{&status.Containers[i].CPU, &status.Containers[i].Memory} {
			for _, v := range []*v1alpha1.Values{&r.Owner, &r.Declared, &r.Admitted, &r.Current, &r.Reachable, &r.InForce, &r.AtCreation, &r.Recommended} {
				t.shared.amounts(&v.Request, &v.Limit)
			}
			t.shared.amounts(&r.Usage)
			shareWord(t.shared, &r.Control)
			shareWord(t.shared, &r.Reason)
			for j := range r.Steps {
				step := &r.Steps[j]
				t.shared.amounts(&step.Result.Request, &step.Result.Limit)
				shareWord(t.shared, &step.Name, &step.Reason)
				if step.Message == r.Message {
					step.Message = r.Message // One copy.
				}
			}
		}
	}
}

// These are the cluster autoscaler's marks for a pod, or some of its volumes, that may be evicted.
const (
	SafeToEvict = "cluster-autoscaler.kubernetes.io/safe-to-evict"
	SafeVolumes = SafeToEvict + "-local-volumes"
)

// DisruptionMark is an annotation or a label by which users forbid evictions. Allows is the answer, yes or no, that lifts it.
type DisruptionMark struct {
	Key    string
	Allows bool
}

// DisruptionMarks lists those that are honoured.
var DisruptionMarks = []DisruptionMark{
	{v1alpha1.AnnotationDoNotDisrupt, false}, {"karpenter.sh/do-not-disrupt", false}, {"karpenter.sh/do-not-evict", false}, {SafeToEvict, true},
}

// StartError is the reason of a run that never began. It is the only one whose message the cache keeps.
const StartError = "StartError"

// RevisionAnnotation numbers the templates of a Deployment, on it and on its ReplicaSets.
const RevisionAnnotation = "deployment.kubernetes.io/revision"
