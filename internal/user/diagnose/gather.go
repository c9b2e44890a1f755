package diagnose

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/variant"
	"trimtab.dev/trimtab/internal/user/podowner"
)

// OfPod diagnoses a pod at a time, or for the zero time now. It also returns the workload's Sizing, if there is one.
func OfPod(ctx context.Context, c client.Reader, namespace, name string, at, now time.Time) (Diagnosis, *v1alpha1.Sizing, error) {
	pod, workload, err := podowner.Find(ctx, c, namespace, name)
	if err != nil {
		return Diagnosis{}, nil, err
	}
	found := &Case{Namespace: namespace, Workload: workload, PodName: name, Pod: pod, At: at, Now: now}
	if found.Events, err = podowner.Events(ctx, c, namespace, name); err != nil {
		found.Unread = append(found.Unread, "The pod's events could not be read.")
	}
	if pod != nil {
		// A StatefulSet's pods inherit a name, and with it their forerunners' events.
		found.Events = slices.DeleteFunc(found.Events, func(e corev1.Event) bool { return e.InvolvedObject.UID != pod.UID })
	}
	return found.complete(ctx, c)
}

// OfWorkload diagnoses a workload from its journal.
func OfWorkload(ctx context.Context, c client.Reader, sizing *v1alpha1.Sizing, at, now time.Time) (Diagnosis, error) {
	diagnosis, _, err := (&Case{Namespace: sizing.Namespace, Workload: sizing.Spec.Workload, At: at, Now: now}).complete(ctx, c)
	return diagnosis, err
}

func (c *Case) complete(ctx context.Context, reader client.Reader) (Diagnosis, *v1alpha1.Sizing, error) {
	sizing, journal := &v1alpha1.Sizing{}, &v1alpha1.Journal{}
	err := reader.Get(ctx, client.ObjectKey{Namespace: c.Namespace, Name: c.Workload.SizingName()}, sizing)
	if err == nil {
		c.Sizing = sizing
	} else if client.IgnoreNotFound(err) != nil {
		return Diagnosis{}, nil, err
	}
	if err := reader.Get(ctx, client.ObjectKey{Namespace: c.Namespace, Name: v1alpha1.JournalName}, journal); client.IgnoreNotFound(err) != nil {
		return Diagnosis{}, nil, fmt.Errorf("reading the journal: %w", err)
	}
	c.readJournal(journal)
	if variants := sizing.Status.Variants; len(variants) > 1 && variant.ByNode(variants[0].Name) && c.Pod != nil && c.Pod.Spec.NodeName != "" {
		// Whoever may not read nodes has the variant found by the pod's size.
		if node := (&corev1.Node{}); reader.Get(ctx, client.ObjectKey{Name: c.Pod.Spec.NodeName}, node) == nil {
			c.Node = size.Amounts{size.CPU: node.Status.Allocatable.Cpu().MilliValue(), size.Memory: node.Status.Allocatable.Memory().Value()}
		}
	}
	return Diagnose(c), c.Sizing, nil
}

func (c *Case) readJournal(journal *v1alpha1.Journal) {
	counts, oldest := map[v1alpha1.Severity]int{}, map[v1alpha1.Severity]time.Time{}
	for _, e := range slices.Backward(journal.Entries) {
		if e.Workload.Is(c.Workload) {
			c.Journal = append(c.Journal, e)
		}
		if counts[e.Severity]++; counts[e.Severity] == 1 {
			oldest[e.Severity] = e.Time.Time
		}
	}
	for severity, count := range counts {
		trimmed := count >= v1alpha1.JournalEntriesPerSeverity || journal.Totals[severity] > int64(count)
		if trimmed && oldest[severity].After(c.JournalSince) {
			c.JournalSince = oldest[severity]
		}
	}
}

// ParseTime reads a time in the past. One without a zone is in that of now, and a time of day is the latest such. Empty text is the zero time.
func ParseTime(text string, now time.Time) (time.Time, error) {
	if text = strings.TrimSpace(text); text == "" {
		return time.Time{}, nil
	}
	at, ok := parseTime(text, now)
	switch {
	case !ok:
		return time.Time{}, errors.New("write a time such as 02:41, 2027-03-01 02:41 or 2027-03-01T02:41:00Z, or how long ago, such as 3h")
	case at.After(now):
		return time.Time{}, fmt.Errorf("%s is in the future", at.Format(time.RFC3339))
	case at.Year() < 2000:
		return time.Time{}, errors.New("that is too long ago")
	}
	return at, nil
}

func parseTime(text string, now time.Time) (time.Time, bool) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if at, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return at, true
		}
	}
	for _, layout := range []string{"15:04", time.TimeOnly} {
		if clock, err := time.Parse(layout, text); err == nil {
			at := time.Date(now.Year(), now.Month(), now.Day(), clock.Hour(), clock.Minute(), clock.Second(), 0, now.Location())
			if at.After(now) {
				at = at.AddDate(0, 0, -1)
			}
			return at, true
		}
	}
	ago, err := model.ParseDuration(strings.TrimSuffix(text, " ago"))
	return now.Add(-time.Duration(ago)), err == nil
}
