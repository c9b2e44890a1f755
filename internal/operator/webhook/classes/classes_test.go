package classes

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
	"sigs.k8s.io/yaml"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/ratio"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/sizeclass"
)

// cached has namespaces that are named after their class. The label of "late" arrives with the third read.
type cached struct {
	classes sizeclass.Catalog
	reads   int
}

func (c *cached) Admission(_ context.Context, namespace string) (*sizeclass.Namespace, reason.Reason, error) {
	switch c.reads++; {
	case namespace == "unreadable":
		return nil, reason.Reason{}, errors.New("the cache is not started")
	case namespace == "late" && c.reads < 3:
		return nil, reason.Reason{}, nil
	case namespace == "late":
		namespace = "general-purpose"
	}
	class, problem := c.classes.Get(namespace)
	if class == nil {
		return nil, problem, nil
	}
	return &sizeclass.Namespace{Class: class, Classes: c.classes, Ratios: ratio.Defaults()}, problem, nil
}

func (c *cached) SizeClasses(context.Context) (sizeclass.Catalog, error) { return c.classes, nil }

func requestFor(t testing.TB, namespace, object, old string) admission.Request {
	t.Helper()
	raw := func(text string) runtime.RawExtension {
		data, err := yaml.YAMLToJSON([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		return runtime.RawExtension{Raw: data}
	}
	return admission.Request{AdmissionRequest: admissionv1.AdmissionRequest{Namespace: namespace, Object: raw(object), OldObject: raw(old)}}
}

func pod(metadata, cpu string) string {
	return fmt.Sprintf(`{metadata: {%s}, spec: {future: true, containers: [{name: app, future: true, resources: {requests: {cpu: %s, memory: 128Mi}}}]}}`, metadata, cpu)
}

func TestAnswers(t *testing.T) {
	const general = "general-purpose"
	rollout := func(cpu string) string {
		return "{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: web}, spec: {template: " + pod("", cpu) + "}}"
	}
	for _, c := range []struct{ name, path, namespace, object, old, want, unwanted string }{
		{"fields of a newer Kubernetes are left alone", "ignore/pods", general, pod("", "30m"), "", `"path":"/spec/containers/0/resources/requests/cpu","value":"50m"`, "future"},
		{"a person is warned", "ignore/pods", general, pod("", "30m"), "", "warnings [container app: the pod's CPU is raised", "refused"},
		{"a controller is not", "ignore/pods", general, pod("ownerReferences: [{kind: ReplicaSet, controller: true}]", "30m"), "", `"50m"`, "warnings [c"},
		{"a mirror pod is not judged", "fail/pods", general, pod("annotations: {kubernetes.io/config.mirror: abc}", "64"), "", "patches null", "refused"},
		{"a label that is on its way is waited for", "fail/pods", "late", pod("", "30m"), "", `"50m"`, "refused"},
		{"an unknown class fails open", "ignore/pods", "tiny", pod("", "64"), "", `warnings [no size class is applied in namespace tiny: unknown size class "tiny"`, "refused"},
		{"or closed", "fail/pods", "tiny", pod("", "1"), "", "refused: the size class of namespace tiny cannot be applied: unknown size class", "path"},
		{"so does an invalid one", "fail/pods", "broken", pod("", "1"), "", "size class broken is invalid: requests is", "path"},
		{"and a cache that fails", "ignore/pods", "unreadable", pod("", "1"), "", "the cache is not started", "refused"},
		{"a pod above the maximum may shrink", "fail/resizes", general, pod("", "35"), pod("", "40"), "warnings []", "refused"},
		{"but not grow", "ignore/resizes", general, pod("", "41"), pod("", "40"), "refused: the pod's CPU request of 41", "path"},
		{"a decrease needs no class", "fail/resizes", "tiny", pod("", "1"), pod("", "2"), "warnings []", "refused"},
		{"a custom workload is judged", "ignore/workloads", general, rollout("64"), "", "refused: the pod's CPU request of 64", "gets the"},
		{"one with no template is not", "fail/workloads", general, "{apiVersion: argoproj.io/v1alpha1, kind: Rollout, spec: {workloadRef: {name: web}}}", "", "warnings []", "refused"},
		{"a workload can be scaled while its class is missing", "fail/workloads", "tiny", rollout("1"), rollout("1"), "warnings [new pods are refused", ", refused:"},
		{"a namespace hears what an unknown class means", "fail/namespaces", "", "metadata: {labels: {trimtab.dev/size-class: tiny}}", "", "new pods here are refused]", "refused:"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			classes := sizeclass.Shipped()
			classes["broken"] = &v1alpha1.SizeClass{Spec: v1alpha1.SizeClassSpec{Requests: "Guessed"}}
			response := routes(&cached{classes: classes})["/classes/"+c.path](t.Context(), requestFor(t, c.namespace, c.object, c.old))
			patches, err := json.Marshal(response.Patches)
			if err != nil {
				t.Fatal(err)
			}
			got := fmt.Sprintf("warnings %v, patches %s", response.Warnings, patches)
			if !response.Allowed {
				got += ", refused: " + response.Result.Message
			}
			if !strings.Contains(got, c.want) || strings.Contains(got, c.unwanted) {
				t.Errorf("got %s\nwant %q without %q", got, c.want, c.unwanted)
			}
		})
	}
}

func BenchmarkAdmitPod(b *testing.B) {
	h := &handler{cluster: &cached{classes: sizeclass.Shipped()}}
	request := requestFor(b, "general-purpose", `spec: {initContainers: [{name: migrate}], containers: [{name: app, resources: {requests: {cpu: 30m}}}, {name: proxy}]}`, "")
	b.ReportAllocs()
	for b.Loop() {
		if response := h.admitPod(b.Context(), request); len(response.Patches) == 0 {
			b.Fatal(response)
		}
	}
}
