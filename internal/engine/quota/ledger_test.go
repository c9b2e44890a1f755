package quota

import (
	"slices"
	"testing"
	"time"

	"trimtab.dev/trimtab/internal/engine/size"
)

func teamCaps() Caps {
	return Caps{{Quota: "team", Key: "requests.memory", Dimension: memoryRequests, Hard: size.Gi}}
}

func TestAGrantCountsUntilThePodHoldsIt(t *testing.T) {
	var ledger Ledger
	ledger.Set("shop", "api", Claim{Caps: teamCaps(), Grants: []Grant{{"a", memory(300, 0)}, {"b", memory(300, 0)}}, Until: now})
	waiting := map[string]size.Size{"a": memory(100, 0), "b": memory(100, 0)}
	for name, c := range map[string]struct {
		namespace, workload, quota string
		at                         time.Time
		held                       map[string]size.Size
		want                       int64
	}{
		"neither pod is resized":   {"shop", "web", "team", now, waiting, 400},
		"one is resized":           {"shop", "web", "team", now, map[string]size.Size{"a": memory(300, 0), "b": memory(100, 0)}, 200},
		"both are gone":            {"shop", "web", "team", now, nil, 600},
		"the claim has lapsed":     {"shop", "web", "team", now.Add(time.Second), waiting, 0},
		"it is the workload's own": {"shop", "api", "team", now, waiting, 0},
		"another namespace":        {"bank", "web", "team", now, waiting, 0},
		"another quota":            {"shop", "web", "jobs", now, waiting, 0},
	} {
		caps := teamCaps()
		caps[0].Quota = c.quota
		ledger.Annotate(caps, c.namespace, c.workload, c.at, func(pod string) size.Size { return c.held[pod] })
		if caps[0].Promised != c.want*size.Mi {
			t.Errorf("%s: %d bytes are promised, want %dMi", name, caps[0].Promised, c.want)
		}
	}
}

func TestOnlyASmallerGrantReleasesRoom(t *testing.T) {
	var ledger Ledger
	var releases []bool
	for _, grants := range [][]Grant{{{"a", memory(300, 0)}}, {{"", memory(300, 0)}}, nil, nil} {
		releases = append(releases, ledger.Set("shop", "api", Claim{Grants: grants}).Releases)
	}
	if want := []bool{false, false, true, false}; !slices.Equal(releases, want) {
		t.Errorf("got %v, want %v", releases, want)
	}
}

func TestNeighboursLearnWhoWaits(t *testing.T) {
	var ledger Ledger
	awaitedBy := func() string {
		caps := teamCaps()
		ledger.Annotate(caps, "shop", "web", now, nil)
		return caps[0].AwaitedBy
	}
	claim := Claim{Caps: teamCaps(), Shortfalls: teamCaps().Short(memory(2048, 0)), Until: now}
	if !ledger.Set("shop", "api", claim).BeginsWaiting || ledger.Set("shop", "api", claim).BeginsWaiting {
		t.Error("a wait must begin exactly once")
	}
	if got := ledger.Claimants("shop"); awaitedBy() != "api" || !slices.Equal(got, []string{"api"}) {
		t.Errorf("awaited by %q; waiting: %v", awaitedBy(), got)
	}
	claim.Shortfalls[0].Uncounted = true
	if ledger.Set("shop", "api", claim); awaitedBy() != "" {
		t.Error("no decrease helps a quota that is not yet counted")
	}
	if ledger.Drop("shop", "api"); len(ledger.claims) != 0 {
		t.Errorf("claims are left: %v", ledger.claims)
	}
}
