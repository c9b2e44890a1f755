// Package simnode simulates nodes for a real control plane: their kubelets, the containers' use of
// CPU and memory, and metrics-server. It is test equipment and is never linked into the product.
package simnode

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

const workers = 8

// Timing sets the pace of the simulation.
type Timing struct {
	// Tick is the time between two looks at each pod's usage. A change of the pod itself is seen at once.
	Tick time.Duration
	// BackOff is the first wait in a crash loop, 10 s on a real kubelet.
	BackOff time.Duration
}

// Simulator is the kubelet of every node that was added to it.
type Simulator struct {
	client  kubernetes.Interface
	log     *slog.Logger
	backOff time.Duration
	store   cache.Store
	queue   workqueue.TypedInterface[string]
	// certificate is the kubelets', allowed has the time at which each token was last let in, and pages counts what they sent.
	certificate tls.Certificate
	allowed     sync.Map
	pages       atomic.Int64

	mu          sync.Mutex
	nodes       map[string]Usage // allocatable, by name
	pods        map[string]*pod  // by namespace/name
	replicas    map[types.UID]int
	scripts     map[string]script // by namespace
	lastAddress netip.Addr
	kubelets    map[string]*http.Server // by node
	// Without these, a benchmark of a large cluster would mostly time the simulator.
	byNamespace, byNode podGroups
}

// Start runs a simulator until the context ends. Its kubelets serve with the certificate, which must be for 127.0.0.1.
func Start(ctx context.Context, client kubernetes.Interface, timing Timing, certificate tls.Certificate, log *slog.Logger) (*Simulator, error) {
	informer := coreinformers.NewPodInformer(client, metav1.NamespaceAll, 0, nil)
	s := &Simulator{
		client: client, log: log, backOff: timing.BackOff, certificate: certificate, kubelets: map[string]*http.Server{},
		store: informer.GetStore(), queue: workqueue.NewTyped[string](),
		nodes: map[string]Usage{}, pods: map[string]*pod{}, byNamespace: podGroups{}, byNode: podGroups{}, scripts: map[string]script{},
		lastAddress: netip.MustParseAddr("198.18.0.0"), // a range reserved for tests; nothing listens there
	}
	enqueue := func(object any) {
		if key, err := cache.DeletionHandlingMetaNamespaceKeyFunc(object); err == nil {
			s.queue.Add(key)
		}
	}
	if _, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: enqueue, DeleteFunc: enqueue, UpdateFunc: func(_, object any) { enqueue(object) },
	}); err != nil {
		return nil, err
	}
	go informer.RunWithContext(ctx)
	if !cache.WaitForCacheSync(ctx.Done(), informer.HasSynced) {
		return nil, fmt.Errorf("listing pods: %w", ctx.Err())
	}
	context.AfterFunc(ctx, s.queue.ShutDown)
	context.AfterFunc(ctx, s.closeKubelets)
	for range workers {
		go s.work(ctx)
	}
	go wait.UntilWithContext(ctx, s.wakeAll, timing.Tick)
	go wait.UntilWithContext(ctx, s.renewLeases, leaseRenewal)
	return s, nil
}

func (s *Simulator) wakeAll(context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replicas = map[types.UID]int{}
	for key, p := range s.pods {
		if p.phase() == corev1.PodRunning {
			s.replicas[controllerOf(p.object)]++
		}
		if !p.over() || p.changed {
			s.queue.Add(key)
		}
	}
}

func (s *Simulator) work(ctx context.Context) {
	for {
		key, closed := s.queue.Get()
		if closed {
			return
		}
		if err := s.sync(ctx, key); err != nil && !apierrors.IsNotFound(err) && ctx.Err() == nil {
			if !apierrors.IsConflict(err) {
				s.log.Error("reporting a pod", "pod", key, "error", err)
			}
			s.retry(key)
		}
		s.queue.Done(key)
	}
}

// retry has the next tick report the pod again.
func (s *Simulator) retry(key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p := s.pods[key]; p != nil {
		p.changed = true
	}
}

func (s *Simulator) sync(ctx context.Context, key string) error {
	object, status, events := s.advance(key)
	if object == nil {
		return nil
	}
	pods := s.client.CoreV1().Pods(object.Namespace)
	var err error
	for _, e := range events {
		err = errors.Join(err, s.record(ctx, object, e))
	}
	if !equality.Semantic.DeepEqual(object.Status, status) {
		updated := object.DeepCopy()
		updated.Status = status
		if _, err := pods.UpdateStatus(ctx, updated, metav1.UpdateOptions{}); err != nil {
			return err
		}
	}
	if grace := object.DeletionGracePeriodSeconds; grace != nil && *grace > 0 {
		return pods.Delete(ctx, object.Name, metav1.DeleteOptions{
			GracePeriodSeconds: new(int64(0)), Preconditions: metav1.NewUIDPreconditions(string(object.UID)),
		})
	}
	return err
}

// advance steps one pod. It returns no object if there is nothing new to report.
func (s *Simulator) advance(key string) (*corev1.Pod, corev1.PodStatus, []event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	item, _, _ := s.store.GetByKey(key) // a memory store never fails
	object, _ := item.(*corev1.Pod)
	if object == nil || s.nodes[object.Spec.NodeName] == (Usage{}) {
		s.forget(key)
		return nil, corev1.PodStatus{}, nil
	}
	now := time.Now()
	p := s.pods[key]
	if p == nil || p.object.UID != object.UID {
		p = admit(object, now)
		s.lastAddress = s.lastAddress.Next()
		p.address = s.lastAddress.String()
		s.keep(key, p)
	}
	updated := p.object != object
	p.object = object
	if err := p.step(s.world(p, now)); err != nil && updated {
		s.log.Error("ignoring an annotation", "pod", key, "error", err)
	}
	if !p.changed && !updated {
		return nil, corev1.PodStatus{}, nil
	}
	events := p.events
	p.changed, p.events = false, nil
	return object, p.status(now), events
}

func (s *Simulator) world(p *pod, now time.Time) world {
	return world{
		now: now, backOff: s.backOff, script: s.scripts[p.object.Namespace], replicas: s.replicas[controllerOf(p.object)],
		room: func() (size, free Usage) {
			size = s.nodes[p.object.Spec.NodeName]
			free = size
			for _, other := range s.byNode[p.object.Spec.NodeName] {
				if other != p && !other.over() {
					held := requestsOf(other.asAllocated())
					free.MilliCPU -= held.MilliCPU
					free.Memory -= held.Memory
				}
			}
			return size, free
		},
	}
}

func (s *Simulator) record(ctx context.Context, object *corev1.Pod, e event) error {
	now := metav1.Now()
	_, err := s.client.CoreV1().Events(object.Namespace).Create(ctx, &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{GenerateName: object.Name + "."},
		InvolvedObject: corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: object.Namespace, Name: object.Name, UID: object.UID},
		Source:         corev1.EventSource{Component: "kubelet", Host: object.Spec.NodeName},
		Type:           e.kind, Reason: e.reason, Message: e.message,
		FirstTimestamp: now, LastTimestamp: now, Count: 1,
	}, metav1.CreateOptions{})
	return err
}

// controllerOf identifies the pod's controller, or the pod itself if it has none.
func controllerOf(object *corev1.Pod) types.UID {
	if owner := metav1.GetControllerOfNoCopy(object); owner != nil {
		return owner.UID
	}
	return object.UID
}
