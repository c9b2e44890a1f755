package main

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/test/simnode"
)

// mostTraced keeps the output readable, and the sandbox light on a laptop.
const mostTraced = 12

func readTrace(file string) (scene, error) {
	recorded, err := trace.ReadFile(file)
	if err != nil {
		return scene{}, err
	}
	return traceScene(recorded, filepath.Base(file)), nil
}

// traceScene makes a Deployment of two replicas for each of the trace's first workloads.
func traceScene(recorded *trace.Trace, file string) scene {
	play := scene{namespace: "trace", verb: "resized", length: 45 * time.Second}
	var previous trace.Key
	var workloads int
	appNames, containerNames := names{}, names{}
	for _, series := range recorded.Series {
		if workloads == 0 || series.Namespace != previous.Namespace || series.Workload != previous.Workload {
			previous = series.Key
			if workloads++; workloads <= mostTraced {
				play.apps = append(play.apps, app{name: appNames.take(series.Workload), story: "traced", replicas: 2, fixed: resized})
				containerNames = names{}
			}
		}
		if workloads <= mostTraced {
			last := &play.apps[len(play.apps)-1]
			last.containers = append(last.containers, traced(containerNames.take(series.Container), series))
		}
	}
	play.about = fmt.Sprintf("%d of the %d in %s, each as 2 replicas, played in a loop at one sample a second", len(play.apps), workloads, file)
	return play
}

// traced starts at the declared requests, or else at twice the first sample.
func traced(name string, series *trace.Series) container {
	c := container{name: name}
	var samples []simnode.Usage
	for sample := range series.Samples() {
		usage := simnode.Usage{MilliCPU: int64(math.Ceil(sample.Peak[size.CPU])), Memory: int64(sample.Peak[size.Memory])}
		samples = append(samples, usage)
		c.peak = simnode.Usage{MilliCPU: max(c.peak.MilliCPU, usage.MilliCPU), Memory: max(c.peak.Memory, usage.Memory)}
	}
	var declared size.Amounts
	if len(series.Declared) > 0 {
		declared = series.Declared[0].Requests
	}
	c.request = simnode.Usage{
		MilliCPU: cmp.Or(declared[size.CPU], max(10, 2*samples[0].MilliCPU)),
		Memory:   cmp.Or(declared[size.Memory], max(32*size.Mi, size.Memory.Ceil(2*float64(samples[0].Memory)))),
	}
	c.need = func(elapsed time.Duration) simnode.Usage { return samples[int(elapsed.Seconds())%len(samples)] }
	return c
}

func resized(c container, actual *corev1.ResourceRequirements) bool {
	return actual.Requests.Cpu().MilliValue() != c.request.MilliCPU || actual.Requests.Memory().Value() != c.request.Memory
}

// names turns a trace's free text into distinct names that Kubernetes accepts.
type names map[string]bool

var notInNames = regexp.MustCompile(`[^a-z0-9]+`)

func (taken names) take(text string) string {
	base := notInNames.ReplaceAllString(strings.ToLower(text), "-")
	base = cmp.Or(strings.Trim(base[:min(len(base), 40)], "-"), "unnamed")
	name := base
	for n := 2; taken[name]; n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	taken[name] = true
	return name
}
