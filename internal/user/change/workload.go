package change

import (
	"context"
	"fmt"
	"net/http"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
)

// Template is a workload's pod template.
type Template struct {
	corev1.PodTemplateSpec
	// Path is where the workload keeps it. It is empty for a group, which has one of its pods in its place,
	// and for a custom kind that has none.
	Path []string
}

// Sized lists the containers that can be sized: the regular ones, then the native sidecars.
func (t Template) Sized() []corev1.Container {
	containers := append([]corev1.Container{}, t.Spec.Containers...)
	for _, init := range t.Spec.InitContainers {
		if init.RestartPolicy != nil && *init.RestartPolicy == corev1.ContainerRestartPolicyAlways {
			containers = append(containers, init)
		}
	}
	return containers
}

// ReadTemplate reads a workload's pod template. A workload that does not exist is a NotFound error.
func ReadTemplate(ctx context.Context, c client.Reader, target Target) (Template, error) {
	if target.Workload.Group() == v1alpha1.GroupVersion.Group {
		return groupTemplate(ctx, c, target)
	}
	if target.Workload.IsJobSeries() {
		return seriesTemplate(ctx, c, target)
	}
	object := target.object()
	if err := c.Get(ctx, client.ObjectKeyFromObject(object), object); apierrors.IsNotFound(err) {
		return Template{}, notFound("there is no %s in namespace %s", target.Workload, target.Namespace)
	} else if err != nil {
		return Template{}, err
	}
	return TemplateOf(object)
}

// TemplateOf finds the pod template in a workload.
func TemplateOf(workload *unstructured.Unstructured) (Template, error) {
	for _, path := range [][]string{{"spec", "template"}, {"spec", "jobTemplate", "spec", "template"}} {
		fields, found, _ := unstructured.NestedMap(workload.Object, path...)
		if !found {
			continue
		}
		template := Template{Path: path}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &template.PodTemplateSpec); err != nil {
			return Template{}, fmt.Errorf("reading the pod template of %s: %w", workload.GetName(), err)
		}
		return template, nil
	}
	return Template{}, nil
}

func groupTemplate(ctx context.Context, c client.Reader, target Target) (Template, error) {
	var pods corev1.PodList
	err := c.List(ctx, &pods, client.InNamespace(target.Namespace), client.MatchingLabels{v1alpha1.LabelWorkload: target.Workload.Name})
	if err != nil {
		return Template{}, err
	}
	if len(pods.Items) == 0 {
		return Template{}, notFound("no pod in namespace %s has the label %s=%s", target.Namespace, v1alpha1.LabelWorkload, target.Workload.Name)
	}
	return Template{PodTemplateSpec: corev1.PodTemplateSpec{ObjectMeta: pods.Items[0].ObjectMeta, Spec: pods.Items[0].Spec}}, nil
}

// seriesTemplate is that of the newest Job. Between runs there may be none, and then the Sizing names the containers.
func seriesTemplate(ctx context.Context, c client.Reader, target Target) (Template, error) {
	var jobs batchv1.JobList
	if err := c.List(ctx, &jobs, client.InNamespace(target.Namespace)); err != nil {
		return Template{}, err
	}
	var newest *batchv1.Job
	for i := range jobs.Items {
		job := &jobs.Items[i]
		if series, generated := v1alpha1.JobSeries(job); generated && series.Is(target.Workload) && (newest == nil || newest.CreationTimestamp.Before(&job.CreationTimestamp)) {
			newest = job
		}
	}
	if newest != nil {
		return Template{PodTemplateSpec: newest.Spec.Template}, nil
	}
	var (
		sizing   v1alpha1.Sizing
		template Template
	)
	err := c.Get(ctx, client.ObjectKey{Namespace: target.Namespace, Name: target.Workload.SizingName()}, &sizing)
	if apierrors.IsNotFound(err) {
		return template, notFound("no Job in namespace %s has a generated name that starts with %s", target.Namespace, target.Workload.Name)
	}
	for i := range sizing.Status.Containers {
		known := &sizing.Status.Containers[i]
		declared := size.Size{size.CPU.FromValues(known.CPU.Declared), size.Memory.FromValues(known.Memory.Declared)}
		template.Spec.Containers = append(template.Spec.Containers, corev1.Container{Name: known.Name, Resources: declared.Requirements()})
	}
	return template, err
}

func notFound(format string, args ...any) error {
	return &apierrors.StatusError{ErrStatus: metav1.Status{
		Status: metav1.StatusFailure, Code: http.StatusNotFound, Reason: metav1.StatusReasonNotFound,
		Message: fmt.Sprintf(format, args...),
	}}
}

func (t Target) object() *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetAPIVersion(t.Workload.APIVersion)
	object.SetKind(t.Workload.Kind)
	object.SetNamespace(t.Namespace)
	object.SetName(t.Workload.Name)
	return object
}

// Restart rolls a workload's pods, as kubectl rollout restart does. It returns a warning if that leaves no pod running.
func Restart(ctx context.Context, c client.Client, target Target, now time.Time, opts Options) (warnings []string, _ error) {
	var patch string
	switch target.Workload.Group() + "/" + target.Workload.Kind {
	case "apps/Deployment", "apps/StatefulSet", "apps/DaemonSet":
		patch = `{"spec":{"template":{"metadata":{"annotations":{"kubectl.kubernetes.io/restartedAt":%q}}}}}`
	case "argoproj.io/Rollout":
		patch = `{"spec":{"restartAt":%q}}`
	default:
		return nil, refuse("restart", "%s has no rolling restart; its pods get the size when they are next created", target.Workload)
	}
	object := target.object()
	if err := c.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
		return nil, err
	}
	if paused, _, _ := unstructured.NestedBool(object.Object, "spec", "paused"); paused {
		return nil, refuse("restart", "the rollout of %s is paused, so it cannot be restarted", target.Workload)
	}
	if strategy, _, _ := unstructured.NestedString(object.Object, "spec", "updateStrategy", "type"); strategy == "OnDelete" {
		return nil, refuse("restart", "%s updates OnDelete; its pods get the size when you delete them", target.Workload)
	}
	strategy, _, _ := unstructured.NestedString(object.Object, "spec", "strategy", "type")
	if replicas, _, _ := unstructured.NestedInt64(object.Object, "spec", "replicas"); strategy == "Recreate" {
		warnings = []string{fmt.Sprintf("%s has the strategy Recreate, so every pod stops before a new one starts", target.Workload)}
	} else if replicas == 1 && target.Workload.Kind != "Deployment" {
		warnings = []string{fmt.Sprintf("the only pod of %s stops before a new one starts", target.Workload)}
	}
	return warnings, opts.writer(c).Patch(ctx, object, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, patch, now.UTC().Format(time.RFC3339))))
}
