package doctor

import (
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/install/version"
)

func TestTheOperator(t *testing.T) {
	for name, c := range map[string]struct {
		wanted, available int32
		silent            time.Duration
		version           string
		want              reason.Code
		says              string
	}{
		"running":         {wanted: 2, available: 2, version: version.Version},
		"scaled to zero":  {want: OperatorDown, says: "scaled to 0"},
		"not ready":       {wanted: 2, want: OperatorDown, says: "0 of the operator's 2"},
		"with no leader":  {wanted: 1, available: 1, silent: 10 * time.Minute, want: OperatorDown, says: "has been the leader for 10 minutes"},
		"another version": {wanted: 1, available: 1, version: "0.0.1", want: VersionSkew, says: "0.0.1"},
	} {
		t.Run(name, func(t *testing.T) {
			meta := metav1.ObjectMeta{Namespace: "trimtab-system", Name: "trimtab", Labels: map[string]string{"app.kubernetes.io/version": c.version}}
			lease := &coordinationv1.Lease{ObjectMeta: meta, Spec: coordinationv1.LeaseSpec{RenewTime: new(metav1.NewMicroTime(now.Add(-c.silent)))}}
			e := &exam{Doctor: Doctor{Client: fake.NewClientBuilder().WithObjects(lease).Build(), Now: now}, installation: installation{
				namespace: meta.Namespace,
				operator:  appsv1.Deployment{ObjectMeta: meta, Spec: appsv1.DeploymentSpec{Replicas: &c.wanted}, Status: appsv1.DeploymentStatus{AvailableReplicas: c.available}},
			}}
			var check Check
			e.checkOperator(t.Context(), &check)
			expectFinding(t, check.Findings, c.want, c.says)
		})
	}
}

func TestTheCertificate(t *testing.T) {
	// Each is a certificate that lasts a year, followed by its authority's.
	issue := func() []byte {
		chain, _, err := cert.GenerateSelfSignedCertKey("trimtab-webhook.trimtab-system.svc", nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		return chain
	}
	own, other := issue(), issue()
	for name, c := range map[string]struct {
		serving, bundle []byte
		namespace       string
		days            int
		want            reason.Code
		says            string
	}{
		"valid":             {own, own, "trimtab-system", 0, "", ""},
		"not issued":        {nil, own, "trimtab-system", 0, CertificateInvalid, "holds no certificate"},
		"no bundle":         {own, nil, "trimtab-system", 0, CertificateInvalid, "no caBundle"},
		"another authority": {own, other, "trimtab-system", 0, CertificateInvalid, "unknown authority"},
		"another name":      {own, own, "elsewhere", 0, CertificateInvalid, "not trimtab-webhook.elsewhere.svc"},
		"not renewed":       {own, own, "trimtab-system", 360, CertificateExpiring, "has not been renewed"},
		"expired":           {own, own, "trimtab-system", 370, CertificateInvalid, "expired"},
	} {
		t.Run(name, func(t *testing.T) {
			hook := admissionv1.WebhookClientConfig{CABundle: c.bundle, Service: &admissionv1.ServiceReference{Namespace: c.namespace, Name: "trimtab-webhook"}}
			_, findings := judgeCertificate(c.serving, []admissionv1.WebhookClientConfig{hook}, time.Now().AddDate(0, 0, c.days))
			expectFinding(t, findings, c.want, c.says)
		})
	}
}

func TestAnOutdatedKindIsToldByItsMissingField(t *testing.T) {
	schema := func(fields string) map[string]any {
		return object(t, `{kind: Schema, properties: {spec: {properties: {containers: {items: {properties: {`+fields+`}}}}}}}`).Object
	}
	older, newer := schema("name: {type: string}"), schema("name: {type: string}, cpu: {type: object}")
	if got := missingField(newer, older); got != ".spec.containers.cpu" {
		t.Errorf("an older kind lacks %q", got)
	}
	if got := missingField(older, newer); got != "" {
		t.Errorf("a newer kind lacks %q", got)
	}
}

func TestOldKubeletsAreNamed(t *testing.T) {
	node := func(name, kubelet string) corev1.Node {
		return corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}, Status: corev1.NodeStatus{NodeInfo: corev1.NodeSystemInfo{KubeletVersion: kubelet}}}
	}
	nodes := []corev1.Node{node("new", "v1.33.0-eks-1a2b3c"), node("virtual", "fake"), node("old", "v1.32.9+k3s1")}
	expectFinding(t, oldKubelets(nodes[:2]), "", "")
	expectFinding(t, oldKubelets(nodes), NoInPlaceResize, "on old, where")
}
