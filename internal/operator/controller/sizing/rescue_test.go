package sizing

import (
	"context"
	"errors"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/observe"
)

// resizeCounter counts the resizes that reach the API server, and fails each.
type resizeCounter struct {
	client.Client
	asked *int
}

func (c resizeCounter) SubResource(string) client.SubResourceClient {
	return failingResize{asked: c.asked}
}

type failingResize struct {
	client.SubResourceClient
	asked *int
}

func (f failingResize) Patch(context.Context, client.Object, client.Patch, ...client.SubResourcePatchOption) error {
	*f.asked++
	return errors.New("the connection was lost")
}

func TestFailedWritesNeitherBlockNorSlowARescue(t *testing.T) {
	w, asked := newWorld(t), 0
	w.applier.Live, w.statusErr = resizeCounter{asked: &asked}, errors.New("the status cannot be written")
	w.put(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "shop"}})
	pod, now := copyOf(t, w, &corev1.Pod{}, "shop/"+w.addDeployment("shop", "api")[0]), metav1.Now()
	app := &pod.Status.ContainerStatuses[0]
	app.RestartCount, app.State.Running.StartedAt = 1, now
	app.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{Reason: observe.OOMKilled, StartedAt: pod.CreationTimestamp, FinishedAt: now}
	w.put(pod)

	result, err := w.Reconcile(t.Context(), key{"shop", v1alpha1.WorkloadReference{APIVersion: "apps/v1", Kind: "Deployment", Name: "api"}})
	if asked == 0 || err != nil || result.RequeueAfter != soon {
		t.Errorf("%d resizes were tried, and the next pass is in %s with the error %v", asked, result.RequeueAfter, err)
	}
}

func TestRefusalsThatKeepComingSlowThePasses(t *testing.T) {
	var entry tracked
	now := time.Now()
	for i, step := range []struct{ after, want time.Duration }{{0, atOnce}, {atOnce, soon}, {soon, soon}, {time.Minute, atOnce}} {
		now = now.Add(step.after)
		if got := entry.pauseAfterRefusal(now); got != step.want {
			t.Errorf("refusal %d is followed by a pass in %s, want %s", i, got, step.want)
		}
	}
}
