// Package fit makes a pod's proposed sizes admissible. The decision, the
// resizer and the webhook all go through it, so that none undoes another.
package fit

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Container is a regular container or a native sidecar, on its way from one size to another.
type Container struct {
	Name    string
	Sidecar bool
	// Init is true for an init container that is sized, and Beside is then how many sidecars start before it.
	Init     bool
	Beside   int
	From, To size.Size
	// Pinned values are an owner's, or are left out of sizing: they are taken whole or not at all.
	Pinned [len(size.Resources)]bool
	// MinRequest is the low end of an owner's range. Its high end is the limit, which then stays too.
	MinRequest size.Amounts
	// Restarts marks what a running container cannot change without a restart. No pass starts such a change.
	Restarts [len(size.Resources)]bool
	// Notes holds, for each resource, why a pass last changed To.
	Notes [len(size.Resources)]Note
}

// Note says which pass changed a value, and why.
type Note struct {
	Pass   string
	Reason reason.Reason
}

// Init is an init container that is not a sidecar. It is not sized.
type Init struct {
	Name string
	Size size.Size
	// Sidecars is how many sidecars start before it, and so run beside it.
	Sidecars int
	// Derived marks the requests that a size class sets, in each new pod, to the sum of the regular containers'.
	Derived [len(size.Resources)]bool
}

// Shape is the part of a pod that sizing does not change but must count.
type Shape struct {
	Inits    []Init
	Overhead size.Amounts
}

// Pod is what Fit works on. Sidecars are in the order in which they start.
type Pod struct {
	Shape
	Containers []Container
	// InPlace is true for a running pod, and false for one yet to be created.
	InPlace bool
	// KeepQoS forbids a change of QoS class. InPlace implies it.
	KeepQoS bool

	pass string
}

// Side picks the sizes before or after the change.
type Side int

// The sides of a change.
const (
	Before Side = iota
	After
)

// Size returns the container's size on one side of the change.
func (c *Container) Size(side Side) size.Size {
	if side == Before {
		return c.From
	}
	return c.To
}

// Requests is what the pod reserves: the larger of its running containers and its heaviest init step, plus overhead.
func (p *Pod) Requests(side Side) size.Amounts {
	return p.total(side, size.Size.Requests).Plus(p.Overhead)
}

// Limits is the sum of the limits that are set, counted as Requests counts.
func (p *Pod) Limits(side Side) size.Amounts {
	limits := p.total(side, size.Size.Limits)
	for _, r := range size.Resources {
		if limits[r] != 0 {
			limits[r] += p.Overhead[r]
		}
	}
	return limits
}

func (p *Pod) total(side Side, pick func(size.Size) size.Amounts) size.Amounts {
	var running, heaviestInit size.Amounts
	initStep := func(step size.Amounts, beside int) {
		for i := range p.Containers {
			if c := &p.Containers[i]; c.Sidecar && beside > 0 {
				step = step.Plus(pick(c.Size(side)))
				beside--
			}
		}
		heaviestInit = heaviestInit.Max(step)
	}
	for i := range p.Containers {
		if c := &p.Containers[i]; c.Init {
			initStep(pick(c.Size(side)), c.Beside)
		} else {
			running = running.Plus(pick(c.Size(side)))
		}
	}
	for _, init := range p.Inits {
		initStep(pick(p.initSize(init, side)), init.Sidecars)
	}
	return running.Max(heaviestInit)
}

// Take removes an init container from the shape, so that it can be sized. It reports whether there was one of that name.
func (s *Shape) Take(name string) (Init, bool) {
	i := slices.IndexFunc(s.Inits, func(init Init) bool { return init.Name == name })
	if i < 0 {
		return Init{}, false
	}
	taken := s.Inits[i]
	s.Inits = slices.Concat(s.Inits[:i], s.Inits[i+1:])
	return taken, true
}

func (p *Pod) initSize(init Init, side Side) size.Size {
	for _, r := range size.Resources {
		if !init.Derived[r] {
			continue
		}
		was, sum := init.Size[r], int64(0)
		for i := range p.Containers {
			if c := &p.Containers[i]; !c.Sidecar && !c.Init {
				sum += c.Size(side)[r].Request
			}
		}
		if init.Size[r].Request = sum; was.Limit != 0 && (was.Limit == was.Request || was.Limit < sum) {
			init.Size[r].Limit = sum
		}
	}
	return init.Size
}

// QoS is the pod's class on one side of the change.
func (p *Pod) QoS(side Side) corev1.PodQOSClass {
	guaranteed, bestEffort := true, true
	count := func(s size.Size) {
		guaranteed = guaranteed && s.Guaranteed()
		bestEffort = bestEffort && s.IsZero()
	}
	for i := range p.Containers {
		count(p.Containers[i].Size(side))
	}
	for _, init := range p.Inits {
		count(init.Size)
	}
	switch {
	case bestEffort:
		return corev1.PodQOSBestEffort
	case guaranteed:
		return corev1.PodQOSGuaranteed
	default:
		return corev1.PodQOSBurstable
	}
}

// Changes reports whether any container's size of a resource changes.
func (p *Pod) Changes(r size.Resource) bool {
	for i := range p.Containers {
		if c := &p.Containers[i]; c.From[r] != c.To[r] {
			return true
		}
	}
	return false
}

// Changed reports whether any size changes.
func (p *Pod) Changed() bool { return p.Changes(size.CPU) || p.Changes(size.Memory) }

// FromSpec describes a pod or a template with no change proposed yet. Regular containers come first, then sidecars.
func FromSpec(spec *corev1.PodSpec) *Pod {
	pod := &Pod{Shape: Shape{Overhead: size.FromList(spec.Overhead)}, Containers: make([]Container, 0, len(spec.Containers))}
	add := func(c *corev1.Container, sidecar bool) {
		s := size.Effective(c.Resources)
		pod.Containers = append(pod.Containers, Container{Name: c.Name, Sidecar: sidecar, From: s, To: s})
	}
	for i := range spec.Containers {
		add(&spec.Containers[i], false)
	}
	for i := range spec.InitContainers {
		c := &spec.InitContainers[i]
		if IsSidecar(c) {
			add(c, true)
			continue
		}
		pod.Inits = append(pod.Inits, Init{Name: c.Name, Size: size.Effective(c.Resources), Sidecars: len(pod.Containers) - len(spec.Containers)})
	}
	return pod
}

// IsSidecar reports whether an init container keeps running beside the others.
func IsSidecar(c *corev1.Container) bool {
	return c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways
}

// Find returns the container or init container of that name, or nil.
func Find(spec *corev1.PodSpec, name string) *corev1.Container {
	for _, list := range [][]corev1.Container{spec.Containers, spec.InitContainers} {
		for i := range list {
			if list[i].Name == name {
				return &list[i]
			}
		}
	}
	return nil
}
