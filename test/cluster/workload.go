package cluster

import (
	"fmt"
	"strconv"
	"testing"

	corev1 "k8s.io/api/core/v1"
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
			// Unlike a readiness probe, this one stops once it has passed, which spares an emulated node.
			container.StartupProbe = &corev1.Probe{
				ProbeHandler:  corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt32(loadPort)}},
				PeriodSeconds: 1, TimeoutSeconds: 10, FailureThreshold: 3600,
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
