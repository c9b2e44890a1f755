package quota

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Dimension is one of the four sums that a quota can cap. A size.Size holds an amount for each.
type Dimension struct {
	Resource size.Resource
	Limit    bool
}

// Dimensions lists every Dimension, for ranging.
var Dimensions = [...]Dimension{{size.CPU, false}, {size.CPU, true}, {size.Memory, false}, {size.Memory, true}}

// Key is the dimension's name in a ResourceQuota, such as requests.cpu.
func (d Dimension) Key() corev1.ResourceName {
	if d.Limit {
		return "limits." + d.Resource.Name()
	}
	return "requests." + d.Resource.Name()
}

// String is the dimension's name in a sentence, such as "CPU requests".
func (d Dimension) String() string {
	if d.Limit {
		return d.Resource.String() + " limits"
	}
	return d.Resource.String() + " requests"
}

// Of picks the dimension's amount.
func (d Dimension) Of(s size.Size) int64 { return *d.In(&s) }

// In points at the dimension's amount.
func (d Dimension) In(s *size.Size) *int64 {
	if d.Limit {
		return &s[d.Resource].Limit
	}
	return &s[d.Resource].Request
}

// Field points at the dimension's amount in the API's form.
func (d Dimension) Field(a *v1alpha1.QuotaAmounts) *resource.Quantity {
	switch d {
	case Dimension{size.CPU, false}:
		return &a.CPURequest
	case Dimension{size.CPU, true}:
		return &a.CPULimit
	case Dimension{size.Memory, false}:
		return &a.MemoryRequest
	default:
		return &a.MemoryLimit
	}
}

// FromAmounts reads the API's form of four amounts.
func FromAmounts(a v1alpha1.QuotaAmounts) size.Size {
	return each(func(d Dimension) int64 { return d.Resource.Amount(d.Field(&a)) })
}

// Amounts returns the API's form of four amounts.
func Amounts(s size.Size) *v1alpha1.QuotaAmounts {
	var a v1alpha1.QuotaAmounts
	for _, d := range Dimensions {
		*d.Field(&a) = d.Resource.Quantity(d.Of(s))
	}
	return &a
}

// FromList reads four amounts from a ResourceQuota's list, and reports whether it has them all.
func FromList(list corev1.ResourceList) (s size.Size, complete bool) {
	complete = true
	for _, d := range Dimensions {
		q, found := list[d.Key()]
		*d.In(&s), complete = d.Resource.Amount(&q), complete && found
	}
	return s, complete
}

// List returns four amounts as a ResourceQuota's list.
func List(s size.Size) corev1.ResourceList {
	list := corev1.ResourceList{}
	for _, d := range Dimensions {
		list[d.Key()] = d.Resource.Quantity(d.Of(s))
	}
	return list
}

// Sum adds two costs. It stops at size.Ceiling, so that no count of pods overflows.
func Sum(a, b size.Size) size.Size {
	return each(func(d Dimension) int64 { return min(d.Of(a)+d.Of(b), size.Ceiling) })
}

// Times is the cost of n pods. It stops at size.Ceiling.
func Times(cost size.Size, n int) size.Size {
	if n <= 0 {
		return size.Size{}
	}
	return each(func(d Dimension) int64 {
		if d.Of(cost) > size.Ceiling/int64(n) {
			return size.Ceiling
		}
		return d.Of(cost) * int64(n)
	})
}

// Max is the larger of two costs in each dimension.
func Max(a, b size.Size) size.Size {
	return each(func(d Dimension) int64 { return max(d.Of(a), d.Of(b)) })
}

// Min is the smaller of two costs in each dimension.
func Min(a, b size.Size) size.Size {
	return each(func(d Dimension) int64 { return min(d.Of(a), d.Of(b)) })
}

// Excess is how far a is above b in each dimension, or zero.
func Excess(a, b size.Size) size.Size {
	return each(func(d Dimension) int64 { return max(d.Of(a)-d.Of(b), 0) })
}

func each(amount func(Dimension) int64) (s size.Size) {
	for _, d := range Dimensions {
		*d.In(&s) = amount(d)
	}
	return s
}
