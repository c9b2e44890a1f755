package size

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Amount converts a quantity, rounding up. Nil and negative values are zero.
func (r Resource) Amount(q *resource.Quantity) int64 {
	if q == nil || q.Sign() <= 0 {
		return 0
	}
	scale := resource.Scale(0)
	if r == CPU {
		scale = resource.Milli
	}
	if q.AsApproximateFloat64()*math.Pow10(-int(scale)) >= float64(Ceiling) {
		return Ceiling
	}
	return q.ScaledValue(scale)
}

// Quantity converts an amount, exactly.
func (r Resource) Quantity(amount int64) resource.Quantity {
	switch {
	case r == CPU:
		return *resource.NewMilliQuantity(amount, resource.DecimalSI)
	case (amount%Mi != 0 && amount%1e6 == 0) || amount%Ki != 0: // As the API server would spell it.
		return *resource.NewQuantity(amount, resource.DecimalSI)
	default:
		return *resource.NewQuantity(amount, resource.BinarySI)
	}
}

// Optional converts an amount for an optional API field: zero is nil.
func (r Resource) Optional(amount int64) *resource.Quantity {
	if amount == 0 {
		return nil
	}
	q := r.Quantity(amount)
	return &q
}

// FromList reads CPU and memory from a resource list.
func FromList(list corev1.ResourceList) Amounts {
	var amounts Amounts
	for _, r := range Resources {
		if q, ok := list[r.Name()]; ok {
			amounts[r] = r.Amount(&q)
		}
	}
	return amounts
}

// FromRequirements reads a container's size.
func FromRequirements(requirements corev1.ResourceRequirements) Size {
	requests, limits := FromList(requirements.Requests), FromList(requirements.Limits)
	return Size{{requests[CPU], limits[CPU]}, {requests[Memory], limits[Memory]}}
}

// Effective reads a container's size as the API server completes it. A missing request gets its limit's value,
// but one that is written as 0 stays: such a container is Burstable, and reserves nothing.
func Effective(requirements corev1.ResourceRequirements) Size {
	s := FromRequirements(requirements)
	for _, r := range Resources {
		if _, written := requirements.Requests[r.Name()]; !written {
			s[r] = s[r].Defaulted()
		}
	}
	return s
}

// Requirements is the inverse of Effective.
func (s Size) Requirements() (requirements corev1.ResourceRequirements) {
	s.WriteTo(&requirements)
	for _, r := range Resources {
		if s[r].Request == 0 && s[r].Limit != 0 {
			if requirements.Requests == nil {
				requirements.Requests = corev1.ResourceList{}
			}
			requirements.Requests[r.Name()] = r.Quantity(0)
		}
	}
	return requirements
}

// WriteTo sets the values of s that are set and differ, and leaves the rest as they are spelled.
func (s Size) WriteTo(requirements *corev1.ResourceRequirements) {
	write := func(list *corev1.ResourceList, amounts Amounts) {
		present := FromList(*list)
		for _, r := range Resources {
			if amounts[r] == 0 || amounts[r] == present[r] {
				continue
			}
			if *list == nil {
				*list = corev1.ResourceList{}
			}
			(*list)[r.Name()] = r.Quantity(amounts[r])
		}
	}
	write(&requirements.Requests, s.Requests())
	write(&requirements.Limits, s.Limits())
	for _, r := range Resources {
		request := requirements.Requests[r.Name()]
		switch limit, written := requirements.Limits[r.Name()]; {
		case !written || request.Cmp(limit) <= 0:
		case limit.IsZero(): // The API server takes it for none, yet refuses a request above it.
			delete(requirements.Limits, r.Name())
		case r.Amount(&request) == r.Amount(&limit): // The limit ends in a fraction of a byte, as 1.2Gi does.
			requirements.Requests[r.Name()] = limit.DeepCopy()
		}
	}
}

// Text is an amount that prints for people: 250m, 2, 512Mi, 1.5Gi.
type Text struct {
	Resource Resource
	Amount   float64
}

// Text wraps an amount for printing.
func (r Resource) Text(amount int64) Text { return Text{r, float64(amount)} }

// UsageText wraps a measurement for printing.
func (r Resource) UsageText(usage float64) Text { return Text{r, usage} }

func (t Text) String() string {
	amount := math.Abs(t.Amount)
	switch {
	case amount == 0:
		return "0"
	case t.Resource == CPU && amount < 1:
		return decimal(t.Amount, 1) + "m"
	case t.Resource == CPU && (amount >= 10000 || math.Mod(math.Round(amount), 1000) == 0):
		return decimal(t.Amount/1000, 3)
	case t.Resource == CPU:
		return decimal(t.Amount, 0) + "m"
	case amount >= float64(10*Gi) || (amount >= float64(Gi) && math.Mod(amount, float64(Gi/2)) == 0):
		return decimal(t.Amount/float64(Gi), 2) + "Gi"
	case amount >= float64(Mi):
		return decimal(t.Amount/float64(Mi), 0) + "Mi"
	case amount >= float64(Ki):
		return decimal(t.Amount/float64(Ki), 0) + "Ki"
	default:
		return decimal(t.Amount, 0)
	}
}

func decimal(value float64, places int) string {
	text := strconv.FormatFloat(value, 'f', places, 64)
	if places == 0 {
		return text
	}
	return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
}

// PairText is a Pair that prints for people: "250m", "250m (limit 1)" or "none".
type PairText struct {
	Resource Resource
	Pair     Pair
}

// PairText wraps a request and its limit for printing.
func (r Resource) PairText(p Pair) PairText { return PairText{r, p} }

func (t PairText) String() string {
	request := "none"
	if t.Pair.Request != 0 {
		request = t.Resource.Text(t.Pair.Request).String()
	}
	if t.Pair.Limit == 0 {
		return request
	}
	return fmt.Sprintf("%s (limit %s)", request, t.Resource.Text(t.Pair.Limit))
}

func (s Size) String() string {
	return fmt.Sprintf("CPU %s, memory %s", CPU.PairText(s[CPU]), Memory.PairText(s[Memory]))
}
