package change

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/user/summary"
)

// Stop is something that keeps Trimtab from sizing, and that a resume ends.
type Stop string

// The stops, each worded to follow "ends".
const (
	StopRestore    Stop = "the restore"
	StopPause      Stop = "the pause"
	StopGaveWay    Stop = "giving way to another party"
	StopAutoscaler Stop = "the wait for an absent autoscaler"
)

// Stopped is a workload, a namespace or the cluster, with what stops it.
type Stopped struct {
	Scope Scope
	Name  string
	Stops []Stop
}

// Resumption is a checked resume, ready to be applied.
type Resumption struct {
	Scope Scope
	// Ends lists everything in the scope that is stopped, the narrowest first.
	Ends []Stopped

	sizings []v1alpha1.Sizing
	now     time.Time
}

// PlanResume finds what stops sizing in a scope, the holds of its parts included. It writes nothing.
func PlanResume(ctx context.Context, c client.Reader, scope Scope, now time.Time) (*Resumption, error) {
	sizings, err := scope.sizings(ctx, c)
	if err != nil {
		return nil, err
	}
	r := &Resumption{Scope: scope, sizings: sizings, now: now}
	for i := range sizings {
		if stops := stopsOf(&sizings[i], now); len(stops) > 0 {
			r.Ends = append(r.Ends, Stopped{targetOf(&sizings[i]).Scope(), scope.nameOf(&sizings[i]), stops})
		}
	}
	holds, err := holdsWithin(ctx, c, scope)
	for _, hold := range holds {
		r.Ends = append(r.Ends, Stopped{hold, hold.String(), []Stop{StopRestore}})
	}
	return r, err
}

// holdsWithin lists the held namespaces of a scope, and then the cluster if that is both held and the scope.
func holdsWithin(ctx context.Context, c client.Reader, scope Scope) (holds []Scope, err error) {
	switch {
	case scope.IsNamespace():
		var namespace corev1.Namespace
		switch err := c.Get(ctx, client.ObjectKey{Name: scope.Namespace}, &namespace); {
		case apierrors.IsNotFound(err):
			return nil, notFound("there is no namespace %s", scope.Namespace)
		case err != nil && !apierrors.IsForbidden(err):
			return nil, err
		case isHeld(&namespace):
			holds = append(holds, scope)
		}
	case scope.IsCluster():
		var namespaces corev1.NamespaceList
		if err := c.List(ctx, &namespaces, client.MatchingLabels{v1alpha1.LabelRestored: "true"}); err != nil {
			return nil, fmt.Errorf("listing namespaces: %w", err)
		}
		for i := range namespaces.Items {
			holds = append(holds, Scope{Namespace: namespaces.Items[i].Name})
		}
		var settings v1alpha1.Settings
		if err := c.Get(ctx, client.ObjectKey{Name: v1alpha1.SettingsName}, &settings); client.IgnoreNotFound(err) != nil {
			return nil, fmt.Errorf("reading the settings: %w", err)
		}
		if settings.Spec.Restored {
			holds = append(holds, scope)
		}
	}
	return holds, nil
}

func stopsOf(sizing *v1alpha1.Sizing, now time.Time) (stops []Stop) {
	row := summary.NewWorkload(sizing, nil, now)
	if sizing.Spec.Restored {
		stops = append(stops, StopRestore)
	}
	if row.PausedUntil != nil {
		stops = append(stops, StopPause)
	}
	if row.Standing == summary.GaveWay {
		stops = append(stops, StopGaveWay)
	}
	absent := !isGone(*sizing) && (sizing.Status.Autoscale == nil || sizing.Status.Autoscale.Name == "")
	if tracked := string(decide.TrackedByAutoscaler); absent && slices.ContainsFunc(sizing.Status.Containers, func(c v1alpha1.ContainerStatus) bool {
		return c.CPU.Reason == tracked || c.Memory.Reason == tracked
	}) {
		stops = append(stops, StopAutoscaler)
	}
	return stops
}

// Parts lists what the resume ends in parts of a namespace or of the cluster. Someone else may have wanted those stops.
func (r *Resumption) Parts() []Stopped {
	return slices.DeleteFunc(slices.Clone(r.Ends), func(s Stopped) bool {
		return len(r.Scope.Workloads) > 0 || (s.Scope.Namespace == r.Scope.Namespace && len(s.Scope.Workloads) == 0)
	})
}

func (s Stopped) String() string {
	text := s.Name + ": this ends"
	for i, stop := range s.Stops {
		if i > 0 {
			text += " and"
		}
		text += " " + string(stop)
	}
	return text
}

// Apply ends the stops. One that cannot be ended does not keep the others in place.
func (r *Resumption) Apply(ctx context.Context, c client.Client, opts Options) error {
	failures := make([]error, len(r.Ends))
	for i, stopped := range r.Ends {
		switch scope := stopped.Scope; {
		case scope.IsCluster():
			failures[i] = holdCluster(ctx, c, false, opts)
		case scope.IsNamespace():
			failures[i] = holdNamespace(ctx, c, scope.Namespace, false, opts)
		default:
			_, failures[i] = EditSizing(ctx, c, Target{scope.Namespace, scope.Workloads[0]}, opts, func(sizing *v1alpha1.Sizing) error {
				sizing.Spec.Restored, sizing.Spec.PausedUntil = false, nil
				if slices.Contains(stopped.Stops, StopGaveWay) || slices.Contains(stopped.Stops, StopAutoscaler) {
					sizing.Spec.ResumedAt = stored(r.now)
				}
				return nil
			})
		}
	}
	return errors.Join(failures...)
}

// WiderHold finds the restore that still holds the scope after Apply, or returns nil.
// For a person who may not read Settings, it waits up to the timeout for the operator to say.
func (r *Resumption) WiderHold(ctx context.Context, c client.Reader, timeout time.Duration) (*Scope, error) {
	if r.Scope.IsCluster() {
		return nil, nil
	}
	around := r.Scope.Namespace
	if r.Scope.IsNamespace() {
		around = ""
	}
	if hold, err := WidestHold(ctx, c, around); hold != nil || err != nil {
		return hold, err
	}
	// The operator acknowledges a change of a Sizing, but none of a namespace.
	unlabelled := slices.ContainsFunc(r.Ends, func(s Stopped) bool { return s.Scope.IsNamespace() })
	i := slices.IndexFunc(r.sizings, func(s v1alpha1.Sizing) bool { return summary.StandingOf(&s) == summary.Restored })
	if settings, err := summary.Settings(ctx, c); settings != nil || err != nil || unlabelled || i < 0 {
		return nil, err
	}
	var latest v1alpha1.Sizing
	if err := c.Get(ctx, client.ObjectKeyFromObject(&r.sizings[i]), &latest); err != nil {
		return nil, err
	}
	decided, err := AwaitDecision(ctx, c, &latest, timeout)
	if decided == nil || decided.Spec.Restored || summary.StandingOf(decided) != summary.Restored {
		return nil, err
	}
	return &Scope{}, nil
}

// StillHeld words a hold that keeps another change from having any effect.
func StillHeld(hold Scope) string {
	return fmt.Sprintf("%s is held at its declared sizes, so nothing is sized until '%s'.", hold, hold.ResumeCommand())
}
