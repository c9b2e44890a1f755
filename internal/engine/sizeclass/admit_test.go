package sizeclass_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/ratio"
	"trimtab.dev/trimtab/internal/engine/sizeclass"
)

const (
	general      = "general-purpose"
	daemonSet    = `metadata: {ownerReferences: [{kind: DaemonSet, controller: true}]}`
	notEvictable = `metadata: {annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "false"}}`
	tolerating   = `spec: {nodeSelector: {team: a}, tolerations: [{key: team, value: a}]}`
	antiAffinity = `spec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone}]}}}`
	onArm        = `spec: {nodeSelector: {kubernetes.io/arch: arm64}}`
	nano         = `metadata: {annotations: {trimtab.dev/preset: t1.nano}}`
)

func annotated(key, value string) string {
	return fmt.Sprintf("metadata: {annotations: {%s: %q}}", key, value)
}

func TestAdmitAdjusts(t *testing.T) {
	for _, c := range []struct{ name, class, pod, in, want string }{
		{"memory rises to the ratio", general, "", "4 1Gi", "4 4Gi"},
		{"to a whole Mi", general, "", "100m 100Mi", "100m 103Mi"},
		{"CPU rises to the minimum", general, "", "30m 128Mi", "50m 128Mi"},
		{"the first container gets what is added", general, "", "10m 64Mi, 10m 64Mi, 10m 64Mi", "30m 64Mi, 10m 64Mi, 10m 64Mi"},
		{"the ratio follows the minimum", general, "", "30m 512Mi", "77m 512Mi"},
		{"without bursting CPU has steps", general + "-fixed", "", "300m 1Gi", "500m/500m 1Gi/1Gi"},
		{"an exact ratio raises CPU", "scale-out", "", "1 16Gi", "4 16Gi"},
		{"nothing gets the defaults", general, "", "- -", "500m 2Gi 1Gi/1Gi"},
		{"CPU alone", general, "", "100m -", "100m 665Mi"},
		{"memory alone", general, "", "- 8Gi", "1231m 8Gi"},
		{"a default inside the range stays", general, "", "1 -", "1 2Gi"},
		{"a large CPU alone", general, "", "8 -", "8 8Gi"},
		{"a small memory alone", general, "", "- 128Mi", "125m 128Mi"},
		{"an exact ratio forgives less than a unit", "scale-out", "", "333m -", "333m 1363Mi"},
		{"a limit gives the request", general, "", "-/1 -/2Gi", "1/1 2Gi/2Gi"},
		{"a request drops to its limit", general, "", "2/1 4Gi/2Gi", "1/1 2Gi/2Gi"},
		{"a request of zero gets the default, up to its limit", general, "", "0/4 0/1Gi", "500m/4 1Gi/1Gi"},
		{"a limit of zero is none", general, "", "0/0 1Gi", "500m 1Gi"},
		{"limits stay", general, "", "1/4 2Gi/8Gi", "1/4 2Gi/8Gi"},
		{"a limit is lifted", general, "", "4/8 1Gi/2Gi", "4/8 4Gi/4Gi"},
		{"spelling stays", general, "", "500m 1G", "500m 1G"},
		{"without bursting limits fall", general + "-fixed", "", "1/4 2Gi/8Gi", "1/1 2Gi/2Gi"},
		{"without bursting the minimum is higher", general + "-fixed", "", "10m 10Mi", "250m/250m 512Mi/512Mi"},
		{"the ratio follows the step", general + "-fixed", "", "1100m 1200Mi", "1250m/1250m 1280Mi/1280Mi"},
		{"the general minimum", general, "", "1m 1Mi", "50m 52Mi"},
		{"balanced minimum", "balanced", "", "1m 1Mi", "250m 512Mi"},
		{"balanced ratio", "balanced", "", "1 16Gi", "2 16Gi"},
		{"scale-out minimum", "scale-out", "", "1m 1Mi", "250m 1Gi"},
		{"performance has no default", "performance", "", "- -", "- - 1Gi/1Gi"},
		{"performance has no ratio", "performance", "", "400 1Mi 50Ti", "400 1Mi 50Ti/50Ti"},

		{"a named primary", general, annotated(v1alpha1.AnnotationPrimaryContainer, "b"), "10m 64Mi, 10m 64Mi", "10m 64Mi, 40m 64Mi"},
		{"Autopilot's annotation", general, annotated("autopilot.gke.io/primary-container", "b"), "10m 64Mi, 10m 64Mi", "10m 64Mi, 40m 64Mi"},
		{"sidecars count, and are not first", general, "", "sidecar 20m 64Mi, 10m 64Mi", "sidecar 20m 64Mi, 30m 64Mi"},

		{"DaemonSet defaults", general, daemonSet, "- -", "50m 100Mi 100Mi/100Mi"},
		{"DaemonSet minimum", general, daemonSet, "1m 1Mi", "1m 2Mi"},
		{"DaemonSet minimum without bursting", general + "-fixed", daemonSet, "1m 1Mi", "10m/10m 10Mi/10Mi"},
		{"DaemonSets have no ratio and no step", "scale-out-fixed", daemonSet, "30m 8Gi", "30m/30m 8Gi/8Gi"},

		{"not safe to evict", general, notEvictable, "100m 128Mi", "500m 512Mi"},
		{"a toleration with its selector", general, tolerating, "100m 128Mi", "500m 512Mi"},
		{"a toleration of another value", general, `spec: {nodeSelector: {team: a}, tolerations: [{key: team, value: b}]}`, "100m 128Mi", "100m 128Mi"},
		{"separated in balanced", "balanced", tolerating, "100m 128Mi", "1 4Gi"},
		{"separated defaults in balanced", "balanced", tolerating, "- -", "2 8Gi"},
		{"separated in scale-out", "scale-out", tolerating, "100m 128Mi", "500m 2Gi"},
		{"anti-affinity at the minimum", general, antiAffinity, "500m 512Mi", "500m 512Mi"},
		{"anti-affinity with the defaults", "balanced", antiAffinity, "- -", "2 8Gi"},

		{"storage minimum", general, "", "1 1Gi 1Mi", "1 1Gi 10Mi/10Mi"},
		{"the storage limit equals the request", general, "", "1 1Gi 2Gi/8Gi", "1 1Gi 2Gi/2Gi"},

		{"init gets the sum, without sidecars", general, "", "sidecar 1 1Gi 1Gi, init - -, 1 1Gi 1Gi, 2 3Gi 2Gi",
			"sidecar 1 1Gi 1Gi/1Gi, init 3 4Gi 3Gi/3Gi, 1 1Gi 1Gi/1Gi, 2 3Gi 2Gi/2Gi"},
		{"init with zero gets the adjusted sum", general, "", "init 0 64Mi, 10m 64Mi", "init 50m 64Mi, 50m 64Mi"},
		{"init without bursting", general + "-fixed", "", "init - -, 1 1Gi", "init 1/1 1Gi/1Gi, 1/1 1Gi/1Gi"},

		{"pod-level resources take the rules", general, "", "500m 50Mi, - -, pod 1/1 100Mi/200Mi", "500m 50Mi, - -, pod 1/1 1Gi/1Gi"},
		{"a pod-level limit covers its containers'", general + "-fixed", "", "100m/1 -, pod 500m 2Gi", "100m/1 -, pod 1/1 2Gi/2Gi"},

		{"a flat size", "performance-flat", "", "-/2 -/1Gi -/2Gi", "200m/2 1Gi/1Gi 53687091/2Gi"},
		{"a request below its limit stays", "performance-flat", "", "1/2 1Gi", "1/2 1Gi"},
		{"a preset", "performance-flat", nano, "-/1 -", "100m/1 128Mi/128Mi 53687091/2Gi"},
		{"a preset without ratios", "performance", nano, "- -", "250m/250m 128Mi/128Mi 2Gi/2Gi"},
		{"ratios meet minimums", general + "-flat", nano, "- -", "50m/250m 128Mi/128Mi 53687091/2Gi"},
		{"dedicated CPU", general + "-flat", annotated(v1alpha1.AnnotationDedicatedCPU, "true"), "init - -, 2/2 1Gi/1Gi", "init - - -, 2/2 1Gi/1Gi -"},
		{"a KubeVirt VM", general + "-flat", `metadata: {labels: {kubevirt.io: virt-launcher}}`, "2/2 1Gi/1Gi", "2/2 1Gi/1Gi -"},
		{"dedicated CPU exempts from no other class", general, annotated(v1alpha1.AnnotationDedicatedCPU, "true"), "2/2 1Gi/1Gi", "2/2 2Gi/2Gi"},
	} {
		t.Run(c.name, func(t *testing.T) {
			result := sizeclass.Admit(classes[c.class], newPod(t, c.pod, c.in), ratio.Defaults())
			last := c.want[strings.LastIndex(c.want, ",")+1:]
			if got := spellResult(result, len(strings.Fields(strings.TrimPrefix(last, " pod")))); got != c.want || result.Pod == nil {
				t.Errorf("got %q, want %q (refusal: %s)", got, c.want, result.Refusal)
			}
		})
	}
}

