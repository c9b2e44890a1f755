package console

import (
	"context"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/browser"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/simnode"
)

func goAhead(tab *browser.Tab, question string) {
	tab.See("#confirm", question)
	tab.Click("#confirm button", "Go ahead")
}

func TestAnUntouchedCountIsKeptWhenTrackingEnds(t *testing.T) {
	t.Parallel()
	namespace, path := deployAPI(t)
	tab, _ := asAdmin(t, path+"/scale")
	tab.Click("#scale label", "Target tracking")
	tab.Type(named("autoscale.maxReplicas"), "6")
	tab.Click("#scale button", "Save")
	tab.See(".toast", "with 2 to 6 replicas")

	// The form is in use from here on, so it is never drawn again.
	tab.Click("#scale label", "Fixed count")
	tab.Focus(named("replicas"))
	bed.Nodes.SetUsage(simnode.Target{Namespace: namespace, Workload: "api"}, simnode.Use("900m", "100Mi"))
	bed.AwaitPods(t, namespace, "api", 6)
	expectJSON(t, tab.Value(named("replicas")), `"2"`)
	tab.Click("#scale button", "Save")
	tab.See(".toast", "Saved. It has 6 pods.")
	expectJSON(t, []any{stored[appsv1.Deployment](t, namespace, "api").Spec.Replicas, stored[v1alpha1.Sizing](t, namespace, apiSizing).Spec.Autoscale.Enabled}, "[6,false]")
}

func TestACountThatTheQuotaRefusesIsShownWithTheReason(t *testing.T) {
	t.Parallel()
	namespace, path := deployAPI(t)
	bed.Create(t, &corev1.ResourceQuota{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "team"},
		Spec:       corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{corev1.ResourcePods: resource.MustParse("6")}},
	})
	kit.Eventually(t, "the quota counts", func() error {
		return kit.Expect(len(stored[corev1.ResourceQuota](t, namespace, "team").Status.Used) > 0, "no use yet")
	})
	tab, _ := asAdmin(t, path+"/scale")
	tab.Type(named("replicas"), "10")
	tab.Click("#scale button", "Save")
	tab.See(".toast", "of 10 pods")
	tab.See("#advice", "6 of 10 pods. The cluster refuses more: exceeded quota: team")
	tab.See("#autoscaler", "6 of 10 pods")
	bed.AwaitPods(t, namespace, "api", 6)
	if said := bed.Run(t, "scale", "-n", namespace, "deploy/api", "10").Stderr; !strings.Contains(said, "6 of 10 pods. The cluster refuses more") {
		t.Errorf("trimtab scale said %q", said)
	}
}

func TestTrackingAResizedWorkloadAsksWithTheWarningOfTheCommand(t *testing.T) {
	t.Parallel()
	namespace := bed.Namespace(t)
	bed.Policy(t, namespace)
	bed.Create(t, api(namespace).Uses("20m", "100Mi").Deployment())
	bed.AwaitPods(t, namespace, "api", 2, kit.Ready, shrunk)
	const warning = "has been resized, so 70% now means"
	if said := bed.Run(t, "autoscale", "-n", namespace, "deploy/api", "--min", "2", "--max", "4", "--dry-run").Stderr; !strings.Contains(said, warning) {
		t.Fatalf("trimtab autoscale said %q", said)
	}
	tab, _ := asAdmin(t, "/workloads/"+namespace+"/"+apiSizing+"/scale")
	tab.Click("#scale label", "Target tracking")
	tab.Click("#scale button", "Save")
	tab.See("#confirm", warning)
	expectJSON(t, stored[v1alpha1.Sizing](t, namespace, apiSizing).Spec.Autoscale, "null")
	goAhead(tab, warning)
	tab.See(".toast", "Saved.")
	expectJSON(t, stored[v1alpha1.Sizing](t, namespace, apiSizing).Spec.Autoscale.Enabled, "true")
}

// It stops the operator, and so runs alone.
func TestWithNoOperatorAChangeIsWholeOrNotMadeAndTheFormSaysWhich(t *testing.T) {
	namespace, path := deployAPI(t)
	bed.CLI(t, "autoscale", "-n", namespace, "deploy/api", "--min", "2", "--max", "4")
	tab, _ := asAdmin(t, path+"/scale")
	operator.Stop()
	running := false
	t.Cleanup(func() {
		if !running {
			kit.Must(t, operator.Start(context.Background()))
		}
	})

	tab.Type(named("autoscale.maxReplicas"), "5")
	tab.Click("#scale button", "Save")
	tab.See(".toast.warning", "The operator has not acted on it yet")
	tab.Click("#scale label", "Fixed count")
	tab.Type(named("replicas"), "3")
	tab.Click("#scale button", "Save")
	tab.See("#scale .notice", "the count was not set and autoscaling stays on")
	state := func() []any {
		return []any{stored[appsv1.Deployment](t, namespace, "api").Spec.Replicas, stored[v1alpha1.Sizing](t, namespace, apiSizing).Spec.Autoscale.Enabled}
	}
	expectJSON(t, state(), "[2,true]")

	kit.Must(t, operator.Start(context.Background()))
	running = true
	tab.Click("#scale button", "Save")
	tab.See(".toast", "3 pods")
	expectJSON(t, state(), "[3,false]")
}

func TestAStoppedAndADeletedWorkloadSaySo(t *testing.T) {
	t.Parallel()
	namespace, path := deployAPI(t)
	bed.CLI(t, "autoscale", "-n", namespace, "deploy/api", "--min", "2", "--max", "4")
	deployment := stored[appsv1.Deployment](t, namespace, "api")
	bed.Update(t, deployment, func() { deployment.Spec.Replicas = new(int32) })
	tab, s := asAdmin(t, path+"/scale")
	tab.See("#autoscaler .badge", "Stopped")
	tab.See("#autoscaler h3", "an autoscaler does not start it")

	kit.Must(t, bed.Client.Delete(t.Context(), deployment))
	bed.AwaitSizing(t, namespace, apiSizing, func(s *v1alpha1.Sizing) error { return kit.Expect(s.Status.GoneSince != nil, "not gone") })
	tab.Open(s.url + path)
	tab.See("#summary .notice", "This workload was deleted")
	inspect(t, tab, "deleted")
	tab.Open(s.url + "/workloads?namespace=" + namespace)
	tab.See("#rows .badge", "Deleted")
}
