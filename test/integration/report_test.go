package integration

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	policyv1 "k8s.io/api/policy/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/user/report"
	"trimtab.dev/trimtab/test/kit"
)

func TestAReportOutlastsARestartAndItsWorkloads(t *testing.T) {
	shop, other := bed.Namespace(t), bed.Namespace(t)
	await := func(what string, holds func(*report.Report) bool) (r report.Report) {
		t.Helper()
		kit.Eventually(t, what, func() error {
			text := bed.CLI(t, "report", "-n", shop, "-o", "json")
			r = report.Report{}
			kit.Must(t, json.Unmarshal([]byte(text), &r))
			return kit.Expect(holds(&r), "the report is %s", text)
		})
		return r
	}
	policy := bed.Policy(t, shop, func(spec *v1alpha1.SizingPolicySpec) { spec.Mode = v1alpha1.ModeRecommend })
	bed.Policy(t, other)
	api := kit.App(shop, "api").Replicas(2).Requests("1", "1Gi").Uses("100m", "100Mi").Deployment()
	bed.Create(t, api, kit.App(other, "api").Requests("1", "1Gi").Uses("100m", "100Mi").Deployment())
	pod := bed.AwaitPods(t, shop, "api", 2, kit.Ready)[0]
	kit.Must(t, bed.Client.SubResource("eviction").Create(t.Context(), &pod, &policyv1.Eviction{}))
	await("the eviction counts as before", func(r *report.Report) bool { return !r.Sized() && r.Before != nil && r.Before.OtherEvictions == 1 })

	bed.Update(t, policy, func() { policy.Spec.Mode = v1alpha1.ModeAuto })
	await("requests are freed", func(r *report.Report) bool { return r.Since != nil && r.Freed.Mean.CPU > 200 })
	search := kit.App(shop, "search").Requests("10m", "64Mi").Limits("", "64Mi").Uses("5m", "100Mi").Deployment()
	bed.Create(t, search)
	restarts := int64(kit.Status(&bed.AwaitPods(t, shop, "search", 1, kit.Ready, kit.HasLimits("", "128Mi"))[0], "app").RestartCount)

	// What was not saved yet is saved at the stop, and the next operator does not count the pod's past again.
	stopOperator(t)
	stopped := await("the totals are saved", func(*report.Report) bool { return true })
	if since := stopped.Since; since.Kills == 0 || since.Restarts != restarts || stopped.Before.Kills != 0 {
		t.Errorf("after %d restarts, before is %+v and since is %+v", restarts, stopped.Before, since)
	}
	startOperator(t)
	await("the next operator adds to them", func(r *report.Report) bool { return r.Namespaces[0].SavedAt.After(stopped.Namespaces[0].SavedAt) })
	kit.Must(t, bed.Client.Delete(t.Context(), search))
	kit.Must(t, bed.Client.Delete(t.Context(), api))
	bed.AwaitPods(t, shop, "api", 0)
	stopOperator(t)
	if r := await("the totals are saved", func(*report.Report) bool { return true }); r.Since.Kills != stopped.Since.Kills || r.Since.Restarts != restarts ||
		r.Freed.CoreHours <= stopped.Freed.CoreHours || *r.Before.CPUAbovePercent != 0 || r.Before.PodHours != stopped.Before.PodHours {
		t.Errorf("%+v and %+v became %+v and %+v", stopped.Freed, stopped.Since, r.Freed, r.Since)
	}

	bed.Apply(t, shop, `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: viewer},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: trimtab-view}, subjects: [{kind: User, name: cem}]}`)
	cem := bed.As(t, "cem")
	kit.Eventually(t, "a viewer of the namespace reads it", func() error {
		ran := cem.Run(t, "report", "-n", shop)
		return kit.Expect(strings.Contains(ran.Stdout, "CPU freed"), "%+v", ran)
	})
	for _, args := range [][]string{{"report", "-A"}, {"report", "-n", other}} {
		if ran := cem.Run(t, args...); ran.Code == 0 || !strings.Contains(fmt.Sprint(ran), "cannot list") {
			t.Errorf("%v gave %+v", args, ran)
		}
	}
	if all := bed.CLI(t, "report"); !strings.Contains(all, "Before is not known for") || !strings.Contains(all, other) {
		t.Errorf("a namespace that was sized from the start has a before:\n%s", all)
	}
}
