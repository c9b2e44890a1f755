package cache

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/randfill"
)

// sibling returns a pod that differs from the others in its name, its node and every time, of which some are not set.
func sibling(random *rand.Rand, name string) *corev1.Pod {
	at := func() metav1.Time {
		if random.IntN(4) == 0 {
			return metav1.Time{}
		}
		return metav1.NewTime(time.Unix(random.Int64N(3)*1_000_000_000+random.Int64N(2), 0))
	}
	ended := func() corev1.ContainerState {
		return corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "OOMKilled", StartedAt: at(), FinishedAt: at()}}
	}
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name, CreationTimestamp: at()},
		Spec:       corev1.PodSpec{NodeName: "node-of-" + name, Containers: []corev1.Container{{Name: "app"}}},
		Status: corev1.PodStatus{
			StartTime:             new(at()),
			Conditions:            []corev1.PodCondition{{Type: corev1.PodReady, LastTransitionTime: at()}, {Type: corev1.DisruptionTarget, LastTransitionTime: at()}},
			InitContainerStatuses: []corev1.ContainerStatus{{Name: "setup", State: ended(), LastTerminationState: ended()}},
			ContainerStatuses: []corev1.ContainerStatus{
				{Name: "app", State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: at()}}, LastTerminationState: ended()},
			},
		},
	}
}

func TestSiblingsShareTheirPartsAndUnfoldAsTheyWere(t *testing.T) {
	random, trim := rand.New(rand.NewPCG(1, 2)), Trim()
	var (
		pods     []*corev1.Pod
		folded   []*FoldedPod
		unfolded []*corev1.Pod
	)
	for name := range "abcdefghijklmnop" {
		pod := sibling(random, string(rune('a'+name)))
		held, err := trim(pod.DeepCopy())
		if err != nil {
			t.Fatal(err)
		}
		pods, folded = append(pods, pod), append(folded, held.(*FoldedPod))
		unfolded = append(unfolded, held.(*FoldedPod).unfold().(*corev1.Pod))
	}
	if diff := cmp.Diff(pods, unfolded); diff != "" {
		t.Error(diff)
	}
	for _, each := range folded {
		if each.Spec != folded[0].Spec || each.Status != folded[0].Status {
			t.Errorf("%s has a spec or a status of its own", each.Name)
		}
	}

	other := sibling(random, "other")
	other.Status.ContainerStatuses[0].RestartCount = 3
	if diff := cmp.Diff(other, trimmed(t, trim, other)); diff != "" {
		t.Errorf("a pod with another status: %s", diff)
	}
}

func TestAFoldedWorkloadLosesOnlyWhatNothingReads(t *testing.T) {
	fill, trim := randfill.NewWithSeed(1).NilChance(0).NumElements(1, 2), Trim()
	deployment, set := &appsv1.Deployment{}, &appsv1.ReplicaSet{}
	fill.Fill(deployment)
	fill.Fill(set)
	unread := cmp.Options{
		cmpopts.IgnoreTypes(metav1.TypeMeta{}), cmpopts.IgnoreFields(appsv1.DeploymentSpec{}, "RevisionHistoryLimit"),
		cmp.Transformer("template", func(template corev1.PodTemplateSpec) []any {
			return []any{template.Labels, template.Annotations, template.Spec}
		}),
	}
	for _, object := range []client.Object{deployment, set} {
		held, err := trim(object)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(object, held.(folded).unfold(), unread); diff != "" {
			t.Error(diff)
		}
	}
}
