package status

import (
	"cmp"
	"slices"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/variant"
)

// These are the API's bounds on the entries of containers and of init containers.
const maxEntries, maxInitEntries = 256, 64

// All lists the decision for the default variant, and then those for the others.
func (d *Decision) All() []*Decision { return append([]*Decision{d}, d.Others...) }

// For returns the Sizing as the pods of one variant see it: its entries of the variant default are theirs.
// A template that has none is judged by the default ones, which apply where it declares the same. A size of node is not.
func For(sizing *v1alpha1.Sizing, name string) *v1alpha1.Sizing {
	if sizing == nil || len(sizing.Status.Variants) == 0 || (!Lists(sizing, name) && !variant.ByNode(sizing.Status.Variants[0].Name)) {
		return sizing
	}
	return Only(sizing, name)
}

// Lists reports whether a Sizing's status has a variant.
func Lists(sizing *v1alpha1.Sizing, name string) bool {
	return sizing != nil && slices.ContainsFunc(sizing.Status.Variants, func(v v1alpha1.VariantStatus) bool { return v.Name == name })
}

// Only is For, but a variant that the status does not list gets no entries. The result shares its parts with sizing.
func Only(sizing *v1alpha1.Sizing, name string) *v1alpha1.Sizing {
	if sizing == nil || (len(sizing.Status.Variants) > 0 && sizing.Status.Variants[0].Name == name) {
		return sizing
	}
	own := *sizing
	own.Status.Containers = relabel(sizing.Status.Containers, name, v1alpha1.DefaultVariant)
	own.Status.InitContainers = relabel(sizing.Status.InitContainers, name, v1alpha1.DefaultVariant)
	return &own
}

// VariantOf returns the variant that an entry is for. It is zero where the workload has only one.
func VariantOf(sizing *v1alpha1.Sizing, entry *v1alpha1.ContainerStatus) v1alpha1.VariantStatus {
	variants := sizing.Status.Variants
	if len(variants) < 2 {
		return v1alpha1.VariantStatus{}
	}
	return variants[max(slices.IndexFunc(variants, func(v v1alpha1.VariantStatus) bool { return v.Name == entry.Variant }), 0)]
}

// Name words an entry's container for a message, with its variant where the workload has several.
func Name(sizing *v1alpha1.Sizing, entry *v1alpha1.ContainerStatus) string {
	if own := VariantOf(sizing, entry); own.Name != "" {
		return entry.Name + " (" + cmp.Or(own.Description, own.Name) + ")"
	}
	return entry.Name
}

// relabel returns the entries of one variant under another name.
func relabel(entries []v1alpha1.ContainerStatus, from, to string) (own []v1alpha1.ContainerStatus) {
	for i := range entries {
		if entries[i].Variant == from {
			own = append(own, entries[i])
			own[len(own)-1].Variant = to
		}
	}
	return own
}

// addVariants adds the other variants to the default one's status.
func (d *Decision) addVariants(status *v1alpha1.SizingStatus, sizing *v1alpha1.Sizing, worded bool) {
	if len(d.Others) == 0 && (!d.Snapshot.Variant.Returns || d.State.Variant == "") {
		return
	}
	stored := &sizing.Status
	list := func(name, description string, pods int32) {
		if i := slices.IndexFunc(stored.Variants, func(v v1alpha1.VariantStatus) bool { return v.Name == name }); i >= 0 {
			description = cmp.Or(description, stored.Variants[i].Description)
		}
		status.Variants = append(status.Variants, v1alpha1.VariantStatus{Name: name, Description: description, Pods: pods})
	}
	add := func(from *v1alpha1.SizingStatus, name string) {
		status.Containers = append(status.Containers, relabel(from.Containers, v1alpha1.DefaultVariant, name)...)
		status.InitContainers = append(status.InitContainers, relabel(from.InitContainers, v1alpha1.DefaultVariant, name)...)
	}
	list(d.State.Variant, d.Snapshot.Variant.Description, status.Pods)
	requests := []v1alpha1.PodRequests{status.PodRequests}
	for _, other := range d.Others {
		own := other.status(sizing, worded)
		list(other.State.Variant, other.Snapshot.Variant.Description, own.Pods)
		add(&own, other.State.Variant)
		status.Pods, requests = status.Pods+own.Pods, append(requests, own.PodRequests)
		status.ObservedGeneration = min(status.ObservedGeneration, own.ObservedGeneration)
		status.Guaranteed, status.Rollout = cmp.Or(status.Guaranteed, own.Guaranteed), cmp.Or(status.Rollout, own.Rollout)
	}
	for i, own := range requests {
		if len(d.State.Variants) > 0 {
			status.Variants[i].Recommended, status.Variants[i].Peak = own.Recommended, own.Peak
		}
	}
	if len(d.Others) > 0 && status.Pods > 0 {
		status.PodRequests = meanOverPods(requests, status.Variants)
	}
	for _, idle := range d.State.Variants {
		if !idle.IdleSince.IsZero() && d.keepsIdleSizes(sizing) && Lists(sizing, idle.Variant) {
			list(idle.Variant, "", 0)
			add(&Only(sizing, idle.Variant).Status, idle.Variant)
		}
	}
	status.Containers = status.Containers[:min(len(status.Containers), maxEntries)]
	status.InitContainers = status.InitContainers[:min(len(status.InitContainers), maxInitEntries)]
}

