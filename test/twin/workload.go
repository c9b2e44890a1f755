package twin

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/profile"
	"trimtab.dev/trimtab/internal/engine/size"
)

// sizes has an entry for each container of a pod. An unused one is zero.
type sizes [2]size.Size

// workload is all that is the same in both clusters.
type workload struct {
	index      int
	name       string
	containers []container
	template   *template
	replicas   int
	// surge and unavailable are the rollout's strategy.
	surge, unavailable int
	// placeholder pods have a priority below 0 and only sleep.
	placeholder bool

	// earlier and later are the webhooks that run before and after Trimtab's.
	earlier, later mutator
	policy         *admissionPolicy
	kubelet        kubeletFault
	cgroupTrap     bool
	rival          rival
	protection     protection
	budget         budget
	// autoscaled is true while someone else's HPA holds CPU at a percentage of the request.
	autoscaled bool

	settings
}

// settings is the spec of the workload's Sizing.
type settings struct {
	mode       v1alpha1.Mode
	guaranteed v1alpha1.GuaranteedMode
	restored   bool
	resumedAt  time.Time
	owned      sizes
}

// template is one revision of a workload's pods.
type template struct {
	// written is what it says, and defaulted what the API server makes of that.
	written, defaulted sizes
	// image numbers the releases.
	image int
	leak  leak
}

// leak is a fault of a release, in its first container.
type leak string

const (
	slow leak = "leaks slowly"
	// endless needs more than any limit as soon as it has booted.
	endless leak = "allocates without end"
)

// nature is what a container makes of its own size.
type nature string

const (
	plain nature = "plain"
	// jvm takes a share of the memory limit that it finds at its start.
	jvm nature = "JVM"
	// readsRequest sizes a cache from its memory request, and readsLimit its threads from its CPU limit.
	readsRequest nature = "reads its memory request"
	readsLimit   nature = "reads its CPU limit"
	memoryVolume nature = "has a volume in memory"
)

type container struct {
	name   string
	nature nature
	// demand is what it would use if nothing limited it.
	demand size.Usage
	// boot is how long it takes to need all of its memory, and bootCPU what it burns in its first minute.
	boot    time.Duration
	bootCPU float64

	// heap and reads are what Trimtab makes of its manifest.
	heap  profile.Heap
	reads profile.Reads
}

func (w *world) drawWorkload(index int) *workload {
	app := &workload{
		index: index, name: string(rune('a' + index)), replicas: 1 + w.IntN(3), surge: w.IntN(2), placeholder: w.oneIn(20), cgroupTrap: w.oneIn(2),
		settings: settings{mode: pick(w, v1alpha1.ModeAuto, v1alpha1.ModeAuto, v1alpha1.ModeAuto, v1alpha1.ModeOnCreate, v1alpha1.ModeRecommend), guaranteed: w.drawGuaranteed()},
	}
	if w.crowded {
		app.mode, app.replicas = v1alpha1.ModeAuto, app.replicas+1
	}
	app.unavailable, app.autoscaled = 1-app.surge, w.oneIn(10)
	app.protection, app.budget = pick(w, "", "", "", "", "", marked, localData, oneTemplate), pick(w, "", "", "", "", allowsNone, allowsOne)
	switch w.IntN(10) {
	case 0:
		app.earlier = pick(w, addsLimit, halvesLimit)
	case 1:
		app.later = pick(w, addsLimit, halvesLimit)
	}
	for _, name := range []string{"app", "side"}[:pick(w, 1, 1, 2)] {
		c := container{
			name: name, nature: pick(w, plain, plain, plain, plain, plain, jvm, readsRequest, readsLimit, memoryVolume),
			boot: pick(w, tick, 10*tick), bootCPU: pick(w, 0.0, 0, 600),
		}
		if app.placeholder {
			c.nature, c.bootCPU = plain, 0
		}
		spec := c.manifest()
		c.heap, c.reads = profile.ReadHeap(&spec.Containers[0]), profile.ReadsOf(spec, &spec.Containers[0])
		app.containers = append(app.containers, c)
	}
	app.template = w.drawTemplate(app)
	w.note(app, "%d of %s, surge %d; %s, %s; placeholder %t, cgroup trap %t, HPA %t; webhooks before %q, after %q", app.replicas, app.text(app.template.defaulted),
		app.surge, app.mode, app.guaranteed, app.placeholder, app.cgroupTrap, app.autoscaled, app.earlier, app.later)
	w.note(app, "protection %q, budget %q", app.protection, app.budget)
	for i := range app.containers {
		w.drawDemand(app, i)
	}
	return app
}

