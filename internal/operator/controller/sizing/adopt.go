package sizing

import (
	"context"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/cache"
	"trimtab.dev/trimtab/internal/cluster/observe"
)

// Helm and `kubectl apply` look for an object, and then create it if it was missing. Helm looks for all of a
// release's first, and creates Sizings last. A Sizing that the operator made in between would fail the deployment.
const (
	helmHeadStart    = 15 * time.Second
	kubectlHeadStart = 3 * time.Second
)

const managedBy = "app.kubernetes.io/managed-by"

// headStart is how much longer whoever is deploying a new workload gets to bring its Sizing too. A rescue does not wait.
func headStart(w *observe.Workload, now time.Time) time.Duration {
	if w.Object == nil || slices.ContainsFunc(w.Pods, wasKilled) {
		return 0
	}
	age := now.Sub(w.Object.GetCreationTimestamp().Time).Abs()
	if _, applied := w.Object.GetAnnotations()[corev1.LastAppliedConfigAnnotation]; applied {
		return kubectlHeadStart - age
	} else if w.Object.GetAnnotations()[cache.HelmRelease] != "" {
		return helmHeadStart - age
	}
	return 0
}

// markForHelm gives a Sizing the marks of its workload's release, and reports whether it lacked them. Helm takes over
// an object that has them, so a chart can gain a Sizing at any time. One that holds an owner's word keeps the release that it has.
func markForHelm(sizing *v1alpha1.Sizing, w *observe.Workload) bool {
	if w.Object == nil {
		return false
	}
	own, theirs := sizing.Annotations, w.Object.GetAnnotations()
	if theirs[cache.HelmRelease] == "" || own[cache.HelmRelease] == theirs[cache.HelmRelease] {
		return false
	}
	if manager := sizing.Labels[managedBy]; manager != "" && (manager != "Helm" || hasOwnersWord(sizing)) {
		return false
	}
	sizing.Annotations, sizing.Labels = maps.Clone(own), maps.Clone(sizing.Labels)
	metav1.SetMetaDataLabel(&sizing.ObjectMeta, managedBy, "Helm")
	for _, key := range []string{cache.HelmRelease, cache.HelmNamespace} {
		metav1.SetMetaDataAnnotation(&sizing.ObjectMeta, key, theirs[key])
	}
	return true
}

// offerToHelm marks a Sizing that was made without the marks.
func (p *pass) offerToHelm(ctx context.Context, w *observe.Workload) {
	marked := *p.sizing
	if !markForHelm(&marked, w) {
		return
	}
	patched := marked.DeepCopy()
	if err := p.Live.Patch(ctx, patched, client.MergeFromWithOptions(p.sizing, client.MergeFromWithOptimisticLock{})); err != nil {
		// Sizing goes on, and the next pass tries again.
		p.logFor(p.key).V(1).Info("Cannot mark the Sizing for Helm", "error", err)
		return
	}
	p.wrote(patched)
}

// hasOwnAnnotations reports whether a Sizing has any annotation but the marks for Helm.
func hasOwnAnnotations(sizing *v1alpha1.Sizing) bool {
	for key := range sizing.Annotations {
		if key != cache.HelmRelease && key != cache.HelmNamespace {
			return true
		}
	}
	return false
}
