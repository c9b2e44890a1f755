package project

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/quota"
)

const (
	small  = "CPU 2 (limit 6), memory 6Gi (limit 12Gi)"
	medium = "CPU 4 (limit 12), memory 12Gi (limit 24Gi)"
)

func parse[T any](t *testing.T, text string) *T {
	t.Helper()
	var value T
	if err := yaml.UnmarshalStrict([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return &value
}

// shop is the project "shop" in a cluster that has no namespaces yet.
func shop(t *testing.T, spec string) Input {
	t.Helper()
	return Input{
		Project: parse[v1alpha1.Project](t, `{metadata: {name: shop}, spec: `+spec+`}`), Rules: RulesFrom(nil),
		Now: time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC), Namespaces: map[string]*Namespace{},
	}
}

func (in Input) addNamespace(name string, labels map[string]string) *Namespace {
	in.Namespaces[name] = &Namespace{Namespace: &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}}}
	return in.Namespaces[name]
}

// reconcile plans with a survey wherever one is asked for, and carries the plan out as the controller does.
func (in Input) reconcile(survey *Survey) Plan {
	for _, e := range in.Project.Spec.Environments {
		if namespace := in.Namespaces[NamespaceName(in.Project.Name, e.Name)]; in.NeedsSurvey(e) {
			namespace.Survey = survey
		}
	}
	plan := in.Plan()
	in.Project.Spec.RecordedOverrides, in.Project.Status = plan.Recorded(), in.Status(plan)
	for i := range plan {
		e := &plan[i]
		if e.Claim == ClaimCreate {
			in.addNamespace(e.Status.Namespace, nil)
		}
		if !e.Status.State.HasNamespace() {
			continue
		}
		namespace := in.Namespaces[e.Status.Namespace]
		namespace.Labels, namespace.Survey = NamespaceLabels(in.Project.Name, e, namespace.Labels), nil
		if !e.Frozen {
			namespace.Caps = nil
			if e.Status.Quota != nil {
				namespace.Caps = new(quota.FromAmounts(*e.Status.Quota))
			}
		}
	}
	return plan
}

// summary gives each environment's name, state, reason and caps.
func summary(plan Plan) []string {
	lines := make([]string, len(plan))
	for i := range plan {
		e := plan[i].Status
		lines[i] = e.Name + " " + string(e.State)
		if e.Reason != "" {
			lines[i] += " " + e.Reason
		}
		if e.Quota != nil {
			lines[i] += " " + quota.FromAmounts(*e.Quota).String()
		}
		if e.Overridden {
			lines[i] += " overridden"
		}
	}
	return lines
}
