package proposal

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/backtest/scan"
	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/templatesize"
	"trimtab.dev/trimtab/internal/rewrite"
)

// Export says which patches to make.
type Export struct {
	// Namespace is empty for all. Workloads, unless empty, picks some of that one's.
	Namespace string
	Workloads []v1alpha1.WorkloadReference
	// Rescues asks for only the memory that Trimtab has added.
	Rescues bool
	// OmitNamespace is for manifests that name none.
	OmitNamespace bool
}

// Patches is sizes as strategic merge patches of workloads.
type Patches struct {
	Documents []any
	// Workloads names those that have a patch, or should have one and cannot.
	Workloads []string
	// Notes says what a reader must know, and what has no patch and why.
	Notes []string
}

// Patches reads the cluster, with the operator's history if there is one.
func (e Export) Patches(ctx context.Context, c client.Client, now func() time.Time) (*Patches, error) {
	scanner, err := scan.New(ctx, scan.Options{
		Client: c, Meter: &observe.Meter{}, Namespace: e.Namespace, Rules: policy.NewRules("default", &v1alpha1.SizingPolicySpec{}), Now: now,
	})
	if err == nil && !e.Rescues {
		err = scanner.SeesAutoscalers()
	}
	if err != nil {
		return nil, err
	}
	running, warnings, err := scanner.Running(ctx, true)
	if err != nil {
		return nil, err
	}
	patches, short := &Patches{Notes: warnings}, 0
	for _, r := range running {
		if len(e.Workloads) > 0 && !slices.ContainsFunc(e.Workloads, func(w v1alpha1.WorkloadReference) bool { return w.String() == r.Ref.String() }) {
			continue
		}
		if e.Rescues {
			patches.add(r, r.Rescues(), e.OmitNamespace)
			continue
		}
		containers := r.Sizes(nil)
		if patches.add(r, containers, e.OmitNamespace); lacksHistory(containers) && r.LeftAlone.IsZero() && r.Pods > 0 {
			short++
		}
	}
	if short > 0 {
		patches.Notes = append(patches.Notes, shortHistory(short))
	}
	return patches, nil
}

func (p *Patches) add(r *scan.Running, containers []templatesize.Container, omitNamespace bool) {
	name := fmt.Sprintf("%s in namespace %s", r.Ref, r.Namespace)
	note := func(format string, args ...any) { p.Notes = append(p.Notes, fmt.Sprintf(format, args...)) }
	for _, resource := range size.Resources {
		if len(containers) > 0 && containers[0].Why[resource].Code == templatesize.TemplateTooLarge {
			note("%s keeps its %s. %s", name, resource, containers[0].Why[resource])
		}
	}
	if !slices.ContainsFunc(containers, func(c templatesize.Container) bool { return c.To != c.From }) {
		return
	}
	p.Workloads = append(p.Workloads, r.Namespace+"/"+r.Ref.String())
	// A pod and a Job cannot be changed, and a group has a template for each member. In a custom kind, a patch would replace the containers.
	fixed := r.Template == nil || !rewrite.MergesByName(r.Ref.Group()) || slices.Contains([]string{"Pod", "Job", v1alpha1.KindGroup}, r.Ref.Kind)
	template, fields := rewrite.Path{"spec", "template"}, map[string]any{}
	if r.Ref.Kind == "CronJob" {
		template = rewrite.Path{"spec", "jobTemplate", "spec", "template"}
	}
	var patch any
	for i := range containers {
		c := &containers[i]
		if fixed {
			if c.To != c.From {
				note("container %s of %s should have %s, but no patch can change that kind of workload; use 'trimtab scan -f', or set it where the pods are made.", c.Name, name, c.To)
			}
			continue
		}
		fields["spec"] = map[string]any{"containers": names(r.Template.Spec.Containers), "initContainers": names(r.Template.Spec.InitContainers)}
		wishes, hasPlace := wishesFor(&r.Template.Spec, c)
		if !hasPlace {
			note(noPlace+".", c.Name, name, c.To)
		}
		for _, w := range wishes {
			patch = rewrite.MergePatch(patch, fields, w.Path, w.Value.Text)
		}
	}
	if patch == nil {
		return
	}
	for _, field := range slices.Backward(template[1:]) {
		patch = map[string]any{fmt.Sprint(field): patch}
	}
	metadata := map[string]string{"name": r.Ref.Name}
	if !omitNamespace {
		metadata["namespace"] = r.Namespace
	}
	p.Documents = append(p.Documents, map[string]any{"apiVersion": r.Ref.APIVersion, "kind": r.Ref.Kind, "metadata": metadata, "spec": patch})
}

func names(containers []corev1.Container) (list []any) {
	for i := range containers {
		list = append(list, map[string]any{"name": containers[i].Name})
	}
	return list
}

func lacksHistory(containers []templatesize.Container) bool {
	return len(containers) > 0 && !slices.ContainsFunc(containers, func(c templatesize.Container) bool { return c.Week })
}

func shortHistory(workloads int) string {
	if workloads == 1 {
		return "1 workload has less than a week of history, so nothing of it is lowered."
	}
	return fmt.Sprintf("%d workloads have less than a week of history, so nothing of them is lowered.", workloads)
}
