package sizing

import (
	"slices"
	"sync"
	"time"

	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/budget"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/status"
)

// budgets collects the bids of the workloads whose policy has budgets, and grants them after each check.
// The zero value is ready for use.
type budgets struct {
	mutex    sync.Mutex
	accounts map[key]*account
	// rescues are those since the last check, by policy.
	rescues map[string][]budget.Bid
}

// account is one workload's standing.
type account struct {
	rules    *policy.Rules
	bids     []budget.Bid
	granted  map[string]bool
	resizing int
}

// admit leaves in a decision's work the actions that may be carried out now, and bids for the rest.
func (b *budgets) admit(k key, decision *status.Decision) {
	s, work := decision.Snapshot, &decision.Work
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if s.Rules.Budgets == (policy.Budgets{}) {
		delete(b.accounts, k)
		return
	}
	var granted map[string]bool
	if previous := b.accounts[k]; previous != nil {
		granted = previous.granted
	} else if b.accounts == nil {
		b.accounts = map[key]*account{}
	}
	next := &account{rules: s.Rules, granted: granted}
	b.accounts[k] = next
	work.Actions = slices.DeleteFunc(work.Actions, func(action act.Action) bool {
		if action.Urgent || granted[action.Pod.UID] {
			return false
		}
		next.bids = append(next.bids, budget.Bid{Pod: action.Pod.UID, Added: action.Added(), Funds: action.Funds(s)})
		return true
	})
	next.resizing = work.Resizing + len(work.Actions)
	if len(next.bids) > 0 && (work.Obstacle.Code == act.Resizing || work.Obstacle.Code == act.PodReplaced) {
		work.Obstacle = reason.New(budget.WaitingForBudget, "%d pods wait for their turn under the budgets of the policy %s. Turns are given every %s.", len(next.bids), s.Rules.Name, reason.Span(s.Rules.Timing.Interval))
	}
}

func (b *budgets) noteRescue(rules *policy.Rules, action *act.Action) {
	if rules.Budgets == (policy.Budgets{}) {
		return
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.rescues == nil {
		b.rescues = map[string][]budget.Bid{}
	}
	b.rescues[rules.Name] = append(b.rescues[rules.Name], budget.Bid{Added: action.Added()})
}

func (b *budgets) forget(k key) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	delete(b.accounts, k)
}

// settle replaces the grants of the policies that check at an interval, and returns the workloads that got one.
func (b *budgets) settle(interval time.Duration) (winners []key) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	byPolicy := map[string][]key{}
	for k, a := range b.accounts {
		if a.rules.Timing.Interval == interval {
			byPolicy[a.rules.Name] = append(byPolicy[a.rules.Name], k)
		}
	}
	for name, keys := range byPolicy {
		spent := budget.Spent{Rescues: b.rescues[name]}
		delete(b.rescues, name)
		var bids []budget.Bid
		for _, k := range keys {
			bids = append(bids, b.accounts[k].bids...)
			spent.Resizing += b.accounts[k].resizing
		}
		granted := budget.Grant(b.accounts[keys[0]].rules.Budgets, spent, bids)
		for _, k := range keys {
			a := b.accounts[k]
			if a.granted = granted; slices.ContainsFunc(a.bids, func(bid budget.Bid) bool { return granted[bid.Pod] }) {
				winners = append(winners, k)
			}
		}
	}
	return winners
}
