package observe

import (
	"bytes"
	"context"
	"fmt"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	metricsclient "k8s.io/metrics/pkg/client/clientset/versioned/typed/metrics/v1beta1"

	"trimtab.dev/trimtab/internal/engine/capacity"
	"trimtab.dev/trimtab/internal/engine/size"
)

const meterTimeout = 30 * time.Second

// Meter keeps the latest answer of metrics.k8s.io for each namespace.
type Meter struct {
	client metricsclient.MetricsV1beta1Interface

	mutex      sync.RWMutex
	namespaces map[string]*readings
}

// NewMeter returns a Meter that has read nothing yet.
func NewMeter(config *rest.Config) (*Meter, error) {
	config = rest.CopyConfig(config)
	config.AcceptContentTypes = runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON
	config.Timeout = meterTimeout
	client, err := metricsclient.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("making a client for the metrics API: %w", err)
	}
	return &Meter{client: client, namespaces: map[string]*readings{}}, nil
}

// Refresh reads a namespace, or every namespace if it is empty. After a failure there are no readings: old ones must not pass for new.
func (m *Meter) Refresh(ctx context.Context, namespace string) error {
	fresh, err := m.read(ctx, namespace)
	if fresh[namespace] == nil {
		fresh[namespace] = &readings{err: err}
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if namespace == metav1.NamespaceAll {
		m.namespaces = fresh
	} else {
		m.namespaces[namespace] = fresh[namespace]
	}
	return err
}

// answers holds buffers for the metrics API's answers, which are a hundred times the size of the readings in them.
var answers = sync.Pool{New: func() any { return &bytes.Buffer{} }}

func (m *Meter) read(ctx context.Context, namespace string) (map[string]*readings, error) {
	fresh := map[string]*readings{}
	body, err := m.client.RESTClient().Get().Namespace(namespace).Resource("pods").Timeout(meterTimeout).Stream(ctx)
	if err != nil {
		return fresh, err
	}
	defer body.Close()
	answer := answers.Get().(*bytes.Buffer) //nolint:forcetypeassert // The pool holds nothing else.
	defer answers.Put(answer)
	answer.Reset()
	if _, err := answer.ReadFrom(body); err != nil {
		return fresh, fmt.Errorf("reading the metrics API's answer: %w", err)
	}
	if err := parseReadings(answer.Bytes(), fresh, m.of(namespace)); err != nil {
		return map[string]*readings{}, fmt.Errorf("the metrics API's answer is damaged: %w", err)
	}
	return fresh, nil
}

// RefreshNodes reads what each node uses, by name.
func (m *Meter) RefreshNodes(ctx context.Context) (map[string]capacity.Reading, error) {
	list, err := m.client.NodeMetricses().List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	readings := make(map[string]capacity.Reading, len(list.Items))
	for i := range list.Items {
		item := &list.Items[i]
		usage := size.Usage{item.Usage.Cpu().AsApproximateFloat64() * 1000, item.Usage.Memory().AsApproximateFloat64()}
		readings[item.Name] = capacity.Reading{Usage: usage, At: item.Timestamp.Time, Window: item.Window.Duration}
	}
	return readings, nil
}

// Forget drops a namespace's readings.
func (m *Meter) Forget(namespace string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	delete(m.namespaces, namespace)
}

func (m *Meter) of(namespace string) *readings {
	m.mutex.RLock()
	defer m.mutex.RUnlock()
	for _, name := range []string{namespace, metav1.NamespaceAll} {
		if found, ok := m.namespaces[name]; ok {
			return found
		}
	}
	return &readings{}
}
