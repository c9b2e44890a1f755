// Package status words a decision as a Sizing's status and as journal entries. Like decide, it is pure.
package status

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
	"trimtab.dev/trimtab/internal/engine/strategy"
)

// These are the API's bounds on a resource's steps, and on the pods that are listed as waiting.
const maxSteps, maxWaiting = 32, 20

// Decision is a committed plan, with what led to it and what follows from it.
type Decision struct {
	Now      time.Time
	Snapshot *decide.Snapshot
	State    *state.Workload
	Plan     *decide.Plan
	// Work covers the pods of all variants. The fields above are the default variant's, and Others has those of the rest.
	Work   act.Work
	Others []*Decision
	// Opened lists the alerts that begin with this decision.
	Opened []decide.Alert
	// Switched tells of a change of the mode, or is zero.
	Switched reason.Reason
	// Durable is true if the state changed in a way that a restart must not forget.
	Durable bool
}

// Alerts lists the lasting conditions of the sizes and of the pods.
func (d *Decision) Alerts() []decide.Alert {
	alerts := slices.Concat(d.Plan.Alerts, d.Work.Alerts)
	for _, other := range d.Others {
		alerts = append(alerts, other.Plan.Alerts...)
	}
	if why := d.Snapshot.ModeReason; why.Code == act.GaveWay {
		alerts = append(alerts, decide.Alert{Severity: v1alpha1.SeverityWarning, Reason: why})
	}
	return alerts
}

// Chart adds the decision to the timelines that the console draws.
func (d *Decision) Chart() {
	for i := range d.Snapshot.Containers {
		c := &d.Snapshot.Containers[i]
		d.State.Ensure(c.Name).Chart(state.Point{At: d.Now, Declared: c.Admitted, InForce: d.present(i), Pods: d.Snapshot.LivePods()})
		d.chartThrottling(i)
	}
	for _, other := range d.Others {
		other.Chart()
	}
}

// present is a container's mean request and highest limit in the live pods. With none, it is the size in force.
func (d *Decision) present(container int) (present size.Size) {
	var sum size.Amounts
	var pods int64
	for i := range d.Snapshot.Pods {
		if p := &d.Snapshot.Pods[i]; !p.Finished && p.Containers[container].Present {
			actual := &p.Containers[container].Actual
			sum, pods = sum.Plus(actual.Requests()), pods+1
			for _, r := range size.Resources {
				present[r].Limit = max(present[r].Limit, actual[r].Limit)
			}
		}
	}
	if pods == 0 {
		return d.Plan.Containers[container].Size()
	}
	for r, request := range mean(sum, pods) {
		present[r].Request = request
	}
	return present
}

// Status returns a Sizing's status with the decision in it. The autoscaler's part stays as it is.
func (d *Decision) Status(sizing *v1alpha1.Sizing) v1alpha1.SizingStatus {
	return d.status(sizing, true)
}

// Due reports whether the Status is worth a write. Most are not, so it leaves out the sentences, which take the longest.
func (d *Decision) Due(sizing *v1alpha1.Sizing) bool {
	return Due(&sizing.Status, new(d.status(sizing, false)), d.Snapshot.Rules.Timing.Interval)
}

