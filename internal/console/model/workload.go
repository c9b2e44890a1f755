package model

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/console/viewer"
	"trimtab.dev/trimtab/internal/engine/profile"
	"trimtab.dev/trimtab/internal/engine/size"
	enginestatus "trimtab.dev/trimtab/internal/engine/status"
	"trimtab.dev/trimtab/internal/user/change"
	"trimtab.dev/trimtab/internal/user/summary"
)

// Workload is one workload in full.
type Workload struct {
	*Row
	// Editable is true if the user may change it.
	Editable bool `json:"editable"`
	// Pending is true until the operator has decided on the latest change.
	Pending    bool                  `json:"pending"`
	DecidedAt  *metav1.Time          `json:"decidedAt,omitempty"`
	GoneSince  *metav1.Time          `json:"goneSince,omitempty"`
	Rollout    v1alpha1.RolloutState `json:"rollout,omitempty"`
	Conditions []metav1.Condition    `json:"conditions,omitempty"`
	Options    Options               `json:"options"`
	// PauseVersion covers the end of its pause, or that it has none.
	PauseVersion string `json:"pauseVersion"`
	// HeldBy is the restore of its namespace or of the cluster, if one holds it.
	HeldBy *change.Scope `json:"heldBy,omitempty"`
	// Profiles lists what Options.Profile may name.
	Profiles []string `json:"profiles"`
	// Variant names the one of the Variants that Containers is for.
	Variant    string      `json:"variant,omitempty"`
	Containers []Container `json:"containers"`
	// Expected lists the events that are announced for it or for its namespace.
	Expected []summary.Expected `json:"expected,omitempty"`

	sizing *v1alpha1.Sizing
}

// Options are the owner's choices for the whole workload. Empty ones follow the policy.
type Options struct {
	Profile    string                  `json:"profile"`
	Mode       v1alpha1.Mode           `json:"mode"`
	Guaranteed v1alpha1.GuaranteedMode `json:"guaranteed"`
	Version    string                  `json:"version"`
}

// OptionsOf reads them from a Sizing.
func OptionsOf(spec *v1alpha1.SizingSpec) Options {
	return Options{spec.Profile, spec.Mode, spec.Guaranteed, Version(spec.Profile, spec.Mode, spec.Guaranteed)}
}

// Container is the decision for one container.
type Container struct {
	Name    string   `json:"name"`
	Sidecar bool     `json:"sidecar,omitempty"`
	Profile string   `json:"profile,omitempty"`
	CPU     Resource `json:"cpu"`
	Memory  Resource `json:"memory"`
}

// Of picks one resource.
func (c *Container) Of(r size.Resource) *Resource {
	if r == size.CPU {
		return &c.CPU
	}
	return &c.Memory
}

// Resource is the decision for one resource, with the version of the owner's values.
type Resource struct {
	v1alpha1.ResourceStatus
	// Min and Max are the owner's bounds on automatic sizing.
	Min     *resource.Quantity `json:"min,omitempty"`
	Max     *resource.Quantity `json:"max,omitempty"`
	Version string             `json:"version"`
}

// Workload reads one workload straight from the API server, so that it shows a change just made.
// It has the sizes of the named variant, or else those of the default one, since variants come and go.
func (r *Reader) Workload(ctx context.Context, key client.ObjectKey, variant string) (*Workload, error) {
	sizing := &v1alpha1.Sizing{}
	if err := r.Viewer.Client.Get(ctx, key, sizing); err != nil {
		return nil, err
	}
	spec, err := r.SettingsSpec(ctx)
	if err != nil {
		return nil, err
	}
	if enginestatus.Lists(sizing, variant) {
		sizing = enginestatus.Only(sizing, variant)
	} else if variant = ""; len(sizing.Status.Variants) > 1 {
		variant = sizing.Status.Variants[0].Name
	}
	status := &sizing.Status
	w := &Workload{
		Row: newRow(sizing, spec.Prices, r.Now), Pending: status.ObservedGeneration < sizing.Generation,
		DecidedAt: status.DecidedAt, GoneSince: status.GoneSince, Rollout: status.Rollout, Conditions: status.Conditions,
		PauseVersion: Version(sizing.Spec.PausedUntil), Options: OptionsOf(&sizing.Spec),
		Profiles: profile.NewCatalog(spec.Profiles).Names(), Variant: variant, Containers: []Container{}, sizing: sizing,
	}
	if named := sizing.Spec.Profile; named != "" && !slices.Contains(w.Profiles, named) {
		w.Profiles = append(w.Profiles, named)
	}
	for _, c := range slices.Concat(status.Containers, status.InitContainers) {
		if c.Variant == v1alpha1.DefaultVariant {
			w.Containers = append(w.Containers, w.container(&c))
		}
	}
	if w.Standing != "" {
		if w.HeldBy, err = change.WidestHold(ctx, r.Viewer.Client, key.Namespace); err != nil {
			return nil, err
		}
	}
	expected, err := summary.Expectations(ctx, r.Viewer.Client, key.Namespace, r.Now)
	if err != nil && !apierrors.IsForbidden(err) && !meta.IsNoMatchError(err) { // The rest of the page is of use without them.
		return nil, err
	}
	w.Expected = slices.DeleteFunc(expected, func(e summary.Expected) bool { return !e.Spec.Covers(sizing.Spec.Workload) })
	w.Editable, err = r.Viewer.Can(ctx, viewer.RightTo("patch", "sizings", key.Namespace, key.Name), patchRight(sizing))
	return w, err
}

// Stopped reports whether a resume of this workload alone would end a restore, or giving way.
func (w *Workload) Stopped() bool { return w.sizing.Spec.Restored || w.Standing == summary.GaveWay }

func (w *Workload) container(status *v1alpha1.ContainerStatus) Container {
	c := Container{Name: status.Name, Sidecar: status.Sidecar, Profile: status.Profile}
	for _, r := range size.Resources {
		owner := change.OwnerValues(&w.sizing.Spec, status.Name, r)
		shown := Resource{*r.Status(status), owner.Min, owner.Max, Version(owner)}
		// The fields of a form must show the values that their version stands for, also while the status lags.
		if owner.Request != nil || owner.Limit != nil {
			shown.Owner = owner.Values
		}
		*c.Of(r) = shown
	}
	return c
}

// patchRight is the right to the workload itself, which writing its Sizing requires.
func patchRight(sizing *v1alpha1.Sizing) viewer.Right {
	ref := sizing.Spec.Workload
	if ref.Group() == v1alpha1.GroupVersion.Group {
		return viewer.Right{Verb: "patch", Resource: "pods", Namespace: sizing.Namespace}
	}
	plural, _ := meta.UnsafeGuessKindToResource(schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind))
	return viewer.Right{Verb: "patch", Group: plural.Group, Resource: plural.Resource, Namespace: sizing.Namespace, Name: ref.Name}
}

// Container returns the container of that name, or else the first. It is nil before the first decision.
func (w *Workload) Container(name string) *Container {
	if len(w.Containers) == 0 {
		return nil
	}
	named := slices.IndexFunc(w.Containers, func(c Container) bool { return c.Name == name })
	if named < 0 {
		named = slices.IndexFunc(w.Containers, func(c Container) bool { return !c.Sidecar })
	}
	return &w.Containers[max(named, 0)]
}
