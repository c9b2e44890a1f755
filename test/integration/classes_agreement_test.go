package integration

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/ratio"
	"trimtab.dev/trimtab/internal/engine/sizeclass"
	"trimtab.dev/trimtab/test/classtest"
	"trimtab.dev/trimtab/test/kit"
)

// admitted is what a class decides in a pod, as text.
func admitted(t *testing.T, pod *corev1.Pod) string {
	t.Helper()
	all := map[string]any{"pod": pod.Spec.Resources, "annotation": pod.Annotations[v1alpha1.AnnotationAdjustment]}
	for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		all["container "+c.Name] = c.Resources
	}
	text, err := json.Marshal(all)
	kit.Must(t, err)
	return string(text)
}

func TestTheAPIServerAcceptsWhatAClassAdmits(t *testing.T) {
	t.Parallel()
	for i, class := range classtest.Classes() {
		t.Run(class.Name, func(t *testing.T) {
			t.Parallel()
			class.Name, class.Spec.AllowedClasses = kit.Name(t), nil
			bed.Create(t, class)
			ns, a, accepted := classNamespace(t, class.Name), newAuthor(t), 0
			for seed := range 20 {
				pod := classtest.Pod().Example(100*i + seed)
				pod.Namespace = ns
				want, written := sizeclass.Admit(class, pod, ratio.Defaults()), admitted(t, pod)
				err := a.Create(t.Context(), pod, client.DryRunAll)
				switch {
				case want.Pod == nil && (err == nil || !strings.Contains(err.Error(), want.Refusal.Message())):
					t.Errorf("%s\ngot %v, want the refusal %q", written, err, want.Refusal)
				case want.Pod == nil:
				case err != nil:
					t.Errorf("%s\nis refused: %v", written, err)
				case admitted(t, pod) != admitted(t, want.Pod):
					t.Errorf("%s\ngot  %s\nwant %s", written, admitted(t, pod), admitted(t, want.Pod))
				default:
					accepted++
					again := &corev1.Pod{ObjectMeta: want.Pod.ObjectMeta, Spec: want.Pod.Spec}
					if kit.Must(t, a.Create(t.Context(), again, client.DryRunAll)); admitted(t, again) != admitted(t, pod) {
						t.Errorf("%s\nchanged to %s", admitted(t, pod), admitted(t, again))
					}
				}
			}
			if accepted < 8 {
				t.Errorf("only %d pods were accepted", accepted)
			}
		})
	}
}

// podMadeBy does what a workload's controller does, without the product's own reader.
func podMadeBy(t *testing.T, object *unstructured.Unstructured) *corev1.Pod {
	t.Helper()
	for _, path := range [][]string{{}, {"spec", "template"}, {"spec", "jobTemplate", "spec", "template"}} {
		template, _, _ := unstructured.NestedMap(object.Object, path...)
		if containers, _, _ := unstructured.NestedSlice(template, "spec", "containers"); len(containers) == 0 {
			continue
		}
		pod := &corev1.Pod{}
		kit.Must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(template, pod))
		// These name objects that the test does not create.
		pod.Name, pod.Spec.ServiceAccountName, pod.Spec.DeprecatedServiceAccount, pod.Spec.PriorityClassName = object.GetName(), "", "", ""
		claims, _, _ := unstructured.NestedSlice(object.Object, "spec", "volumeClaimTemplates")
		for _, claim := range claims {
			fields, _ := claim.(map[string]any)
			name, _, _ := unstructured.NestedString(fields, "metadata", "name")
			pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: name})
		}
		if object.GetKind() == "DaemonSet" {
			pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "DaemonSet", Name: pod.Name, UID: "1", Controller: new(true)}}
		}
		return pod
	}
	return nil
}

