package proposal

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/templatesize"
	"trimtab.dev/trimtab/internal/rewrite"
	"trimtab.dev/trimtab/internal/rewrite/yamledit"
)

// mesh says how a service mesh's injected proxy is given its size.
type mesh struct {
	requests, limits [len(size.Resources)]string
	// together is true where any one of the annotations makes the injector drop its defaults for the others.
	together bool
}

// meshes is by the name of the proxy's container.
var meshes = map[string]mesh{
	"istio-proxy": {
		requests: [...]string{"sidecar.istio.io/proxyCPU", "sidecar.istio.io/proxyMemory"},
		limits:   [...]string{"sidecar.istio.io/proxyCPULimit", "sidecar.istio.io/proxyMemoryLimit"},
		together: true,
	},
	"linkerd-proxy": {
		requests: [...]string{"config.linkerd.io/proxy-cpu-request", "config.linkerd.io/proxy-memory-request"},
		limits:   [...]string{"config.linkerd.io/proxy-cpu-limit", "config.linkerd.io/proxy-memory-limit"},
	},
}

// injected reads what a template's annotations say of each mesh's proxy.
func injected(annotations map[string]string) map[string]size.Size {
	sizes := map[string]size.Size{}
	for name, m := range meshes {
		var stated size.Size
		for _, r := range size.Resources {
			amount := func(key string) int64 {
				q, _ := size.Parse(r, annotations[key]) // What is no amount says nothing.
				return r.Amount(&q)
			}
			stated[r] = size.Pair{Request: amount(m.requests[r]), Limit: amount(m.limits[r])}
		}
		sizes[name] = stated
	}
	return sizes
}

// wishesFor lists the values that give a template's container its new size. It reports false for a container that has no place there.
func wishesFor(spec *corev1.PodSpec, c *templatesize.Container) (wishes []*rewrite.Wish, hasPlace bool) {
	changes := c.Changes()
	m, meshed := meshes[c.Name]
	own := fit.Find(spec, c.Name) != nil
	if changes.IsZero() || (!own && !meshed) {
		return nil, changes.IsZero()
	}
	if !own && m.together {
		changes = c.To
	}
	add := func(field string, annotations [len(size.Resources)]string, amounts size.Amounts) {
		for _, r := range size.Resources {
			if amounts[r] == 0 {
				continue
			}
			wish := &rewrite.Wish{Container: c.Name, Path: rewrite.Path{"metadata", "annotations", annotations[r]}, Value: yamledit.Value{Text: spell(r.Quantity(amounts[r])), String: !own}}
			if own {
				wish.Path = rewrite.ResourcesPath(spec, c.Name).Then(field, string(r.Name()))
			}
			wishes = append(wishes, wish)
		}
	}
	add("requests", m.requests, changes.Requests())
	add("limits", m.limits, changes.Limits())
	return wishes, true
}

func spell(q resource.Quantity) string { return q.String() }

// noPlace is what to say of a container that is neither in the template nor a known mesh's proxy.
const noPlace = "container %s of %s should have %s, but it is not in the template; set that where it is injected"
