package notify

import "trimtab.dev/trimtab/api/v1alpha1"

// ledger holds, by NAMESPACE/SEVERITY, how many of a journal's total no longer wait for one receiver.
// Any rise that no delivery explains is a loss, whether the alerts were trimmed, expired or never stored.
type ledger map[string]int64

// audit brings the ledger up to date, and returns how many alerts were lost since the last audit. The first finds none.
func (l *ledger) audit(journals []v1alpha1.Journal, r route, pending []Alert) (lost int64) {
	next := ledger{}
	for i := range pending {
		next[markKey(pending[i].Namespace, pending[i].Severity)]--
	}
	for i := range journals {
		covered := r.covers(journals[i].Namespace)
		for severity, total := range journals[i].Totals {
			key := markKey(journals[i].Namespace, severity)
			if next[key] += total; *l != nil && covered && severity.AtLeast(r.MinSeverity) {
				lost += max(0, next[key]-(*l)[key])
			}
		}
	}
	*l = next
	return lost
}

func (l *ledger) delivered(batch []Alert) {
	for i := range batch {
		(*l)[markKey(batch[i].Namespace, batch[i].Severity)]++
	}
}
