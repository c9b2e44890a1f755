package console

import (
	"context"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/change"
)

func postExpectation(ctx context.Context, r *request) (any, error) {
	var body struct {
		Name      string `json:"name"`
		From      string `json:"from"`
		Cron      string `json:"cron"`
		TimeZone  string `json:"timeZone"`
		Duration  string `json:"duration"`
		AtLeast   string `json:"atLeast"`
		Container string `json:"container"`
		CPU       string `json:"cpu"`
		Memory    string `json:"memory"`
	}
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	length, err := model.ParseDuration(strings.TrimSpace(body.Duration))
	if err != nil {
		return nil, invalid("duration", "give a length of time, such as 90m, 12h or 4d")
	}
	a := change.Announcement{Name: body.Name, Container: body.Container, From: body.From, Cron: body.Cron, TimeZone: body.TimeZone, Length: time.Duration(length), AtLeast: body.AtLeast}
	if a.CPU, err = quantity("cpu", size.Parse, size.CPU, body.CPU); err != nil {
		return nil, err
	}
	if a.Memory, err = quantity("memory", size.Parse, size.Memory, body.Memory); err != nil {
		return nil, err
	}
	return r.writeSizing(ctx, func(_ *v1alpha1.Sizing, target change.Target, _ change.Options) (change.Result, error) {
		a.Namespace, a.Workload = target.Namespace, &target.Workload
		_, _, err := change.Expect(ctx, r.client, &a, r.read.Now, change.Options{})
		return change.Result{}, err
	})
}

func deleteExpectation(ctx context.Context, r *request) (any, error) {
	namespace, name := r.PathValue("namespace"), r.PathValue("expectation")
	if len(validation.IsDNS1123Label(namespace))+len(validation.IsDNS1123Subdomain(name)) > 0 {
		return nil, notFound("there is no expectation %q in the namespace %q", name, namespace)
	}
	return r.saved(), r.client.Delete(ctx, &v1alpha1.Expectation{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}})
}
