package sizeclass_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"trimtab.dev/trimtab/internal/engine/ratio"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/sizeclass"
)

func TestTheShippedClassesAreValid(t *testing.T) {
	if got := fmt.Sprint(sizeclass.Shipped().Names()); got != "[balanced general-purpose performance scale-out]" {
		t.Errorf("got %s", got)
	}
	for name, class := range classes {
		if err := sizeclass.Validate(class); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if got, want := sizeclass.Smallest(classes[general+"-fixed"]), (size.Amounts{250, 512 * size.Mi}); got != want {
		t.Errorf("the smallest pod is %v, want %v", got, want)
	}
}

func TestValidateNamesTheCause(t *testing.T) {
	for spec, want := range map[string]string{
		`{min: {cpu: 2}, max: {cpu: 1}}`:                                 "no pod could satisfy it: the minimum calls for 2 of CPU, and the maximum is 1",
		`{memoryPerCPU: {min: 4Gi, max: 1Gi}}`:                           "memoryPerCPU.min 4Gi is above memoryPerCPU.max 1Gi",
		`{min: {cpu: 1}, max: {memory: 2Gi}, memoryPerCPU: {min: 4Gi}}`:  "with memoryPerCPU and the CPU step, calls for 4Gi of memory, and the maximum is 2Gi",
		`{min: {memory: 8Gi}, max: {cpu: 1}, memoryPerCPU: {max: 4Gi}}`:  "calls for 2 of CPU",
		`{bursting: false, min: {cpu: 100m}, max: {cpu: 200m}}`:          "calls for 250m of CPU",
		`{defaults: {memory: 2Gi}, max: {memory: 1Gi}}`:                  "no pod with the defaults could satisfy it",
		`{separated: {min: {cpu: 2}}, max: {cpu: 1}}`:                    "no separated pod could",
		`{daemonSets: {min: {cpu: 2}}, max: {cpu: 1}}`:                   "no DaemonSet pod could",
		`{min: {cpu: 2}, architectures: [{name: arm64, max: {cpu: 1}}]}`: "no pod on arm64 could",
		`{ephemeralStorage: {default: 2Gi, max: 1Gi}}`:                   "2Gi of ephemeral storage, and the maximum is 1Gi",
		`{max: {cpu: 0}}`:                         "max.cpu is zero",
		`{memoryPerCPU: {max: 0}}`:                "memoryPerCPU.max is zero",
		`{memoryPerCPU: {max: 6.5}}`:              "means 6.5 bytes; write it with a unit",
		`{min: {memory: 512m}}`:                   "half a byte",
		`{min: {cpu: -1}}`:                        "min.cpu is negative",
		`{requests: FromLimits, bursting: false}`: "needs bursting",
		`{requests: fromLimits}`:                  "must be AsDeclared or FromLimits",
		`{accelerators: {resource: nvidia.com/gpu, nodeSelectorKey: ""}}`: "needs a resource and a nodeSelectorKey",
	} {
		if err := sizeclass.Validate(newClass(t, spec)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", spec, err, want)
		}
	}
}

func TestAPodPicksAmongTheAllowedClasses(t *testing.T) {
	catalog := sizeclass.Shipped()
	catalog["custom"] = newClass(t, `{max: {cpu: 0}}`)
	namespace := sizeclass.Namespace{Class: catalog[general], Classes: catalog}
	for label, want := range map[string]string{
		"":            "general-purpose 50m 52Mi",
		general:       "general-purpose 50m 52Mi",
		"scale-out":   "scale-out 250m 1Gi",
		"performance": "which the namespace's class general-purpose does not allow; it allows balanced, scale-out",
		"huge":        `unknown size class "huge"; the classes are balanced, custom, general-purpose, performance, scale-out`,
		"custom":      "size class custom is invalid: max.cpu is zero",
	} {
		result := namespace.Admit(newPod(t, fmt.Sprintf("metadata: {labels: {trimtab.dev/size-class: %q}}", label), "1m 1Mi"))
		if got := result.Class + " " + spellResult(result, 2) + result.Refusal.Message(); !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %q", label, got, want)
		}
	}
}

func TestPreviewCountsLimitRanges(t *testing.T) {
	for _, c := range []struct{ item, in, want string }{
		{`{type: Container, default: {cpu: 700m, memory: 900Mi}, defaultRequest: {cpu: 110m, memory: 111Mi}}`, "- -", "110m/700m 113Mi/900Mi"},
		{`{type: Container, max: {cpu: 1, memory: 2Gi}}`, "- -", "1/1 2Gi/2Gi"},
		{`{type: Container, min: {cpu: 200m}}`, "- 1Gi", "200m 1Gi"},
		{`{type: Container, defaultRequest: {cpu: 100m}}`, "-/1 1Gi", "1/1 1Gi"},
		{`{type: Container, default: {cpu: 1}}`, "2 2Gi", "1/1 2Gi"},
		{`{type: Container, max: {memory: 1Gi}}`, "2 1Gi", "container a breaks LimitRange caps: its memory limit of 2Gi is above the maximum of 1Gi"},
		{`{type: Container, min: {cpu: 200m}}`, "100m 128Mi", "its cpu request of 100m is below the minimum of 200m"},
		{`{type: Container, maxLimitRequestRatio: {cpu: 2}}`, "100m/1 128Mi", "is more than 2 times its request"},
		{`{type: Pod, max: {cpu: 1}}`, "-/1 -, -/1 -", "the pod breaks LimitRange caps: its cpu limit of 2 is above the maximum of 1"},
	} {
		var limitRange corev1.LimitRange
		if err := yaml.UnmarshalStrict([]byte("{metadata: {name: caps}, spec: {limits: ["+c.item+"]}}"), &limitRange); err != nil {
			t.Fatal(err)
		}
		namespace := sizeclass.Namespace{Class: classes[general], Ratios: ratio.Defaults(), LimitRanges: []corev1.LimitRange{limitRange}}
		result := namespace.Preview(newPod(t, "", c.in))
		if got := spellResult(result, 2); (result.Pod == nil || got != c.want) && !strings.Contains(result.Refusal.Message(), c.want) {
			t.Errorf("%s under %s: got %q and the refusal %q, want %q", c.in, c.item, got, result.Refusal, c.want)
		}
	}
}
