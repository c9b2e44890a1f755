package apply

import (
	"errors"
	"net/http"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/size"
)

var pod = &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "api-1", UID: "u1"}}

func TestAResizeNamesOnlyWhatChanges(t *testing.T) {
	from := size.Size{{Request: 100}, {Request: size.Gi, Limit: size.Gi}}
	data, err := resizePatch(pod, []fit.Container{
		{Name: "same", From: from, To: from},
		{Name: "app", From: from, To: size.Size{{Request: 250}, from[size.Memory]}},
		{Name: "proxy", Sidecar: true, From: from, To: size.Size{from[size.CPU], {Request: size.Gi, Limit: 2 * size.Gi}}},
	}).Data(pod)
	want := `{"metadata":{"uid":"u1"},"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"250m"}}}],` +
		`"initContainers":[{"name":"proxy","resources":{"limits":{"memory":"2Gi"},"requests":{"memory":"1Gi"}}}]}}`
	if err != nil || string(data) != want {
		t.Errorf("got %s, %v\nwant %s", data, err, want)
	}
}

func TestTheAnswersToAResizeAreToldApart(t *testing.T) {
	pods := schema.GroupResource{Resource: "pods"}
	forbidden := func(cause string) *apierrors.StatusError {
		return apierrors.NewForbidden(pods, pod.Name, errors.New(cause))
	}
	tooLarge := forbidden("node didn't have enough capacity")
	tooLarge.ErrStatus.Details.Causes = []metav1.StatusCause{{Type: nodeCapacityCause}}
	invalid := func(path, detail string) error {
		return apierrors.NewInvalid(schema.GroupKind{Kind: "Pod"}, pod.Name, field.ErrorList{field.Invalid(field.NewPath(path), "x", detail)})
	}
	for name, test := range map[string]struct {
		answer error
		want   string
	}{
		"quota":        {forbidden("exceeded quota: team, requested: requests.cpu=1"), "ResizeOverQuota"},
		"LimitRange":   {forbidden("maximum cpu usage per Container is 1"), "ResizeRefused"},
		"node":         {tooLarge, "ResizeInfeasible"},
		"QoS":          {invalid("spec", "Pod QOS Class may not change as a result of resizing"), "ResizeRefused"},
		"old cluster":  {apierrors.NewGenericServerResponse(http.StatusNotFound, "patch", pods, pod.Name, "", 0, true), "InPlaceUnsupported"},
		"deleted":      {apierrors.NewNotFound(pods, pod.Name), "gone"},
		"namesake":     {invalid("metadata.uid", "field is immutable"), "gone"},
		"starting up":  {forbidden(`User "trimtab" cannot patch resource "pods/resize"`), "retry"},
		"throttled":    {apierrors.NewTooManyRequests("slow down", 1), "retry"},
		"webhook down": {apierrors.NewInternalError(errors.New("failed calling webhook")), "retry"},
	} {
		t.Run(name, func(t *testing.T) {
			err, got := resizeError(pod, test.answer), "retry"
			if refusal := new(act.Refusal); errors.As(err, &refusal) {
				got = string(refusal.Reason.Code)
			} else if errors.Is(err, ErrPodGone) {
				got = "gone"
			}
			if got != test.want {
				t.Errorf("got %s (%v), want %s", got, err, test.want)
			}
		})
	}
}
