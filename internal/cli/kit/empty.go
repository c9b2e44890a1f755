package kit

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// CheckNamespace fails if there is surely no such namespace. A user who may not read it is told nothing, and "" stands for all.
func (e *Env) CheckNamespace(ctx context.Context, namespace string) error {
	c, err := e.Client()
	if err == nil && namespace != "" && apierrors.IsNotFound(c.Get(ctx, client.ObjectKey{Name: namespace}, &corev1.Namespace{})) {
		return Hint(fmt.Errorf("there is no namespace %s", namespace), "-A covers every namespace.")
	}
	return nil
}

// NoteEmpty says that the namespace has none of something, such as "No entries", or that its name is mistyped.
func (e *Env) NoteEmpty(ctx context.Context, none string) {
	if e.CheckNamespace(ctx, e.Namespace()) != nil {
		e.Progressf("There is no namespace %s. -A covers every namespace.", e.Namespace())
		return
	}
	e.Progressf("%s in namespace %s. -A covers every namespace.", none, e.Namespace())
}
