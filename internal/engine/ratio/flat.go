package ratio

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"trimtab.dev/trimtab/internal/engine/size"
)

// DedicatedCPU is the key, in a flat quota, of the cores that are pinned and so not oversubscribed.
const DedicatedCPU corev1.ResourceName = "dedicatedCPU"

// Resources expands a flat size into a container's requests and limits.
func (r Ratios) Resources(flat corev1.ResourceList) (corev1.ResourceRequirements, error) {
	if err := checkFlat(flat); err != nil {
		return corev1.ResourceRequirements{}, err
	}
	if _, found := flat[DedicatedCPU]; found {
		return corev1.ResourceRequirements{}, fmt.Errorf("%s belongs in a quota; for a container with pinned cores, use a CPU ratio of 1", DedicatedCPU)
	}
	expanded := corev1.ResourceRequirements{Requests: corev1.ResourceList{}, Limits: corev1.ResourceList{}}
	for name, limit := range flat {
		expanded.Requests[name], expanded.Limits[name] = r.divide(name, limit), limit.DeepCopy()
	}
	return expanded, nil
}

// Quota expands a flat size into the hard limits of a ResourceQuota.
func (r Ratios) Quota(flat corev1.ResourceList) (corev1.ResourceList, error) {
	if err := checkFlat(flat); err != nil {
		return nil, err
	}
	hard := corev1.ResourceList{}
	for name, amount := range flat {
		switch {
		case name == DedicatedCPU:
		case staysBare(name):
			hard[name] = amount.DeepCopy()
		case name == corev1.ResourceStorage || strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix):
			// A ResourceQuota has no limits key for these.
			hard["requests."+name] = amount.DeepCopy()
		default:
			hard["requests."+name], hard["limits."+name] = r.divide(name, amount), amount.DeepCopy()
		}
	}
	if dedicated, found := flat[DedicatedCPU]; found {
		for _, key := range []corev1.ResourceName{corev1.ResourceRequestsCPU, corev1.ResourceLimitsCPU} {
			shared := hard[key]
			hard[key] = size.CPU.Quantity(size.CPU.Amount(&shared) + size.CPU.Amount(&dedicated))
		}
	}
	return hard, nil
}

func (r Ratios) divide(name corev1.ResourceName, limit resource.Quantity) resource.Quantity {
	switch {
	case name == corev1.ResourceCPU:
		return size.CPU.Quantity(r.Request(name, size.CPU.Amount(&limit)))
	case r.Of(name) == One:
		return limit.DeepCopy()
	default:
		return size.Memory.Quantity(r.Request(name, size.Memory.Amount(&limit)))
	}
}

// staysBare reports whether a quota key is an object count, or belongs to a storage or device class.
func staysBare(name corev1.ResourceName) bool {
	switch name {
	case corev1.ResourcePods, corev1.ResourceServices, corev1.ResourceServicesLoadBalancers, corev1.ResourceServicesNodePorts,
		corev1.ResourceSecrets, corev1.ResourceConfigMaps, corev1.ResourcePersistentVolumeClaims,
		corev1.ResourceReplicationControllers, corev1.ResourceQuotas:
		return true
	default:
		key := string(name)
		return strings.HasPrefix(key, "count/") ||
			strings.Contains(key, ".storageclass.storage.k8s.io/") || strings.Contains(key, ".deviceclass.resource.k8s.io/")
	}
}

// misspellings maps a key, in lower case and without hyphens, to what it is taken for.
var misspellings = map[string]corev1.ResourceName{
	"cpu": corev1.ResourceCPU, "cpus": corev1.ResourceCPU, "memory": corev1.ResourceMemory, "mem": corev1.ResourceMemory,
	"ephemeralstorage": corev1.ResourceEphemeralStorage, "dedicatedcpu": DedicatedCPU,
}

// CheckKey refuses a key that nests requests or limits in a flat size, and a misspelled one, which would silently get no ratio.
func CheckKey(name corev1.ResourceName) error {
	if head, _, _ := strings.Cut(string(name), "."); head == "requests" || head == "limits" {
		return fmt.Errorf("%s: a flat size takes no requests or limits; state the limit alone, such as cpu: 2, and the request follows from the ratio", name)
	}
	if meant, known := misspellings[strings.ReplaceAll(strings.ToLower(string(name)), "-", "")]; known && meant != name {
		return fmt.Errorf("unknown key %s; did you mean %s?", name, meant)
	}
	return nil
}

// IsContainerResource reports whether a container may name a resource. Any name with a domain can be an extended one.
func IsContainerResource(name corev1.ResourceName) bool {
	return name == corev1.ResourceCPU || name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage ||
		strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix) || strings.Contains(string(name), "/")
}

// KnownKey reports whether a key of a flat size means something to a container or to a quota.
func KnownKey(name corev1.ResourceName) bool {
	return IsContainerResource(name) || staysBare(name) || name == corev1.ResourceStorage || name == DedicatedCPU
}

func checkFlat(flat corev1.ResourceList) error {
	for _, name := range slices.Sorted(maps.Keys(flat)) {
		if err := CheckKey(name); err != nil {
			return err
		}
		amount, unit := flat[name], size.Memory
		if name == corev1.ResourceCPU || name == DedicatedCPU {
			unit = size.CPU
		}
		switch {
		case amount.Sign() < 0:
			return fmt.Errorf("%s: %s is negative", name, amount.String())
		case unit.Amount(&amount) >= size.Ceiling:
			return fmt.Errorf("%s: %s is too large", name, amount.String())
		}
	}
	return nil
}
