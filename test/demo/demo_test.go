package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/simnode"
)

func sceneOf(t *testing.T, rows string) scene {
	t.Helper()
	recorded, err := trace.Read(strings.NewReader("timestamp,workload,container,cpu_cores,memory_bytes\n"+rows), "t.csv")
	kit.Must(t, err)
	return traceScene(recorded, "t.csv")
}

func TestATraceBecomesDeploymentsThatKubernetesAccepts(t *testing.T) {
	play := sceneOf(t, `1700000000,My API,main,0.25,100Mi
1700000300,My API,main,0.5,200Mi
1700000000,My API,Main,0,0
1700000000,my_api,main,1,1Gi
1700000000,日本,main,1,1Gi
`)
	var got []string
	for _, a := range play.apps {
		for _, c := range a.deployment("ns").Spec.Template.Spec.Containers {
			got = append(got, a.name+"/"+c.Name+" "+describe(c.Resources))
		}
	}
	want := []string{"my-api/main 10m 32Mi", "my-api/main-2 500m 200Mi", "my-api-2/main 2000m 2048Mi", "unnamed/main 2000m 2048Mi"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	need := play.apps[0].containers[1].need
	if need(time.Second) != simnode.Use("500m", "200Mi") || need(2*time.Second) != simnode.Use("250m", "100Mi") {
		t.Errorf("the samples do not loop at one a second: %v, %v", need(time.Second), need(2*time.Second))
	}
}

func TestALargeTraceIsCutAndGetsNodesThatHoldIt(t *testing.T) {
	var rows strings.Builder
	for i := range 20 {
		fmt.Fprintf(&rows, "1700000000,w%d,main,100000m,1Gi\n", i)
	}
	play := sceneOf(t, rows.String())
	if !strings.HasPrefix(play.about, "12 of the 20") || play.nodeSize(simnode.Use("64", "256Gi")) != simnode.Use("4800", "256Gi") {
		t.Errorf("%s, on nodes of %v", play.about, play.nodeSize(simnode.Usage{}))
	}
}

func TestNothingCountsAsFixedAtItsDeclaredSize(t *testing.T) {
	for _, a := range append(shop().apps, sceneOf(t, "1700000000,w,app,1,1Gi\n").apps...) {
		declared := a.deployment("ns").Spec.Template.Spec.Containers[0].Resources
		pods := make([]corev1.Pod, a.replicas)
		for i := range pods {
			pods[i].Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
			pods[i].Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "app", Resources: &declared}}
		}
		if a.well(pods) != a.kept {
			t.Errorf("at its declared size, %s is well: %t", a.name, !a.kept)
		}
	}
}
