// Package cadvisor writes a kubelet's /metrics/cadvisor for made-up pods, with the families, labels and size of a real one.
package cadvisor

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
)

// Counters is what the kernel knows of one cgroup.
type Counters struct {
	// Limited is true under a CPU limit. Only then are there series of periods.
	Limited            bool
	Periods, Throttled float64
	// These are seconds.
	CPU, CPUWait, MemoryWait float64
	// These are bytes. Own is all that is no file cache.
	Own, ActiveFile, InactiveFile float64
}

// Container is one run of a container.
type Container struct {
	Name, Image string
	Run         int
	Counters
}

// Pod is a running pod, as the kubelet last saw it At.
type Pod struct {
	Namespace, Name, UID string
	At                   time.Time
	Containers           []Container
	// Throttled counts the periods in which the limit of the whole pod was reached.
	Throttled float64
}

type role int

const (
	whole role = iota
	sandbox
	container
)

type cgroup struct {
	role role
	// Labels are in order of their names, so those of a family go between these.
	container, id, image, rest string
	millis                     int64
	Counters
}

type family struct {
	name string
	// extra lists the further labels of each series, as "LABEL=VALUE" or two of those with a comma.
	extra []string
	value func(*cgroup) (float64, bool)
}

func always(value func(*cgroup) float64) func(*cgroup) (float64, bool) {
	return func(c *cgroup) (float64, bool) { return value(c), true }
}

func limited(value func(*cgroup) float64) func(*cgroup) (float64, bool) {
	return func(c *cgroup) (float64, bool) { return value(c), c.Limited }
}

// filler gives the families that Trimtab does not read numbers that differ, so that the page compresses as a real one does.
func filler(c *cgroup) float64 { return float64(int64(c.Own/4096*c.CPU) % 1000003) }

func zero(*cgroup) float64 { return 0 }

func families() (all []family) {
	add := func(value func(*cgroup) (float64, bool), extra []string, names ...string) {
		for _, name := range names {
			all = append(all, family{"container_" + name, extra, value})
		}
	}
	one, disk, busy, idle := []string{""}, []string{"device=/dev/nvme0n1"}, always(filler), always(zero)
	add(busy, []string{"device=/dev/nvme0n1,operation=Read", "device=/dev/nvme0n1,operation=Write"}, "blkio_device_usage_total")
	add(limited(func(c *cgroup) float64 { return c.Periods }), one, "cpu_cfs_periods_total")
	add(limited(func(c *cgroup) float64 { return c.Throttled }), one, "cpu_cfs_throttled_periods_total")
	add(limited(func(c *cgroup) float64 { return c.Throttled / 20 }), one, "cpu_cfs_throttled_seconds_total")
	add(idle, one, "cpu_load_average_10s", "cpu_load_d_average_10s")
	add(always(func(c *cgroup) float64 { return c.CPU / 7 }), one, "cpu_system_seconds_total")
	add(always(func(c *cgroup) float64 { return c.CPU }), []string{"cpu=total"}, "cpu_usage_seconds_total")
	add(always(func(c *cgroup) float64 { return c.CPU * 6 / 7 }), one, "cpu_user_seconds_total")
	add(busy, one, "file_descriptors")
	add(busy, disk, "fs_reads_bytes_total", "fs_reads_total", "fs_writes_bytes_total", "fs_writes_total")
	add(always(func(c *cgroup) float64 { return float64(c.millis / 1000) }), one, "last_seen")
	add(always(func(c *cgroup) float64 { return c.ActiveFile + c.InactiveFile }), one, "memory_cache")
	add(idle, one, "memory_failcnt")
	add(busy, []string{
		"failure_type=pgfault,scope=container", "failure_type=pgfault,scope=hierarchy", "failure_type=pgmajfault,scope=container", "failure_type=pgmajfault,scope=hierarchy",
	}, "memory_failures_total")
	add(busy, one, "memory_kernel_usage", "memory_mapped_file", "memory_max_usage_bytes")
	add(always(func(c *cgroup) float64 { return c.Own }), one, "memory_rss")
	add(idle, one, "memory_swap")
	add(always(func(c *cgroup) float64 { return c.ActiveFile }), one, "memory_total_active_file_bytes")
	add(always(func(c *cgroup) float64 { return c.InactiveFile }), one, "memory_total_inactive_file_bytes")
	add(always(func(c *cgroup) float64 { return c.Own + c.ActiveFile + c.InactiveFile }), one, "memory_usage_bytes")
	add(always(func(c *cgroup) float64 { return c.Own + c.ActiveFile }), one, "memory_working_set_bytes")
	for _, way := range []string{"receive", "transmit"} {
		add(func(c *cgroup) (float64, bool) { return filler(c), c.role == sandbox }, []string{"interface=eth0"},
			"network_"+way+"_bytes_total", "network_"+way+"_errors_total", "network_"+way+"_packets_dropped_total", "network_"+way+"_packets_total")
	}
	add(idle, one, "oom_events_total")
	add(always(func(c *cgroup) float64 { return c.CPUWait }), one, "pressure_cpu_stalled_seconds_total", "pressure_cpu_waiting_seconds_total")
	add(idle, one, "pressure_io_stalled_seconds_total", "pressure_io_waiting_seconds_total")
	add(always(func(c *cgroup) float64 { return c.MemoryWait }), one, "pressure_memory_stalled_seconds_total", "pressure_memory_waiting_seconds_total")
	add(idle, one, "processes", "sockets", "spec_cpu_period")
	add(limited(zero), one, "spec_cpu_quota")
	add(idle, one, "spec_cpu_shares", "spec_memory_limit_bytes", "spec_memory_reservation_limit_bytes", "spec_memory_swap_limit_bytes", "start_time_seconds")
	add(idle, []string{"state=iowaiting", "state=running", "state=sleeping", "state=stopped", "state=uninterruptible"}, "tasks_state")
	add(idle, one, "threads", "threads_max")
	add(idle, []string{"ulimit=max_open_files"}, "ulimits_soft")
	return all
}

