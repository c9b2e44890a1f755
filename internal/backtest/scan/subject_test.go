package scan

import (
	"testing"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/size"
)

func TestEachVariantLearnsFromHistoryAndSavesForItsOwnPods(t *testing.T) {
	rules := policy.NewRules("scan", &v1alpha1.SizingPolicySpec{})
	template := func(name string, memory int64, pods int) *decide.Snapshot {
		declared := size.Size{size.CPU: {Request: 100}, size.Memory: {Request: memory}}
		s := &decide.Snapshot{Rules: rules, Mode: v1alpha1.ModeRecommend, Replicas: pods, Variant: decide.Variant{Name: name}}
		s.Containers = []decide.Container{decide.NewContainer("app", declared, rules)}
		for range pods {
			s.Pods = append(s.Pods, decide.Pod{Containers: []decide.PodContainer{{Present: true, Spec: declared, Actual: declared}}})
		}
		return s
	}
	w := &subject{view: &observe.View{Workload: &observe.Workload{}, Snapshot: *template("template-blue", size.Gi, 1)}, promises: map[string]*promises{}}
	w.view.Snapshot.Variants = []*decide.Snapshot{template("template-green", 2*size.Gi, 3)}
	now, series := time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC), &trace.Series{Key: trace.Key{Container: "app"}}
	for at := now.Add(-72 * time.Hour); at.Before(now); at = at.Add(5 * time.Minute) {
		series.Rows = append(series.Rows, trace.Row{Millis: at.UnixMilli(), Usage: size.Usage{50, float64(200 * size.Mi)}})
	}
	w.learn([]*trace.Series{series})

	row := w.conclude(now)
	if len(row.Containers) != 2 || row.Declared.Memory != 7*size.Gi {
		t.Fatalf("%d containers declare %d bytes", len(row.Containers), row.Declared.Memory)
	}
	for _, c := range row.Containers {
		if typical := c.Memory.Typical; typical < 200*size.Mi || typical > 300*size.Mi {
			t.Errorf("%s would get %d bytes", c.Variant.Name, typical)
		}
	}
	if left := row.Declared.Memory - row.Savings.Memory; left < 800*size.Mi || left > 1200*size.Mi {
		t.Errorf("the four pods would request %d bytes", left)
	}
}
