package main

import (
	"math"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/simnode"
)

// scene is what the demo plays.
type scene struct {
	namespace string
	about     string
	apps      []app
	// verb says what success is called.
	verb string
	// The summary comes after length, or as soon as all is well if endsEarly.
	length    time.Duration
	endsEarly bool
	// restores, if set, names the app that is restored and resumed after the summary.
	restores string
}

type app struct {
	name, story string
	replicas    int32
	containers  []container
	// kept is true for an app whose right outcome is its declared size.
	kept bool
	// announced, if set, is the CPU that an Expectation calls for from 20 s after the start.
	announced string
	// fixed judges a container of a ready pod by what its node reports.
	fixed func(declared container, actual *corev1.ResourceRequirements) bool
}

type container struct {
	name        string
	request     simnode.Usage
	memoryLimit int64
	cpuLimit    int64 // millicores
	// guaranteed makes the limits equal the requests.
	guaranteed bool
	peak       simnode.Usage
	need       func(elapsed time.Duration) simnode.Usage
}

func (a app) deployment(namespace string) *appsv1.Deployment {
	deployment := kit.App(namespace, a.name).Replicas(a.replicas).Deployment()
	pod := &deployment.Spec.Template.Spec
	pod.Containers = nil
	for _, c := range a.containers {
		spec := corev1.Container{Name: c.name, Image: "example.test/simulated:1"}
		spec.Resources.Requests = c.request.List()
		if c.memoryLimit > 0 {
			spec.Resources.Limits = corev1.ResourceList{corev1.ResourceMemory: *resource.NewQuantity(c.memoryLimit, resource.BinarySI)}
		}
		if c.cpuLimit > 0 {
			spec.Resources.Limits = corev1.ResourceList{corev1.ResourceCPU: *resource.NewMilliQuantity(c.cpuLimit, resource.DecimalSI)}
		}
		if c.guaranteed {
			spec.Resources.Limits = c.request.List()
		}
		pod.Containers = append(pod.Containers, spec)
	}
	return deployment
}

func (a app) expectation(namespace string, start time.Time) *v1alpha1.Expectation {
	return &v1alpha1.Expectation{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "sale"}, Spec: v1alpha1.ExpectationSpec{
		Workload: &v1alpha1.WorkloadReference{APIVersion: "apps/v1", Kind: "Deployment", Name: a.name},
		From:     &metav1.Time{Time: start.Add(20 * time.Second)}, Duration: *v1alpha1.NewDuration(time.Hour), CPU: new(resource.MustParse(a.announced)),
	}}
}

func (a app) script(nodes *simnode.Simulator, namespace string, start time.Time) {
	for _, c := range a.containers {
		nodes.SetLoad(simnode.Target{Namespace: namespace, Workload: a.name, Container: c.name}, func(at simnode.Moment) simnode.Usage {
			return c.need(at.Now.Sub(start))
		})
	}
}

// nodeSize is large enough for one node to hold every pod at twice its peak.
func (s scene) nodeSize(least simnode.Usage) simnode.Usage {
	var total simnode.Usage
	for _, a := range s.apps {
		for _, c := range a.containers {
			total.MilliCPU += int64(a.replicas) * max(c.request.MilliCPU, 2*c.peak.MilliCPU)
			total.Memory += int64(a.replicas) * max(c.request.Memory, 2*c.peak.Memory)
		}
	}
	return simnode.Usage{MilliCPU: max(least.MilliCPU, total.MilliCPU), Memory: max(least.Memory, total.Memory)}
}

func shop() scene {
	generated := func(request, peak simnode.Usage, memoryLimit int64) []container {
		return []container{{name: "app", request: request, memoryLimit: memoryLimit, peak: peak, need: func(elapsed time.Duration) simnode.Usage {
			swell := (1 + math.Cos(elapsed.Seconds()/3)) / 2
			return simnode.Usage{
				MilliCPU: int64(float64(peak.MilliCPU) * (0.85 + 0.15*swell)),
				Memory:   int64(float64(peak.Memory) * (0.98 + 0.02*swell)),
				BurstCPU: peak.BurstCPU,
			}
		}}}
	}
	payments := generated(simnode.Use("500m", "1Gi"), simnode.Use("60m", "200Mi"), 0)
	payments[0].guaranteed = true
	bursts := simnode.Use("100m", "100Mi")
	bursts.BurstCPU = 600
	gateway := generated(simnode.Use("150m", "128Mi"), bursts, 0)
	gateway[0].cpuLimit = 300
	return scene{
		namespace: "shop", verb: "fixed", length: time.Minute, endsEarly: true, restores: "storefront",
		about: "a small shop with generated usage: one oversized, one starved, one in an OOM loop, one throttled, one before a sale, one Guaranteed",
		apps: []app{
			{
				name: "storefront", story: "oversized", replicas: 3,
				containers: generated(simnode.Use("1", "2Gi"), simnode.Use("120m", "300Mi"), 0),
				fixed: func(c container, actual *corev1.ResourceRequirements) bool {
					return covers(c, actual.Requests) && actual.Requests.Cpu().MilliValue() < c.request.MilliCPU/2 && actual.Requests.Memory().Value() < c.request.Memory/2
				},
			},
			{
				name: "checkout", story: "starved", replicas: 2,
				containers: generated(simnode.Use("50m", "128Mi"), simnode.Use("450m", "350Mi"), 0),
				fixed:      func(c container, actual *corev1.ResourceRequirements) bool { return covers(c, actual.Requests) },
			},
			{
				name: "search", story: "OOM loop", replicas: 1,
				containers: generated(simnode.Use("100m", "64Mi"), simnode.Use("80m", "400Mi"), 64<<20),
				fixed: func(c container, actual *corev1.ResourceRequirements) bool {
					return actual.Limits.Memory().Value() > c.peak.Memory
				},
			},
			{
				name: "gateway", story: "throttled", replicas: 2, containers: gateway,
				fixed: func(c container, actual *corev1.ResourceRequirements) bool {
					return actual.Limits.Cpu().MilliValue() >= c.peak.BurstCPU
				},
			},
			{
				name: "tickets", story: "sale ahead", replicas: 2, announced: "1",
				containers: generated(simnode.Use("100m", "128Mi"), simnode.Use("80m", "100Mi"), 0),
				fixed: func(_ container, actual *corev1.ResourceRequirements) bool {
					return actual.Requests.Cpu().MilliValue() >= 1000
				},
			},
			{name: "payments", story: "Guaranteed", replicas: 2, containers: payments, kept: true, fixed: asDeclared},
		},
	}
}

func asDeclared(c container, actual *corev1.ResourceRequirements) bool {
	return actual.Requests.Cpu().MilliValue() == c.request.MilliCPU && actual.Requests.Memory().Value() == c.request.Memory
}

// covers is true if requests reach nine tenths of the peak.
func covers(c container, requests corev1.ResourceList) bool {
	return 10*requests.Cpu().MilliValue() >= 9*c.peak.MilliCPU && 10*requests.Memory().Value() >= 9*c.peak.Memory
}
