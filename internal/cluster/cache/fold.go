package cache

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// folded stands in the cache for an object of the three most numerous kinds: pods, ReplicaSets and Deployments.
// Their types hold a whole PodSpec, which a folded object shares with others.
//
// An informer's store and its handlers get the folded object. A Reader and an Index unfold it.
type folded interface {
	client.Object
	unfold() client.Object
}

// Unfold returns an object of the cache as its own kind.
func Unfold(object client.Object) client.Object {
	if f, ok := object.(folded); ok {
		return f.unfold()
	}
	return object
}

// fold takes a trimmed object.
func (t trimmer) fold(object any) any {
	switch o := object.(type) {
	case *corev1.Pod:
		return t.foldPod(o)
	case *appsv1.ReplicaSet:
		return &foldedReplicaSet{foldedMeta{o.ObjectMeta}, t.foldTemplate(&o.Spec.Template), o.Spec.Replicas, o.Spec.MinReadySeconds, o.Status}
	case *appsv1.Deployment:
		s := &o.Spec
		return &foldedDeployment{foldedMeta{o.ObjectMeta}, t.foldTemplate(&s.Template), s.Replicas, s.Strategy, s.ProgressDeadlineSeconds, s.MinReadySeconds, s.Paused, o.Status}
	default:
		return object
	}
}

type foldedMeta struct{ metav1.ObjectMeta }

// GetObjectKind makes it an object that an informer can store.
func (*foldedMeta) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }

type foldedTemplate struct {
	labels, annotations map[string]string
	spec                *corev1.PodSpec
}

func (t trimmer) foldTemplate(template *corev1.PodTemplateSpec) foldedTemplate {
	return foldedTemplate{template.Labels, template.Annotations, shareMessage(&t.shared.specs, new(template.Spec))}
}

func (f foldedTemplate) unfold() corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: f.labels, Annotations: f.annotations}, Spec: *f.spec}
}

type foldedReplicaSet struct {
	foldedMeta
	template        foldedTemplate
	replicas        *int32
	minReadySeconds int32
	status          appsv1.ReplicaSetStatus
}

func (f *foldedReplicaSet) DeepCopyObject() runtime.Object { return f.unfold().DeepCopyObject() }

func (f *foldedReplicaSet) unfold() client.Object {
	return &appsv1.ReplicaSet{ObjectMeta: f.ObjectMeta, Status: f.status, Spec: appsv1.ReplicaSetSpec{
		Template: f.template.unfold(), Replicas: f.replicas, MinReadySeconds: f.minReadySeconds,
	}}
}

type foldedDeployment struct {
	foldedMeta
	template        foldedTemplate
	replicas        *int32
	strategy        appsv1.DeploymentStrategy
	deadlineSeconds *int32
	minReadySeconds int32
	paused          bool
	status          appsv1.DeploymentStatus
}

func (f *foldedDeployment) DeepCopyObject() runtime.Object { return f.unfold().DeepCopyObject() }

func (f *foldedDeployment) unfold() client.Object {
	return &appsv1.Deployment{ObjectMeta: f.ObjectMeta, Status: f.status, Spec: appsv1.DeploymentSpec{
		Template: f.template.unfold(), Replicas: f.replicas, Strategy: f.strategy,
		ProgressDeadlineSeconds: f.deadlineSeconds, MinReadySeconds: f.minReadySeconds, Paused: f.paused,
	}}
}
