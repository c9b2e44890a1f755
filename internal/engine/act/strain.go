package act

import (
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// cacheInTheWay says why the kubelet would refuse a lower memory limit, or returns the zero Reason. It compares
// the limit with all that the container is charged for, and holds back every other change of the pod while it refuses.
func (a *actor) cacheInTheWay(p *decide.Pod, container int, limit int64) reason.Reason {
	reading := p.Strain(container, a.now)
	if reading == nil || !(reading.Memory.Charged > float64(limit)) {
		return reason.Reason{}
	}
	held := reading.Memory
	return reason.New(MemoryInUse, "%s holds %s, of which %s is file cache. The kubelet sets no memory limit below that, so %s waits until the pod holds less or is replaced.",
		p.Name, size.Memory.UsageText(held.Charged), size.Memory.UsageText(max(held.Charged-held.WorkingSet, 0)+held.Cache), size.Memory.Text(limit))
}

// crowdedReason tells of the pressure on a pod's node, if there is any.
func crowdedReason(p *decide.Pod, r size.Resource) reason.Reason {
	if r != size.CPU || p.Host.Pressure == 0 {
		return reason.Reason{}
	}
	return reason.New(NodeHot, "Containers there wait for a processor up to %d%% of the time.", decide.Percent(p.Host.Pressure))
}
