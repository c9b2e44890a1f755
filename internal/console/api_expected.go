package console

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/console/ui"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/change"
	"trimtab.dev/trimtab/internal/user/summary"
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
		Confirm   bool   `json:"confirm"`
	}
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	length, err := model.ParseDuration(strings.TrimSpace(body.Duration))
	if err != nil {
		return nil, invalid("duration", "give a length of time, such as 1h30m, 12h or 4d")
	}
	a := change.Announcement{Name: body.Name, Container: body.Container, From: body.From, Cron: body.Cron, TimeZone: body.TimeZone, Length: time.Duration(length), AtLeast: body.AtLeast}
	if a.CPU, err = quantity("cpu", size.Parse, size.CPU, body.CPU); err != nil {
		return nil, err
	}
	if a.Memory, err = quantity("memory", size.Parse, size.Memory, body.Memory); err != nil {
		return nil, err
	}
	return r.writeSizing(ctx, func(sizing *v1alpha1.Sizing, target change.Target, _ change.Options) (change.Result, error) {
		a.Namespace, a.Workload = target.Namespace, &target.Workload
		if !body.Confirm {
			if err := r.askBeforeReplacing(ctx, &a); err != nil {
				return change.Result{}, err
			}
		}
		if idle := change.Idle(sizing); idle != "" {
			r.report(ui.Sentence(idle), false)
		}
		_, _, err := change.Expect(ctx, r.client, &a, r.read.Now, change.Options{})
		return change.Result{}, err
	})
}

// askBeforeReplacing is for a name that is taken. The event that has it may be another workload's, and so not on the page.
func (r *request) askBeforeReplacing(ctx context.Context, a *change.Announcement) error {
	wanted, _, err := change.Expect(ctx, r.client, a, r.read.Now, change.Options{DryRun: true})
	if err != nil {
		return err
	}
	var present v1alpha1.Expectation
	if err := r.client.Get(ctx, client.ObjectKeyFromObject(wanted), &present); err != nil || equality.Semantic.DeepEqual(present.Spec, wanted.Spec) {
		return client.IgnoreNotFound(err)
	}
	who := "every workload in " + present.Namespace
	if present.Spec.Workload != nil {
		who = present.Spec.Workload.String()
	}
	return needsConfirmation(fmt.Sprintf("This replaces the event %s, which gives %s at least %s.", present.Name, who, summary.DescribeFloor(&present.Spec)))
}

func deleteExpectation(ctx context.Context, r *request) (any, error) {
	namespace, name := r.PathValue("namespace"), r.PathValue("expectation")
	if len(validation.IsDNS1123Label(namespace))+len(validation.IsDNS1123Subdomain(name)) > 0 {
		return nil, notFound("there is no expectation %q in the namespace %q", name, namespace)
	}
	return r.saved(), r.client.Delete(ctx, &v1alpha1.Expectation{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}})
}
