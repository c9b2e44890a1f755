package templatesize

import (
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/history"
	"trimtab.dev/trimtab/internal/engine/hpa"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

const (
	mi   = size.Mi
	day  = 24 * time.Hour
	week = 8 * day
)

var noon = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)

type load func(at time.Time) size.Usage

func steady(cpu, mebibytes float64) load {
	return func(time.Time) size.Usage { return size.Usage{cpu, mebibytes * float64(mi)} }
}

// rising is 160m and 200Mi, but for a time from 02:00 on the days that pass.
func rising(cpu float64, length time.Duration, on func(time.Time) bool) load {
	return func(at time.Time) size.Usage {
		if since := at.Sub(at.Truncate(day).Add(2 * time.Hour)); since >= 0 && since < length && on(at) {
			return size.Usage{cpu, float64(200 * mi)}
		}
		return size.Usage{160, float64(200 * mi)}
	}
}

func nightly(time.Time) bool     { return true }
func thursday(at time.Time) bool { return at.Weekday() == time.Thursday }

func workload(declared size.Size, length time.Duration, usage load) *Workload {
	rules := policy.NewRules("default", &v1alpha1.SizingPolicySpec{})
	w := &Workload{Now: noon, State: &state.Workload{}, Snapshot: &decide.Snapshot{
		Rules: rules, Mode: v1alpha1.ModeRecommend, Replicas: 3, Containers: []decide.Container{decide.NewContainer("app", declared, rules)},
	}}
	for at := noon.Add(-length); !at.After(noon); at = at.Add(5 * time.Minute) {
		w.State.Ensure("app").Usage.Add(history.Sample{Time: at, Peak: usage(at), Mean: usage(at)})
	}
	return w
}

func requests(cpu, mebibytes int64) size.Size {
	return size.Size{{Request: cpu}, {Request: mebibytes * mi}}
}

func limited(cpu, mebibytes, limit int64) size.Size {
	return size.Size{{Request: cpu}, {Request: mebibytes * mi, Limit: limit * mi}}
}

func guaranteed(cpu, mebibytes int64) size.Size {
	return size.Size{{Request: cpu, Limit: cpu}, {Request: mebibytes * mi, Limit: mebibytes * mi}}
}

func autoscaled(w *Workload) {
	w.Snapshot.Autoscaler.Add("api", &autoscalingv2.HorizontalPodAutoscalerSpec{MinReplicas: new(int32(3)), Metrics: []autoscalingv2.MetricSpec{hpa.UtilizationMetric(size.CPU, 70)}})
}

func killed(ago time.Duration) func(*Workload) {
	return func(w *Workload) {
		declared := w.Snapshot.Containers[0].Admitted
		w.Snapshot.Pods = []decide.Pod{{Name: "api-1", Containers: []decide.PodContainer{
			{Present: true, Spec: declared, Actual: declared, Ended: decide.Run{FinishedAt: noon.Add(-ago), OOMKilled: true}},
		}}}
	}
}

