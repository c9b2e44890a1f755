package model

import (
	"context"
	"slices"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/user/report"
)

// Report is the report of `trimtab report`, with what its page offers to choose from.
type Report struct {
	*report.Report
	// Choices names the namespaces that have daily totals.
	Choices []string `json:"-"`
}

// Report covers the last days of a namespace or, for "", of all that the user may read.
func (r *Reader) Report(ctx context.Context, namespace string, days int) (Report, error) {
	tallies, err := r.Viewer.Tallies(ctx, namespace)
	if err != nil {
		return Report{}, err
	}
	spec, err := r.SettingsSpec(ctx)
	if err != nil {
		return Report{}, err
	}
	var choices []string
	for i := range tallies {
		choices = append(choices, tallies[i].Namespace)
	}
	// A filter that lacked the chosen namespace would read "All namespaces".
	if namespace != "" && !slices.Contains(choices, namespace) {
		choices = append(choices, namespace)
	}
	slices.Sort(choices)
	tallies = slices.DeleteFunc(tallies, func(t v1alpha1.Tally) bool { return namespace != "" && t.Namespace != namespace })
	return Report{report.New(tallies, days, spec.Prices, r.Now), choices}, nil
}
