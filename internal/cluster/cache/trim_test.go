package cache

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/profile"
)

func trimmed[T runtime.Object](t *testing.T, trim func(any) (any, error), object T) T {
	t.Helper()
	result, err := trim(object.DeepCopyObject())
	if err != nil {
		t.Fatal(err)
	}
	return Unfold(result.(client.Object)).(T)
}

func TestTrimKeepsWhatSizingReadsAndSharesIt(t *testing.T) {
	pod := &corev1.Pod{}
	if err := yaml.UnmarshalStrict([]byte(`
metadata:
  annotations: {karpenter.sh/do-not-disrupt: "true", example.test/large: text}
spec:
  volumes: [{name: data}]
  containers:
  - {name: java, env: [{name: JAVA_TOOL_OPTIONS, value: -Xmx1g}], resources: {limits: {memory: 2Gi}}}
  - {name: plain, env: [{name: PASSWORD, value: secret}]}
status:
  containerStatuses:
  - {name: java, image: x, imageID: y, ready: false, restartCount: 1, lastState: {terminated: {exitCode: 137, reason: "OOMKilled", message: long}}}
`), pod); err != nil {
		t.Fatal(err)
	}
	trim := Trim()
	first, second := trimmed(t, trim, pod), trimmed(t, trim, pod)
	if got, want := profile.ReadHeap(&first.Spec.Containers[0]), profile.ReadHeap(&pod.Spec.Containers[0]); got != want || want.MinLimit == 0 {
		t.Errorf("the heap reads as %+v, and as %+v before", got, want)
	}
	if first.Status.ContainerStatuses[0].LastTerminationState.Terminated.Reason != "OOMKilled" || len(first.Annotations) != 1 {
		t.Errorf("the trimmed pod is %+v", first)
	}
	if first.Spec.Volumes != nil || first.Spec.Containers[1].Env != nil {
		t.Errorf("the trimmed pod keeps %+v", first.Spec)
	}
	if &first.Spec.Containers[0] != &second.Spec.Containers[0] {
		t.Error("two equal pods each have their own containers")
	}
	if diff := cmp.Diff(first, trimmed(t, trim, first)); diff != "" {
		t.Errorf("trimming again changes the pod: %s", diff)
	}
}

func TestTrimKeepsTheSchedulersHardRules(t *testing.T) {
	pod := &corev1.Pod{}
	if err := yaml.UnmarshalStrict([]byte(`
affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone}]}}
topologySpreadConstraints: [{topologyKey: soft, whenUnsatisfiable: ScheduleAnyway}, {topologyKey: hard, whenUnsatisfiable: DoNotSchedule}]
containers: [{name: app, ports: [{containerPort: 80}, {name: tls, containerPort: 443, hostPort: 8443}]}]
`), &pod.Spec); err != nil {
		t.Fatal(err)
	}
	trim := Trim()
	first, second := trimmed(t, trim, pod), trimmed(t, trim, pod)
	want := pod.Spec.DeepCopy()
	want.TopologySpreadConstraints, want.Containers[0].Ports = want.TopologySpreadConstraints[1:], []corev1.ContainerPort{{HostPort: 8443}}
	if diff := cmp.Diff(want, &first.Spec); diff != "" {
		t.Error(diff)
	}
	if first.Spec.Affinity != second.Spec.Affinity || &first.Spec.TopologySpreadConstraints[0] != &second.Spec.TopologySpreadConstraints[0] {
		t.Error("two equal pods each have their own rules")
	}
	node := trimmed(t, trim, &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{NodeMarks[0]: "true", "example.test/large": "text"}},
		Spec:       corev1.NodeSpec{Unschedulable: true},
	})
	if !node.Spec.Unschedulable || len(node.Annotations) != 1 {
		t.Errorf("the trimmed node is %+v", node)
	}
}

func TestTrimLeavesASizingWhole(t *testing.T) {
	sizing := &v1alpha1.Sizing{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{"example.test/owner": "shop"}}}
	if err := yaml.UnmarshalStrict([]byte(`
podRequests: {declared: {cpu: "1", memory: 1Gi}, inForce: {cpu: 1m}}
containers:
- name: app
  cpu: {inForce: {request: "1"}, usage: 1m, message: Fine., steps: [{message: Other., result: {limit: 1Gi}}]}
`), &sizing.Status); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(sizing, trimmed(t, Trim(), sizing)); diff != "" {
		t.Error(diff)
	}
}

func TestChurnCannotGrowTheSharedTables(t *testing.T) {
	shared := newInterner()
	for i := range 3 * internLimit {
		shared.strings(map[string]string{"job-name": fmt.Sprint(i)})
	}
	if held := len(shared.stringMaps.values); held > internLimit {
		t.Errorf("%d label sets are held", held)
	}
}
