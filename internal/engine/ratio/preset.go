package ratio

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/internal/engine/size"
)

const presetStorage = 2 * size.Gi

// Each series has twice the memory per CPU of the one before, and each size twice the CPU.
var (
	presetSeries = []string{"t1", "c1", "s1", "u1", "m1"}
	presetSizes  = []string{"nano", "micro", "small", "medium", "large", "xlarge", "2xlarge", "4xlarge"}
)

// The smallest preset, t1.nano.
const (
	smallestPresetCPU    = 250
	smallestPresetMemory = 128 * size.Mi
)

// PresetNames lists every preset, by series and then by size.
func PresetNames() []string {
	names := make([]string, 0, len(presetSeries)*len(presetSizes))
	for _, series := range presetSeries {
		for _, step := range presetSizes {
			names = append(names, series+"."+step)
		}
	}
	return names
}

// Preset returns the flat size of a preset such as s1.small.
func Preset(name string) (corev1.ResourceList, error) {
	seriesName, sizeName, _ := strings.Cut(name, ".")
	series, step := slices.Index(presetSeries, seriesName), slices.Index(presetSizes, sizeName)
	if series < 0 || step < 0 {
		return nil, fmt.Errorf("unknown preset %q; a preset is SERIES.SIZE, such as t1.nano, with the series %s and the sizes %s",
			name, strings.Join(presetSeries, ", "), strings.Join(presetSizes, ", "))
	}
	return corev1.ResourceList{
		corev1.ResourceCPU:              size.CPU.Quantity(smallestPresetCPU << step),
		corev1.ResourceMemory:           size.Memory.Quantity(smallestPresetMemory << (series + step)),
		corev1.ResourceEphemeralStorage: size.Memory.Quantity(presetStorage),
	}, nil
}

// WithPreset returns a flat size with what it lacks taken from a preset. An empty name adds nothing.
func WithPreset(flat corev1.ResourceList, name string) (corev1.ResourceList, error) {
	if name == "" {
		return flat, nil
	}
	filled, err := Preset(name)
	if err != nil {
		return nil, err
	}
	for key, amount := range flat {
		filled[key] = amount.DeepCopy()
	}
	return filled, nil
}
