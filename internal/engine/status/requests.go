package status

import (
	"slices"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Reserved is what one pod reserves, with its init containers and overhead. Every figure of savings comes from here.
type Reserved struct {
	// Declared is what the live pods would reserve without Trimtab, and Present what they do, on average.
	Declared, Present size.Amounts
	// Target is at the size in force.
	Target size.Amounts
}

// Reserved reads the pods. With none, it describes the next one.
func (d *Decision) Reserved() Reserved {
	s := d.Snapshot
	next := s.Template(func(i int) size.Size { return d.Plan.Containers[i].Size() })
	reserved := Reserved{Declared: next.Requests(fit.Before), Target: next.Requests(fit.After)}
	live := int64(s.LivePods())
	if live == 0 {
		reserved.Present = reserved.Target
		return reserved
	}
	var declared, present size.Amounts
	var pod fit.Pod
	for i := range s.Pods {
		p := &s.Pods[i]
		if p.Finished {
			continue
		}
		pod.Shape, pod.Containers = p.Shape, append(pod.Containers[:0], p.Others...)
		for j := range p.Containers {
			c := &p.Containers[j]
			own := s.Containers[j].ToFit(c.Actual, c.Actual)
			if c.Sized {
				own.From = c.Declared
			}
			pod.Containers = append(pod.Containers, own)
		}
		declared, present = declared.Plus(pod.Requests(fit.Before)), present.Plus(pod.Requests(fit.After))
	}
	reserved.Present = mean(present, live)
	// The declared size is that of the template where a size class derived an init container's request from it.
	if !slices.ContainsFunc(s.Shape.Inits, isDerived) {
		reserved.Declared = mean(declared, live)
	}
	return reserved
}

func isDerived(init fit.Init) bool { return init.Derived[size.CPU] || init.Derived[size.Memory] }

// mean is exact where all pods are alike, and else in whole units.
func mean(sum size.Amounts, pods int64) size.Amounts {
	for _, r := range size.Resources {
		if sum[r]%pods == 0 {
			sum[r] /= pods
		} else {
			sum[r] = r.Ceil(float64(sum[r]) / float64(pods))
		}
	}
	return sum
}

// Promised is what one pod would reserve in an outlook. It is zero for a resource of which nothing is known yet.
func (d *Decision) Promised(outlook decide.Outlook) (promised size.Amounts) {
	reserves := d.Snapshot.Template(func(i int) size.Size { return outlook.Containers[i].Size() }).Requests(fit.After)
	if d.Snapshot.LeftAlone {
		reserves = d.Reserved().Present
	}
	for i := range outlook.Containers {
		for r, known := range outlook.Known(i) {
			if !known.IsZero() {
				promised[r] = reserves[r]
			}
		}
	}
	return promised
}

// Promise is what Auto mode would deliver at today's usage, once every wait is over.
func (d *Decision) Promise() decide.Outlook { return decide.Promise(d.Snapshot, d.State, d.Now) }

// Recommendation is what usage calls for, given the Promise.
func (d *Decision) Recommendation(promise decide.Outlook) decide.Outlook {
	return decide.Recommend(d.Snapshot, d.State, promise, d.Now)
}

// Relaxed is what one pod would reserve under guaranteed: Relax, or zero where that is no less than promised.
func (d *Decision) Relaxed(promised size.Amounts) size.Amounts {
	outlook, applies := decide.IfRelaxed(d.Snapshot, d.State, d.Now)
	if !applies {
		return size.Amounts{}
	}
	if relaxed := d.Promised(outlook); relaxed[size.CPU] < promised[size.CPU] || relaxed[size.Memory] < promised[size.Memory] {
		return relaxed
	}
	return size.Amounts{}
}

func (d *Decision) podRequests(promise decide.Outlook) v1alpha1.PodRequests {
	var used size.Amounts
	for i := range d.Snapshot.Containers {
		_, usage := d.usage(i)
		for _, r := range size.Resources {
			used[r] += r.Ceil(usage[r])
		}
	}
	reserved, promised := d.Reserved(), d.Promised(promise)
	if !d.Snapshot.Acting() && len(d.Work.Behind) == 0 {
		reserved.Target = reserved.Present // What Trimtab added stays, and nothing waits.
	}
	return v1alpha1.PodRequests{
		Declared: reserved.Declared.API(), InForce: reserved.Present.API(), Target: reserved.Target.API(),
		Recommended: promised.API(), Relaxed: d.Relaxed(promised).API(), Used: used.API(),
	}
}
