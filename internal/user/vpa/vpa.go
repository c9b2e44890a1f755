// Package vpa turns VerticalPodAutoscaler objects into the specs of Sizings.
package vpa

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Kind is the kind of a VerticalPodAutoscaler.
var Kind = schema.GroupVersionKind{Group: "autoscaling.k8s.io", Version: "v1", Kind: "VerticalPodAutoscaler"}

const (
	off          = "Off"
	anyContainer = "*"
)

// Autoscaler holds the fields of a VerticalPodAutoscaler that are read. Its own module is a peer, not a dependency.
type Autoscaler struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		TargetRef    v1alpha1.WorkloadReference `json:"targetRef"`
		UpdatePolicy struct {
			UpdateMode string `json:"updateMode"`
		} `json:"updatePolicy"`
		ResourcePolicy struct {
			ContainerPolicies []containerPolicy `json:"containerPolicies"`
		} `json:"resourcePolicy"`
	} `json:"spec"`
}

type containerPolicy struct {
	ContainerName       string                 `json:"containerName"`
	Mode                string                 `json:"mode"`
	MinAllowed          corev1.ResourceList    `json:"minAllowed"`
	MaxAllowed          corev1.ResourceList    `json:"maxAllowed"`
	ControlledResources *[]corev1.ResourceName `json:"controlledResources"`
	ControlledValues    string                 `json:"controlledValues"`
}

// Workload is the workload that the autoscaler sizes.
func (a *Autoscaler) Workload() (v1alpha1.WorkloadReference, error) {
	target := a.Spec.TargetRef
	if target.Kind == "" || target.Name == "" {
		return target, errors.New("spec.targetRef needs a kind and a name")
	}
	// VPA knows Kubernetes' own kinds whatever version is written, and old objects still say extensions/v1beta1.
	versions := map[string]string{"Deployment": "apps/v1", "StatefulSet": "apps/v1", "DaemonSet": "apps/v1", "ReplicaSet": "apps/v1", "CronJob": "batch/v1", "Job": "batch/v1"}
	if slices.Contains([]string{"", "apps", "batch", "extensions"}, target.Group()) {
		target.APIVersion = cmp.Or(versions[target.Kind], target.APIVersion)
	}
	if target.APIVersion == "" {
		return target, fmt.Errorf("spec.targetRef needs an apiVersion for the kind %s", target.Kind)
	}
	return target, nil
}

// Active reports whether the autoscaler changes pods, in which case Trimtab leaves them alone.
func (a *Autoscaler) Active() bool { return a.Spec.UpdatePolicy.UpdateMode != off }

// Conversion is what an autoscaler comes to.
type Conversion struct {
	// Mode is empty where the policy is to decide.
	Mode       v1alpha1.Mode
	Containers []v1alpha1.ContainerSpec
	// Notes say what was left out, or will behave differently.
	Notes []string
}

// Convert translates an autoscaler for a workload with the given containers.
func (a *Autoscaler) Convert(containers []corev1.Container) (Conversion, error) {
	var c Conversion
	switch mode := a.Spec.UpdatePolicy.UpdateMode; mode {
	case off:
		// Goldilocks makes such a VPA for every workload. It says how to watch, and not that nothing may be sized.
	case "Initial":
		c.Mode = v1alpha1.ModeOnCreate
	case "", "Auto", "Recreate", "InPlaceOrRecreate", "InPlace":
		c.Mode = v1alpha1.ModeAuto
	default:
		return c, fmt.Errorf("the update mode %q is unknown", mode)
	}
	for _, policy := range a.Spec.ResourcePolicy.ContainerPolicies {
		named := func(container corev1.Container) bool { return container.Name == policy.ContainerName }
		if policy.ContainerName != anyContainer && !slices.ContainsFunc(containers, named) {
			// It may be a sidecar that a webhook injects.
			containers = append(slices.Clip(containers), corev1.Container{Name: policy.ContainerName})
		}
	}
	for i := range containers {
		if containers[i].Name == "" {
			return c, errors.New("a container policy has no containerName")
		}
		if spec := c.container(a, &containers[i]); spec != (v1alpha1.ContainerSpec{Name: spec.Name}) {
			c.Containers = append(c.Containers, spec)
		}
	}
	return c, nil
}

// policyFor follows VPA: a container's own policy replaces the wildcard's whole.
func (a *Autoscaler) policyFor(container string) (found containerPolicy) {
	for _, policy := range a.Spec.ResourcePolicy.ContainerPolicies {
		switch policy.ContainerName {
		case container:
			return policy
		case anyContainer:
			found = policy
		}
	}
	return found
}

func (c *Conversion) container(a *Autoscaler, container *corev1.Container) v1alpha1.ContainerSpec {
	spec, policy := v1alpha1.ContainerSpec{Name: container.Name}, a.policyFor(container.Name)
	controls := func(r size.Resource) bool {
		return policy.Mode != off && (policy.ControlledResources == nil || slices.Contains(*policy.ControlledResources, r.Name()))
	}
	spec.Exclude = !controls(size.CPU) || !controls(size.Memory)
	declared := size.FromRequirements(container.Resources)
	for _, r := range size.Resources {
		if !controls(r) {
			continue
		}
		values, least, most := r.Spec(&spec), size.FromList(policy.MinAllowed)[r], size.FromList(policy.MaxAllowed)[r]
		switch values.Automatic = spec.Exclude; {
		case most != 0 && least > most:
			c.Notes = append(c.Notes, fmt.Sprintf("container %s: the %s bounds are left out, because minAllowed is above maxAllowed", container.Name, r))
		case r == size.Memory && ((least > 0 && least < v1alpha1.LeastMemory) || (most > 0 && most < v1alpha1.LeastMemory)):
			c.Notes = append(c.Notes, fmt.Sprintf("container %s: the memory bounds are left out, because one is under 1Mi", container.Name))
		default:
			values.Min, values.Max = r.Optional(max(least, 0)), r.Optional(max(most, 0))
		}
	}
	if policy.ControlledValues == "RequestsOnly" && declared.Limits() != (size.Amounts{}) {
		c.Notes = append(c.Notes, fmt.Sprintf("container %s: for RequestsOnly, give the workload a policy with limits: Unchanged", container.Name))
	}
	return spec
}
