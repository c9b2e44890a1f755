package install

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/internal/engine/reason"
)

// Uninstall removes the operator, its webhooks and its rights, and waits until its pods are gone.
// Trimtab's kinds stay with all their objects, but for shipped ones that nobody edited or, unless keepEdited, all shipped ones.
func (in Installer) Uninstall(ctx context.Context, existing Existing, keepEdited bool, timeout time.Duration) error {
	installed, err := existing.objects()
	if err != nil {
		return err
	}
	// The webhooks go first, so that no request waits for an operator that is gone. The operator
	// keeps its rights until it has stopped, because it saves its history on the way out.
	stopsOperator := func(r reference) bool {
		return r.Kind == "Deployment" || r.Kind == "MutatingWebhookConfiguration" || r.Kind == "ValidatingWebhookConfiguration"
	}
	for _, target := range installed {
		if stopsOperator(target) {
			if err := in.remove(ctx, target); err != nil {
				return err
			}
		}
	}
	if err := in.awaitStopped(ctx, existing.Namespace, timeout); err != nil {
		return err
	}
	remove := in.remove
	if keepEdited {
		remove = in.removeUnlessEdited
	}
	for _, target := range slices.Backward(installed) {
		if stopsOperator(target) {
			continue
		}
		if err := remove(ctx, target); err != nil {
			return err
		}
	}
	return nil
}

// objects lists what the installation may have made, in the order of installing. One made from
// exported manifests has no record, so the chart's defaults are always among them.
func (e Existing) objects() ([]reference, error) {
	defaults, err := Release{Namespace: e.Namespace}.Render()
	if err != nil {
		return nil, err
	}
	all := append([]reference{
		{"v1", "ConfigMap", e.Namespace, recordName},
		{"coordination.k8s.io/v1", "Lease", e.Namespace, name},
	}, e.record.Objects...)
	for _, object := range defaults {
		if r := referenceTo(object); r.Kind != kindNamespace && r.Kind != kindCRD && !slices.ContainsFunc(all, r.sameAs) {
			all = append(all, r)
		}
	}
	return all, nil
}

func (in Installer) removeUnlessEdited(ctx context.Context, target reference) error {
	object := target.object()
	if !isOwnKind(object) {
		return in.remove(ctx, target)
	}
	if err := in.Client.Get(ctx, client.ObjectKeyFromObject(object), object); isAbsent(err) {
		return nil
	} else if err != nil {
		return fmt.Errorf("reading %s: %w", target, err)
	}
	// Every change of the spec raises the generation, and one by an install leaves no other manager behind.
	shipped := object.GetLabels()[managedByLabel] == manager
	edited := object.GetGeneration() > 1 && slices.ContainsFunc(object.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager != manager && entry.Subresource == ""
	})
	if !shipped || edited {
		in.Progress("%s kept, because it was edited in the cluster", target)
		return nil
	}
	return in.remove(ctx, target)
}

func (in Installer) awaitStopped(ctx context.Context, namespace string, timeout time.Duration) error {
	if in.DryRun {
		return nil
	}
	err := wait.PollUntilContextTimeout(ctx, pollInterval, timeout, true, func(ctx context.Context) (bool, error) {
		pods, err := theOperator.pods(ctx, in.Client, namespace)
		return !slices.ContainsFunc(pods, isLive), err
	})
	if wait.Interrupted(err) && ctx.Err() == nil {
		return fmt.Errorf("the operator's pods in namespace %s have not stopped after %s; uninstall again once they have", namespace, reason.Span(timeout))
	}
	return err
}

func isLive(pod corev1.Pod) bool {
	return pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed
}
