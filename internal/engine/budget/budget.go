// Package budget shares out what a policy may change in one check.
package budget

import (
	"cmp"
	"slices"

	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// WaitingForBudget means that a pod waits for its turn under the policy's budgets.
const WaitingForBudget reason.Code = "WaitingForBudget"

// Bid asks to change one pod.
type Bid struct {
	// Pod is the pod's UID.
	Pod string
	// Added is how much more it will request; negative for a saving.
	Added size.Amounts
	// Funds is true for a decrease whose room another workload waits for.
	Funds bool
}

// Spent is what counts against a check before any bid.
type Spent struct {
	// Rescues never wait, but they leave less for the rest.
	Rescues []Bid
	// Resizing counts the resizes that kubelets have yet to make.
	Resizing int
}

// coreInMemory is how much memory costs about as much as one core in the large clouds.
const coreInMemory = 8 * size.Gi

func (b Bid) worth() float64 {
	return float64(b.Added[size.CPU])/float64(size.Core) + float64(b.Added[size.Memory])/float64(coreInMemory)
}

func (b Bid) grows() bool { return b.Added[size.CPU] > 0 || b.Added[size.Memory] > 0 }

// before puts increases first, the largest leading, and then the largest savings.
func before(a, b Bid) int {
	rank := func(bid Bid) (int, float64) {
		switch {
		case bid.grows():
			return 0, -bid.worth()
		case bid.Funds:
			return 1, bid.worth()
		default:
			return 2, bid.worth()
		}
	}
	classA, orderA := rank(a)
	classB, orderB := rank(b)
	return cmp.Or(cmp.Compare(classA, classB), cmp.Compare(orderA, orderB), cmp.Compare(a.Pod, b.Pod))
}

// Grant returns the pods whose bids fit the budgets.
// An increase above addedPerCheck goes through as its check's only one, since it could otherwise never be made.
func Grant(budgets policy.Budgets, spent Spent, bids []Bid) map[string]bool {
	slots := len(bids)
	if budgets.Pods > 0 {
		slots = min(slots, budgets.Pods-len(spent.Rescues))
	}
	if budgets.Concurrent > 0 {
		slots = min(slots, budgets.Concurrent-spent.Resizing)
	}
	var added size.Amounts
	for _, rescue := range spent.Rescues {
		added = added.Plus(rescue.Added.Max(size.Amounts{}))
	}
	granted := map[string]bool{}
	for _, bid := range slices.SortedFunc(slices.Values(bids), before) {
		if len(granted) >= slots {
			break
		}
		over := func(r size.Resource) bool {
			return bid.Added[r] > 0 && budgets.Added[r] > 0 && added[r] > 0 && added[r]+bid.Added[r] > budgets.Added[r]
		}
		if !over(size.CPU) && !over(size.Memory) {
			granted[bid.Pod], added = true, added.Plus(bid.Added.Max(size.Amounts{}))
		}
	}
	return granted
}
