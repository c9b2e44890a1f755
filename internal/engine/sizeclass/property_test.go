package sizeclass_test

import (
	"encoding/json"
	"flag"
	"os"
	"testing"

	"pgregory.net/rapid"

	"trimtab.dev/trimtab/internal/engine/ratio"
	"trimtab.dev/trimtab/internal/engine/sizeclass"
	"trimtab.dev/trimtab/test/classtest"
)

func TestMain(m *testing.M) {
	// Flags on the command line are parsed later, and win.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "3000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func TestAnAdmittedPodSatisfiesItsClassAndStaysAsItIs(t *testing.T) {
	admitted, refused := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		class, pod := classes[rapid.SampledFrom(classes.Names()).Draw(t, "class")], classtest.Pod().Draw(t, "pod")
		ratios := ratio.Ratios{CPU: 7 * ratio.One, Memory: ratio.Ratio(rapid.SampledFrom([]int{1000, 1500}).Draw(t, "ratio")), EphemeralStorage: 40 * ratio.One}
		text := func(value any) string {
			encoded, err := json.Marshal(value)
			if err != nil {
				t.Fatal(err)
			}
			return string(encoded)
		}
		written := text(pod)
		first := sizeclass.Admit(class, pod, ratios)
		if text(pod) != written {
			t.Fatal("Admit changed its argument")
		}
		if first.Pod == nil {
			refused++
			return
		}
		admitted++
		if err := classtest.Check(class, first.Pod); err != nil {
			t.Fatalf("%v\nin:  %s\nout: %s", err, written, text(first.Pod.Spec))
		}
		for _, change := range first.Containers {
			explained := false
			for _, note := range first.Adjustments {
				explained = explained || note.Container == change.Container
			}
			if changed := text(change.Before) != text(change.After); changed != explained {
				t.Fatalf("changed %t, explained %t: %s", changed, explained, text(change))
			}
		}
		if second := sizeclass.Admit(class, first.Pod, ratios); text(second.Pod) != text(first.Pod) || len(second.Adjustments) > 0 {
			t.Fatalf("admitting again gave %v %v\nfirst:  %s\nsecond: %s", second.Adjustments, second.Refusal, text(first.Pod), text(second.Pod))
		}
	})
	if !t.Failed() && admitted < 2*refused {
		t.Errorf("only %d pods were admitted, and %d refused", admitted, refused)
	}
}

func BenchmarkAdmit(b *testing.B) {
	pod := newPod(b, "", "init - -, sidecar 10m 32Mi, 100m 100Mi, - -")
	b.ReportAllocs()
	for b.Loop() {
		sizeclass.Admit(classes[general], pod, ratio.Defaults())
	}
}
