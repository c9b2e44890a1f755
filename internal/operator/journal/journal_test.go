package journal

import (
	"context"
	"testing"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
)

// refusing has no Journal, and fails to create one.
type refusing struct {
	client.Client
	err error
}

func (refusing) Get(context.Context, client.ObjectKey, client.Object, ...client.GetOption) error {
	return nil
}

func (r refusing) Create(context.Context, client.Object, ...client.CreateOption) error { return r.err }

func TestEntriesAreDroppedOnlyWithTheirNamespace(t *testing.T) {
	for err, kept := range map[error]int{
		apierrors.NewNotFound(corev1.Resource("namespaces"), "shop"):                                     0,
		apierrors.NewNotFound(v1alpha1.GroupVersion.WithResource("journals").GroupResource(), "default"): 1,
		apierrors.NewServiceUnavailable("restarting"):                                                    1,
	} {
		w := NewWriter(refusing{err: err}, nil, nil, logr.Discard())
		w.Restore("shop", entryAt(noon, v1alpha1.SeverityCritical, "killed"))
		failure := w.flush(t.Context(), "shop")
		if len(w.pending["shop"]) != kept || (failure != nil) != (kept > 0) {
			t.Errorf("after %q, %d entries wait and the error is %v", err, len(w.pending["shop"]), failure)
		}
		w.queue.ShutDown()
	}
}