func TestAdmitRefuses(t *testing.T) {
	for _, c := range []struct{ class, pod, in, want string }{
		{general, "", "31 64Gi", "the pod's CPU request of 31 is above the maximum of 30 in size class general-purpose"},
		{general, "", "30001m 64Gi", "CPU request of 30001m is above the maximum of 30 "},
		{general, "", "20 60Gi, 1 51Gi", "memory request of 111Gi is above the maximum of 110Gi"},
		{general, "", "init 31 1Gi, 1 1Gi", "CPU request of 31 is above"},
		{general, "", "- -, pod 31 64Gi", "CPU request of 31 is above"},
		{general, "", "1 1Gi 6Gi, 1 1Gi 5Gi", "ephemeral storage request of 11Gi is above the maximum of 10Gi"},
		{general, daemonSet, "31 1Gi", "maximum of 30"},
		{general + "-flat", annotated(v1alpha1.AnnotationDedicatedCPU, "true"), "32/32 1Gi", "maximum of 30"},
		{"balanced", "", "223 300Gi", "maximum of 222"},
		{"balanced", "", "200 852Gi", "maximum of 851Gi"},
		{"scale-out", "", "1 220Gi", "CPU request of 55 is above the maximum of 54"},
		{"scale-out", onArm, "44 176Gi", "maximum of 43 in size class scale-out on arm64"},
		{"scale-out", `spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
			{matchExpressions: [{key: kubernetes.io/arch, operator: In, values: [arm64]}]}]}}}}`, "44 176Gi", "on arm64"},
		{"performance", "", "1 1Gi 57Ti", "maximum of 56Ti"},
		{general, antiAffinity, "250m 1Gi", "CPU request of 250m is below the minimum of 500m in size class general-purpose for pods with required anti-affinity"},
		{"balanced", antiAffinity, "1 2Gi", "memory request of 2Gi is below the minimum of 4Gi"},
		{general, annotated(v1alpha1.AnnotationPrimaryContainer, "init"), "init - -, - -, - -", `names the container "init", but the pod's running containers are a, b`},
		{general, annotated(v1alpha1.AnnotationPreset, "t1.huge"), "- -", `unknown preset "t1.huge"`},
		{general, "", "-1 1Gi", "-1 of CPU in container a is negative"},
		{"performance", "", "1 8Ei", "larger than any machine"},
	} {
		result := sizeclass.Admit(classes[c.class], newPod(t, c.pod, c.in), ratio.Defaults())
		if result.Pod != nil || !strings.Contains(result.Refusal.Message(), c.want) {
			t.Errorf("%s in %s: got the refusal %q, want %q", c.in, c.class, result.Refusal, c.want)
		}
	}
}

