package kit

import "trimtab.dev/trimtab/test/simnode"

// AlsoUses adds to what Uses has set, such as "burst=1" or "active=200Mi". See simnode.UsageAnnotation.
func (w *Workload) AlsoUses(item string) *Workload {
	key := simnode.UsageAnnotation + "." + w.current.Name
	return w.Annotate(key, w.template.Annotations[key]+","+item)
}
