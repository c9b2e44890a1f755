package change

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/profile"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/summary"
)

// Edit is a change to an owner's values. What it leaves out stays as it is.
type Edit struct {
	Containers []ContainerEdit
	// Profile names a profile; empty removes it.
	Profile *string
	// Mode overrides the policy's mode; empty follows the policy again.
	Mode *v1alpha1.Mode
	// Guaranteed overrides the policy's setting for Guaranteed pods; empty follows the policy again.
	Guaranteed *v1alpha1.GuaranteedMode
}

// NeedsSizing reports whether the edit asks for something that only automatic sizing does.
func (e Edit) NeedsSizing() bool {
	sets := func(q *resource.Quantity) bool { return unlessZero(q) != nil }
	return (e.Mode != nil && *e.Mode != "" && *e.Mode != v1alpha1.ModeRecommend) ||
		slices.ContainsFunc(e.Containers, func(c ContainerEdit) bool {
			return sets(c.CPU.Min) || sets(c.CPU.Max) || sets(c.Memory.Min) || sets(c.Memory.Max)
		})
}

// ContainerEdit is a change to one container.
type ContainerEdit struct {
	// Name may be empty: values then go to the only or default container, and Automatic and Keep to every one.
	Name        string
	CPU, Memory ResourceEdit
	// Exclude leaves the container as declared, or takes it back.
	Exclude *bool
}

// ResourceEdit replaces what the owner says about one resource. The zero value changes nothing.
type ResourceEdit struct {
	// Request and Limit fix the resource if they are equal or one is nil, and else bound it.
	Request, Limit *resource.Quantity
	// Min and Max bound automatic sizing, and end a fixed size or a range. Nil keeps the earlier one, and zero removes it.
	Min, Max *resource.Quantity
	// Automatic hands the resource back to Trimtab.
	Automatic bool
	// Keep makes a held value the owner's.
	Keep bool
}

// Fixed is the edit that sets a request and its limit to one amount.
func Fixed(amount resource.Quantity) ResourceEdit {
	return ResourceEdit{Request: &amount, Limit: &amount}
}

func (e ResourceEdit) hasValues() bool { return e.Request != nil || e.Limit != nil }

func (e ResourceEdit) hasBounds() bool { return e.Min != nil || e.Max != nil }

// Of picks the edit of one resource.
func (e *ContainerEdit) Of(r size.Resource) *ResourceEdit {
	if r == size.CPU {
		return &e.CPU
	}
	return &e.Memory
}

// Set changes an owner's values in one write.
func Set(ctx context.Context, c client.Client, target Target, edit Edit, opts Options) (Result, error) {
	if invalid := edit.validate(); len(invalid) > 0 {
		return Result{}, invalid
	}
	if edit.Profile != nil && *edit.Profile != "" {
		if err := checkProfile(ctx, c, *edit.Profile); err != nil {
			return Result{}, err
		}
	}
	return EditSizing(ctx, c, target, opts, func(sizing *v1alpha1.Sizing) error {
		if edit.Profile != nil {
			sizing.Spec.Profile = *edit.Profile
		}
		if edit.Mode != nil {
			sizing.Spec.Mode = *edit.Mode
		}
		if edit.Guaranteed != nil {
			sizing.Spec.Guaranteed = *edit.Guaranteed
		}
		if len(edit.Containers) == 0 {
			return nil
		}
		// The values of a workload that is gone can still be changed, from what its Sizing knows.
		template, err := ReadTemplate(ctx, c, target)
		if err != nil && !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err) {
			return err
		}
		editor := editor{sizing: sizing, template: template, declaredMayBind: declaredMayBind(ctx, c, sizing)}
		return editor.apply(edit.Containers)
	})
}