// sameVariant leaves out the figures that move with each reading.
func sameVariant(a, b v1alpha1.VariantStatus) bool {
	return a.Name == b.Name && a.Description == b.Description && a.Pods == b.Pods
}

// keepsIdleSizes reports whether the published sizes of variants with no pods still hold. Nothing decides on those, so
// any change of the terms withdraws them. Their pods then start as declared, and are resized.
func (d *Decision) keepsIdleSizes(sizing *v1alpha1.Sizing) bool {
	s, stored := d.Snapshot, &sizing.Status
	return s.Variant.Returns && stored.ObservedGeneration == sizing.Generation && stored.Mode == s.Mode && stored.Policy == s.Rules.Name &&
		!slices.ContainsFunc(d.All(), func(each *Decision) bool { return each.Snapshot.PodsRefused != "" })
}

// meanOverPods weighs each variant's figures by its pods. The lists are parallel.
func meanOverPods(requests []v1alpha1.PodRequests, variants []v1alpha1.VariantStatus) v1alpha1.PodRequests {
	// A variant that lacks a figure counts with the first of the stand-ins that it has, or else not at all.
	over := func(figures func(*v1alpha1.PodRequests) []v1alpha1.Amounts) v1alpha1.Amounts {
		var result size.Amounts
		for _, r := range size.Resources {
			var sum size.Amounts
			var pods int64
			known := false
			for i := range requests {
				n, own := int64(variants[i].Pods), figures(&requests[i])
				known = known || (n > 0 && size.FromAmounts(own[0])[r] != 0)
				first := slices.IndexFunc(own, func(a v1alpha1.Amounts) bool { return size.FromAmounts(a)[r] != 0 })
				if first >= 0 {
					sum[r] += n * size.FromAmounts(own[first])[r]
				}
				if first >= 0 || len(own) > 1 {
					pods += n
				}
			}
			if known {
				result[r] = mean(sum, pods)[r]
			}
		}
		return result.API()
	}
	type figures = []v1alpha1.Amounts
	none := v1alpha1.Amounts{}
	return v1alpha1.PodRequests{
		Declared:    over(func(p *v1alpha1.PodRequests) figures { return figures{p.Declared, none} }),
		InForce:     over(func(p *v1alpha1.PodRequests) figures { return figures{p.InForce, none} }),
		Target:      over(func(p *v1alpha1.PodRequests) figures { return figures{p.Target, none} }),
		Recommended: over(func(p *v1alpha1.PodRequests) figures { return figures{p.Recommended, p.InForce} }),
		Relaxed:     over(func(p *v1alpha1.PodRequests) figures { return figures{p.Relaxed, p.Recommended, p.InForce} }),
		Used:        over(func(p *v1alpha1.PodRequests) figures { return figures{p.Used} }),
		Peak:        over(func(p *v1alpha1.PodRequests) figures { return figures{p.Peak} }),
	}
}

// problem is the first mistake of any variant that needs a person.
func (d *Decision) problem() reason.Reason {
	problem := d.Snapshot.Problem
	for _, other := range d.Others {
		if problem.IsZero() {
			problem = other.Snapshot.Problem
		}
	}
	return problem
}

// missingAnyUsage is set where no variant has readings, or where those that are due are missing in any.
func (d *Decision) missingAnyUsage() reason.Reason {
	why := d.missingUsage()
	for _, other := range d.Others {
		if own := other.missingUsage(); why.Code != decide.MetricsMissing && (own.IsZero() || own.Code == decide.MetricsMissing || why.Code == decide.NoPods) {
			why = own
		}
	}
	return why
}

// withOthers adds the entries of the other variants to the default one's, and says in each change which pods it is for.
func (d *Decision) withOthers(entries []v1alpha1.JournalEntry, workload v1alpha1.WorkloadReference) []v1alpha1.JournalEntry {
	if len(d.Others) == 0 {
		return entries
	}
	var all []v1alpha1.JournalEntry
	for _, each := range d.All() {
		if each != d {
			entries = each.Entries(workload)
		}
		for _, e := range entries {
			if e.From != e.To {
				e.Variant, e.Message = each.State.Variant, e.Message+" This is for "+each.Snapshot.Variant.Description+"."
			}
			all = append(all, e)
		}
	}
	return all
}

// NextToProve returns the plan whose dry run comes next: an urgent one first. With none to make, its DryRun is nil.
func (d *Decision) NextToProve() *decide.Plan {
	next := d.Plan
	for _, other := range d.Others {
		if plan := other.Plan; plan.DryRun != nil && (next.DryRun == nil || (plan.Urgent() && !next.Urgent())) {
			next = plan
		}
	}
	return next
}

// QuotaClaim is what the decision means for the other workloads under the same quotas.
func (d *Decision) QuotaClaim() quota.Claim {
	claim := act.QuotaClaim(d.Snapshot, d.State, d.Plan, &d.Work, d.Now)
	for _, other := range d.Others {
		own := act.QuotaClaim(other.Snapshot, other.State, other.Plan, &other.Work, d.Now)
		claim.Grants, claim.Shortfalls = append(claim.Grants, own.Grants...), slices.Concat(claim.Shortfalls, own.Shortfalls)
		claim.Refusing = append(claim.Refusing, own.Refusing...)
	}
	return claim
}
