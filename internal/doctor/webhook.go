package doctor

import (
	"cmp"
	"context"
	"crypto/x509"
	"fmt"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/reason"
)

const certificateSecret = "trimtab-webhook-cert"

func (in *installation) hooks() []admissionv1.WebhookClientConfig {
	var hooks []admissionv1.WebhookClientConfig
	for _, hook := range in.mutating.Webhooks {
		hooks = append(hooks, hook.ClientConfig)
	}
	for _, hook := range in.validating.Webhooks {
		hooks = append(hooks, hook.ClientConfig)
	}
	return hooks
}

func (in *installation) usesCertManager() bool {
	return in.mutating.Annotations["cert-manager.io/inject-ca-from"] != ""
}

// answer is the outcome of a dry run that a working webhook refuses.
type answer struct {
	refused bool
	// err is set if the dry run did not get as far as the webhook.
	err error
}

// askWebhook tests the whole path from the API server. The webhooks fail open, so only a refusal proves an answer.
func (e *exam) askWebhook(ctx context.Context, namespace string) answer {
	workload := v1alpha1.WorkloadReference{APIVersion: "apps/v1", Kind: "Deployment", Name: "trimtab-doctor"}
	probe := &v1alpha1.Sizing{
		ObjectMeta: metav1.ObjectMeta{Namespace: cmp.Or(e.Namespace, e.Fallback, namespace), Name: workload.SizingName()},
		Spec:       v1alpha1.SizingSpec{Workload: workload, Profile: "trimtab-doctor-no-such-profile"},
	}
	err := e.Client.Create(ctx, probe, client.DryRunAll)
	if err != nil && strings.Contains(err.Error(), `admission webhook "sizings.trimtab.dev" denied`) {
		return answer{refused: true}
	}
	return answer{err: err}
}

func (e *exam) checkWebhook(_ context.Context, c *Check) {
	if e.noWebhook {
		c.passed("it is turned off, so Trimtab only recommends")
		return
	}
	if apierrors.IsNotFound(e.mutatingErr) {
		c.add(found(Problem, WebhookMissing, "The MutatingWebhookConfiguration %s is missing, so new pods are not sized.", name).fix(reinstall))
	}
	switch {
	case apierrors.IsNotFound(e.validatingErr):
		c.add(found(Problem, WebhookMissing, "The ValidatingWebhookConfiguration %s is missing, so mistakes in a Sizing are not refused.", name).fix(reinstall))
	case e.answer.err != nil:
		c.add(unchecked("that the webhook answers", e.answer.err))
	case !e.answer.refused:
		c.add(found(Problem, WebhookUnreachable, "The API server gets no answer from the webhook, so new pods start at their declared size.").
			fix("If the operator and its certificate are in order, the network is in the way. Allow the control plane to reach the webhook's port, " +
				"or set the chart's webhook.port to one that is open (10250 on private GKE), or hostNetwork where it cannot reach pods."))
	}
	c.passed("it answers the API server")
}

func (e *exam) checkCertificate(ctx context.Context, c *Check) {
	if e.noWebhook {
		c.passed("none is needed")
		return
	}
	if err := cmp.Or(client.IgnoreNotFound(e.mutatingErr), client.IgnoreNotFound(e.validatingErr)); err != nil {
		c.add(unchecked("the webhook's certificate", err))
		return
	}
	renew := fmt.Sprintf("The operator issues it: look at its log, or have it start afresh with `kubectl -n %s rollout restart deploy/trimtab`.", e.namespace)
	if e.usesCertManager() {
		renew = fmt.Sprintf("cert-manager issues it: see `kubectl -n %s describe certificate trimtab-webhook`, and check that its cainjector runs.", e.namespace)
	}
	var secret corev1.Secret
	if err := e.Client.Get(ctx, client.ObjectKey{Namespace: e.namespace, Name: certificateSecret}, &secret); apierrors.IsNotFound(err) {
		c.add(found(Problem, CertificateInvalid, "The Secret %s/%s, which holds the webhook's certificate, is missing.", e.namespace, certificateSecret).fix(reinstall))
		return
	} else if err != nil {
		c.add(unchecked("the webhook's certificate", err))
		return
	}
	expires, findings := judgeCertificate(secret.Data[corev1.TLSCertKey], e.hooks(), e.Now)
	for _, finding := range findings {
		c.add(finding.fix("%s", renew))
	}
	c.passed("valid until %s", expires.UTC().Format(time.DateOnly))
}

// judgeCertificate verifies a serving certificate as the API server does for each webhook.
func judgeCertificate(serving []byte, hooks []admissionv1.WebhookClientConfig, now time.Time) (expires time.Time, findings []Finding) {
	chain, err := cert.ParseCertsPEM(serving)
	if err != nil {
		return expires, []Finding{found(Problem, CertificateInvalid, "The Secret %s holds no certificate for the webhook.", certificateSecret)}
	}
	leaf, intermediates := chain[0], x509.NewCertPool()
	for _, link := range chain[1:] {
		intermediates.AddCert(link)
	}
	for _, hook := range hooks {
		options := x509.VerifyOptions{Roots: x509.NewCertPool(), Intermediates: intermediates, CurrentTime: now}
		if hook.Service != nil {
			options.DNSName = hook.Service.Name + "." + hook.Service.Namespace + ".svc"
		}
		if !options.Roots.AppendCertsFromPEM(hook.CABundle) {
			return expires, []Finding{found(Problem, CertificateInvalid, "A webhook has no caBundle, so the API server cannot trust its certificate.")}
		}
		if _, err := leaf.Verify(options); err != nil {
			return expires, []Finding{found(Problem, CertificateInvalid, "The API server cannot trust the webhook's certificate: %v.", err)}
		}
	}
	// Both issuers renew before the last tenth of a short life, or the last two weeks of a long one.
	if left := leaf.NotAfter.Sub(now); left < min(leaf.NotAfter.Sub(leaf.NotBefore)/10, 14*24*time.Hour) {
		findings = []Finding{found(Warning, CertificateExpiring, "The webhook's certificate expires in %s, and has not been renewed.", reason.Span(left))}
	}
	return leaf.NotAfter, findings
}
