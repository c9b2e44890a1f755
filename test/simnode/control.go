package simnode

import (
	"fmt"
	"time"
)

// SetUsage gives containers a constant need. It takes precedence over annotations and earlier calls.
func (s *Simulator) SetUsage(target Target, usage Usage) {
	s.SetLoad(target, func(Moment) Usage { return usage })
}

// SetLoad gives containers a need that varies. It takes precedence over annotations and earlier calls.
func (s *Simulator) SetLoad(target Target, load Load) {
	s.edit(target.Namespace, func(sc *script) { sc.loads = withRule(sc.loads, target, load) })
}

// SetFaults replaces the faults of pods. With none, the pods are well again.
func (s *Simulator) SetFaults(target Target, faults ...Fault) {
	s.edit(target.Namespace, func(sc *script) { sc.faults = withRule(sc.faults, target, faults) })
}

// SetMetricsDown makes metrics.k8s.io answer 503 for a namespace, and leave it out of cluster-wide lists.
// With no namespace, it answers 503 to every request for metrics.
func (s *Simulator) SetMetricsDown(namespace string, down bool) {
	s.edit(namespace, func(sc *script) { sc.metricsDown = down })
}

func (s *Simulator) edit(namespace string, change func(*script)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	sc := s.scripts[namespace]
	change(&sc)
	s.scripts[namespace] = sc
}

// OOMKill kills running containers once, whatever they use, as a peak between two samples would.
func (s *Simulator) OOMKill(target Target) error { return s.Terminate(target, exitKilled, reasonOOM) }

// Terminate ends the current run of containers with an exit code and a reason, such as 137 and "Error".
func (s *Simulator) Terminate(target Target, code int32, reason string) error {
	return s.eachRunning(target, func(p *pod, c *container) { p.exited(c, s.world(p, time.Now()), code, reason) })
}

// Evict ends running pods as a kubelet under memory pressure does.
func (s *Simulator) Evict(target Target) error {
	return s.eachRunning(target, func(p *pod, _ *container) { p.evict(time.Now()) })
}

// Cgroup is what holds a running container, whatever its pod's status claims. A limit of 0 is none.
type Cgroup struct {
	Request, Limit, Usage Usage
	// PodLimit is the limit on all of the pod's containers together.
	PodLimit Usage
}

// Cgroups returns the cgroups of running containers, by "POD/CONTAINER".
func (s *Simulator) Cgroups(target Target) (map[string]Cgroup, error) {
	found := map[string]Cgroup{}
	err := s.eachRunning(target, func(p *pod, c *container) {
		found[p.object.Name+"/"+c.name] = Cgroup{
			Request: usageOf(c.actuated.Requests), Limit: usageOf(c.actuated.Limits), Usage: c.usage, PodLimit: p.limit,
		}
	})
	return found, err
}

func (s *Simulator) eachRunning(target Target, visit func(*pod, *container)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := fmt.Errorf("no running container matches %+v", target)
	for _, p := range s.pods {
		for _, c := range p.containers {
			if c.running && target.matchesPod(p.object) && target.matchesContainer(c) {
				visit(p, c)
				err = nil
			}
		}
	}
	return err
}
