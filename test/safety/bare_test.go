package safety

import (
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
)

func TestRaisedPodsMakeRoomInAQuotaForAPodWithNoController(t *testing.T) {
	ns, _ := start(t, onlyGrows)
	capCPURequests(t, ns, "1")
	bed.Create(t, kit.App(ns, "busy").Requests("100m", "64Mi").Uses("300m", "10Mi").Deployment())
	busy := bed.AwaitPods(t, ns, "busy", 1, requestIn(cpu, "300m", "450m"))
	create := func(name, request string, options ...client.CreateOption) error {
		return bed.Client.Create(t.Context(), kit.App(ns, name).Requests(request, "64Mi").Uses("1m", "10Mi").Pod(), options...)
	}
	isRefused := func(err error) error {
		return kit.Expect(err != nil && says(err.Error(), "exceeded quota") == nil, "the answer is %v", err)
	}

	// A dry run is no pod, and the giant would not fit beside the declared size either.
	kit.Eventually(t, "the quota counts the raise", func() error { return isRefused(create("runner", "800m", client.DryRunAll)) })
	kit.Eventually(t, "the leader hears of the large pod", func() error {
		kit.Must(t, isRefused(create("runner", "800m", client.DryRunAll)))
		kit.Must(t, isRefused(create("giant", "950m")))
		var journal v1alpha1.Journal
		if err := bed.Client.Get(t.Context(), client.ObjectKey{Namespace: ns, Name: v1alpha1.JournalName}, &journal); err != nil {
			return err
		}
		return says(journal.Annotations[v1alpha1.AnnotationRefusedPods], "giant")
	})
	stays(t, severalChecks, ns, "busy", 1, requestIn(cpu, "300m", "450m"))

	kit.Eventually(t, "a retry creates the pod", func() error { return create("runner", "800m") })
	stays(t, severalChecks, ns, "busy", 1, among(busy), kit.NeverRestarted, hasCPU("100m"))
	kit.Must(t, says(bed.AwaitEntry(t, ns, "YieldsQuota").Message, "team", "the pod runner"))
}
