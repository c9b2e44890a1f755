package engine_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/expect"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strain"
)

// jobWorld has no pods between its runs, and the default warm-up of a day.
func jobWorld(t *testing.T) *world {
	t.Helper()
	w := newWorld(t, 0, declares("2/", "2Gi/4Gi"), nil, mode(v1alpha1.ModeOnCreate), func(spec *v1alpha1.SizingPolicySpec) { spec.Strategy.Adaptive.WarmUp = nil })
	w.Batch = true
	w.reconcile()
	return w
}

// run is one run of a Job.
type run struct {
	// load is nil for a run with no reading.
	load load
	pods int
	// A run that vanishes is deleted while it runs.
	fails, vanishes bool
	// blindFrom, if set, is the minute from which it has no reading.
	blindFrom int
	minutes   int
}

// runJob plays a run, and then waits until a period has passed since its start. Its pods are deleted as soon as they have ended.
func (w *world) runJob(r run, period time.Duration) {
	start, job := w.now, fmt.Sprint("job-", w.now.Unix())
	look := func(c decide.PodContainer, finished bool) {
		c.Present, c.Spec, c.Actual = true, w.atCreation[0], w.atCreation[0]
		w.tamper = func(s *decide.Snapshot) {
			for i := range max(r.pods, 1) {
				name := fmt.Sprint(job, "-", i)
				s.Pods = append(s.Pods, decide.Pod{
					Name: name, UID: name, Job: job, CreatedAt: start, SampledAt: w.now, Finished: finished, Failed: finished && r.fails, Containers: []decide.PodContainer{c},
				})
			}
		}
		w.reconcile()
	}
	for minute := range max(r.minutes, 1) {
		w.now = w.now.Add(time.Minute)
		c := decide.PodContainer{Running: true, StartedAt: start, Sampled: r.load != nil && (r.blindFrom == 0 || minute < r.blindFrom)}
		if c.Sampled {
			c.Usage = r.load(w.now.Sub(start))
		}
		look(c, false)
	}
	if !r.vanishes {
		look(decide.PodContainer{Ended: decide.Run{StartedAt: start, FinishedAt: w.now}}, true)
	}
	w.tamper, w.now = nil, start.Add(period-time.Second)
	w.restartOperator()
	w.reconcile()
	w.now = w.now.Add(time.Second)
}

var smallRun = run{load: uses("300m", "400Mi"), minutes: 5}

func TestAJobIsWarmAfterFiveRunsHoweverRare(t *testing.T) {
	for _, period := range []time.Duration{10 * time.Minute, day, 30 * day} {
		w := jobWorld(t)
		for range 4 {
			w.runJob(smallRun, period)
		}
		w.expectInForce(cpu, "2/")
		w.expectReason(cpu, "WarmingUp", "4 of the 5 runs")
		w.runJob(smallRun, period)
		w.expectInForce(cpu, "330m..331m/")
		w.expectInForce(memory, "500Mi/4Gi")
	}
}

func TestRunsThatShowNoPeakShrinkNothing(t *testing.T) {
	idle := uses("10m", "20Mi")
	for name, r := range map[string]run{
		"no reading": {}, "failed": {load: idle, fails: true}, "deleted": {load: idle, vanishes: true}, "read only at its start": {load: idle, minutes: 60, blindFrom: 1},
	} {
		t.Run(name, func(t *testing.T) {
			w := jobWorld(t)
			w.runJob(smallRun, day)
			for range 10 {
				w.runJob(r, day)
			}
			w.expect(len(w.changes) == 0, "no change")
		})
	}
}

func TestTheParallelPodsOfAJobAreOneRun(t *testing.T) {
	w := jobWorld(t)
	w.runJob(run{load: smallRun.load, pods: 20}, day)
	w.expectReason(cpu, "WarmingUp", "1 of the 5 runs")
}

func TestAJobKeepsWhatItsLargestRunNeeded(t *testing.T) {
	for period, runs := range map[time.Duration]int{day: 30, 10 * time.Minute: 200} {
		w := jobWorld(t)
		w.runJob(run{load: uses("100m", "100Mi").then(3*time.Minute, uses("1", "3Gi")), minutes: 5}, period)
		for range runs {
			w.runJob(smallRun, period)
		}
		w.expectInForce(cpu, "1100m..1102m/")
		w.expectInForce(memory, "3840Mi..3845Mi/4Gi")
	}
}

func TestEarlierRunsDoNotShrinkANewTemplate(t *testing.T) {
	w := jobWorld(t)
	for range 6 {
		w.runJob(smallRun, 30*day)
	}
	w.editTemplate(declares("2/", "3Gi/4Gi"))
	w.now = w.now.Add(10 * day)
	w.reconcile()
	w.expectInForce(memory, "3Gi/4Gi")
}

