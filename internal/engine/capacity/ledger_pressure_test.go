package capacity_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/internal/engine/capacity"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strain"
)

func (b *books) wait(share float64, pods ...string) {
	waits := map[strain.Pod]capacity.Wait{}
	for _, pod := range pods {
		waits[strain.Pod{Namespace: "shop", Name: pod}] = capacity.Wait{Share: share, At: b.now}
	}
	b.SetWaits(waits)
}

func TestPressureMakesABusyNodeHot(t *testing.T) {
	for name, c := range map[string]struct {
		used, wait float64
		prepare    func(*books)
		movers     []string
	}{
		"a long wait":       {used: 6000, wait: 0.6, movers: []string{"api"}},
		"a short one":       {used: 6000, wait: 0.2},
		"on a quiet node":   {used: 2000, wait: 0.6},
		"that has ended":    {used: 6000, wait: 0.6, prepare: func(b *books) { b.wait(0) }},
		"that is long past": {used: 2000, wait: 0.6, prepare: func(b *books) { b.checks(6); b.used["a"] = 6000 }},
		"of a pod with cores of its own": {used: 6000, prepare: func(b *books) {
			pinned := b.put("pinned", "a", 0, 0)
			pinned.Status.QOSClass = corev1.PodQOSGuaranteed
			pinned.Spec.Containers = []corev1.Container{{Resources: size.Size{{Request: size.Core, Limit: size.Core}}.Requirements()}}
			b.wait(0.9, "pinned")
		}},
		"where the other node is crowded too": {used: 6000, prepare: func(b *books) {
			b.put("other", "b", 100, 0)
			b.used["b"] = 4500
			b.wait(0.6, "api", "other")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBooks(t, "a", "b")
			b.heat("a", "api", "")
			b.used["a"] = c.used
			if b.wait(c.wait, "api"); c.prepare != nil {
				c.prepare(b)
			}
			b.checks(2)
			b.expectMovers(c.movers...)
		})
	}
}