// checkProfile leaves the verdict to the operator where the person may not read the profiles in Settings.
func checkProfile(ctx context.Context, c client.Reader, name string) error {
	settings, err := summary.Settings(ctx, c)
	if settings == nil {
		return err
	}
	if names := profile.NewCatalog(settings.Spec.Profiles).Names(); !slices.Contains(names, name) {
		return Invalid{{Field: "profile", Message: fmt.Sprintf("there is no profile %q; choose one of %s", name, strings.Join(names, ", "))}}
	}
	return nil
}

// declaredMayBind is false only if the workload's policy is known to read declared values as a mere start.
func declaredMayBind(ctx context.Context, c client.Reader, sizing *v1alpha1.Sizing) bool {
	var policy v1alpha1.SizingPolicy
	if sizing.Status.Policy == "" || c.Get(ctx, client.ObjectKey{Name: sizing.Status.Policy}, &policy) != nil {
		return true
	}
	return policy.Spec.Declared == v1alpha1.DeclaredBounds
}

func (e Edit) validate() Invalid {
	var invalid Invalid
	for _, container := range e.Containers {
		for _, r := range size.Resources {
			if field, message := container.Of(r).fault(r); message != "" {
				invalid = append(invalid, FieldError{Container: container.Name, Field: string(r.Name()) + field, Message: message})
			}
		}
	}
	return invalid
}

func (e ResourceEdit) fault(r size.Resource) (field, message string) {
	tooSmall := func(q *resource.Quantity) bool {
		least := r.Quantity(r.Unit())
		return q != nil && q.Cmp(least) < 0
	}
	switch {
	case (e.Automatic && e.Keep) || (e.hasValues() && (e.Automatic || e.Keep)):
		return "", fmt.Sprintf("%s can be given a value, kept or made automatic, but only one of these", r)
	case e.hasBounds() && (e.hasValues() || e.Automatic || e.Keep):
		return "", fmt.Sprintf("a minimum or a maximum bounds automatic sizing, so %s takes no other value with it", r)
	case tooSmall(e.Request):
		return ".request", fmt.Sprintf("the %s request %s is less than the least that can be set, %s", r, e.Request, r.Text(r.Unit()))
	case tooSmall(e.Limit):
		return ".limit", fmt.Sprintf("the %s limit %s is less than the least that can be set, %s", r, e.Limit, r.Text(r.Unit()))
	case e.Request != nil && e.Limit != nil && e.Request.Cmp(*e.Limit) > 0:
		return ".request", fmt.Sprintf("the %s request %s is above the limit %s", r, e.Request, e.Limit)
	}
	return "", ""
}

type editor struct {
	sizing          *v1alpha1.Sizing
	template        Template
	declaredMayBind bool
}

func (e editor) apply(edits []ContainerEdit) error {
	keeping, kept := false, false
	for _, edit := range edits {
		names, err := e.pick(edit)
		if err != nil {
			return err
		}
		keeping = keeping || edit.CPU.Keep || edit.Memory.Keep
		for _, name := range names {
			kept = e.applyTo(name, edit) || kept
			if err := checkBounds(ContainerSpec(&e.sizing.Spec, name)); err != nil {
				return err
			}
		}
	}
	if keeping && !kept {
		return Invalid{{Field: "keep", Message: fmt.Sprintf("%s has no held value to keep", e.sizing.Spec.Workload)}}
	}
	e.sizing.Spec.Containers = slices.DeleteFunc(e.sizing.Spec.Containers, func(c v1alpha1.ContainerSpec) bool {
		return c == v1alpha1.ContainerSpec{Name: c.Name}
	})
	return nil
}

