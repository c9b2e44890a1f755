package sizeclass

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/api/resource"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Validate returns the first contradiction in a class, or nil. It covers the CRD's rules too, for classes read from files.
func Validate(class *v1alpha1.SizeClass) error {
	spec := &class.Spec
	if err := class.Faults.Under("spec"); err != nil {
		return err
	}
	if err := validateAmounts(spec); err != nil {
		return err
	}
	rules := ordinaryRules(class)
	switch {
	case spec.Requests != "" && spec.Requests != v1alpha1.RequestsAsDeclared && !rules.fromLimits:
		return fmt.Errorf("requests is %q; it must be %s or %s", spec.Requests, v1alpha1.RequestsAsDeclared, v1alpha1.RequestsFromLimits)
	case rules.fromLimits && rules.EqualLimits:
		return errors.New("requests: FromLimits needs bursting, since it sets requests below their limits")
	case rules.MaxMemoryPerCPU > 0 && rules.MinMemoryPerCPU > rules.MaxMemoryPerCPU:
		return fmt.Errorf("no pod could satisfy it: memoryPerCPU.min %s is above memoryPerCPU.max %s", spec.MemoryPerCPU.Min, spec.MemoryPerCPU.Max)
	case spec.Accelerators != nil && (spec.Accelerators.Resource == "" || spec.Accelerators.NodeSelectorKey == ""):
		return errors.New("accelerators needs a resource and a nodeSelectorKey")
	}
	architectures := []string{""}
	for _, architecture := range spec.Architectures {
		architectures = append(architectures, architecture.Name)
	}
	for _, architecture := range architectures {
		for _, kind := range podKinds {
			kind.architecture = architecture
			rules, _ := resolve(class, kind.traits)
			if err := rules.satisfiable(kind.name); err != nil {
				return err
			}
		}
	}
	return nil
}

var podKinds = []struct {
	name string
	traits
}{{"pod", traits{}}, {"DaemonSet pod", traits{daemonSet: true}}, {"separated pod", traits{separated: true}}}

// Smallest is the total of the smallest ordinary pod that a valid class admits.
func Smallest(class *v1alpha1.SizeClass) size.Amounts {
	rules := ordinaryRules(class)
	smallest, _ := rules.Settle(size.Amounts{}, size.Amounts{})
	return smallest
}

func (r *Rules) satisfiable(kind string) error {
	smallest, _ := r.Settle(size.Amounts{}, size.Amounts{})
	defaulted, _ := r.Settle(r.Defaults, size.Amounts{})
	for _, resource := range size.Resources {
		most := r.Max[resource]
		if most == 0 || smallest[resource] <= most {
			continue
		}
		cause := "the minimum"
		if r.Min[resource] <= most {
			cause = "the minimum, with memoryPerCPU and the CPU step,"
		}
		return fmt.Errorf("no %s%s could satisfy it: %s calls for %s of %s, and the maximum is %s",
			kind, r.maxFor, cause, Exact(resource, smallest[resource]), resource, Exact(resource, most))
	}
	for _, resource := range size.Resources {
		if most := r.Max[resource]; most > 0 && defaulted[resource] > most {
			return fmt.Errorf("no %s%s with the defaults could satisfy it: they call for %s of %s, and the maximum is %s",
				kind, r.maxFor, Exact(resource, defaulted[resource]), resource, Exact(resource, most))
		}
	}
	if least := max(r.storage.min, r.storage.fallback); r.storage.max > 0 && least > r.storage.max {
		return fmt.Errorf("no %s with the defaults could satisfy it: it gets %s of ephemeral storage, and the maximum is %s",
			kind, Exact(size.Memory, least), Exact(size.Memory, r.storage.max))
	}
	return nil
}

// amountCheck keeps the first amount at fault.
type amountCheck struct{ err error }

// bound checks an amount for which zero would be no rule, though it reads as the tightest.
func (c *amountCheck) bound(r size.Resource, path, field string, q *resource.Quantity) {
	if c.err == nil && q != nil && q.IsZero() {
		c.err = fmt.Errorf("%s.%s is zero, which no pod could satisfy; leave it out to have no such rule", path, field)
	}
	c.amount(r, path, field, q)
}

func (c *amountCheck) amount(r size.Resource, path, field string, q *resource.Quantity) {
	if c.err != nil || q == nil {
		return
	}
	switch amount := r.Amount(q); {
	case q.Sign() < 0:
		c.err = fmt.Errorf("%s.%s is negative", path, field)
	case amount >= size.Ceiling:
		c.err = fmt.Errorf("%s.%s is larger than any machine", path, field)
	case r == size.Memory && amount > 0 && amount < size.Mi:
		c.err = fmt.Errorf("%s.%s is %s, which means %s; write it with a unit, such as 512Mi or 4Gi", path, field, q, bytesInWords(*q))
	}
}

func (c *amountCheck) amounts(path string, a v1alpha1.Amounts) {
	c.amount(size.CPU, path, "cpu", a.CPU)
	c.amount(size.Memory, path, "memory", a.Memory)
}

func (c *amountCheck) bounds(path string, a v1alpha1.Amounts) {
	c.bound(size.CPU, path, "cpu", a.CPU)
	c.bound(size.Memory, path, "memory", a.Memory)
}

func validateAmounts(spec *v1alpha1.SizeClassSpec) error {
	var c amountCheck
	c.amounts("defaults", spec.Defaults)
	c.amounts("min", spec.Min)
	c.bounds("max", spec.Max)
	c.amount(size.Memory, "memoryPerCPU", "min", spec.MemoryPerCPU.Min)
	c.bound(size.Memory, "memoryPerCPU", "max", spec.MemoryPerCPU.Max)
	c.amounts("withoutBursting.min", spec.WithoutBursting.Min)
	c.bound(size.CPU, "withoutBursting", "cpuStep", spec.WithoutBursting.CPUStep)
	c.amounts("separated.defaults", spec.Separated.Defaults)
	c.amounts("separated.min", spec.Separated.Min)
	for _, architecture := range spec.Architectures {
		c.bounds("architectures[].max", architecture.Max)
	}
	if rules := spec.DaemonSets; rules != nil {
		c.amounts("daemonSets.defaults", rules.Defaults)
		c.amounts("daemonSets.min", rules.Min)
		c.amounts("daemonSets.minWithoutBursting", rules.MinWithoutBursting)
		c.amount(size.Memory, "daemonSets", "defaultEphemeralStorage", rules.DefaultEphemeralStorage)
	}
	if rules := spec.EphemeralStorage; rules != nil {
		c.amount(size.Memory, "ephemeralStorage", "default", rules.Default)
		c.amount(size.Memory, "ephemeralStorage", "min", rules.Min)
		c.bound(size.Memory, "ephemeralStorage", "max", rules.Max)
	}
	if rules := spec.Accelerators; rules != nil {
		c.bound(size.Memory, "accelerators", "maxEphemeralStorage", rules.MaxEphemeralStorage)
		for _, shape := range rules.Shapes {
			c.bounds("accelerators.shapes[].max", shape.Max)
			c.bound(size.Memory, "accelerators.shapes[]", "maxEphemeralStorage", shape.MaxEphemeralStorage)
		}
	}
	return c.err
}
