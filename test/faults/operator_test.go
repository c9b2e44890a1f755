package faults

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/open-policy-agent/cert-controller/pkg/rotator"
	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/sandbox"
	"trimtab.dev/trimtab/test/simnode"
)

// killer kills the operator just after the API server has taken each kind of write, before the answer arrives.
type killer struct {
	namespace string
	// struck tells the test to kill, and dead tells the relay that it has.
	struck, dead chan struct{}

	mutex sync.Mutex
	// left holds a part of the path of each write that has yet to be fatal.
	left []string
}

func (k *killer) spoil(w http.ResponseWriter, r *http.Request, pass http.Handler) {
	k.mutex.Lock()
	i := slices.IndexFunc(k.left, func(part string) bool {
		return isWrite(r) && strings.Contains(r.URL.Path, k.namespace) && strings.Contains(r.URL.Path, part)
	})
	if i >= 0 {
		k.left = slices.Delete(k.left, i, i+1)
	}
	k.mutex.Unlock()
	if i < 0 {
		pass.ServeHTTP(w, r)
		return
	}
	pass.ServeHTTP(httptest.NewRecorder(), r)
	select {
	case k.struck <- struct{}{}:
		<-k.dead
	case <-r.Context().Done():
	}
}

func TestTheOperatorIsKilledAfterEachKindOfWrite(t *testing.T) {
	start(t)
	s := newNamespace(t)
	k := &killer{namespace: s.namespace, struck: make(chan struct{}), dead: make(chan struct{}), left: []string{
		"/usagehistories", "/usagehistories/deployment-starved", "/deployment-starved/status", "/journals", "/eviction", "/resize", "/pods/idle-",
	}}
	wire.spoil(t, k.spoil)
	s.populate(t)
	kit.Eventually(t, "every kind of write has been fatal once", func() error {
		select {
		case <-k.struck:
			operator.Kill()
			k.dead <- struct{}{}
			start(t)
		default:
		}
		k.mutex.Lock()
		defer k.mutex.Unlock()
		return kit.Expect(len(k.left) == 0, "these were not seen: %v", k.left)
	})
	operator.Kill()
	start(t)
	s.await(t)
	for _, pod := range bed.Pods(t, s.namespace, "idle") {
		if declared := pod.Annotations[v1alpha1.AnnotationDeclared]; !strings.Contains(declared, `{"cpu":"400m","memory":"512Mi"}`) {
			t.Errorf("%s lost its declared size: %s", pod.Name, declared)
		}
	}
}

func TestPodsAreCreatedWhileTheOperatorIsDownAndItsHistorySurvives(t *testing.T) {
	start(t)
	s := newNamespace(t)
	app := kit.App(s.namespace, "cache").Requests("20m", "64Mi").Uses("2m", "300Mi").Deployment()
	bed.Create(t, app)
	covered := func(pod *corev1.Pod) error {
		memory := kit.Actual(pod, "app").Requests.Memory()
		return kit.Expect(memory.Value() >= 300<<20, "it requests %s", memory)
	}
	bed.AwaitPods(t, s.namespace, "cache", 1, covered, kit.HasRequests("10m", ""))

	operator.Stop()
	bed.Nodes.SetUsage(simnode.Target{Namespace: s.namespace}, simnode.Use("2m", "10Mi"))
	bed.Update(t, app, func() { app.Spec.Replicas = new(int32(2)) })
	bed.AwaitPods(t, s.namespace, "cache", 2, kit.Ready)
	start(t)
	// Only the history still knows of the 300Mi.
	bed.AwaitPods(t, s.namespace, "cache", 2, covered, kit.HasRequests("10m", ""))
	kit.Consistently(t, 2*severalChecks, "nothing shrinks", func() error { return kit.CheckPods(bed.Pods(t, s.namespace, "cache"), 2, covered) })
}

