package observe

import (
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

// readings is one answer for one namespace. It never changes.
type readings struct {
	pods map[string]podReading
	err  error
}

type podReading struct {
	at         time.Time
	containers []containerReading
}

type containerReading struct {
	name  string
	usage size.Usage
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
	list, err := m.client.PodMetricses(namespace).List(ctx, metav1.ListOptions{})
	fresh := map[string]*readings{namespace: {err: err}}
	if err == nil {
		for i := range list.Items {
			item := &list.Items[i]
			if fresh[item.Namespace] == nil || fresh[item.Namespace].pods == nil {
				fresh[item.Namespace] = &readings{pods: map[string]podReading{}}
			}
			reading := podReading{at: item.Timestamp.Time}
			for _, c := range item.Containers {
				cpu, hasCPU := c.Usage[size.CPU.Name()]
				memory, hasMemory := c.Usage[size.Memory.Name()]
				if hasCPU && hasMemory {
					reading.containers = append(reading.containers, containerReading{c.Name, size.Usage{cpu.AsApproximateFloat64() * 1000, memory.AsApproximateFloat64()}})
				}
			}
			fresh[item.Namespace].pods[item.Name] = reading
		}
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
