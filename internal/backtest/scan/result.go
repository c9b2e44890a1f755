package scan

import (
	"slices"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/group"
	"trimtab.dev/trimtab/internal/user/nodecount"
	"trimtab.dev/trimtab/internal/user/summary"
)

// Result is a scan, as `trimtab scan -o json` prints it.
type Result struct {
	Source string `json:"source"`
	// HistorySeconds is the longest time for which any container was observed.
	HistorySeconds int64 `json:"historySeconds"`
	// Declared sums the effective requests of all pods.
	Declared summary.Amounts `json:"declared"`
	// Savings are net: what must grow is taken off.
	Savings         summary.Amounts `json:"savings"`
	SavingsPerMonth *summary.Money  `json:"savingsPerMonth,omitempty"`
	// Relax is what guaranteed: Relax would add to them.
	Relax         summary.Amounts `json:"relaxWouldAdd,omitzero"`
	RelaxPerMonth *summary.Money  `json:"relaxWouldAddPerMonth,omitempty"`
	Workloads     []Workload      `json:"workloads"`
	Groups        []group.Group   `json:"groups,omitzero"`
	// Pools and Nodes are there for a scan of every namespace.
	Pools    []nodecount.Pool  `json:"pools,omitzero"`
	Nodes    *nodecount.Totals `json:"nodeTotals,omitempty"`
	Warnings []string          `json:"warnings,omitempty"`
}

// Workload is one workload's part of a Result.
type Workload struct {
	Namespace string                     `json:"namespace"`
	Workload  v1alpha1.WorkloadReference `json:"workload"`
	Pods      int                        `json:"pods"`
	// Declared and Savings are over all pods. They count the effective request, which a large init container may set.
	Declared        summary.Amounts `json:"declared"`
	Savings         summary.Amounts `json:"savings"`
	SavingsPerMonth *summary.Money  `json:"savingsPerMonth,omitempty"`
	// Relax is what guaranteed: Relax would add to them.
	Relax         summary.Amounts `json:"relaxWouldAdd,omitzero"`
	RelaxPerMonth *summary.Money  `json:"relaxWouldAddPerMonth,omitempty"`
	Containers    []Container     `json:"containers"`
}

// Container is one container's part of a Workload.
type Container struct {
	Name string `json:"name"`
	// Variant is set where the workload has several. The container is then listed once for each.
	Variant        *Variant  `json:"variant,omitempty"`
	HistorySeconds int64     `json:"historySeconds"`
	CPU            Resource  `json:"cpuMillicores"`
	Memory         Resource  `json:"memoryBytes"`
	Risks          []Finding `json:"risks"`
	// Hours is for charts.
	Hours []history.Hour `json:"-"`
}

// Variant is a set of a workload's pods that has sizes of its own.
type Variant struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Pods        int    `json:"pods"`
}

// Resource is what a container declares, uses and needs of one resource.
type Resource struct {
	Declared size.Pair `json:"declared"`
	// Recommended is what usage calls for now. It is empty if there is no usage.
	Recommended size.Pair `json:"recommended"`
	// Typical is the mean request that Auto mode would give since the warm-up, or with less history the present one.
	Typical int64 `json:"typicalRequest"`
	// Mean and Peak are usage, over at most a week.
	Mean int64 `json:"meanUsage"`
	Peak int64 `json:"peakUsage"`
	// Savings is the declared request less Typical, over all pods.
	Savings int64 `json:"savings"`
	// Kept says why Trimtab would leave the request alone, and so save nothing.
	Kept *Finding `json:"kept,omitempty"`
}

// Finding is a reason code and its sentence.
type Finding struct {
	Reason  reason.Code `json:"reason"`
	Message string      `json:"message"`
}

// Of picks a resource's part.
func (c *Container) Of(r size.Resource) *Resource {
	if r == size.CPU {
		return &c.CPU
	}
	return &c.Memory
}

// Findings lists the container's risks, and then why any request would be kept.
func (c *Container) Findings() []Finding {
	findings := slices.Clone(c.Risks)
	for _, r := range size.Resources {
		if kept := c.Of(r).Kept; kept != nil && !slices.Contains(findings, *kept) {
			findings = append(findings, *kept)
		}
	}
	return findings
}

func (w *Workload) measured() bool {
	return slices.ContainsFunc(w.Containers, func(c Container) bool { return len(c.Hours) > 0 })
}

// Measured reports whether any usage was found.
func (r *Result) Measured() bool {
	return slices.ContainsFunc(r.Workloads, func(w Workload) bool { return w.measured() })
}

func (r *Result) add(w Workload) {
	r.Workloads = append(r.Workloads, w)
	plus := func(a, b summary.Amounts) summary.Amounts {
		return summary.Amounts{CPU: a.CPU + b.CPU, Memory: a.Memory + b.Memory}
	}
	r.Declared, r.Savings, r.Relax = plus(r.Declared, w.Declared), plus(r.Savings, w.Savings), plus(r.Relax, w.Relax)
	for _, c := range w.Containers {
		r.HistorySeconds = max(r.HistorySeconds, c.HistorySeconds)
	}
}

func (r *Result) price(prices *v1alpha1.Prices) {
	both := func(savings, relax summary.Amounts) (saved, added *summary.Money) {
		if relax != (summary.Amounts{}) {
			added = summary.Price(relax.Size(), prices)
		}
		return summary.Price(savings.Size(), prices), added
	}
	r.SavingsPerMonth, r.RelaxPerMonth = both(r.Savings, r.Relax)
	for i := range r.Workloads {
		w := &r.Workloads[i]
		w.SavingsPerMonth, w.RelaxPerMonth = both(w.Savings, w.Relax)
	}
}
