package statuscmd

import (
	"context"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/labels"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/backtest/document"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/user/change"
	"trimtab.dev/trimtab/internal/user/group"
	"trimtab.dev/trimtab/internal/user/summary"
)

// grouping is what -l and --group-by make of the workloads.
type grouping struct {
	selector *group.Selector
	by       *group.By
	labels   map[change.Target]labels.Set
	prices   *v1alpha1.Prices
}

// grouped is the status with its groups, as -o json prints it.
type grouped struct {
	summary.Overview
	Groups []group.Group `json:"groups,omitzero"`
}

// pick returns the Sizings of the selected workloads. Settings may be nil.
func (g *grouping) pick(ctx context.Context, env *kit.Env, all bool, sizings []v1alpha1.Sizing, settings *v1alpha1.Settings) ([]v1alpha1.Sizing, error) {
	if settings != nil {
		g.prices = settings.Spec.Prices
	}
	if !g.selector.Given() && g.by.Label() == "" {
		return sizings, nil
	}
	c, err := env.Client()
	if err != nil {
		return nil, err
	}
	if g.labels, err = group.Read(ctx, c, env.Scope(all), sizings); err != nil {
		return nil, err
	}
	sizings = slices.DeleteFunc(sizings, func(s v1alpha1.Sizing) bool {
		return !g.selector.Matches(g.labels[change.Target{Namespace: s.Namespace, Workload: s.Spec.Workload}])
	})
	if len(sizings) == 0 && g.selector.Given() {
		return nil, g.selector.NoMatch()
	}
	return sizings, nil
}

// member has what the pods request now, and what they would under Auto mode.
func (g *grouping) member(w *summary.Workload) group.Member {
	return group.Member{
		Namespace: w.Namespace, Labels: g.labels[change.Target{Namespace: w.Namespace, Workload: w.Workload}], Pods: int(w.Pods),
		Now: w.PerPod.InForce.Size().Times(int64(w.Pods)), After: w.PerPod.Promised().Times(int64(w.Pods)),
	}
}

func (g *grouping) groups(view summary.Overview) []group.Group {
	members := make([]group.Member, len(view.Workloads))
	for i := range members {
		members[i] = g.member(&view.Workloads[i])
	}
	return g.by.Sum(members, g.prices)
}

// csv has a row for each group, or with no groups for each workload.
func (g *grouping) csv(view summary.Overview) *document.Table {
	if *g.by != "" {
		return group.CSV(g.groups(view))
	}
	table := &document.Table{Header: slices.Concat([]string{"namespace", "kind", "workload", "mode", "reason", "pods"}, group.AmountColumns, group.CostColumns)}
	for i := range view.Workloads {
		w := &view.Workloads[i]
		own := group.Total([]group.Member{g.member(w)}, g.prices)
		table.Add(slices.Concat([]string{w.Namespace, w.Workload.Kind, w.Workload.Name, mode(w), w.Reason, strconv.Itoa(own.Pods)}, own.AmountCells(), own.CostCells())...)
	}
	return table
}

func (g *grouping) print(env *kit.Env, view summary.Overview) error {
	if *g.by == "" {
		return nil
	}
	groups := g.by.Table(g.groups(view))
	table := env.Table(groups.Header...)
	for _, row := range groups.Rows {
		cells := make([]any, len(row))
		for i := range row {
			cells[i] = row[i]
		}
		table.Row(cells...)
	}
	env.Resultf("")
	if g.prices == nil {
		defer env.Progressf("No prices are known, so there are no costs. They come from spec.prices of the Settings.")
	}
	return table.Print()
}
