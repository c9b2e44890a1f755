package cache

import (
	"context"
	"strconv"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"
)

// podServer answers lists as the API server does, which ignores the limit for version "0".
type podServer struct {
	pods int
	// expiring refuses every continuation, as after a compaction.
	expiring bool
	// untrimmed is how many of the pods sent have not been trimmed, and mostUntrimmed its highest value.
	untrimmed, mostUntrimmed int
}

func (s *podServer) list(_ context.Context, options metav1.ListOptions) (runtime.Object, error) {
	if s.expiring && options.Continue != "" {
		return nil, apierrors.NewResourceExpired("the continuation is too old")
	}
	from, _ := strconv.Atoi(options.Continue)
	page, to := &corev1.PodList{ListMeta: metav1.ListMeta{ResourceVersion: "7"}}, s.pods
	if limit := int(options.Limit); limit > 0 && options.ResourceVersion != "0" && from+limit < to {
		to = from + limit
		page.Continue = strconv.Itoa(to)
	}
	for i := from; i < to; i++ {
		page.Items = append(page.Items, corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: strconv.Itoa(i)}})
	}
	s.untrimmed += to - from
	s.mostUntrimmed = max(s.mostUntrimmed, s.untrimmed)
	return page, nil
}

func (s *podServer) trim(object any) (any, error) {
	s.untrimmed--
	return object, nil
}

func TestAListIsWholeAndIsTrimmedPageByPage(t *testing.T) {
	const pods = 3*listPage + 1
	for name, c := range map[string]struct {
		server        podServer
		mostUntrimmed int
	}{
		"in pages":                 {podServer{pods: pods}, listPage},
		"when the pages run stale": {podServer{pods: pods, expiring: true}, pods},
	} {
		t.Run(name, func(t *testing.T) {
			source := inTrimmedPages(&toolscache.ListWatch{ListWithContextFunc: c.server.list}, c.server.trim)
			list, err := source.ListWithContext(t.Context(), metav1.ListOptions{ResourceVersion: "0", Limit: 500})
			if err != nil {
				t.Fatal(err)
			}
			if about, err := meta.ListAccessor(list); err != nil || meta.LenList(list) != pods || about.GetResourceVersion() != "7" || about.GetContinue() != "" {
				t.Errorf("got %d of %d pods, in a list with %+v (%v)", meta.LenList(list), pods, about, err)
			}
			if c.server.untrimmed != 0 || c.server.mostUntrimmed != c.mostUntrimmed {
				t.Errorf("%d pods stay untrimmed, and %d were at a time; want 0 and %d", c.server.untrimmed, c.server.mostUntrimmed, c.mostUntrimmed)
			}
		})
	}
}
