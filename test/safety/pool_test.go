package safety

import (
	"context"
	"maps"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/simnode"
)

const poolLabel = "sim.trimtab.dev/pool"

// pool is a set of nodes that only one test's pods run on.
type pool struct {
	t      *testing.T
	ns     string
	labels map[string]string
}

// startPool is start with a pool, in which a container named ballast is not sized.
func startPool(t *testing.T, changes ...func(*v1alpha1.SizingPolicySpec)) (string, *pool) {
	t.Helper()
	ns, _ := start(t, append(changes, func(spec *v1alpha1.SizingPolicySpec) { spec.ExcludeContainers = []string{"ballast"} })...)
	return ns, &pool{t, ns, map[string]string{poolLabel: ns}}
}

// add returns the new node's name.
func (p *pool) add(name, cores, bytes string) string {
	p.t.Helper()
	name = p.ns + "-" + name
	taints := []corev1.Taint{{Key: poolLabel, Effect: corev1.TaintEffectNoSchedule}}
	kit.Must(p.t, bed.Nodes.AddNode(p.t.Context(), simnode.Node{Name: name, Size: simnode.Use(cores, bytes), Labels: maps.Clone(p.labels), Taints: taints}))
	p.t.Cleanup(func() {
		kit.Must(p.t, client.IgnoreNotFound(bed.Nodes.RemoveNode(context.WithoutCancel(p.t.Context()), name)))
	})
	return name
}

func (p *pool) admit(spec *corev1.PodSpec) {
	spec.NodeSelector, spec.Tolerations = map[string]string{poolLabel: p.ns}, []corev1.Toleration{{Key: poolLabel, Operator: corev1.TolerationOpExists}}
}

func (p *pool) deploy(w *kit.Workload) *appsv1.Deployment {
	p.t.Helper()
	deployment := w.Deployment()
	p.admit(&deployment.Spec.Template.Spec)
	bed.Create(p.t, deployment)
	return deployment
}

// fill gives room on a node to a pod that Trimtab neither sizes nor moves.
func (p *pool) fill(node, request, uses string) {
	p.t.Helper()
	bed.Create(p.t, kit.App(p.ns, "ballast").Edit(func(c *corev1.Container) { c.Name = "ballast" }).Requests(request, "32Mi").Uses(uses, "10Mi").OnNode(node).Pod())
	bed.AwaitPods(p.t, p.ns, "ballast", 1, kit.Ready)
}

func runsOn(node string) podCheck {
	return func(pod *corev1.Pod) error {
		return kit.Expect(pod.Spec.NodeName == node, "it is on %q", pod.Spec.NodeName)
	}
}
