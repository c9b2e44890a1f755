package integration

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
)

// publicManifests holds well-known projects' manifests, which are not part of this repository.
const publicManifests = "../../../shared/manifests"

// whyNot gives the reason for each workload whose running pods are not resized, by the Sizing's name.
var whyNot = map[string]string{
	"cronjob-scale-up": "BatchWorkload", "cronjob-scale-down": "BatchWorkload",
	"job-ingress-nginx-admission-create": "BatchWorkload", "job-ingress-nginx-admission-patch": "BatchWorkload",
	"pod-pod-resources-demo": "PodLevelResources", "deployment-hamster": "ManagedByVPA",
	"pod-resize-demo": "Placeholder", "statefulset-cassandra": "GuaranteedKept",
}

func TestEveryPublicManifestIsSizedOrHasAClearReason(t *testing.T) {
	t.Parallel()
	files, _ := filepath.Glob(publicManifests + "/*.yaml")
	if len(files) == 0 {
		t.Skip("the public manifests are not in " + publicManifests)
	}
	serveKind(t, "argoproj.io", "v1alpha1", "Rollout")
	serveKind(t, "autoscaling.k8s.io", "v1", "VerticalPodAutoscaler")
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			objects := workloadsAndTheirNeeds(t, file)
			if !slices.ContainsFunc(objects, isWorkload) {
				return
			}
			ns := bed.Namespace(t)
			policy := bed.Policy(t, ns)
			kit.Eventually(t, "the policy is in effect", func() error {
				kit.Must(t, bed.Client.Get(t.Context(), client.ObjectKeyFromObject(policy), policy))
				return kit.Expect(meta.IsStatusConditionTrue(policy.Status.Conditions, v1alpha1.ConditionReady), "it is not ready")
			})
			for _, object := range objects {
				object.SetNamespace(ns)
				kit.Must(t, bed.ApplyObjects(t.Context(), object))
				if object.GetKind() == "Rollout" {
					runRollout(t, object, 5)
				}
			}
			for _, object := range slices.DeleteFunc(objects, func(o *unstructured.Unstructured) bool { return !isWorkload(o) }) {
				name := v1alpha1.WorkloadReference{APIVersion: object.GetAPIVersion(), Kind: object.GetKind(), Name: object.GetName()}.SizingName()
				bed.AwaitSizing(t, ns, name, sizedOrExplained(whyNot[name]))
			}
		})
	}
}

func isWorkload(object *unstructured.Unstructured) bool {
	return slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob", "Rollout", "Pod"}, object.GetKind())
}

// workloadsAndTheirNeeds leaves out what no pod needs, above all what would reach other tests, such as a webhook.
func workloadsAndTheirNeeds(t *testing.T, file string) []*unstructured.Unstructured {
	t.Helper()
	text, err := os.ReadFile(file)
	kit.Must(t, err)
	objects, err := kit.Decode(text)
	kit.Must(t, err)
	objects = slices.DeleteFunc(objects, func(o *unstructured.Unstructured) bool {
		return !isWorkload(o) && o.GetKind() != "ServiceAccount" && o.GetKind() != "VerticalPodAutoscaler"
	})
	for _, object := range slices.Clone(objects) {
		// A finished Job would take its Sizing's reason with it.
		unstructured.RemoveNestedField(object.Object, "spec", "ttlSecondsAfterFinished")
		// An agent that tolerates every taint would take room on other tests' private nodes, and preempt their pods.
		unstructured.RemoveNestedField(object.Object, "spec", "template", "spec", "tolerations")
		// The sandbox provisions no volumes.
		if claims, _, _ := unstructured.NestedSlice(object.Object, "spec", "volumeClaimTemplates"); len(claims) > 0 {
			name, _, _ := unstructured.NestedString(claims[0].(map[string]any), "metadata", "name")
			unstructured.RemoveNestedField(object.Object, "spec", "volumeClaimTemplates")
			kit.Must(t, unstructured.SetNestedSlice(object.Object, []any{map[string]any{"name": name}}, "spec", "template", "spec", "volumes"))
		}
		if account, _, _ := unstructured.NestedString(object.Object, "spec", "template", "spec", "serviceAccountName"); account != "" {
			objects = slices.Insert(objects, 0, &unstructured.Unstructured{Object: map[string]any{
				"apiVersion": "v1", "kind": "ServiceAccount", "metadata": map[string]any{"name": account},
			}})
		}
	}
	return objects
}

// sizedOrExplained wants the given reason, or else idle pods whose CPU requests have come down.
func sizedOrExplained(why string) func(*v1alpha1.Sizing) error {
	return func(s *v1alpha1.Sizing) error {
		var reasons []string
		for _, condition := range s.Status.Conditions {
			reasons = append(reasons, condition.Reason)
		}
		if why != "" {
			for _, c := range s.Status.Containers {
				reasons = append(reasons, c.CPU.Reason)
			}
			return kit.Expect(slices.Contains(reasons, why), "the reasons are %v, not %s", reasons, why)
		}
		for _, c := range s.Status.Containers {
			if request := c.CPU.InForce.Request; request == nil || request.MilliValue() > 20 || c.Memory.InForce.Request == nil {
				return fmt.Errorf("%s: %s", c.Name, c.CPU.Message)
			}
		}
		applied := cmp.Or(meta.FindStatusCondition(s.Status.Conditions, v1alpha1.ConditionApplied), &metav1.Condition{})
		return kit.Expect(s.Status.Pods > 0 && slices.Contains(reasons, "Sized") && slices.Contains([]string{"PodsAtSize", "WouldRestart"}, applied.Reason), "the reasons are %v", reasons)
	}
}
