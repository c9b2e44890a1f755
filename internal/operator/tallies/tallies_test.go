package tallies

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/scheme"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/status"
	"trimtab.dev/trimtab/internal/engine/tally"
)

var (
	noon     = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)
	snapshot = &decide.Snapshot{Rules: policy.NewRules("test", &v1alpha1.SizingPolicySpec{})}
)

func check(k *Keeper, namespace string, minute int) {
	k.Count(namespace, &tally.Cursor{}, &status.Decision{Now: noon.Add(time.Duration(minute) * time.Minute), Snapshot: snapshot}, nil)
}

func TestALostAnswerOrASecondLeaderCountsNothingTwice(t *testing.T) {
	cluster, loseAnswers := fake.NewClientBuilder().WithScheme(scheme.New()).Build(), true
	first := NewKeeper(interceptor.NewClient(cluster, interceptor.Funcs{Create: func(ctx context.Context, c client.WithWatch, o client.Object, _ ...client.CreateOption) error {
		if err := c.Create(ctx, o); err != nil || !loseAnswers {
			return err
		}
		return errors.New("the answer was lost")
	}}), logr.Discard())
	second := NewKeeper(cluster, logr.Discard())
	check(first, "shop", 0)
	check(first, "shop", 1)
	if first.saveAll(t.Context()) == nil {
		t.Fatal("no answer was lost")
	}
	loseAnswers = false
	check(first, "shop", 2)
	check(second, "shop", 2)
	check(second, "shop", 3)
	stored := &v1alpha1.Tally{}
	read := func() error {
		return cluster.Get(t.Context(), client.ObjectKey{Namespace: "shop", Name: v1alpha1.TallyName}, stored)
	}
	if err := errors.Join(second.saveAll(t.Context()), first.saveAll(t.Context()), first.saveAll(t.Context()), read()); err != nil {
		t.Fatal(err)
	}
	if book, err := tally.Open(stored); err != nil || book.Entries[0].Seconds != 180 {
		t.Errorf("three minutes were stored as %+v, %v", book, err)
	}

	stored.Format, stored.Data = tally.Format+1, []byte("newer")
	check(first, "shop", 4)
	if err := errors.Join(cluster.Update(t.Context(), stored), first.saveAll(t.Context()), read()); err != nil || string(stored.Data) != "newer" {
		t.Errorf("a newer format was overwritten: %v", err)
	}
}

func TestSavesAreFewAndNoNamespaceWaitsLong(t *testing.T) {
	const minutes = 600
	for namespaces, mostPerMinute := range map[int]float64{1: 0.06, 100: 1, 1000: 9} {
		k, saves, savedAt := NewKeeper(nil, logr.Discard()), 0, map[string]int{}
		for minute := range minutes {
			for i := range namespaces {
				name := fmt.Sprint(i)
				if check(k, name, minute); minute-savedAt[name] > mostChecks+2 {
					t.Fatalf("of %d namespaces, one has waited since minute %d in minute %d", namespaces, savedAt[name], minute)
				}
			}
			for _, second := range []int{0, 20, 40} {
				for _, n := range k.due(noon.Add(time.Duration(60*minute+second) * time.Second)) {
					saves, savedAt[n.name], n.pending = saves+1, minute, tally.Book{}
				}
			}
		}
		if perMinute := float64(saves) / minutes; perMinute > mostPerMinute {
			t.Errorf("%d namespaces take %.2f writes a minute", namespaces, perMinute)
		}
	}
}
