//go:build e2e

package e2e

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
)

// periods is what the kernel has counted for a container, at a time.
type periods struct {
	at             time.Time
	all, throttled float64
}

func periodsOf(t *testing.T, pod *corev1.Pod) (counted periods) {
	t.Helper()
	kit.Eventually(t, "the container shows its cpu.stat", func() (err error) {
		var text []byte
		for _, file := range []string{"cgroup/cpu.stat", "cgroup/cpu/cpu.stat"} {
			request := bed.Clientset.CoreV1().RESTClient().Get().Namespace(pod.Namespace).Resource("pods").Name(pod.Name + ":8080").SubResource("proxy")
			if text, err = request.Suffix(file).DoRaw(t.Context()); err == nil {
				break
			}
		}
		values := map[string]float64{}
		for line := range strings.Lines(string(text)) {
			name, number, _ := strings.Cut(strings.TrimSpace(line), " ")
			values[name], _ = strconv.ParseFloat(number, 64)
		}
		counted = periods{time.Now(), values["nr_periods"], values["nr_throttled"]}
		return err
	})
	return counted
}

// throttledShare watches the kernel's own counters for 150 periods.
func throttledShare(t *testing.T, pod *corev1.Pod) (share float64) {
	t.Helper()
	from := periodsOf(t, pod)
	kit.Eventually(t, "the container has run for 150 periods", func() error {
		to := periodsOf(t, pod)
		share = (to.throttled - from.throttled) / (to.all - from.all)
		return kit.Expect(to.all-from.all >= 150, "it has run for %.0f", to.all-from.all)
	})
	return share
}

// The container burns 68 ms at once every 617 ms. That is a mean of 110m, under a limit that gives it 25 ms in each period of 100 ms.
// A burst that starts late in a period is throttled less, so the interval is one that moves the start through the period.
// It needs the processor when it wants it, so it runs alone.
func TestAContainerThatIsThrottledUnderALowMeanIsRelieved(t *testing.T) {
	ns := bed.Namespace(t)
	app := bed.App(ns, "api", "-cpu=110", "-every=617ms").Requests("150m", "32Mi").Limits("250m", "").Deployment()
	bed.Create(t, app)
	pod := bed.AwaitPods(t, ns, "api", 1, kit.Ready)[0]
	before := throttledShare(t, &pod)
	if before < 0.3 {
		t.Fatalf("the container is throttled in only %.0f%% of its periods, so there is nothing to relieve", 100*before)
	}

	start := time.Now()
	bed.Policy(t, ns, shortWaits)
	entry := bed.AwaitEntry(t, ns, "ThrottlingRelieved")
	noticed := time.Since(start)
	sizing := bed.AwaitSizing(t, ns, "deployment-api", func(s *v1alpha1.Sizing) error {
		return kit.Expect(len(s.Status.Containers) > 0 && s.Status.Containers[0].CPU.Usage != nil, "it shows no usage")
	})
	if saturated := bed.Entries(t, ns, "Saturated"); len(saturated) > 0 {
		t.Errorf("the mean was at the limit: %s", saturated[0].Message)
	}
	var after float64
	// One raise may not be enough, and each takes a few of the kubelet's readings.
	kit.Must(t, kit.Poll(t.Context(), 3*kit.Patience, func() error {
		if after = throttledShare(t, &pod); after >= 0.15 {
			return fmt.Errorf("it is still throttled in %.0f%% of its periods", 100*after)
		}
		return nil
	}))
	relieved := time.Since(start)
	pod = bed.AwaitPods(t, ns, "api", 1, kit.NeverRestarted, bed.InCgroup(t))[0]
	t.Logf("throttled in %.0f%% of its periods at a mean of %s; noticed after %s: %s", 100*before, sizing.Status.Containers[0].CPU.Usage, noticed.Round(time.Second), entry.Message)
	t.Logf("throttled in %.0f%% after %s, at a limit of %s", 100*after, relieved.Round(time.Second), pod.Spec.Containers[0].Resources.Limits.Cpu())
	if out := bed.CLI(t, "doctor", "-n", ns, "-o", "wide"); !strings.Contains(out, "are read from the kubelets") {
		t.Errorf("doctor says:\n%s", out)
	}
	kit.Must(t, bed.Client.Delete(t.Context(), app))
}
