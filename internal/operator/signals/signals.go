// Package signals keeps the latest readings of throttling, pressure and file cache, from Prometheus or from the kubelets.
//
// It reads in the background, and a pass takes whatever is there. So a source that is slow or broken delays no sizing.
package signals

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/go-logr/logr"
	prometheusclient "github.com/prometheus/client_golang/prometheus"
	"github.com/spf13/pflag"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"trimtab.dev/trimtab/internal/cluster/prometheus"
	"trimtab.dev/trimtab/internal/engine/capacity"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strain"
)

// shortestRound bounds the reads under a policy with a very short interval. A kubelet looks at its cgroups only every 10 s.
const shortestRound = 5 * time.Second

var reads = prometheusclient.NewCounterVec(prometheusclient.CounterOpts{
	Name: "trimtab_strain_reads_total", Help: "Readings of throttling, pressure and file cache, from one kubelet or from Prometheus, by result.",
}, []string{"result"})

func init() {
	metrics.Registry.MustRegister(reads)
	reads.WithLabelValues("done")
	reads.WithLabelValues("failed")
}

func count(err error) {
	if err == nil {
		reads.WithLabelValues("done").Inc()
	} else {
		reads.WithLabelValues("failed").Inc()
	}
}

// Config says whether and how the kubelets are read.
type Config struct {
	ReadKubelets bool
	CAFile       string
}

// AddFlags adds the flags for the kubelets.
func (c *Config) AddFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&c.ReadKubelets, "read-kubelets", true, "Read throttling, pressure and file cache from the kubelets, unless --prometheus is set")
	flags.StringVar(&c.CAFile, "kubelet-ca-file", "", "A PEM `file` with the authorities of the kubelets' certificates, besides the cluster's own")
}

// Options is what a Reader works with.
type Options struct {
	Config
	// Prometheus, if set, is read in place of the kubelets.
	Prometheus *prometheus.Client
	// Cluster has the cluster's own authority, and Accounts are those of the operator's namespace.
	Cluster  *rest.Config
	Accounts corev1client.ServiceAccountInterface
	Ledger   *capacity.Ledger
	Log      logr.Logger
}

// Standing says whether the readings arrive, and why not. Its reason is zero until there has been something to read.
type Standing struct {
	Available bool
	Reason    reason.Reason
}

// source reads once, and hands each result to the Reader as it comes.
type source interface {
	read(ctx context.Context, r *Reader, asked map[strain.Pod]ask) Standing
}

// ask is a wish for the memory of a pod on a node.
type ask struct {
	node  string
	until time.Time
}

// result is the latest read of one node, or of Prometheus.
type result struct {
	readings strain.Readings
	// complete is true if a container with no reading is known not to be throttled. A kubelet's first page cannot tell.
	complete bool
}

// everywhere stands in for the node where the readings come from Prometheus.
const everywhere = ""

// Reader is safe for concurrent use. A nil one has no readings.
type Reader struct {
	source source
	ledger *capacity.Ledger
	log    logr.Logger
	due    chan struct{}

	mutex    sync.RWMutex
	byNode   map[string]result
	asked    map[strain.Pod]ask
	standing Standing
}

// New returns a Reader that has read nothing yet.
func New(options Options) *Reader {
	r := &Reader{ledger: options.Ledger, log: options.Log, due: make(chan struct{}, 1), byNode: map[string]result{}, asked: map[strain.Pod]ask{}}
	switch {
	case options.Prometheus != nil:
		r.source = fromPrometheus{options.Prometheus}
	case options.ReadKubelets:
		r.source = newKubelets(options)
	default:
		r.standing.Reason = reason.New(strain.StrainOff, "No Prometheus is set and the kubelets are not read, so sizing goes by usage alone.")
	}
	return r
}

// Start reads once after each call of Checked, until ctx ends.
func (r *Reader) Start(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-r.due:
		}
		rested := time.After(shortestRound)
		r.round(ctx)
		select {
		case <-ctx.Done():
		case <-rested:
		}
	}
}

// Checked tells the Reader that a check has ended, so that the next one has fresh readings. It never waits.
func (r *Reader) Checked() {
	if r == nil || r.source == nil {
		return
	}
	select {
	case r.due <- struct{}{}:
	default:
	}
}

func (r *Reader) round(ctx context.Context) {
	now := time.Now()
	r.mutex.Lock()
	maps.DeleteFunc(r.asked, func(_ strain.Pod, a ask) bool { return now.After(a.until) })
	asked := maps.Clone(r.asked)
	r.mutex.Unlock()

	standing := r.source.read(ctx, r, asked)
	if ctx.Err() != nil {
		return
	}
	r.ledger.SetWaits(r.waits())
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if standing.Reason.Code != r.standing.Reason.Code && !standing.Reason.IsZero() {
		r.log.Info(standing.Reason.Message(), "reason", standing.Reason.Code)
	}
	r.standing = standing
}

func (r *Reader) waits() map[strain.Pod]capacity.Wait {
	r.mutex.RLock()
	defer r.mutex.RUnlock()
	waits := map[strain.Pod]capacity.Wait{}
	for _, latest := range r.byNode {
		for key, reading := range latest.readings {
			if share := reading.Pressure[size.CPU]; share > waits[key.Pod].Share {
				waits[key.Pod] = capacity.Wait{Share: share, At: reading.At}
			}
		}
	}
	return waits
}

// keep replaces a node's readings. After a failure there are none: old ones must not pass for new.
func (r *Reader) keep(node string, latest result) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.byNode[node] = latest; latest.readings == nil {
		delete(r.byNode, node)
	}
}

// Standing says how the latest round went.
func (r *Reader) Standing() Standing {
	if r == nil {
		return Standing{}
	}
	r.mutex.RLock()
	defer r.mutex.RUnlock()
	return r.standing
}

// Describe adds the latest readings to a workload's pods, and notes the pods whose usage the next round should read.
func (r *Reader) Describe(namespace string, s *decide.Snapshot, now time.Time) {
	if r == nil || r.source == nil {
		return
	}
	for _, variant := range s.Variants {
		r.Describe(namespace, variant, now)
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for i := range s.Pods {
		p := &s.Pods[i]
		pod := strain.Pod{Namespace: namespace, Name: p.Name}
		if s.LimitMayChange(p) || s.RunsSizedInit(p) {
			r.asked[pod] = ask{p.Host.Name, now.Add(s.Rules.Timing.StaleAfter)}
		}
		latest, found := r.byNode[everywhere]
		if !found {
			latest = r.byNode[p.Host.Name]
		}
		for j := range p.Containers {
			c := &p.Containers[j]
			if c.Strain = latest.readings[strain.Key{Pod: pod, Container: s.Containers[j].Name}]; c.Strain == nil && !latest.complete {
				c.Strain = strain.Unread
			}
		}
	}
}

func readFrom(source string, hasPressure bool) Standing {
	if !hasPressure {
		return Standing{true, reason.New(strain.StrainRead, "Throttling and file cache are read from %s. Pressure cannot be read: that needs cgroup v2 and Kubernetes 1.34.", source)}
	}
	return Standing{true, reason.New(strain.StrainRead, "Throttling, pressure and file cache are read from %s.", source)}
}
