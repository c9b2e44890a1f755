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

// floors are the lower ends of ranges for which a VPA gives only the upper.
var floors = size.Amounts{size.CPU: 10, size.Memory: 32 * size.Mi}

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
	Status struct {
		Recommendation struct {
			Containers []recommendation `json:"containerRecommendations"`
		} `json:"recommendation"`
	} `json:"status"`
}

type containerPolicy struct {
	ContainerName       string                 `json:"containerName"`
	Mode                string                 `json:"mode"`
	MinAllowed          corev1.ResourceList    `json:"minAllowed"`
	MaxAllowed          corev1.ResourceList    `json:"maxAllowed"`
	ControlledResources *[]corev1.ResourceName `json:"controlledResources"`
	ControlledValues    string                 `json:"controlledValues"`
}

type recommendation struct {
	ContainerName  string              `json:"containerName"`
	UncappedTarget corev1.ResourceList `json:"uncappedTarget"`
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
		c.Mode = v1alpha1.ModeRecommend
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
	var needed size.Amounts
	for _, recommended := range a.Status.Recommendation.Containers {
		if recommended.ContainerName == container.Name {
			needed = size.FromList(recommended.UncappedTarget)
		}
	}
	declared := size.FromRequirements(container.Resources)
	for _, r := range size.Resources {
		if !controls(r) {
			continue
		}
		bounds := size.Pair{Request: size.FromList(policy.MinAllowed)[r], Limit: size.FromList(policy.MaxAllowed)[r]}
		r.Spec(&spec).Automatic = spec.Exclude
		if bounds.IsZero() {
			continue
		}
		if why := whyNoRange(a, &policy, r, bounds, declared[r], needed[r]); why != "" {
			c.Notes = append(c.Notes, fmt.Sprintf("container %s: the %s bounds are left out, because %s; a policy's bounds can hold them", container.Name, r, why))
			continue
		}
		bounds.Request = cmp.Or(bounds.Request, min(floors[r], bounds.Limit))
		*r.Spec(&spec) = v1alpha1.OwnerValues{Values: r.Values(bounds)}
		if declared[r].Limit != bounds.Limit {
			c.Notes = append(c.Notes, fmt.Sprintf("container %s: maxAllowed %s becomes the %s limit, where VPA only capped the request", container.Name, r.Text(bounds.Limit), r))
		}
	}
	if policy.ControlledValues == "RequestsOnly" && declared.Limits() != (size.Amounts{}) {
		c.Notes = append(c.Notes, fmt.Sprintf("container %s: for RequestsOnly, give the workload a policy with limits: Unchanged", container.Name))
	}
	return spec
}

// whyNoRange says why VPA's bounds on a request cannot safely become an owner's range, whose top is a real limit.
func whyNoRange(a *Autoscaler, policy *containerPolicy, r size.Resource, bounds, declared size.Pair, needed int64) string {
	switch {
	case !a.Active():
		return "an owner's values would change pods that this VPA only watches"
	case bounds.Limit == 0:
		return "a range needs a maximum"
	case bounds.Request > bounds.Limit:
		return "minAllowed is above maxAllowed"
	case policy.ControlledValues == "RequestsOnly" && declared.Limit != bounds.Limit:
		return "a range sets the limit, which RequestsOnly forbids"
	case max(declared.Request, declared.Limit) > bounds.Limit:
		return fmt.Sprintf("a limit of %s would be below the declared %s", r.Text(bounds.Limit), r.Text(max(declared.Request, declared.Limit)))
	case needed > bounds.Limit:
		return fmt.Sprintf("a limit of %s would be below the %s that VPA finds it needs", r.Text(bounds.Limit), r.Text(needed))
	}
	return ""
}
