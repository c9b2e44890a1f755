package status

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
)

// maxOpenAlerts is the API's bound.
const maxOpenAlerts = 32

// openAlerts lists each cause that needs a person once. An alert that is stored already keeps its start.
func (d *Decision) openAlerts(stored []v1alpha1.OpenAlert, worded bool) []v1alpha1.OpenAlert {
	var open []v1alpha1.OpenAlert
	alerts := slices.Concat(d.Alerts(), d.Snapshot.Alerts)
	for _, severity := range []v1alpha1.Severity{v1alpha1.SeverityCritical, v1alpha1.SeverityWarning} {
		first := len(open)
		for _, alert := range alerts {
			next := v1alpha1.OpenAlert{
				Severity: alert.Severity, Container: alert.Container, Resource: alert.Resource,
				Reason: string(alert.Reason.Code), Since: metav1.Time{Time: d.Now},
			}
			same := func(other v1alpha1.OpenAlert) bool { return compareCauses(next, other) == 0 }
			if alert.Severity != severity || slices.ContainsFunc(open, same) {
				continue
			}
			if i := slices.IndexFunc(stored, same); i >= 0 && !stored[i].Since.After(d.Now) {
				next.Since = stored[i].Since
			}
			if worded {
				next.Message = alert.Reason.Message()
			}
			open = append(open, next)
		}
		// The order of the pods must not look like a change.
		slices.SortFunc(open[first:], compareCauses)
	}
	return open[:min(len(open), maxOpenAlerts)]
}

func compareCauses(a, b v1alpha1.OpenAlert) int {
	return cmp.Or(cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Container, b.Container), cmp.Compare(a.Resource, b.Resource))
}

// sameAlert leaves out the message, whose numbers move with each reading.
func sameAlert(a, b v1alpha1.OpenAlert) bool {
	return a.Severity == b.Severity && compareCauses(a, b) == 0
}
