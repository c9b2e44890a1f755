package change

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/scheme"
	"trimtab.dev/trimtab/internal/engine/size"
)

var (
	noon      = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)
	apiTarget = Target{Namespace: "shop", Workload: v1alpha1.WorkloadReference{APIVersion: "apps/v1", Kind: "Deployment", Name: "api"}}
)

func clientWithSizing() client.WithWatch {
	return fake.NewClientBuilder().WithScheme(scheme.New()).WithObjects(&v1alpha1.Sizing{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "deployment-api", Generation: 3},
		Spec:       v1alpha1.SizingSpec{Workload: apiTarget.Workload, Containers: []v1alpha1.ContainerSpec{{Name: "api", Exclude: true}}},
	}).Build()
}

func TestAChangeMadeOnAnOldViewIsAConflict(t *testing.T) {
	c := clientWithSizing()
	if _, err := Pause(t.Context(), c, apiTarget, noon, noon.Add(time.Hour), Options{Generation: 2}); !apierrors.IsConflict(err) {
		t.Errorf("got %v, want a conflict", err)
	}
	if result, err := Pause(t.Context(), c, apiTarget, noon, noon.Add(time.Hour), Options{Generation: 3}); err != nil || !result.Changed {
		t.Errorf("on the present generation: %v, changed %v", err, result.Changed)
	}
}

func TestAWriteThatLosesARaceKeepsTheWinnersChange(t *testing.T) {
	c, raced := clientWithSizing(), false
	racing := interceptor.NewClient(c, interceptor.Funcs{
		Patch: func(ctx context.Context, c client.WithWatch, object client.Object, patch client.Patch, opts ...client.PatchOption) error {
			if !raced {
				raced = true
				if _, err := EditSizing(ctx, c, apiTarget, Options{}, func(s *v1alpha1.Sizing) error { ContainerSpec(&s.Spec, "winner"); return nil }); err != nil {
					return err
				}
			}
			return c.Patch(ctx, object, patch, opts...)
		},
	})
	result, err := EditSizing(t.Context(), racing, apiTarget, Options{}, func(s *v1alpha1.Sizing) error { ContainerSpec(&s.Spec, "loser"); return nil })
	if err != nil || len(result.Sizing.Spec.Containers) != 3 {
		t.Errorf("got %+v (%v), want all three containers", result.Sizing, err)
	}
}

func TestTheClustersRefusalsNameTheField(t *testing.T) {
	sizing := &v1alpha1.Sizing{Spec: v1alpha1.SizingSpec{Containers: []v1alpha1.ContainerSpec{{Name: "api"}}}}
	limit := field.NewPath("spec", "containers").Index(0).Child("memory", "limit")
	byWebhook := apierrors.NewInvalid(v1alpha1.GroupVersion.WithKind("Sizing").GroupKind(), "x", field.ErrorList{field.Forbidden(limit, "over quota")})
	byWebhook.ErrStatus.Message = `admission webhook "sizings.trimtab.dev" denied the request: ` + byWebhook.ErrStatus.Message
	if diff := cmp.Diff(error(Invalid{{Container: "api", Field: "memory.limit", Message: "over quota"}}), asInvalid(byWebhook, sizing)); diff != "" {
		t.Error(diff)
	}
	noRight := apierrors.NewForbidden(v1alpha1.GroupVersion.WithResource("sizings").GroupResource(), "x", errors.New("cannot patch"))
	if got := asInvalid(noRight, sizing); !apierrors.IsForbidden(got) {
		t.Errorf("a missing permission became %v", got)
	}
}

func TestLeasesNeverCutShortAnotherPause(t *testing.T) {
	must := func(result Result, err error) *metav1.Time {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return result.Sizing.Spec.PausedUntil
	}
	ctx := t.Context()
	lease := func(c client.Client) *Lease { return &Lease{Client: c, Target: apiTarget, Length: 15 * time.Minute} }

	c := clientWithSizing()
	long := must(Pause(ctx, c, apiTarget, noon, noon.Add(8*time.Hour), Options{}))
	only := lease(c)
	for range 2 {
		if during := must(only.Renew(ctx, noon, Options{})); during.Before(long) {
			t.Errorf("the lease shortened the pause to %v", during)
		}
	}
	if after := must(only.Release(ctx, noon)); !after.Equal(long) {
		t.Errorf("after the lease the pause is %v, want %v", after, long)
	}

	for _, firstOut := range []int{0, 1} {
		c := clientWithSizing()
		both := []*Lease{lease(c), lease(c)}
		must(both[0].Renew(ctx, noon, Options{}))
		must(both[1].Renew(ctx, noon, Options{}))
		if must(both[firstOut].Release(ctx, noon)) == nil {
			t.Errorf("releasing lease %d ended the other's pause", firstOut)
		}
	}
}

func TestRemovingAFloorThatIsNotThereKeepsAFixedSize(t *testing.T) {
	c := clientWithSizing()
	set := func(edit ResourceEdit) v1alpha1.OwnerValues {
		result, err := Set(t.Context(), c, apiTarget, Edit{Containers: []ContainerEdit{{Name: "api", Memory: edit}}}, Options{})
		if err != nil {
			t.Fatal(err)
		}
		return result.Sizing.Spec.Containers[0].Memory
	}
	set(Fixed(resource.MustParse("2Gi")))
	if got := set(ResourceEdit{Min: &resource.Quantity{}}); got.Limit == nil {
		t.Errorf("the values are now %+v", got)
	}
}

func TestALimitBelowAnEarlierNeedIsARisk(t *testing.T) {
	pair := func(request, limit int64) v1alpha1.Values {
		return size.Memory.Values(size.Pair{Request: request * size.Mi, Limit: limit * size.Mi})
	}
	for want, memory := range map[string]v1alpha1.ResourceStatus{
		"raised to 512Mi":                     {Declared: pair(64, 64), InForce: pair(200, 512)},
		"recommended memory request of 900Mi": {Declared: pair(1024, 2048), Recommended: pair(900, 2048)},
		"":                                    {Declared: pair(1024, 2048), Recommended: pair(1024, 2048)},
	} {
		memory.Control, memory.Usage = v1alpha1.ControlAutomatic, size.Memory.Optional(100*size.Mi)
		sizing := &v1alpha1.Sizing{
			Spec:   v1alpha1.SizingSpec{Containers: []v1alpha1.ContainerSpec{{Name: "api", Memory: v1alpha1.OwnerValues{Values: pair(256, 256)}}}},
			Status: v1alpha1.SizingStatus{Containers: []v1alpha1.ContainerStatus{{Name: "api", Memory: memory}}},
		}
		if got := strings.Join(Risks(t.Context(), clientWithSizing(), sizing), ";"); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("the risks are %q, want %q", got, want)
		}
	}
}
