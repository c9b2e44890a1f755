package viewer

import (
	"context"
	"slices"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/user/report"
)

// Tallies returns the daily totals of every namespace in which the user may list them, the wanted one included.
// They are shared between requests, and must not be changed.
func (v *Viewer) Tallies(ctx context.Context, wanted string) ([]v1alpha1.Tally, error) {
	scope, err := v.scope(ctx, "tallies", wanted)
	if err != nil {
		return nil, err
	}
	lists := make([][]v1alpha1.Tally, len(scope))
	for i, namespace := range scope {
		lists[i], err = v.tallies.get(namespace, v.options.Recheck, func() ([]v1alpha1.Tally, error) { return report.List(ctx, v.Client, namespace) })
		if err != nil {
			return nil, err
		}
	}
	return slices.Concat(lists...), nil
}
