package ownercmd

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit/kittest"
	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

// remembering is a variant whose container has used 100m and some memory for a time.
func remembering(variant, container string, mebibytes float64, length time.Duration) *state.Workload {
	w, usage := &state.Workload{Variant: variant}, size.Usage{100, mebibytes * float64(size.Mi)}
	for at := kittest.Now.Add(-length); at.Before(kittest.Now); at = at.Add(5 * time.Minute) {
		w.Ensure(container).Usage.Add(history.Sample{Time: at, Peak: usage, Mean: usage})
	}
	return w
}

func store(t *testing.T, c client.Client, namespace, sizing string, w *state.Workload) {
	t.Helper()
	data, err := state.Encode(w)
	if err == nil {
		err = c.Create(t.Context(), &v1alpha1.UsageHistory{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: sizing}, Format: state.Format, Data: data})
	}
	if err != nil {
		t.Fatal(err)
	}
}

const eightDays = 8 * 24 * time.Hour

func TestExportPatches(t *testing.T) {
	export := func(length time.Duration, args string) kittest.Result {
		c := kittest.Cluster(t, kittest.Shop)
		w := remembering("", "api", 300, length)
		store(t, c, "shop", "deployment-api", w)
		w = &state.Workload{}
		w.Ensure("report").Decisions.Resources[size.Memory].Urgent = size.Pair{Request: 256 * size.Mi}
		store(t, c, "office", "cronjob-report", w)
		return kittest.Command{New: NewExport, Client: c}.Run(t, strings.Fields("export "+args)...)
	}
	for _, c := range []struct {
		length     time.Duration
		args       string
		has, lacks string
	}{
		{eightDays, "-n shop --recommendations", "namespace: shop", "limits"},
		{eightDays, "-n shop --recommendations", "cpu: 150m", "report"},
		{eightDays, "-n shop api --recommendations --omit-namespace", "memory: 384Mi", "namespace"},
		{10 * time.Minute, "-n shop --recommendations", "No template here needs another size", "cpu"},
		{eightDays, "-A --rescues", "jobTemplate", "name: api"},
		{eightDays, "-A --rescues", "memory: 256Mi", "cpu"},
		{eightDays, "-n shop --rescues", "No workload here depends", "kind"},
		{eightDays, "-A --rescues --omit-namespace", "one namespace", "kind"},
	} {
		if got := export(c.length, c.args); !strings.Contains(got.Stdout+got.Stderr, c.has) || strings.Contains(got.Stdout, c.lacks) {
			t.Errorf("want %q and no %q in:\n%s", c.has, c.lacks, got)
		}
	}
}

func TestATemplateForADaemonSetMustServeEverySizeOfNode(t *testing.T) {
	for mebibytes, want := range map[float64]string{520: "memory: 640Mi", 3000: "would not fit nodes of about 2 CPU and 2Gi"} {
		c, w := kittest.Cluster(t, kittest.Variants), remembering("node-2cpu-2gi", "app", 50, eightDays)
		w.Variants = []*state.Workload{remembering("node-32cpu-64gi", "app", mebibytes, eightDays)}
		store(t, c, "system", "daemonset-logs", w)
		if got := (kittest.Command{New: NewExport, Client: c}).Run(t, "export", "-n", "system", "--recommendations").String(); !strings.Contains(got, want) || strings.Contains(got, "memory: 3") {
			t.Errorf("want %q in:\n%s", want, got)
		}
	}
}

func TestAVPAThatOnlyWatchesLeavesTheModeToThePolicy(t *testing.T) {
	const goldilocks = `{apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, metadata: {name: goldilocks-api},
  spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: api}, updatePolicy: {updateMode: "Off"}}}`
	got := kittest.Command{New: NewImport, Client: kittest.Cluster(t, kittest.Shop), Stdin: goldilocks}.Run(t, "import", "vpa", "-n", "shop", "-f", "-", "-o", "yaml")
	if !strings.Contains(got.Stdout, "name: deployment-api") || strings.Contains(got.Stdout, "mode:") {
		t.Errorf("it gave:\n%s", got)
	}
}
