package quota

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/yaml"

	"trimtab.dev/trimtab/internal/engine/size"
)

var (
	now            = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)
	cpuRequests    = Dimension{Resource: size.CPU}
	memoryRequests = Dimension{Resource: size.Memory}
	memoryLimits   = Dimension{Resource: size.Memory, Limit: true}
)

func parse[T any](t *testing.T, text string) *T {
	t.Helper()
	var value T
	if err := yaml.UnmarshalStrict([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return &value
}

// memory takes Mi.
func memory(request, limit int64) size.Size {
	return size.Size{size.Memory: {Request: request * size.Mi, Limit: limit * size.Mi}}
}

func TestCapsFor(t *testing.T) {
	quotas := parse[[]corev1.ResourceQuota](t, `
- {metadata: {name: lowered}, spec: {hard: {cpu: 1}}, status: {hard: {cpu: 2}, used: {cpu: 300m}}}
- {metadata: {name: raised}, spec: {hard: {limits.memory: 2Gi}}, status: {hard: {limits.memory: 1Gi}, used: {limits.memory: 2Gi}}}
- {metadata: {name: fresh}, spec: {hard: {requests.memory: 1Gi}}}
- {metadata: {name: objects}, spec: {hard: {pods: 3, requests.storage: 1Gi}}}
- {metadata: {name: jobs}, spec: {hard: {cpu: 1}, scopes: [Terminating]}}
- {metadata: {name: closed}, spec: {hard: {requests.cpu: 0}}, status: {hard: {requests.cpu: 0}, used: {requests.cpu: 0}}}`)
	caps := CapsFor(*quotas, &corev1.PodSpec{})
	if diff := cmp.Diff(Caps{
		{Quota: "closed", Key: "requests.cpu", Dimension: cpuRequests},
		{Quota: "fresh", Key: "requests.memory", Dimension: memoryRequests, Hard: size.Gi, Uncounted: true},
		{Quota: "lowered", Key: "cpu", Dimension: cpuRequests, Hard: 1000, Used: 300},
		{Quota: "raised", Key: "limits.memory", Dimension: memoryLimits, Hard: size.Gi, Used: 2 * size.Gi},
	}, caps); diff != "" {
		t.Fatal(diff)
	}
	for i, want := range []int64{0, 0, 700, 0} {
		if got := caps[i].Free(); got != want {
			t.Errorf("%s has %d free, want %d", caps[i].Quota, got, want)
		}
	}
}

func TestCovers(t *testing.T) {
	class := func(operator string) string {
		return `{scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: ` + operator + `}]}}`
	}
	for _, c := range []struct {
		quota, pod string
		want       bool
	}{
		{`{}`, `{}`, true},
		{`{scopes: [Terminating]}`, `{activeDeadlineSeconds: 5}`, true},
		{`{scopes: [NotTerminating]}`, `{activeDeadlineSeconds: 5}`, false},
		{`{scopes: [BestEffort]}`, `{}`, false},
		{`{scopes: [NotBestEffort, NotTerminating]}`, `{}`, true},
		{`{scopes: [NotBestEffort, Terminating]}`, `{}`, false},
		{`{scopes: [VolumeAttributesClass]}`, `{}`, false},
		{class(`In, values: [high]`), `{priorityClassName: high}`, true},
		{class(`In, values: [high]`), `{priorityClassName: low}`, false},
		{class(`NotIn, values: [high]`), `{}`, true},
		{class(`NotIn, values: [high]`), `{priorityClassName: high}`, false},
		{class(`Exists`), `{}`, false},
		{class(`DoesNotExist`), `{}`, true},
		{`{scopes: [CrossNamespacePodAffinity]}`, `{affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{}]}}}`, false},
		{`{scopes: [CrossNamespacePodAffinity]}`,
			`{affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{podAffinityTerm: {namespaceSelector: {}}}]}}}`, true},
	} {
		if got := Covers(parse[corev1.ResourceQuota](t, `{spec: `+c.quota+`}`), parse[corev1.PodSpec](t, c.pod)); got != c.want {
			t.Errorf("quota %s, pod %s: got %v", c.quota, c.pod, got)
		}
	}
}

func TestHeld(t *testing.T) {
	const resized = `spec: {containers: [{name: a, resources: {requests: {memory: 300Mi}, limits: {memory: 400Mi}}}]}
status:
  containerStatuses: [{name: a, resources: {requests: {memory: 100Mi}, limits: {memory: 800Mi}}}]`
	for name, c := range map[string]struct {
		pod  string
		want size.Size
	}{
		"a limit stands in for a missing request": {`spec: {containers: [{resources: {limits: {memory: 64Mi}}}]}`, memory(64, 64)},
		"sidecars add up, and the heaviest init step wins": {`spec:
  overhead: {memory: 1Mi}
  containers: [{resources: {requests: {memory: 100Mi}, limits: {memory: 900Mi}}}]
  initContainers:
  - {restartPolicy: Always, resources: {limits: {memory: 10Mi}}}
  - {resources: {limits: {memory: 500Mi}}}`, memory(511, 911)},
		"a resize counts at the larger of old and new": {resized, memory(300, 800)},
		"an infeasible resize does not count":          {resized + "\n  conditions: [{type: PodResizePending, reason: Infeasible}]", memory(100, 800)},
	} {
		if got := Held(parse[corev1.Pod](t, c.pod), nil); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestCounts(t *testing.T) {
	deleted := func(ago time.Duration) corev1.Pod {
		return corev1.Pod{ObjectMeta: metav1.ObjectMeta{DeletionTimestamp: &metav1.Time{Time: now.Add(-ago)}, DeletionGracePeriodSeconds: new(int64(30))}}
	}
	for name, c := range map[string]struct {
		pod  corev1.Pod
		want bool
	}{
		"pending":           {corev1.Pod{}, true},
		"failed":            {corev1.Pod{Status: corev1.PodStatus{Phase: corev1.PodFailed}}, false},
		"terminating":       {deleted(30 * time.Second), true},
		"stuck terminating": {deleted(31 * time.Second), false},
	} {
		if got := Counts(&c.pod, now); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestSurge(t *testing.T) {
	for strategy, want := range map[string]int{
		`{}`: 2, `{type: Recreate}`: 0, `{rollingUpdate: {maxSurge: 0}}`: 0, `{rollingUpdate: {maxSurge: 50%}}`: 3, `{rollingUpdate: {maxSurge: 99}}`: 5,
	} {
		if got := DeploymentSurge(*parse[appsv1.DeploymentStrategy](t, strategy), 5); got != want {
			t.Errorf("Deployment %s: got %d, want %d", strategy, got, want)
		}
	}
	for strategy, want := range map[string]int{`{}`: 0, `{rollingUpdate: {maxSurge: 10%}}`: 1, `{type: OnDelete, rollingUpdate: {maxSurge: 1}}`: 0} {
		if got := DaemonSetSurge(*parse[appsv1.DaemonSetUpdateStrategy](t, strategy), 5); got != want {
			t.Errorf("DaemonSet %s: got %d, want %d", strategy, got, want)
		}
	}
	if got := Surge(new(intstr.FromString("many")), 5); got != 0 {
		t.Errorf("nonsense surges by %d", got)
	}
}

func TestNeed(t *testing.T) {
	project := func(before, after size.Size, pods, replicas, surge int) size.Size {
		p := Projection{Before: before, After: after, Replicas: replicas, Surge: surge}
		for range pods {
			p.AddPod(before, Max(before, after))
		}
		return p.Need()
	}
	for name, c := range map[string]struct{ got, want size.Size }{
		"every replica grows":                    {project(memory(100, 200), memory(150, 400), 3, 3, 0), memory(150, 600)},
		"missing replicas and surge count whole": {project(memory(100, 200), memory(150, 400), 1, 2, 1), memory(350, 1000)},
		"a surge under way counts once":          {project(memory(100, 200), memory(150, 400), 3, 2, 1), memory(150, 600)},
		"what is not raised needs nothing":       {project(memory(100, 200), memory(50, 300), 1, 2, 1), memory(0, 700)},
		"no count of pods overflows":             {project(size.Size{}, memory(1<<30, 0), 0, 1<<30, 0), size.Size{size.Memory: {Request: size.Ceiling}}},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}

func TestAShortfallNamesTheQuotaAndTheDimension(t *testing.T) {
	p := &Projection{Before: memory(100, 100), After: memory(100, 200), Replicas: 2, Surge: 1}
	caps := Caps{{Quota: "team", Key: "limits.memory", Dimension: memoryLimits, Hard: size.Gi, Used: 424 * size.Mi}}
	if got := caps.Check(p); got != nil {
		t.Fatalf("an exact fit is refused: %v", got)
	}
	caps[0].Promised = 1
	const want = "The quota team has no room in limits.memory: the new size needs 600Mi more for 2 replicas and a rollout's surge of 1, " +
		"and 599Mi of 1Gi is free; raise the quota, or lower other sizes in the namespace."
	if got := caps.Check(p)[0].Reason(); got.Code != NoQuotaRoom || got.Message() != want {
		t.Errorf("got %s: %s", got.Code, got.Message())
	}
	if got := caps.Unpromised().Check(p); got != nil || caps[0].Promised != 1 {
		t.Errorf("without promises: %v, and the caps are now %v", got, caps)
	}
	caps[0].Uncounted = true
	if got := caps.Check(p)[0].Reason().Code; got != QuotaNotCounted {
		t.Errorf("got %s", got)
	}
}
