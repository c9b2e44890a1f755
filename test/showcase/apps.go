package showcase

import (
	"hash/fnv"
	"math"
	"time"

	"trimtab.dev/trimtab/internal/engine/size"
)

const (
	core = size.Core
	mi   = size.Mi
	gi   = size.Gi
	day  = 24 * time.Hour
)

// app is one workload, and what its owner has said about it.
type app struct {
	namespace, name string
	replicas        int32
	stateful        bool
	// held apps have a template whose author nobody knows.
	held bool
	// cpuTarget, if set, gives it an autoscaler, and the CPU of its load is then shared by its pods.
	cpuTarget int32
	// killedOnce apps outgrow their memory limit soon after the demo starts.
	killedOnce bool
	containers []container
}

type container struct {
	name            string
	declared, owner size.Size
	// typical is the usage at the busiest hour of a day.
	typical size.Amounts
	// growsAgo, if set, is how long before the start its memory rose by four fifths.
	growsAgo time.Duration
	// nightly, if set, is the CPU that it uses for an hour each day, starting three hours after the demo does.
	nightly int64
	// burst, if set, is how many times its mean CPU it wants while it works.
	burst float64
	// cache is the share of its memory that is file cache.
	cache float64
}

func sized(cpu, cpuLimit, memory, memoryLimit int64) size.Size {
	return size.Size{{Request: cpu, Limit: cpuLimit}, {Request: memory, Limit: memoryLimit}}
}

func one(name string, declared size.Size, cpu, memory int64) []container {
	return []container{{name: name, declared: declared, typical: size.Amounts{cpu, memory}}}
}

var apps = []app{
	{namespace: "market-live", name: "api", replicas: 3, containers: []container{
		{name: "api", declared: sized(1500, 2*core, 2*gi, 3*gi), typical: size.Amounts{520, 760 * mi}},
		{name: "proxy", declared: sized(200, 500, 256*mi, 512*mi), typical: size.Amounts{45, 70 * mi}, burst: 20},
	}},
	{namespace: "market-live", name: "web", replicas: 3, cpuTarget: 70, containers: one("web", sized(400, core, gi, 2*gi), 1300, 340*mi)},
	{namespace: "market-live", name: "thumbnails", replicas: 2, containers: []container{
		{name: "worker", declared: sized(core, 1500, 640*mi, 768*mi), typical: size.Amounts{380, 500 * mi}, growsAgo: 51 * time.Hour},
	}},
	{namespace: "market-live", name: "postgres", replicas: 2, stateful: true, containers: []container{
		{name: "postgres", declared: sized(core, 2*core, 4*gi, 4*gi), owner: sized(0, 0, 3*gi, 3*gi), typical: size.Amounts{420, 2200 * mi}, cache: 0.6},
	}},
	{namespace: "market-live", name: "sessions", replicas: 2, containers: one("sessions", sized(800, 800, 2*gi, 2*gi), 140, 600*mi)},
	{namespace: "market-staging", name: "api", replicas: 2, containers: []container{
		{name: "api", declared: sized(core, 2*core, 2*gi, 3*gi), typical: size.Amounts{70, 420 * mi}, nightly: 900},
	}},
	{namespace: "billing-live", name: "invoices", replicas: 2, containers: []container{
		{name: "invoices", declared: sized(400, core, gi, 1536*mi), owner: sized(100, core, 0, 0), typical: size.Amounts{160, 410 * mi}, burst: 13},
	}},
	{namespace: "billing-live", name: "ledger", replicas: 2, held: true, containers: one("ledger", sized(250, 500, gi, gi), 90, 520*mi)},
	{namespace: "billing-live", name: "statements", replicas: 1, killedOnce: true, containers: []container{
		{name: "renderer", declared: sized(200, 200, 512*mi, 512*mi), owner: sized(200, 200, 512*mi, 512*mi), typical: size.Amounts{110, 400 * mi}},
	}},
	{namespace: "billing-staging", name: "invoices", replicas: 1, containers: one("invoices", sized(400, core, gi, 1536*mi), 30, 260*mi)},
	{namespace: recommendOnly, name: "warehouse", replicas: 2, stateful: true, containers: one("warehouse", sized(2*core, 4*core, 6*gi, 8*gi), 900, 3300*mi)},
	{namespace: recommendOnly, name: "reports", replicas: 2, containers: one("reports", sized(500, core, gi, 2*gi), 120, 380*mi)},
}

// need is a container's usage at a time: a daily wave with some noise, the same on every run.
func (a *app) need(c *container, at, start time.Time, pods int) size.Usage {
	hash := fnv.New32a()
	hash.Write([]byte(at.Truncate(step).UTC().String() + a.namespace + a.name + c.name))
	noise := float64(hash.Sum32()%1000) / 1000
	// The wave is tied to the start, so that the demo opens in a busy hour.
	wave := (1 + math.Cos(2*math.Pi*float64(at.Sub(start)+2*time.Hour)/float64(day))) / 2
	week := 0.92 + 0.08*math.Cos(2*math.Pi*float64(at.Sub(start))/float64(5*day))
	usage := size.Usage{
		float64(c.typical[size.CPU]) * (0.3 + 0.7*wave*wave*week) * (0.84 + 0.16*noise*noise),
		float64(c.typical[size.Memory]) * (0.82 + 0.18*wave*week) * (0.97 + 0.03*noise),
	}
	if a.cpuTarget != 0 {
		usage[size.CPU] /= float64(max(pods, 1))
	}
	if c.nightly != 0 && at.Hour() == start.Add(3*time.Hour).Hour() {
		usage[size.CPU] = float64(c.nightly)
	}
	if c.growsAgo != 0 && start.Sub(at) < c.growsAgo {
		usage[size.Memory] *= 1.8
	}
	return usage
}

const minReplicas, maxReplicas = 2, 8

// podsAt is the count at which an autoscaler would settle.
func (a *app) podsAt(at, start time.Time) int {
	if a.cpuTarget == 0 {
		return int(a.replicas)
	}
	c := &a.containers[0]
	perPod := float64(c.declared[size.CPU].Request) * float64(a.cpuTarget) / 100
	return min(max(int(math.Ceil(a.need(c, at.Truncate(time.Hour), start, 1)[size.CPU]/perPod)), minReplicas), maxReplicas)
}
