package quota

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/internal/engine/size"
)

// RetryTime is how long room is kept for a pod that no controller reports as missing. Nothing tells when its creator
// will try again, or has given up.
const RetryTime = 20 * time.Minute

// Refusal is a new pod that quotas have no room for.
type Refusal struct {
	Pod   string `json:"pod"`
	Lacks []Lack `json:"lacks"`
}

// Lack is the amount by which a pod would exceed one cap.
type Lack struct {
	Quota  string              `json:"quota"`
	Key    corev1.ResourceName `json:"key"`
	Amount int64               `json:"amount"`
}

func (l Lack) of(c Cap) bool { return l.Quota == c.Quota && l.Key == c.Key }

// Lacks returns the room that a new pod lacks. It is nil if the pod fits, and if the quotas would refuse it whatever other pods requested.
func Lacks(quotas []corev1.ResourceQuota, pod *corev1.PodSpec) (lacks []Lack) {
	caps := CapsFor(quotas, pod)
	if len(caps) == 0 {
		return nil
	}
	cost := Cost(pod, nil)
	for _, c := range caps {
		need := c.Dimension.Of(cost)
		if c.Uncounted || need == 0 || need > c.Hard { // A quota refuses a pod that leaves out what it caps.
			return nil
		}
		if over := c.Used + need - c.Hard; over > 0 {
			lacks = append(lacks, Lack{Quota: c.Quota, Key: c.Key, Amount: over})
		}
	}
	if slices.ContainsFunc(quotas, func(q corev1.ResourceQuota) bool { return Covers(&q, pod) && hasAllItsPods(&q) }) {
		return nil
	}
	return lacks
}

func hasAllItsPods(quota *corev1.ResourceQuota) bool {
	return slices.ContainsFunc([]corev1.ResourceName{corev1.ResourcePods, "count/pods"}, func(key corev1.ResourceName) bool {
		hard, capped := quota.Status.Hard[key]
		return capped && hard.Cmp(quota.Status.Used[key]) <= 0
	})
}

// raises is the part of a claim that says what a workload could give back.
type raises struct {
	caps   Caps
	amount size.Size
	until  time.Time
}

// keptRoom is a cap whose raises are given back until a refused pod has had time to come again.
type keptRoom struct {
	Lack
	pod   string
	until time.Time
}

// setRaises keeps them apart from the claims, since most workloads have raises and nothing else. The caller has the mutex.
func (l *Ledger) setRaises(namespace, workload string, claim *Claim) {
	if claim.Raises.IsZero() {
		if delete(l.raises[namespace], workload); len(l.raises[namespace]) == 0 {
			delete(l.raises, namespace)
		}
		return
	}
	if l.raises == nil {
		l.raises = map[string]map[string]raises{}
	}
	if l.raises[namespace] == nil {
		l.raises[namespace] = map[string]raises{}
	}
	l.raises[namespace][workload] = raises{claim.Caps, claim.Raises, claim.Until}
}

// Refuse has the workloads of a namespace give their raises back, if that makes all the room that a pod lacks.
// It reports whether any cap begins to ask that of them.
func (l *Ledger) Refuse(namespace string, refusal Refusal, now time.Time) (begins bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, lack := range refusal.Lacks {
		var raised int64
		for _, held := range l.raises[namespace] {
			if i := slices.IndexFunc(held.caps, lack.of); i >= 0 && !now.After(held.until) {
				raised += held.caps[i].Dimension.Of(held.amount)
			}
		}
		if lack.Amount <= 0 || raised < lack.Amount {
			return false
		}
	}
	for each := range l.kept {
		if l.kept[each] = slices.DeleteFunc(l.kept[each], func(k keptRoom) bool { return now.After(k.until) }); len(l.kept[each]) == 0 {
			delete(l.kept, each)
		}
	}
	if l.kept == nil {
		l.kept = map[string][]keptRoom{}
	}
	for _, lack := range refusal.Lacks {
		before := len(l.kept[namespace])
		others := slices.DeleteFunc(l.kept[namespace], func(k keptRoom) bool { return k.Quota == lack.Quota && k.Key == lack.Key })
		l.kept[namespace], begins = append(others, keptRoom{lack, refusal.Pod, now.Add(RetryTime)}), begins || len(others) == before
	}
	return begins
}

// noteKeptRoom fills in RefusesPod. The caller has the mutex.
func (l *Ledger) noteKeptRoom(caps Caps, namespace string, now time.Time) {
	for _, k := range l.kept[namespace] {
		if i := slices.IndexFunc(caps, k.of); i >= 0 && !now.After(k.until) {
			caps[i].RefusesPod = k.pod
		}
	}
}
