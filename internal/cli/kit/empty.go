package kit

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// NoteEmpty says that the namespace has none of something, such as "No entries", or that its name is mistyped.
func (e *Env) NoteEmpty(ctx context.Context, none string) {
	c, err := e.Client()
	if err == nil && apierrors.IsNotFound(c.Get(ctx, client.ObjectKey{Name: e.Namespace()}, &corev1.Namespace{})) {
		e.Progressf("There is no namespace %s. -A covers every namespace.", e.Namespace())
		return
	}
	e.Progressf("%s in namespace %s. -A covers every namespace.", none, e.Namespace())
}
