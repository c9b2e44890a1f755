package observe

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/cache"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/profile"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/status"
)

// describeContainers lists the template's containers, then those that a webhook injected into the newest pod.
func describeContainers(v *View, config *Config) {
	s, w := &v.Snapshot, v.Workload
	if _, known := config.Profiles[v.profileName()]; v.profileName() != "" && !known {
		s.Problem = reason.New(UnknownProfile, "There is no profile %q, so none applies; the profiles are %v.", v.profileName(), config.Profiles.Names())
	}
	var templateManagers cache.Managers
	if s.Rules.Declared == v1alpha1.DeclaredBounds && w.Template != nil {
		templateManagers = cache.ManagersOf(w.Object)
	}
	if w.Template != nil {
		for _, c := range sizable(&w.Template.Spec) {
			v.addContainer(config, &w.Template.Spec, c, c.Resources, templateManagers)
		}
	}
	s.Shape = fit.FromSpec(&w.Example().Spec).Shape
	if pod := w.Newest(); pod != nil && (w.Template == nil || w.isCurrent(pod) || w.hasTemplateContainers(pod)) {
		declared := v.declaredOf(pod)
		for _, c := range sizable(&pod.Spec) {
			if !slices.ContainsFunc(s.Containers, func(known decide.Container) bool { return known.Name == c.Name }) {
				v.addContainer(config, &pod.Spec, c, declared.of(c), templateManagers)
			}
		}
		s.Shape = fit.FromSpec(&pod.Spec).Shape
	}
	for i := range s.Shape.Inits {
		s.Shape.Inits[i].Size = s.Constraints.LimitRanges.Complete(s.Shape.Inits[i].Size.Requirements())
	}
	if pod := w.Newest(); pod != nil && (w.Template == nil || w.isCurrent(pod)) {
		v.learnFromPod(pod)
	}
}

// learnFromPod takes over what other webhooks did to the newest pod: they change its resources, and inject settings.
// A dry run shows the sizes better, but there is none in Recommend mode or in a scan.
func (v *View) learnFromPod(pod *corev1.Pod) {
	s := &v.Snapshot
	for i := range s.Containers {
		c := &s.Containers[i]
		own := fit.Find(&pod.Spec, c.Name)
		if own == nil {
			continue
		}
		c.Reads = profile.ReadsOf(&pod.Spec, own)
		arrived, sized := v.declaredOf(pod)[c.Name]
		neverResized := pod.Generation <= 1
		if s.Constraints.Class != nil || (!sized && !neverResized) {
			continue
		}
		if !sized {
			arrived = own.Resources
		}
		for r, seen := range size.Effective(arrived) {
			// A webhook that runs after Trimtab's may have added a limit.
			if seen.Limit == 0 && neverResized && c.Published.AtCreation[r].Limit == 0 && c.Published.InForce[r].Limit == 0 && !isAddedLimit(pod, c.Name, size.Resource(r)) {
				seen.Limit = size.Effective(own.Resources)[r].Limit
			}
			// A LimitRange's defaults are known, and those in the pod may be out of date.
			if expected := &c.Admitted[r]; !seen.IsZero() && s.Constraints.LimitRanges.Defaults[r].IsZero() {
				*expected = seen
			}
		}
	}
}

func (v *View) profileName() string {
	return cmp.Or(v.Sizing.Spec.Profile, v.Workload.Example().Labels[v1alpha1.LabelProfile])
}

func (v *View) addContainer(config *Config, spec *corev1.PodSpec, c *corev1.Container, declared corev1.ResourceRequirements, templateManagers cache.Managers) *decide.Container {
	s, template := &v.Snapshot, v.Workload.Template
	container := decide.Container{
		Name: c.Name, Image: c.Image, Sidecar: isInit(spec, c) && fit.IsSidecar(c), Declared: size.FromRequirements(declared), Admitted: s.Constraints.LimitRanges.Complete(declared),
		Heap: profile.ReadHeap(c), Reads: profile.ReadsOf(spec, c), Published: status.Published(v.Sizing, c.Name),
	}
	profileName, injected := v.profileName(), template != nil && fit.Find(&template.Spec, c.Name) == nil
	if injected || container.Sidecar {
		profileName = "" // The workload's profile describes its application.
	}
	container.Profile = config.Profiles.For(profileName, c.Image, s.Rules.Strategy.Type)
	for _, r := range size.Resources {
		container.RestartsOnResize[r] = slices.Contains(c.ResizePolicy, corev1.ContainerResizePolicy{ResourceName: r.Name(), RestartPolicy: corev1.RestartContainer})
		container.Owner[r], container.Range[r] = v.ownerOf(&container, r, templateManagers, injected), v.rangeOf(c.Name, r)
	}
	s.Stateful, s.Containers = s.Stateful || container.Profile.Stateful, append(s.Containers, container)
	return &s.Containers[len(s.Containers)-1]
}

