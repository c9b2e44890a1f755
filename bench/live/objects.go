package main

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"maps"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"trimtab.dev/trimtab/internal/engine/size"
)

//go:embed template.yaml
var templateYAML string

// starvedLabel is on the pods of starved workloads.
const starvedLabel = "example.test/starved"

func (w *workload) digest() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(w.name))) }

func (w *workload) replicaSetName() string { return w.name + "-" + w.digest()[:10] }

func (w *workload) podName(replica int) string {
	return fmt.Sprintf("%s-%05d", w.replicaSetName(), replica)
}

func (w *workload) template() (corev1.PodTemplateSpec, error) {
	var template corev1.PodTemplateSpec
	text := strings.NewReplacer("$name", w.name, "$namespace", w.namespace, "$digest", w.digest()).Replace(templateYAML)
	if err := yaml.UnmarshalStrict([]byte(text), &template); err != nil {
		return template, fmt.Errorf("template.yaml: %w", err)
	}
	if w.starved {
		template.Labels[starvedLabel] = "true"
	}
	template.Spec.Containers = template.Spec.Containers[:len(w.containers)]
	w.size(&template.Spec)
	return template, nil
}

// size gives each container its requests, and a memory limit of twice the request.
func (w *workload) size(pod *corev1.PodSpec) {
	for i, c := range w.containers {
		memory := c.request[size.Memory]
		size.Size{{Request: c.request[size.CPU]}, {Request: memory, Limit: 2 * memory}}.WriteTo(&pod.Containers[i].Resources)
	}
}

func (w *workload) deployment(replicas int32) (*appsv1.Deployment, error) {
	template, err := w.template()
	return &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: w.namespace, Name: w.name, Labels: template.Labels,
			Annotations: map[string]string{"deployment.kubernetes.io/revision": "1"},
		},
		Spec: appsv1.DeploymentSpec{
			Replicas: &replicas, Template: template,
			Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": w.name}},
		},
	}, err
}

// rolledOut is the status that the controller-manager gives a Deployment at rest.
func rolledOut(d *appsv1.Deployment) appsv1.DeploymentStatus {
	n, now := *d.Spec.Replicas, metav1.Now()
	return appsv1.DeploymentStatus{
		ObservedGeneration: d.Generation, Replicas: n, UpdatedReplicas: n, ReadyReplicas: n, AvailableReplicas: n,
		Conditions: []appsv1.DeploymentCondition{
			{Type: appsv1.DeploymentAvailable, Status: corev1.ConditionTrue, Reason: "MinimumReplicasAvailable", LastUpdateTime: now, LastTransitionTime: now},
			{Type: appsv1.DeploymentProgressing, Status: corev1.ConditionTrue, Reason: "NewReplicaSetAvailable", LastUpdateTime: now, LastTransitionTime: now},
		},
	}
}

func (w *workload) replicaSet(d *appsv1.Deployment) *appsv1.ReplicaSet {
	spec := d.Spec.DeepCopy()
	hash := map[string]string{appsv1.DefaultDeploymentUniqueLabelKey: w.digest()[:10]}
	maps.Copy(spec.Template.Labels, hash)
	maps.Copy(spec.Selector.MatchLabels, hash)
	return &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: w.namespace, Name: w.replicaSetName(), Labels: spec.Template.Labels, Annotations: d.Annotations,
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(d, appsv1.SchemeGroupVersion.WithKind("Deployment"))},
		},
		Spec: appsv1.ReplicaSetSpec{Replicas: spec.Replicas, Selector: spec.Selector, Template: spec.Template},
	}
}

// podOf is the pod that a ReplicaSet asks for.
func podOf(rs *appsv1.ReplicaSet) *corev1.Pod {
	template := rs.Spec.Template.DeepCopy()
	template.Namespace, template.GenerateName = rs.Namespace, rs.Name+"-"
	template.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(rs, appsv1.SchemeGroupVersion.WithKind("ReplicaSet"))}
	return &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
}
