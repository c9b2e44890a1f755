// Package podowner finds the workload that a pod is sized under, with the rights of whoever holds the client.
package podowner

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/user/change"
	"trimtab.dev/trimtab/internal/user/podcount"
	"trimtab.dev/trimtab/internal/user/summary"
)

// maxDepth ends a chain of owners that runs in a circle.
const maxDepth = 8

// Find returns a pod and its workload. The pod is nil if it is gone, and a record shows that it existed.
// A name of which nothing is on record is a NotFound error, however much it looks like a workload's.
func Find(ctx context.Context, c client.Reader, namespace, name string) (*corev1.Pod, v1alpha1.WorkloadReference, error) {
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		return nil, v1alpha1.WorkloadReference{}, notFound("%q cannot be the name of a pod", name)
	}
	pod := &corev1.Pod{}
	switch err := c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, pod); {
	case apierrors.IsNotFound(err):
		workload, err := ofGone(ctx, c, namespace, name)
		return nil, workload, err
	case err != nil:
		return nil, v1alpha1.WorkloadReference{}, err
	}
	workload, err := of(ctx, c, pod)
	return pod, workload, err
}

// of goes by the operator's word, which is the highest owner that has a Sizing. Without one it follows
// the operator's rule: the highest owner that has a pod template, else the direct controller.
func of(ctx context.Context, c client.Reader, pod *corev1.Pod) (v1alpha1.WorkloadReference, error) {
	if group := pod.Labels[v1alpha1.LabelWorkload]; group != "" {
		return v1alpha1.WorkloadReference{APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.KindGroup, Name: group}, nil
	}
	byRule, sized := bare(pod.Name), v1alpha1.WorkloadReference{}
	owner := metav1.GetControllerOf(pod)
	for depth := 0; owner != nil && owner.Kind != "Node" && depth < maxDepth; depth++ {
		ref := v1alpha1.WorkloadReference{APIVersion: owner.APIVersion, Kind: owner.Kind, Name: owner.Name}
		if c.Get(ctx, change.Target{Namespace: pod.Namespace, Workload: ref}.Key(), &v1alpha1.Sizing{}) == nil {
			sized = ref
		}
		object := podcount.Object(pod.Namespace, ref)
		err := c.Get(ctx, client.ObjectKeyFromObject(object), object)
		// Kubernetes' own kinds often have an owner above them, which must not be missed.
		if builtIn := ref.Group() == "apps" || ref.Group() == "batch"; err != nil && builtIn && sized.Name == "" && !apierrors.IsNotFound(err) {
			return byRule, fmt.Errorf("finding the workload of the pod %s: %w", pod.Name, err)
		}
		if template, _ := change.TemplateOf(object); depth == 0 || len(template.Path) > 0 {
			byRule = ref
		}
		owner = metav1.GetControllerOf(object)
	}
	if sized.Name != "" {
		return sized, nil
	}
	return byRule, nil
}

func bare(name string) v1alpha1.WorkloadReference {
	return v1alpha1.WorkloadReference{APIVersion: "v1", Kind: "Pod", Name: name}
}

// suffixes are what each kind's controller adds to its own name to name a pod.
var suffixes = map[string]*regexp.Regexp{
	"Deployment":  regexp.MustCompile(`^-[a-z0-9]{5,10}-[a-z0-9]{5}$`),
	"Rollout":     regexp.MustCompile(`^-[a-z0-9]{5,10}-[a-z0-9]{5}$`),
	"StatefulSet": regexp.MustCompile(`^-[0-9]+$`),
	"DaemonSet":   regexp.MustCompile(`^-[a-z0-9]{5}$`),
	"ReplicaSet":  regexp.MustCompile(`^-[a-z0-9]{5}$`),
	"Job":         regexp.MustCompile(`^(-[0-9]+)?-[a-z0-9]{5}$`),
	"CronJob":     regexp.MustCompile(`^-[0-9]{8,}(-[0-9]+)?-[a-z0-9]{5}$`),
}

func ofGone(ctx context.Context, c client.Reader, namespace, name string) (none v1alpha1.WorkloadReference, _ error) {
	sizings, err := summary.Sizings(ctx, c, namespace)
	if err != nil {
		return none, err
	}
	var alike []v1alpha1.WorkloadReference
	for i := range sizings {
		workload := sizings[i].Spec.Workload
		if workload == bare(name) {
			return workload, nil
		}
		if rest, ok := strings.CutPrefix(name, workload.Name); ok && suffixes[workload.Kind] != nil && suffixes[workload.Kind].MatchString(rest) {
			alike = append(alike, workload)
		}
	}
	// The journal and the events are only evidence, so a failure to read them leaves the pod unknown.
	entries, _ := summary.Log(ctx, c, namespace, summary.LogFilter{})
	if i := slices.IndexFunc(entries, func(e summary.Entry) bool { return e.Pod == name }); i >= 0 {
		return entries[i].Workload, nil
	}
	if len(alike) != 1 {
		return none, notFound("there is no pod %s in namespace %s", name, namespace)
	}
	if events, _ := Events(ctx, c, namespace, name); len(events) > 0 {
		return alike[0], nil
	}
	return none, notFound("there is no pod %s in namespace %s, and no record of one; if it is long gone, name its workload, which may be %s", name, namespace, alike[0])
}

// Events lists the events of the pods that have had a name.
func Events(ctx context.Context, c client.Reader, namespace, name string) ([]corev1.Event, error) {
	var list corev1.EventList
	err := c.List(ctx, &list, client.InNamespace(namespace), client.MatchingFields{"involvedObject.name": name})
	return slices.DeleteFunc(list.Items, func(e corev1.Event) bool { return e.InvolvedObject.Kind != "Pod" }), err
}

func notFound(format string, args ...any) error {
	return &apierrors.StatusError{ErrStatus: metav1.Status{
		Status: metav1.StatusFailure, Code: http.StatusNotFound, Reason: metav1.StatusReasonNotFound, Message: fmt.Sprintf(format, args...),
	}}
}
