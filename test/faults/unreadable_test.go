package faults

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
)

func named(kind, namespace, name string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind))
	object.SetNamespace(namespace)
	object.SetName(name)
	return object
}

func patch(t *testing.T, object *unstructured.Unstructured, change string, options ...client.PatchOption) error {
	return bed.Client.Patch(t.Context(), object, client.RawPatch(types.MergePatchType, []byte(change)), options...)
}

// storeAnyway makes a change that an earlier release's schema let through, by taking the schema away for a moment.
func storeAnyway(t *testing.T, object *unstructured.Unstructured, change string) {
	t.Helper()
	mapping, err := bed.Client.RESTMapper().RESTMapping(object.GroupVersionKind().GroupKind())
	kit.Must(t, err)
	definition := &unstructured.Unstructured{}
	definition.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
	kit.Must(t, bed.Client.Get(t.Context(), client.ObjectKey{Name: mapping.Resource.GroupResource().String()}, definition))
	strict, err := json.Marshal(map[string]any{"spec": definition.Object["spec"]})
	kit.Must(t, err)
	lax := `[{"op": "replace", "path": "/spec/versions/0/schema/openAPIV3Schema", "value": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}]`
	kit.Must(t, bed.Client.Patch(t.Context(), definition, client.RawPatch(types.JSONPatchType, []byte(lax))))
	kit.Eventually(t, "the change is stored", func() error { return patch(t, object, change) })
	kit.Must(t, patch(t, definition, string(strict)))
	kit.Eventually(t, "the schema is back", func() error {
		err := patch(t, object.DeepCopy(), `{"noSuchField": 1}`, client.DryRunAll, client.FieldValidation("Strict"))
		return kit.Expect(err != nil, "it takes any field")
	})
}

