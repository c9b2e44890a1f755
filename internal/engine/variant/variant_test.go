package variant

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/internal/engine/size"
)

func TestNodesOfOneInstanceTypeAreOneVariant(t *testing.T) {
	for want, nodes := range map[string][]size.Amounts{
		"node-4cpu-16gi": {{3920, 14_800 * size.Mi}, {3860, 12_900 * size.Mi}, {4000, 16*size.Gi + 10*size.Mi}},
		"node-8cpu-16gi": {{7910, 14_800 * size.Mi}},
		"node-1cpu-1gi":  {{940, 600 * size.Mi}, {100, size.Mi}},
		"":               {{}, {4000, 0}},
	} {
		for _, node := range nodes {
			if got := Of(Origin{Daemon: true, Node: node}); got != want {
				t.Errorf("a node of %v is %q, not %q", node, got, want)
			}
		}
	}
	if got := Nominal("node-4cpu-16gi"); got != (size.Amounts{4 * size.Core, 16 * size.Gi}) {
		t.Errorf("the name is read back as %v", got)
	}
}

func TestOnlySizesSetTemplatesApart(t *testing.T) {
	of := func(image string, memory size.Pair) string {
		resources := size.Size{size.Memory: memory}.Requirements()
		return Of(Origin{Template: &corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: image, Resources: resources}}}})
	}
	template := of("app:1", size.Pair{Limit: size.Gi})
	if pod := of("app:2", size.Pair{Request: size.Gi, Limit: size.Gi}); pod != template {
		t.Errorf("another image, with the request that the API server fills in, is %s and not %s", pod, template)
	}
	if of("app:1", size.Pair{Limit: 2 * size.Gi}) == template || ByNode(template) {
		t.Errorf("%s is also another size, or a size of node", template)
	}
}
