// Package size holds CPU and memory amounts as plain integers, which are cheap
// to copy and compare, and converts them to and from Kubernetes quantities.
package size

import (
	"math"

	corev1 "k8s.io/api/core/v1"
)

// Resource is CPU, counted in millicores, or Memory, counted in bytes.
type Resource int

// The resources that can be resized.
const (
	CPU Resource = iota
	Memory
)

// Resources lists every Resource, for ranging.
var Resources = [...]Resource{CPU, Memory}

// Multiples of the base units.
const (
	Core int64 = 1000
	Ki   int64 = 1 << 10
	Mi   int64 = 1 << 20
	Gi   int64 = 1 << 30
)

// Ceiling is far above any real amount, and low enough that sums and small
// multiples of it cannot overflow.
const Ceiling int64 = 1 << 52

// Name is the resource's name in the Kubernetes API.
func (r Resource) Name() corev1.ResourceName {
	if r == CPU {
		return corev1.ResourceCPU
	}
	return corev1.ResourceMemory
}

// String is the resource's name in a sentence.
func (r Resource) String() string {
	if r == CPU {
		return "CPU"
	}
	return "memory"
}

// Unit is the smallest step in which sizes are written: 1m or 1Mi.
func (r Resource) Unit() int64 {
	if r == CPU {
		return 1
	}
	return Mi
}

// Ceil rounds an amount up to a whole Unit.
func (r Resource) Ceil(amount float64) int64 { return RoundUp(amount, r.Unit()) }

// Floor rounds an amount down to a whole Unit.
func (r Resource) Floor(amount int64) int64 { return amount - amount%r.Unit() }

// RoundUp rounds an amount up to a multiple of step. It forgives the error of
// floating point, so that 100 x 1.1 is 110 and not 111.
func RoundUp(amount float64, step int64) int64 {
	if !(amount > 0) {
		return 0
	}
	steps := min(amount, float64(Ceiling)) / float64(step)
	return int64(math.Ceil(steps*(1-1e-12))) * step
}

// Amounts is one amount for each Resource. Zero means not set.
type Amounts [len(Resources)]int64

// Plus adds two Amounts.
func (a Amounts) Plus(b Amounts) Amounts { return Amounts{a[CPU] + b[CPU], a[Memory] + b[Memory]} }

// Minus subtracts b from a.
func (a Amounts) Minus(b Amounts) Amounts { return Amounts{a[CPU] - b[CPU], a[Memory] - b[Memory]} }

// Max is the larger of a and b for each resource.
func (a Amounts) Max(b Amounts) Amounts {
	return Amounts{max(a[CPU], b[CPU]), max(a[Memory], b[Memory])}
}

// Times multiplies both amounts.
func (a Amounts) Times(n int64) Amounts { return Amounts{a[CPU] * n, a[Memory] * n} }

// Usage is one measurement for each Resource. It is fractional because an idle
// container uses less than a millicore.
type Usage [len(Resources)]float64

// Pair is the request and the limit of one resource. Zero means not set.
type Pair struct {
	Request int64 `json:"request,omitempty"`
	Limit   int64 `json:"limit,omitempty"`
}

// IsZero reports whether neither value is set.
func (p Pair) IsZero() bool { return p == Pair{} }

// Defaulted gives a missing request the limit's value, as the API server does.
func (p Pair) Defaulted() Pair {
	if p.Request == 0 {
		p.Request = p.Limit
	}
	return p
}

// LimitBelow reports whether p's limit is tighter than other's. No limit is the loosest.
func (p Pair) LimitBelow(other Pair) bool {
	return p.Limit != 0 && (other.Limit == 0 || p.Limit < other.Limit)
}

// Below reports whether p gives less than other, in its request or its limit.
func (p Pair) Below(other Pair) bool { return p.Request < other.Request || p.LimitBelow(other) }

// AtLeast returns p with every value that is below other's raised to it.
func (p Pair) AtLeast(other Pair) Pair {
	if p.LimitBelow(other) {
		p.Limit = other.Limit
	}
	p.Request = max(p.Request, other.Request)
	return p
}

// Size is a container's requests and limits, by Resource.
type Size [len(Resources)]Pair

// Requests returns the request of each resource.
func (s Size) Requests() Amounts { return Amounts{s[CPU].Request, s[Memory].Request} }

// Limits returns the limit of each resource.
func (s Size) Limits() Amounts { return Amounts{s[CPU].Limit, s[Memory].Limit} }

// Defaulted gives each missing request its limit's value, as the API server does.
func (s Size) Defaulted() Size { return Size{s[CPU].Defaulted(), s[Memory].Defaulted()} }

// IsZero reports whether nothing is set.
func (s Size) IsZero() bool { return s == Size{} }

// Guaranteed reports whether the size meets the Guaranteed QoS class's rule.
func (s Size) Guaranteed() bool {
	for _, p := range s {
		if p.Limit == 0 || p.Request != p.Limit {
			return false
		}
	}
	return true
}

// Scaled is Times for a count that need not be whole, such as a Job's mean number of pods.
func (a Amounts) Scaled(factor float64) Amounts {
	return Amounts{int64(math.Round(float64(a[CPU]) * factor)), int64(math.Round(float64(a[Memory]) * factor))}
}
