package cache

import (
	"fmt"
	"runtime"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/test/heap"
)

// uniquePod shares no part with that of another number.
func uniquePod(n int) *corev1.Pod {
	name := fmt.Sprint("app-", n)
	resources := corev1.ResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceCPU: *resource.NewMilliQuantity(int64(n), resource.DecimalSI)}}
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: name, Labels: map[string]string{"app": name}, OwnerReferences: []metav1.OwnerReference{{Name: name}}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: name, Image: name, Resources: resources}}},
		Status:     corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{Name: name, Resources: resources.DeepCopy()}}},
	}
}

// BenchmarkChurn shows the most memory that the shared parts of pods hold after those pods are gone.
func BenchmarkChurn(b *testing.B) {
	for _, workloads := range []int{1000, 10_000, 100_000} {
		b.Run(fmt.Sprint("workloads=", workloads), func(b *testing.B) {
			var most float64
			for b.Loop() {
				before, trim := heap.Live(), Trim()
				for n := 1; n <= workloads; n++ {
					if _, err := trim(uniquePod(n)); err != nil {
						b.Fatal(err)
					}
					if n%500 == 0 {
						most = max(most, heap.Live()-before)
					}
				}
				runtime.KeepAlive(trim)
			}
			b.ReportMetric(most/(1<<20), "held-MiB")
		})
	}
}