func TestAnObjectThatCannotBeDecodedHarmsOnlyItself(t *testing.T) {
	start(t)
	s, ruled := newNamespace(t), scene{bed.Namespace(t)}
	policy := named("SizingPolicy", "", bed.Policy(t, ruled.namespace).Name)
	s.populate(t)
	ruled.populate(t)
	s.await(t)
	ruled.await(t)
	fixed := named("Sizing", s.namespace, "deployment-busy")
	kit.Must(t, patch(t, fixed, `{"spec": {"containers": [{"name": "app", "memory": {"request": "700Mi"}}]}}`))
	bed.AwaitPods(t, s.namespace, "busy", 1, kit.HasRequests("", "700Mi"))
	class, project := named("SizeClass", "", s.namespace), named("Project", "", s.namespace)
	class.Object["spec"], project.Object["spec"] = map[string]any{}, map[string]any{}
	kit.Must(t, errors.Join(bed.Client.Create(t.Context(), class), bed.Client.Create(t.Context(), project)))

	operator.Stop()
	paused := named("Sizing", s.namespace, "deployment-starved")
	storeAnyway(t, paused, `{"spec": {"pausedUntil": "2027-01-02T10:00:00z"}}`)
	storeAnyway(t, fixed, `{"spec": {"containers": [{"name": "app", "memory": {"request": "512m"}}]}}`)
	storeAnyway(t, policy, `{"spec": {"bounds": {"max": {"memory": "1e1.5"}}}}`)
	storeAnyway(t, class, `{"spec": {"min": {"cpu": "1e1.5"}}}`)
	storeAnyway(t, project, `{"spec": {"maxEnvironments": 99999999999}}`)
	storeAnyway(t, named("UsageHistory", s.namespace, "deployment-idle"), `{"savedAt": "2027-01-02T10:00:00z"}`)
	storeAnyway(t, named("Journal", ruled.namespace, "default"), `{"entries": [{"id": "1", "time": "2027-01-02T10:00:00z"}]}`)
	findings := bed.Run(t, "doctor").Stdout
	for _, want := range []string{
		"Sizing " + s.namespace + "/deployment-starved", "spec.pausedUntil", "spec.containers[0].memory.request", "SizingPolicy " + policy.GetName(),
		"SizeClass " + s.namespace, "Project " + s.namespace, "UsageHistory " + s.namespace + "/deployment-idle", "Journal " + ruled.namespace + "/default",
	} {
		if !strings.Contains(findings, want) {
			t.Errorf("doctor does not name %s:\n%s", want, findings)
		}
	}

	var created atomic.Int32
	wire.spoil(t, func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, s.namespace+"/sizings") {
			created.Add(1)
		}
		pass.ServeHTTP(w, r)
	})
	start(t)
	bed.AwaitSizing(t, s.namespace, "deployment-starved", kit.HasCondition(v1alpha1.ConditionReady, "ObjectUnreadable"))
	bed.AwaitSizing(t, ruled.namespace, "deployment-starved", kit.HasCondition(v1alpha1.ConditionReady, "PolicyInvalid"))
	for _, namespace := range []string{s.namespace, ruled.namespace} {
		kit.Must(t, bed.Client.Delete(t.Context(), &bed.Pods(t, namespace, "starved")[0]))
	}
	kit.Must(t, bed.Client.Delete(t.Context(), &bed.Pods(t, s.namespace, "busy")[0]))
	later := newNamespace(t)
	later.populate(t)
	later.await(t)
	kit.Eventually(t, "new pods have the held sizes", func() error {
		return errors.Join(s.sized(t), ruled.sized(t), kit.CheckPods(bed.Pods(t, s.namespace, "busy"), 1, kit.HasRequests("", "700Mi")))
	})
	if created.Load() > 0 {
		t.Errorf("the operator tried %d times to create a Sizing that exists", created.Load())
	}
	if listed := bed.CLI(t, "status", "-n", s.namespace); !strings.Contains(listed, "idle") || !strings.Contains(listed, "starved") {
		t.Errorf("status lists:\n%s", listed)
	}
	bed.CLI(t, "log", "-A")
	bed.CLI(t, "project", "list")

	kit.Must(t, patch(t, paused, `{"spec": {"pausedUntil": null}}`))
	kit.Must(t, patch(t, policy, `{"spec": {"bounds": null}}`))
	for _, object := range []client.Object{fixed, class, project, named("Journal", ruled.namespace, "default"), named("UsageHistory", s.namespace, "deployment-idle")} {
		kit.Must(t, bed.Client.Delete(t.Context(), object))
	}
	for _, namespace := range []string{s.namespace, ruled.namespace} {
		bed.AwaitSizing(t, namespace, "deployment-starved", func(sizing *v1alpha1.Sizing) error {
			return kit.Expect(meta.IsStatusConditionTrue(sizing.Status.Conditions, v1alpha1.ConditionReady), "it is not ready")
		})
	}
	// This operator trusts only the proxy in front of the API server, so it cannot read the kubelets.
	if findings := bed.Run(t, "doctor").Stdout; strings.Count(findings, "cannot be read") > strings.Count(findings, "The kubelet of") {
		t.Errorf("after the repairs, doctor says:\n%s", findings)
	}
}

func TestSettingsThatCannotBeDecodedLiftNoHold(t *testing.T) {
	start(t)
	s, settings := newNamespace(t), named("Settings", "", v1alpha1.SettingsName)
	bed.Create(t, s.idle().Deployment())
	bed.AwaitPods(t, s.namespace, "idle", 2, kit.HasRequests("10m", "32Mi"))
	defer func() { kit.Must(t, patch(t, settings, `{"spec": {"restored": null, "profiles": null}}`)) }()

	storeAnyway(t, settings, `{"spec": {"restored": true, "profiles": [{"name": "odd", "min": {"cpu": "1e1.5"}}]}}`)
	pod := s.idle().Pod()
	pod.OwnerReferences = bed.Pods(t, s.namespace, "idle")[0].OwnerReferences
	bed.AwaitAdmission(t, pod, func(app corev1.ResourceRequirements) bool { return app.Requests.Cpu().String() == "400m" })

	kit.Must(t, patch(t, settings, `{"spec": {"restored": null}}`))
	s.awaitSmallNewPods(t)
	kit.Must(t, patch(t, named("Sizing", s.namespace, "deployment-idle"), `{"spec": {"profile": "odd"}}`))
	bed.AwaitSizing(t, s.namespace, "deployment-idle", kit.HasCondition(v1alpha1.ConditionReady, "ObjectUnreadable"))
}
