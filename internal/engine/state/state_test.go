package state_test

import (
	"fmt"
	"regexp"
	"slices"
	"testing"
	"time"

	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/state"
)

var noon = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)

func TestASettledPodIsNotKept(t *testing.T) {
	var w state.Workload
	if w.SetProgress(state.Progress{UID: "a", Phase: state.Resizing}); w.Progress("a").Phase != state.Resizing || w.Progress("b").Phase != state.Settled {
		t.Errorf("got %+v", w.Pods)
	}
	if w.SetProgress(state.Progress{UID: "a"}); len(w.Pods) != 0 {
		t.Errorf("got %+v", w.Pods)
	}
}

func TestAClockSetBackLeavesOnlyIdentitiesInTheFuture(t *testing.T) {
	w := example()
	w.FollowClock(noon.AddDate(-1, 0, 0))
	ahead := regexp.MustCompile(`2026-03-02T[0-9:]+`).FindAllString(string(unzipped(t, encode(t, w))), -1)
	if want := []string{"2026-03-02T12:12:00", "2026-03-02T12:13:00", "2026-03-02T12:32:00"}; !slices.Equal(ahead, want) {
		t.Errorf("%v lie ahead; want only the kill, the eviction and the journal entry that were seen: %v", ahead, want)
	}
}

func TestForget(t *testing.T) {
	w := state.Workload{
		Pods:         []state.Progress{{UID: "live"}, {UID: "gone"}},
		Replacements: state.Replacements{Restarted: "gone"},
	}
	w.Ensure("app").SeenAt, w.Ensure("renamed").SeenAt, w.Ensure("old").SeenAt = noon, noon.AddDate(0, 0, -6), noon.AddDate(0, 0, -8)
	// A workload that was itself gone for a month keeps its history.
	w.Forget(func(uid string) bool { return uid == "live" }, noon.AddDate(0, 1, 0))
	if len(w.Pods) != 1 || w.Replacements.Restarted != "" || w.Find("renamed") == nil || w.Find("old") != nil {
		t.Errorf("got %+v", w)
	}
}

func TestContainersThatAreNamedAnewForEachPodDoNotPileUp(t *testing.T) {
	var w state.Workload
	for i := range 1000 {
		now := noon.Add(time.Duration(i) * time.Minute)
		w.Ensure("runner").SeenAt, w.Ensure(fmt.Sprint("step-", i)).SeenAt = now, now
		w.Forget(func(string) bool { return true }, now)
	}
	if len(w.Containers) > 20 || w.Find("runner") == nil || w.Find("step-990") == nil {
		t.Errorf("%d containers are kept", len(w.Containers))
	}
}

func TestTheTimelineKeepsAPointAnHourForAWeek(t *testing.T) {
	var c state.Container
	end := noon
	for i := range 30 * 24 * 6 {
		end = noon.Add(time.Duration(i) * 10 * time.Minute)
		c.Chart(state.Point{At: end, InForce: size.Size{{Request: int64(i)}}})
		c.ChartKill(end)
	}
	points := c.Timeline.Points()
	latest, _ := points.At(end)
	if _, weekAgo := points.At(end.AddDate(0, 0, -7)); len(points) > 7*24+2 || !weekAgo || !latest.At.Equal(end) || len(c.Kills) != 64 {
		t.Errorf("%d points from %s to %s, and %d kills", len(points), points[0].At, latest.At, len(c.Kills))
	}
}
