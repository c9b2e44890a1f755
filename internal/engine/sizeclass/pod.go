package sizeclass

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// PodLevel stands in place of a container's name for the pod's own spec.resources.
const PodLevel = "(pod)"

// dimension is a resource that a class has rules for. The first two equal size.CPU and size.Memory.
type dimension int

const (
	cpu dimension = iota
	memory
	storage
)

var (
	dimensions = [...]dimension{cpu, memory, storage}
	compute    = [...]dimension{cpu, memory}
)

func (d dimension) unit() size.Resource { return min(size.Resource(d), size.Memory) }

func (d dimension) name() corev1.ResourceName {
	if d == storage {
		return corev1.ResourceEphemeralStorage
	}
	return d.unit().Name()
}

func (d dimension) String() string {
	if d == storage {
		return "ephemeral storage"
	}
	return d.unit().String()
}

func (d dimension) text(amount int64) ExactText { return Exact(d.unit(), amount) }

func (d dimension) in(list corev1.ResourceList) int64 {
	q := list[d.name()]
	return d.unit().Amount(&q)
}

type role int

const (
	roleApplication role = iota
	roleSidecar
	roleInit
	rolePod
)

type pairs [len(dimensions)]size.Pair

func readPairs(resources *corev1.ResourceRequirements) pairs {
	var p pairs
	for _, d := range dimensions {
		p[d] = size.Pair{Request: d.in(resources.Requests), Limit: d.in(resources.Limits)}
	}
	return p
}

// member is a container, or the pod's own resources, while the passes work on it.
type member struct {
	name      string
	role      role
	resources *corev1.ResourceRequirements
	// given is what the pod came with, and now what the passes have made of it.
	given, now pairs
	// settled members have been through a class or through sizing, so their sizes are no longer flat ones.
	settled bool
	// notes explains each change.
	notes []Note
}

func (m *member) explain(code reason.Code, format string, args ...any) {
	m.notes = append(m.notes, Note{m.name, reason.New(code, format, args...)})
}

func (m *member) requests() size.Amounts {
	return size.Amounts{m.now[cpu].Request, m.now[memory].Request}
}

// membersOf lists the init containers and sidecars in their order, then the application containers, then the pod's own resources.
func membersOf(pod *corev1.Pod) []*member {
	members := make([]*member, 0, len(pod.Spec.InitContainers)+len(pod.Spec.Containers)+1)
	add := func(name string, role role, resources *corev1.ResourceRequirements) {
		given := readPairs(resources)
		members = append(members, &member{name: name, role: role, resources: resources, given: given, now: given})
	}
	for i := range pod.Spec.InitContainers {
		if c := &pod.Spec.InitContainers[i]; isSidecar(c) {
			add(c.Name, roleSidecar, &c.Resources)
		} else {
			add(c.Name, roleInit, &c.Resources)
		}
	}
	for i := range pod.Spec.Containers {
		add(pod.Spec.Containers[i].Name, roleApplication, &pod.Spec.Containers[i].Resources)
	}
	if resourcehelper.IsPodLevelResourcesSet(pod) {
		add(PodLevel, rolePod, pod.Spec.Resources)
	}
	return members
}

// inheritRequests gives the pod's own resources the containers' total wherever they state no request.
func (m *member) inheritRequests(members []*member) {
	for _, d := range compute {
		if _, written := m.resources.Requests[d.name()]; !written {
			m.given[d].Request = reserve(members, d).total()
			m.now[d] = m.given[d]
		}
	}
}

// write stores the values that changed, and leaves the others as they are spelled.
func (m *member) write() {
	set := func(list *corev1.ResourceList, d dimension, amount int64) {
		if *list == nil {
			*list = corev1.ResourceList{}
		}
		(*list)[d.name()] = d.unit().Quantity(amount)
	}
	for _, d := range dimensions {
		if m.now[d] == m.given[d] {
			continue
		}
		if m.now[d].Request != m.given[d].Request {
			set(&m.resources.Requests, d, m.now[d].Request)
		}
		switch {
		case m.now[d].Limit == 0:
			// The API server takes a limit of 0 as none, yet refuses a request above it.
			delete(m.resources.Limits, d.name())
		case m.now[d].Limit != m.given[d].Limit || exceedsExactly(m.resources.Requests[d.name()], m.resources.Limits[d.name()]):
			set(&m.resources.Limits, d, m.now[d].Limit)
		}
	}
}

// exceedsExactly sees the fractions of a byte that amounts round away, as in a limit of 1.2Gi.
func exceedsExactly(request, limit resource.Quantity) bool { return request.Cmp(limit) > 0 }

// reservation is how much of a dimension the containers hold while they run, and at the heaviest init step.
type reservation struct {
	running, starting int64
	heaviest          *member
}

func (r reservation) total() int64 { return max(r.running, r.starting) }

func reserve(members []*member, d dimension) reservation {
	var r reservation
	for _, m := range members {
		sum := min(r.running+m.now[d].Request, size.Ceiling)
		switch {
		case m.role == roleApplication || m.role == roleSidecar:
			r.running = sum
		case m.role == roleInit && sum > r.starting:
			r.starting, r.heaviest = sum, m
		}
	}
	return r
}

// totalOf is the pod's effective request, without the overhead of its runtime class.
func totalOf(members []*member, d dimension) int64 {
	total := reserve(members, d).total()
	if n := len(members); n > 0 && members[n-1].role == rolePod {
		total = max(total, members[n-1].now[d].Request)
	}
	return total
}

// Total is the CPU and memory that a class's maximum is held against.
func Total(pod *corev1.Pod) size.Amounts {
	members := membersOf(pod)
	return size.Amounts{totalOf(members, cpu), totalOf(members, memory)}
}
