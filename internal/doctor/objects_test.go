package doctor

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/scheme"
)

func TestAnExpectationWithNoWorkloadIsNamed(t *testing.T) {
	now := metav1.Now()
	sized, gone := &v1alpha1.SizingStatus{}, &v1alpha1.SizingStatus{GoneSince: &now}
	for name, c := range map[string]struct {
		kind   string
		status *v1alpha1.SizingStatus
		in     time.Duration
		named  bool
	}{
		"misspelt":               {"Deployment", nil, time.Hour, true},
		"deleted":                {"Deployment", gone, time.Hour, true},
		"sized":                  {"Deployment", sized, time.Hour, false},
		"a Job between its runs": {"Job", gone, time.Hour, false},
		"over":                   {"Deployment", nil, -2 * time.Hour, false},
	} {
		workload := v1alpha1.WorkloadReference{APIVersion: map[string]string{"Job": "batch/v1", "Deployment": "apps/v1"}[c.kind], Kind: c.kind, Name: "api"}
		cluster := fake.NewClientBuilder().WithScheme(scheme.New()).WithObjects(&v1alpha1.Expectation{
			ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "sale"},
			Spec:       v1alpha1.ExpectationSpec{Workload: &workload, From: &metav1.Time{Time: now.Add(c.in)}, Duration: *v1alpha1.NewDuration(time.Hour), AtLeast: "2x"},
		})
		if c.status != nil {
			cluster.WithObjects(&v1alpha1.Sizing{
				ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: workload.SizingName()}, Spec: v1alpha1.SizingSpec{Workload: workload}, Status: *c.status,
			})
		}
		var check Check
		(&exam{Doctor: Doctor{Client: cluster.Build(), Now: now.Time}}).checkObjects(t.Context(), &check)
		if found := check.Findings; (len(found) > 0) != c.named || (c.named && !strings.Contains(found[0].Message, "shop/sale has no effect: deployment/api")) {
			t.Errorf("%s: doctor finds %+v", name, found)
		}
	}
}
