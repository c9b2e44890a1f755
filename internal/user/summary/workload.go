// Package summary turns what the operator stores into what people read: a row for each workload,
// net savings, money and the log. The command line and the console both show these.
package summary

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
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
	InForce  Amounts `json:"inForce"`
	// Recommended is zero for a workload with no recommendation yet. In totals, such a workload counts as in force.
	Recommended Amounts `json:"recommended"`
	Used        Amounts `json:"used"`
}

// Savings are net: what grew is taken off what shrank.
type Savings struct {
	// Saved is declared less in force, over all pods.
	Saved Amounts `json:"saved"`
	// Possible is in force less recommended, over all pods.
	Possible Amounts `json:"possible"`
	// SavedPerMonth and PossiblePerMonth are the same in money, where prices are set.
	SavedPerMonth    *Money `json:"savedPerMonth,omitempty"`
	PossiblePerMonth *Money `json:"possiblePerMonth,omitempty"`
}

// Workload is one row of the overview.
type Workload struct {
	Namespace string                     `json:"namespace"`
	Workload  v1alpha1.WorkloadReference `json:"workload"`
	Policy    string                     `json:"policy,omitempty"`
	Mode      v1alpha1.Mode              `json:"mode,omitempty"`
	Strategy  v1alpha1.StrategyType      `json:"strategy,omitempty"`
	Pods      int32                      `json:"pods"`
	// PausedUntil is set while a pause lasts.
	PausedUntil *metav1.Time `json:"pausedUntil,omitempty"`
	// Held is true while a value waits for its owner to keep or release it.
	Held bool `json:"held,omitempty"`
	// PerPod holds the effective requests of one pod.
	PerPod Sizes `json:"perPod"`
	Savings
	// Pending is true while running pods lack the size in force, so that its savings are not yet real.
	Pending bool `json:"pending,omitempty"`
	// Attention is true while a problem needs a person.
	Attention bool `json:"attention"`
	// Reason and Message are the most pressing thing to know.
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

// Undecided means that the operator has not yet looked at the workload.
const Undecided reason.Code = "Undecided"

// NewWorkload makes the row of a Sizing. Prices may be nil.
func NewWorkload(sizing *v1alpha1.Sizing, prices *v1alpha1.Prices, now time.Time) Workload {
	status := &sizing.Status
	declared := size.FromAmounts(status.PodRequests.Declared)
	inForce := orElse(size.FromAmounts(status.PodRequests.InForce), declared)
	recommended := size.FromAmounts(status.PodRequests.Recommended)
	row := Workload{
		Namespace: sizing.Namespace, Workload: sizing.Spec.Workload,
		Policy: status.Policy, Mode: status.Mode, Strategy: status.Strategy, Pods: status.Pods,
		PerPod: Sizes{amounts(declared), amounts(inForce), amounts(recommended), amounts(size.FromAmounts(status.PodRequests.Used))},
		Savings: newSavings(
			declared.Minus(inForce).Times(int64(status.Pods)),
			inForce.Minus(orElse(recommended, inForce)).Times(int64(status.Pods)), prices),
	}
	if until := sizing.Spec.PausedUntil; until != nil && until.After(now) {
		row.PausedUntil = until
	}
	for _, container := range status.Containers {
		row.Held = row.Held || container.CPU.Control == v1alpha1.ControlHeld || container.Memory.Control == v1alpha1.ControlHeld
	}
	row.Pending = meta.IsStatusConditionFalse(status.Conditions, v1alpha1.ConditionApplied)
	row.Attention = meta.IsStatusConditionFalse(status.Conditions, v1alpha1.ConditionHealthy)
	row.Reason, row.Message = headline(status.Conditions)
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

func newSavings(saved, possible size.Amounts, prices *v1alpha1.Prices) Savings {
	return Savings{amounts(saved), amounts(possible), Price(saved, prices), Price(possible, prices)}
}

// Totals adds up workloads, over all their pods.
type Totals struct {
	Workloads int `json:"workloads"`
	Pods      int `json:"pods"`
	// Attention counts the workloads that need a person.
	Attention int `json:"attention"`
	// Pending counts those whose running pods lack the size in force.
	Pending int `json:"pending,omitempty"`
	Sizes
	Savings
}

// Total adds up rows. Prices may be nil.
func Total(rows []Workload, prices *v1alpha1.Prices) Totals {
	totals := Totals{Workloads: len(rows)}
	var declared, inForce, recommended, used size.Amounts
	for i := range rows {
		pod, pods := rows[i].PerPod, int64(rows[i].Pods)
		totals.Pods += int(pods)
		if rows[i].Attention {
			totals.Attention++
		}
		if rows[i].Pending {
			totals.Pending++
		}
		declared = declared.Plus(pod.Declared.Size().Times(pods))
		inForce = inForce.Plus(pod.InForce.Size().Times(pods))
		recommended = recommended.Plus(orElse(pod.Recommended.Size(), pod.InForce.Size()).Times(pods))
		used = used.Plus(pod.Used.Size().Times(pods))
	}
	totals.Sizes = Sizes{amounts(declared), amounts(inForce), amounts(recommended), amounts(used)}
	totals.Savings = newSavings(declared.Minus(inForce), inForce.Minus(recommended), prices)
	return totals
}
