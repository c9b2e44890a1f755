package classcmd

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit/kittest"
	"trimtab.dev/trimtab/internal/cluster/scheme"
)

func admit(t *testing.T, stdin string, args ...string) kittest.Result {
	t.Helper()
	return kittest.Command{New: NewAdmit, Stdin: stdin}.Run(t, append([]string{"admit"}, args...)...)
}

func podWith(namespace, resources string) string {
	return "---\n{apiVersion: v1, kind: Pod, metadata: {name: web, namespace: '" + namespace + "'}, spec: {containers: [{name: app, resources: {" + resources + "}}]}}\n"
}

func object(apiVersion, kind, metadata, spec string) string {
	return "---\n{apiVersion: " + apiVersion + ", kind: " + kind + ", metadata: {" + metadata + "}, spec: {" + spec + "}}\n"
}

func ownClass(spec string) string {
	return object("trimtab.dev/v1alpha1", "SizeClass", "name: own", spec)
}

func TestAdmitPrints(t *testing.T) {
	tooLarge := podWith("shop", "requests: {cpu: 40}")
	kittest.Golden(t, "admit", admit(t, tooLarge, "-f", "testdata/shop.yaml", "-f", "-", "--class", "general-purpose", "-o", "wide").String()+
		admit(t, tooLarge+podWith("", "requests: {cpu: 300m, memory: 1Gi}"), "-f", "-", "--class", "general-purpose", "--bursting=false").String())
}

func TestAdmittingTheOutputChangesNothing(t *testing.T) {
	for _, format := range []string{"yaml", "json"} {
		first := admit(t, "", "-f", "testdata/shop.yaml", "--class", "scale-out", "-o", format)
		second := admit(t, first.Stdout, "-f", "-", "--class", "scale-out", "-o", format)
		if first.Stdout != second.Stdout || !strings.Contains(second.Stderr, "3 pods: 0 adjusted, 3 unchanged") {
			t.Errorf("%s\n%s", first, second)
		}
	}
}

func TestAdmitReadsTheRulesInItsInput(t *testing.T) {
	limitRange := func(namespace string) string {
		return object("v1", "LimitRange", "name: l, namespace: '"+namespace+"'", "limits: [{type: Container, default: {cpu: 700m}}]")
	}
	flat := podWith("", "limits: {cpu: 2}") + ownClass("requests: FromLimits")
	settings := func(cpu string) string {
		return object("trimtab.dev/v1alpha1", "Settings", "name: default", "allocationRatios: {cpu: "+cpu+"}")
	}
	for _, c := range []struct {
		stdin, args, want string
		code              int
	}{
		{podWith("a", "") + limitRange("a"), "--class balanced", "700m (limit 700m)", 0},
		{podWith("a", "") + limitRange(""), "--class balanced", "gets defaults from a LimitRange", 0},
		{podWith("a", "") + limitRange("b"), "--class balanced", "gets the CPU request 500m", 0},
		{podWith("a", "") + limitRange(""), "--class balanced -n b", "gets the CPU request 500m", 0},
		{podWith("a", "") + object("v1", "Namespace", "name: a, labels: {trimtab.dev/size-class: scale-out}", ""), "", "by size class scale-out", 0},
		{flat, "--class own", "200m (limit 2)", 0},
		{flat + settings("4"), "--class own", "500m (limit 2)", 0},
		{flat + settings("4"), "--class own --cpu-ratio 2", "1 (limit 2)", 0},
		{limitRange(""), "--class balanced", "0 pods", 0},
		{podWith("", "request: {cpu: 1}"), "--class balanced", "Warning: stdin:2: unknown field spec.containers[0].resources.request", 0},
		{podWith("", "limits: {memroy: 1Gi}"), "--class balanced --warnings-as-errors", "container app: Kubernetes has no resource memroy", 1},
		{podWith("", "limits: {example.com/fpga: 1}"), "--class balanced --warnings-as-errors", "0 warnings", 0},
		{podWith("", "requests: {memory: 512m}"), "--class balanced --warnings-as-errors", "half a byte", 1},
		{object("batch/v1", "Job", "name: j", "template: {spec: {containers: [{name: a, resources: {requests: {cpu: 2}, limits: {cpu: 1}}}]}}"),
			"--class balanced", "so Kubernetes itself refuses this Job", 0},

		{podWith("", ""), "", "nothing names a size class for pod/web", 1},
		{podWith("", ""), "--class tiny", `unknown size class "tiny"; the classes are balanced, general-purpose, performance, scale-out`, 1},
		{podWith("", "requests: {memory: 512MB}"), "--class balanced", "stdin:2: spec.containers[0].resources.requests.memory: \"512MB\": MB is not a unit", 1},
		{ownClass("min: {cpu: 2}, max: {cpu: 1}"), "--class balanced", "stdin:2: size class own is invalid: no pod could satisfy it", 1},
		{ownClass("maximum: {cpu: 1}"), "--class own", "stdin:2: unknown field spec.maximum", 1},
		{flat + settings("0"), "--class own", "allocationRatios.cpu: a ratio must be from 1 to 1000", 1},
		{flat, "--class own --bursting=false", "FromLimits needs bursting", 1},
		{flat, "--class own --bursting false", "--bursting=false", 1},
		{"# nothing", "--class balanced", "the input holds no Kubernetes object", 1},
	} {
		result := admit(t, c.stdin, append([]string{"-f", "-", "-o", "table"}, strings.Fields(c.args)...)...)
		if result.Code != c.code || !strings.Contains(result.Stdout+result.Stderr, c.want) {
			t.Errorf("want %q and exit %d from\n%s%s", c.want, c.code, c.stdin, result)
		}
	}
}

