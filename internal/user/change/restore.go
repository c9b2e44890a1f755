package change

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/status"
	"trimtab.dev/trimtab/internal/user/summary"
)

// Restoration is a checked restore, ready to be applied.
type Restoration struct {
	Scope Scope
	// Warnings tell of the rescues that new pods lose, and of the owners' values that still apply.
	Warnings []string
	// OneByOne is true for a person who may not label the namespace. Each of its present workloads is then held by itself.
	OneByOne bool

	sizings []v1alpha1.Sizing
}

// PlanRestore works out what holding a scope at its declared sizes takes, and what it risks. It writes nothing.
func PlanRestore(ctx context.Context, c client.Client, scope Scope) (*Restoration, error) {
	sizings, err := scope.sizings(ctx, c)
	if err != nil {
		return nil, err
	}
	r := &Restoration{Scope: scope, Warnings: []string{}, sizings: sizings}
	for i := range sizings {
		if sizing := &sizings[i]; sizing.Status.GoneSince == nil {
			r.Warnings = append(r.Warnings, LostRescues(sizing, scope.nameOf(sizing))...)
			r.Warnings = append(r.Warnings, lastingValues(sizing, scope.nameOf(sizing))...)
		}
	}
	if scope.IsNamespace() {
		if err := c.Get(ctx, client.ObjectKey{Name: scope.Namespace}, &corev1.Namespace{}); apierrors.IsNotFound(err) {
			return nil, notFound("there is no namespace %s", scope.Namespace)
		}
		err := holdNamespace(ctx, c, scope.Namespace, true, Options{DryRun: true})
		if r.OneByOne = apierrors.IsForbidden(err) && len(sizings) > 0; r.OneByOne {
			r.Warnings = append(r.Warnings, fmt.Sprintf("You may not label namespace %s, so each workload is held by itself. One that is added later is not held.", scope.Namespace))
		} else if err != nil {
			return nil, err
		}
	}
	return r, nil
}

// LostRescues warns of each container whose new pods would lose the memory limit that Trimtab raised, once it stops sizing them.
func LostRescues(sizing *v1alpha1.Sizing, name string) (warnings []string) {
	for _, container := range slices.Concat(sizing.Status.Containers, sizing.Status.InitContainers) {
		memory := &container.Memory
		declared := size.Memory.Amount(cmp.Or(memory.Admitted.Limit, memory.Declared.Limit))
		given := max(size.Memory.Amount(memory.InForce.Limit), size.Memory.Amount(memory.Current.Limit))
		if memory.Control == v1alpha1.ControlAutomatic && declared != 0 && given > declared {
			warnings = append(warnings, fmt.Sprintf(
				"%s, container %s, was given a memory limit of %s. New pods get the declared %s and may be killed: raise it in the template, or with 'trimtab set'.",
				name, status.Name(sizing, &container), size.Memory.Text(given), size.Memory.Text(declared)))
		}
	}
	return warnings
}

func lastingValues(sizing *v1alpha1.Sizing, name string) []string {
	var set []string
	for i := range sizing.Spec.Containers {
		container := &sizing.Spec.Containers[i]
		for _, r := range size.Resources {
			if !r.FromValues(r.Spec(container).Values).IsZero() {
				set = append(set, fmt.Sprintf("the %s of container %s", r, container.Name))
			}
		}
	}
	if len(set) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s keeps its owner's values for %s; 'trimtab set %s -n %s --tuning auto' hands them back.",
		name, strings.Join(set, " and "), sizing.Spec.Workload, sizing.Namespace)}
}

// Before describes the workloads as they were when the restore was planned.
func (r *Restoration) Before(now time.Time) []summary.Workload {
	return summary.New(slices.DeleteFunc(slices.Clone(r.sizings), isGone), nil, now).Workloads
}

func isGone(sizing v1alpha1.Sizing) bool { return sizing.Status.GoneSince != nil }

// Apply sets the hold. Of several workloads, one that cannot be held does not stop the others.
func (r *Restoration) Apply(ctx context.Context, c client.Client, opts Options) error {
	return errors.Join(r.hold(ctx, c, opts), r.retry(ctx, c, opts))
}

