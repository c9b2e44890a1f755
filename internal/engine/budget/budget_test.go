package budget

import (
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/size"
)

func TestGrant(t *testing.T) {
	cpu := func(pod string, millicores int64) Bid { return Bid{Pod: pod, Added: size.Amounts{millicores, 0}} }
	for name, test := range map[string]struct {
		budgets policy.Budgets
		spent   Spent
		bids    []Bid
		want    []string
	}{
		"increases go before savings": {
			budgets: policy.Budgets{Pods: 1}, bids: []Bid{cpu("saves", -4000), cpu("grows", 10)}, want: []string{"grows"},
		},
		"the largest savings go first, with memory and CPU weighed by their cost": {
			budgets: policy.Budgets{Pods: 2}, want: []string{"core", "memory"},
			bids: []Bid{cpu("tenth", -100), cpu("core", -1000), {Pod: "memory", Added: size.Amounts{0, -4 * size.Gi}}},
		},
		"a decrease that a neighbour waits for goes before a larger one": {
			budgets: policy.Budgets{Pods: 1}, bids: []Bid{cpu("large", -4000), {Pod: "funds", Added: size.Amounts{-10, 0}, Funds: true}}, want: []string{"funds"},
		},
		"rescues use up the pods": {
			budgets: policy.Budgets{Pods: 2}, spent: Spent{Rescues: make([]Bid, 3)}, bids: []Bid{cpu("a", 10)},
		},
		"resizes under way count against the concurrent ones": {
			budgets: policy.Budgets{Concurrent: 3}, spent: Spent{Resizing: 2}, bids: []Bid{cpu("a", -20), cpu("b", -10)}, want: []string{"a"},
		},
		"what is added stops at its cap, and savings buy no more": {
			budgets: policy.Budgets{Added: size.Amounts{1000, 0}}, want: []string{"a", "c", "saves"},
			bids: []Bid{cpu("a", 700), cpu("b", 600), cpu("c", 300), cpu("saves", -5000)},
		},
		"an increase above the cap goes alone": {
			budgets: policy.Budgets{Added: size.Amounts{1000, 0}}, bids: []Bid{cpu("huge", 3000), cpu("small", 10)}, want: []string{"huge"},
		},
		"rescues use up what may be added": {
			budgets: policy.Budgets{Added: size.Amounts{1000, 0}}, spent: Spent{Rescues: []Bid{cpu("", 900)}}, bids: []Bid{cpu("a", 200)},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(test.want, slices.Sorted(maps.Keys(Grant(test.budgets, test.spent, test.bids)))); diff != "" {
				t.Error(diff)
			}
		})
	}
}
