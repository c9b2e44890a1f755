package observe

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/profile"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/status"
	"trimtab.dev/trimtab/internal/engine/strategy"
)

// describeInits adds to the sized containers each init container that was killed for memory, or that asks for
// more CPU than the others have, now or earlier. The rest would only cost memory.
func describeInits(v *View, config *Config) {
	spec, declared := &v.Workload.Example().Spec, Declared(nil)
	for _, init := range v.Snapshot.Shape.Inits {
		killed := slices.ContainsFunc(v.Workload.Pods, func(pod *corev1.Pod) bool {
			return describePodContainer(size.Size{}, containerStatus(pod, init.Name), podReading{}, false).Ended.OOMKilled
		})
		if !killed && !v.holdsCPUUp(init) && status.Of(v.Sizing, init.Name) == nil {
			continue
		}
		own := fit.Find(spec, init.Name)
		if pod := v.Workload.Newest(); pod != nil && (own == nil || v.Workload.Template == nil) {
			spec, declared, own = &pod.Spec, v.declaredOf(pod), fit.Find(&pod.Spec, init.Name)
		}
		if own != nil {
			v.asInit(v.addContainer(config, spec, own, declared.of(own), nil))
		}
	}
}

// holdsCPUUp reports whether an init container asks for more CPU than the containers that start after it.
// A request that a size class derives follows those by itself.
func (v *View) holdsCPUUp(init fit.Init) bool {
	var later int64
	sidecars := 0
	for i := range v.Snapshot.Containers {
		c := &v.Snapshot.Containers[i]
		if c.Sidecar {
			sidecars++
		}
		if !c.Init && (!c.Sidecar || sidecars > init.Sidecars) {
			request := c.Admitted[size.CPU].Request
			later += min(request, cmp.Or(c.Published.InForce[size.CPU].Request, request))
		}
	}
	return init.Size[size.CPU].Request > max(later, strategy.Floor(size.CPU)) && !init.Derived[size.CPU] && v.Snapshot.Rules.Strategy.Type == v1alpha1.StrategyAdaptive
}

// asInit moves a container from the pod's fixed shape to those that are sized.
func (v *View) asInit(c *decide.Container) {
	init, _ := v.Snapshot.Shape.Take(c.Name)
	c.Init, c.Beside, c.Profile = true, init.Sidecars, profile.Profile{}
}
