package ownercmd

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/variant"
	"trimtab.dev/trimtab/internal/user/change"
)

type containerPatch struct {
	Name      string                      `json:"name"`
	Resources corev1.ResourceRequirements `json:"resources"`
}

// exportPatch returns the patch that puts a workload's recommendations into its template, or nil if there is none to make.
func exportPatch(ctx context.Context, env *kit.Env, sizing *v1alpha1.Sizing, namespaced bool) (any, error) {
	c, err := env.Client()
	if err != nil {
		return nil, err
	}
	workload, name := sizing.Spec.Workload, nameOf(sizing, namespaced)
	template, err := change.ReadTemplate(ctx, c, change.Target{Namespace: sizing.Namespace, Workload: workload})
	switch {
	case apierrors.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, err
	case len(template.Path) == 0:
		env.Progressf("%s is left out: it has no pod template to patch.", name)
		return nil, nil
	}

	statuses, tooSmall := forEveryNode(sizing)
	if tooSmall != "" {
		env.Progressf("%s is left out: the size that its busiest pods need would not fit %s. The modes Auto and OnCreate give each size of node its own.", name, kit.Plain(tooSmall))
		return nil, nil
	}
	lists := map[string]any{}
	for field, containers := range map[string][]corev1.Container{"containers": template.Spec.Containers, "initContainers": template.Spec.InitContainers} {
		if patches := containerPatches(containers, statuses); len(patches) > 0 {
			lists[field] = patches
		}
	}
	if len(lists) == 0 {
		return nil, nil
	}
	if sizing.Status.Autoscale != nil && sizing.Status.Autoscale.Name != "" {
		env.Warnf("%s has an autoscaler: a new request moves the point at which a utilisation target adds pods.", name)
	}
	if group := workload.Group(); group != "" && group != "apps" && group != "batch" {
		env.Warnf("%s is of a custom kind: without its schema, a patch replaces the whole list of containers. Copy the values by hand.", name)
	}

	patch := map[string]any{"spec": lists}
	for _, field := range slices.Backward(template.Path) {
		patch = map[string]any{field: patch}
	}
	metadata := map[string]string{"name": workload.Name}
	if namespaced {
		metadata["namespace"] = sizing.Namespace
	}
	patch["apiVersion"], patch["kind"], patch["metadata"] = workload.APIVersion, workload.Kind, metadata
	return patch, nil
}

// forEveryNode returns the entries with a DaemonSet's largest recommendations in the default ones, since its one template
// serves every size of node. It describes the nodes that may lack the room for that, if there are any.
func forEveryNode(sizing *v1alpha1.Sizing) (entries []v1alpha1.ContainerStatus, tooSmall string) {
	variants := sizing.Status.Variants
	if len(variants) < 2 || !variant.ByNode(variants[0].Name) {
		return sizing.Status.Containers, ""
	}
	var pod size.Amounts
	for _, entry := range sizing.Status.Containers {
		if entry.Variant != v1alpha1.DefaultVariant {
			continue
		}
		for _, r := range size.Resources {
			var most size.Pair
			for _, other := range sizing.Status.Containers {
				if own := r.FromValues(r.Status(&other).Recommended); other.Name == entry.Name {
					most = size.Pair{Request: max(most.Request, own.Request), Limit: max(most.Limit, own.Limit)}
				}
			}
			r.Status(&entry).Recommended, pod[r] = r.Values(most), pod[r]+most.Request
		}
		entries = append(entries, entry)
	}
	for _, v := range variants {
		if node := variant.Nominal(v.Name); node != (size.Amounts{}) && (2*pod[size.CPU] > node[size.CPU] || 2*pod[size.Memory] > node[size.Memory]) {
			return nil, cmp.Or(v.Description, v.Name)
		}
	}
	return entries, ""
}

// containerPatches covers only the template's own containers: a patch for an injected sidecar would add it to the template.
func containerPatches(containers []corev1.Container, statuses []v1alpha1.ContainerStatus) []containerPatch {
	var patches []containerPatch
	for _, container := range containers {
		i := slices.IndexFunc(statuses, func(s v1alpha1.ContainerStatus) bool {
			return s.Name == container.Name && s.Variant == v1alpha1.DefaultVariant
		})
		if i < 0 {
			continue
		}
		declared := size.FromRequirements(container.Resources)
		var changes size.Size
		for _, r := range size.Resources {
			changes[r] = recommendedChange(r, r.Status(&statuses[i]), declared[r])
		}
		if !changes.IsZero() {
			patch := containerPatch{Name: container.Name}
			changes.WriteTo(&patch.Resources)
			patches = append(patches, patch)
		}
	}
	return patches
}

// recommendedChange is zero where the template has the recommended values, or where the owner has decided otherwise.
func recommendedChange(r size.Resource, status *v1alpha1.ResourceStatus, declared size.Pair) size.Pair {
	to := r.FromValues(status.Recommended)
	if to.Request == 0 || (status.Control != v1alpha1.ControlAutomatic && status.Control != v1alpha1.ControlBounded) {
		return size.Pair{}
	}
	if bounds := r.FromValues(status.Owner); status.Control == v1alpha1.ControlBounded {
		to = size.Pair{Request: max(min(to.Request, bounds.Limit), bounds.Request), Limit: bounds.Limit}
	}
	if to.Limit == 0 && declared.Limit != 0 {
		to.Limit = max(declared.Limit, to.Request)
	}
	if to == declared {
		return size.Pair{}
	}
	return to
}