func (d *Decision) status(sizing *v1alpha1.Sizing, worded bool) v1alpha1.SizingStatus {
	s := d.Snapshot
	promise := d.Promise()
	recommended := d.Recommendation(promise)
	status := v1alpha1.SizingStatus{
		ObservedGeneration: sizing.Generation, DecidedAt: &metav1.Time{Time: d.Now},
		Policy: s.Rules.Name, Mode: s.Mode, Strategy: s.Rules.Strategy.Type, Pods: int32(s.LivePods()), Rollout: s.Rollout.State, Runs: d.runs(),
		PodRequests: d.podRequests(promise), Containers: make([]v1alpha1.ContainerStatus, 0, len(s.Containers)),
		Autoscale: sizing.Status.Autoscale, Conditions: slices.Clone(sizing.Status.Conditions),
	}
	if worded { // The peak never makes a write due.
		status.PodRequests.Peak = d.DailyPeak().API()
	}
	if d.Plan.DryRun != nil {
		// Whoever waits for the answer to a change may roll the pods next, and those would not get the size yet.
		status.ObservedGeneration = sizing.Status.ObservedGeneration
	}
	for i := range s.Containers {
		c := &s.Containers[i]
		entry := v1alpha1.ContainerStatus{
			Name: c.Name, Variant: v1alpha1.DefaultVariant, Sidecar: c.Sidecar, Profile: c.Profile.Name,
			CPU:    d.resource(i, size.CPU, promise, recommended, worded),
			Memory: d.resource(i, size.Memory, promise, recommended, worded),
		}
		if rescue := &d.Plan.Containers[i].Decisions.Rescue; rescue.Doublings > 0 {
			entry.OnlyForImage = rescue.Image
		}
		if s.ByRuns(i) {
			entry.RunsOf = c.Program(c.Image)
		}
		if c.Init {
			status.InitContainers = append(status.InitContainers, entry)
		} else {
			status.Containers = append(status.Containers, entry)
		}
	}
	if s.AdmittedQoS() == corev1.PodQOSGuaranteed {
		status.Guaranteed = s.GuaranteedMode()
	}
	status.PodsWaiting = int32(len(d.Work.Behind))
	for _, waiting := range d.Work.Behind[:min(len(d.Work.Behind), maxWaiting)] {
		status.Waiting = append(status.Waiting, v1alpha1.WaitingPod{Name: waiting.Pod.Name, Reason: string(waiting.Reason.Code), Message: waiting.Reason.Message()})
	}
	status.Alerts = d.openAlerts(sizing.Status.Alerts, worded)
	d.addVariants(&status, sizing, worded)
	d.setConditions(&status)
	return status
}

func (d *Decision) resource(container int, r size.Resource, promise, recommended decide.Outlook, worded bool) v1alpha1.ResourceStatus {
	c, outcome := &d.Snapshot.Containers[container], &d.Plan.Containers[container].Resources[r]
	status := v1alpha1.ResourceStatus{
		Control: c.Owner[r].Control, Owner: r.Values(c.Owner[r].Values),
		Declared: r.Values(c.Declared[r]), InForce: r.Values(outcome.To), Recommended: r.Values(recommended.Known(container)[r]),
	}
	// A wait for a change that a guard would then refuse is no reason, so the guard's is shown.
	if eventual := &promise.Containers[container].Resources[r]; strategy.IsWait(outcome.Reason.Code) && eventual.To == outcome.To {
		outcome = eventual
	}
	status.Reason = string(outcome.Reason.Code)
	if c.Admitted[r] != c.Declared[r].Defaulted() {
		status.Admitted = r.Values(c.Admitted[r])
	}
	if reachable := promise.Known(container)[r]; reachable != recommended.Known(container)[r] {
		status.Reachable = r.Values(reachable)
	}
	status.Current = d.current(container, r, outcome.To)
	if status.Control == "" {
		status.Control = v1alpha1.ControlAutomatic
	}
	if atCreation := d.Plan.Containers[container].AtCreation[r]; atCreation != outcome.To {
		status.AtCreation, status.AsDeclared = r.Values(atCreation), atCreation == c.Admitted[r]
		status.OnlyWithRoom = d.Plan.Containers[container].OnlyWithRoom[r]
	}
	if peak, _ := d.usage(container); peak[r] > 0 {
		status.Usage = r.Optional(r.Ceil(peak[r]))
	}
	status.Strain = d.strain(container, r)
	if !worded {
		return status
	}
	status.Message, status.NextRise = outcome.Reason.Message(), d.nextRise(container, r, outcome.To.Request)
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
