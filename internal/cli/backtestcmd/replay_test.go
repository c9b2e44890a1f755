package backtestcmd

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"trimtab.dev/trimtab/internal/backtest/replay"
	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/backtest/trace/tracetest"
	"trimtab.dev/trimtab/internal/cli/kit/kittest"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/test/promtest"
)

// twoDays has one workload whose usage steps up on its second day.
func twoDays(workload string) string {
	return tracetest.CSV(trace.New([]*trace.Series{tracetest.Series(workload, 2*tracetest.Day, 5*time.Minute, func(at time.Duration) size.Usage {
		if at > 36*time.Hour {
			return size.Usage{900, 900 << 20}
		}
		return size.Usage{200, 300 << 20}
	})}))
}

func write(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func summary(t *testing.T, command kittest.Command, args ...string) (s replay.Summary) {
	t.Helper()
	result := command.Run(t, append([]string{"replay", "-o", "json"}, args...)...)
	if err := json.Unmarshal([]byte(result.Stdout), &s); err != nil {
		t.Fatal(result)
	}
	return s
}

func TestReplay(t *testing.T) {
	kittest.Golden(t, "replay", kittest.Command{New: NewReplay, Stdin: twoDays("api")}.Transcript(t,
		"replay - --strategy headroom", "replay - --strategy step -o wide --skip 0", "replay - --strategy step -o csv",
		"replay", "replay missing.csv", "replay - --skip 3d", "replay - --strategy step --pace calm", "replay - --since 2d", "replay - -n shop", "replay - --skip soon",
	)+"\n"+kittest.Command{New: NewReplay, Stdin: "timestamp,workload,container,cpu_cores,memory_bytes\n0,a,b,0.1,1Gi\n60,a,b,lots,1Gi\n"}.Transcript(t, "replay -"))
}

func TestFlagsChooseTheStrategies(t *testing.T) {
	command := kittest.Command{New: NewReplay, Stdin: twoDays("api")}
	for flags, want := range map[string]string{
		"": "Adaptive Calm, Adaptive Responsive, Step, Headroom, Declared, ", "--pace RESPONSIVE": "Adaptive Responsive, Declared, ", "--strategy adaptive": "Adaptive Calm, Declared, ",
	} {
		got := ""
		for _, strategy := range summary(t, command, append(strings.Fields(flags), "-")...).Strategies {
			got += strategy.Name + ", "
		}
		if got != want {
			t.Errorf("%q compares %s", flags, got)
		}
	}
}

func TestAPolicyFileIsObeyedOrRefused(t *testing.T) {
	command := kittest.Command{New: NewReplay, Stdin: twoDays("api")}
	policy := func(spec string) string {
		return write(t, "policy.yaml", "apiVersion: trimtab.dev/v1alpha1\nkind: SizingPolicy\nmetadata: {name: p}\nspec: "+spec)
	}
	got := summary(t, command, "-", "--skip", "40h", "--policy", policy("{resources: [cpu], bounds: {max: {cpu: 500m}}}")).Strategies[0]
	if got.CPU.Requested != 0.5 || got.Memory.Requested != 600<<20 {
		t.Errorf("it requested %v cores and %v bytes", got.CPU.Requested, got.Memory.Requested)
	}
	for spec, want := range map[string]string{
		"{bound: {}}":                                "policy.yaml:4",
		"{strategy: {type: Fast}}":                   `strategy.type is "Fast"; choose one of Adaptive, Step, Headroom`,
		"\n  timing:\n    hold: -1h":                 "policy.yaml:6: spec.timing.hold is -1h, but a length of time cannot be negative",
		"{timing: {retention: 7d}}":                  "did you mean 168h?",
		"{strategy: {adaptive: {warmUp: tomorrow}}}": "write a length of time like",
		"{limits: auto}":                             "choose one of Auto",
		"{resources: [gpu]}":                         `spec.resources[0] is "gpu"`,
		"{strategy: {step: {upPercent: 5000}}}":      "upPercent should be less than or equal to",
		"{bounds: {min: {cpu: 500}}}":                "did you mean 500m?",
		"{bounds: {min: {memory: 512m}}}":            "did you mean 512Mi?",
	} {
		if result := command.Run(t, "replay", "-", "--policy", policy(spec)); result.Code == 0 || !strings.Contains(result.Stderr, want) {
			t.Error(result)
		}
	}
}

func TestHeadroomReachesABoundThatItsTargetWaversBeyond(t *testing.T) {
	wavering := tracetest.Series("api", time.Hour, time.Minute, func(at time.Duration) size.Usage {
		if at == 0 {
			return size.Usage{50, 2 << 30}
		}
		wave := float64(at / time.Minute % 3)
		return size.Usage{2000 + 100*wave, (100 + 100*wave) * (1 << 20)}
	})
	policy := write(t, "policy.yaml", "apiVersion: trimtab.dev/v1alpha1\nkind: SizingPolicy\nmetadata: {name: p}\n"+
		"spec: {strategy: {type: Headroom}, bounds: {min: {memory: 1Gi}, max: {cpu: 1}}}")
	command := kittest.Command{New: NewReplay, Stdin: tracetest.CSV(trace.New([]*trace.Series{wavering}))}
	if got := summary(t, command, "-", "--skip", "30m", "--policy", policy).Strategies[0]; got.CPU.Requested != 1 || got.Memory.Requested != 1<<30 {
		t.Errorf("it requested %v cores and %v bytes", got.CPU.Requested, got.Memory.Requested)
	}
}

func TestDecisionsNeverReplaceTheTraceOrFollowAFault(t *testing.T) {
	command, usage, decisions := kittest.Command{New: NewReplay}, write(t, "usage.csv", twoDays("api")), write(t, "decisions.csv", "earlier")
	lines := func(path string) []string {
		data, _ := os.ReadFile(path)
		return strings.Split(strings.TrimSpace(string(data)), "\n")
	}
	if command.Run(t, "replay", usage, "--decisions", usage).Code == 0 || !strings.HasSuffix(lines(usage)[0], "cpu_cores,memory_bytes") {
		t.Error("the trace was overwritten")
	}
	if command.Run(t, "replay", "-", "--decisions", decisions).Code == 0 || lines(decisions)[0] != "earlier" {
		t.Error("an empty trace wiped the earlier decisions")
	}
	if result := command.Run(t, "replay", usage, "--decisions", "-"); result.Code == 0 || !strings.Contains(result.Stderr, "needs a file name") {
		t.Error(result)
	}
	result := command.Run(t, "replay", usage, "--decisions", decisions)
	if got := lines(decisions); len(got) != len(lines(usage)) || got[1] != "1767571200,api,main,0.4,629145600" {
		t.Errorf("%s\nwrote %d lines: %.3q", result, len(got), got)
	}
}

func TestNamesStayText(t *testing.T) {
	command := kittest.Command{New: NewReplay, Stdin: twoDays("=1+<script>")}
	page := command.Run(t, "replay", "-", "-o", "html").Stdout
	if strings.Contains(page, "<script") || !strings.Contains(page, "&lt;script&gt;/main: CPU") || strings.Contains(page, "NaN") || strings.Contains(page, "src=") {
		t.Error(page)
	}
	records, err := csv.NewReader(strings.NewReader(command.Run(t, "replay", "-", "-o", "csv").Stdout)).ReadAll()
	if err != nil || records[2][2] != "'=1+<script>" {
		t.Error(err, records)
	}
}

func TestOneRowOfNothingIsReportedInEveryFormat(t *testing.T) {
	command := kittest.Command{New: NewReplay, Stdin: "timestamp,workload,container,cpu_cores,memory_bytes\n0,a,b,0,0\n"}
	for _, format := range []string{"table", "json", "yaml", "csv", "html"} {
		result := command.Run(t, "replay", "-", "-o", format)
		if result.Code != 0 || strings.Contains(result.Stdout, "NaN") || strings.Contains(result.Stdout, "Inf") || !strings.Contains(result.Stderr, "every sample is scored") {
			t.Error(result)
		}
	}
}

func TestReplayFromPrometheus(t *testing.T) {
	var metrics promtest.Metrics
	for _, namespace := range []string{"shop", "tools"} {
		for days, pod := range []string{"api-7c9f8b5d44-q8zvn", "api-6d4cf56db6-x2k4p"} {
			end := kittest.Now.Add(-time.Duration(days) * tracetest.Day)
			metrics.Add(promtest.Container{
				Namespace: namespace, Pod: pod, Name: "app", From: end.Add(-tracetest.Day), To: end, Usage: promtest.Steady(100, 200), Requests: size.Amounts{1000, size.Gi},
			})
		}
	}
	url, command := metrics.Serve(t), kittest.Command{New: NewReplay}
	all, shop := summary(t, command, "--prometheus", url), summary(t, command, "--prometheus", url, "-n", "shop", "--pace", "calm", "--skip", "26h")
	calm, declared := shop.Strategies[0], shop.Strategies[1]
	if all.Series != 2 || shop.Series != 1 || declared.CPU.Requested != 1 || calm.CPU.Requested > 0.13 || calm.CPU.ShortPercent != 0 {
		t.Errorf("of %d series, shop has %+v", all.Series, shop)
	}
	for want, args := range map[string][]string{"has no usage for the namespace empty in the last 2w": {"-n", "empty"}, "from 15s to 1h": {"--step", "1s"}} {
		if result := command.Run(t, append([]string{"replay", "--prometheus", url}, args...)...); !strings.Contains(result.Stderr, want) {
			t.Error(result)
		}
	}
}
