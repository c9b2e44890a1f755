package safety

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/pki"
)

// This file has the other software that a cluster holds: admission policies, webhooks and quotas.

// probe creates, as a dry run, a pod that breaks each policy of these tests and that no workload owns.
func probe(t *testing.T, ns string) (*corev1.Pod, error) {
	pod := kit.App(ns, "probe").Requests("1m", "1Mi").Limits("", "2Mi").Pod()
	return pod, bed.Client.Create(t.Context(), pod, client.DryRunAll)
}

// admitOnly has the API server refuse a namespace's new pods unless a CEL expression holds. In it,
// variables.app is the resources of the first container. It returns once the policy is enforced.
func admitOnly(t *testing.T, ns, expression, message string) {
	t.Helper()
	bed.Apply(t, ns, fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %[1]s}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
  variables: [{name: app, expression: "object.spec.containers[0].resources"}]
  validations: [{expression: %[2]q, message: %[3]q}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %[1]s}
spec: {policyName: %[1]s, validationActions: [Deny]}
`, ns, expression, message))
	kit.Eventually(t, "the admission policy is enforced", func() error {
		_, err := probe(t, ns)
		return says(fmt.Sprint(err), message)
	})
}

func cpuAtLeast(amount string) string {
	return fmt.Sprintf("quantity(variables.app.requests.cpu).compareTo(quantity('%s')) >= 0", amount)
}

// The API server calls webhooks in the order of their configurations' names.
const beforeTrimtab, afterTrimtab = "a", "z"

// mutation changes the resources of a new pod's first container. An error is answered with status 500.
type mutation func(request *http.Request, dryRun bool, app *corev1.ResourceRequirements) error

// addWebhook serves a mutating webhook on loopback for a namespace's new pods, and returns once it is called.
func addWebhook(t *testing.T, ns, order string, mutate mutation) {
	t.Helper()
	authority, err := pki.NewAuthority()
	kit.Must(t, err)
	pair, err := authority.Server("127.0.0.1")
	kit.Must(t, err)
	certificate, err := tls.X509KeyPair(pair.Cert, pair.Key)
	kit.Must(t, err)
	server := httptest.NewUnstartedServer(mutate)
	server.TLS, server.Config.ErrorLog = &tls.Config{Certificates: []tls.Certificate{certificate}}, log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })

	bed.Create(t, &registrationv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: order + "-" + ns},
		Webhooks: []registrationv1.MutatingWebhook{{
			Name: "pods.example.test", AdmissionReviewVersions: []string{"v1"}, SideEffects: new(registrationv1.SideEffectClassNone), TimeoutSeconds: new(int32(30)),
			ClientConfig:      registrationv1.WebhookClientConfig{URL: &server.URL, CABundle: authority.Cert},
			NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: ns}},
			Rules: []registrationv1.RuleWithOperations{{
				Operations: []registrationv1.OperationType{registrationv1.Create},
				Rule:       registrationv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"pods"}},
			}},
		}},
	})
	kit.Eventually(t, "the webhook is called", func() error {
		pod, err := probe(t, ns)
		return kit.Expect(err == nil && pod.Labels["probed"] != "", "it is not: %v", err)
	})
}

func (mutate mutation) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := mutate.answer(w, r); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}

func (mutate mutation) answer(w http.ResponseWriter, r *http.Request) error {
	var review admissionv1.AdmissionReview
	var pod corev1.Pod
	body, err := io.ReadAll(r.Body) // The request's context ends with its connection only once the body is read.
	if err != nil {
		return err
	}
	if err := json.Unmarshal(body, &review); err != nil {
		return err
	}
	if err := json.Unmarshal(review.Request.Object.Raw, &pod); err != nil {
		return err
	}
	app := &pod.Spec.Containers[0].Resources
	change := map[string]any{"op": "add", "path": "/spec/containers/0/resources", "value": app}
	if pod.Name == "probe" {
		change["path"], change["value"] = "/metadata/labels/probed", "true"
	} else if err := mutate(r, *review.Request.DryRun, app); err != nil {
		return err
	}
	patch, err := json.Marshal([]any{change})
	if err != nil {
		return err
	}
	review.Request, review.Response = nil, &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true, Patch: patch, PatchType: new(admissionv1.PatchTypeJSONPatch)}
	return json.NewEncoder(w).Encode(review)
}

// capCPURequests gives a namespace a quota, and returns once it is counted.
func capCPURequests(t *testing.T, ns, amount string) {
	t.Helper()
	quota := &corev1.ResourceQuota{
		ObjectMeta: metav1.ObjectMeta{Namespace: ns, Name: "team"},
		Spec:       corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{corev1.ResourceRequestsCPU: kit.Resources(amount, "")[cpu]}},
	}
	bed.Create(t, quota)
	kit.Eventually(t, "the quota is counted", func() error {
		kit.Must(t, bed.Client.Get(t.Context(), client.ObjectKeyFromObject(quota), quota))
		return kit.Expect(len(quota.Status.Used) > 0, "it has no status")
	})
}
