package size

import "trimtab.dev/trimtab/api/v1alpha1"

// FromAmounts reads the API's form of Amounts.
func FromAmounts(a v1alpha1.Amounts) Amounts {
	return Amounts{CPU.Amount(a.CPU), Memory.Amount(a.Memory)}
}

// API returns the API's form of a.
func (a Amounts) API() v1alpha1.Amounts {
	return v1alpha1.Amounts{CPU: CPU.Optional(a[CPU]), Memory: Memory.Optional(a[Memory])}
}

// FromValues reads the API's form of a Pair.
func (r Resource) FromValues(v v1alpha1.Values) Pair {
	return Pair{Request: r.Amount(v.Request), Limit: r.Amount(v.Limit)}
}

// Values returns the API's form of a Pair.
func (r Resource) Values(p Pair) v1alpha1.Values {
	return v1alpha1.Values{Request: r.Optional(p.Request), Limit: r.Optional(p.Limit)}
}

// Status picks the resource's part of a container's status.
func (r Resource) Status(c *v1alpha1.ContainerStatus) *v1alpha1.ResourceStatus {
	if r == CPU {
		return &c.CPU
	}
	return &c.Memory
}

// Spec picks the resource's part of what an owner set for a container.
func (r Resource) Spec(c *v1alpha1.ContainerSpec) *v1alpha1.OwnerValues {
	if r == CPU {
		return &c.CPU
	}
	return &c.Memory
}
