package model

import (
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/console/timeline"
	"trimtab.dev/trimtab/internal/user/projectadmin"
	"trimtab.dev/trimtab/internal/user/summary"
)

// Overview sums up a namespace, or all that the user may see.
type Overview struct {
	Totals summary.Totals `json:"totals"`
	Hold   Hold           `json:"hold"`
	// Trend holds the sums hour by hour. It is null while the histories are being read.
	Trend []timeline.Total `json:"trend"`
	// Attention lists what needs a person, the most severe first.
	Attention []Issue `json:"attention"`
	// Opportunities are the workloads whose recommendations would save most.
	Opportunities []*Row          `json:"opportunities"`
	Recent        []summary.Entry `json:"recent"`
	Namespaces    []string        `json:"namespaces"`
	// Nodes is left out for one namespace, since nodes are shared.
	Nodes *Pools `json:"nodes,omitempty"`
}

// Issue is a Concern with its place.
type Issue struct {
	summary.Concern
	Subject   string `json:"subject"`
	Namespace string `json:"namespace,omitempty"`
	// Path is the page that has the details.
	Path string `json:"path"`
	// Topic is its section of the troubleshooting page, where that page does not list the reason.
	Topic string `json:"-"`
}

// Overview reaches back by the window.
func (r *Reader) Overview(ctx context.Context, namespace string, window time.Duration) (Overview, error) {
	const shown = 5
	rows, namespaces, err := r.rows(ctx, namespace)
	if err != nil {
		return Overview{}, err
	}
	spec, err := r.SettingsSpec(ctx)
	if err != nil {
		return Overview{}, err
	}
	plain := make([]summary.Workload, len(rows))
	for i, row := range rows {
		plain[i] = row.Workload
	}
	o := Overview{Totals: summary.Total(plain, spec.Prices), Namespaces: namespaces, Opportunities: []*Row{}}
	if o.Attention, err = r.issues(ctx, namespace, rows); err != nil {
		return o, err
	}
	if o.Hold, err = r.hold(ctx, namespace, rows); err != nil {
		return o, err
	}
	sortRows(rows, "-possible")
	for _, row := range rows[:min(len(rows), shown)] {
		if worth(row.Possible, row.PossiblePerMonth) > 0 {
			o.Opportunities = append(o.Opportunities, row)
		}
	}
	if !r.journalsLater {
		log, err := r.Log(ctx, LogQuery{Namespace: namespace, Paging: Paging{Size: shown}})
		if err != nil {
			return o, err
		}
		o.Recent = log.Entries
	}
	// With many workloads neither the count nor the histories can be ready in time, so the page does not wait for them.
	wait := overviewWait
	if len(rows) > manyWorkloads {
		wait = 0
	}
	if namespace == "" {
		o.Nodes = r.pools(ctx, wait)
	}
	sum, err := r.Viewer.Trend(ctx, namespace, wait)
	if sum != nil {
		o.Trend = append(sum.Since(r.Now.Add(-window)),
			timeline.Total{Time: r.Now.Truncate(time.Minute), Declared: o.Totals.Declared, InForce: o.Totals.InForce, Used: o.Totals.Used})
	}
	return o, err
}

func (r *Reader) issues(ctx context.Context, namespace string, rows []*Row) ([]Issue, error) {
	settings, err := r.clusterSettings(ctx)
	if err != nil {
		return nil, err
	}
	issues := clusterIssues(settings)
	sortRows(rows, "-status")
	for _, row := range rows {
		if row.Concern != nil {
			issues = append(issues, Issue{Concern: *row.Concern, Subject: row.Workload.Workload.Name, Namespace: row.Namespace, Path: row.Path()})
		}
	}
	projects, err := projectadmin.List(ctx, r.Viewer.Client)
	for i := range projects {
		for _, e := range projects[i].Status.Environments {
			if e.OverQuota != nil && *e.OverQuota && (namespace == "" || namespace == e.Namespace) {
				concern := warning("OverQuota", "Its pods reserve more than its quota, so new ones are refused.")
				issues = append(issues, Issue{Concern: concern, Subject: e.Namespace, Path: "/projects?q=" + projects[i].Name, Topic: "pods-are-missing-or-a-rollout-is-stuck"})
			}
		}
	}
	slices.SortStableFunc(issues, func(a, b Issue) int { return urgency(&b.Concern) - urgency(&a.Concern) })
	return issues, err
}

func clusterIssues(settings *v1alpha1.Settings) []Issue {
	issues := []Issue{}
	if settings == nil {
		return issues
	}
	for _, c := range settings.Status.Conditions {
		if c.Status == metav1.ConditionFalse {
			issues = append(issues, Issue{Concern: warning(c.Reason, c.Message), Subject: "This cluster", Path: "/settings"})
		}
	}
	if delivery := settings.Status.Notifications; delivery != nil {
		for _, receiver := range delivery.Receivers {
			if receiver.Error == "" {
				continue
			}
			concern := warning("DeliveryFailing", fmt.Sprintf("The last delivery had an error: %s.", receiver.Error))
			if receiver.Pending > 0 {
				concern.Message = fmt.Sprintf("Alerts are waiting: %s.", receiver.Error)
			}
			issues = append(issues, Issue{Concern: concern, Subject: "Receiver " + receiver.Name, Path: "/settings", Topic: "alerts-do-not-arrive"})
		}
	}
	return issues
}

func warning(reason, message string) summary.Concern {
	return summary.Concern{Severity: v1alpha1.SeverityWarning, Reason: reason, Message: message}
}