func TestAnotherProgramStartsAsDeclaredAndANewTagDoesNot(t *testing.T) {
	w := jobWorld(t)
	w.app().Image = "example.com/report:1"
	for range 5 {
		w.runJob(smallRun, day)
	}
	for image, want := range map[string]string{"mirror.example.com/report:2": "330m..331m/", "postgres:17": "2/"} {
		w.app().Image = "example.com/report:1"
		w.reconcile()
		w.app().Image = image
		w.reconcile()
		w.expectInForce(cpu, want)
	}
}

func TestARunInAnEventSetsNoLaterSize(t *testing.T) {
	w := jobWorld(t)
	for range 5 {
		w.runJob(smallRun, day)
	}
	w.app().Events = []expect.Event{{Name: "sale", Start: w.now, End: w.now.Add(day), Single: true, Multiple: 1}}
	w.runJob(run{load: uses("4", "3Gi"), minutes: 5}, day)
	w.app().Events = nil
	w.runJob(smallRun, day)
	w.expectInForce(memory, "500Mi/4Gi")
}

func TestAJobsSavingsCountTheTimeThatItRuns(t *testing.T) {
	w := jobWorld(t)
	for range 5 {
		w.runJob(run{load: smallRun.load, pods: 2, minutes: 30}, day)
	}
	status := engine.Step(w.snapshot(), w.state, w.now).Status(&v1alpha1.Sizing{})
	if want := (v1alpha1.RunsStatus{Seen: 5, Measured: 5, UsualSeconds: 1800, PodSecondsPerDay: 3600}); *status.Runs != want || status.MeanPods() != 1.0/24 {
		t.Errorf("the runs are %+v", status.Runs)
	}
}

// startWithInit shows the operator one more pod, in which the init container has just used so many CPU seconds in 30 s.
func (w *world) startWithInit(cpuSeconds float64) {
	start := w.now
	w.now = w.now.Add(time.Minute)
	w.tamper = func(s *decide.Snapshot) {
		s.Pods = append(s.Pods, decide.Pod{Name: start.String(), UID: start.String(), CreatedAt: start, Initialized: true, Containers: []decide.PodContainer{
			{Present: true, Running: true, StartedAt: w.now, Spec: w.atCreation[0], Actual: w.atCreation[0]},
			{
				Present: true, Spec: w.atCreation[1], Actual: w.atCreation[1], Ended: decide.Run{StartedAt: start, FinishedAt: start.Add(40 * time.Second)},
				Strain: &strain.Reading{From: start, At: start.Add(30 * time.Second), CPUSeconds: cpuSeconds},
			},
		}})
	}
	w.reconcile()
}

func TestAnInitContainerThatHoldsTheReservationUpIsSizedAtCreation(t *testing.T) {
	for _, c := range []struct {
		app        string
		cpuSeconds float64
		want       int64
	}{{"100m/", 6, 220}, {"100m/", 0, 2000}, {"100m/", 120, 2000}, {"3/", 6, 2000}} {
		w := newWorld(t, 1, declares(c.app, "1Gi/"), nil).add("migrate", declares("2/", "1Gi/"), nil)
		w.Containers[1].Init = true
		w.reconcile()
		var requests []int64
		for range 5 {
			w.now = w.now.Add(time.Hour)
			w.startWithInit(c.cpuSeconds)
			requests = append(requests, w.atCreation[1][size.CPU].Request)
		}
		if !slices.Equal(requests, []int64{2000, 2000, 2000, 2000, c.want}) || w.atCreation[1][size.Memory].Request != size.Gi || len(w.actions) > 0 {
			w.fail("beside %s, and with %g CPU seconds, new pods got %v", c.app, c.cpuSeconds, requests)
		}
	}
}

func TestAnInitContainerWarmsUpOverSeveralRolloutsOfOneTag(t *testing.T) {
	w := newWorld(t, 1, declares("100m/", "1Gi/"), nil, func(spec *v1alpha1.SizingPolicySpec) { spec.Strategy.Adaptive.WarmUp = nil }).add("migrate", declares("2/", "1Gi/"), nil)
	w.Containers[1].Init, w.Containers[1].Image = true, "example.com/migrate:1"
	w.reconcile()
	expectRequest := func(want int64, when string) {
		t.Helper()
		w.expect(w.atCreation[1][size.CPU].Request == want, "a request of %dm %s, not %v", want, when, w.atCreation[1])
	}
	for range 5 {
		expectRequest(2000, "before the fifth rollout")
		w.now = w.now.Add(day).Truncate(time.Hour)
		for range 40 {
			w.startWithInit(6)
		}
	}
	expectRequest(220, "after it")
	w.Containers[1].Image = "example.com/migrate:2"
	w.tamper = nil
	w.reconcile()
	expectRequest(2000, "for a new tag")
}
