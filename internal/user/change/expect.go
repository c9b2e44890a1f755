package change

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/expect"
	"trimtab.dev/trimtab/internal/engine/reason"
)

// Announcement is an expected event as a person gives it.
type Announcement struct {
	// Name may be empty, and then follows from the workload and the start.
	Namespace, Name string
	// Workload is nil for the whole namespace.
	Workload  *v1alpha1.WorkloadReference
	Container string
	// From is a date, or a date and a time. With neither From nor Cron, the event starts now.
	From, Cron, TimeZone string
	Length               time.Duration
	AtLeast              string
	CPU, Memory          *resource.Quantity
}

// Expect stores an event, in place of one of the same name. It returns the object and its first event.
func Expect(ctx context.Context, c client.Client, a *Announcement, now time.Time, opts Options) (*v1alpha1.Expectation, expect.Event, error) {
	wanted, event, err := a.object(now)
	if problem, ok := errors.AsType[expect.Problem](err); ok {
		err = Invalid{{Field: problem.Field, Message: problem.Error()}}
	}
	if err == nil && a.Workload != nil {
		err = a.checkWorkload(ctx, c)
	}
	if err != nil {
		return nil, event, err
	}
	if opts.DryRun {
		c = client.NewDryRunClient(c)
	}
	stored := wanted.DeepCopy()
	_, err = controllerutil.CreateOrUpdate(ctx, c, stored, func() error {
		stored.Spec = wanted.Spec
		return nil
	})
	return wanted, event, asInvalid(err, nil)
}

func (a *Announcement) object(now time.Time) (*v1alpha1.Expectation, expect.Event, error) {
	refuse := func(field, format string, args ...any) (*v1alpha1.Expectation, expect.Event, error) {
		return nil, expect.Event{}, Invalid{{Field: field, Message: fmt.Sprintf(format, args...)}}
	}
	object := &v1alpha1.Expectation{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "Expectation"},
		ObjectMeta: metav1.ObjectMeta{Namespace: a.Namespace, Name: a.Name},
		Spec: v1alpha1.ExpectationSpec{
			Workload: a.Workload, Container: a.Container, Cron: a.Cron, Duration: *v1alpha1.NewDuration(a.Length), AtLeast: a.AtLeast, CPU: a.CPU, Memory: a.Memory,
		},
	}
	zone, err := expect.Zone(a.TimeZone)
	switch hasAmounts := a.CPU != nil || a.Memory != nil; {
	case err != nil:
		return refuse("timeZone", "%v", err)
	case a.From != "" && a.Cron != "":
		return refuse("cron", "an event has a start or a cron line, not both")
	case a.AtLeast == "" && !hasAmounts:
		return refuse("atLeast", "give a floor: the declared size, a multiple of it, or an amount of CPU or memory")
	case a.Workload == nil && (hasAmounts || a.Container != ""):
		return refuse("atLeast", "an amount or a container needs a workload; a whole namespace takes the declared size, or a multiple of it")
	case len(a.Name) > validation.DNS1123SubdomainMaxLength:
		return refuse("name", "the name is too long: use at most %d characters", validation.DNS1123SubdomainMaxLength)
	case a.Name != "" && len(validation.IsDNS1123Subdomain(a.Name)) > 0:
		return refuse("name", "%q is not a name; use lower-case letters, digits and hyphens", a.Name)
	case a.Cron != "":
		object.Spec.TimeZone = a.TimeZone
	default:
		start, ok := parseStart(a.From, zone, now)
		if !ok {
			return refuse("from", "%q is not a start; write it like 2027-11-26, 2027-11-26T08:00 or 2027-11-26T08:00:00+01:00", a.From)
		}
		object.Spec.From = &metav1.Time{Time: start.UTC()}
	}
	event, err := expect.Next(object, now)
	if err == nil && !event.End.After(now) {
		return refuse("from", "the event is in the past: it ended at %s", reason.Moment(event.End))
	}
	object.Name = cmp.Or(a.Name, a.defaultName(event.Start.In(zone)))
	return object, event, err
}

func parseStart(text string, zone *time.Location, now time.Time) (time.Time, bool) {
	if text == "" {
		return now.Truncate(time.Second), true
	}
	for _, layout := range []string{time.DateOnly, "2006-01-02T15:04", "2006-01-02T15:04:05", time.RFC3339} {
		if start, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), zone); err == nil {
			return start, true
		}
	}
	return time.Time{}, false
}

// defaultName is the same when an event is announced again with another length or floor, so that it replaces the first.
func (a *Announcement) defaultName(start time.Time) string {
	const longestStem = 150
	stem := "all"
	if a.Workload != nil {
		stem = a.Workload.SizingName()
		stem = strings.TrimRight(stem[:min(len(stem), longestStem)], "-.")
	}
	if a.Container != "" {
		stem += "-" + a.Container
	}
	if a.Cron != "" {
		return fmt.Sprintf("%s-%08x", stem, crc32.ChecksumIEEE([]byte(a.Cron+a.TimeZone)))
	}
	return stem + start.Format("-2006-01-02-1504")
}

// checkWorkload finds a mistyped name now, and not on the day.
func (a *Announcement) checkWorkload(ctx context.Context, c client.Client) error {
	var sizing v1alpha1.Sizing
	if err := client.IgnoreNotFound(c.Get(ctx, client.ObjectKey{Namespace: a.Namespace, Name: a.Workload.SizingName()}, &sizing)); err != nil {
		return err
	}
	var names []string
	for i := range sizing.Status.Containers {
		names = append(names, sizing.Status.Containers[i].Name)
	}
	if len(names) == 0 {
		template, err := ReadTemplate(ctx, c, Target{Namespace: a.Namespace, Workload: *a.Workload})
		if err != nil {
			return err
		}
		names = containerNames(template.Sized())
	}
	if a.Container != "" && len(names) > 0 && !slices.Contains(names, a.Container) {
		return Invalid{{Field: "container", Message: fmt.Sprintf("%s has no container %q; it has %s", a.Workload, a.Container, strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", "))}}
	}
	return nil
}

func containerNames(containers []corev1.Container) (names []string) {
	for i := range containers {
		names = append(names, containers[i].Name)
	}
	return names
}
