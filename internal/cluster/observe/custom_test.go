package observe

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var slowKind = schema.GroupVersionKind{Group: "example.test", Version: "v1", Kind: "Slow"}

// bareServer knows only slowKind, has no events, and answers an access review with yes or with err.
type bareServer struct {
	client.Client
	err error
}

func (bareServer) RESTMapper() meta.RESTMapper {
	mapper := meta.NewDefaultRESTMapper(nil)
	mapper.Add(slowKind, meta.RESTScopeNamespace)
	return mapper
}

func (s bareServer) Create(_ context.Context, review client.Object, _ ...client.CreateOption) error {
	review.(*authorizationv1.SelfSubjectAccessReview).Status.Allowed = s.err == nil
	return s.err
}

func (bareServer) List(context.Context, client.ObjectList, ...client.ListOption) error { return nil }

type slowInformer struct {
	cache.Informer
	asked  chan struct{}
	synced atomic.Bool
}

func (i *slowInformer) HasSynced() bool { return i.synced.Load() }

type slowCache struct {
	cache.Cache
	informer *slowInformer
}

func (c slowCache) GetInformer(context.Context, client.Object, ...cache.InformerGetOption) (cache.Informer, error) {
	close(c.informer.asked) // A second call panics.
	return c.informer, nil
}

func TestAKindThatCannotBeListedIsWaitedForOnceAndHoldsUpNoOther(t *testing.T) {
	informer := &slowInformer{asked: make(chan struct{})}
	kinds := newCustomKinds(slowCache{informer: informer}, bareServer{})
	waiting, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	first := make(chan error, 1)
	go func() {
		_, err := kinds.open(waiting, slowKind)
		first <- err
	}()
	<-informer.asked
	if installed, err := kinds.open(t.Context(), vpaKind); installed || err != nil || len(first) > 0 {
		t.Errorf("another kind: %t, %v; it waited: %t", installed, err, len(first) > 0)
	}
	giveUp()
	firstErr := <-first
	if _, err := kinds.open(t.Context(), slowKind); firstErr == nil || err == nil {
		t.Errorf("the errors before the kind is listed are %v and %v", firstErr, err)
	}
	informer.synced.Store(true)
	if open, err := kinds.open(t.Context(), slowKind); !open || err != nil {
		t.Errorf("once it is listed: %t, %v", open, err)
	}
}

func TestAFailedRecheckOfAKindKeepsTheLastAnswer(t *testing.T) {
	kinds := newCustomKinds(nil, bareServer{err: errors.New("the connection was lost")})
	if _, err := kinds.open(t.Context(), slowKind); err == nil {
		t.Error("a kind that was never checked counts as absent")
	}
	kinds.openings.Store(slowKind, &opening{refusedAt: time.Now().Add(-time.Hour)})
	if open, err := kinds.open(t.Context(), slowKind); open || err != nil {
		t.Errorf("got %t, %v", open, err)
	}
}

func TestAPullThatOutlastsItsEventsIsNoStuckPod(t *testing.T) {
	o, pod := &Observer{live: bareServer{}}, &corev1.Pod{}
	if early, late := o.isSettingUp(t.Context(), pod, 5*time.Minute), o.isSettingUp(t.Context(), pod, time.Hour); early || !late {
		t.Errorf("with no events, a pod counts as setting up after 5 minutes: %t, and after an hour: %t", early, late)
	}
}
