package switchcmd

import (
	"fmt"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/policy"
	"trimtab.dev/trimtab/internal/size"
)

// preview shows where today's recommendations would take the requests under the given rules.
func preview(env *kit.Env, sizings []v1alpha1.Sizing, rules *policy.Rules) error {
	table, rows := env.Table("WORKLOAD", "CONTAINER", "PODS", "CPU", "MEMORY"), 0
	var saved size.Amounts
	for i := range sizings {
		sizing := &sizings[i]
		if !followsMode(sizing) {
			continue
		}
		for j := range sizing.Status.Containers {
			container := &sizing.Status.Containers[j]
			row, changes := []any{sizing.Spec.Workload, container.Name, sizing.Status.Pods}, false
			for _, r := range size.Resources {
				from, to := heading(r, container, rules)
				cell := kit.Amount(r, from)
				if to != from {
					cell, changes = fmt.Sprintf("%s -> %s", cell, r.Text(to)), true
				}
				row = append(row, cell)
				saved[r] += (from - to) * int64(sizing.Status.Pods)
			}
			if changes {
				table.Row(row...)
				rows++
			}
		}
	}
	if rows == 0 {
		env.Resultf("No request would change yet: Trimtab has no recommendation here that differs from it.")
		return nil
	}
	if err := table.Print(); err != nil {
		return err
	}
	env.Resultf("\nAt today's recommendations, the net savings would be CPU %s, memory %s.", size.CPU.Text(saved[size.CPU]), size.Memory.Text(saved[size.Memory]))
	env.Resultf("Increases come at once, and decreases once there is enough history. Guards, such as that for autoscalers, still apply.")
	return nil
}

// followsMode is false for a workload that stays with recommendations whatever its policy says.
func followsMode(sizing *v1alpha1.Sizing) bool {
	if sizing.Spec.Mode != "" {
		return sizing.Spec.Mode != v1alpha1.ModeRecommend
	}
	return sizing.Spec.Workload.Group() != "batch"
}

// heading returns a request in force, and where it would go.
func heading(r size.Resource, container *v1alpha1.ContainerStatus, rules *policy.Rules) (from, to int64) {
	status := r.Status(container)
	from, to = r.FromValues(status.InForce).Defaulted().Request, r.Amount(status.Recommended.Request)
	control, bounds := status.Control, r.FromValues(status.Owner)
	if declared := r.FromValues(status.Declared); control == v1alpha1.ControlAutomatic && rules.Declared == v1alpha1.DeclaredBounds && !declared.IsZero() {
		control, bounds = v1alpha1.ControlBounded, declared.Defaulted()
	}
	switch {
	case to == 0 || !rules.Sizes[r] || rules.Excludes(container.Name):
		return from, from
	case control == v1alpha1.ControlBounded:
		return from, max(min(to, bounds.Limit), bounds.Request)
	case control == v1alpha1.ControlAutomatic:
		return from, to
	default:
		return from, from
	}
}