func admitAccelerated(t *testing.T, class, kind string, count int64, containers string) sizeclass.Result {
	t.Helper()
	pod := newPod(t, "", containers)
	if kind != "" {
		pod.Spec.NodeSelector = map[string]string{"cloud.google.com/gke-accelerator": kind}
	}
	pod.Spec.Containers[0].Resources.Limits["nvidia.com/gpu"] = *resource.NewQuantity(count, resource.DecimalSI)
	return sizeclass.Admit(classes[class], pod, ratio.Defaults())
}

func TestAcceleratorMaximums(t *testing.T) {
	const wide = 56 * 1024
	for _, c := range []struct {
		kind                 string
		count                int64
		cpu, memory, storage float64
	}{
		{"tesla-t4", 1, 46, 287.5, wide}, {"tesla-t4", 2, 46, 287.5, wide}, {"tesla-t4", 4, 94, 587.5, wide},
		{"l4", 1, 31, 115, wide}, {"l4", 2, 23, 83, wide}, {"l4", 4, 47, 177, wide}, {"l4", 8, 95, 363, wide},
		{"tesla-a100", 1, 11, 74, wide}, {"tesla-a100", 2, 22, 148, wide}, {"tesla-a100", 4, 46, 310, wide},
		{"tesla-a100", 8, 94, 632, wide}, {"tesla-a100", 16, 94, 1264, wide},
		{"a100-80gb", 1, 11, 148, 280}, {"a100-80gb", 2, 22, 310, 585}, {"a100-80gb", 4, 46, 632, 1220}, {"a100-80gb", 8, 94, 1264, 2540},
		{"h100-80gb", 8, 206, 1795, 5250},
	} {
		for _, class := range sizeclass.Shipped().Names() {
			for i, over := range [][3]float64{{}, {0.5, 0, 0}, {0, 0.5, 0}, {0, 0, 0.5}} {
				in := fmt.Sprintf("%g %gGi %gGi", c.cpu+over[0], c.memory+over[1], c.storage+over[2])
				if result := admitAccelerated(t, class, "nvidia-"+c.kind, c.count, in); (result.Pod != nil) != (i == 0) {
					t.Errorf("%d x %s with %s in %s: refusal %q", c.count, c.kind, in, class, result.Refusal)
				}
			}
		}
	}
}

