package switchcmd

import (
	"maps"
	"slices"
	"strings"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/status"
	"trimtab.dev/trimtab/internal/user/change"
	"trimtab.dev/trimtab/internal/user/summary"
)

// preview shows what the operator says that Auto mode would deliver. They are the figures of status.
func preview(env *kit.Env, sizings []v1alpha1.Sizing, plan change.Switch, prices *v1alpha1.Prices) error {
	var rows []summary.Workload
	differences := map[string][]string{}
	for i := range sizings {
		sizing := &sizings[i]
		if why := whyLeftOut(sizing); why != "" {
			env.Warnf("%s stays as it is, since %s.", sizing.Spec.Workload, why)
			continue
		}
		for j := range sizing.Status.Containers {
			warnOfKeptLimit(env, sizing, &sizing.Status.Containers[j], plan.Rules)
		}
		differences[sizing.Status.Policy] = nil
		rows = append(rows, summary.NewWorkload(underRules(sizing, plan.Rules), prices, env.Now()))
	}
	for name := range differences {
		// The operator works out both Keep and Relax, so a move from one to the other is accounted for.
		differences[name] = slices.DeleteFunc(plan.DiffersFrom(name), func(field string) bool {
			return field == "guaranteed" && plan.Rules.Guaranteed == v1alpha1.GuaranteedRelax
		})
		if plan.Rules.Declared == v1alpha1.DeclaredBounds && slices.Contains(differences[name], "declared") {
			env.Resultf("No request will go below its declared value, so expect no savings. 'trimtab status' shows the sizes once the policy %s applies.", plan.Rules.Name)
			return nil
		}
	}
	if err := printPromise(env, rows, prices); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(differences)) {
		if fields := differences[name]; len(fields) > 0 {
			env.Warnf("these figures follow the policy %s. The policy %s differs in %s, so its sizes may too.", name, plan.Rules.Name, strings.Join(fields, ", "))
		}
	}
	return nil
}

func printPromise(env *kit.Env, rows []summary.Workload, prices *v1alpha1.Prices) error {
	table, changes := env.Table("WORKLOAD", "PODS", "CPU", "MEMORY"), false
	for i := range rows {
		if w := &rows[i]; w.Possible != (summary.Amounts{}) {
			from, to := w.PerPod.InForce.Size(), w.PerPod.Promised()
			table.Row(w.Workload, w.Pods, kit.Change(size.CPU, from[size.CPU], to[size.CPU]), kit.Change(size.Memory, from[size.Memory], to[size.Memory]))
			changes = true
		}
	}
	totals := summary.Total(rows, prices)
	if changes {
		if err := table.Print(); err != nil {
			return err
		}
		env.Resultf("\nAt today's usage, the requests freed would be %s.", kit.Freed(totals.Possible.Size(), totals.PossiblePerMonth))
		env.Resultf("Increases come at once. Decreases wait for the warm-up, by default a day of history.")
	} else {
		env.Resultf("No request would change yet. Sizes follow as Trimtab learns the usage.")
	}
	if totals.Relax != (summary.Amounts{}) {
		env.Resultf("Guaranteed pods keep their declared size. 'trimtab set WORKLOAD --guaranteed relax' for each would also free %s.", kit.Freed(totals.Relax.Size(), totals.RelaxPerMonth))
	}
	return nil
}

// underRules returns the Sizing with the promise that holds under the given rules for Guaranteed pods.
func underRules(sizing *v1alpha1.Sizing, rules *policy.Rules) *v1alpha1.Sizing {
	if rules.Guaranteed != v1alpha1.GuaranteedRelax || sizing.Spec.Guaranteed != "" || sizing.Status.PodRequests.Relaxed == (v1alpha1.Amounts{}) {
		return sizing
	}
	relaxed := sizing.DeepCopy()
	requests := &relaxed.Status.PodRequests
	requests.Recommended, requests.Relaxed = requests.Relaxed, v1alpha1.Amounts{}
	return relaxed
}

// whyLeftOut is empty unless a workload stays with recommendations whatever its policy says.
func whyLeftOut(sizing *v1alpha1.Sizing) string {
	switch {
	case sizing.Spec.Mode == v1alpha1.ModeRecommend:
		return "its Sizing says mode: Recommend"
	case sizing.Spec.Restored:
		return "it is restored; 'trimtab resume' ends that"
	case summary.StandingOf(sizing) == summary.GaveWay:
		return "Trimtab gave way to another party; 'trimtab resume' ends that"
	default:
		return ""
	}
}

// warnOfKeptLimit names a container that needs more memory than the declared limit, which would stop being raised.
func warnOfKeptLimit(env *kit.Env, sizing *v1alpha1.Sizing, container *v1alpha1.ContainerStatus, rules *policy.Rules) {
	memory := &container.Memory
	if rules.Declared != v1alpha1.DeclaredBounds || memory.Control != v1alpha1.ControlAutomatic {
		return
	}
	limit := size.Memory.Amount(memory.Declared.Limit)
	needed := max(size.Memory.Amount(memory.Recommended.Request), size.Memory.Amount(memory.InForce.Limit))
	if limit != 0 && needed > limit {
		env.Warnf("%s, container %s, needs %s of memory. It would be held to its declared limit of %s, and may be killed: first give it more with 'trimtab set'.",
			sizing.Spec.Workload, status.Name(sizing, container), size.Memory.Text(needed), size.Memory.Text(limit))
	}
}
