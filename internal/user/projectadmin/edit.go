package projectadmin

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/project"
	"trimtab.dev/trimtab/internal/engine/quota"
)

// RefusedError is a change that cannot be made as it was asked for.
type RefusedError struct{ Cause string }

func (e *RefusedError) Error() string { return e.Cause }

func refuse(format string, args ...any) error {
	return &RefusedError{Cause: fmt.Sprintf(format, args...)}
}

// Edit is one step of a Change.
type Edit func(*Change) error

// EditSpec changes any fields of the spec.
func EditSpec(edit func(*v1alpha1.ProjectSpec)) Edit {
	return func(c *Change) error {
		edit(&c.Project.Spec)
		return nil
	}
}

// SetTier sets the tier.
func SetTier(tier string) Edit {
	return EditSpec(func(spec *v1alpha1.ProjectSpec) { spec.Tier = tier })
}

// SetMaxEnvironments overrides the tier's count of environments, or with nil returns to it.
func SetMaxEnvironments(count *int32) Edit {
	return EditSpec(func(spec *v1alpha1.ProjectSpec) { spec.MaxEnvironments = count })
}

// AddEnvironment adds an environment. With adopt, it takes the namespace if that already exists.
func AddEnvironment(name string, adopt bool) Edit {
	return func(c *Change) error {
		namespace := project.NamespaceName(c.Project.Name, name)
		switch {
		case project.Index(&c.Project.Spec, name) >= 0:
			return refuse("project %s already has the environment %s", c.Project.Name, name)
		case len(namespace) > validation.DNS1123LabelMaxLength:
			return refuse("the namespace's name, %s, would have %d characters, and %d is the most",
				namespace, len(namespace), validation.DNS1123LabelMaxLength)
		case len(validation.IsDNS1123Label(name)) > 0:
			return refuse("%q cannot name an environment: use lower-case letters and digits, with hyphens between them", name)
		}
		c.Project.Spec.Environments = append(c.Project.Spec.Environments, v1alpha1.Environment{Name: name, Adopt: adopt})
		c.added = append(c.added, name)
		return nil
	}
}

// Disposal is what becomes of the namespace of an environment that is removed.
type Disposal string

// The disposals.
const (
	// KeepNamespace leaves it behind, with its quota and its slot.
	KeepNamespace Disposal = "keep"
	// DeleteNamespace deletes it, with everything in it.
	DeleteNamespace Disposal = "delete"
	// ReleaseNamespace makes it an ordinary namespace, without the project's quota and access. It is for admins.
	ReleaseNamespace Disposal = "release"
)

// RemoveEnvironment removes an environment, or disposes of a namespace that was left behind.
func RemoveEnvironment(name string, disposal Disposal) Edit {
	return func(c *Change) error {
		if !slices.Contains([]Disposal{KeepNamespace, DeleteNamespace, ReleaseNamespace}, disposal) {
			return refuse("%q is not a way to dispose of a namespace: keep, delete or release it", disposal)
		}
		spec := &c.Project.Spec
		status, _ := project.StatusOf(c.Project, name)
		switch i := project.Index(spec, name); {
		case i >= 0:
			spec.Environments = slices.Delete(spec.Environments, i, i+1)
		case !status.State.HasNamespace():
			return c.noEnvironment(name)
		case disposal == KeepNamespace:
			return refuse("the environment %s is already removed, and its namespace %s is left behind", name, status.Namespace)
		}
		if disposal != KeepNamespace {
			c.disposals = append(c.disposals, namespaceDisposal{environment: name, disposal: disposal})
		}
		return nil
	}
}

// Caps is the quota that the spec gives a listed environment so far. It is nil if there is none.
func (c *Change) Caps(environment string) *v1alpha1.QuotaAmounts {
	spec := &c.Project.Spec
	if i := project.Index(spec, environment); i >= 0 {
		if q, err := c.rules.Quota(spec, spec.Environments[i]); err == nil && q != nil {
			return quota.Amounts(q.Caps)
		}
	}
	return nil
}

// SetOverride replaces the tier's quota in one environment. Of four caps, or of a flat size, what is
// left out keeps its present value.
func SetOverride(environment string, override v1alpha1.QuotaOverride) Edit {
	return func(c *Change) error {
		i := project.Index(&c.Project.Spec, environment)
		if i < 0 {
			return c.noEnvironment(environment)
		}
		e := &c.Project.Spec.Environments[i]
		status, _ := project.StatusOf(c.Project, environment)
		present := cmp.Or(c.Caps(environment), status.Quota)
		flat := override.CPU != nil || override.Memory != nil || override.DedicatedCPU != nil
		switch {
		case flat && e.Quota != nil:
			override.CPU, override.Memory = cmp.Or(override.CPU, e.Quota.CPU), cmp.Or(override.Memory, e.Quota.Memory)
			override.DedicatedCPU = cmp.Or(override.DedicatedCPU, e.Quota.DedicatedCPU)
		case !flat && present != nil:
			override.CPURequest, override.CPULimit = cmp.Or(override.CPURequest, &present.CPURequest), cmp.Or(override.CPULimit, &present.CPULimit)
			override.MemoryRequest = cmp.Or(override.MemoryRequest, &present.MemoryRequest)
			override.MemoryLimit = cmp.Or(override.MemoryLimit, &present.MemoryLimit)
		case !flat && slices.Contains([]*resource.Quantity{override.CPURequest, override.CPULimit, override.MemoryRequest, override.MemoryLimit}, nil):
			return refuse("the environment %s has no quota yet, so all four caps are needed, or a flat size", environment)
		}
		if _, err := c.rules.Expand(override); err != nil {
			return refuse("%v", err)
		}
		e.Quota = &override
		return nil
	}
}

// ResetOverride returns an environment to its tier's quota. Raised defaults stay, since containers depend on them.
func ResetOverride(environment string) Edit {
	return func(c *Change) error {
		spec := &c.Project.Spec
		i := project.Index(spec, environment)
		if i < 0 {
			return c.noEnvironment(environment)
		}
		spec.Environments[i].Quota = nil
		for j := range spec.RecordedOverrides {
			if spec.RecordedOverrides[j].Environment == environment {
				spec.RecordedOverrides[j].Quota = nil
			}
		}
		return nil
	}
}

func (c *Change) noEnvironment(name string) error {
	var names []string
	for _, e := range c.Project.Spec.Environments {
		names = append(names, e.Name)
	}
	return refuse("project %s has no environment %q; it has %s", c.Project.Name, name, cmp.Or(strings.Join(names, ", "), "none"))
}
