// Package quota works out what a change of size asks of a namespace's
// ResourceQuotas, by the rules of the API server. It has no client and no clock.
package quota

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Cap is one hard limit on CPU or memory in one ResourceQuota.
type Cap struct {
	// Quota is the ResourceQuota's name.
	Quota string
	// Key is the limit as the quota spells it, where cpu means requests.cpu.
	Key        corev1.ResourceName
	Dimension  Dimension
	Hard, Used int64
	// Uncounted is true until the quota controller has reported use. The API server refuses growth until then.
	Uncounted bool
	// Promised is what other workloads have been granted, and their pods do not hold yet.
	Promised int64
	// AwaitedBy names another workload whose increase waits for room here.
	AwaitedBy string
	// Refuses names a workload that lacks pods because this cap refused them.
	Refuses string
	// RefusesPod names a pod that it refused lately, and that no workload reports as missing.
	RefusesPod string
}

var exceeded = regexp.MustCompile(`exceeded quota: ([^,]+), requested: (\S+), used`)

// Blamed lists the caps on CPU and memory that the API server's refusal of a pod names. It needs no
// ResourceQuota, so it also knows those of other kinds, such as OpenShift's ClusterResourceQuota.
func Blamed(refusal string) (caps Caps) {
	if refusal == "" {
		return nil
	}
	parts := exceeded.FindStringSubmatch(refusal)
	if parts == nil {
		return nil
	}
	for requested := range strings.SplitSeq(parts[2], ",") {
		key, _, _ := strings.Cut(requested, "=")
		for _, d := range Dimensions {
			if key == string(d.Key()) || (!d.Limit && key == string(d.Resource.Name())) {
				caps = append(caps, Cap{Quota: parts[1], Key: corev1.ResourceName(key), Dimension: d})
			}
		}
	}
	return caps
}

// Free is the room that is left.
func (c Cap) Free() int64 {
	if c.Uncounted {
		return 0
	}
	return max(c.Hard-c.Used-c.Promised, 0)
}

// Caps are the hard limits that count one pod, or the pods of one workload.
type Caps []Cap

// CapsFor returns the caps on CPU and memory that count a pod once it is sized, in order of their quotas' names.
func CapsFor(quotas []corev1.ResourceQuota, pod *corev1.PodSpec) Caps {
	var caps Caps
	for i := range quotas {
		if !Covers(&quotas[i], pod) {
			continue
		}
		for _, d := range Dimensions {
			caps = appendCap(caps, &quotas[i], d, d.Key())
			if !d.Limit {
				caps = appendCap(caps, &quotas[i], d, d.Resource.Name())
			}
		}
	}
	slices.SortStableFunc(caps, func(a, b Cap) int { return strings.Compare(a.Quota, b.Quota) })
	return caps
}

// appendCap takes the tighter of spec and status: the API server enforces the status, and soon the spec.
func appendCap(caps Caps, quota *corev1.ResourceQuota, d Dimension, key corev1.ResourceName) Caps {
	wanted, inSpec := quota.Spec.Hard[key]
	enforced, inStatus := quota.Status.Hard[key]
	if !inSpec && !inStatus {
		return caps
	}
	if !inStatus || (inSpec && wanted.Cmp(enforced) < 0) {
		enforced = wanted
	}
	used, counted := quota.Status.Used[key]
	return append(caps, Cap{
		Quota: quota.Name, Key: key, Dimension: d,
		Hard: d.Resource.Amount(&enforced), Used: d.Resource.Amount(&used), Uncounted: !counted,
	})
}

// Covers reports whether every scope of a quota takes in a pod.
func Covers(quota *corev1.ResourceQuota, pod *corev1.PodSpec) bool {
	for _, scope := range quota.Spec.Scopes {
		if !inScope(corev1.ScopedResourceSelectorRequirement{ScopeName: scope, Operator: corev1.ScopeSelectorOpExists}, pod) {
			return false
		}
	}
	if selector := quota.Spec.ScopeSelector; selector != nil {
		for _, requirement := range selector.MatchExpressions {
			if !inScope(requirement, pod) {
				return false
			}
		}
	}
	return true
}

func inScope(scope corev1.ScopedResourceSelectorRequirement, pod *corev1.PodSpec) bool {
	switch scope.ScopeName {
	case corev1.ResourceQuotaScopeTerminating:
		return pod.ActiveDeadlineSeconds != nil
	case corev1.ResourceQuotaScopeNotTerminating:
		return pod.ActiveDeadlineSeconds == nil
	case corev1.ResourceQuotaScopeNotBestEffort:
		return true // A pod that has a size is never BestEffort.
	case corev1.ResourceQuotaScopePriorityClass:
		return hasPriorityClass(scope, pod.PriorityClassName)
	case corev1.ResourceQuotaScopeCrossNamespacePodAffinity:
		return crossesNamespaces(pod.Affinity)
	default:
		return false
	}
}

func hasPriorityClass(scope corev1.ScopedResourceSelectorRequirement, class string) bool {
	switch scope.Operator {
	case corev1.ScopeSelectorOpExists:
		return class != ""
	case corev1.ScopeSelectorOpDoesNotExist:
		return class == ""
	case corev1.ScopeSelectorOpIn:
		return class != "" && slices.Contains(scope.Values, class)
	default:
		return class == "" || !slices.Contains(scope.Values, class)
	}
}

func crossesNamespaces(affinity *corev1.Affinity) bool {
	if affinity == nil {
		return false
	}
	crosses := func(term corev1.PodAffinityTerm) bool {
		return len(term.Namespaces) > 0 || term.NamespaceSelector != nil
	}
	either := func(required []corev1.PodAffinityTerm, preferred []corev1.WeightedPodAffinityTerm) bool {
		return slices.ContainsFunc(required, crosses) ||
			slices.ContainsFunc(preferred, func(w corev1.WeightedPodAffinityTerm) bool { return crosses(w.PodAffinityTerm) })
	}
	if a := affinity.PodAffinity; a != nil &&
		either(a.RequiredDuringSchedulingIgnoredDuringExecution, a.PreferredDuringSchedulingIgnoredDuringExecution) {
		return true
	}
	a := affinity.PodAntiAffinity
	return a != nil && either(a.RequiredDuringSchedulingIgnoredDuringExecution, a.PreferredDuringSchedulingIgnoredDuringExecution)
}
