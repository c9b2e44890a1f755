package summary

import (
	"cmp"
	"slices"

	"trimtab.dev/trimtab/api/v1alpha1"
)

// OpenAlert is an alert whose cause lasts, with its workload.
type OpenAlert struct {
	Namespace string                     `json:"namespace"`
	Workload  v1alpha1.WorkloadReference `json:"workload"`
	v1alpha1.OpenAlert
}

// OpenAlerts lists the open alerts of Sizings: the critical ones first, and then the oldest.
func OpenAlerts(sizings []*v1alpha1.Sizing) []OpenAlert {
	alerts := []OpenAlert{}
	for _, sizing := range sizings {
		for _, alert := range sizing.Status.Alerts {
			alerts = append(alerts, OpenAlert{sizing.Namespace, sizing.Spec.Workload, alert})
		}
	}
	slices.SortStableFunc(alerts, func(a, b OpenAlert) int {
		switch {
		case a.Severity == b.Severity:
			return cmp.Or(a.Since.Compare(b.Since.Time), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Workload.String(), b.Workload.String()))
		case a.Severity.AtLeast(b.Severity):
			return -1
		default:
			return 1
		}
	})
	return alerts
}
