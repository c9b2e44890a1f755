package sizeclass

import (
	"cmp"

	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// fillDefaults drops requests to their limits, then gives CPU and memory to the running containers that lack them.
func fillDefaults(a *admission) {
	a.each(func(m *member, d dimension, pair *size.Pair) {
		if pair.Limit > 0 && pair.Request > pair.Limit {
			m.explain(RequestAboveLimit, "the %s request of %s drops to its limit of %s", d, d.text(pair.Request), d.text(pair.Limit))
			pair.Request = pair.Limit
		}
	})
	if a.own != nil {
		a.coverContainers()
	}
	for _, m := range a.members {
		if m.role == roleInit || !a.governs(m, cpu) {
			continue
		}
		had := m.requests()
		for _, d := range compute {
			pair := &m.now[d]
			amount := a.rules.defaultBeside(d.unit(), had[memory-d])
			if pair.Request == 0 && amount == 0 && pair.Limit > 0 && a.rules.EqualLimits {
				pair.Request = pair.Limit
				m.explain(LimitEqualsRequest, "the %s request of 0 is raised to its limit of %s: size class %s has no bursting", d, d.text(pair.Limit), a.rules.Class)
			}
			if pair.Request > 0 || amount == 0 {
				continue
			}
			// Only a request written as 0 can have a limit here.
			if pair.Request = amount; pair.Limit > 0 {
				pair.Request = min(amount, pair.Limit)
			}
			format := "gets the %s request %s, the default of size class %s"
			if pair.Request != a.rules.Defaults[d] {
				format += ", moved to suit the container's other values"
			}
			m.explain(ClassDefault, format, d, d.text(pair.Request), a.rules.Class)
		}
	}
}

// coverContainers keeps pod-level resources valid: the request covers the containers' requests, and a limit each of theirs.
func (a *admission) coverContainers() {
	for _, d := range compute {
		var widest int64
		for _, m := range a.members {
			if m != a.own {
				widest = max(widest, m.now[d].Limit)
			}
		}
		least, pair := reserve(a.members, d).total(), &a.own.now[d]
		if a.rules.EqualLimits || (pair.Limit > 0 && pair.Limit < widest) {
			least = max(least, widest)
		}
		if pair.Request < least {
			pair.Request = least
			a.own.explain(PodCoversContainers, "the %s request is raised to %s, to cover the containers", d, d.text(least))
		}
	}
}

// raiseToRules meets the minimums, the ratio and the CPU step by adding to the primary container.
func raiseToRules(a *admission) {
	primary := a.own
	var others size.Amounts
	if primary == nil {
		for _, m := range a.members {
			if m.name == a.rules.Primary {
				primary = m
			}
		}
		if primary == nil {
			return
		}
		others = size.Amounts{reserve(a.members, cpu).running, reserve(a.members, memory).running}.Minus(primary.requests())
	}
	total := others.Plus(primary.requests())
	for _, d := range compute {
		if least := a.rules.refuseBelow[d]; total[d] < least {
			a.refusal = reason.New(BelowAntiAffinityMinimum, "the pod's %s request of %s is below the minimum of %s in size class %s%s, which are not raised to it",
				d, d.text(total[d]), d.text(least), a.rules.Class, a.rules.minFor)
			return
		}
	}
	requests, raises := a.rules.Settle(primary.requests(), others)
	primary.now[cpu].Request, primary.now[memory].Request = requests[cpu], requests[memory]
	for _, raise := range raises {
		primary.notes = append(primary.notes, Note{primary.name, raise.Reason})
	}
}

// fillStorage gives ephemeral storage its default and its minimum, which are per container.
func fillStorage(a *admission) {
	rules := a.rules.storage
	for _, m := range a.members {
		pair := &m.now[storage]
		if !rules.apply || m.role == rolePod || (m.role == roleInit && pair.Request == 0) {
			continue
		}
		if pair.Request == 0 && rules.fallback > 0 {
			pair.Request = cmp.Or(pair.Limit, rules.fallback)
			m.explain(ClassDefault, "gets the %s request %s by default in size class %s", storage, storage.text(pair.Request), a.rules.Class)
		}
		if pair.Request < rules.min {
			m.explain(ClassMinimum, "%s is raised from %s to %s, the minimum of size class %s", storage, storage.text(pair.Request), storage.text(rules.min), a.rules.Class)
			pair.Request = rules.min
		}
	}
}

// deriveInitRequests lets an init container with no request use what the application containers will reserve anyway.
func deriveInitRequests(a *admission) {
	var sums [len(dimensions)]int64
	a.each(func(m *member, d dimension, pair *size.Pair) {
		if m.role == roleApplication && (d != storage || a.rules.storage.apply) {
			sums[d] = min(sums[d]+pair.Request, size.Ceiling)
		}
	})
	a.each(func(m *member, d dimension, pair *size.Pair) {
		if m.role == roleInit && pair.Request == 0 && sums[d] > 0 {
			pair.Request = sums[d]
			m.explain(InitRequestDerived, "gets the %s request %s, the sum of the application containers' requests", d, d.text(pair.Request))
		}
	})
	for _, d := range compute {
		if r := reserve(a.members, d); a.own == nil && r.starting > r.running {
			a.warn(r.heaviest, InitSetsReservation, "this init container sets the pod's %s reservation to %s for as long as it lives, though its running containers request %s",
				d, d.text(r.starting), d.text(r.running))
		}
	}
}

func settleLimits(a *admission) {
	a.each(func(m *member, d dimension, pair *size.Pair) {
		equal, why := a.rules.EqualLimits, "has no bursting"
		if d == storage {
			// Under a ratio the limit is the size that was stated, and lowering it would get the pod evicted.
			equal, why = a.rules.storage.apply && (!a.rules.fromLimits || pair.Limit == 0), "keeps the two equal"
		}
		switch {
		case equal && pair.Request > 0 && pair.Limit != pair.Request:
			// A default's limit needs no sentence of its own.
			if pair.Limit != 0 || m.given[d].Request != 0 {
				m.explain(LimitEqualsRequest, "the %s limit is set to its request of %s: size class %s %s", d, d.text(pair.Request), a.rules.Class, why)
			}
			pair.Limit = pair.Request
		case pair.Limit > 0 && pair.Limit < pair.Request:
			m.explain(LimitLifted, "the %s limit is lifted from %s to its request of %s", d, d.text(pair.Limit), d.text(pair.Request))
			pair.Limit = pair.Request
		}
	})
}

func checkMaximums(a *admission) {
	if a.refusal = a.rules.Exceeds(size.Amounts{totalOf(a.members, cpu), totalOf(a.members, memory)}); !a.refusal.IsZero() {
		return
	}
	if total, most := totalOf(a.members, storage), a.rules.storage.max; most > 0 && total > most {
		a.refusal = a.rules.aboveMaximum(storage.String(), storage.text(total), storage.text(most), a.rules.storage.maxFor)
		return
	}
	for _, d := range dimensions {
		if totalOf(a.members, d) >= size.Ceiling {
			a.refusal = reason.New(InvalidQuantity, "the pod's %s request in size class %s is larger than any machine", d, a.rules.Class)
		}
	}
}
