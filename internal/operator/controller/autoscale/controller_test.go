package autoscale

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/scheme"
	"trimtab.dev/trimtab/internal/engine/hpa"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/status"
	"trimtab.dev/trimtab/internal/user/podcount"
)

// These tests cover what a real API server would not let happen. The rest is in test/integration.

var api = v1alpha1.WorkloadReference{APIVersion: "apps/v1", Kind: "Deployment", Name: "api"}

type rig struct {
	client.Client
	entries []v1alpha1.JournalEntry
}

func (r *rig) Record(_ *v1alpha1.Sizing, entries ...v1alpha1.JournalEntry) {
	r.entries = append(r.entries, entries...)
}

func (r *rig) AutoscalersOf(ctx context.Context, namespace string, workload v1alpha1.WorkloadReference) ([]*hpa.Autoscaler, error) {
	return podcount.Autoscalers(ctx, r, namespace, workload)
}

func ownAutoscaler(least, most, desired int32) *hpa.Autoscaler {
	return &hpa.Autoscaler{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: api.SizingName(), Labels: map[string]string{hpa.LabelManagedBy: hpa.ManagerName}},
		Spec:       hpa.Spec(api, &v1alpha1.Autoscale{MinReplicas: &least, MaxReplicas: &most}),
		Status:     autoscalingv2.HorizontalPodAutoscalerStatus{CurrentReplicas: desired, DesiredReplicas: desired},
	}
}

// reconcile makes one pass in a cluster where no workload's count can be read or set.
func reconcile(t *testing.T, settings v1alpha1.Autoscale, a *hpa.Autoscaler) (*rig, *v1alpha1.Sizing) {
	t.Helper()
	sizing := &v1alpha1.Sizing{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: api.SizingName()},
		Spec:       v1alpha1.SizingSpec{Workload: api, Autoscale: &settings},
	}
	r := &rig{Client: fake.NewClientBuilder().WithScheme(scheme.New()).WithObjects(sizing, a).WithStatusSubresource(sizing).
		WithInterceptorFuncs(interceptor.Funcs{
			SubResourceGet: func(context.Context, client.Client, string, client.Object, client.Object, ...client.SubResourceGetOption) error {
				return errors.New("the scale is broken")
			},
		}).Build()}
	key := client.ObjectKeyFromObject(sizing)
	_, err := (&reconciler{client: r, live: r, finder: r, journal: r}).Reconcile(t.Context(), ctrl.Request{NamespacedName: key})
	if err := errors.Join(err, r.Get(t.Context(), key, sizing)); err != nil {
		t.Fatal(err)
	}
	return r, sizing
}

func TestInvalidStoredSettingsLeaveTheAutoscalerAsItIs(t *testing.T) {
	for cause, settings := range map[string]v1alpha1.Autoscale{
		"the minimum of 9 is above the maximum of 5": {Enabled: true, MinReplicas: new(int32(9))},
		"needs a target":     {Enabled: true, CPUTarget: new(int32(0))},
		"at least 1 replica": {Enabled: true, MinReplicas: new(int32(0))},
	} {
		before := ownAutoscaler(2, 6, 4)
		r, sizing := reconcile(t, settings, before.DeepCopy())
		condition := meta.FindStatusCondition(sizing.Status.Conditions, v1alpha1.ConditionAutoscalingReady)
		if condition == nil || condition.Status != metav1.ConditionFalse || condition.Reason != string(hpa.AutoscalingInvalid) || !strings.Contains(condition.Message, cause) {
			t.Errorf("want a false condition with %q, got %+v", cause, condition)
		}
		after := &hpa.Autoscaler{}
		if err := r.Get(t.Context(), client.ObjectKeyFromObject(before), after); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(before.Spec, after.Spec); diff != "" {
			t.Errorf("with %q, the autoscaler changed:\n%s", cause, diff)
		}
	}
}

var cannotFindItsTarget = []autoscalingv2.HorizontalPodAutoscalerCondition{{Type: autoscalingv2.AbleToScale, Status: corev1.ConditionFalse, Reason: "FailedGetScale"}}

func TestTheCountIsSetOnlyOnceTheAutoscalersControllerHasLetGo(t *testing.T) {
	detached := ownAutoscaler(2, 6, 4)
	r, sizing := reconcile(t, v1alpha1.Autoscale{}, detached.DeepCopy())
	if err := r.Get(t.Context(), client.ObjectKeyFromObject(detached), detached); err != nil || hpa.Workload(detached) == api || hpa.StoredReplicas(sizing) != 0 {
		t.Fatalf("want an autoscaler with no target and no stored count yet, got %+v, %v", detached, err)
	}
	noticed, ignored := detached.DeepCopy(), detached.DeepCopy()
	noticed.Status.Conditions = cannotFindItsTarget
	ignored.Annotations[annotationDetachedAt] = time.Now().Add(-lastRound).Format(time.RFC3339)
	for a, wantGone := range map[*hpa.Autoscaler]bool{detached: false, noticed: true, ignored: true} {
		r, _ := reconcile(t, v1alpha1.Autoscale{}, a.DeepCopy())
		if gone := r.Get(t.Context(), client.ObjectKeyFromObject(a), &hpa.Autoscaler{}) != nil; gone != wantGone {
			t.Errorf("with %v and %v, gone is %t", a.Annotations, a.Status.Conditions, gone)
		}
	}

	r, _ = reconcile(t, v1alpha1.Autoscale{Enabled: true}, detached)
	if found, err := r.AutoscalersOf(t.Context(), "shop", api); err != nil || len(found) != 1 {
		t.Errorf("switching on again left the workload with %v, %v", found, err)
	}
}

