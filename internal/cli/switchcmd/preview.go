package switchcmd

import (
	"fmt"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/size"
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
					cell, changes = fmt.Sprintf("%s -> %s", r.PairText(size.Pair{Request: from}), r.Text(to)), true
				}
				row = append(row, cell)
				saved[r] += (from - to) * int64(sizing.Status.Pods)
			}
			warnOfKeptLimit(env, sizing, container, rules)
			if changes {
				table.Row(row...)
				rows++
			}
		}
	}
	if rows == 0 {
		env.Resultf("No request would change yet. Sizes follow as Trimtab learns the usage.")
		return nil
	}
	if err := table.Print(); err != nil {
		return err
	}
	env.Resultf("\nAt today's recommendations, the net savings would be CPU %s, memory %s.", size.CPU.Text(saved[size.CPU]), size.Memory.Text(saved[size.Memory]))
	env.Resultf("Increases come at once, and decreases once there is enough history. Guards, such as that for autoscalers, still apply.")
	return nil
}

// warnOfKeptLimit names a container that needs more memory than the declared limit, which would stop being raised.
func warnOfKeptLimit(env *kit.Env, sizing *v1alpha1.Sizing, container *v1alpha1.ContainerStatus, rules *policy.Rules) {
	status := &container.Memory
	if rules.Declared != v1alpha1.DeclaredBounds || status.Control != v1alpha1.ControlAutomatic {
		return
	}
	limit := size.Memory.Amount(status.Declared.Limit)
	needed := max(size.Memory.Amount(status.Recommended.Request), size.Memory.Amount(status.InForce.Limit))
	if limit != 0 && needed > limit {
		env.Warnf("%s, container %s, needs %s of memory. It would be held to its declared limit of %s, and may be killed: first give it more with 'trimtab set'.",
			sizing.Spec.Workload, container.Name, size.Memory.Text(needed), size.Memory.Text(limit))
	}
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
