package sizing

import (
	"testing"
	"time"

	"github.com/go-logr/logr"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/observe"
)

func TestNamesThatWillNotComeAgainAreToldFromThoseThatWill(t *testing.T) {
	const service = -1
	for _, c := range []struct {
		apiVersion, kind, name string
		runs                   int32
		mode                   v1alpha1.Mode
		want                   bool
	}{
		{"v1", "Pod", "debug", service, v1alpha1.ModeAuto, true},
		{"batch/v1", "Job", "fix-the-index", 1, v1alpha1.ModeRecommend, true},
		{"batch/v1", "Job", "migrate", 1, v1alpha1.ModeOnCreate, false},
		{"batch/v1", "Job", "migrate", 3, v1alpha1.ModeRecommend, false},
		{"batch/v1", "Job", "backup-", 1, v1alpha1.ModeRecommend, false},
		{"batch/v1", "Job", "pr-17-test-", 1, v1alpha1.ModeOnCreate, true},
		{"batch/v1", "Job", "migrate-3f2a9c1-schema", 1, v1alpha1.ModeOnCreate, true},
		{"batch/v1", "CronJob", "report-2", 0, v1alpha1.ModeRecommend, false},
		{"tekton.dev/v1", "TaskRun", "build-17", 4, v1alpha1.ModeOnCreate, true},
		{"ci.example.com/v1", "Runner", "linux-x7k2p", service, v1alpha1.ModeAuto, true},
		{"db.example.com/v1", "Cluster", "shard-2", service, v1alpha1.ModeAuto, false},
		{"apps/v1", "Deployment", "api-20270105", service, v1alpha1.ModeAuto, false},
	} {
		sizing := &v1alpha1.Sizing{Spec: v1alpha1.SizingSpec{Workload: v1alpha1.WorkloadReference{APIVersion: c.apiVersion, Kind: c.kind, Name: c.name}}}
		if sizing.Status.Mode = c.mode; c.runs != service {
			sizing.Status.Runs = &v1alpha1.RunsStatus{Seen: c.runs}
		}
		if isOneOff(sizing) != c.want {
			t.Errorf("%s after %d runs in %s: one-off is %t", sizing.Spec.Workload, c.runs, c.mode, !c.want)
		}
	}
}

func TestAJobWithAFixedNameKeepsItsHistoryOnceItHasComeAgain(t *testing.T) {
	r, config := newReconciler(Options{}, nil, logr.Discard()), observe.NewConfig(nil, &v1alpha1.SettingsSpec{}, "")
	for name, want := range map[string]time.Duration{"migrate": seriesRetentions * defaultRetention, "migrate-3f2a9c1-schema": oneOffRetention} {
		sizing := &v1alpha1.Sizing{
			Spec:   v1alpha1.SizingSpec{Workload: v1alpha1.WorkloadReference{APIVersion: "batch/v1", Kind: "Job", Name: name}},
			Status: v1alpha1.SizingStatus{Mode: v1alpha1.ModeRecommend, Runs: &v1alpha1.RunsStatus{Seen: 1}},
		}
		sizing.Name = sizing.Spec.Workload.SizingName()
		first := r.retention(config, sizing)
		r.noteRetired(sizing)
		if second := r.retention(config, sizing); first != oneOffRetention || second != want {
			t.Errorf("the objects of %s stay for %s, and then for %s", name, first, second)
		}
	}
}
