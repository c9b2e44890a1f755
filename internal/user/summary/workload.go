// Package summary turns what the operator stores into what people read: a row for each workload,
// net savings, money and the log. The command line and the console both show these.
package summary

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/status"
)

// Amounts is CPU and memory. A saving is negative where more is reserved than before.
type Amounts struct {
	CPU    int64 `json:"cpuMillicores"`
	Memory int64 `json:"memoryBytes"`
}

func amounts(a size.Amounts) Amounts { return Amounts{a[size.CPU], a[size.Memory]} }

// Size converts to the form that package size computes with and prints.
func (a Amounts) Size() size.Amounts { return size.Amounts{a.CPU, a.Memory} }

// Sizes are requests at each stage, and usage.
type Sizes struct {
	Declared Amounts `json:"declared"`
	// InForce is what the pods have.
	InForce Amounts `json:"inForce"`
	// Target is the size that has been decided. It differs from InForce while pods wait.
	Target Amounts `json:"target"`
	// Recommended is what Auto mode would deliver. It is zero for a workload with no recommendation yet.
	// In totals, such a workload counts as in force.
	Recommended Amounts `json:"recommended"`
	Used        Amounts `json:"used"`
}

// Promised is Recommended, or InForce for a resource that has no recommendation yet.
func (s Sizes) Promised() size.Amounts { return orElse(s.Recommended.Size(), s.InForce.Size()) }

// Savings are over all pods, and net: what grew is taken off what shrank.
type Savings struct {
	// Saved is declared less in force.
	Saved Amounts `json:"saved"`
	// Possible is in force less recommended.
	Possible Amounts `json:"possible"`
	// Waiting is in force less the target: what has been decided, and has not reached the pods.
	Waiting Amounts `json:"waiting"`
	// Relax is what guaranteed: Relax would add to Possible.
	Relax Amounts `json:"relaxWouldAdd,omitzero"`
	// These are the same in money, where prices are set.
	SavedPerMonth    *Money `json:"savedPerMonth,omitempty"`
	PossiblePerMonth *Money `json:"possiblePerMonth,omitempty"`
	WaitingPerMonth  *Money `json:"waitingPerMonth,omitempty"`
	RelaxPerMonth    *Money `json:"relaxWouldAddPerMonth,omitempty"`
}

// Standing is why a workload is left as declared, whatever its mode should be.
type Standing string

// The standings. Both last until a resume.
const (
	Restored = Standing(act.Restored)
	GaveWay  = Standing(act.GaveWay)
)

// StandingOf is empty for a workload that follows its mode.
func StandingOf(sizing *v1alpha1.Sizing) Standing {
	ready := meta.FindStatusCondition(sizing.Status.Conditions, v1alpha1.ConditionReady)
	if ready == nil || (Standing(ready.Reason) != Restored && Standing(ready.Reason) != GaveWay) {
		return ""
	}
	return Standing(ready.Reason)
}