func TestSwitchingOffWithAnUnreadableCountWarnsAndKeepsTheKnownOne(t *testing.T) {
	a := ownAutoscaler(2, 6, 4)
	a.Status.Conditions = cannotFindItsTarget
	r, sizing := reconcile(t, v1alpha1.Autoscale{}, a)
	if stored := hpa.StoredReplicas(sizing); stored != 4 {
		t.Errorf("the stored count is %d, want 4", stored)
	}
	if r.Get(t.Context(), client.ObjectKeyFromObject(a), a) == nil {
		t.Error("the autoscaler is still there")
	}
	if len(r.entries) != 1 || r.entries[0].Severity != v1alpha1.SeverityWarning || !strings.Contains(r.entries[0].Message, "the scale is broken") {
		t.Errorf("want one warning with the cause, got %+v", r.entries)
	}
}

func TestOnlyACurrentFindingBlamesThePolicies(t *testing.T) {
	for name, c := range map[string]struct {
		found      func(*v1alpha1.Sizing, time.Time) v1alpha1.SizingStatus
		generation int64
		want       reason.Code
	}{
		"no policy selects it":         {status.Unselected, 1, hpa.AutoscalingNotAllowed},
		"none did before the settings": {status.Unselected, 2, hpa.AutoscalingPending},
		"the Sizing came first":        {status.Gone, 1, hpa.AutoscalingPending},
	} {
		sizing := &v1alpha1.Sizing{ObjectMeta: metav1.ObjectMeta{Generation: 1}, Spec: v1alpha1.SizingSpec{Workload: api}}
		sizing.Status, sizing.Generation = c.found(sizing.DeepCopy(), time.Now()), c.generation
		if got := withoutPolicy(sizing).why.Code; got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestKeptCount(t *testing.T) {
	for name, c := range map[string]struct{ live, desired, seen, stored, least, want int32 }{
		"the live count":                       {live: 4, desired: 3, stored: 5, least: 2, want: 4},
		"clamped to the maximum":               {live: 9, least: 2, want: 5},
		"clamped to the minimum":               {live: 1, least: 2, want: 2},
		"a stopped workload's last count":      {seen: 4, stored: 3, least: 2, want: 4},
		"the stored count, with nothing else":  {stored: 3, least: 2, want: 3},
		"the minimum, with nothing at all":     {least: 2, want: 2},
		"invalid bounds give way to the HPA's": {live: 7, least: 20, want: 7},
	} {
		sizing := &v1alpha1.Sizing{
			Spec:   v1alpha1.SizingSpec{Autoscale: &v1alpha1.Autoscale{MinReplicas: &c.least}},
			Status: v1alpha1.SizingStatus{Autoscale: &v1alpha1.AutoscaleStatus{Replicas: c.seen}},
		}
		hpa.StoreReplicas(sizing, c.stored)
		if got := keptCount(sizing, ownAutoscaler(1, 8, c.desired), c.live); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestTheMaximumAlertsOncePerEpisode(t *testing.T) {
	var status *v1alpha1.AutoscaleStatus
	for i, step := range []struct {
		replicas  int32
		wantsMore bool
		want      []string
	}{
		{2, false, nil},
		{4, false, []string{"info ReplicasChanged"}},
		{4, true, []string{"warning AtMaximumReplicas"}},
		{4, false, nil},
		{4, true, nil},
		{3, false, []string{"info ReplicasChanged"}},
		{4, true, []string{"info ReplicasChanged", "warning AtMaximumReplicas"}},
	} {
		a := ownAutoscaler(2, 4, step.replicas)
		if step.wantsMore {
			a.Status.Conditions = []autoscalingv2.HorizontalPodAutoscalerCondition{{Type: autoscalingv2.ScalingLimited, Status: corev1.ConditionTrue, Reason: "TooManyReplicas"}}
		}
		var entries []v1alpha1.JournalEntry
		status, entries = observe(status, a, metav1.Now())
		var got []string
		for _, e := range entries {
			got = append(got, strings.ToLower(string(e.Severity))+" "+e.Reason)
		}
		if diff := cmp.Diff(step.want, got); diff != "" {
			t.Errorf("step %d:\n%s", i, diff)
		}
	}
}
