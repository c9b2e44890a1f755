package observe

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/cache"
)

// maxOwnerDepth ends a chain of owners that runs in a circle.
const maxOwnerDepth = 8

const (
	argoRolloutVersion = "argoproj.io/v1alpha1"
	argoRolloutKind    = "Rollout"
	argoHashLabel      = "rollouts-pod-template-hash"
)

// ErrOwnerNotCached means that an owner has not reached the cache yet, or has just left it.
var ErrOwnerNotCached = errors.New("the owner is not in the cache")

func reference(apiVersion, kind, name string) v1alpha1.WorkloadReference {
	return v1alpha1.WorkloadReference{APIVersion: apiVersion, Kind: kind, Name: name}
}

func kindOf(ref v1alpha1.WorkloadReference) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind)
}

func isKind(ref v1alpha1.WorkloadReference, group, kind string) bool {
	return ref.Kind == kind && ref.Group() == group
}

func controllerOf(object metav1.Object) (v1alpha1.WorkloadReference, bool) {
	owner := metav1.GetControllerOfNoCopy(object)
	if owner == nil || (owner.Kind == "Node" && owner.APIVersion == "v1") {
		return v1alpha1.WorkloadReference{}, false
	}
	return reference(owner.APIVersion, owner.Kind, owner.Name), true
}

func groupOf(labels map[string]string) (v1alpha1.WorkloadReference, bool) {
	name := labels[v1alpha1.LabelWorkload]
	return reference(v1alpha1.GroupVersion.String(), v1alpha1.KindGroup, name), name != ""
}

// parentOf returns a cached object's controller, or the group of a pod that is in one.
func parentOf(object client.Object) (v1alpha1.WorkloadReference, bool) {
	if _, isPod := object.(*cache.FoldedPod); isPod {
		if group, ok := groupOf(object.GetLabels()); ok {
			return group, true
		}
	}
	return controllerOf(object)
}

// builtIn has an empty object of each of Kubernetes' own kinds of workload.
var builtIn = map[schema.GroupKind]client.Object{
	{Group: appsv1.GroupName, Kind: "Deployment"}:  &appsv1.Deployment{},
	{Group: appsv1.GroupName, Kind: "ReplicaSet"}:  &appsv1.ReplicaSet{},
	{Group: appsv1.GroupName, Kind: "StatefulSet"}: &appsv1.StatefulSet{},
	{Group: appsv1.GroupName, Kind: "DaemonSet"}:   &appsv1.DaemonSet{},
	{Group: batchv1.GroupName, Kind: "CronJob"}:    &batchv1.CronJob{},
	{Group: batchv1.GroupName, Kind: "Job"}:        jobKind,
	{Kind: "ReplicationController"}:                &corev1.ReplicationController{},
	{Kind: "Pod"}:                                  podKind,
}

func builtInKind(ref v1alpha1.WorkloadReference) client.Object {
	return builtIn[schema.GroupKind{Group: ref.Group(), Kind: ref.Kind}]
}

// IsBuiltIn reports whether a workload is of one of Kubernetes' own kinds.
func IsBuiltIn(ref v1alpha1.WorkloadReference) bool { return builtInKind(ref) != nil }

// BuiltIn returns an empty object of one of Kubernetes' own kinds, or nil for any other kind.
func BuiltIn(ref v1alpha1.WorkloadReference) client.Object {
	if kind := builtInKind(ref); kind != nil {
		return kind.DeepCopyObject().(client.Object) //nolint:forcetypeassert // A copy is of the same type.
	}
	return nil
}

// lookup is how far a search for owners may go.
type lookup bool

const (
	// cachedOnly makes no API call.
	cachedOnly lookup = true
	// watchNewKinds starts watching the kinds that it meets.
	watchNewKinds lookup = false
)

// find returns an object, or nil if it is missing or its kind cannot be read. known is false in the second case.
func (o *Observer) find(ctx context.Context, namespace string, ref v1alpha1.WorkloadReference, how lookup) (object client.Object, known bool, err error) {
	kind := builtInKind(ref)
	if kind == nil {
		known = o.custom.IsWatched(kindOf(ref))
		if how == watchNewKinds {
			known, err = o.custom.Open(ctx, kindOf(ref))
		}
		if !known {
			return nil, false, err
		}
		kind = cache.NewUnstructured(kindOf(ref))
	}
	object, err = cache.Get(ctx, o.reader, kind, namespace, ref.Name)
	return object, true, err
}

