package fit

import (
	"math"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Range is the tightest of a namespace's rules for one resource. Zero is no rule.
type Range struct {
	Min, Max int64
	// MilliRatio is the highest limit over request, in thousandths.
	MilliRatio int64
}

// LimitRanges is all of a namespace's LimitRanges, merged.
type LimitRanges struct {
	Container, Pod [len(size.Resources)]Range
	// Defaults go to a container that lacks the value.
	Defaults size.Size
}

// MergeLimitRanges reads LimitRanges as the API server stores them.
func MergeLimitRanges(objects []corev1.LimitRange) LimitRanges {
	var merged LimitRanges
	for i := range objects {
		for _, item := range objects[i].Spec.Limits {
			switch item.Type {
			case corev1.LimitTypeContainer:
				tighten(&merged.Container, &item)
				merged.Defaults = fill(merged.Defaults, size.FromRequirements(corev1.ResourceRequirements{Requests: item.DefaultRequest, Limits: item.Default}))
			case corev1.LimitTypePod:
				tighten(&merged.Pod, &item)
			case corev1.LimitTypePersistentVolumeClaim:
			}
		}
	}
	return merged
}

func tighten(ranges *[len(size.Resources)]Range, item *corev1.LimitRangeItem) {
	lowest := func(a, b int64) int64 {
		if a == 0 || b == 0 {
			return max(a, b)
		}
		return min(a, b)
	}
	minimum, maximum := size.FromList(item.Min), size.FromList(item.Max)
	for _, r := range size.Resources {
		ratio := item.MaxLimitRequestRatio[r.Name()]
		ranges[r] = Range{max(ranges[r].Min, minimum[r]), lowest(ranges[r].Max, maximum[r]), lowest(ranges[r].MilliRatio, ratio.MilliValue())}
	}
}

func fill(s, defaults size.Size) size.Size {
	for _, r := range size.Resources {
		if s[r].Request == 0 {
			s[r].Request = defaults[r].Request
		}
		if s[r].Limit == 0 {
			s[r].Limit = defaults[r].Limit
		}
	}
	return s
}

// Admitted returns a declared size as a webhook would see it, with the API server's defaults filled in.
func (l *LimitRanges) Admitted(declared size.Size) size.Size {
	return fill(declared.Defaulted(), l.Defaults)
}

// Complete is Admitted for a container as it is written, where a request of 0 takes no default.
func (l *LimitRanges) Complete(requirements corev1.ResourceRequirements) size.Size {
	admitted := l.Admitted(size.FromRequirements(requirements))
	for _, r := range size.Resources {
		if request, written := requirements.Requests[r.Name()]; written && request.IsZero() {
			admitted[r].Request = 0
		}
	}
	return admitted
}

func (g Range) meetsMin(p size.Pair) bool {
	return g.Min == 0 || (p.Request >= g.Min && (p.Limit == 0 || p.Limit >= g.Min))
}

func (g Range) meetsMax(p size.Pair) bool {
	return g.Max == 0 || (p.Limit != 0 && p.Limit <= g.Max && p.Request <= g.Max)
}

// meetsRatio repeats the API server's floating-point arithmetic, so that both round alike.
func (g Range) meetsRatio(p size.Pair) bool {
	return g.MilliRatio == 0 || (p.Request != 0 && p.Limit != 0 && float64(p.Limit)/float64(p.Request)*1000 <= float64(g.MilliRatio))
}

func (g Range) refusal(r size.Resource, p size.Pair, scope string) reason.Reason {
	switch {
	case !g.meetsMin(p):
		return reason.New(LimitRange, "A LimitRange wants at least %s of %s per %s, and %s is less.", r.Text(g.Min), r, scope, r.PairText(p))
	case !g.meetsMax(p):
		return reason.New(LimitRange, "A LimitRange wants a %s limit of at most %s per %s, which rules out %s.", r, r.Text(g.Max), scope, r.PairText(p))
	case !g.meetsRatio(p):
		return reason.New(LimitRange, "A LimitRange wants a %s limit of at most %g times the request per %s, which rules out %s.",
			r, float64(g.MilliRatio)/1000, scope, r.PairText(p))
	default:
		return reason.Reason{}
	}
}

// Clamp returns the nearest size that the range allows, and why it differs.
func (g Range) Clamp(r size.Resource, p size.Pair) (size.Pair, reason.Reason) {
	why := g.refusal(r, p, "container")
	if why.IsZero() {
		return p, why
	}
	return g.clamp(r, p), why
}

func (g Range) clamp(r size.Resource, p size.Pair) size.Pair {
	p.Request = max(p.Request, g.Min)
	if p.Limit == 0 {
		return p
	}
	p.Limit = max(p.Limit, p.Request)
	if g.Max != 0 {
		p.Limit = min(p.Limit, g.Max)
	}
	if !g.meetsRatio(p) {
		p.Request = r.Ceil(math.Ceil(float64(p.Limit) * 1000 / float64(g.MilliRatio)))
		if !g.meetsRatio(p) {
			p.Request += r.Unit()
		}
	}
	p.Request = min(p.Request, p.Limit)
	return p
}

func adjustForLimitRanges(pod *Pod, constraints *Constraints) {
	ranges := &constraints.LimitRanges
	for _, r := range size.Resources {
		for i := range pod.Containers {
			c := &pod.Containers[i]
			// The API server checks untouched containers too. They may grow to pass, but no limit is lowered unasked.
			if to, why := ranges.Container[r].Clamp(r, c.To[r]); !to.LimitBelow(c.To[r]) || !to.LimitBelow(c.From[r]) || c.From[r].Limit == 0 {
				pod.Set(c, r, to, why)
			}
		}
		whole := ranges.Pod[r]
		if whole == (Range{}) {
			continue
		}
		for _, rule := range []struct {
			direction Direction
			holds     func(size.Pair) bool
		}{{Decreases, whole.meetsMin}, {Increases, whole.meetsMax}, {Increases | Decreases, whole.meetsRatio}} {
			pod.Retreat(r, rule.direction, whole.refusal(r, pod.limitRangeTotal(r), "pod"), func() bool { return rule.holds(pod.limitRangeTotal(r)) })
		}
	}
}

// limitRangeTotal is the pod's total as a LimitRange counts it, without overhead.
func (p *Pod) limitRangeTotal(r size.Resource) size.Pair {
	return size.Pair{Request: p.total(After, size.Size.Requests)[r], Limit: p.total(After, size.Size.Limits)[r]}
}

// checkLimitRanges looks at every container, because the API server checks untouched ones too.
func checkLimitRanges(pod *Pod, constraints *Constraints, r size.Resource) reason.Reason {
	ranges := &constraints.LimitRanges
	if *ranges == (LimitRanges{}) {
		return reason.Reason{}
	}
	check := func(p size.Pair) reason.Reason {
		defaults := ranges.Defaults[r]
		if pod.InPlace && ((p.Limit == 0 && defaults.Limit != 0) || (p.Request == 0 && defaults.Request != 0)) {
			return reason.New(LimitRangeDefault, "The pod is older than its namespace's LimitRange, and a resize would give it the default %s of %s; "+
				"it gets its size when it is replaced.", r, r.PairText(defaults))
		}
		return ranges.Container[r].refusal(r, p, "container")
	}
	for i := range pod.Containers {
		if why := check(pod.Containers[i].To[r]); !why.IsZero() {
			return why
		}
	}
	for _, init := range pod.Inits {
		if why := check(init.Size[r]); !why.IsZero() {
			return why
		}
	}
	return ranges.Pod[r].refusal(r, pod.limitRangeTotal(r), "pod")
}
