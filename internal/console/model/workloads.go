package model

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/summary"
)

// Row is one workload in a list.
type Row struct {
	// Name is the name of its Sizing, by which the API addresses it.
	Name string `json:"name"`
	summary.Workload
	Autoscaled bool `json:"autoscaled"`
}

// WorkloadPath is where a workload is found, below both / and /api/v1.
func WorkloadPath(namespace, sizingName string) string {
	return "/workloads/" + namespace + "/" + sizingName
}

// Path is the row's WorkloadPath.
func (r *Row) Path() string { return WorkloadPath(r.Namespace, r.Name) }

func newRow(sizing *v1alpha1.Sizing, prices *v1alpha1.Prices, now time.Time) *Row {
	autoscale := sizing.Status.Autoscale
	return &Row{Name: sizing.Name, Workload: summary.NewWorkload(sizing, prices, now), Autoscaled: autoscale != nil && autoscale.Name != ""}
}

func urgency(c *summary.Concern) int {
	if c == nil {
		return 0
	}
	return slices.Index([]v1alpha1.Severity{v1alpha1.SeverityInfo, v1alpha1.SeverityWarning, v1alpha1.SeverityCritical}, c.Severity) + 1
}

// worth ranks a saving: in money where there are prices, else with 4Gi counted as one core.
func worth(saving summary.Amounts, money *summary.Money) float64 {
	if money != nil {
		return money.Amount
	}
	return float64(saving.CPU)/float64(size.Core) + float64(saving.Memory)/float64(4*size.Gi)
}

// States are the filters of the list, by name.
var States = map[string]func(*Row) bool{
	"attention":  func(r *Row) bool { return r.Attention },
	"paused":     func(r *Row) bool { return r.PausedUntil != nil },
	"held":       func(r *Row) bool { return r.Held },
	"restored":   func(r *Row) bool { return r.Standing == summary.Restored },
	"waiting":    func(r *Row) bool { return r.PodsWaiting > 0 },
	"relaxable":  func(r *Row) bool { return r.Relax != summary.Amounts{} },
	"autoscaled": func(r *Row) bool { return r.Autoscaled },
}

// Orders are the sort keys of the list, by name. Rows that tie go by name.
var Orders = map[string]func(*Row) float64{
	"name":     func(*Row) float64 { return 0 },
	"status":   func(r *Row) float64 { return float64(urgency(r.Concern)) },
	"pods":     func(r *Row) float64 { return float64(r.Pods) },
	"cpu":      func(r *Row) float64 { return float64(r.PerPod.InForce.CPU) },
	"memory":   func(r *Row) float64 { return float64(r.PerPod.InForce.Memory) },
	"saved":    func(r *Row) float64 { return worth(r.Saved, r.SavedPerMonth) },
	"possible": func(r *Row) float64 { return worth(r.Possible, r.PossiblePerMonth) },
}

// sortRows takes a key of Orders, with "-" before it for descending.
func sortRows(rows []*Row, order string) {
	name, descending := strings.CutPrefix(order, "-")
	key := Orders[name]
	slices.SortFunc(rows, func(a, b *Row) int {
		byKey, byName := cmp.Compare(key(a), key(b)), cmp.Or(strings.Compare(a.Workload.Workload.Name, b.Workload.Workload.Name),
			strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name))
		switch {
		case descending && name == "name":
			return -byName
		case descending:
			return cmp.Or(-byKey, byName)
		default:
			return cmp.Or(byKey, byName)
		}
	})
}

// WorkloadQuery picks and orders workloads.
type WorkloadQuery struct {
	Search    string
	Namespace string
	Mode      v1alpha1.Mode
	// State is empty, or a key of States.
	State string
	// Sort is a key of Orders, with "-" before it for descending.
	Sort string
	Paging
}

// Workloads is a page of the list.
type Workloads struct {
	Workloads []*Row `json:"workloads"`
	Paging
	// Namespaces lists those that have workloads, whatever the query.
	Namespaces []string `json:"namespaces"`
}

// Workloads lists the workloads that the user may see.
func (r *Reader) Workloads(ctx context.Context, query WorkloadQuery) (Workloads, error) {
	rows, namespaces, err := r.rows(ctx, query.Namespace)
	if err != nil {
		return Workloads{}, err
	}
	words := newSearch(query.Search)
	rows = slices.DeleteFunc(rows, func(row *Row) bool {
		ref := row.Workload.Workload
		return !words.matches(row.Namespace, ref.Kind, ref.Name) ||
			(query.Mode != "" && query.Mode != row.Mode) || (query.State != "" && !States[query.State](row))
	})
	sortRows(rows, query.Sort)
	rows, paging := cut(rows, query.Paging)
	return Workloads{rows, paging, namespaces}, nil
}

func (r *Reader) rows(ctx context.Context, namespace string) (rows []*Row, namespaces []string, err error) {
	spec, err := r.SettingsSpec(ctx)
	if err != nil {
		return nil, nil, err
	}
	all, err := r.Viewer.Sizings(ctx, "")
	if err != nil {
		return nil, nil, err
	}
	sizings, err := r.Viewer.Sizings(ctx, namespace)
	if err != nil {
		return nil, nil, err
	}
	for _, sizing := range sizings {
		rows = append(rows, newRow(sizing, spec.Prices, r.Now))
	}
	return rows, distinct(slices.Concat(all, sizings), (*v1alpha1.Sizing).GetNamespace), nil
}
