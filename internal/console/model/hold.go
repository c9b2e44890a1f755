package model

import (
	"context"
	"slices"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/console/viewer"
	"trimtab.dev/trimtab/internal/user/change"
	"trimtab.dev/trimtab/internal/user/summary"
)

// Hold says whether a namespace, or the cluster, is held at its declared sizes.
type Hold struct {
	// By is the widest restore that holds it, if any.
	By *change.Scope `json:"by,omitempty"`
	// Editable is true if the user may restore and resume it.
	Editable bool `json:"editable"`
}

// ScopePath is where a namespace, or for "" the cluster, is restored and resumed, below /api/v1.
func ScopePath(namespace string) string {
	if namespace == "" {
		return "/cluster"
	}
	return "/namespaces/" + namespace
}

func (r *Reader) hold(ctx context.Context, namespace string, rows []*Row) (hold Hold, err error) {
	if hold.By, err = change.WidestHold(ctx, r.Viewer.Client, namespace); err != nil {
		return hold, err
	}
	right := viewer.RightTo("patch", "settings", "", v1alpha1.SettingsName)
	if namespace != "" {
		right = viewer.RightTo("patch", "sizings", namespace, "")
		// Someone who may not label the namespace holds it workload by workload.
		if hold.By == nil && len(rows) > 0 && !slices.ContainsFunc(rows, func(row *Row) bool { return row.Standing != summary.Restored }) {
			hold.By = &change.Scope{Namespace: namespace}
		}
	}
	hold.Editable, err = r.Viewer.Can(ctx, right)
	return hold, err
}
