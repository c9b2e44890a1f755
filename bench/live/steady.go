package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/procfs"

	"trimtab.dev/trimtab/bench/internal/scrape"
)

// steady is the cost of a contender with no pod to resize.
type steady struct {
	memory       float64 // mean resident bytes
	cpuPerMinute float64 // seconds
	loop         float64 // mean seconds
	// pagesPerMinute counts the kubelets' /metrics/cadvisor that it read.
	pagesPerMinute float64
	// writesPerMinute is by resource.
	writesPerMinute map[string]float64
}

func (t *turn) measureSteady(ctx context.Context, programs *running) (s steady, err error) {
	firstLoops, loopsErr := programs.loops(ctx)
	first, usageErr := readUsage(programs.pids)
	_, auditErr := t.audit.take()
	if err := errors.Join(loopsErr, usageErr, auditErr); err != nil {
		return s, err
	}
	start, last, samples, pages := time.Now(), first, 0.0, t.box.Nodes.PagesServed()
	for time.Since(start) < t.window {
		if err := pause(ctx, time.Second); err != nil {
			return s, err
		}
		if last, err = readUsage(programs.pids); err != nil {
			return s, err
		}
		samples++
		s.memory += (last.memory - s.memory) / samples
	}
	minutes := time.Since(start).Minutes()
	writes, auditErr := t.audit.take()
	lastLoops, loopsErr := programs.loops(ctx)
	if err := errors.Join(auditErr, loopsErr); err != nil {
		return s, err
	}
	if lastLoops.count == firstLoops.count {
		return s, fmt.Errorf("no loop ended within %s: raise -window", t.window)
	}
	s.cpuPerMinute = (last.cpu - first.cpu) / minutes
	s.pagesPerMinute = float64(t.box.Nodes.PagesServed()-pages) / minutes
	if programs.readsKubelets && s.pagesPerMinute == 0 {
		return s, errors.New("no kubelet was read, so the figures would leave that cost out")
	}
	s.loop = (lastLoops.seconds - firstLoops.seconds) / float64(lastLoops.count-firstLoops.count)
	s.writesPerMinute = map[string]float64{}
	for resource, n := range writes {
		s.writesPerMinute[resource] = float64(n) / minutes
	}
	return s, nil
}

// usage is the sum over processes, as the kernel counts it.
type usage struct {
	cpu                float64 // seconds
	memory, peakMemory float64 // resident bytes
}

func readUsage(pids []int) (total usage, err error) {
	for _, pid := range pids {
		process, err := procfs.NewProc(pid)
		if err != nil {
			return total, err
		}
		stat, statErr := process.Stat()
		status, statusErr := process.NewStatus()
		if err := errors.Join(statErr, statusErr); err != nil {
			return total, err
		}
		total.cpu += stat.CPUTime()
		total.memory += float64(status.VmRSS)
		total.peakMemory += float64(status.VmHWM)
	}
	return total, nil
}

// loops is how many a contender has finished, and their time in all.
type loops struct {
	count   uint64
	seconds float64
}

func (r *running) loops(ctx context.Context) (total loops, err error) {
	families, err := scrape.Families(ctx, r.metricsURL)
	if err != nil {
		return total, err
	}
	for _, metric := range families[r.loopMetric].GetMetric() {
		if !slices.ContainsFunc(metric.GetLabel(), func(l *dto.LabelPair) bool { return l.GetName() == "step" && l.GetValue() != "total" }) {
			total.count += metric.GetHistogram().GetSampleCount()
			total.seconds += metric.GetHistogram().GetSampleSum()
		}
	}
	return total, nil
}