func TestAStandbyAnswersTheWebhookAndTakesOver(t *testing.T) {
	operator.Stop()
	leader, err := bed.Replica(operator)
	kit.Must(t, err)
	kit.Must(t, leader.Start(t.Context(), "--leader-elect"))
	defer leader.Kill()
	var first string
	kit.Eventually(t, "the first replica leads", func() error {
		first = leaseHolder(t)
		return kit.Expect(first != "", "nobody does")
	})
	start(t)
	defer operator.Stop()

	s := newNamespace(t)
	bed.Create(t, kit.App(s.namespace, "early").Requests("400m", "512Mi").Deployment())
	early := bed.AwaitPods(t, s.namespace, "early", 1, kit.HasRequests("10m", "32Mi"))[0]
	early.Annotations, early.Spec.Containers[0].Resources.Requests = nil, kit.Resources("400m", "512Mi")
	for _, replica := range []*sandbox.Operator{leader, operator} {
		kit.Eventually(t, "the replica at "+replica.WebhookAddress+" sizes a pod", func() error {
			patch := admit(t, replica, &early)
			return kit.Expect(strings.Contains(patch, `{"cpu":"10m","memory":"32Mi"}`), "it answers %s", patch)
		})
	}

	s.populate(t)
	bed.AwaitEntry(t, s.namespace, "OOMKilled")
	leader.Kill()
	s.await(t)
	kit.Eventually(t, "the standby leads", func() error { return kit.Expect(leaseHolder(t) != first, "%s still holds the lease", first) })
}

func leaseHolder(t *testing.T) string {
	t.Helper()
	lease := coordinationv1.Lease{Spec: coordinationv1.LeaseSpec{HolderIdentity: new("")}}
	kit.Must(t, client.IgnoreNotFound(bed.Client.Get(t.Context(), client.ObjectKey{Namespace: sandbox.OperatorNamespace, Name: "trimtab"}, &lease)))
	return *lease.Spec.HolderIdentity
}

// admit calls one replica's webhook as the API server would, and returns its patch.
func admit(t *testing.T, replica *sandbox.Operator, pod *corev1.Pod) string {
	t.Helper()
	var webhooks registrationv1.MutatingWebhookConfiguration
	kit.Must(t, bed.Client.Get(t.Context(), client.ObjectKey{Name: "trimtab"}, &webhooks))
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(webhooks.Webhooks[0].ClientConfig.CABundle)
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted, ServerName: "trimtab-webhook." + sandbox.OperatorNamespace + ".svc"}}
	defer transport.CloseIdleConnections()

	review := admissionv1.AdmissionReview{
		TypeMeta: metav1.TypeMeta{APIVersion: "admission.k8s.io/v1", Kind: "AdmissionReview"},
		Request:  &admissionv1.AdmissionRequest{UID: "1", Namespace: pod.Namespace, Operation: admissionv1.Create, Object: runtime.RawExtension{Object: pod}},
	}
	body, err := json.Marshal(review)
	kit.Must(t, err)
	response, err := (&http.Client{Transport: transport}).Post("https://"+replica.WebhookAddress+"/mutate-pods", "application/json", bytes.NewReader(body))
	kit.Must(t, err)
	defer response.Body.Close()
	kit.Must(t, json.NewDecoder(response.Body).Decode(&review))
	return string(review.Response.Patch)
}

func TestAnExpiredCertificateIsReplaced(t *testing.T) {
	start(t)
	s := newNamespace(t)
	bed.Create(t, s.idle().Deployment())
	bed.AwaitPods(t, s.namespace, "idle", 2, kit.HasRequests("10m", "32Mi"))

	operator.Stop()
	issuer := &rotator.CertRotator{CAName: "old", DNSName: "trimtab-webhook." + sandbox.OperatorNamespace + ".svc", ExtKeyUsages: &[]x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}}
	from, until := time.Now().AddDate(-1, 0, 0), time.Now().Add(-time.Hour)
	authority, err := issuer.CreateCACert(from, until)
	kit.Must(t, err)
	expired, key, err := issuer.CreateCertPEM(authority, from, until)
	kit.Must(t, err)
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: sandbox.OperatorNamespace, Name: "trimtab-webhook-cert"}}
	bed.Update(t, secret, func() {
		secret.Data = map[string][]byte{"ca.crt": authority.CertPEM, "ca.key": authority.KeyPEM, corev1.TLSCertKey: expired, corev1.TLSPrivateKeyKey: key}
	})
	start(t)

	bed.Update(t, secret, func() {})
	if bytes.Equal(secret.Data[corev1.TLSCertKey], expired) {
		t.Error("the operator is ready with the expired certificate")
	}
	s.awaitSmallNewPods(t)
}
