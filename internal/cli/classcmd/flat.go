package classcmd

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"

	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/ratio"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/sizeclass"
)

const unknownResource = "Kubernetes has no resource %s; the usual ones are cpu, memory and ephemeral-storage, and others have a domain, as in nvidia.com/gpu"

// parseFlat reads KEY=VALUE arguments, and fills in from a preset what they lack.
func parseFlat(env *kit.Env, args []string, preset string) (corev1.ResourceList, error) {
	flat := corev1.ResourceList{}
	for _, arg := range args {
		key, text, found := strings.Cut(arg, "=")
		name := corev1.ResourceName(key)
		if err := ratio.CheckKey(name); err != nil {
			return nil, err
		}
		if !found || len(validation.IsQualifiedName(key)) > 0 {
			return nil, fmt.Errorf("%q is not KEY=VALUE, such as cpu=2 or memory=4Gi", arg)
		}
		if _, repeated := flat[name]; repeated {
			return nil, fmt.Errorf("%s is given twice", key)
		}
		amount, err := parseAmount(env, name, text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
		if !ratio.KnownKey(name) {
			env.Warnf(unknownResource, key)
		}
		flat[name] = amount
	}
	return ratio.WithPreset(flat, preset)
}

func parseAmount(env *kit.Env, name corev1.ResourceName, text string) (resource.Quantity, error) {
	// A quota of zero forbids.
	if text == "0" {
		return resource.Quantity{}, nil
	}
	unit, measured := size.Memory, name == corev1.ResourceMemory || strings.HasSuffix(string(name), "storage")
	if name == corev1.ResourceCPU || name == ratio.DedicatedCPU {
		unit = size.CPU
	}
	amount, err := size.ParseAny(unit, text)
	if doubt := sizeclass.DoubtBytes(amount, string(name)); measured && !doubt.IsZero() {
		env.Warnf("%s", doubt)
	}
	return amount, err
}