func TestCalcPrints(t *testing.T) {
	var transcript strings.Builder
	for _, line := range []string{
		"resources cpu=2 memory=4Gi nvidia.com/gpu=1", "resources --preset t1.nano cpu=1 -o json", "resources memory=512m",
		"quota cpu=10 dedicatedCPU=2 pods=50", "quota cpu=10 -o json", "heap memory=1Gi", "heap memory=1Gi -o yaml",
		"vpa-bounds min.cpu=250m min.memory=256Mi max.cpu=5000m max.memory=8Gi",
		"resources", "resources cpu", "resources cpu=1 cpu=2", "vpa-bounds cpu=1", "size",
	} {
		command := kittest.Command{New: NewCalc, Client: fake.NewClientBuilder().WithScheme(scheme.New()).Build()}
		transcript.WriteString(command.Run(t, strings.Fields("calc "+line)...).String())
	}
	kittest.Golden(t, "calc", transcript.String())
}

func TestCalcWarnsOfAResourceThatKubernetesLacks(t *testing.T) {
	for key, warns := range map[string]bool{"memroy": true, "gpu": true, "nvidia.com/gpu": false, "hugepages-2Mi": false, "pods": false, "storage": false} {
		result := kittest.Command{New: NewCalc}.Run(t, "calc", "quota", "--offline", key+"=1Gi")
		if result.Code != 0 || strings.Contains(result.Stderr, "has no resource "+key) != warns {
			t.Error(result)
		}
	}
}

func TestCalcTakesItsRatiosFromTheClusterUnlessTold(t *testing.T) {
	settings := &v1alpha1.Settings{Spec: v1alpha1.SettingsSpec{AllocationRatios: v1alpha1.AllocationRatios{CPU: ptr.To(resource.MustParse("4"))}}}
	settings.Name = v1alpha1.SettingsName
	cluster := fake.NewClientBuilder().WithScheme(scheme.New()).WithObjects(settings).Build()
	broken := interceptor.NewClient(cluster, interceptor.Funcs{
		Get: func(context.Context, client.WithWatch, client.ObjectKey, client.Object, ...client.GetOption) error {
			return errors.New("forbidden")
		},
	})
	empty := filepath.Join(t.TempDir(), "kubeconfig")
	if err := os.WriteFile(empty, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	// Inside a pod, an empty kubeconfig would mean that pod's cluster.
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	for _, c := range []struct {
		cluster    client.WithWatch
		flag, want string
		warns      bool
	}{
		{cluster, "--memory-ratio=2", "500m", false},
		{cluster, "--cpu-ratio=8", "250m", false},
		{cluster, "--offline", "200m", false},
		{broken, "--memory-ratio=2", "200m", true},
		{nil, "--kubeconfig=" + empty, "200m", false},
	} {
		result := kittest.Command{New: NewCalc, Client: c.cluster}.Run(t, "calc", "resources", "cpu=2", c.flag)
		if !strings.Contains(result.Stdout, c.want) || (result.Stderr != "") != c.warns {
			t.Errorf("want %s, and a warning %t:\n%s", c.want, c.warns, result)
		}
	}
}

func TestInputThatWouldNotFitInMemoryIsRefused(t *testing.T) {
	pod := "---\n{apiVersion: v1, kind: Pod, spec: {containers: [{name: a}], ephemeralContainers: [" + strings.Repeat("{},", maxContainers/2) + "]}}\n"
	if result := (kittest.Command{New: NewAdmit, Stdin: pod + pod}).Run(t, "admit", "-f", "-", "--class", "balanced"); !strings.Contains(result.Stderr, "stdin:4: the input has more than 50000 containers") {
		t.Errorf("%.300s", result.Stderr)
	}
}
