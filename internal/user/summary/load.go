package summary

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/paging"
)

// Overview is the state of some workloads.
type Overview struct {
	// Tuning is empty for a reader who may not see Settings.
	Tuning    v1alpha1.Tuning `json:"tuning,omitempty"`
	Totals    Totals          `json:"totals"`
	Workloads []Workload      `json:"workloads"`
}

// New makes the overview of Sizings, ordered by namespace and workload. Settings may be nil.
func New(sizings []v1alpha1.Sizing, settings *v1alpha1.Settings, now time.Time) Overview {
	var spec v1alpha1.SettingsSpec
	if settings != nil {
		spec = settings.Spec
	}
	rows := make([]Workload, len(sizings))
	for i := range sizings {
		rows[i] = NewWorkload(&sizings[i], spec.Prices, now)
	}
	slices.SortFunc(rows, func(a, b Workload) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Workload.Kind, b.Workload.Kind), cmp.Compare(a.Workload.Name, b.Workload.Name))
	})
	return Overview{Tuning: spec.Tuning, Totals: Total(rows, spec.Prices), Workloads: rows}
}

// Sizings lists the Sizings of a namespace, or of all for "".
func Sizings(ctx context.Context, c client.Reader, namespace string) ([]v1alpha1.Sizing, error) {
	var sizings []v1alpha1.Sizing
	err := paging.Each(ctx, c, &v1alpha1.SizingList{}, func(page *v1alpha1.SizingList) error {
		sizings = append(sizings, page.Items...)
		return nil
	}, client.InNamespace(namespace))
	if err != nil {
		return nil, fmt.Errorf("listing workloads: %w", err)
	}
	return sizings, nil
}

// Settings reads the cluster's Settings. Missing ones are the defaults; for a reader who may not see them it returns nil.
func Settings(ctx context.Context, c client.Reader) (*v1alpha1.Settings, error) {
	var settings v1alpha1.Settings
	switch err := c.Get(ctx, client.ObjectKey{Name: v1alpha1.SettingsName}, &settings); {
	case apierrors.IsForbidden(err):
		return nil, nil
	case client.IgnoreNotFound(err) != nil:
		return nil, fmt.Errorf("reading the settings: %w", err)
	}
	settings.Spec.Tuning = cmp.Or(settings.Spec.Tuning, v1alpha1.TuningAuto)
	return &settings, nil
}
