package history

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
	"unsafe"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"trimtab.dev/trimtab/internal/engine/size"
)

const day = 24 * time.Hour

var start = time.Date(2026, time.January, 5, 0, 0, 0, 0, time.UTC)

func at(since time.Duration, usage float64) Sample {
	return Sample{Time: start.Add(since), Peak: size.Usage{usage, usage}, Mean: size.Usage{usage, usage}}
}

// fill adds the same usage at each step from one time up to another.
func fill(u *Usage, from, to, step time.Duration, usage float64) *Usage {
	for ; from <= to; from += step {
		u.Add(at(from, usage))
	}
	return u
}

// samples draws runs at every usual pace, with gaps between them.
func samples(t *rapid.T) (drawn []Sample) {
	steps := []time.Duration{time.Second, 15 * time.Second, time.Minute, 5 * time.Minute, 30 * time.Minute, 3 * time.Hour, 2 * day, 9 * day}
	var since time.Duration
	for range rapid.IntRange(1, 8).Draw(t, "runs") {
		step, level := rapid.SampledFrom(steps).Draw(t, "step"), rapid.Float64Range(0, 1e9).Draw(t, "level")
		for i := range rapid.IntRange(1, 400).Draw(t, "length") {
			since += step
			drawn = append(drawn, at(since, level*float64(1+i*i%7)))
		}
	}
	return drawn
}

func TestAPeakIsNeverTooLowAndNeverMuchTooOld(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var u Usage
		all, window := samples(t), time.Duration(rapid.Int64Range(0, int64(Span)).Draw(t, "window"))
		var inside, nearby float64
		for _, s := range all {
			u.Add(s)
			age := all[len(all)-1].Time.Sub(s.Time)
			if age <= window {
				inside = max(inside, s.Peak[size.Memory])
			}
			if age <= window+time.Hour {
				nearby = max(nearby, s.Peak[size.Memory])
			}
		}
		if got := u.Peak(size.Memory, window); got < inside || got > max(nearby*1.001, 0.001) {
			t.Fatalf("the peak is %v, want from %v to %v", got, inside, nearby)
		}
	})
}

func TestASaveAndALoadChangeNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var kept, loaded Usage
		all := samples(t)
		cut := rapid.IntRange(0, len(all)-1).Draw(t, "cut")
		for i, s := range all {
			if i == cut {
				data, _ := kept.MarshalBinary()
				if err := loaded.UnmarshalBinary(data); err != nil {
					t.Fatal(err)
				}
			}
			if kept.Add(s); i >= cut {
				loaded.Add(s)
			}
		}
		if kept != loaded {
			t.Fatal("the loaded history went another way")
		}
	})
}

func TestStateIsSmallAndAddingAllocatesNothing(t *testing.T) {
	u := fill(&Usage{}, 0, 9*day, 5*time.Minute, 1e9)
	data, _ := u.MarshalBinary()
	if len(data) >= MaxEncodedSize || unsafe.Sizeof(*u) > 5300 {
		t.Errorf("the state has %d bytes, and %d when saved", unsafe.Sizeof(*u), len(data))
	}
	since := 9 * day
	if allocations := testing.AllocsPerRun(100, func() { since += time.Hour; u.Add(at(since, 1)) }); allocations != 0 {
		t.Errorf("adding a sample allocates %v times", allocations)
	}
}

func TestAWarmWorkloadThatWasStoppedForDaysWarmsUpAgain(t *testing.T) {
	for stopped, want := range map[time.Duration]time.Duration{12 * time.Hour: 9 * day, 2 * day: 6 * day, 6 * day: day} {
		u := fill(&Usage{}, 0, 8*day, time.Minute, 500)
		if fill(u, 8*day+stopped, 9*day+stopped, time.Minute, 1); u.Covered() != want {
			t.Errorf("a day after a stop of %s it covers %s, want %s", stopped, u.Covered(), want)
		}
	}
}

