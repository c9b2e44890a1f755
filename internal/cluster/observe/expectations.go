package observe

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/cache"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/expect"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// +kubebuilder:rbac:groups=trimtab.dev,resources=expectations,verbs=list;watch

// ExpectationInvalid means that an Expectation cannot be used, so it sets no floor.
const ExpectationInvalid reason.Code = "ExpectationInvalid"

// describeEvents gives each container the events that are under way or near.
func (o *Observer) describeEvents(ctx context.Context, v *View, now time.Time) error {
	expectations, err := cache.List(ctx, o.reader, expectationKind, v.Workload.Namespace)
	if err != nil {
		return err
	}
	s := &v.Snapshot
	for _, object := range expectations {
		if !object.Spec.Covers(v.Workload.Ref) {
			continue
		}
		invalid := func(cause string) {
			s.Alerts = append(s.Alerts, decide.Alert{Severity: v1alpha1.SeverityWarning, Reason: reason.New(ExpectationInvalid, "The expectation %s sets no floor: %s.", object.Name, cause)})
		}
		switch event, err := expect.Next(object, now); {
		case err != nil:
			invalid(err.Error())
		case !event.End.After(now):
		case !v.LeftAlone.IsZero():
			if object.Spec.Workload != nil {
				invalid(strings.TrimSuffix(v.LeftAlone.Message(), "."))
			}
		case event.Amounts == (size.Amounts{}) && !slices.ContainsFunc(s.Containers, func(c decide.Container) bool { return c.Admitted.Requests() != size.Amounts{} }):
			invalid("the workload declares no requests to multiply; give it an amount with --cpu or --memory")
		case object.Spec.Container != "" && s.ContainerIndex(object.Spec.Container) < 0:
			invalid("the workload has no container " + object.Spec.Container)
		case event.Start.Sub(now) <= expect.Notice:
			v.expect(event, object.Spec.Container)
		}
	}
	return nil
}

func (v *View) expect(event expect.Event, only string) {
	example := v.Workload.Example()
	main := cmp.Or(only, example.Annotations[v1alpha1.AnnotationDefaultContainer])
	if v.Snapshot.ContainerIndex(main) < 0 && len(example.Spec.Containers) > 0 {
		main = example.Spec.Containers[0].Name
	}
	for i := range v.Snapshot.Containers {
		c, own := &v.Snapshot.Containers[i], event
		if c.Name != main {
			own.Amounts = size.Amounts{}
		}
		if only == "" || c.Name == only {
			c.Events = append(c.Events, own)
		}
	}
}
