package project

import (
	"fmt"
	"slices"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/quota"
)

// Slots counts what a spec would hold against the cap: its environments, and the namespaces that it leaves behind.
func Slots(spec *v1alpha1.ProjectSpec, status *v1alpha1.ProjectStatus) int {
	slots := len(spec.Environments)
	for _, e := range status.Environments {
		if e.State.HasNamespace() && Index(spec, e.Name) < 0 {
			slots++
		}
	}
	return slots
}

// Index is the place of an environment in a spec, or -1.
func Index(spec *v1alpha1.ProjectSpec, environment string) int {
	return slices.IndexFunc(spec.Environments, func(e v1alpha1.Environment) bool { return e.Name == environment })
}

// Consequences lists, with their values, the caps that a new spec would put below what a project
// has now. A person should confirm them. Where use is unknown there is nothing to list.
func (r Rules) Consequences(project *v1alpha1.Project, spec *v1alpha1.ProjectSpec) []string {
	tier, err := r.Tier(spec)
	if err != nil {
		return nil
	}
	var lines []string
	limit, slots := MaxEnvironments(spec, tier), Slots(spec, &project.Status)
	before, err := r.Tier(&project.Spec)
	if slots > int(limit) && (err != nil || limit < MaxEnvironments(&project.Spec, before)) {
		lines = append(lines, fmt.Sprintf(
			"The project has %d environments, above the new cap of %d. They keep running, and new ones are refused.", slots, limit))
	}
	for _, environment := range spec.Environments {
		status, _ := StatusOf(project, environment.Name)
		if q, err := r.Quota(spec, environment); err == nil && q != nil && status.Used != nil {
			lines = append(lines, capsBelowUse(status, *q)...)
		}
	}
	return lines
}

func capsBelowUse(status v1alpha1.EnvironmentStatus, q Quota) []string {
	outcome := "Pods keep running, and new ones are refused."
	if status.Quota == nil && !q.Overridden {
		outcome = "This is its first quota, so it is raised to fit what runs there."
	}
	var lines []string
	used := quota.FromAmounts(*status.Used)
	for _, d := range quota.Dimensions {
		changed := status.Quota == nil || d.Of(q.Caps) != d.Of(quota.FromAmounts(*status.Quota))
		if changed && d.Of(used) > d.Of(q.Caps) {
			lines = append(lines, fmt.Sprintf("In %s, %s are %s, above the new cap of %s. %s",
				status.Name, d, d.Resource.Text(d.Of(used)), d.Resource.Text(d.Of(q.Caps)), outcome))
		}
	}
	return lines
}
