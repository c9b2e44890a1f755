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
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	podresource "k8s.io/component-helpers/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/test/kit"
)

// inspectorName names the DaemonSet that shows the pods' cgroups, which a container cannot see from inside.
const inspectorName = "trimtab-e2e-cgroups"

func (c *Cluster) addInspector(ctx context.Context) error {
	set := kit.App(metav1.NamespaceSystem, inspectorName).Image(c.LoadImage, fmt.Sprintf("-listen=:%d", loadPort)).Requests("10m", "16Mi").DaemonSet()
	spec := &set.Spec.Template.Spec
	spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	spec.Volumes = []corev1.Volume{{Name: "cgroups", VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: cgroupMount}}}}
	spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "cgroups", MountPath: "/node", ReadOnly: true}}
	if err := client.IgnoreNotFound(c.Client.Delete(ctx, set)); err != nil { // a killed run leaves it in a cluster that was given
		return err
	}
	c.stops = append(c.stops, func() { _ = c.Client.Delete(context.WithoutCancel(ctx), set) }) // the cluster may have gone
	return c.Client.Create(ctx, set)
}

// cgroup is what the kernel holds for a container or a pod.
type cgroup struct {
	kit.Cgroup
	// CPUWeight is cpu.shares on cgroup v1 and cpu.weight on v2. The CPU request sets it.
	CPUWeight int64
}

// PodCgroup reads the cgroup that holds all of a pod's containers.
func (c *Cluster) PodCgroup(t testing.TB, pod *corev1.Pod) (kit.Cgroup, error) {
	got, err := c.podCgroup(t.Context(), pod)
	return got.Cgroup, err
}

func (c *Cluster) podCgroup(ctx context.Context, pod *corev1.Pod) (cgroup, error) {
	var inspectors corev1.PodList
	if err := c.Client.List(ctx, &inspectors, client.InNamespace(metav1.NamespaceSystem),
		client.MatchingLabels{"app": inspectorName}, client.MatchingFields{"spec.nodeName": pod.Spec.NodeName}); err != nil {
		return cgroup{}, err
	}
	if len(inspectors.Items) == 0 {
		return cgroup{}, fmt.Errorf("node %q has no pod of %s", pod.Spec.NodeName, inspectorName)
	}
	return c.readCgroup(ctx, &inspectors.Items[0], "pod/"+string(pod.UID))
}

// readCgroup reads a cgroup that a pod of the test program shows in a folder.
func (c *Cluster) readCgroup(ctx context.Context, server *corev1.Pod, folder string) (cgroup, error) {
	read := func(files ...string) ([]int64, error) {
		var numbers []int64
		for _, file := range files {
			content, err := proxy(c.Clientset.CoreV1().RESTClient().Get(), server, folder+"/"+file).DoRaw(ctx)
			if err != nil {
				return nil, fmt.Errorf("reading %s/%s: %w", folder, file, err)
			}
			for field := range strings.FieldsSeq(strings.ReplaceAll(string(content), "max", "0")) {
				number, err := strconv.ParseInt(field, 10, 64)
				if err != nil {
					return nil, fmt.Errorf("reading %s/%s: %w", folder, file, err)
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
		return cgroup{}, err
	}
	return cgroup{kit.Cgroup{Version: version, CPULimit: 1000 * values[1] / values[2], MemoryLimit: values[3]}, values[0]}, nil
}

// InCgroup checks that the kernel enforces what a pod's spec says, in the cgroups of its first container and of the pod.
func (c *Cluster) InCgroup(t testing.TB) func(*corev1.Pod) error {
	return func(pod *corev1.Pod) error {
		if err := c.InContainerCgroup(t)(pod); err != nil {
			return err
		}
		got, err := c.podCgroup(t.Context(), pod)
		if err != nil {
			return err
		}
		if requests := podresource.PodRequests(pod, podresource.PodResourcesOptions{}); !got.weighs(requests.Cpu()) {
			return fmt.Errorf("the pod's cgroup holds %+v, but the spec has a CPU request of %s", got, requests.Cpu())
		}
		return got.LimitsPod(pod)
	}
}

// InContainerCgroup is InCgroup for a pod that was resized while its container was dead, whose own cgroup may lag.
func (c *Cluster) InContainerCgroup(t testing.TB) func(*corev1.Pod) error {
	return func(pod *corev1.Pod) error {
		got, err := c.readCgroup(t.Context(), pod, "cgroup")
		if err != nil {
			return err
		}
		want := pod.Spec.Containers[0].Resources
		return kit.Expect(got.weighs(want.Requests.Cpu()) && got.CPULimit == want.Limits.Cpu().MilliValue() && got.MemoryLimit == want.Limits.Memory().Value(),
			"the container's cgroup holds %+v, but the spec has a CPU request of %s and limits of %s and %s", got, want.Requests.Cpu(), want.Limits.Cpu(), want.Limits.Memory())
	}
}

// weighs is true if the CPU weight is the one for a request.
func (g cgroup) weighs(request *resource.Quantity) bool {
	shares := max(2, request.MilliValue()*1024/1000)
	if g.Version == 1 {
		return g.CPUWeight == shares
	}
	// Runtimes turn shares into a weight by a straight line, or since runc 1.3.2 by a curve.
	log := math.Log2(float64(shares))
	curved := math.Ceil(math.Pow(10, (log*log+125*log)/612-7.0/34))
	return g.CPUWeight == 1+(shares-2)*9999/262142 || g.CPUWeight == int64(curved)
}
