package integration

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/test/fittest"
	"trimtab.dev/trimtab/test/kit"
)

func TestTheAPIServerAcceptsEveryResizeThatFitProduces(t *testing.T) {
	t.Parallel()
	const workers, namespaces, podsEach = 4, 20, 50
	var resized, adjusted atomic.Int64
	t.Run("worker", func(t *testing.T) {
		for worker := range uint64(workers) {
			t.Run(fmt.Sprint(worker), func(t *testing.T) {
				t.Parallel()
				for seed := worker; seed < namespaces; seed += workers {
					draw := fittest.Source(rand.New(rand.NewPCG(seed, 0)).IntN)
					ns := bed.Namespace(t)
					constraints := &fit.Constraints{LimitRanges: addLimitRanges(t, ns, draw)}
					for range podsEach {
						pod := admittedPod(t, ns, draw, &constraints.LimitRanges)
						sent, changed := resizeAtRandom(t, pod, draw, constraints)
						resized.Add(sent)
						adjusted.Add(changed)
						kit.Must(t, bed.Client.Delete(t.Context(), pod))
					}
				}
			})
		}
	})
	t.Logf("%d pods: %d resizes were accepted, %d of them as fit had changed them", namespaces*podsEach, resized.Load(), adjusted.Load())
	if resized.Load() < namespaces*podsEach*8/10 || adjusted.Load() < resized.Load()/4 {
		t.Error("too few to prove anything: a fit that refuses everything would pass")
	}
}

// addLimitRanges returns the rules as stored, once the API server enforces them.
func addLimitRanges(t *testing.T, ns string, draw fittest.Source) fit.LimitRanges {
	t.Helper()
	rules := draw.LimitRange()
	rules.ObjectMeta = metav1.ObjectMeta{Namespace: ns, Name: "rules"}
	bed.Create(t, &rules)
	kit.Eventually(t, "the LimitRange is enforced", func() error {
		probe := kit.App(ns, "probe").Requests("1m", "1").Limits("100", "1Ti").Pod()
		_, err := bed.Clientset.CoreV1().Pods(ns).Create(t.Context(), probe, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		empty := fit.MergeLimitRanges([]corev1.LimitRange{rules}) == fit.LimitRanges{}
		return kit.Expect(empty || apierrors.IsForbidden(err), "got %v", err)
	})
	return fit.MergeLimitRanges([]corev1.LimitRange{rules})
}

// admittedPod creates a random pod that the LimitRange admits. It stays unscheduled, which leaves the nodes to other tests.
func admittedPod(t *testing.T, ns string, draw fittest.Source, ranges *fit.LimitRanges) *corev1.Pod {
	t.Helper()
	for {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: ns, GenerateName: "random-"}, Spec: *draw.Pod()}
		// As one group they cost the operator one Sizing.
		pod.Labels, pod.Spec.SchedulerName = map[string]string{v1alpha1.LabelWorkload: "random"}, "none"
		for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			own := fit.Find(&pod.Spec, c.Name)
			s := ranges.Admitted(size.FromRequirements(own.Resources))
			// Few pods would meet the rules by chance.
			for _, r := range size.Resources {
				whole := ranges.Pod[r]
				if s[r].Limit == 0 && ranges.Container[r].MilliRatio+whole.Max+whole.MilliRatio != 0 {
					s[r] = size.Pair{Limit: 200 * r.Unit()}.Defaulted()
				}
				s[r], _ = ranges.Container[r].Clamp(r, s[r])
				s[r], _ = fit.Range{MilliRatio: whole.MilliRatio}.Clamp(r, s[r])
			}
			s.WriteTo(&own.Resources)
		}
		if err := bed.Client.Create(t.Context(), pod); !apierrors.IsForbidden(err) {
			kit.Must(t, err)
			return pod
		}
	}
}

// resizeAtRandom proposes sizes until fit lets one through, and counts whether it sent one, and one that fit had changed.
func resizeAtRandom(t *testing.T, pod *corev1.Pod, draw fittest.Source, constraints *fit.Constraints) (sent, adjusted int64) {
	t.Helper()
	for range 5 {
		fitted := fit.FromSpec(&pod.Spec)
		fitted.InPlace = true
		draw.Propose(fitted)
		proposed := slices.Clone(fitted.Containers)
		if fit.Fit(fitted, constraints); !fitted.Changed() {
			continue
		}
		wanted := pod.DeepCopy()
		for i, c := range fitted.Containers {
			c.To.WriteTo(&fit.Find(&wanted.Spec, c.Name).Resources)
			if c.To != proposed[i].To {
				adjusted = 1
			}
		}
		wanted.ResourceVersion = ""
		stored, err := bed.Clientset.CoreV1().Pods(pod.Namespace).UpdateResize(t.Context(), pod.Name, wanted, metav1.UpdateOptions{})
		if err != nil {
			t.Fatalf("refused: %v\n%+v\nunder %+v", err, fitted, constraints.LimitRanges)
		}
		for i, c := range fit.FromSpec(&stored.Spec).Containers {
			if c.From != fitted.Containers[i].To {
				t.Fatalf("%s was sent as %s and stored as %s", c.Name, fitted.Containers[i].To, c.From)
			}
		}
		return 1, adjusted
	}
	return 0, 0
}