func (w *world) drawGuaranteed() v1alpha1.GuaranteedMode {
	return pick(w, v1alpha1.GuaranteedKeep, v1alpha1.GuaranteedRelax, v1alpha1.GuaranteedShrink)
}

func (w *world) drawTemplate(app *workload) *template {
	t := &template{}
	shape := pick(w, "Burstable", "Burstable", "Burstable", "Guaranteed", "Guaranteed", "whole CPUs", "limits only", "requests only", "zero requests", "BestEffort")
	for i := range app.containers {
		cpu, memory := pick[int64](w, 100, 250, 500, 1500), pick[int64](w, 128, 256, 512, 2048)*size.Mi
		s := size.Size{{Request: cpu, Limit: cpu}, {Request: memory, Limit: memory}}
		switch shape {
		case "Burstable":
			s[size.CPU].Limit, s[size.Memory].Limit = cpu*pick[int64](w, 0, 2, 4), memory*pick[int64](w, 1, 2)
		case "whole CPUs":
			cpu = pick[int64](w, 1, 2) * size.Core
			s[size.CPU] = size.Pair{Request: cpu, Limit: cpu}
		case "limits only", "zero requests":
			s[size.CPU].Request, s[size.Memory].Request = 0, 0
		case "requests only":
			s[size.CPU].Limit, s[size.Memory].Limit = 0, 0
		case "BestEffort":
			s = size.Size{}
		}
		if t.written[i], t.defaulted[i] = s, s; shape != "zero requests" {
			t.defaulted[i] = s.Defaulted()
		}
	}
	return t
}

// drawDemand mostly stays inside the declared limits, since only then do the twin's pods run.
func (w *world) drawDemand(app *workload, i int) {
	c, declared := &app.containers[i], app.declared(app.template)[i]
	for r, usual := range (size.Amounts{300, 256 * size.Mi}) {
		if most := max(declared[r].Request, declared[r].Limit); most != 0 {
			usual = most
		}
		c.demand[r] = float64(usual) * pick(w, 0.05, 0.1, 0.2, 0.3, 0.45, 0.7, 0.85, 0.95, 1.4)
	}
	if app.placeholder {
		c.demand = size.Usage{0.1, float64(size.Mi)}
	}
	w.note(app, "%s (%s, boots in %s) needs %s and %s", c.name, c.nature, c.boot, size.CPU.UsageText(c.demand[size.CPU]), size.Memory.UsageText(c.demand[size.Memory]))
}

// manifest shows the container's nature as its owner would write it.
func (c *container) manifest() *corev1.PodSpec {
	spec := &corev1.PodSpec{Containers: []corev1.Container{{Name: c.name, Image: "shop/api"}}}
	own := &spec.Containers[0]
	downward := func(field string) []corev1.EnvVar {
		return []corev1.EnvVar{{Name: "SIZE", ValueFrom: &corev1.EnvVarSource{ResourceFieldRef: &corev1.ResourceFieldSelector{Resource: field}}}}
	}
	switch c.nature {
	case jvm:
		own.Command = []string{"java", "-jar", "api.jar"}
	case readsRequest:
		own.Env = downward("requests.memory")
	case readsLimit:
		own.Env = downward("limits.cpu")
	case memoryVolume:
		own.VolumeMounts = []corev1.VolumeMount{{Name: "shm"}}
		spec.Volumes = []corev1.Volume{{Name: "shm", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{Medium: corev1.StorageMediumMemory}}}}
	case plain:
	}
	return spec
}

// declared is what a pod of the template has without Trimtab.
func (app *workload) declared(t *template) sizes {
	return app.later.apply(app, app.earlier.apply(app, t.defaulted))
}

// sizesText prints only when a story is told.
type sizesText struct {
	sizes
	containers int
}

func (app *workload) text(s sizes) sizesText { return sizesText{s, len(app.containers)} }

func (t sizesText) String() string { return fmt.Sprint(t.sizes[:t.containers]) }

func (s sizes) total() (sum size.Size) {
	for _, r := range size.Resources {
		sum[r] = size.Pair{Request: s[0][r].Request + s[1][r].Request, Limit: s[0][r].Limit + s[1][r].Limit}
	}
	return sum
}

func (app *workload) qos(s sizes) corev1.PodQOSClass {
	switch {
	case s == sizes{}:
		return corev1.PodQOSBestEffort
	case s[0].Guaranteed() && s[len(app.containers)-1].Guaranteed():
		return corev1.PodQOSGuaranteed
	default:
		return corev1.PodQOSBurstable
	}
}
