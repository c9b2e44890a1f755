package cluster

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const cgroupMount = "/sys/fs/cgroup"

// newCgroups names the cluster's cgroups, one for each hierarchy.
func newCgroups() ([]string, error) {
	own, err := os.ReadFile("/proc/self/cgroup")
	if err != nil {
		return nil, unsupported("%v", err)
	}
	cgroups, err := cgroupParents(cgroupMount, string(own))
	for i, parent := range cgroups {
		cgroups[i] = filepath.Join(parent, fmt.Sprintf("trimtab-e2e-%d", os.Getpid()))
	}
	return cgroups, err
}

// cgroupParents picks where the cluster's cgroups go, given the content of /proc/self/cgroup.
// They go as close below the caller's own as the kernel allows, so that the same limits cover them.
// No existing cgroup is changed.
func cgroupParents(mount, own string) ([]string, error) {
	_, err := os.Stat(filepath.Join(mount, "cgroup.controllers"))
	unified := err == nil
	var parents []string
	for line := range strings.Lines(own) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		switch {
		case len(fields) != 3:
		case unified && fields[1] == "":
			return delegatingAncestor(mount, fields[2])
		case !unified && fields[1] != "":
			parents = append(parents, filepath.Join(mount, strings.TrimPrefix(fields[1], "name="), fields[2]))
		}
	}
	if len(parents) == 0 {
		return nil, unsupported("%s holds no cgroups", mount)
	}
	return parents, nil
}

// delegatingAncestor exists because on cgroup v2 a cgroup with processes cannot hand controllers to children.
func delegatingAncestor(mount, cgroup string) ([]string, error) {
	for ; ; cgroup = path.Dir(cgroup) {
		dir := filepath.Join(mount, cgroup)
		data, _ := os.ReadFile(filepath.Join(dir, "cgroup.subtree_control")) // unreadable is as good as empty
		has := strings.Fields(string(data))
		if slices.Contains(has, "cpu") && slices.Contains(has, "memory") && slices.Contains(has, "pids") {
			return []string{dir}, nil
		}
		if cgroup == path.Dir(cgroup) {
			return nil, unsupported("no cgroup above this process hands down cpu, memory and pids; enable them in %s/cgroup.subtree_control", mount)
		}
	}
}

func makeCgroup(dir string) error {
	if err := os.Mkdir(dir, 0o755); err != nil {
		return unsupported("it allows no new cgroup: %v", err)
	}
	// A cgroup competes for CPU as one process does. This one holds about ten, and starves beside a compiler.
	for file, weight := range map[string]string{"cpu.shares": "10240", "cpu.weight": "1000"} {
		if _, err := os.Stat(filepath.Join(dir, file)); err == nil {
			if err := os.WriteFile(filepath.Join(dir, file), []byte(weight), 0o600); err != nil {
				return err
			}
		}
	}
	// On cgroup v1, a new cpuset is empty and takes no process.
	if _, err := os.Stat(filepath.Join(dir, "cpuset.effective_cpus")); err == nil {
		for _, file := range []string{"cpuset.cpus", "cpuset.mems"} {
			value, err := os.ReadFile(filepath.Join(filepath.Dir(dir), file))
			if err != nil {
				return err
			}
			if err := os.WriteFile(filepath.Join(dir, file), value, 0o600); err != nil {
				return err
			}
		}
	}
	return nil
}

// cleanUp removes the cgroups that follow the state folder in its arguments, deepest first, as they empty.
const cleanUp = `
state=$1; shift
for cgroup; do
	tries=0
	while [ -d "$cgroup" ] && ! find "$cgroup" -depth -type d -exec rmdir {} + 2>/dev/null; do
		[ $((tries += 1)) -le 240 ] || { echo "still in use: $cgroup"; exit 1; }
		sleep 0.5
	done
done
rm -rf --one-file-system "$state"`
