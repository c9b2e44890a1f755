package integration

import (
	"context"
	"crypto/tls"
	"net/http/httptest"
	"testing"

	"gomodules.xyz/jsonpatch/v2"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/pki"
)

// injectLastContainer takes a container out of a template, and has a webhook add it to the namespace's new pods, as a mesh does.
func injectLastContainer(t *testing.T, ns string, template *corev1.PodTemplateSpec) {
	t.Helper()
	last := len(template.Spec.Containers) - 1
	proxy := template.Spec.Containers[last]
	template.Spec.Containers = template.Spec.Containers[:last]

	authority, err := pki.NewAuthority()
	kit.Must(t, err)
	pair, err := authority.Server("127.0.0.1")
	kit.Must(t, err)
	certificate, err := tls.X509KeyPair(pair.Cert, pair.Key)
	kit.Must(t, err)
	server := httptest.NewUnstartedServer(&admission.Webhook{Handler: admission.HandlerFunc(func(context.Context, admission.Request) admission.Response {
		return admission.Patched("", jsonpatch.NewOperation("add", "/spec/containers/-", proxy))
	})})
	server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	server.StartTLS()
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	bed.Create(t, &registrationv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: "mesh-" + ns},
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
	kit.Eventually(t, "the injector is called", func() error {
		pod := kit.App(ns, "probe").Pod()
		err := bed.Client.Create(t.Context(), pod, client.DryRunAll)
		return kit.Expect(err == nil && len(pod.Spec.Containers) == 2, "it is not: %v", err)
	})
}