func (e editor) applyTo(name string, edit ContainerEdit) (kept bool) {
	spec := ContainerSpec(&e.sizing.Spec, name)
	if edit.Exclude != nil {
		spec.Exclude = *edit.Exclude
	}
	for _, r := range size.Resources {
		switch wish := edit.Of(r); {
		case wish.hasValues():
			*r.Spec(spec) = v1alpha1.OwnerValues{Values: v1alpha1.Values{Request: wish.Request, Limit: wish.Limit}}
		case wish.hasBounds():
			was := r.Spec(spec)
			was.Min, was.Max = unlessZero(cmp.Or(wish.Min, was.Min)), unlessZero(cmp.Or(wish.Max, was.Max))
			if was.Min != nil || was.Max != nil {
				was.Values = v1alpha1.Values{}
			}
		case wish.Automatic:
			*r.Spec(spec) = v1alpha1.OwnerValues{Automatic: e.declaredMayBind}
		case wish.Keep:
			// A status that lags behind the spec must not overwrite what the owner has just set.
			if status := e.status(name); status != nil && r.Status(status).Control == v1alpha1.ControlHeld && *r.Spec(spec) == (v1alpha1.OwnerValues{}) {
				r.Spec(spec).Values, kept = r.Status(status).Owner, true
			}
		}
	}
	return kept
}

func unlessZero(q *resource.Quantity) *resource.Quantity {
	if q == nil || q.IsZero() {
		return nil
	}
	return q
}

func checkBounds(spec *v1alpha1.ContainerSpec) error {
	for _, r := range size.Resources {
		if values := r.Spec(spec); values.Min != nil && values.Max != nil && values.Min.Cmp(*values.Max) > 0 {
			return Invalid{{Container: spec.Name, Field: string(r.Name()) + ".min", Message: fmt.Sprintf("the %s minimum %s is above the maximum %s", r, values.Min, values.Max)}}
		}
	}
	return nil
}

// ContainerSpec returns a container's entry in a spec, which it adds if there is none.
func ContainerSpec(spec *v1alpha1.SizingSpec, name string) *v1alpha1.ContainerSpec {
	i := slices.IndexFunc(spec.Containers, func(c v1alpha1.ContainerSpec) bool { return c.Name == name })
	if i < 0 {
		i = len(spec.Containers)
		spec.Containers = append(spec.Containers, v1alpha1.ContainerSpec{Name: name})
	}
	return &spec.Containers[i]
}

func (e editor) status(name string) *v1alpha1.ContainerStatus {
	for i, container := range e.sizing.Status.Containers {
		if container.Name == name && container.Variant == v1alpha1.DefaultVariant {
			return &e.sizing.Status.Containers[i]
		}
	}
	return nil
}

// known lists the template's containers, then injected ones, then those that only the spec still names.
func (e editor) known() []string {
	var names []string
	add := func(name string) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, container := range e.template.Sized() {
		add(container.Name)
	}
	for _, container := range e.sizing.Status.Containers {
		add(container.Name)
	}
	for _, container := range e.sizing.Spec.Containers {
		add(container.Name)
	}
	return names
}

// pick names the containers that an edit is for.
func (e editor) pick(edit ContainerEdit) ([]string, error) {
	known, workload := e.known(), e.sizing.Spec.Workload
	refuse := func(format string, args ...any) ([]string, error) {
		return nil, Invalid{{Field: "container", Message: fmt.Sprintf(format, args...)}}
	}
	preferred := e.template.Annotations[v1alpha1.AnnotationDefaultContainer]
	switch {
	case edit.Name != "" && (len(known) == 0 || slices.Contains(known, edit.Name)):
		return []string{edit.Name}, nil
	case edit.Name != "":
		return refuse("%s has no container %q that can be sized; it has %s", workload, edit.Name, strings.Join(known, ", "))
	case len(known) == 0:
		return refuse("the containers of %s are not known yet; name one", workload)
	case len(known) == 1 || (!edit.CPU.hasValues() && !edit.Memory.hasValues() && !edit.CPU.hasBounds() && !edit.Memory.hasBounds() && edit.Exclude == nil):
		return known, nil
	case slices.Contains(known, preferred):
		return []string{preferred}, nil
	case len(e.template.Spec.Containers) == 1:
		return known[:1], nil
	default:
		return refuse("%s has several containers; name one of %s", workload, strings.Join(known, ", "))
	}
}