func hasTemplate(ref v1alpha1.WorkloadReference, object client.Object) bool {
	if isKind(ref, "argoproj.io", argoRolloutKind) {
		return true // It may borrow a Deployment's.
	}
	custom, ok := object.(*unstructured.Unstructured)
	return object != nil && !isKind(ref, "", "Pod") && (!ok || cache.CustomTemplate(custom) != nil)
}

// highest follows controllers up from ref, and returns the highest that has a pod template, else ref.
func (o *Observer) highest(ctx context.Context, namespace string, ref v1alpha1.WorkloadReference) (v1alpha1.WorkloadReference, error) {
	top := ref
	for range maxOwnerDepth {
		object, known, err := o.find(ctx, namespace, ref, watchNewKinds)
		switch {
		case err != nil:
			return top, err
		case known && object == nil:
			return top, ErrOwnerNotCached
		case hasTemplate(ref, object):
			top = ref
		}
		if object == nil || isKind(ref, "", "Pod") {
			break
		}
		parent, owned := controllerOf(object)
		if !owned {
			break
		}
		ref = parent
	}
	return top, nil
}

// WorkloadOf returns the workload of a pod, or of an object of one of the WorkloadKinds: the group that
// the pods' label names, else the highest owner that has a pod template, else the direct controller. For a Job
// with a generated name it is the series.
func (o *Observer) WorkloadOf(ctx context.Context, object client.Object) (v1alpha1.WorkloadReference, error) {
	if template := TemplateOf(object); template != nil {
		if group, ok := groupOf(template.Labels); ok {
			return group, nil
		}
	}
	owner, err := o.ownerOf(ctx, object)
	return o.orItsSeries(ctx, object.GetNamespace(), owner), err
}

func (o *Observer) ownerOf(ctx context.Context, object client.Object) (v1alpha1.WorkloadReference, error) {
	kind, err := o.live.GroupVersionKindFor(object)
	if err != nil {
		return v1alpha1.WorkloadReference{}, err
	}
	self := reference(kind.GroupVersion().String(), kind.Kind, object.GetName())
	parent, owned := controllerOf(object)
	if !owned {
		return self, nil
	}
	if _, isPod := object.(*corev1.Pod); isPod {
		return o.highest(ctx, object.GetNamespace(), parent)
	}
	return o.highest(ctx, object.GetNamespace(), self)
}

var scheduledJobName = regexp.MustCompile(`^(.+)-[0-9]{8,}$`)

// Candidates lists the workloads that a pod being created may belong to, the likeliest first. It makes no API call.
func (o *Observer) Candidates(ctx context.Context, namespace string, pod *corev1.Pod) []v1alpha1.WorkloadReference {
	if group, ok := groupOf(pod.Labels); ok {
		return []v1alpha1.WorkloadReference{group}
	}
	ref, owned := controllerOf(pod)
	if !owned {
		return []v1alpha1.WorkloadReference{reference("v1", "Pod", pod.Name)}
	}
	var chain []v1alpha1.WorkloadReference
	for owned && len(chain) < maxOwnerDepth {
		chain = append(chain, ref)
		if object, _, _ := o.find(ctx, namespace, ref, cachedOnly); object != nil {
			ref, owned = controllerOf(object)
		} else {
			ref, owned = guessParent(ref, pod.Labels)
		}
	}
	slices.Reverse(chain)
	if job := slices.IndexFunc(chain, func(ref v1alpha1.WorkloadReference) bool { return isKind(ref, "batch", "Job") }); job >= 0 {
		if series := o.orItsSeries(ctx, namespace, chain[job]); series != chain[job] && (job == 0 || !o.isCached(ctx, namespace, chain[job-1])) {
			chain = slices.Insert(chain, job, series)
		}
	}
	return chain
}

// guessParent names the owner of a ReplicaSet or Job that is too new to be in the cache.
func guessParent(ref v1alpha1.WorkloadReference, podLabels map[string]string) (v1alpha1.WorkloadReference, bool) {
	switch {
	case isKind(ref, "apps", "ReplicaSet") && podLabels[argoHashLabel] != "":
		name, ok := strings.CutSuffix(ref.Name, "-"+podLabels[argoHashLabel])
		return reference(argoRolloutVersion, argoRolloutKind, name), ok
	case isKind(ref, "apps", "ReplicaSet"):
		name, ok := strings.CutSuffix(ref.Name, "-"+podLabels[appsv1.DefaultDeploymentUniqueLabelKey])
		return reference("apps/v1", "Deployment", name), ok
	case isKind(ref, "batch", "Job") && scheduledJobName.MatchString(ref.Name):
		return reference("batch/v1", "CronJob", scheduledJobName.FindStringSubmatch(ref.Name)[1]), true
	default:
		return ref, false
	}
}
