package v1alpha1

import (
	"encoding/json"
	"fmt"
	"strconv"

	"k8s.io/apimachinery/pkg/api/resource"
)

// DoubtfulCores is the CPU of one container from which the amount must be written in millicores. A bare 500 mostly means 500m.
const DoubtfulCores = 100

// LeastMemory is the smallest amount of memory that is taken as meant.
const LeastMemory = 1 << 20

// spellCPU keeps a large amount of CPU in millicores, which a Quantity would turn into cores.
func spellCPU(q *resource.Quantity) string {
	switch {
	case q == nil:
		return ""
	case q.CmpInt64(DoubtfulCores) >= 0:
		return strconv.FormatInt(q.MilliValue(), 10) + "m"
	default:
		return q.String()
	}
}

// MarshalJSON keeps a large amount of CPU in millicores.
func (c ContainerSpec) MarshalJSON() ([]byte, error) {
	type plain ContainerSpec
	type spelled struct {
		Request   string `json:"request,omitempty"`
		Limit     string `json:"limit,omitempty"`
		Min       string `json:"min,omitempty"`
		Max       string `json:"max,omitempty"`
		Automatic bool   `json:"automatic,omitempty"`
	}
	return json.Marshal(struct {
		plain
		CPU spelled `json:"cpu,omitzero"`
	}{plain(c), spelled{spellCPU(c.CPU.Request), spellCPU(c.CPU.Limit), spellCPU(c.CPU.Min), spellCPU(c.CPU.Max), c.CPU.Automatic}})
}

// unusable lists the owner's values that no pod could run with. Earlier releases stored them.
func (s *SizingSpec) unusable() (faults Faults) {
	for i := range s.Containers {
		check := func(field string, q *resource.Quantity, least int64) {
			if q != nil && (q.Sign() < 0 || (q.Sign() > 0 && q.CmpInt64(least) < 0)) {
				faults = append(faults, Fault{fmt.Sprintf("spec.containers[%d].%s", i, field), strconv.Quote(q.String())})
			}
		}
		c := &s.Containers[i]
		check("cpu.request", c.CPU.Request, 0)
		check("cpu.limit", c.CPU.Limit, 0)
		check("memory.request", c.Memory.Request, LeastMemory)
		check("memory.limit", c.Memory.Limit, LeastMemory)
	}
	return faults
}

// HasOwnersWord reports whether a person or a pipeline has set anything that lasts.
func (s *SizingSpec) HasOwnersWord() bool {
	return len(s.Containers) > 0 || s.Autoscale != nil || s.Profile != "" || s.Mode != "" || s.Guaranteed != "" || s.Restored
}
