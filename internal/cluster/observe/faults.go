package observe

import (
	"fmt"
	"slices"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// ObjectUnreadable means that a stored object has a value that Trimtab cannot use. What depends on it stays as it is.
const ObjectUnreadable reason.Code = "ObjectUnreadable"

// holdIfUnreadable freezes a workload whose Sizing, or whose part of the Settings, could not be read whole.
func (v *View) holdIfUnreadable(config *Config) {
	s, kind, err := &v.Snapshot, "Sizing", v.Sizing.Faults.Under("spec")
	if err == nil && len(config.faults) > 0 {
		paths := []string{"spec.tuning", "spec.restored"}
		for i, profile := range config.Settings.Profiles {
			if slices.ContainsFunc(s.Containers, func(c decide.Container) bool { return c.Profile.Name == profile.Name }) {
				paths = append(paths, fmt.Sprintf("spec.profiles[%d]", i))
			}
		}
		kind, err = "Settings", config.faults.Under(paths...)
	}
	if err != nil {
		s.Problem = reason.New(ObjectUnreadable, "Sizes hold until the %s is corrected: %v.", kind, err)
		s.Freeze = s.Problem
	}
}

// ownersValues returns what the Sizing sets for a resource. Where that is unusable, the values last published stay.
func (v *View) ownersValues(c *decide.Container, r size.Resource) size.Pair {
	if len(v.Sizing.Faults) > 0 {
		i := slices.IndexFunc(v.Sizing.Spec.Containers, func(spec v1alpha1.ContainerSpec) bool { return spec.Name == c.Name })
		if v.Sizing.Faults.Under(fmt.Sprintf("spec.containers[%d].%s", i, r.Name())) != nil {
			earlier := c.Published.Owner[r]
			if tiny := func(amount int64) bool { return amount != 0 && amount <= r.Unit() }; r == size.Memory && (tiny(earlier.Request) || tiny(earlier.Limit)) {
				return size.Pair{} // An earlier release published the unusable value itself.
			}
			return earlier
		}
	}
	return r.FromValues(r.Spec(SpecOf(v.Sizing, c.Name)).Values)
}
