package kit

import (
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/test/simnode"
)

// Workload builds a workload whose pods have the label app=NAME and start with one container, "app".
// The methods on containers change the one added last.
type Workload struct {
	meta     metav1.ObjectMeta
	replicas int32
	template corev1.PodTemplateSpec
	current  *corev1.Container
}

// App starts a workload of one replica that declares no resources.
func App(namespace, name string) *Workload {
	w := &Workload{meta: metav1.ObjectMeta{Namespace: namespace, Name: name}, replicas: 1}
	w.template.Labels = map[string]string{"app": name}
	w.template.Spec.TerminationGracePeriodSeconds = new(int64(2))
	w.template.Spec.DNSPolicy = corev1.DNSDefault // no bed has cluster DNS
	return w.Container("app")
}

// Replicas sets the number of pods.
func (w *Workload) Replicas(n int32) *Workload {
	w.replicas = n
	return w
}

// Container adds a regular container.
func (w *Workload) Container(name string) *Workload { return w.add(&w.template.Spec.Containers, name) }

// Init adds an init container.
func (w *Workload) Init(name string) *Workload { return w.add(&w.template.Spec.InitContainers, name) }

// Sidecar adds a native sidecar.
func (w *Workload) Sidecar(name string) *Workload {
	w.Init(name).current.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
	return w
}

func (w *Workload) add(list *[]corev1.Container, name string) *Workload {
	*list = append(*list, corev1.Container{Name: name, Image: "example.test/" + name + ":1"})
	w.current = &(*list)[len(*list)-1]
	return w
}

// Image sets the container's image and arguments.
func (w *Workload) Image(image string, args ...string) *Workload {
	w.current.Image, w.current.Args = image, args
	return w
}

// Requests sets the container's requests. An empty string leaves one out.
func (w *Workload) Requests(cpu, memory string) *Workload {
	w.current.Resources.Requests = Resources(cpu, memory)
	return w
}

// Limits sets the container's limits. An empty string leaves one out.
func (w *Workload) Limits(cpu, memory string) *Workload {
	w.current.Resources.Limits = Resources(cpu, memory)
	return w
}

// Uses sets what the container needs on a simulated node.
func (w *Workload) Uses(cpu, memory string) *Workload {
	return w.Annotate(simnode.UsageAnnotation+"."+w.current.Name, "cpu="+cpu+",memory="+memory)
}

// Caches adds file cache to what Uses has set.
func (w *Workload) Caches(amount string) *Workload {
	key := simnode.UsageAnnotation + "." + w.current.Name
	return w.Annotate(key, w.template.Annotations[key]+",cache="+amount)
}

// PostStart gives the container a postStart hook that takes this long.
func (w *Workload) PostStart(seconds int64) *Workload {
	w.current.Lifecycle = &corev1.Lifecycle{PostStart: &corev1.LifecycleHandler{Sleep: &corev1.SleepAction{Seconds: seconds}}}
	w.template.Spec.TerminationGracePeriodSeconds = &seconds // the API server refuses a hook that sleeps for longer
	return w
}

// Faults makes the pods unwell on a simulated node.
func (w *Workload) Faults(faults ...simnode.Fault) *Workload {
	names := make([]string, len(faults))
	for i, fault := range faults {
		names[i] = string(fault)
	}
	return w.Annotate(simnode.FaultAnnotation, strings.Join(names, ","))
}

// Annotate adds an annotation to the pods.
func (w *Workload) Annotate(key, value string) *Workload {
	metav1.SetMetaDataAnnotation(&w.template.ObjectMeta, key, value)
	return w
}

// Label adds a label to the pods.
func (w *Workload) Label(key, value string) *Workload {
	w.template.Labels[key] = value
	return w
}

// OnNode has the scheduler put the pods on one node, whatever its taints.
func (w *Workload) OnNode(name string) *Workload {
	w.template.Spec.NodeSelector = map[string]string{corev1.LabelHostname: name}
	w.template.Spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	return w
}

// Edit changes anything else in the container.
func (w *Workload) Edit(change func(*corev1.Container)) *Workload {
	change(w.current)
	return w
}

// Template returns the pod template.
func (w *Workload) Template() corev1.PodTemplateSpec { return *w.template.DeepCopy() }

func (w *Workload) selector() *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": w.meta.Name}}
}

// Deployment returns the workload as a Deployment.
func (w *Workload) Deployment() *appsv1.Deployment {
	return &appsv1.Deployment{ObjectMeta: w.meta, Spec: appsv1.DeploymentSpec{
		Replicas: new(w.replicas), Selector: w.selector(), Template: w.Template(),
	}}
}

// StatefulSet returns the workload as a StatefulSet.
func (w *Workload) StatefulSet() *appsv1.StatefulSet {
	return &appsv1.StatefulSet{ObjectMeta: w.meta, Spec: appsv1.StatefulSetSpec{
		Replicas: new(w.replicas), Selector: w.selector(), Template: w.Template(), ServiceName: w.meta.Name,
	}}
}

// DaemonSet returns the workload as a DaemonSet.
func (w *Workload) DaemonSet() *appsv1.DaemonSet {
	return &appsv1.DaemonSet{ObjectMeta: w.meta, Spec: appsv1.DaemonSetSpec{Selector: w.selector(), Template: w.Template()}}
}

// Job returns the workload as a Job.
func (w *Workload) Job() *batchv1.Job {
	job := &batchv1.Job{ObjectMeta: w.meta, Spec: batchv1.JobSpec{Template: w.Template()}}
	job.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
	return job
}

// Pod returns the workload as one bare pod.
func (w *Workload) Pod() *corev1.Pod {
	template := w.Template()
	template.Namespace, template.Name = w.meta.Namespace, w.meta.Name
	return &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
}

// Resources makes a list from two quantities. An empty string leaves one out.
func Resources(cpu, memory string) corev1.ResourceList {
	list := corev1.ResourceList{}
	for name, text := range map[corev1.ResourceName]string{corev1.ResourceCPU: cpu, corev1.ResourceMemory: memory} {
		if text != "" {
			list[name] = resource.MustParse(text)
		}
	}
	return list
}