// hasTemplateContainers reports whether a pod's further containers can only have been injected, and not renamed.
func (w *Workload) hasTemplateContainers(pod *corev1.Pod) bool {
	return !slices.ContainsFunc(sizable(&w.Template.Spec), func(c *corev1.Container) bool { return fit.Find(&pod.Spec, c.Name) == nil })
}

// SpecOf returns what the owner set for a container, which may be nothing.
func SpecOf(sizing *v1alpha1.Sizing, container string) *v1alpha1.ContainerSpec {
	for i := range sizing.Spec.Containers {
		if c := &sizing.Spec.Containers[i]; c.Name == container {
			return c
		}
	}
	return &v1alpha1.ContainerSpec{}
}

func (v *View) ownerOf(c *decide.Container, r size.Resource, templateManagers cache.Managers, injected bool) decide.Owner {
	rules, spec := v.Snapshot.Rules, SpecOf(v.Sizing, c.Name)
	values := v.ownersValues(c, r)
	if values.Limit != 0 && values.Request > values.Limit {
		v.Snapshot.Problem = reason.New(InvalidOwnerValues, "The %s request of %s is above its limit, so the earlier values stay.", r, c.Name)
		values = c.Published.Owner[r]
	}
	switch released := r.Spec(spec).Automatic; {
	case !v.LeftAlone.IsZero():
		return decide.Owner{}
	case !values.IsZero() && v.Snapshot.ModeReason.Code == NoWebhook:
		return decide.Owner{Control: v1alpha1.ControlExcluded} // Pods that were replaced to get them would come back without.
	case !values.IsZero():
		return decide.OwnerOf(values)
	case !rules.Sizes[r] || rules.Excludes(c.Name) || (spec.Exclude && !released):
		return decide.Owner{Control: v1alpha1.ControlExcluded}
	case rules.Declared != v1alpha1.DeclaredBounds || released || c.Declared[r].IsZero():
		return decide.Owner{}
	case injected || v.Workload.Template == nil:
		// Nothing records who wrote these, but it was no auto-sizer.
		return fromTemplate(c.Declared[r])
	default:
		return templateOwner(c, r, templateManagers, rules.FormerAutoSizers)
	}
}

func (v *View) rangeOf(container string, r size.Resource) decide.Range {
	values := r.Spec(SpecOf(v.Sizing, container))
	bounds := decide.Range{Min: r.Amount(values.Min), Max: r.Amount(values.Max)}
	if bounds.Max != 0 && bounds.Min > bounds.Max {
		v.Snapshot.Problem = reason.New(InvalidOwnerValues, "The %s min of %s is above its max, so only the min applies.", r, container)
		bounds.Max = 0
	}
	return bounds
}

func fromTemplate(values size.Pair) decide.Owner {
	owner := decide.OwnerOf(values)
	owner.FromTemplate = true
	return owner
}

// templateOwner reads a template's values by who wrote them.
func templateOwner(c *decide.Container, r size.Resource, m cache.Managers, formerAutoSizers []string) decide.Owner {
	declared := c.Declared[r]
	owned, held := declared, false
	for part, value := range map[string]*int64{"requests": &owned.Request, "limits": &owned.Limit} {
		authors := m.Of(c.Name, part, r)
		held = held || (*value != 0 && len(authors) == 0)
		if !slices.ContainsFunc(authors, func(name string) bool { return !slices.Contains(formerAutoSizers, name) }) {
			*value = 0
		}
	}
	switch {
	case held:
		return decide.Owner{Control: v1alpha1.ControlHeld, Values: declared, FromTemplate: true}
	case owned.IsZero():
		return decide.Owner{}
	case owned.Request == 0 && declared.Request != 0:
		owned.Request = min(r.Unit(), owned.Limit) // The limit is the owner's, and the request is free below it.
	}
	return fromTemplate(owned)
}
