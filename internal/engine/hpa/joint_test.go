package hpa_test

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/hpa"
	"trimtab.dev/trimtab/internal/engine/size"
)

func withProxy() *hpa.Pod {
	return &hpa.Pod{Containers: []hpa.Container{
		{Name: "app", Size: size.Size{{Request: 400}, {Request: 192 * size.Mi}}},
		{Name: "proxy", Size: size.Size{{Request: 100}}},
	}}
}

func ofContainer(r size.Resource, container string, percent int32) autoscalingv2.MetricSpec {
	return autoscalingv2.MetricSpec{Type: autoscalingv2.ContainerResourceMetricSourceType, ContainerResource: &autoscalingv2.ContainerResourceMetricSource{
		Name: r.Name(), Container: container, Target: hpa.UtilizationMetric(r, percent).Resource.Target,
	}}
}

func TestJointKeepsTheScalingPoint(t *testing.T) {
	joint, err := hpa.Joint(cpuSpec(70, ofContainer(size.Memory, "app", 75), queue("10")), withProxy())
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, m := range hpa.Metrics(&joint) {
		got = append(got, m.String()+" at "+m.TargetText())
	}
	want := "CPU at 350m a pod; memory of container app at 144Mi a pod; external metric queue at 10 a pod"
	if strings.Join(got, "; ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATargetNeedsItsRequests(t *testing.T) {
	for want, metric := range map[string]autoscalingv2.MetricSpec{
		"container proxy has no memory request":     hpa.UtilizationMetric(size.Memory, 80),
		"container web, which the pods do not have": ofContainer(size.CPU, "web", 80),
	} {
		if err := hpa.CheckRequests(cpuSpec(70, metric), withProxy()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestJointCountsMatchPlainOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		plain := cpuSpec(40 + random.Int32N(80))
		joint, err := hpa.Joint(plain, new(using(0)))
		if err != nil {
			t.Fatal(err)
		}
		pods, usage := 1+random.Int32N(9), random.Int64N(1500)
		resized := repeat(pods, usage)
		for i := range resized {
			resized[i].Containers[0].Size[size.CPU].Request = 10 + random.Int64N(2000)
		}
		want, got := hpa.Decide(plain, input(repeat(pods, usage))).Replicas, hpa.Decide(&joint, input(resized)).Replicas
		if got < want-1 || got > want+1 {
			t.Fatalf("%d pods using %dm under %v: joint gives %d, plain %d", pods, usage, hpa.Metrics(plain), got, want)
		}
	}
}

func TestPatches(t *testing.T) {
	a := &hpa.Autoscaler{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "api"}, Spec: *cpuSpec(70, queue("10"))}
	patch, err := hpa.JointPatch(a, withProxy())
	want := `kubectl patch hpa api -n shop --type json -p '[{"op":"replace","path":"/spec/metrics/0","value":{"type":"Resource","resource":{"name":"cpu","target":{"type":"AverageValue","averageValue":"350m"}}}}]'`
	if err != nil || patch.Command() != want {
		t.Errorf("got %+v, %v; want %s", patch, err, want)
	}
	a.Spec.Metrics = a.Spec.Metrics[1:]
	if _, err := hpa.JointPatch(a, withProxy()); !errors.Is(err, hpa.ErrAlreadyJoint) {
		t.Errorf("with no utilisation target: got %v", err)
	}

	object := &unstructured.Unstructured{}
	if err := object.UnmarshalJSON([]byte(`{"kind":"ScaledObject","metadata":{"namespace":"shop","name":"api"},"spec":{"triggers":[
		{"type":"cron"},{"type":"memory","metadata":{"type":"Utilization","value":"75","containerName":"app"}}]}}`)); err != nil {
		t.Fatal(err)
	}
	patch, err = hpa.ScaledObjectPatch(object, withProxy())
	want = `kubectl patch scaledobject api -n shop --type json -p '[{"op":"add","path":"/spec/triggers/1/metricType","value":"AverageValue"},` +
		`{"op":"replace","path":"/spec/triggers/1/metadata/value","value":"144Mi"},{"op":"remove","path":"/spec/triggers/1/metadata/type"}]'`
	if err != nil || patch.Command() != want {
		t.Errorf("got %+v, %v; want %s", patch, err, want)
	}
}

func TestValidate(t *testing.T) {
	n := func(value int32) *int32 { return &value }
	for want, settings := range map[string]v1alpha1.Autoscale{
		"at least 1 replica":                     {MinReplicas: n(0)},
		"minimum of 6 is above the maximum of 5": {MinReplicas: n(6)},
		"cannot be negative":                     {MemoryTarget: n(-1)},
		"needs a target":                         {Enabled: true, CPUTarget: n(0)},
	} {
		if err := hpa.Validate(&settings); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if err := hpa.Validate(&v1alpha1.Autoscale{Enabled: true, CPUTarget: n(250)}); err != nil {
		t.Errorf("a target over 100 is legal: %v", err)
	}
}

func TestOnlyTrimtabsOwnAutoscalerIsManaged(t *testing.T) {
	workload := v1alpha1.WorkloadReference{APIVersion: "apps/v1", Kind: "Deployment", Name: "api"}
	labelled := func(name string, owners ...metav1.OwnerReference) hpa.Autoscaler {
		meta := metav1.ObjectMeta{Name: name, Labels: map[string]string{hpa.LabelManagedBy: hpa.ManagerName}, OwnerReferences: owners}
		return hpa.Autoscaler{ObjectMeta: meta, Spec: hpa.Spec(workload, &v1alpha1.Autoscale{})}
	}
	other := labelled("a-statefulset")
	other.Spec.ScaleTargetRef.Kind = "StatefulSet"
	found := hpa.On(workload, []hpa.Autoscaler{
		labelled("deployment-api"), other, labelled("my-copy"),
		labelled("keda-hpa-api", metav1.OwnerReference{Kind: "ScaledObject", Name: "api", Controller: new(true)}),
	})
	var got []string
	for _, a := range found {
		got = append(got, a.Name+":"+hpa.Owner(a)+map[bool]string{true: "managed"}[hpa.IsManaged(a)])
	}
	if want := "keda-hpa-api:ScaledObject/api my-copy: deployment-api:managed"; strings.Join(got, " ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
