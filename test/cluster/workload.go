package cluster

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/rest"

	"trimtab.dev/trimtab/test/kit"
)

const loadPort = 8080

// App starts a workload of the test program, with flags such as -mem=400 (MiB), -cpu=250 (millicores)
// and -grow=0.5 (MiB a second). It is ready once it holds its memory.
func (c *Cluster) App(namespace, name string, flags ...string) *kit.Workload {
	return kit.App(namespace, name).Image(c.LoadImage, append([]string{fmt.Sprintf("-listen=:%d", loadPort)}, flags...)...).
		Edit(func(container *corev1.Container) {
			container.ReadinessProbe = &corev1.Probe{
				ProbeHandler:  corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt32(loadPort)}},
				PeriodSeconds: 1, TimeoutSeconds: 10,
			}
		})
}

func proxy(request *rest.Request, pod *corev1.Pod, path string) *rest.Request {
	return request.Namespace(pod.Namespace).Resource("pods").Name(fmt.Sprintf("%s:%d", pod.Name, loadPort)).SubResource("proxy").Suffix(path)
}

// Use changes what a running pod of App uses, until its container restarts.
func (c *Cluster) Use(t testing.TB, pod *corev1.Pod, millicores, mebibytes int) {
	t.Helper()
	kit.Eventually(t, "pod "+pod.Name+" takes its new usage", func() error {
		return proxy(c.Clientset.CoreV1().RESTClient().Post(), pod, "use").
			Param("cpu", strconv.Itoa(millicores)).Param("mem", strconv.Itoa(mebibytes)).Do(t.Context()).Error()
	})
}

// Cgroup is what the kernel holds for a container. A limit of 0 is none.
type Cgroup struct {
	Version int
	// CPUWeight is cpu.shares on cgroup v1 and cpu.weight on v2. The CPU request sets it.
	CPUWeight   int64
	CPULimit    int64 // millicores
	MemoryLimit int64 // bytes
}

// Cgroup reads the cgroup of a running pod of App, from inside its container.
func (c *Cluster) Cgroup(ctx context.Context, pod *corev1.Pod) (Cgroup, error) {
	read := func(files ...string) ([]int64, error) {
		var numbers []int64
		for _, file := range files {
			content, err := proxy(c.Clientset.CoreV1().RESTClient().Get(), pod, "cgroup/"+file).DoRaw(ctx)
			if err != nil {
				return nil, fmt.Errorf("reading %s: %w", file, err)
			}
			for field := range strings.FieldsSeq(strings.ReplaceAll(string(content), "max", "0")) {
				number, err := strconv.ParseInt(field, 10, 64)
				if err != nil {
					return nil, fmt.Errorf("reading %s: %w", file, err)
				}
				if number < 0 || number > 1<<60 { // cgroup v1's two ways to say "none"
					number = 0
				}
				numbers = append(numbers, number)
			}
		}
		return numbers, nil
	}
	version := 2
	values, err := read("cpu.weight", "cpu.max", "memory.max")
	if err != nil {
		version = 1
		values, err = read("cpu/cpu.shares", "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us", "memory/memory.limit_in_bytes")
	}
	if err != nil {
		return Cgroup{}, err
	}
	return Cgroup{Version: version, CPUWeight: values[0], CPULimit: 1000 * values[1] / values[2], MemoryLimit: values[3]}, nil
}

// InCgroup checks that the kernel enforces what the spec of a pod's first container says.
func (c *Cluster) InCgroup(t testing.TB) func(*corev1.Pod) error {
	return func(pod *corev1.Pod) error {
		got, err := c.Cgroup(t.Context(), pod)
		if err != nil {
			return err
		}
		want := pod.Spec.Containers[0].Resources
		return kit.Expect(got.weighs(want.Requests.Cpu()) && got.CPULimit == want.Limits.Cpu().MilliValue() && got.MemoryLimit == want.Limits.Memory().Value(),
			"the cgroup holds %+v, but the spec has a CPU request of %s and limits of %s and %s", got, want.Requests.Cpu(), want.Limits.Cpu(), want.Limits.Memory())
	}
}

// weighs is true if the CPU weight is the one for a request.
func (g Cgroup) weighs(request *resource.Quantity) bool {
	shares := max(2, request.MilliValue()*1024/1000)
	if g.Version == 1 {
		return g.CPUWeight == shares
	}
	// Runtimes turn shares into a weight by a straight line, or since runc 1.3.2 by a curve.
	log := math.Log2(float64(shares))
	curved := math.Ceil(math.Pow(10, (log*log+125*log)/612-7.0/34))
	return g.CPUWeight == 1+(shares-2)*9999/262142 || g.CPUWeight == int64(curved)
}
