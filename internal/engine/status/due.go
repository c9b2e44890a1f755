package status

import (
	"math"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strategy"
)

// The age of a status, in checks, from which each kind of change is worth a write.
const (
	driftChecks   = 10
	refreshChecks = 60
)

// noticeableDrift is the change in a recommendation that is worth a write before the refresh.
const noticeableDrift = 0.2

// Due reports whether a new status is worth a write. Sizes, conditions and guards are written at once.
// Numbers that move with every reading wait, since a write for each would load the API server more than all else.
func Due(stored, next *v1alpha1.SizingStatus, interval time.Duration) bool {
	if stored.DecidedAt == nil || !sameFacts(stored, next) {
		return true
	}
	age := next.DecidedAt.Sub(stored.DecidedAt.Time).Abs()
	// While pods are being resized one after another, the status follows them once a check.
	if !samePods(stored, next) && (age >= interval || !slices.ContainsFunc(next.Waiting, isResizing)) {
		return true
	}
	return age >= refreshChecks*interval || (age >= driftChecks*interval && drifted(stored, next))
}

func sameFacts(a, b *v1alpha1.SizingStatus) bool {
	return a.ObservedGeneration == b.ObservedGeneration && a.Policy == b.Policy && a.Mode == b.Mode && a.Strategy == b.Strategy &&
		a.Pods == b.Pods && sameRuns(a.Runs, b.Runs) && slices.EqualFunc(a.Variants, b.Variants, sameVariant) && a.Rollout == b.Rollout && (a.GoneSince == nil) == (b.GoneSince == nil) &&
		a.Guaranteed == b.Guaranteed && (a.PodRequests.Relaxed.CPU == nil) == (b.PodRequests.Relaxed.CPU == nil) &&
		slices.EqualFunc(a.Conditions, b.Conditions, sameCondition) && slices.EqualFunc(a.Containers, b.Containers, sameContainer) &&
		slices.EqualFunc(a.InitContainers, b.InitContainers, sameContainer) && slices.EqualFunc(a.Alerts, b.Alerts, sameAlert)
}

func isResizing(pod v1alpha1.WaitingPod) bool { return pod.Reason == string(act.Resizing) }

// samePods needs two statuses with the same containers.
func samePods(a, b *v1alpha1.SizingStatus) bool {
	same := func(x, y v1alpha1.Amounts) bool { return size.FromAmounts(x) == size.FromAmounts(y) }
	return same(a.PodRequests.Declared, b.PodRequests.Declared) && same(a.PodRequests.InForce, b.PodRequests.InForce) && same(a.PodRequests.Target, b.PodRequests.Target) &&
		a.PodsWaiting == b.PodsWaiting && slices.EqualFunc(a.Waiting, b.Waiting, func(x, y v1alpha1.WaitingPod) bool { return x.Name == y.Name && x.Reason == y.Reason }) &&
		slices.EqualFunc(a.Containers, b.Containers, func(x, y v1alpha1.ContainerStatus) bool {
			return sameCurrent(size.CPU, x.CPU.Current, y.CPU.Current) && sameCurrent(size.Memory, x.Memory.Current, y.Memory.Current)
		})
}

func sameCondition(a, b metav1.Condition) bool {
	// The messages of Ready and Applied hold no reading, but they do name the pod or the time that matters.
	sameWords := a.Message == b.Message || (a.Type != v1alpha1.ConditionReady && a.Reason != string(act.ReplacementBlocked))
	return a.Type == b.Type && a.Status == b.Status && a.Reason == b.Reason && sameWords
}

func sameContainer(a, b v1alpha1.ContainerStatus) bool {
	return a.Name == b.Name && a.Variant == b.Variant && a.Profile == b.Profile && a.Sidecar == b.Sidecar && a.OnlyForImage == b.OnlyForImage && a.RunsOf == b.RunsOf &&
		sameResource(size.CPU, &a.CPU, &b.CPU) && sameResource(size.Memory, &a.Memory, &b.Memory)
}

func sameResource(r size.Resource, a, b *v1alpha1.ResourceStatus) bool {
	same := func(x, y v1alpha1.Values) bool { return r.FromValues(x) == r.FromValues(y) }
	return a.Control == b.Control && same(a.Owner, b.Owner) && same(a.Declared, b.Declared) && same(a.InForce, b.InForce) &&
		same(a.Admitted, b.Admitted) && a.AsDeclared == b.AsDeclared && a.OnlyWithRoom == b.OnlyWithRoom &&
		same(a.AtCreation, b.AtCreation) && (a.Recommended.Request == nil) == (b.Recommended.Request == nil) &&
		(a.Usage != nil || b.Usage == nil) && (a.Reason == b.Reason || (isRoutine(a.Reason) && isRoutine(b.Reason)))
}

// isRoutine reports whether a reason is one of those that come and go as usage moves about its band.
func isRoutine(code string) bool {
	return code == string(strategy.WithinBand) || code == string(strategy.Stabilizing) || code == string(strategy.CoolingDown) ||
		code == string(strategy.AwaitingReadings) || code == string(decide.RecommendOnly) || code == string(decide.AwaitingDryRun) ||
		code == string(decide.CoversDailyPeak)
}

// drifted needs two statuses with the same containers.
func drifted(stored, next *v1alpha1.SizingStatus) bool {
	if was, is := &stored.PodRequests.Recommended, &next.PodRequests.Recommended; moved(size.CPU, was.CPU, is.CPU) || moved(size.Memory, was.Memory, is.Memory) {
		return true
	}
	for i := range stored.Containers {
		for _, r := range size.Resources {
			was, is := r.Status(&stored.Containers[i]), r.Status(&next.Containers[i])
			if moved(r, was.Recommended.Request, is.Recommended.Request) || moved(r, was.Reachable.Request, is.Reachable.Request) || strainMoved(was.Strain, is.Strain) {
				return true
			}
		}
	}
	return false
}

func moved(r size.Resource, from, to *resource.Quantity) bool {
	was, is := float64(r.Amount(from)), float64(r.Amount(to))
	return math.Abs(is-was) > max(noticeableDrift*was, float64(strategy.Floor(r)))
}

// sameCurrent tells a pod with no request from one that has the size in force.
func sameCurrent(r size.Resource, a, b v1alpha1.Values) bool {
	return r.FromValues(a) == r.FromValues(b) && (a.Request == nil) == (b.Request == nil)
}
