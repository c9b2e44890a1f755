package main

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/uuid"
)

// webhook is where a contender sizes new pods.
type webhook struct {
	url, serverName string
	authority       []byte
}

// measureWebhook sends reviews of starved pods one at a time over one connection, as the API server
// would. They are spread over an interval, so that some meet the contender's loop. The result is sorted.
func (t *turn) measureWebhook(ctx context.Context, hook webhook) (latencies []time.Duration, err error) {
	starved := t.fleet.starved()
	reviews := make([][]byte, min(len(starved), t.reviews))
	for i := range reviews {
		if reviews[i], err = t.review(ctx, starved[i]); err != nil {
			return nil, err
		}
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(hook.authority)
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: hook.serverName}}}
	defer client.CloseIdleConnections()
	if _, err := ask(ctx, client, hook.url, reviews[0]); err != nil { // pays for the handshake
		return nil, err
	}
	for i := range t.reviews {
		latency, err := ask(ctx, client, hook.url, reviews[i%len(reviews)])
		if err := errors.Join(err, pause(ctx, t.interval/time.Duration(t.reviews)-latency)); err != nil {
			return nil, err
		}
		latencies = append(latencies, latency)
	}
	slices.Sort(latencies)
	return latencies, nil
}

func (t *turn) review(ctx context.Context, w *workload) ([]byte, error) {
	rs, err := t.box.Clientset.AppsV1().ReplicaSets(w.namespace).Get(ctx, w.replicaSetName(), metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	pod := podOf(rs)
	pod.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Pod"))
	kind, resource := metav1.GroupVersionKind{Version: "v1", Kind: "Pod"}, metav1.GroupVersionResource{Version: "v1", Resource: "pods"}
	return json.Marshal(admissionv1.AdmissionReview{
		TypeMeta: metav1.TypeMeta{APIVersion: admissionv1.SchemeGroupVersion.String(), Kind: "AdmissionReview"},
		Request: &admissionv1.AdmissionRequest{
			UID: uuid.NewUUID(), Operation: admissionv1.Create, Namespace: w.namespace, Object: runtime.RawExtension{Object: pod},
			Kind: kind, RequestKind: &kind, Resource: resource, RequestResource: &resource, DryRun: new(false),
		},
	})
}

// ask fails unless the answer sizes the pod: a webhook that does nothing is always quick.
func ask(ctx context.Context, client *http.Client, url string, review []byte) (time.Duration, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(review))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Content-Type", runtime.ContentTypeJSON)
	start := time.Now()
	response, err := client.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	latency := time.Since(start)
	if err != nil {
		return 0, err
	}
	var answer admissionv1.AdmissionReview
	if json.Unmarshal(body, &answer) != nil || answer.Response == nil || !answer.Response.Allowed ||
		!bytes.Contains(answer.Response.Patch, []byte("/spec/containers/0/resources")) {
		return 0, fmt.Errorf("the webhook did not size a starved pod: %s %s", response.Status, body)
	}
	return latency, nil
}