// Workload is one row of the overview.
type Workload struct {
	Namespace string                     `json:"namespace"`
	Workload  v1alpha1.WorkloadReference `json:"workload"`
	Policy    string                     `json:"policy,omitempty"`
	Mode      v1alpha1.Mode              `json:"mode,omitempty"`
	Strategy  v1alpha1.StrategyType      `json:"strategy,omitempty"`
	Pods      int32                      `json:"pods"`
	// Runs is set for a Job, whose savings count only the time that it runs.
	Runs     *v1alpha1.RunsStatus `json:"runs,omitempty"`
	Standing Standing             `json:"standing,omitempty"`
	// Guaranteed is the setting in effect, for a workload whose pods are declared Guaranteed.
	Guaranteed v1alpha1.GuaranteedMode `json:"guaranteed,omitempty"`
	// PodsWaiting counts the pods that lack the target, and WaitingPods says why for up to 20.
	PodsWaiting int32                 `json:"podsWaiting,omitempty"`
	WaitingPods []v1alpha1.WaitingPod `json:"waitingPods,omitempty"`
	// PausedUntil is set while a pause lasts.
	PausedUntil *metav1.Time `json:"pausedUntil,omitempty"`
	// Held is true while a value waits for its owner to keep or release it.
	Held bool `json:"held,omitempty"`
	// Variants is set where sets of its pods have sizes of their own.
	Variants []v1alpha1.VariantStatus `json:"variants,omitempty"`
	// PerPod holds the effective requests of one pod, on average.
	PerPod Sizes `json:"perPod"`
	Savings
	// Pending is true while running pods lack the target.
	Pending bool `json:"pending,omitempty"`
	// Gone is true once the workload is deleted. Its sizes are kept for the policy's timing.retention.
	Gone bool `json:"gone,omitempty"`
	// Attention is true while something needs a person, and Concern then says what.
	Attention bool     `json:"attention"`
	Concern   *Concern `json:"concern,omitempty"`
	// Reason and Message are the most pressing thing to know.
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

// Undecided means that the operator has not yet looked at the workload.
const Undecided reason.Code = "Undecided"

// NewWorkload makes the row of a Sizing. Prices may be nil.
func NewWorkload(sizing *v1alpha1.Sizing, prices *v1alpha1.Prices, now time.Time) Workload {
	stored, requests := &sizing.Status, &sizing.Status.PodRequests
	declared := size.FromAmounts(requests.Declared)
	inForce := orElse(size.FromAmounts(requests.InForce), declared)
	row := Workload{
		Namespace: sizing.Namespace, Workload: sizing.Spec.Workload,
		Policy: stored.Policy, Mode: stored.Mode, Strategy: stored.Strategy, Pods: stored.Pods, Runs: stored.Runs,
		Standing: StandingOf(sizing), Guaranteed: stored.Guaranteed, PodsWaiting: stored.PodsWaiting, WaitingPods: stored.Waiting,
		PerPod: Sizes{
			Declared: amounts(declared), InForce: amounts(inForce), Target: amounts(orElse(size.FromAmounts(requests.Target), inForce)),
			Recommended: amounts(size.FromAmounts(requests.Recommended)), Used: amounts(size.FromAmounts(requests.Used)),
		},
	}
	promised, pods := row.PerPod.Promised(), row.MeanPods()
	relax := promised.Minus(orElse(size.FromAmounts(requests.Relaxed), promised))
	row.Savings = newSavings(Sizes{}.plus(row.PerPod, pods), relax.Scaled(pods), prices)
	if until := sizing.Spec.PausedUntil; until != nil && until.After(now) {
		row.PausedUntil = until
	}
	if len(stored.Variants) > 1 {
		row.Variants = stored.Variants
	}
	for _, container := range stored.Containers {
		row.Held = row.Held || container.CPU.Control == v1alpha1.ControlHeld || container.Memory.Control == v1alpha1.ControlHeld
	}
	row.Pending = meta.IsStatusConditionFalse(stored.Conditions, v1alpha1.ConditionApplied)
	row.Reason, row.Message = headline(stored.Conditions)
	// The operator also dates a Sizing that no policy selects, whose workload still runs.
	row.Gone, row.Concern = stored.GoneSince != nil && row.Reason != string(status.NoPolicy), concernOf(sizing, row.Held)
	row.Attention = row.Concern != nil
	return row
}

func headline(conditions []metav1.Condition) (code, message string) {
	for _, kind := range []string{v1alpha1.ConditionHealthy, v1alpha1.ConditionReady, v1alpha1.ConditionApplied, v1alpha1.ConditionUsageAvailable} {
		if c := meta.FindStatusCondition(conditions, kind); c != nil && c.Status == metav1.ConditionFalse {
			return c.Reason, c.Message
		}
	}
	if ready := meta.FindStatusCondition(conditions, v1alpha1.ConditionReady); ready != nil {
		return ready.Reason, ready.Message
	}
	return string(Undecided), "The operator has not looked at this workload yet."
}

func orElse(a, fallback size.Amounts) size.Amounts {
	for r := range a {
		if a[r] == 0 {
			a[r] = fallback[r]
		}
	}
	return a
}

// MeanPods is how many pods reserve resources: the live ones, or for a Job their mean over time.
func (w *Workload) MeanPods() float64 {
	return (&v1alpha1.SizingStatus{Pods: w.Pods, Runs: w.Runs}).MeanPods()
}

// plus adds a number of pods to a sum.
func (s Sizes) plus(pod Sizes, pods float64) Sizes {
	add := func(sum Amounts, each size.Amounts) Amounts { return amounts(sum.Size().Plus(each.Scaled(pods))) }
	return Sizes{
		Declared: add(s.Declared, pod.Declared.Size()), InForce: add(s.InForce, pod.InForce.Size()), Target: add(s.Target, pod.Target.Size()),
		Recommended: add(s.Recommended, pod.Promised()), Used: add(s.Used, pod.Used.Size()),
	}
}

func newSavings(sum Sizes, relax size.Amounts, prices *v1alpha1.Prices) Savings {
	inForce := sum.InForce.Size()
	saved, possible, waiting := sum.Declared.Size().Minus(inForce), inForce.Minus(sum.Recommended.Size()), inForce.Minus(sum.Target.Size())
	savings := Savings{
		Saved: amounts(saved), Possible: amounts(possible), Waiting: amounts(waiting), Relax: amounts(relax),
		SavedPerMonth: Price(saved, prices), PossiblePerMonth: Price(possible, prices), WaitingPerMonth: Price(waiting, prices),
	}
	if relax != (size.Amounts{}) {
		savings.RelaxPerMonth = Price(relax, prices)
	}
	return savings
}

// Totals adds up workloads, over all their pods.
type Totals struct {
	Workloads int `json:"workloads"`
	Pods      int `json:"pods"`
	// Attention counts the workloads that need a person.
	Attention int `json:"attention"`
	// Pending counts those whose running pods lack the target, and PodsWaiting those pods.
	Pending     int `json:"pending,omitempty"`
	PodsWaiting int `json:"podsWaiting,omitempty"`
	Sizes
	Savings
}

// Total adds up rows. Prices may be nil.
func Total(rows []Workload, prices *v1alpha1.Prices) Totals {
	totals := Totals{Workloads: len(rows)}
	var relax size.Amounts
	for i := range rows {
		row := &rows[i]
		totals.Pods += int(row.Pods)
		totals.PodsWaiting += int(row.PodsWaiting)
		if row.Attention {
			totals.Attention++
		}
		if row.Pending {
			totals.Pending++
		}
		totals.Sizes, relax = totals.plus(row.PerPod, row.MeanPods()), relax.Plus(row.Relax.Size())
	}
	totals.Savings = newSavings(totals.Sizes, relax, prices)
	return totals
}
