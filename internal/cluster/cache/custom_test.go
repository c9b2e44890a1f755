package cache

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrlcache "sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var slowKind = schema.GroupVersionKind{Group: "example.test", Version: "v1", Kind: "Slow"}

// bareServer knows only slowKind, and answers an access review with yes or with err.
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

type slowInformer struct {
	ctrlcache.Informer
	asked  chan struct{}
	synced atomic.Bool
}

func (i *slowInformer) HasSynced() bool { return i.synced.Load() }

type slowCache struct {
	ctrlcache.Cache
	informer *slowInformer
}

func (c slowCache) GetInformer(context.Context, client.Object, ...ctrlcache.InformerGetOption) (ctrlcache.Informer, error) {
	close(c.informer.asked) // A second call panics.
	return c.informer, nil
}

func TestAKindThatCannotBeListedIsWaitedForOnceAndHoldsUpNoOther(t *testing.T) {
	informer := &slowInformer{asked: make(chan struct{})}
	kinds := NewCustomKinds(slowCache{informer: informer}, bareServer{})
	waiting, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	first := make(chan error, 1)
	go func() {
		_, err := kinds.Open(waiting, slowKind)
		first <- err
	}()
	<-informer.asked
	if installed, err := kinds.Open(t.Context(), schema.GroupVersionKind{Kind: "Absent"}); installed || err != nil || len(first) > 0 {
		t.Errorf("another kind: %t, %v; it waited: %t", installed, err, len(first) > 0)
	}
	giveUp()
	firstErr := <-first
	if _, err := kinds.Open(t.Context(), slowKind); firstErr == nil || err == nil {
		t.Errorf("the errors before the kind is listed are %v and %v", firstErr, err)
	}
	informer.synced.Store(true)
	if open, err := kinds.Open(t.Context(), slowKind); !open || err != nil {
		t.Errorf("once it is listed: %t, %v", open, err)
	}
}

func TestAFailedRecheckOfAKindKeepsTheLastAnswer(t *testing.T) {
	kinds := NewCustomKinds(nil, bareServer{err: errors.New("the connection was lost")})
	if _, err := kinds.Open(t.Context(), slowKind); err == nil {
		t.Error("a kind that was never checked counts as absent")
	}
	kinds.openings.Store(slowKind, &opening{refusedAt: time.Now().Add(-time.Hour)})
	if open, err := kinds.Open(t.Context(), slowKind); open || err != nil {
		t.Errorf("got %t, %v", open, err)
	}
}