// retry is for the workloads that an earlier restore holds, and whose pods still wait. The wait after a refused resize grows to hours.
func (r *Restoration) retry(ctx context.Context, c client.Client, opts Options) error {
	var failures []error
	for i := range r.sizings {
		if sizing := &r.sizings[i]; sizing.Status.PodsWaiting == 0 || summary.StandingOf(sizing) != summary.Restored {
			continue
		}
		_, err := EditSizing(ctx, c, targetOf(&r.sizings[i]), opts, func(sizing *v1alpha1.Sizing) error {
			sizing.Spec.RestoredAt = stored(time.Now())
			return nil
		})
		if !apierrors.IsForbidden(err) { // Holding a namespace or the cluster takes no right to write Sizings.
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}

func (r *Restoration) hold(ctx context.Context, c client.Client, opts Options) error {
	switch {
	case r.Scope.IsCluster():
		return holdCluster(ctx, c, true, opts)
	case r.Scope.IsNamespace() && !r.OneByOne:
		return holdNamespace(ctx, c, r.Scope.Namespace, true, opts)
	}
	var failures []error
	for i := range r.sizings {
		// A hold would keep the Sizing of a workload that is gone for good.
		if r.OneByOne && isGone(r.sizings[i]) {
			continue
		}
		_, err := EditSizing(ctx, c, targetOf(&r.sizings[i]), opts, func(sizing *v1alpha1.Sizing) error {
			sizing.Spec.Restored = true
			return nil
		})
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

// Progress is how far one workload is on its way back.
type Progress struct {
	Namespace string                     `json:"namespace"`
	Workload  v1alpha1.WorkloadReference `json:"workload"`
	// Answered is false until the operator has acted on the hold. No pod counts as back before that.
	Answered bool  `json:"answered"`
	Pods     int32 `json:"pods"`
	// PodsBack counts those that wait for nothing.
	PodsBack int32 `json:"podsBack"`
	// Waiting lists up to 20 of the others.
	Waiting []v1alpha1.WaitingPod `json:"waiting,omitempty"`
	// Declared and Now are the mean requests of a pod.
	Declared summary.Amounts `json:"declared"`
	Now      summary.Amounts `json:"now"`
}

// Done reports whether every pod is back.
func (p Progress) Done() bool { return p.Answered && p.PodsBack == p.Pods }

// moving reports whether waiting longer may help. It does not for a pod that cannot be resized.
func (p Progress) moving() bool {
	return !p.Answered || int(p.Pods-p.PodsBack) > len(p.Waiting) || slices.ContainsFunc(p.Waiting, func(pod v1alpha1.WaitingPod) bool {
		return pod.Reason == string(act.Resizing) || pod.Reason == string(act.ResizeDeferred)
	})
}

func progressOf(sizing *v1alpha1.Sizing, now time.Time) Progress {
	row, status := summary.NewWorkload(sizing, nil, now), &sizing.Status
	p := Progress{Namespace: row.Namespace, Workload: row.Workload, Pods: row.Pods, Declared: row.PerPod.Declared, Now: row.PerPod.InForce}
	// A problem, such as an invalid policy, is shown in place of the hold.
	held := row.Standing != "" || (status.Mode == v1alpha1.ModeRecommend && meta.IsStatusConditionFalse(status.Conditions, v1alpha1.ConditionReady))
	if p.Answered = (held || isGone(*sizing)) && status.ObservedGeneration >= sizing.Generation; p.Answered {
		p.PodsBack, p.Waiting = max(row.Pods-row.PodsWaiting, 0), row.WaitingPods
	}
	return p
}

// Await waits for the operator and the kubelets, until every pod is back, no wait can help or the timeout has passed.
func (r *Restoration) Await(ctx context.Context, c client.Reader, timeout time.Duration) ([]Progress, error) {
	// Listing the Sizings of a large cluster takes seconds, so the pause grows with their number.
	interval := 200*time.Millisecond + time.Duration(len(r.sizings))*time.Millisecond
	for deadline := time.Now().Add(timeout); ; {
		sizings, err := r.Scope.sizings(ctx, c)
		if err != nil {
			return nil, fmt.Errorf("the hold is set, but following it failed: %w", err)
		}
		progress := []Progress{}
		for i := range sizings {
			if len(r.Scope.Workloads) > 0 || !isGone(sizings[i]) {
				progress = append(progress, progressOf(&sizings[i], time.Now()))
			}
		}
		if !slices.ContainsFunc(progress, Progress.moving) || !time.Now().Before(deadline) {
			return progress, nil
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(interval):
		}
	}
}
