// Load is the workload of the tests on a real kubelet. It holds memory and burns CPU as told by
// flags or by POST /use?mem=MIB&cpu=MILLICORES, and shows its own cgroup at GET /cgroup/FILE.
// Given the node's cgroups at /node, it also shows each pod's at GET /pod/UID/FILE.
// With no flags it only waits, so it also serves as the pause image.
package main

import (
	"flag"
	"io/fs"
	"log"
	"net/http"
	"os"
	"os/signal"
	"path"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

const period = 50 * time.Millisecond

func main() {
	mem := flag.Int64("mem", 0, "MiB to hold from the start")
	cpu := flag.Int64("cpu", 0, "millicores to burn, at most 1000")
	grow := flag.Float64("grow", 0, "MiB to add each second")
	until := flag.Int64("until", 1024, "MiB at which growth ends")
	cache := flag.Int("cache", 0, "MiB of file cache to keep filled")
	every := flag.Duration("every", period, "time between two bursts, in which it burns all of its CPU")
	listen := flag.String("listen", "", "address to serve on")
	flag.Parse()
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT)

	if *listen != "" {
		base, millicores := newSetting(*mem), newSetting(*cpu)
		start := time.Now()
		held := hold(nil, *mem) // before serving, so that a container that cannot get it is never ready
		keepCache(*cache)
		go burn(millicores, *every)
		go func() {
			for range time.Tick(period) {
				if *grow == 0 {
					<-base.changed
				}
				grown := base.Load() + int64(*grow*time.Since(start).Seconds())
				held = hold(held, max(base.Load(), min(grown, *until)))
			}
		}()
		go serve(*listen, map[string]*setting{"mem": base, "cpu": millicores})
	}
	<-stop
}

// setting lets a loop sleep until it has work. Under emulation, merely waking up would count as load.
type setting struct {
	atomic.Int64
	changed chan struct{}
}

func newSetting(value int64) *setting {
	s := &setting{changed: make(chan struct{}, 1)}
	s.Store(value)
	return s
}

func (s *setting) set(value int64) {
	s.Store(value)
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

func serve(address string, settings map[string]*setting) {
	http.HandleFunc("GET /cgroup/{file...}", func(w http.ResponseWriter, r *http.Request) {
		show(w, "/sys/fs/cgroup", r.PathValue("file"))
	})
	http.HandleFunc("GET /pod/{uid}/{file...}", func(w http.ResponseWriter, r *http.Request) {
		hierarchy, file := path.Split(r.PathValue("file"))
		// The depth depends on the pod's QoS class and on the kubelet's settings. Systemd writes "_" for "-".
		name := "*pod" + strings.ReplaceAll(r.PathValue("uid"), "-", "?") + "*"
		for depth := range 4 {
			if found, _ := fs.Glob(os.DirFS("/node"), hierarchy+strings.Repeat("*/", depth+1)+name); len(found) > 0 {
				show(w, "/node", path.Join(found[0], file))
				return
			}
		}
		http.NotFound(w, r)
	})
	http.HandleFunc("POST /use", func(_ http.ResponseWriter, r *http.Request) {
		for name, setting := range settings {
			if value, err := strconv.ParseInt(r.FormValue(name), 10, 64); err == nil {
				setting.set(value)
			}
		}
	})
	log.Fatal(http.ListenAndServe(address, nil))
}

// show exists because a file server would trust these files' size of 0.
func show(w http.ResponseWriter, dir, file string) {
	content, err := fs.ReadFile(os.DirFS(dir), file)
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	}
	_, _ = w.Write(content) // the caller may have gone
}

// hold maps or unmaps blocks of 1 MiB, outside Go's heap, until there are as many as wanted.
func hold(blocks [][]byte, want int64) [][]byte {
	for int64(len(blocks)) > want {
		if err := syscall.Munmap(blocks[len(blocks)-1]); err != nil {
			log.Fatal(err)
		}
		blocks = blocks[:len(blocks)-1]
	}
	for int64(len(blocks)) < want {
		block, err := syscall.Mmap(-1, 0, 1<<20, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
		if err != nil {
			log.Fatal(err)
		}
		for i := 0; i < len(block); i += 4096 {
			block[i] = 1
		}
		blocks = append(blocks, block)
	}
	return blocks
}

// burn counts CPU time, not wall time, so that it uses its share on a busy machine too.
func burn(millicores *setting, every time.Duration) {
	for range time.Tick(every) {
		if millicores.Load() == 0 {
			<-millicores.changed
		}
		for end := cpuTime() + every*time.Duration(millicores.Load())/1000; cpuTime() < end; {
			continue
		}
	}
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		log.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