func TestGapsDoNotCountAsObserved(t *testing.T) {
	u := fill(&Usage{}, 0, time.Hour, time.Minute, 500)
	fill(u, 3*day, 3*day+time.Minute, time.Minute, 1)
	if _, reaches := u.Recent(2); u.Covered() != 61*time.Minute || reaches {
		t.Errorf("it covers %s; a reading from before the gap is recent: %v", u.Covered(), reaches)
	}
	if got := u.Demand(size.Memory).DayPeak; got != 500 {
		t.Errorf("the gap made the day's peak fall to %v", got)
	}
	if u.Add(at(11*day, 1)); u.Covered() != 0 {
		t.Errorf("after a week of silence it covers %s", u.Covered())
	}
}

func TestSamplesThatCannotBeTrueAreIgnored(t *testing.T) {
	u := fill(&Usage{}, 0, time.Hour, time.Minute, 5)
	before := *u
	for _, s := range []Sample{
		at(2*time.Hour, math.NaN()), at(2*time.Hour, math.Inf(1)), at(2*time.Hour, -1), at(time.Hour, 9), at(59*time.Minute, 9), {}, {Time: start.AddDate(900, 0, 0)},
	} {
		if u.Add(s); *u != before {
			t.Fatalf("%+v changed the history", s)
		}
	}
}

func TestAClockThatIsSetBackLosesNoPeak(t *testing.T) {
	u := fill(&Usage{}, 30*day, 31*day, 5*time.Minute, 700)
	fill(u, 0, 10*time.Minute, time.Minute, 1)
	if latest, _ := u.Latest(); !latest.Time.Equal(start.Add(10*time.Minute)) || u.Peak(size.Memory, Span) != 700 {
		t.Errorf("the latest sample is at %s, and the peak is %v", latest.Time, u.Peak(size.Memory, Span))
	}
}

func TestHoursHaveTheirPeakAndMean(t *testing.T) {
	var u Usage
	for _, s := range []Sample{at(0, 10), at(30*time.Minute, 30), at(5*time.Hour, 7)} {
		u.Add(s)
	}
	// A finished hour's mean is rounded.
	want := []Hour{{start, size.Usage{30, 30}, size.Usage{20, 20}}, {start.Add(5 * time.Hour), size.Usage{7, 7}, size.Usage{7, 7}}}
	if got := u.Hours(); !cmp.Equal(got, want, cmpopts.EquateApprox(0, 0.004*30)) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestACompactAmountIsNeverLowerAndHardlyHigher(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		amount := rapid.Float64Range(0, float64(size.Ceiling)).Draw(t, "amount")
		if got := compactOf(amount).amount(); got < amount || got > max(amount*1.001, 0.001) {
			t.Fatalf("%v became %v", amount, got)
		}
	})
}

func TestTheUsualDailyPeakLeavesOutOneOddDay(t *testing.T) {
	u := fill(&Usage{}, 0, 3*day, 5*time.Minute, 100)
	u.Add(at(3*day+5*time.Minute, 900))
	fill(u, 3*day+10*time.Minute, 6*day, 5*time.Minute, 100)
	if d := u.Demand(size.Memory); d.UsualDayPeak != 100 || d.WeekPeak != 900 || d.DayPeak != 100 {
		t.Errorf("got %+v", d)
	}
}

