// Package fittest draws random pods and LimitRanges, for the tests of fit against Kubernetes' own code and API server.
package fittest

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Source gives a number from 0 to n-1.
type Source func(n int) int

func pick[T any](draw Source, choices ...T) T { return choices[draw(len(choices))] }

// amount is often round, so that values meet each other and the ends of ranges, and sometimes not a whole Mi.
func (draw Source) amount(r size.Resource) int64 {
	switch draw(4) {
	case 0:
		return int64(1+draw(1000)) * r.Unit()
	case 1:
		return int64(1+draw(1000)) * size.Amounts{1, 1e6}[r]
	default:
		return pick[int64](draw, 100, 10, 50, 200, 300, 500, 1000) * r.Unit()
	}
}

// Size draws a container's size. All sizes of a Guaranteed pod must be drawn as such.
func (draw Source) Size(guaranteed bool) (s size.Size) {
	for _, r := range size.Resources {
		a, b := draw.amount(r), draw.amount(r)
		s[r] = size.Pair{Request: a, Limit: a}
		if !guaranteed {
			s[r] = pick(draw, size.Pair{Request: min(a, b), Limit: max(a, b)}, size.Pair{Request: min(a, b), Limit: max(a, b)}, s[r], size.Pair{Request: a}, size.Pair{})
		}
	}
	return s
}

// Pod draws a pod of any QoS class, with sidecars and init containers in any order.
func (draw Source) Pod() *corev1.PodSpec {
	spec, guaranteed := &corev1.PodSpec{}, draw(4) == 3
	container := func(name string, i int) corev1.Container {
		c := corev1.Container{Name: fmt.Sprint(name, i), Image: "example.test/app:1"}
		draw.Size(guaranteed).WriteTo(&c.Resources)
		return c
	}
	for i := range 1 + draw(3) {
		spec.Containers = append(spec.Containers, container("app", i))
	}
	for i := range draw(4) {
		c := container("init", i)
		if draw(2) == 1 {
			c.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		}
		spec.InitContainers = append(spec.InitContainers, c)
	}
	return spec
}

// LimitRange draws rules for containers and for pods that the API server accepts.
func (draw Source) LimitRange() corev1.LimitRange {
	var result corev1.LimitRange
	for _, kind := range []corev1.LimitType{corev1.LimitTypeContainer, corev1.LimitTypePod} {
		item := corev1.LimitRangeItem{Type: kind, Min: corev1.ResourceList{}, Max: corev1.ResourceList{}, MaxLimitRequestRatio: corev1.ResourceList{}}
		scale := int64(1)
		if kind == corev1.LimitTypePod {
			scale = 3
		}
		for _, r := range size.Resources {
			if draw(3) == 2 {
				item.Min[r.Name()] = r.Quantity(pick[int64](draw, 10, 50, 100) * scale * r.Unit())
			}
			if draw(3) == 2 {
				item.Max[r.Name()] = r.Quantity(pick[int64](draw, 1000, 800) * scale * r.Unit())
			}
			if draw(4) == 3 {
				item.MaxLimitRequestRatio[r.Name()] = resource.MustParse(pick(draw, "8", "3", "2.3", "1.1"))
			}
		}
		result.Spec.Limits = append(result.Spec.Limits, item)
	}
	return result
}

// Propose gives most containers of a pod a new size, with no regard for any rule.
func (draw Source) Propose(pod *fit.Pod) {
	for i := range pod.Containers {
		c := &pod.Containers[i]
		wanted := draw.Size(draw(3) == 2)
		for _, r := range size.Resources {
			limit := c.From[r].Limit
			if limit != 0 {
				limit = max(limit, wanted[r].Request)
			}
			c.To[r] = pick(draw, wanted[r], size.Pair{Request: max(wanted[r].Request, 1), Limit: limit}, c.From[r])
		}
	}
}
