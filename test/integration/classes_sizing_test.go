package integration

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/sizeclass"
	"trimtab.dev/trimtab/test/classtest"
	"trimtab.dev/trimtab/test/kit"
)

func satisfies(class *v1alpha1.SizeClass) func(*corev1.Pod) error {
	return func(pod *corev1.Pod) error { return classtest.Check(class, pod) }
}

func TestSizingAndTheClassDoNotUndoEachOther(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ spec, cpu, memory string }{
		"bursting": {`{defaults: {cpu: 500m, memory: 2Gi}, min: {cpu: 80m, memory: 200Mi}}`, "80m", "200Mi"},
		"ratio":    {`{defaults: {cpu: 500m, memory: 2Gi}, min: {cpu: 100m}, memoryPerCPU: {min: 4Gi, max: 4Gi}}`, "100m", "410Mi"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			class := classFrom(t, c.spec)
			bed.Create(t, class)
			ns := classNamespace(t, class.Name)
			bed.Policy(t, ns)
			deployment := kit.App(ns, "idle").Replicas(2).Uses("2m", "20Mi").Init("migrate").Deployment()
			bed.Create(t, deployment)
			bed.AwaitPods(t, ns, "idle", 2, kit.Ready, kit.HasRequests(c.cpu, c.memory), kit.NeverRestarted, satisfies(class))
			// Their init containers still reserve the defaults, so nothing is saved until the pods are replaced.
			bed.AwaitSizing(t, ns, "deployment-idle", func(s *v1alpha1.Sizing) error {
				inForce, recommended := size.FromAmounts(s.Status.PodRequests.InForce), size.FromAmounts(s.Status.PodRequests.Recommended)
				return kit.Expect(inForce[size.CPU] == 500 && size.CPU.Text(recommended[size.CPU]).String() == c.cpu, "%v in force, %v recommended", inForce, recommended)
			})

			bed.Update(t, deployment, func() { deployment.Spec.Replicas = new(int32(3)) })
			generations := map[string]int64{}
			for _, pod := range bed.AwaitPods(t, ns, "idle", 3, kit.Ready, kit.HasRequests(c.cpu, c.memory)) {
				generations[pod.Name] = pod.Generation
				if init, app := pod.Spec.InitContainers[0].Resources, pod.Spec.Containers[0].Resources; pod.Generation == 1 {
					generations["new"] = 1
					if !equality.Semantic.DeepEqual(init.Requests, app.Requests) {
						t.Errorf("the new pod's init container requests %v, and its application %v", init.Requests, app.Requests)
					}
				}
			}
			if generations["new"] == 0 {
				t.Errorf("no pod was created at the size in force: %v", generations)
			}
			kit.Consistently(t, 4*time.Second, "nothing is resized again", func() error {
				return kit.CheckPods(bed.Pods(t, ns, "idle"), 3, func(pod *corev1.Pod) error {
					return kit.Expect(pod.Generation == generations[pod.Name], "%s is at generation %d", pod.Name, pod.Generation)
				})
			})
		})
	}
}

func TestARescueStaysInsideAClassWithoutBursting(t *testing.T) {
	t.Parallel()
	class := classFrom(t, `{bursting: false, memoryPerCPU: {max: 1Gi}, max: {memory: 4Gi}}`)
	bed.Create(t, class)
	ns := classNamespace(t, class.Name)
	bed.Policy(t, ns)
	bed.Create(t, kit.App(ns, "hungry").Requests("100m", "256Mi").Uses("10m", "300Mi").Deployment())
	bed.AwaitPods(t, ns, "hungry", 1, kit.Ready, satisfies(class), func(pod *corev1.Pod) error {
		total := sizeclass.Total(pod)
		return kit.Expect(total[size.Memory] > 300*size.Mi && total[size.CPU] >= 500, "the pod requests %v", total)
	})
}

func TestASizingCannotPassItsClass(t *testing.T) {
	t.Parallel()
	ns := classNamespace(t, generalPurpose)
	bed.Policy(t, ns)
	bed.Create(t, kit.App(ns, "web").Requests("500m", "256Mi").Uses("5m", "20Mi").Container("proxy").Requests("10m", "32Mi").Uses("1m", "5Mi").Deployment())
	bed.AwaitPods(t, ns, "web", 1, kit.Ready)
	bed.AwaitSizing(t, ns, "deployment-web")

	refused := bed.Run(t, "set", "deploy/web", "-n", ns, "-c", "app", "--cpu-request", "30")
	if refused.Code == 0 || !strings.Contains(refused.Stderr, "above the maximum of 30 in size class general-purpose") {
		t.Errorf("30 CPUs beside another container gave %+v", refused)
	}
	early := &v1alpha1.Sizing{ObjectMeta: metav1.ObjectMeta{Namespace: ns, Name: "deployment-next"}}
	kit.Must(t, yaml.UnmarshalStrict([]byte(`{workload: {apiVersion: apps/v1, kind: Deployment, name: next}, containers: [{name: app, cpu: {limit: 31}}]}`), &early.Spec))
	expectText(t, newAuthor(t).tries(t.Context(), early), "refused", "CPU request of 31 is above the maximum of 30")

	raised := bed.Run(t, "set", "deploy/web", "-n", ns, "-c", "app", "--memory-request", "13Gi")
	if raised.Code != 0 || !strings.Contains(raised.Stderr, "allows at most 6.5Gi of memory per CPU") {
		t.Errorf("13Gi gave %+v", raised)
	}
	bed.AwaitPods(t, ns, "web", 1, kit.HasRequests("", "13Gi"), satisfies(sizeclass.Shipped()[generalPurpose]))
}

func TestAClassThatComesLaterKeepsARescuedSize(t *testing.T) {
	t.Parallel()
	ns := bed.Namespace(t)
	bed.Policy(t, ns)
	bed.Create(t, kit.App(ns, "hungry").Requests("200m", "128Mi").Limits("", "128Mi").Uses("150m", "300Mi").Deployment())
	var rescued int64
	bed.AwaitPods(t, ns, "hungry", 1, kit.Ready, func(pod *corev1.Pod) error {
		rescued = pod.Spec.Containers[0].Resources.Limits.Memory().Value()
		return kit.Expect(rescued > 300*size.Mi, "the limit is %d", rescued)
	})
	setClass(t, ns, "balanced")
	sizing := bed.AwaitSizing(t, ns, "deployment-hungry", func(s *v1alpha1.Sizing) error {
		cpu := size.CPU.FromValues(s.Status.Containers[0].CPU.InForce)
		return kit.Expect(cpu.Request >= 250, "CPU is at %v", cpu)
	})
	if memory := size.Memory.FromValues(sizing.Status.Containers[0].Memory.InForce); memory.Limit < max(rescued, 512*size.Mi) {
		t.Errorf("the memory in force fell to %v", memory)
	}
}