func TestTheMedianIsFoundFromAnyGuess(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		amount := rapid.Map(rapid.IntRange(0, 40), func(n int) compact { return compact(n * n * n) })
		values := rapid.SliceOfN(amount, 1, int(hoursPerWeek)).Draw(t, "values")
		if got, want := median(values, amount.Draw(t, "guess")), slices.Sorted(slices.Values(values))[(len(values)-1)/2]; got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestAdoptingALongerHistoryKeepsTheOwnPeak(t *testing.T) {
	own := fill(&Usage{}, 7*day-2*time.Hour, 7*day-time.Hour, time.Minute, 900)
	fill(own, 7*day-time.Hour, 7*day+time.Minute, time.Minute, 50)
	if own.Adopt(fill(&Usage{}, 7*day-time.Hour, 7*day, 5*time.Minute, 100)) || own.Adopt(fill(&Usage{}, -3*day, -day, 5*time.Minute, 100)) {
		t.Fatal("it adopted a history that is shorter, or has expired")
	}
	adopted := own.Adopt(fill(&Usage{}, 0, 7*day, 5*time.Minute, 100))
	if latest, _ := own.Latest(); !adopted || own.Covered() < 7*day || own.Demand(size.Memory).DayPeak != 900 || latest.Peak[size.CPU] != 50 {
		t.Errorf("it covers %s, with %+v and the latest sample %+v", own.Covered(), own.Demand(size.Memory), latest)
	}
}

func TestAHistoryOfTheFirstVersionKnowsItsDailyRiseAtOnce(t *testing.T) {
	var u Usage
	for start := time.Duration(0); start < 7*day; start += day {
		fill(&u, start, start+2*time.Hour, time.Minute, 100)
		fill(&u, start+2*time.Hour, start+3*time.Hour, time.Minute, 1800)
		fill(&u, start+3*time.Hour, start+day, time.Minute, 100)
	}
	first := codec{data: []byte{1}}
	u.walk(&first)
	var loaded Usage
	if err := loaded.UnmarshalBinary(binary.LittleEndian.AppendUint32(first.data, crc32.ChecksumIEEE(first.data))); err != nil {
		t.Fatal(err)
	}
	latest, _ := u.Latest()
	want, _ := u.NextRise(size.CPU, latest.Time, 200)
	if got, found := loaded.NextRise(size.CPU, latest.Time, 200); !found || got != want {
		t.Errorf("it expects %+v, and a history that saw the same expects %+v", got, want)
	}
}

func TestDamageIsNoticedAndChangesNothing(t *testing.T) {
	u := fill(&Usage{}, 0, day, 5*time.Minute, 5)
	data, _ := u.MarshalBinary()
	before := *u
	for i := 1; i < len(data); i += 37 {
		flipped := slices.Clone(data)
		flipped[i] ^= 4
		if !errors.Is(u.UnmarshalBinary(flipped), ErrCorrupt) || !errors.Is(u.UnmarshalBinary(data[:i]), ErrCorrupt) || *u != before {
			t.Fatalf("damage at byte %d went unnoticed", i)
		}
	}
}

func FuzzUnmarshalBinary(f *testing.F) {
	for _, u := range []*Usage{{}, fill(&Usage{}, 0, 2*time.Hour, time.Minute, 5)} {
		data, _ := u.MarshalBinary()
		f.Add(data[:len(data)-checksumSize])
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		var u Usage
		if u.UnmarshalBinary(binary.LittleEndian.AppendUint32(slices.Clone(body), crc32.ChecksumIEEE(body))) != nil {
			return
		}
		latest, _ := u.Latest()
		for _, later := range []time.Duration{time.Second, 9 * time.Minute, 2 * time.Hour} {
			u.Add(Sample{Time: latest.Time.Add(later)})
			if d := u.Demand(size.CPU); math.IsNaN(d.Level+d.Jitter+u.Peak(size.CPU, later)) || len(u.Hours()) > int(keptHours) {
				t.Fatalf("it loaded as %+v", d)
			}
		}
	})
}

func TestBurstsAtRandomAreSeldomTakenForARise(t *testing.T) {
	const slotsPerDay, days, containers = 288, 35, 12
	for _, each := range []struct{ perDay, slots float64 }{{0.3, 3}, {1, 3}, {3, 3}, {12, 2}, {1, 30}, {3, 24}} {
		expected := 0.0
		for seed := range uint64(containers) {
			random, burst := rand.New(rand.NewPCG(seed, 1)), 0.0
			var u Usage
			for since := time.Duration(0); since < days*day; since += slotLength {
				if random.Float64() < 1/each.slots {
					burst = 0
				}
				if random.Float64() < each.perDay/slotsPerDay {
					burst = 1500
				}
				sample := at(since, (200+burst)*math.Exp(0.1*random.NormFloat64()))
				if u.Add(sample); u.Ahead(size.CPU, sample.Time, 0).Due > 0 {
					expected++
				}
			}
		}
		percent := 100 * expected / (containers * days * slotsPerDay)
		if t.Logf("%g a day, of about %g minutes: a rise was due %.2f%% of the time", each.perDay, 5*each.slots, percent); percent > 1.5 {
			t.Fail()
		}
	}
}