func TestAcceleratorPods(t *testing.T) {
	for _, c := range []struct {
		kind     string
		count    int64
		in, want string
	}{
		{"nvidia-l4", 1, "- -", "- - 1Gi/1Gi"},
		{"nvidia-l4", 1, "1m 100Gi", "1m 100Gi 1Gi/1Gi"},
		{"nvidia-l4", 0, "- -", "500m 2Gi 1Gi/1Gi"},
		{"", 1, "1m 100Gi", "1m 100Gi 1Gi/1Gi"},
		{"", 1, "31 1Gi", "maximum of 30"},
		{"nvidia-l4", 2, "24 1Gi", "maximum of 23 in size class general-purpose for 2 x nvidia-l4"},
		{"nvidia-l4", 3, "- -", "the counts of that type are 1, 2, 4, 8"},
		{"nvidia-l5", 1, "- -", `no accelerator type "nvidia-l5"; its types are nvidia-tesla-t4, nvidia-l4,`},
	} {
		result := admitAccelerated(t, general, c.kind, c.count, c.in)
		if got := spellResult(result, 3); (result.Pod == nil || got != c.want) && !strings.Contains(result.Refusal.Message(), c.want) {
			t.Errorf("%d x %q with %s: got %q and the refusal %q, want %q", c.count, c.kind, c.in, got, result.Refusal, c.want)
		}
	}
}