func TestAdmitAndTheWebhookAgreeOnPublicManifests(t *testing.T) {
	t.Parallel()
	const folder = "../../../shared/manifests"
	files, _ := filepath.Glob(folder + "/*.yaml")
	if len(files) == 0 {
		t.Skip("this test reads public manifests from ../shared/manifests, which is absent")
	}
	for name, c := range map[string]struct {
		class    string
		bursting bool
		// limitRange is a file whose LimitRange applies to all the others.
		limitRange string
	}{
		"general":     {generalPurpose, true, ""},
		"fixed":       {generalPurpose, false, ""},
		"limited":     {generalPurpose, true, folder + "/limitrange.yaml"},
		"balanced":    {"balanced", true, ""},
		"scale-out":   {"scale-out", true, ""},
		"performance": {"performance", true, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			class, args := sizeclass.Shipped()[c.class], []string{"admit", "-o", "json"}
			if !c.bursting {
				class.Name, class.Spec.Bursting = kit.Name(t), new(false)
				class.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("SizeClass"))
				text, err := json.Marshal(class)
				kit.Must(t, err)
				args = append(args, "-f", filepath.Join(t.TempDir(), "class.json"))
				kit.Must(t, os.WriteFile(args[len(args)-1], text, 0o600))
				bed.Create(t, class)
			}
			ns, a := classNamespace(t, class.Name), newAuthor(t)
			if c.limitRange != "" {
				args = append(args, "-f", c.limitRange)
				text, err := os.ReadFile(c.limitRange)
				kit.Must(t, err)
				bed.Apply(t, ns, string(text))
				kit.Eventually(t, "the LimitRange is in effect", func() error {
					pod := kit.App(ns, "probe").Pod()
					heard := a.tries(t.Context(), pod) + a.tries(t.Context(), kit.App(ns, "probe").Deployment())
					return kit.Expect(!strings.Contains(heard, "gets the CPU request"), "%s", heard)
				})
			}
			pods := 0
			for _, file := range files {
				pods += compareFile(t, a, ns, file, bed.Run(t, append(args, "-f", file, "--class", class.Name)...))
			}
			if pods < len(files) {
				t.Errorf("only %d pods were compared", pods)
			}
			t.Logf("%d pods of %d files agree", pods, len(files))
		})
	}
}

// compareFile holds admit's result against what the cluster says to each workload of a file, and does to its pod.
func compareFile(t *testing.T, a *author, namespace, file string, offline kit.Result) (pods int) {
	t.Helper()
	var list corev1.PodList
	if err := json.Unmarshal([]byte(offline.Stdout), &list); err != nil {
		t.Fatalf("%s: %v\n%s", file, err, offline.Stderr)
	}
	text, err := os.ReadFile(file)
	kit.Must(t, err)
	objects, err := kit.Decode(text)
	kit.Must(t, err)
	refused := 0
	for _, object := range objects {
		pod := podMadeBy(t, object)
		if pod == nil {
			continue
		}
		pods++
		pod.Namespace = namespace
		err := a.Create(t.Context(), pod, client.DryRunAll)
		switch {
		case err != nil:
			refused++
			_, cause, byClass := strings.Cut(err.Error(), "denied the request: ")
			if byClass && !strings.Contains(offline.Stderr, "Refused: "+cause) {
				t.Errorf("%s: %s is refused with %q, and admit says\n%s", file, pod.Name, err, offline.Stderr)
			}
		case len(list.Items) == 0 || list.Items[0].Name != pod.Name:
			t.Fatalf("%s: the cluster takes %s, and admit says\n%s", file, pod.Name, offline.Stderr)
		default:
			if got, want := admitted(t, pod), admitted(t, &list.Items[0]); got != want {
				t.Errorf("%s: %s\nwebhook %s\nadmit   %s", file, pod.Name, got, want)
			}
			list.Items = list.Items[1:]
		}
		if _, unknownKind := a.IsObjectNamespaced(object); unknownKind != nil || object.GetKind() == "Pod" {
			continue
		}
		object.SetNamespace(namespace)
		if heard := a.tries(t.Context(), object); strings.Contains(heard, "\nrefused") != (err != nil) {
			t.Errorf("%s: %s hears %q, and its pod %v", file, object.GetName(), heard, err)
		}
		for _, warning := range a.warnings {
			if strings.HasPrefix(warning, "container ") && !strings.Contains(offline.Stderr, warning) {
				t.Errorf("%s: admit does not give the warning %q", file, warning)
			}
		}
	}
	if len(list.Items) > 0 || offline.Code != min(refused, 1) {
		t.Errorf("%s: the cluster refuses %d pods; admit exits with %d and has %d more", file, refused, offline.Code, len(list.Items))
	}
	return pods
}
