package notify

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/scheme"
	"trimtab.dev/trimtab/test/kit"
)

const (
	critical = v1alpha1.SeverityCritical
	warning  = v1alpha1.SeverityWarning
	info     = v1alpha1.SeverityInfo
)

// rig is a dispatcher on a cluster in memory, with a clock that the test moves.
type rig struct {
	t          *testing.T
	client     client.Client
	dispatcher *dispatcher
	timeout    time.Duration
	now        time.Time
	entries    int
}

func newRig(t *testing.T) *rig {
	settings := &v1alpha1.Settings{ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.SettingsName}}
	settings.Spec.Notifications = &v1alpha1.Notifications{ClusterName: "prod"}
	r := &rig{t: t, timeout: time.Minute, now: time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)}
	r.client = fake.NewClientBuilder().WithScheme(scheme.New()).WithObjects(settings).WithStatusSubresource(settings).Build()
	r.restart()
	return r
}

func (r *rig) restart() {
	r.dispatcher = newDispatcher(r.client, r.client, Options{Namespace: DefaultNamespace, Timeout: r.timeout, Interval: time.Millisecond})
}

func (r *rig) settings() *v1alpha1.Settings {
	var settings v1alpha1.Settings
	kit.Must(r.t, r.client.Get(r.t.Context(), client.ObjectKey{Name: v1alpha1.SettingsName}, &settings))
	return &settings
}

func (r *rig) add(receiver v1alpha1.Receiver, address Address) {
	settings := r.settings()
	kit.Must(r.t, SaveAddress(r.t.Context(), r.client, SecretKey(settings), receiver, address))
	settings.Spec.Notifications.Receivers = append(settings.Spec.Notifications.Receivers, receiver)
	kit.Must(r.t, r.client.Update(r.t.Context(), settings))
}

func (r *rig) webhook(name string) *hook {
	h := newHook(r.t)
	r.add(v1alpha1.Receiver{Name: name, Type: v1alpha1.ReceiverWebhook}, Address{URL: h.URL + "/secret-path"})
	return h
}

// record adds entries, as the journal's writer does.
func (r *rig) record(namespace string, entries ...v1alpha1.JournalEntry) {
	journal := &v1alpha1.Journal{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: v1alpha1.JournalName}}
	kit.Must(r.t, client.IgnoreAlreadyExists(r.client.Create(r.t.Context(), journal.DeepCopy())))
	kit.Must(r.t, r.client.Get(r.t.Context(), client.ObjectKeyFromObject(journal), journal))
	for _, e := range entries {
		r.entries++
		e.ID, e.Time = fmt.Sprintf("%06d", r.entries), metav1.NewTime(r.now)
		journal.Entries = slices.Insert(journal.Entries, 0, e)
	}
	kit.Must(r.t, r.client.Update(r.t.Context(), journal))
}

func entry(severity v1alpha1.Severity, message string) v1alpha1.JournalEntry {
	return v1alpha1.JournalEntry{
		Severity: severity, Message: message, Reason: "OOMKilled", Container: "app",
		Workload: v1alpha1.WorkloadReference{APIVersion: "apps/v1", Kind: "Deployment", Name: "api"},
	}
}

// after moves the clock and runs one round for every receiver.
func (r *rig) after(d time.Duration) {
	r.now = r.now.Add(d)
	kit.Must(r.t, r.dispatcher.tick(r.t.Context(), r.now))
	r.dispatcher.rounds.Wait()
}

// hook is a webhook receiver on loopback.
type hook struct {
	*httptest.Server
	mutex    sync.Mutex
	answer   http.HandlerFunc
	attempts int
	bodies   [][]byte
	header   http.Header
}

func newHook(t *testing.T) *hook {
	h := &hook{}
	h.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		h.mutex.Lock()
		answer := h.answer
		h.attempts++
		if answer == nil {
			h.bodies, h.header = append(h.bodies, body), request.Header
		}
		h.mutex.Unlock()
		if answer != nil {
			answer(w, request)
		}
	}))
	t.Cleanup(h.Close)
	return h
}

// fail makes the hook give this answer instead of accepting. Nil mends it.
func (h *hook) fail(answer http.HandlerFunc) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.answer = answer
}

func (h *hook) tried() int {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return h.attempts
}

func status(code int, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(code)
	}
}

// got lists the accepted alerts' messages, batch by batch.
func (h *hook) got(t *testing.T) [][]string {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	var batches [][]string
	for _, body := range h.bodies {
		var message Message
		kit.Must(t, json.Unmarshal(body, &message))
		var texts []string
		for _, alert := range message.Alerts {
			texts = append(texts, alert.Message)
		}
		batches = append(batches, texts)
	}
	return batches
}
