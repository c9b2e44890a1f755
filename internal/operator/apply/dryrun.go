package apply

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/size"
)

// dryRunTimeout is a little more than the API server gives one webhook by default.
const dryRunTimeout = 12 * time.Second

// DryRun finds out whether the cluster admits the workload's next pod at a size, and else how near it can get.
func (a Applier) DryRun(ctx context.Context, question *decide.DryRun, w *observe.Workload) *decide.Verdict {
	reading, cancel := context.WithTimeout(ctx, dryRunTimeout)
	defer cancel()
	next, err := a.nextPod(reading, w.Object, w.Newest())
	if err != nil {
		return &decide.Verdict{DryRun: question, Err: err}
	}
	admitted := question.Expected
	return question.Run(func(sizes []size.Size) ([]size.Size, error) {
		asked := observe.Declared{}
		for i, wanted := range sizes {
			for _, r := range size.Resources {
				if wanted[r] == admitted[i][r] {
					wanted[r] = size.Pair{} // The webhook leaves such a resource as it comes.
				}
			}
			if !wanted.IsZero() {
				asked.Keep(question.Containers[i], wanted)
			}
		}
		created, err := a.create(ctx, next, asked)
		if created == nil {
			return nil, err
		}
		got := slices.Clone(question.Expected)
		for i, name := range question.Containers {
			if c := fit.Find(&created.Spec, name); c != nil {
				got[i] = size.Effective(c.Resources)
			}
		}
		if sizes == nil {
			admitted = got
		}
		return got, nil
	})
}

// create has Trimtab's webhook put the sizes in, so that other admission sees the pod in the same order as a real one.
// It returns no pod and no error where only a quota objects, which the API server asks last.
func (a Applier) create(ctx context.Context, next *corev1.Pod, asked observe.Declared) (*corev1.Pod, error) {
	ctx, cancel := context.WithTimeout(ctx, dryRunTimeout)
	defer cancel()
	pod := next.DeepCopy()
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, v1alpha1.AnnotationDryRun, asked.Annotation())
	err := a.Live.Create(ctx, pod, client.DryRunAll)
	if err == nil && len(asked) > 0 && pod.Annotations[v1alpha1.AnnotationDeclared] == "" {
		// The webhook was not reached. The sizes must be safe for the time when it is.
		pod = next.DeepCopy()
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, v1alpha1.AnnotationDryRun, observe.Declared{}.Annotation())
		for name, requirements := range asked {
			if c := fit.Find(&pod.Spec, name); c != nil {
				size.Effective(requirements).WriteTo(&c.Resources)
			}
		}
		err = a.Live.Create(ctx, pod, client.DryRunAll)
	}
	switch {
	case err == nil:
		return pod, nil
	case isOverQuota(err):
		return nil, nil
	case isRefusal(err):
		return nil, decide.Denial(causeOf(err))
	default:
		return nil, err
	}
}
