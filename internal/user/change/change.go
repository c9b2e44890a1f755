// Package change makes every change that a person can ask for. The command line and the
// console both go through it, with the person's own client, so that RBAC decides.
package change

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
)

const fieldManager = "trimtab-cli"

// Options apply to every change.
type Options struct {
	// DryRun has the API server check the change, and store nothing.
	DryRun bool
	// Generation, unless zero, is the metadata.generation that the person was looking at. If the spec has
	// changed since, the change fails with a conflict. Unlike a resourceVersion, it does not move with the status.
	Generation int64
}

// Target is one workload.
type Target struct {
	Namespace string
	Workload  v1alpha1.WorkloadReference
}

// Key is the key of the workload's Sizing.
func (t Target) Key() client.ObjectKey {
	return client.ObjectKey{Namespace: t.Namespace, Name: t.Workload.SizingName()}
}

func (t Target) blankSizing() *v1alpha1.Sizing {
	return &v1alpha1.Sizing{ObjectMeta: metav1.ObjectMeta{Namespace: t.Namespace, Name: t.Key().Name}, Spec: v1alpha1.SizingSpec{Workload: t.Workload}}
}

// Result is a Sizing after a change.
type Result struct {
	Sizing *v1alpha1.Sizing
	// Changed is false if the Sizing already said what was asked.
	Changed bool
}

// EditSizing changes the spec of a workload's Sizing, which it creates if the workload exists and has none yet.
// The edit may run more than once.
func EditSizing(ctx context.Context, c client.Client, target Target, opts Options, edit func(*v1alpha1.Sizing) error) (Result, error) {
	var edited *v1alpha1.Sizing
	sizing, changed, err := write(ctx, c, target.blankSizing(), opts, func(sizing *v1alpha1.Sizing) error {
		if sizing.ResourceVersion == "" {
			if _, err := ReadTemplate(ctx, c, target); err != nil {
				return err
			}
		}
		edited = sizing
		return edit(sizing)
	})
	if err != nil {
		return Result{}, asInvalid(err, edited)
	}
	return Result{Sizing: sizing, Changed: changed}, nil
}

// EditSettings changes the cluster's Settings, which it creates if there are none. The edit may run more than once.
func EditSettings(ctx context.Context, c client.Client, opts Options, edit func(*v1alpha1.SettingsSpec) error) (settings *v1alpha1.Settings, changed bool, err error) {
	blank := &v1alpha1.Settings{
		ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.SettingsName},
		Spec:       v1alpha1.SettingsSpec{Tuning: v1alpha1.TuningAuto},
	}
	settings, changed, err = write(ctx, c, blank, opts, func(s *v1alpha1.Settings) error { return edit(&s.Spec) })
	return settings, changed, asInvalid(err, nil)
}

// SetTuning throws the cluster-wide switch for automatic changes.
func SetTuning(ctx context.Context, c client.Client, tuning v1alpha1.Tuning, opts Options) (settings *v1alpha1.Settings, changed bool, err error) {
	if tuning != v1alpha1.TuningAuto && tuning != v1alpha1.TuningExpert {
		return nil, false, Invalid{{Field: "tuning", Message: "choose auto or expert"}}
	}
	return EditSettings(ctx, c, opts, func(spec *v1alpha1.SettingsSpec) error {
		spec.Tuning = tuning
		return nil
	})
}

var errChangedMeanwhile = errors.New("someone else changed it meanwhile")

// write reads the object that blank names, edits it and stores the difference. A patch keeps the fields
// of a newer version, which an update would drop.
func write[T any, P interface {
	*T
	client.Object
	DeepCopy() *T
}](ctx context.Context, c client.Client, blank P, opts Options, edit func(P) error) (object P, changed bool, err error) {
	c = opts.writer(c)
	raced := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	err = retry.OnError(wait.Backoff{Steps: 8, Duration: 10 * time.Millisecond, Factor: 2, Jitter: 0.5}, raced, func() error {
		object = new(T)
		err := c.Get(ctx, client.ObjectKeyFromObject(blank), object)
		missing := apierrors.IsNotFound(err)
		if missing {
			object = blank.DeepCopy()
		} else if err != nil {
			return err
		}
		if opts.Generation != 0 && opts.Generation != object.GetGeneration() {
			return errChangedMeanwhile
		}
		before := P(object.DeepCopy())
		if err := edit(object); err != nil {
			return err
		}
		switch changed = !equality.Semantic.DeepEqual(before, object); {
		case !changed:
			return nil
		case missing:
			return c.Create(ctx, object)
		default:
			return c.Patch(ctx, object, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
		}
	})
	if errors.Is(err, errChangedMeanwhile) {
		err = apierrors.NewConflict(schema.GroupResource{Group: v1alpha1.GroupVersion.Group}, blank.GetName(), err)
	}
	return object, changed, err
}

func (o Options) writer(c client.Client) client.Client {
	c = client.WithFieldOwner(c, fieldManager)
	if o.DryRun {
		return client.NewDryRunClient(c)
	}
	return c
}

// AwaitDecision waits until the operator has decided on the Sizing's present spec, and returns the Sizing then.
// It returns nil if the timeout passes first.
func AwaitDecision(ctx context.Context, c client.Reader, sizing *v1alpha1.Sizing, timeout time.Duration) (*v1alpha1.Sizing, error) {
	const interval = 100 * time.Millisecond
	for deadline := time.Now().Add(timeout); ; {
		var latest v1alpha1.Sizing
		if err := c.Get(ctx, client.ObjectKeyFromObject(sizing), &latest); err != nil {
			return nil, fmt.Errorf("reading the operator's decision: %w", err)
		}
		if latest.Status.ObservedGeneration >= max(sizing.Generation, 1) {
			return &latest, nil
		}
		if time.Now().After(deadline) {
			return nil, nil
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(interval):
		}
	}
}
