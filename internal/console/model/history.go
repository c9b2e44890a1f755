package model

import (
	"cmp"
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/console/timeline"
	"trimtab.dev/trimtab/internal/engine/state"
)

// History is the last week of one workload.
type History struct {
	// SavedAt is when the operator last stored its readings.
	SavedAt    time.Time            `json:"savedAt,omitzero"`
	Containers []timeline.Container `json:"containers"`
	Pods       []timeline.Count     `json:"pods"`
	// Problem says why the stored readings are missing, if they could not be read.
	Problem string `json:"problem,omitempty"`
}

// History reads a workload's past.
func (r *Reader) History(ctx context.Context, w *Workload) (History, error) {
	history := History{Containers: []timeline.Container{}}
	sources := timeline.Sources{Saved: &state.Workload{}}
	var saved v1alpha1.UsageHistory
	switch err := r.Viewer.Client.Get(ctx, client.ObjectKeyFromObject(w.sizing), &saved); {
	case apierrors.IsNotFound(err):
	case apierrors.IsForbidden(err):
		history.Problem = "You may not read this workload's UsageHistory."
	case err != nil:
		return history, err
	default:
		if decoded, err := state.Decode(saved.Format, saved.Data); err != nil {
			history.Problem = "The stored usage cannot be read: " + err.Error() + "."
		} else {
			sources.Saved, sources.SavedAt, history.SavedAt = decoded, saved.SavedAt.Time, saved.SavedAt.Time
		}
	}
	log, err := r.Log(ctx, LogQuery{Namespace: w.Namespace, Workload: w.Name})
	if err != nil {
		return history, err
	}
	for _, entry := range log.Entries {
		if entry.Variant == "" || entry.Variant == w.Variant {
			sources.Journal = append(sources.Journal, entry.JournalEntry)
		}
	}
	if w.DecidedAt != nil {
		sources.DecidedAt = w.DecidedAt.Time
	}
	history.Pods = sources.Counts(int(w.Pods))
	if w.Variant != "" {
		sources.Saved = cmp.Or(sources.Saved.Of(w.Variant), &state.Workload{})
	}
	for i := range w.sizing.Status.Containers {
		if status := &w.sizing.Status.Containers[i]; status.Variant == v1alpha1.DefaultVariant {
			history.Containers = append(history.Containers, sources.Container(status))
		}
	}
	return history, nil
}
