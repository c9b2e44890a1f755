package observe

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/profile"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/status"
)

// describeInits adds to the sized containers each init container that was killed for memory, now or earlier.
func describeInits(v *View, config *Config) {
	spec, declared := &v.Workload.Example().Spec, Declared(nil)
	for _, init := range v.Snapshot.Shape.Inits {
		killed := slices.ContainsFunc(v.Workload.Pods, func(pod *corev1.Pod) bool {
			return describePodContainer(size.Size{}, containerStatus(pod, init.Name), podReading{}, false).Ended.OOMKilled
		})
		if !killed && status.Of(v.Sizing, init.Name) == nil {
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

// asInit moves a container from the pod's fixed shape to those that are sized. Only its memory is.
func (v *View) asInit(c *decide.Container) {
	init, _ := v.Snapshot.Shape.Take(c.Name)
	c.Init, c.Beside, c.Profile = true, init.Sidecars, profile.Profile{}
	c.Owner[size.CPU] = decide.Owner{Control: v1alpha1.ControlExcluded}
}
