package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"trimtab.dev/trimtab/test/controlplane"
	"trimtab.dev/trimtab/test/programs"
)

// ErrUnsupported marks a host that cannot run a kubelet, which is a reason to skip and not to fail.
var ErrUnsupported = errors.New("this host cannot run a kubelet")

func unsupported(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrUnsupported, fmt.Sprintf(format, args...))
}

var namespaces = []string{"--pid", "--fork", "--kill-child", "--mount-proc", "--mount", "--propagation", "private", "--net", "--uts", "--ipc"}

func checkHost(ctx context.Context) error {
	if runtime.GOOS != "linux" {
		return unsupported("it runs %s, not Linux", runtime.GOOS)
	}
	if os.Geteuid() != 0 {
		return unsupported("that needs root")
	}
	for program, pkg := range map[string]string{"bash": "bash", "unshare": "util-linux", "ip": "iproute2", "iptables": "iptables"} {
		if _, err := exec.LookPath(program); err != nil {
			return unsupported("%s is not on PATH; install the package %s", program, pkg)
		}
	}
	probe := exec.CommandContext(ctx, "unshare", append(namespaces, "--cgroup", "ip", "link", "add", "probe", "type", "bridge")...)
	if out, err := probe.CombinedOutput(); err != nil {
		return unsupported("it allows no bridge in private namespaces: %s", strings.TrimSpace(string(out)))
	}
	return nil
}

// tools says where the node finds its programs.
type tools struct {
	path   []string // folders to add to PATH
	cni    string
	kernel string // the guests' only
}

func findTools(ctx context.Context, guests int) (tools, error) {
	found, err := findRuntime(ctx)
	if err != nil {
		return tools{}, err
	}
	for _, name := range append([]string{"kubelet", "kube-proxy"}, controlplane.Programs...) {
		program, err := programs.Find(ctx, name)
		if err != nil {
			return tools{}, err
		}
		found.path = append(found.path, filepath.Dir(program))
	}
	if guests > 0 {
		err = found.addGuestTools(ctx)
	}
	return found, err
}

// findRuntime uses the host's containerd, runc and CNI plugins if it has them all. Otherwise it unpacks
// the distribution's packages into the cache, which starts no service.
func findRuntime(ctx context.Context) (tools, error) {
	if onPath("containerd", "ctr", "runc") {
		for _, dir := range []string{"/opt/cni/bin", "/usr/lib/cni", "/usr/libexec/cni"} {
			if onPath(filepath.Join(dir, "bridge")) {
				return tools{cni: dir}, nil
			}
		}
	}
	dir, err := cached("container-runtime", func(dir string) error {
		if !onPath("apt-get", "dpkg") {
			return unsupported("install containerd, runc and the CNI plugins")
		}
		fmt.Fprintln(os.Stderr, "Fetching containerd, runc and the CNI plugins")
		const packages = "containerd runc containernetworking-plugins"
		return run(ctx, dir, "sh", "-ec", `
			apt-get download -qq `+packages+` || { apt-get update -qq && apt-get download -qq `+packages+`; }
			for deb in *.deb; do dpkg -x "$deb" . && rm "$deb"; done`)
	})
	return tools{path: []string{dir + "/usr/bin", dir + "/usr/sbin"}, cni: dir + "/usr/lib/cni"}, err
}

const metricsServerVersion = "v0.8.1"

// metricsServer builds it against this module's own Kubernetes libraries, which are compiled already.
// With the older ones that it names, all of them would be compiled a second time.
func metricsServer(ctx context.Context) (string, error) {
	if path, err := exec.LookPath("metrics-server"); err == nil {
		return path, nil
	}
	root, err := programs.Root()
	if err != nil {
		return "", err
	}
	dir, err := cached("metrics-server-"+metricsServerVersion, func(dir string) error {
		fmt.Fprintln(os.Stderr, "Building metrics-server", metricsServerVersion)
		return run(ctx, dir, "sh", "-ec", `
			cp "$0/go.mod" "$0/go.sum" "$0/test/cluster/metrics-server/main.go" .
			go get "sigs.k8s.io/metrics-server/cmd/metrics-server@$1"
			CGO_ENABLED=0 go build -ldflags='-s -w' -o metrics-server main.go`, root, metricsServerVersion)
	})
	return filepath.Join(dir, "metrics-server"), err
}

// cached returns a folder of the cache, and has fill make its content first if it is missing.
func cached(name string, fill func(dir string) error) (string, error) {
	cache, err := programs.CacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, name)
	unlock, err := programs.Lock(dir + ".lock")
	if err != nil {
		return "", err
	}
	defer unlock()
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	part := dir + ".part"
	if err := errors.Join(os.RemoveAll(part), os.Mkdir(part, 0o755)); err != nil {
		return "", err
	}
	if err := fill(part); err != nil {
		return "", err
	}
	return dir, os.Rename(part, dir)
}

func onPath(names ...string) bool {
	for _, name := range names {
		if _, err := exec.LookPath(name); err != nil {
			return false
		}
	}
	return true
}

func run(ctx context.Context, dir, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return nil
}