func TestTheSizeForATemplate(t *testing.T) {
	shrink := func(w *Workload) {
		w.Snapshot.Guaranteed, w.State.Ensure("app").Signs.Startup = v1alpha1.GuaranteedShrink, state.Startup{Since: noon, Peak: size.Usage{10, 1}}
	}
	for name, c := range map[string]struct {
		declared size.Size
		length   time.Duration
		usage    load
		change   func(*Workload)
		want     size.Size
		why      reason.Code
	}{
		"steady usage gets round values":            {requests(2000, 2048), week, steady(200, 300), nil, requests(250, 384), ""},
		"a nightly worker is covered by day":        {requests(200, 256), week, rising(1800, 30*time.Minute, nightly), nil, requests(2250, 256), ""},
		"so is a weekly run":                        {requests(200, 256), week, rising(1800, 2*time.Hour, thursday), nil, requests(2250, 256), ""},
		"one short burst is not paid for all week":  {requests(2000, 256), week, rising(4000, 5*time.Minute, thursday), nil, requests(200, 256), ""},
		"a request under an autoscaler stays":       {requests(2000, 2048), week, steady(400, 300), autoscaled, requests(2000, 384), decide.TrackedByAutoscaler},
		"six days lower nothing":                    {requests(2000, 2048), 6 * day, steady(200, 300), nil, requests(2000, 2048), TemplateNeedsHistory},
		"exactly seven days do":                     {requests(2000, 2048), 7*day - 5*time.Minute, steady(200, 300), nil, requests(250, 384), ""},
		"a history that ended days ago does not":    {requests(2000, 2048), week, steady(200, 300), func(w *Workload) { w.Now = noon.Add(3 * day) }, requests(2000, 2048), TemplateNeedsHistory},
		"ten minutes still raise":                   {requests(50, 64), 10 * time.Minute, steady(200, 300), nil, requests(250, 384), ""},
		"ten minutes lower no Guaranteed limit":     {guaranteed(1500, 2048), 10 * time.Minute, steady(200, 300), shrink, guaranteed(1500, 2048), TemplateNeedsHistory},
		"nor does a week, by default":               {guaranteed(1500, 2048), week, steady(200, 300), nil, guaranteed(1500, 2048), decide.GuaranteedKept},
		"under Shrink it does, with a wider margin": {guaranteed(1500, 2048), week, steady(200, 300), shrink, guaranteed(300, 448), ""},
		"a small difference is no change":           {requests(270, 340), week, steady(200, 300), nil, requests(270, 340), ""},
		"a container with no requests gets them":    {size.Size{}, week, steady(200, 300), nil, requests(250, 384), ""},
		"a declared limit stays":                    {limited(250, 2048, 4096), week, steady(200, 300), nil, limited(250, 384, 4096), ""},
		"a kill three days ago doubles the limit":   {limited(250, 384, 512), week, steady(200, 300), killed(3 * day), limited(250, 640, 1024), ""},
		"a kill a month ago does not":               {limited(250, 384, 512), week, steady(200, 300), killed(30 * day), limited(250, 384, 512), ""},
		"rounding does not pass an owner's max":     {requests(50, 384), week, steady(200, 300), func(w *Workload) { w.Snapshot.Containers[0].Range[size.CPU].Max = 210 }, requests(210, 384), ""},
		"an owner's min is met, however near":       {requests(290, 384), week, steady(200, 300), func(w *Workload) { w.Snapshot.Containers[0].Range[size.CPU].Min = 300 }, requests(300, 384), decide.OwnerMinimum},
		"a workload that is left alone stays":       {requests(2000, 2048), week, steady(200, 300), func(w *Workload) { w.LeftAlone = reason.New("ManagedByVPA", "") }, requests(2000, 2048), "ManagedByVPA"},
	} {
		t.Run(name, func(t *testing.T) {
			w := workload(c.declared, c.length, c.usage)
			if c.change != nil {
				c.change(w)
			}
			got := w.Sizes(nil)[0]
			// The strategy's margin may be refitted, which can move a result by one step of the grid.
			for r, want := range c.want {
				low, high := min(want.Request, got.To[r].Request), max(want.Request, got.To[r].Request)
				if near := want != c.declared[r] && Round(size.Resource(r), low+1) == high && Round(size.Resource(r), low) == low; got.To[r] != want && !near {
					t.Errorf("got %s, want %s", got.To, c.want)
				}
				if (got.To[r].Limit == got.To[r].Request) != (want.Limit == want.Request) || (want.Limit != want.Request && got.To[r].Limit != want.Limit) {
					t.Errorf("got the limits of %s, want %s", got.To, c.want)
				}
			}
			if c.why != "" && got.Why[size.CPU].Code != c.why {
				t.Errorf("the reason is %s: %s", got.Why[size.CPU].Code, got.Why[size.CPU])
			}
		})
	}
}

func asTemplate(s size.Size) *Template {
	return &Template{Spec: &corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Resources: s.Requirements()}}}}
}

func TestTheFilesWordComesBeforeTheClusters(t *testing.T) {
	w := workload(limited(2000, 1024, 1024), week, steady(200, 300))
	if got := w.Sizes(asTemplate(guaranteed(1500, 4096)))[0]; got.To != guaranteed(1500, 4096) {
		t.Errorf("a file that is Guaranteed got %s", got.To)
	}
	scaled := asTemplate(limited(2000, 1024, 1024))
	scaled.Autoscalers = []*hpa.Autoscaler{{}}
	scaled.Autoscalers[0].Name = "api"
	if got := w.Sizes(scaled)[0]; got.To[size.CPU].Request != 2000 {
		t.Errorf("under an autoscaler that is only in the files, it got %s", got.To)
	}
}

