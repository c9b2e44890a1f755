// Package status words a decision as a Sizing's status and as journal entries. Like decide, it is pure.
package status

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// maxSteps is the API's bound on a resource's steps.
const maxSteps = 32

// Decision is a committed plan, with what led to it and what follows from it.
type Decision struct {
	Now      time.Time
	Snapshot *decide.Snapshot
	State    *state.Workload
	Plan     *decide.Plan
	Work     act.Work
	// Opened lists the alerts that begin with this decision.
	Opened []decide.Alert
	// Durable is true if the state changed in a way that a restart must not forget.
	Durable bool
}

// Alerts lists the lasting conditions of the sizes and of the pods.
func (d *Decision) Alerts() []decide.Alert { return slices.Concat(d.Plan.Alerts, d.Work.Alerts) }

// Recommended returns, for each container, the size that usage calls for. It is zero for a resource with no data.
func (d *Decision) Recommended() []size.Size {
	return decide.Recommend(d.Snapshot, d.State, d.Plan, d.Now)
}

// Chart adds the decision to the timelines that the console draws.
func (d *Decision) Chart() {
	for i := range d.Snapshot.Containers {
		c := &d.Snapshot.Containers[i]
		d.State.Ensure(c.Name).Chart(state.Point{At: d.Now, Declared: c.Admitted, InForce: d.Plan.Containers[i].Size(), Pods: d.Snapshot.LivePods()})
	}
}

// Status returns a Sizing's status with the decision in it. The autoscaler's part stays as it is.
func (d *Decision) Status(sizing *v1alpha1.Sizing) v1alpha1.SizingStatus {
	s := d.Snapshot
	recommended := d.Recommended()
	status := v1alpha1.SizingStatus{
		ObservedGeneration: sizing.Generation, DecidedAt: &metav1.Time{Time: d.Now},
		Policy: s.Rules.Name, Mode: s.Mode, Strategy: s.Rules.Strategy.Type, Pods: int32(s.LivePods()), Rollout: s.Rollout.State,
		PodRequests: d.podRequests(recommended), Containers: make([]v1alpha1.ContainerStatus, len(s.Containers)),
		Autoscale: sizing.Status.Autoscale, Conditions: slices.Clone(sizing.Status.Conditions),
	}
	for i := range s.Containers {
		c := &s.Containers[i]
		status.Containers[i] = v1alpha1.ContainerStatus{
			Name: c.Name, Variant: v1alpha1.DefaultVariant, Sidecar: c.Sidecar, Profile: c.Profile.Name,
			CPU:    d.resource(i, size.CPU, recommended[i][size.CPU]),
			Memory: d.resource(i, size.Memory, recommended[i][size.Memory]),
		}
	}
	d.setConditions(&status)
	return status
}

func (d *Decision) resource(container int, r size.Resource, recommended size.Pair) v1alpha1.ResourceStatus {
	c, outcome := &d.Snapshot.Containers[container], &d.Plan.Containers[container].Resources[r]
	status := v1alpha1.ResourceStatus{
		Control: c.Owner[r].Control, Owner: r.Values(c.Owner[r].Values),
		Declared: r.Values(c.Declared[r]), InForce: r.Values(outcome.To), Recommended: r.Values(recommended),
		Reason: string(outcome.Reason.Code), Message: outcome.Reason.Message(),
	}
	if status.Control == "" {
		status.Control = v1alpha1.ControlAutomatic
	}
	if atCreation := d.Plan.Containers[container].AtCreation[r]; atCreation != outcome.To {
		status.AtCreation = r.Values(atCreation)
	}
	if peak, _ := d.usage(container); peak[r] > 0 {
		status.Usage = r.Optional(r.Ceil(peak[r]))
	}
	for _, step := range outcome.Steps[max(0, len(outcome.Steps)-maxSteps):] {
		status.Steps = append(status.Steps, v1alpha1.Step{
			Name: step.Name, Reason: string(step.Reason.Code), Message: step.Reason.Message(), Result: r.Values(step.Result),
		})
	}
	return status
}

// usage is a container's latest reading in its busiest pod, and the mean over its pods.
func (d *Decision) usage(container int) (peak, mean size.Usage) {
	var sampled float64
	for i := range d.Snapshot.Pods {
		usage, ok := d.Snapshot.Reading(&d.Snapshot.Pods[i], container, d.Now)
		if !ok {
			continue
		}
		sampled++
		for _, r := range size.Resources {
			peak[r], mean[r] = max(peak[r], usage[r]), mean[r]+(usage[r]-mean[r])/sampled
		}
	}
	return peak, mean
}

// reserved is what a pod reserves at the sizes in force. Where a size class derives the init containers'
// requests, running pods keep those that they were created with, so it is the mean over them.
func (d *Decision) reserved(pod fit.Pod) size.Amounts {
	derived := slices.ContainsFunc(pod.Inits, func(init fit.Init) bool { return init.Derived[size.CPU] || init.Derived[size.Memory] })
	var (
		sum  size.Amounts
		live int64
	)
	for i := range d.Snapshot.Pods {
		if p := &d.Snapshot.Pods[i]; derived && !p.Finished {
			pod.Shape = p.Shape
			sum, live = sum.Plus(pod.Requests(fit.After)), live+1
		}
	}
	if live == 0 {
		return pod.Requests(fit.After)
	}
	for _, r := range size.Resources {
		sum[r] = r.Ceil(float64(sum[r]) / float64(live))
	}
	return sum
}

func (d *Decision) podRequests(recommended []size.Size) v1alpha1.PodRequests {
	inForce := d.Snapshot.Template(func(i int) size.Size { return d.Plan.Containers[i].Size() })
	requests := v1alpha1.PodRequests{Declared: inForce.Requests(fit.Before).API(), InForce: d.reserved(*inForce).API()}

	var used, advised size.Amounts
	for i := range d.Snapshot.Containers {
		_, mean := d.usage(i)
		for _, r := range size.Resources {
			used[r] += r.Ceil(mean[r])
			if !recommended[i][r].IsZero() {
				inForce.Containers[i].To[r], advised[r] = recommended[i][r], 1
			}
		}
	}
	for r, amount := range inForce.Requests(fit.After) {
		advised[r] *= amount
	}
	requests.Used, requests.Recommended = used.API(), advised.API()
	return requests
}
