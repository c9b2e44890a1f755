package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"k8s.io/client-go/rest"

	"trimtab.dev/trimtab/test/cluster/tunnel"
	"trimtab.dev/trimtab/test/controlplane"
	"trimtab.dev/trimtab/test/process"
)

var (
	//go:embed guest-init.sh
	guestInit []byte
	//go:embed disk.sh
	diskScript string
)

const imagePort = "5000"

// guest is a node that runs in QEMU.
type guest struct {
	number              int
	name, address, pods string
}

// startGuests runs each node in a guest. metrics-server runs natively, where it costs far less.
func (n *node) startGuests(ctx context.Context) error {
	var guests []guest
	for i := 1; i <= n.guests; i++ {
		guests = append(guests, guest{i, fmt.Sprintf("node%d", i), fmt.Sprintf("10.200.0.%d", 10+i), fmt.Sprintf("10.201.%d.0/24", i)})
	}
	if err := n.makeDisk(ctx, guests); err != nil {
		return err
	}
	// This setting belongs to the network namespace. Pods on different nodes reach each other through it.
	if err := os.WriteFile("/proc/sys/net/ipv4/ip_forward", []byte("1"), 0o600); err != nil {
		return err
	}
	var machines []*process.Process
	for _, g := range guests {
		machine, err := n.boot(ctx, g)
		if err != nil {
			return err
		}
		machines = append(machines, machine)
	}
	for i, g := range guests {
		if err := machines[i].Await(ctx, func(ctx context.Context) error {
			return n.plane.Clientset.CoreV1().RESTClient().Get().Resource("nodes").Name(g.name).Do(ctx).Error()
		}); err != nil {
			return fmt.Errorf("%w\n%s", err, process.Tail(n.plane.Path(g.name+"-kubelet.log"), 20))
		}
		listener, err := net.Listen("unix", n.plane.Path(tunnel.ImageSocket(g.number)))
		if err != nil {
			return err
		}
		go tunnel.Forward(listener, "tcp", net.JoinHostPort(g.address, imagePort))
	}
	kubeconfig := n.plane.Kubeconfig
	_, err := n.start(ctx, "metrics-server", "--kubeconfig="+kubeconfig, "--authentication-kubeconfig="+kubeconfig, "--authorization-kubeconfig="+kubeconfig,
		"--cert-dir="+n.plane.Path("metrics-server"), "--secure-port=4443", "--metric-resolution=10s", "--kubelet-request-timeout=9s",
		"--kubelet-preferred-address-types=InternalIP")
	return err
}

const guestContainerdConfig = `version = 2
[timeouts] # the defaults are a few seconds, which an emulated shim can exceed
  "io.containerd.timeout.shim.cleanup" = "60s"
  "io.containerd.timeout.shim.load" = "60s"
  "io.containerd.timeout.shim.shutdown" = "60s"
  "io.containerd.timeout.task.state" = "60s"
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = %q
  disable_apparmor = true
  cni = {bin_dir = "/cni", conf_dir = "/etc/cni/net.d"}
`

const guestKubeletConfig = `apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
cgroupDriver: cgroupfs # a guest has no systemd
makeIPTablesUtilChains: false
runtimeRequestTimeout: 10m
tlsCertFile: kubelet.crt
tlsPrivateKeyFile: kubelet.key
authentication: {x509: {clientCAFile: ca.crt}}
evictionHard: {memory.available: 100Mi}
imageGCHighThresholdPercent: 100
`

// makeDisk makes one disk for all guests. Each writes to a snapshot of its own.
func (n *node) makeDisk(ctx context.Context, guests []guest) error {
	var addresses []string
	for _, g := range guests {
		addresses = append(addresses, g.address)
	}
	pair, err := n.plane.Authority.Server(addresses...)
	if err != nil {
		return err
	}
	config := rest.CopyConfig(n.plane.Config)
	config.Host = strings.Replace(config.Host, "127.0.0.1", n.address, 1)
	etc := n.plane.Path("root/etc/node")
	if err := errors.Join(
		os.MkdirAll(etc, 0o755),
		pair.Write(etc+"/kubelet"),
		controlplane.WriteKubeconfig(etc+"/kubeconfig", config),
		os.WriteFile(etc+"/ca.crt", n.plane.Authority.Cert, 0o600),
		os.WriteFile(etc+"/kubelet.yaml", []byte(guestKubeletConfig), 0o600),
		os.WriteFile(etc+"/containerd.toml", fmt.Appendf(nil, guestContainerdConfig, tunnel.PauseImage), 0o600),
		os.WriteFile(n.plane.Path("root/init"), guestInit, 0o700),
	); err != nil {
		return err
	}
	return n.shell(ctx, diskScript, n.kernel, n.cni)
}

func (n *node) boot(ctx context.Context, g guest) (*process.Process, error) {
	kernels, err := filepath.Glob(filepath.Join(n.kernel, "boot", "vmlinuz-*"))
	if err != nil || len(kernels) != 1 {
		return nil, errors.Join(err, fmt.Errorf("%s must hold one boot/vmlinuz-*, but holds %d", n.kernel, len(kernels)))
	}
	tap := fmt.Sprintf("tap%d", g.number)
	if err := n.shell(ctx, `ip tuntap add "$1" mode tap; ip link set "$1" master cni0 up; ip route add "$2" via "$3"`, tap, g.pods, g.address); err != nil {
		return nil, err
	}
	// With one processor, no random addresses and no huge pages, a guest starts its first pod on a third of the host's processor time.
	cmd := exec.Command("qemu-system-x86_64", "-accel", "tcg,tb-size=512", "-smp", "1", "-m", "6G",
		"-nodefaults", "-display", "none", "-serial", "stdio", "-no-reboot", "-kernel", kernels[0],
		// On a busy host the timer is late, which the kernel would take for broken hardware.
		"-append", fmt.Sprintf("no_timer_check tsc=reliable nosoftlockup "+
			"console=ttyS0 quiet panic=-1 mitigations=off init_on_alloc=0 norandmaps transparent_hugepage=never "+
			"root=/dev/nvme0n1 rootwait rw init=/init NODE=%s ADDRESS=%s GATEWAY=%s PODS=%s IMAGE_PORT=%s", g.name, g.address, n.address, g.pods, imagePort),
		"-drive", "file=disk.img,format=raw,if=none,id=disk,snapshot=on", "-device", "nvme,drive=disk,serial=1",
		"-chardev", "file,id=log,path="+g.name+"-kubelet.log", "-device", "virtio-serial", "-device", "virtconsole,chardev=log",
		"-netdev", "tap,id=net,script=no,downscript=no,ifname="+tap,
		"-device", fmt.Sprintf("virtio-net-pci,netdev=net,romfile=,mac=02:00:00:00:01:%02x", g.number))
	cmd.Dir, cmd.Env = n.plane.Dir, append(os.Environ(), "TMPDIR="+n.plane.Dir) // for the snapshot
	machine, err := process.StartCommand(n.plane.Path(g.name+"-console.log"), cmd)
	if err == nil {
		n.watch(machine)
	}
	return machine, err
}

func (n *node) shell(ctx context.Context, script string, args ...string) error {
	cmd := exec.CommandContext(ctx, "bash", append([]string{"-ec", script, "bash"}, args...)...)
	cmd.Dir = n.plane.Dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("setting up the guests: %w\n%s", err, out)
	}
	return nil
}
