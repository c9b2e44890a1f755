package summary

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/expect"
	"trimtab.dev/trimtab/internal/engine/size"
)

// EventState is where an expected event stands.
type EventState string

// The states of an event.
const (
	EventComing   EventState = "Coming"
	EventUnderWay EventState = "UnderWay"
	EventOver     EventState = "Over"
	EventInvalid  EventState = "Invalid"
)

// Expected is an Expectation with its present or next event.
type Expected struct {
	Namespace string                   `json:"namespace"`
	Name      string                   `json:"name"`
	Spec      v1alpha1.ExpectationSpec `json:"spec"`
	State     EventState               `json:"state"`
	Start     time.Time                `json:"start,omitzero"`
	End       time.Time                `json:"end,omitzero"`
	// Problem says why it is invalid.
	Problem string `json:"problem,omitempty"`
}

// Expectations lists those of a namespace, or of all for "", the earliest first.
func Expectations(ctx context.Context, c client.Reader, namespace string, now time.Time) ([]Expected, error) {
	var list v1alpha1.ExpectationList
	if err := c.List(ctx, &list, client.InNamespace(namespace)); err != nil {
		return nil, err
	}
	all := make([]Expected, 0, len(list.Items))
	for i := range list.Items {
		object := &list.Items[i]
		event, err := expect.Next(object, now)
		e := Expected{Namespace: object.Namespace, Name: object.Name, Spec: object.Spec, State: EventComing, Start: event.Start.UTC(), End: event.End.UTC()}
		switch {
		case err != nil:
			e.State, e.Problem = EventInvalid, err.Error()
		case !event.End.After(now):
			e.State = EventOver
		case !event.Start.After(now):
			e.State = EventUnderWay
		}
		all = append(all, e)
	}
	slices.SortStableFunc(all, func(a, b Expected) int { return a.Start.Compare(b.Start) })
	return all, nil
}

// DescribeFloor words what an event calls for.
func DescribeFloor(spec *v1alpha1.ExpectationSpec) string {
	var parts []string
	if spec.AtLeast == v1alpha1.AtLeastDeclared {
		parts = append(parts, "the declared size")
	} else if spec.AtLeast != "" {
		parts = append(parts, strings.TrimSuffix(spec.AtLeast, "x")+" times the declared size")
	}
	for r, amount := range (size.Amounts{size.CPU.Amount(spec.CPU), size.Memory.Amount(spec.Memory)}) {
		if amount != 0 {
			parts = append(parts, fmt.Sprintf("%s of %s", size.Resource(r).Text(amount), size.Resource(r)))
		}
	}
	if spec.Container != "" {
		return strings.Join(parts, " and ") + " for " + spec.Container
	}
	return strings.Join(parts, " and ")
}

// DescribeRepeats gives an event's cron line with its zone, or "" for a single event.
func DescribeRepeats(spec *v1alpha1.ExpectationSpec) string {
	if spec.Cron == "" {
		return ""
	}
	return spec.Cron + " (" + cmp.Or(spec.TimeZone, "UTC") + ")"
}

// DescribeRange words an owner's floor and ceiling, to follow "a request", or returns "" if there is neither.
func DescribeRange(r size.Resource, values *v1alpha1.OwnerValues) string {
	switch least, most := r.Amount(values.Min), r.Amount(values.Max); {
	case least != 0 && most != 0:
		return fmt.Sprintf("from %s to %s", r.Text(least), r.Text(most))
	case least != 0:
		return fmt.Sprintf("of at least %s", r.Text(least))
	case most != 0:
		return fmt.Sprintf("of at most %s", r.Text(most))
	default:
		return ""
	}
}
