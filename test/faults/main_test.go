// Package faults breaks things around the real operator while it is sizing, and checks that nothing is lost, doubled or wrongly shrunk.
//
// The tests share a sandbox and run one at a time. The operator reaches the API server through a relay that can spoil its requests.
package faults

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/sandbox"
)

// severalChecks is long enough for a policy with a 1 s interval to do what it should not.
const severalChecks = 3 * time.Second

var (
	bed      *sandbox.Sandbox
	operator *sandbox.Operator
	wire     *relay
)

func TestMain(m *testing.M) {
	options := sandbox.Defaults()
	options.BackOff = time.Second
	var err error
	if bed, operator, err = sandbox.StartWithOperator(context.Background(), options); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	code := 1
	if wire, err = newRelay(operator.Kubeconfig); err == nil {
		operator.Stop()
		code = m.Run()
		operator.Kill()
		wire.close()
	}
	log, _ := os.ReadFile(operator.Log) // An operator that never ran has failed the tests already.
	// A restarting API server denies rights for a moment, so only a panic counts here.
	if err := errors.Join(err, kit.Expect(!bytes.Contains(log, []byte("panic")), "the operator panicked")); err != nil || code != 0 {
		fmt.Fprintf(os.Stderr, "%v\nThe operator's log ends:\n%s", err, log[max(0, len(log)-8000):])
		code = 1
	}
	if err := bed.Stop(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

// start runs the operator behind the relay, with leader election as in production, unless it runs already.
func start(t *testing.T) {
	t.Helper()
	kit.Must(t, operator.Start(t.Context(), "--leader-elect", "--kubeconfig", wire.kubeconfig))
}

// scene is a namespace with a workload that must shrink, one that must grow, and one in an OOM loop.
type scene struct{ namespace string }

func newNamespace(t *testing.T, changes ...func(*v1alpha1.SizingPolicySpec)) scene {
	t.Helper()
	s := scene{bed.Namespace(t)}
	bed.Policy(t, s.namespace, append(changes, func(spec *v1alpha1.SizingPolicySpec) {
		spec.Timing.RetryAfter = v1alpha1.NewDuration(3 * time.Second)
	})...)
	return s
}

func (s scene) idle() *kit.Workload {
	return kit.App(s.namespace, "idle").Replicas(2).Requests("400m", "512Mi").Uses("2m", "10Mi")
}

func (s scene) populate(t *testing.T) {
	t.Helper()
	bed.Create(t, s.idle().Deployment(),
		kit.App(s.namespace, "busy").Requests("20m", "64Mi").Uses("250m", "20Mi").Deployment(),
		kit.App(s.namespace, "starved").Requests("50m", "64Mi").Limits("", "64Mi").Uses("5m", "200Mi").Deployment())
}

func (s scene) awaitSmallNewPods(t *testing.T) {
	t.Helper()
	pod := s.idle().Pod()
	pod.OwnerReferences = bed.Pods(t, s.namespace, "idle")[0].OwnerReferences
	bed.AwaitAdmission(t, pod, func(app corev1.ResourceRequirements) bool { return app.Requests.Cpu().String() == "10m" })
}

func hasCPU(holds func(millicores int64) bool) func(*corev1.Pod) error {
	return func(pod *corev1.Pod) error {
		cpu := kit.Actual(pod, "app").Requests.Cpu()
		return kit.Expect(holds(cpu.MilliValue()), "it requests %s", cpu)
	}
}

// rescued allows for the Mi that a rescue adds to reach a pod's own cgroup.
func rescued(pod *corev1.Pod) error {
	limit := kit.Actual(pod, "app").Limits.Memory()
	return errors.Join(kit.Ready(pod), kit.Expect(limit.Value()>>20 >= 256 && limit.Value()>>20 < 260, "its memory limit is %s", limit))
}

// sized checks that every pod has come to its size.
func (s scene) sized(t *testing.T) error {
	t.Helper()
	return errors.Join(
		kit.CheckPods(bed.Pods(t, s.namespace, "idle"), 2, kit.HasRequests("10m", "32Mi"), kit.NeverRestarted),
		kit.CheckPods(bed.Pods(t, s.namespace, "busy"), 1, hasCPU(func(m int64) bool { return m >= 250 }), kit.NeverRestarted),
		kit.CheckPods(bed.Pods(t, s.namespace, "starved"), 1, rescued))
}

// await waits until the scene is sized, and checks that the journal has each doubling once.
func (s scene) await(t *testing.T) {
	t.Helper()
	kit.Eventually(t, "every pod has its size", func() error { return s.sized(t) })
	kit.Eventually(t, "each doubling has one entry", func() error {
		var limits []string
		for _, entry := range bed.Entries(t, s.namespace, "OOMKilled") {
			limits = append(limits, entry.To.Limit.String())
		}
		return kit.Expect(strings.Join(limits, " ") == "256Mi 128Mi", "the entries are for %v", limits)
	})
}
