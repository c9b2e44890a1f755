// Package ratio expands flat sizes by allocation ratios: people state the limit, and request = limit / ratio.
// The Helm library chart does the same arithmetic, and test/libchart holds both to one table of vectors.
package ratio

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"trimtab.dev/trimtab/api/v1alpha1"
)

// Ratio is a limit over its request, in thousandths.
type Ratio int64

const (
	// One makes the request equal the limit.
	One     Ratio = 1000
	largest       = 1000 * One
)

// Ratios holds the ratio of each resource that can be oversubscribed. One that is zero counts as One.
type Ratios struct {
	CPU, Memory, EphemeralStorage Ratio
}

// Defaults returns the ratios that apply where Settings names none.
func Defaults() Ratios { return Ratios{CPU: 10 * One, Memory: One, EphemeralStorage: 40 * One} }

// FromSettings reads the ratios, with defaults for those that are absent. The settings may be nil.
// The API server refuses a ratio out of range; here it counts as absent.
func FromSettings(settings *v1alpha1.Settings) Ratios {
	if settings == nil {
		return Defaults()
	}
	ratios, _ := FromAPI(settings.Spec.AllocationRatios)
	return ratios
}

// FromAPI reads ratios that no API server has checked. With an error, the ratio at fault keeps its default.
func FromAPI(spec v1alpha1.AllocationRatios) (Ratios, error) {
	ratios := Defaults()
	var fault error
	read := func(field string, target *Ratio, q *resource.Quantity) {
		if q == nil {
			return
		}
		r, err := fromQuantity(*q)
		if err != nil {
			fault = fmt.Errorf("allocationRatios.%s: %w", field, err)
			return
		}
		*target = r
	}
	read("cpu", &ratios.CPU, spec.CPU)
	read("memory", &ratios.Memory, spec.Memory)
	read("ephemeralStorage", &ratios.EphemeralStorage, spec.EphemeralStorage)
	return ratios, fault
}

var ratioShape = regexp.MustCompile(`^-?[0-9]{1,12}(\.[0-9]{1,12})?[mk]?$`)

// Parse reads a ratio such as 10 or 1.5.
func Parse(text string) (Ratio, error) {
	text = strings.TrimSpace(text)
	if !ratioShape.MatchString(text) {
		return 0, fmt.Errorf("%q is not a ratio; write a number such as 10 or 1.5", text)
	}
	q, err := resource.ParseQuantity(text)
	if err != nil {
		return 0, fmt.Errorf("%q is not a ratio: %w", text, err)
	}
	return fromQuantity(q)
}

func fromQuantity(q resource.Quantity) (Ratio, error) {
	if value := q.AsApproximateFloat64(); value < One.float() || value > largest.float() {
		return 0, fmt.Errorf("a ratio must be from 1 to 1000, since request = limit / ratio; this one is %g", value)
	}
	return Ratio(q.MilliValue()), nil
}

func (r Ratio) float() float64 { return float64(r) / float64(One) }

func (r Ratio) String() string { return strconv.FormatFloat(r.float(), 'f', -1, 64) }

// Of returns the ratio of a resource. Any other than the three has One.
func (r Ratios) Of(name corev1.ResourceName) Ratio {
	switch name {
	case corev1.ResourceCPU:
		return max(r.CPU, One)
	case corev1.ResourceMemory:
		return max(r.Memory, One)
	case corev1.ResourceEphemeralStorage:
		return max(r.EphemeralStorage, One)
	default:
		return One
	}
}

// Request divides a limit in millicores or bytes, at most size.Ceiling, by its ratio. CPU rounds up,
// since Kubernetes takes no fraction of a millicore; the others round down, though never to zero.
func (r Ratios) Request(name corev1.ResourceName, limit int64) int64 {
	scaled, ratio := limit*int64(One), int64(r.Of(name))
	if name == corev1.ResourceCPU {
		return (scaled + ratio - 1) / ratio
	}
	return max(scaled/ratio, min(limit, 1))
}
