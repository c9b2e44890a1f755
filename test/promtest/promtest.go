// Package promtest runs a real Prometheus or VictoriaMetrics, filled with the metrics of made-up pods.
package promtest

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/test/process"
)

// Metrics is what Prometheus is to hold. The zero value is empty.
type Metrics struct {
	// Labels, such as `cluster="prod"`, are added to every series from now on.
	Labels string
	text   strings.Builder
}

// Container is one run of a container.
type Container struct {
	Namespace, Pod, Name string
	From, To             time.Time
	// Scrape is the time between scrapes; the default is a minute.
	Scrape time.Duration
	// Usage is in millicores and bytes.
	Usage func(time.Time) size.Usage
	// Requests, if set, adds kube-state-metrics' series for them.
	Requests size.Amounts
	// MemoryLimit, if set, adds kube-state-metrics' series for it.
	MemoryLimit int64
	// Counter, if set, falsifies the CPU seconds that a scrape reads.
	Counter func(at time.Time, seconds float64) float64
	// Labels, such as `cluster="prod"`, are added to each series.
	Labels string
	// Cgroup is the label id. The default tells runs apart, but names no pod.
	Cgroup string
}

// Steady is usage that never changes.
func Steady(millicores, mebibytes float64) func(time.Time) size.Usage {
	return func(time.Time) size.Usage { return size.Usage{millicores, mebibytes * float64(size.Mi)} }
}

// Add writes a container's series as cAdvisor and kube-state-metrics would.
func (m *Metrics) Add(c Container) {
	labels := strings.TrimSuffix(fmt.Sprintf(`namespace=%q,pod=%q,container=%q,%s`, c.Namespace, c.Pod, c.Name, c.Labels), ",")
	run, scrape, seconds := fmt.Sprintf(`%s,id=%q`, labels, cmp.Or(c.Cgroup, strconv.FormatInt(c.From.Unix(), 10))), cmp.Or(c.Scrape, time.Minute), 0.0
	for at := c.From; !at.After(c.To); at = at.Add(scrape) {
		usage := c.Usage(at)
		seconds += usage[size.CPU] / 1000 * scrape.Seconds()
		read := seconds
		if c.Counter != nil {
			read = c.Counter(at, seconds)
		}
		m.sample("container_cpu_usage_seconds_total", run, read, at)
		if c.MemoryLimit != 0 {
			m.sample("kube_pod_container_resource_limits", labels+`,resource="memory"`, float64(c.MemoryLimit), at)
		}
		m.sample("container_memory_working_set_bytes", run, usage[size.Memory], at)
		if c.Requests != (size.Amounts{}) {
			m.sample("kube_pod_container_resource_requests", labels+`,resource="cpu"`, float64(c.Requests[size.CPU])/1000, at)
			m.sample("kube_pod_container_resource_requests", labels+`,resource="memory"`, float64(c.Requests[size.Memory]), at)
		}
	}
}

// Owner records the controller of a "pod", a "replicaset" or a "job", as kube-state-metrics would.
func (m *Metrics) Owner(namespace, kind, name, ownerKind, ownerName string, at time.Time) {
	label := strings.Replace(kind, "job", "job_name", 1)
	m.sample("kube_"+kind+"_owner", fmt.Sprintf(`namespace=%q,%s=%q,owner_kind=%q,owner_name=%q,owner_is_controller="true"`, namespace, label, name, ownerKind, ownerName), 1, at)
}

// Pod records that a pod existed at one moment, as kube-state-metrics would.
func (m *Metrics) Pod(namespace, name, uid string, at time.Time) {
	m.sample("kube_pod_info", fmt.Sprintf(`namespace=%q,pod=%q,uid=%q`, namespace, name, uid), 1, at)
}

// Node records a node's size at one moment, as cAdvisor would.
func (m *Metrics) Node(name string, capacity size.Amounts, at time.Time) {
	m.sample("machine_cpu_cores", fmt.Sprintf("node=%q", name), float64(capacity[size.CPU])/1000, at)
	m.sample("machine_memory_bytes", fmt.Sprintf("node=%q", name), float64(capacity[size.Memory]), at)
}

func (m *Metrics) sample(metric, labels string, value float64, at time.Time) {
	fmt.Fprintf(&m.text, "%s{%s} %g %d\n", metric, strings.TrimSuffix(labels+","+m.Labels, ","), value, at.Unix())
}

// Serve runs Prometheus on the metrics until the test ends, and returns its URL. It skips the test where Prometheus is missing.
func (m *Metrics) Serve(t testing.TB, flags ...string) string {
	t.Helper()
	for _, program := range []string{"prometheus", "promtool"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("%s is not on PATH; Debian's package prometheus has it", program)
		}
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	input, config, data := filepath.Join(dir, "metrics.txt"), filepath.Join(dir, "prometheus.yml"), filepath.Join(dir, "data")
	must(os.WriteFile(input, []byte(m.text.String()+"# EOF\n"), 0o600))
	must(os.WriteFile(config, nil, 0o600))
	// promtool reads all of its input once for each block.
	fill := exec.CommandContext(t.Context(), "promtool", "tsdb", "create-blocks-from", "openmetrics", "--max-block-duration=500h", input, data)
	if output, err := fill.CombinedOutput(); err != nil {
		t.Fatalf("promtool: %v\n%s", err, output)
	}
	return start(t, "/-/ready", "prometheus", "--web.listen-address=",
		append([]string{"--config.file=" + config, "--storage.tsdb.path=" + data, "--storage.tsdb.retention.time=10y"}, flags...)...)
}

// ServeVictoria is Serve with VictoriaMetrics.
func (m *Metrics) ServeVictoria(t testing.TB, flags ...string) string {
	t.Helper()
	if _, err := exec.LookPath("victoria-metrics"); err != nil {
		t.Skip("victoria-metrics is not on PATH; Debian's package of that name has it")
	}
	url := start(t, "/health", "victoria-metrics", "-httpListenAddr=",
		append([]string{"-storageDataPath=" + t.TempDir(), "-retentionPeriod=10y", "-memory.allowedBytes=256MiB"}, flags...)...)
	// What is imported can be found only after a flush.
	for _, step := range []struct{ path, body string }{{"/api/v1/import/prometheus", m.text.String()}, {"/internal/force_flush", ""}} {
		response, err := http.Post(url+step.path, "text/plain", strings.NewReader(step.body))
		if err != nil {
			t.Fatal(err)
		}
		if _ = response.Body.Close(); response.StatusCode/100 != 2 {
			t.Fatalf("%s: %s", step.path, response.Status)
		}
	}
	return url
}

// start runs a server on a free port until the test ends, and returns its URL once it is ready.
func start(t testing.TB, readyPath, program, addressFlag string, flags ...string) string {
	t.Helper()
	ports, err := process.FreePorts(1)
	if err != nil {
		t.Fatal(err)
	}
	address := net.JoinHostPort("127.0.0.1", strconv.Itoa(ports[0]))
	server, err := process.Start(filepath.Join(t.TempDir(), "log"), program, append(flags, addressFlag+address)...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Kill)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	if err := server.AwaitURL(ctx, "http://"+address+readyPath); err != nil {
		t.Fatal(err)
	}
	return "http://" + address
}