// cgroupsOf lists a pod's own cgroup, its sandbox's and its containers', with the paths that systemd gives them.
func cgroupsOf(p *Pod) []cgroup {
	slice := "/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod" + strings.ReplaceAll(p.UID, "-", "_") + ".slice"
	describe := func(r role, name, image string, run int, counters Counters) cgroup {
		id, runtimeName := slice, ""
		if r != whole {
			runtimeName = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, p.UID, name, run)))
			id += "/cri-containerd-" + runtimeName + ".scope"
		}
		return cgroup{
			role: r, container: fmt.Sprintf("container=%q,", name), id: fmt.Sprintf("id=%q,", id), image: fmt.Sprintf("image=%q,", image),
			rest: fmt.Sprintf("name=%q,namespace=%q,pod=%q", runtimeName, p.Namespace, p.Name), millis: p.At.UnixMilli(), Counters: counters,
		}
	}
	sum := Counters{Limited: true, Throttled: p.Throttled}
	cgroups := []cgroup{describe(sandbox, "", "registry.example.test/pause:3.10", 0, Counters{Own: 200 << 10, CPU: 0.03})}
	for _, c := range p.Containers {
		cgroups = append(cgroups, describe(container, c.Name, c.Image, c.Run, c.Counters))
		sum.Limited, sum.Periods, sum.CPUWait = sum.Limited && c.Limited, max(sum.Periods, c.Periods), max(sum.CPUWait, c.CPUWait)
		sum.CPU, sum.Own, sum.ActiveFile, sum.InactiveFile = sum.CPU+c.CPU, sum.Own+c.Own, sum.ActiveFile+c.ActiveFile, sum.InactiveFile+c.InactiveFile
	}
	return append(cgroups, describe(whole, "", "", 0, sum))
}

// Write writes the page of a node with these pods.
func Write(to io.Writer, pods []Pod) error {
	var cgroups []cgroup
	for i := range pods {
		cgroups = append(cgroups, cgroupsOf(&pods[i])...)
	}
	out := bufio.NewWriter(to)
	var line []byte
	for _, f := range families() {
		kind := "gauge"
		if strings.HasSuffix(f.name, "_total") {
			kind = "counter"
		}
		fmt.Fprintf(out, "# HELP %[1]s As cAdvisor has it.\n# TYPE %[1]s %[2]s\n", f.name, kind)
		for i := range cgroups {
			c := &cgroups[i]
			value, has := f.value(c)
			if !has {
				continue
			}
			for _, extra := range f.extra {
				if extra != "" {
					extra = strings.ReplaceAll(strings.ReplaceAll(extra, ",", `",`), "=", `="`) + `",`
				}
				line = line[:0]
				for _, part := range [...]string{f.name, "{", c.container, extra, c.id, c.image, c.rest, "} "} {
					line = append(line, part...)
				}
				line = append(strconv.AppendFloat(line, value, 'g', -1, 64), ' ')
				line = append(strconv.AppendInt(line, c.millis, 10), '\n')
				_, _ = out.Write(line) // Flush tells of a failure.
			}
		}
	}
	return out.Flush()
}
