package faults

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/sandbox"
	"trimtab.dev/trimtab/test/simnode"
)

var (
	firstSeed = flag.Uint64("first", 1, "the seed of the first rescue under stress")
	runs      = flag.Uint64("runs", 2, "how many rescues to play under stress")
	burners   = flag.Int("burners", 0, "how many threads keep the processors busy meanwhile")
)

const (
	replicas   = 30
	runsAtOnce = 5
	longestLag = 3 * time.Second
)

// shortage is one run: a workload that needs 200Mi under 128Mi, and the death of the operator that it causes.
// A seed fixes these choices, but not the order in which things then happen.
type shortage struct {
	scene
	seed uint64
	// later is true if the pods run well at first, and false if they are short from their start.
	later bool
	// fatalWrite is the number of the write to its namespace whose answer the operator does not live to see.
	fatalWrite int32
	// deletions is how many of its pods are deleted while the operator is down. Their successors miss the webhook.
	deletions int
	// awaitsLease is true if the next operator must wait until the dead one's lease runs out.
	awaitsLease bool

	begun  atomic.Bool
	writes atomic.Int32
}

func newShortage(t *testing.T, seed uint64) *shortage {
	t.Helper()
	dice := rand.New(rand.NewPCG(seed, 0))
	s := &shortage{
		scene: scene{bed.Namespace(t)}, seed: seed, later: seed%2 == 0,
		fatalWrite: 1 + dice.Int32N(replicas), deletions: dice.IntN(6), awaitsLease: dice.IntN(5) == 0,
	}
	// The waits are those that are shipped, since short ones would hide a stall.
	bed.Policy(t, s.namespace, func(spec *v1alpha1.SizingPolicySpec) {
		spec.Strategy, spec.Timing = v1alpha1.Strategy{}, v1alpha1.Timing{}
	})
	if s.later {
		bed.Create(t, s.workload("50Mi"))
		bed.AwaitPods(t, s.namespace, "api", replicas, kit.Ready)
	}
	return s
}

func (s *shortage) workload(memory string) client.Object {
	return kit.App(s.namespace, "api").Replicas(replicas).Requests("10m", "128Mi").Limits("", "128Mi").Uses("5m", memory).Deployment()
}

func (s *shortage) begin(t *testing.T) {
	t.Helper()
	s.begun.Store(true)
	if s.later {
		bed.Nodes.SetUsage(simnode.Target{Namespace: s.namespace}, simnode.Use("5m", "200Mi"))
	} else {
		bed.Create(t, s.workload("200Mi"))
	}
}

// healed checks that every pod is ready at 256Mi, after one doubling.
func (s *shortage) healed(t *testing.T) error {
	t.Helper()
	err := kit.CheckPods(bed.Pods(t, s.namespace, "api"), replicas, rescued)
	if err == nil {
		doublings := len(bed.Entries(t, s.namespace, "OOMKilled"))
		err = kit.Expect(doublings == 1, "the journal has %d doublings", doublings)
	}
	if err != nil {
		return fmt.Errorf("seed %d in %s: %w", s.seed, s.namespace, err)
	}
	return nil
}

// storm is several shortages at once, under one operator whose watches each lag by a time of their own.
type storm struct {
	shortages []*shortage
	// struck names a shortage whose fatal write has been made.
	struck chan *shortage

	mutex sync.Mutex
	dice  *rand.Rand
}

func (s *storm) spoil(w http.ResponseWriter, r *http.Request, pass http.Handler) {
	if r.URL.Query().Has("watch") {
		s.mutex.Lock()
		lag := time.Duration(s.dice.Int64N(int64(longestLag)))
		s.mutex.Unlock()
		serveLate(w, r, pass, lag)
		return
	}
	for _, run := range s.shortages {
		if isWrite(r) && strings.Contains(r.URL.Path, run.namespace) && run.begun.Load() && run.writes.Add(1) == run.fatalWrite {
			pass.ServeHTTP(httptest.NewRecorder(), r)
			s.struck <- run
			<-r.Context().Done()
			return
		}
	}
	pass.ServeHTTP(w, r)
}

func (s *storm) healed(t *testing.T) (err error) {
	t.Helper()
	for _, run := range s.shortages {
		err = errors.Join(err, run.healed(t))
	}
	return err
}

func (s *shortage) killOperator(t *testing.T) {
	t.Helper()
	operator.Kill()
	pods := bed.Pods(t, s.namespace, "api")
	for i := range min(s.deletions, len(pods)) {
		kit.Must(t, client.IgnoreNotFound(bed.Client.Delete(t.Context(), &pods[i])))
	}
	if !s.awaitsLease {
		lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: sandbox.OperatorNamespace, Name: "trimtab"}}
		kit.Must(t, client.IgnoreNotFound(bed.Client.Delete(t.Context(), lease)))
	}
	start(t)
}

func playStorm(t *testing.T, first, last uint64) {
	operator.Stop() // Only the watches that begin from now on can lag.
	defer operator.Stop()
	s := &storm{struck: make(chan *shortage, runsAtOnce), dice: rand.New(rand.NewPCG(first, 1))}
	for seed := first; seed <= last; seed++ {
		s.shortages = append(s.shortages, newShortage(t, seed))
	}
	wire.spoil(t, s.spoil)
	start(t)
	began, kills := time.Now(), 0
	for _, run := range s.shortages {
		run.begin(t)
	}
	// Each life of the operator gets the whole wait.
	for healed := false; !healed; {
		var fatal *shortage
		kit.Eventually(t, "every pod is ready at 256Mi", func() error {
			select {
			case fatal = <-s.struck:
				return nil
			default:
				return s.healed(t)
			}
		})
		if healed = fatal == nil; !healed {
			fatal.killOperator(t)
			kills++
		}
	}
	t.Logf("healed after %s and %d kills of the operator", time.Since(began).Round(time.Second), kills)
	if kills == 0 {
		t.Error("the operator was never killed")
	}
	kit.Consistently(t, 2*longestLag, "what the watches bring late changes nothing", func() error { return s.healed(t) })
}

func TestRescuesEndWellUnderStress(t *testing.T) {
	for range *burners {
		go func() {
			for t.Context().Err() == nil {
				continue
			}
		}()
	}
	for first, end := *firstSeed, *firstSeed+*runs; first < end; first += runsAtOnce {
		last := min(first+runsAtOnce, end) - 1
		t.Run(fmt.Sprintf("seeds %d to %d", first, last), func(t *testing.T) { playStorm(t, first, last) })
	}
}
