package sizeclass

import (
	"math/bits"
	"strconv"

	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Raise is one step by which a pod's total grew.
type Raise struct {
	Resource size.Resource
	Reason   reason.Reason
}

// Settle returns the least requests of one container, no lower than it has, with which the pod's total meets
// the minimums, the ratio and the CPU step. Others is what the pod's other running containers request.
func (r *Rules) Settle(requests, others size.Amounts) (size.Amounts, []Raise) {
	s := settling{Rules: r, requests: requests, others: others}
	for _, resource := range size.Resources {
		if least := r.Min[resource]; s.total(resource) < least {
			s.raise(resource, least, ClassMinimum, "the pod's %[1]s is raised from %[2]s to %[3]s, the minimum of size class %[4]s%[5]s", r.minFor)
		}
	}
	// More CPU can call for more memory, but that memory, being within 1Mi of the ratio, never calls for more CPU.
	s.raiseCPUToRatio()
	if cpu := s.total(size.CPU); r.CPUStep > 0 && cpu%r.CPUStep != 0 {
		s.raise(size.CPU, cpu+r.CPUStep-cpu%r.CPUStep, ClassCPUStep,
			"the pod's %[1]s is rounded up from %[2]s to %[3]s: without bursting, size class %[4]s has steps of %[5]s", Exact(size.CPU, r.CPUStep))
	}
	s.raiseMemoryToRatio()
	return s.requests, s.raises
}

type settling struct {
	*Rules
	requests, others size.Amounts
	raises           []Raise
}

func (s *settling) total(r size.Resource) int64 { return s.requests[r] + s.others[r] }

// raise brings the total to a target. The format takes the resource, the total before and after, the class and the detail.
func (s *settling) raise(r size.Resource, target int64, code reason.Code, format string, detail any) {
	before := s.total(r)
	s.requests[r] = r.Floor(target - s.others[r] + r.Unit() - 1)
	s.raises = append(s.raises, Raise{r, reason.New(code, format, r, Exact(r, before), Exact(r, s.total(r)), s.Class, detail)})
}

// raiseCPUToRatio and raiseMemoryToRatio forgive less than one unit, or an exact ratio would never settle.
func (s *settling) raiseCPUToRatio() {
	if s.MaxMemoryPerCPU == 0 {
		return
	}
	cpu, memory := s.total(size.CPU), s.total(size.Memory)
	if scaleDown(memory, size.Core, s.MaxMemoryPerCPU) <= cpu || memory-scaleUp(cpu, s.MaxMemoryPerCPU, size.Core) < size.Mi {
		return
	}
	s.raise(size.CPU, scaleUp(memory, size.Core, s.MaxMemoryPerCPU), ClassRatio,
		"the pod's %[1]s is raised from %[2]s to %[3]s: size class %[4]s allows at most %[5]s of memory per CPU", Exact(size.Memory, s.MaxMemoryPerCPU))
}

func (s *settling) raiseMemoryToRatio() {
	cpu := s.total(size.CPU)
	if scaleDown(cpu, s.MinMemoryPerCPU, size.Core)-s.total(size.Memory) < size.Mi {
		return
	}
	s.raise(size.Memory, scaleUp(cpu, s.MinMemoryPerCPU, size.Core), ClassRatio,
		"the pod's %[1]s is raised from %[2]s to %[3]s: size class %[4]s needs at least %[5]s of memory per CPU", Exact(size.Memory, s.MinMemoryPerCPU))
}

// defaultBeside is the default of one resource, moved into the ratio's range beside an amount of the other, and rounded toward the inside.
func (r *Rules) defaultBeside(resource size.Resource, other int64) int64 {
	amount := r.Defaults[resource]
	if amount == 0 || other == 0 {
		return amount
	}
	least, most := int64(0), size.Ceiling
	if resource == size.Memory {
		least = scaleUp(other, r.MinMemoryPerCPU, size.Core)
		if r.MaxMemoryPerCPU > 0 {
			most = scaleDown(other, r.MaxMemoryPerCPU, size.Core)
		}
	} else {
		if r.MaxMemoryPerCPU > 0 {
			least = scaleUp(other, size.Core, r.MaxMemoryPerCPU)
		}
		if r.MinMemoryPerCPU > 0 {
			most = scaleDown(other, size.Core, r.MinMemoryPerCPU)
		}
	}
	switch {
	case amount < least:
		return resource.Floor(least + resource.Unit() - 1)
	case amount > most:
		return max(resource.Floor(most), resource.Unit())
	default:
		return amount
	}
}

// Exceeds returns the refusal of a total that is above a maximum, or no reason.
func (r *Rules) Exceeds(total size.Amounts) reason.Reason {
	for _, resource := range size.Resources {
		if most := r.Max[resource]; most > 0 && total[resource] > most {
			return r.aboveMaximum(resource.String(), Exact(resource, total[resource]), Exact(resource, most), r.maxFor)
		}
	}
	return reason.Reason{}
}

// ExceedsAfter is Exceeds for a change: a total that was above a maximum may stay there or fall.
func (r *Rules) ExceedsAfter(before, after size.Amounts) reason.Reason {
	for _, resource := range size.Resources {
		if after[resource] <= before[resource] {
			after[resource] = 0
		}
	}
	return r.Exceeds(after)
}

func (r *Rules) aboveMaximum(resource string, total, most ExactText, special string) reason.Reason {
	return reason.New(AboveClassMaximum, "the pod's %s request of %s is above the maximum of %s in size class %s%s", resource, total, most, r.Class, special)
}

// scale returns a * b / c, which stops at size.Ceiling, and whether the division left a remainder.
func scale(a, b, c int64) (quotient int64, inexact bool) {
	high, low := bits.Mul64(uint64(a), uint64(b)) //nolint:gosec // Amounts are never negative.
	divisor := uint64(c)                          //nolint:gosec // Likewise.
	if high >= divisor {
		return size.Ceiling, false
	}
	whole, remainder := bits.Div64(high, low, divisor)
	if whole >= uint64(size.Ceiling) {
		return size.Ceiling, false
	}
	return int64(whole), remainder != 0
}

func scaleDown(a, b, c int64) int64 {
	quotient, _ := scale(a, b, c)
	return quotient
}

func scaleUp(a, b, c int64) int64 {
	quotient, inexact := scale(a, b, c)
	if inexact {
		quotient++
	}
	return quotient
}

// ExactText is an amount that prints with nothing rounded away, so that a value and the bound it passes never look alike.
type ExactText struct {
	resource size.Resource
	amount   int64
}

// Exact wraps an amount for printing.
func Exact(r size.Resource, amount int64) ExactText { return ExactText{r, amount} }

func (t ExactText) String() string {
	if t.resource == size.Memory && t.amount%(size.Gi/2) == 0 && t.amount > size.Gi && t.amount < 1024*size.Gi {
		return t.resource.Text(t.amount).String()
	}
	if t.resource == size.Memory && t.amount == 1 {
		return "1 byte"
	}
	if t.resource == size.Memory && t.amount%size.Ki != 0 && t.amount%1000 != 0 {
		return strconv.FormatInt(t.amount, 10) + " bytes"
	}
	q := t.resource.Quantity(t.amount)
	return q.String()
}
