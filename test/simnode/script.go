package simnode

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Annotations script a pod. Add ".CONTAINER" to UsageAnnotation or RunForAnnotation for one container.
const (
	// UsageAnnotation is what a container needs, such as "cpu=250m,memory=400Mi,cache=1Gi".
	// It also takes active, burst and wait, for the last three fields of Usage.
	UsageAnnotation = "sim.trimtab.dev/usage"
	// FaultAnnotation lists faults, such as "Unready,NoMetrics".
	FaultAnnotation = "sim.trimtab.dev/fault"
	// RunForAnnotation is how long a container runs until it succeeds, such as "3s".
	RunForAnnotation = "sim.trimtab.dev/run-for"
)

// Usage is an amount of CPU and memory.
type Usage struct {
	MilliCPU int64
	Memory   int64 // bytes
	// FileCache is held beside Memory, as far as the limit leaves room. It never kills, and metrics leave it out.
	FileCache int64
	// ActiveCache is file cache that is in use, so metrics count it.
	ActiveCache int64
	// BurstCPU is the rate, in millicores, at which the container works when it does. A lower limit throttles it, whatever its mean.
	BurstCPU int64
	// WaitPercent is the share of the time in which it waits for a processor, as on a crowded node.
	WaitPercent int64
}

// idle is the need of a container that nothing scripts.
var idle = Usage{MilliCPU: 1, Memory: 4 << 20}

// Use makes a Usage from two quantities, and panics if one is malformed.
func Use(cpu, memory string) Usage {
	c, m := resource.MustParse(cpu), resource.MustParse(memory)
	return Usage{MilliCPU: c.MilliValue(), Memory: m.Value()}
}

// Moment is what a Load may depend on.
type Moment struct {
	Now       time.Time
	Age       time.Duration // since the container last started
	Pod       *corev1.Pod   // read only
	Container string
	Restarts  int32
	// Replicas counts the running pods of the same controller, for a load that they share.
	Replicas int
}

// Load is what a container needs at a moment. CPU above the limit is throttled, and memory above it kills.
// A Load must not call the Simulator.
type Load func(Moment) Usage

// Fault is a way for a pod to be unwell.
type Fault string

// The faults. The first four keep a pod that has not started yet from starting.
const (
	Stuck       Fault = "Stuck"       // ContainerCreating, with a FailedCreatePodSandBox event
	Pulling     Fault = "Pulling"     // ContainerCreating, with a Pulling event
	Mounting    Fault = "Mounting"    // ContainerCreating, with a FailedMount event
	PullBackOff Fault = "PullBackOff" // ImagePullBackOff
	Unready     Fault = "Unready"     // runs, but fails its readiness probe
	Crashing    Fault = "Crashing"    // exits with code 1 as soon as it starts
	NoMetrics   Fault = "NoMetrics"   // missing from metrics.k8s.io
	NoResize    Fault = "NoResize"    // reports no resources, as on a kubelet without in-place resize
	Infeasible  Fault = "Infeasible"  // every resize is answered so, as on a node with swap or pinned cores
)

var faults = []Fault{Stuck, Pulling, Mounting, PullBackOff, Unready, Crashing, NoMetrics, NoResize, Infeasible}

// Target picks containers, present and future, in a namespace. An empty field matches everything,
// but a plain init container is matched only by its name.
type Target struct {
	Namespace string
	// Workload is the name of the pod's controller, of that one's Deployment or CronJob, or the pod's label "app".
	Workload  string
	Pod       string
	Container string
}

func (t Target) matchesPod(pod *corev1.Pod) bool {
	if t.Namespace != pod.Namespace || (t.Pod != "" && t.Pod != pod.Name) {
		return false
	}
	if t.Workload == "" || t.Workload == pod.Labels["app"] {
		return true
	}
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil {
		return false
	}
	if owner.Name == t.Workload {
		return true
	}
	suffix, ok := strings.CutPrefix(owner.Name, t.Workload+"-")
	return ok && (owner.Kind == "ReplicaSet" || owner.Kind == "Job") && !strings.Contains(suffix, "-")
}

func (t Target) matchesContainer(c *container) bool {
	return t.Container == c.name || (t.Container == "" && c.role != initStep)
}

// script holds what the Go API has set in one namespace. The latest matching rule wins.
type script struct {
	loads       []rule[Load]
	faults      []rule[[]Fault]
	metricsDown bool
}

type rule[T any] struct {
	target Target
	value  T
}

func withRule[T any](rules []rule[T], target Target, value T) []rule[T] {
	rules = slices.DeleteFunc(rules, func(r rule[T]) bool { return r.target == target })
	return append(rules, rule[T]{target, value})
}

func (s script) need(c *container, at Moment) (Usage, error) {
	for _, r := range slices.Backward(s.loads) {
		if r.target.matchesPod(at.Pod) && r.target.matchesContainer(c) {
			return r.value(at), nil
		}
	}
	return parseUsage(annotation(at.Pod, UsageAnnotation, c, c.role != initStep))
}

func (s script) faultsOf(pod *corev1.Pod) ([]Fault, error) {
	for _, r := range slices.Backward(s.faults) {
		if r.target.matchesPod(pod) {
			return r.value, nil
		}
	}
	var found []Fault
	for _, name := range list(pod.Annotations[FaultAnnotation]) {
		if !slices.Contains(faults, Fault(name)) {
			return nil, fmt.Errorf("%s: %q is not one of %v", FaultAnnotation, name, faults)
		}
		found = append(found, Fault(name))
	}
	return found, nil
}

// runTime says how long a container runs before it succeeds; forever if it is not finite.
func runTime(pod *corev1.Pod, c *container) (length time.Duration, finite bool, err error) {
	text := annotation(pod, RunForAnnotation, c, c.role == regular)
	if owner := metav1.GetControllerOfNoCopy(pod); c.role == regular && owner != nil && owner.Kind == "Job" {
		text = cmp.Or(text, "2s")
	}
	if text == "" {
		return 0, c.role == initStep, nil
	}
	if length, err = time.ParseDuration(text); err != nil {
		return 0, false, fmt.Errorf("%s: %w", RunForAnnotation, err)
	}
	return length, true, nil
}

// annotation returns the container's own value, else the pod's if the container inherits it.
func annotation(pod *corev1.Pod, key string, c *container, inherits bool) string {
	if value, ok := pod.Annotations[key+"."+c.name]; ok || !inherits {
		return value
	}
	return pod.Annotations[key]
}

func parseUsage(text string) (Usage, error) {
	usage := idle
	for _, item := range list(text) {
		name, value, _ := strings.Cut(item, "=")
		amount, err := resource.ParseQuantity(value)
		switch {
		case err == nil && name == "cpu":
			usage.MilliCPU = amount.MilliValue()
		case err == nil && name == "memory":
			usage.Memory = amount.Value()
		case err == nil && name == "cache":
			usage.FileCache = amount.Value()
		case err == nil && name == "active":
			usage.ActiveCache = amount.Value()
		case err == nil && name == "burst":
			usage.BurstCPU = amount.MilliValue()
		case err == nil && name == "wait":
			usage.WaitPercent = amount.Value()
		default:
			return idle, fmt.Errorf("%s: %q is not NAME=QUANTITY, for one of cpu, memory, cache, active, burst and wait", UsageAnnotation, item)
		}
	}
	return usage, nil
}

func list(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
}
