package statuscmd

import (
	"testing"

	"trimtab.dev/trimtab/internal/cli/kit/kittest"
)

func TestStatus(t *testing.T) {
	status := kittest.Command{New: NewStatus, Client: kittest.Cluster(t, kittest.Shop)}
	kittest.Golden(t, "status", status.Transcript(t,
		"status -n shop", "status -A --sort-by memory", "status -n shop db -o wide", "status -n shop deploy/api api -o yaml",
		"status -n shpo", "status -o json", "status -A deploy/api", "__complete status -n shop sts/", "__complete status -n shop dep",
	))
}

func TestStatusSaysWhatHoldsForTheWholeCluster(t *testing.T) {
	status := kittest.Command{New: NewStatus, Client: kittest.Cluster(t, `
apiVersion: trimtab.dev/v1alpha1
kind: Settings
metadata: {name: default}
spec: {tuning: Expert}
status:
  conditions:
  - {type: MetricsAvailable, status: "False", reason: Down, message: metrics.k8s.io does not answer., lastTransitionTime: null}`)}
	kittest.Golden(t, "cluster", status.Transcript(t, "status -A"))
}

func TestWhatWaitsIsNotCountedAsSaved(t *testing.T) {
	c := kittest.Cluster(t, kittest.Shop, kittest.Safety)
	kittest.Golden(t, "waiting", kittest.Command{New: NewStatus, Client: c}.Transcript(t, "status -n shop web cache", "status -n depot")+"\n"+
		kittest.Command{New: NewExplain, Client: c}.Transcript(t, "explain -n shop web", "explain -n shop cache", "explain -n depot held"))
}

func TestExplain(t *testing.T) {
	explain := kittest.Command{New: NewExplain, Client: kittest.Cluster(t, kittest.Shop)}
	kittest.Golden(t, "explain", explain.Transcript(t,
		"explain -n shop deploy/api", "explain -n shop statefulsets.apps/db", "explain -n shop api -c proxy -o json", "explain -n office cj/report",
		"explain -n shop api -c nope", "explain -n shop ds/fresh", "explain -n shop deploy/nope", "explain -n shop nope",
		"explain -n shop widget/api", "explain deploy/", "__complete explain -n shop api -c p",
	))
}

func TestVariantsAreShownEachByItself(t *testing.T) {
	c := kittest.Cluster(t, kittest.Variants)
	kittest.Golden(t, "variants", kittest.Command{New: NewStatus, Client: c}.Transcript(t, "status -n system")+"\n"+
		kittest.Command{New: NewExplain, Client: c}.Transcript(t, "explain -n system ds/logs", "explain -n system ds/logs -c nope"))
}