func TestAdmitWarns(t *testing.T) {
	for _, c := range []struct{ class, in, want string }{
		{general, "100m 512m/512m", "[container a: 512m of memory means about half a byte; did you mean 512Mi?]"},
		{general, "100m 256", "[container a: 256 of memory means 256 bytes; did you mean 256Mi?]"},
		{general, "1 1.2Gi", "[]"},
		{general, "init 2 1Gi, 1 1Gi",
			"[container init: this init container sets the pod's CPU reservation to 2 for as long as it lives, though its running containers request 1]"},
		{general, "sidecar 1 1Gi, init - -, 1 1Gi", "[]"},
		{"performance-flat", "2/2 1Gi/1Gi", `[container a: the pod was Guaranteed with whole CPUs and is now Burstable, so it gets no pinned cores; ` +
			`to keep them, annotate it trimtab.dev/dedicated-cpu: "true"]`},
		{"performance-flat", "1500m/1500m 1Gi/1Gi", "[]"},
		{"performance-flat", "2/2 1Gi/2Gi", "[]"},
	} {
		if got := fmt.Sprint(sizeclass.Admit(classes[c.class], newPod(t, "", c.in), ratio.Defaults()).Warnings); got != c.want {
			t.Errorf("%s: got %s, want %s", c.in, got, c.want)
		}
	}
}

func adjustmentOf(t *testing.T, pod *corev1.Pod) (adjustment sizeclass.Adjustment) {
	t.Helper()
	if err := json.Unmarshal([]byte(pod.Annotations[v1alpha1.AnnotationAdjustment]), &adjustment); err != nil {
		t.Fatal(err)
	}
	return adjustment
}

func TestOnlyAnAdjustedPodIsAnnotated(t *testing.T) {
	if pod := sizeclass.Admit(classes[general], newPod(t, "", "1 1Gi 1Gi/1Gi"), ratio.Defaults()).Pod; pod.Annotations != nil {
		t.Errorf("a valid pod got %v", pod.Annotations)
	}
	got := adjustmentOf(t, sizeclass.Admit(classes[general], newPod(t, "", "4 1Gi 1Gi/1Gi"), ratio.Defaults()).Pod)
	want := "general-purpose: 4 1Gi -> 4 4Gi [{a ClassRatio the pod's memory is raised from 1Gi to 4Gi: size class general-purpose needs at least 1Gi of memory per CPU}]"
	if text := fmt.Sprintf("%s: %s -> %s %v", got.Class, spell(got.Input["a"], 2), spell(got.Output["a"], 2), got.Reasons); text != want {
		t.Errorf("got  %s\nwant %s", text, want)
	}
}

func TestAdmittingAfterSizingKeepsTheSizeAndMovesInitWithIt(t *testing.T) {
	class := classes[general+"-flat"]
	pod := sizeclass.Admit(class, newPod(t, "", "init - -, -/20 -/4Gi"), ratio.Defaults()).Pod
	pod.Spec.Containers[0].Resources = resources("1/1 1Gi/1Gi 1Gi/1Gi")
	pod.Annotations[v1alpha1.AnnotationDeclared] = `{"a":{}}`

	result := sizeclass.Admit(class, pod, ratio.Defaults())
	if got, want := spellResult(result, 2), "init 1 1Gi, 1/1 1Gi/1Gi"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if input := adjustmentOf(t, result.Pod).Input; spell(input["a"], 2) != "20/20 4Gi/4Gi" || spell(input["init"], 2) != "- -" {
		t.Errorf("the first input was lost: %v", input)
	}
}

func TestAWrittenAnnotationExemptsFromNothing(t *testing.T) {
	for _, text := range []string{`{"class":"general-purpose","output":{"a":{"requests":{"cpu":"1m","memory":"1Mi"}}}}`, "null", "[", `{"class":"general-purpose"}`} {
		result := sizeclass.Admit(classes[general], newPod(t, annotated(v1alpha1.AnnotationAdjustment, text), "1m 1Mi"), ratio.Defaults())
		if got := spellResult(result, 2); got != "50m 52Mi" {
			t.Errorf("with %s: got %s", text, got)
		}
	}
}