func TestRescuesAreTheMemoryThatWasAdded(t *testing.T) {
	w := workload(limited(2000, 64, 128), time.Hour, steady(200, 200))
	if got := w.Rescues()[0]; got.To != got.From {
		t.Fatalf("with no rescue it got %s", got.To)
	}
	w.State.Ensure("app").Decisions.Resources[size.Memory] = state.Track{Declared: limited(0, 64, 128)[size.Memory], InForce: limited(0, 128, 256)[size.Memory]}
	w.Snapshot.Pods = []decide.Pod{{Containers: []decide.PodContainer{{Present: true, Sized: true, Spec: limited(100, 128, 257)}}}}
	if got := w.Rescues()[0]; got.To != limited(2000, 128, 256) || !got.Rescued {
		t.Errorf("from the history it got %s", got.To)
	}
	if got := w.Sizes(nil)[0]; got.To[size.Memory].Limit < 256*mi {
		t.Errorf("the template's size is %s", got.To)
	}
	w.State = &state.Workload{}
	if got := w.Rescues()[0]; got.To != limited(2000, 128, 257) {
		t.Errorf("from the pod alone it got %s", got.To)
	}
}

func TestADailyJobIsSizedByItsPeakAfterAWeekOfRuns(t *testing.T) {
	for days, lowered := range map[int]bool{3: false, 8: true} {
		w := workload(requests(4000, 4096), 0, steady(1000, 500))
		w.Snapshot.Batch, w.Snapshot.LeftAlone, w.State = true, true, &state.Workload{}
		for run := range days {
			for minute := range 5 {
				at := noon.Add(time.Duration(run-days)*day + time.Duration(minute)*time.Minute)
				w.State.Ensure("app").Usage.Add(history.Sample{Time: at, Peak: steady(1000, 500)(at), Mean: steady(1000, 500)(at)})
			}
		}
		got := w.Sizes(nil)[0].To.Requests()
		if got[size.CPU] < 1000 || got[size.Memory] < 500*mi || (got[size.CPU] < 2000 && got[size.Memory] < 1024*mi) != lowered {
			t.Errorf("after %d runs it got %v", days, got)
		}
	}
}

func TestACPULimitThatAutoHasRaisedStaysRaised(t *testing.T) {
	declared := size.Size{{Request: 125, Limit: 300}, {Request: 384 * mi}}
	w := workload(declared, week, steady(100, 300))
	w.State.Ensure("app").Decisions.Resources[size.CPU] = state.Track{Declared: declared[size.CPU], InForce: size.Pair{Request: 110, Limit: 600}}
	if got := w.Sizes(nil)[0]; got.To[size.CPU] != (size.Pair{Request: 125, Limit: 600}) || got.Rescued {
		t.Errorf("it got %s", got.To)
	}
}

func TestASecondRunChangesNothingAndNoLimitIsLowered(t *testing.T) {
	declared := rapid.Custom(func(t *rapid.T) (s size.Size) {
		for _, r := range size.Resources {
			request := rapid.Int64Range(0, 4000).Draw(t, "request") * r.Unit()
			s[r] = size.Pair{Request: request, Limit: request * rapid.Int64Range(0, 3).Draw(t, "ratio")}
		}
		return s
	})
	rapid.Check(t, func(t *rapid.T) {
		live := declared.Draw(t, "live")
		file := rapid.OneOf(rapid.Just(live), declared).Draw(t, "file")
		length := rapid.SampledFrom([]time.Duration{time.Hour, week}).Draw(t, "length")
		w := workload(live, length, steady(rapid.Float64Range(0, 9000).Draw(t, "cpu"), rapid.Float64Range(1, 9000).Draw(t, "memory")))
		w.Snapshot.Rules.Strategy.Type = rapid.SampledFrom([]v1alpha1.StrategyType{v1alpha1.StrategyAdaptive, v1alpha1.StrategyHeadroom, v1alpha1.StrategyStep}).Draw(t, "strategy")
		if rapid.Bool().Draw(t, "killed") {
			killed(2 * day)(w)
		}
		first := w.Sizes(asTemplate(file))[0]
		if second := w.Sizes(asTemplate(first.To))[0]; second.To != first.To {
			t.Fatalf("%s became %s, and then %s", file, first.To, second.To)
		}
		for r, to := range first.To {
			if to.LimitBelow(file[r]) || (to.Limit != 0 && to.Request > to.Limit) || (length < week && to.Below(file[r])) || first.To.Guaranteed() != file.Guaranteed() {
				t.Fatalf("%s became %s", file, first.To)
			}
		}
	})
}
