package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"syscall"

	"trimtab.dev/trimtab/test/cluster/tunnel"
	"trimtab.dev/trimtab/test/controlplane"
	"trimtab.dev/trimtab/test/process"
)

// startNative runs one node on the host's kernel.
func (n *node) startNative(ctx context.Context) error {
	plane := n.plane
	if err := configure(plane, n.address, n.cni); err != nil {
		return err
	}
	containerd, err := n.start(ctx, "containerd", "--config="+plane.Path("containerd.toml"))
	if err != nil {
		return err
	}
	if err := containerd.Await(ctx, func(context.Context) error {
		_, err := os.Stat(plane.Path(tunnel.RuntimeSocket))
		return err
	}); err != nil {
		return err
	}
	kubelet, err := n.runKubelet(ctx)
	if err != nil {
		return err
	}
	restarts, err := net.Listen("unix", plane.Path(tunnel.RestartSocket))
	if err != nil {
		return err
	}
	go func() { n.ended <- n.keepKubelet(ctx, kubelet, restarts) }()
	return nil
}

// runKubelet has usage measured twice as often as usual, to shorten the tests.
func (n *node) runKubelet(ctx context.Context) (*process.Process, error) {
	return n.plane.Run(ctx, "kubelet", "--config="+n.plane.Path("kubelet.yaml"), "--kubeconfig="+n.plane.Kubeconfig, "--node-ip="+n.address, "--housekeeping-interval=5s", "--v=2",
		"--containerd="+n.plane.Path(tunnel.RuntimeSocket)) // Without this, cAdvisor reports whole pods and no container.
}

// keepKubelet restarts the kubelet when a test asks, and returns when it ends by itself.
func (n *node) keepKubelet(ctx context.Context, kubelet *process.Process, restarts net.Listener) (err error) {
	asked := make(chan net.Conn)
	go func() {
		for caller, err := restarts.Accept(); err == nil; caller, err = restarts.Accept() {
			asked <- caller
		}
	}()
	for err == nil {
		select {
		case <-kubelet.Done():
			return kubelet.Err()
		case caller := <-asked:
			kubelet.Kill()
			kubelet, err = n.runKubelet(ctx)
			caller.Close()
		}
	}
	return err
}

const containerdConfig = `version = 2
disabled_plugins = ["io.containerd.internal.v1.opt"] # it would create /opt/containerd
[grpc]
  address = %q
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = %q
  restrict_oom_score_adj = true # a negative score needs a capability that CI machines may lack
  disable_apparmor = true
  cni = {bin_dir = %q, conf_dir = %q}
`

const networkConfig = `{"cniVersion": "1.0.0", "name": "pods", "plugins": [{
  "type": "bridge", "bridge": "cni0", "isGateway": true, "hairpinMode": true,
  "ipam": {"type": "host-local", "subnet": %q, "routes": [{"dst": %q}]}}]}
`

const kubeletConfig = `apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix://%[1]s
cgroupDriver: cgroupfs
failCgroupV1: false
failSwapOn: false
oomScoreAdj: 0
maxOpenFiles: %[2]d
resolvConf: ""
volumePluginDir: /var/lib/kubelet/volume-plugins
tlsCertFile: %[3]s.crt
tlsPrivateKeyFile: %[3]s.key
authentication: {x509: {clientCAFile: %[4]s}}
# The host's disk may look full: never evict for it, nor collect images that cannot be pulled again.
evictionHard: {memory.available: 100Mi}
imageGCHighThresholdPercent: 100
`

func configure(plane *controlplane.ControlPlane, address, cni string) error {
	pair, err := plane.Authority.Server(address, "node1")
	if err != nil {
		return err
	}
	_, subnet, err := net.ParseCIDR(address + "/24")
	if err != nil {
		return err
	}
	var files syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files); err != nil {
		return err
	}
	write := func(name, format string, args ...any) error {
		return os.WriteFile(plane.Path(name), fmt.Appendf(nil, format, args...), 0o600)
	}
	socket := plane.Path(tunnel.RuntimeSocket)
	return errors.Join(
		pair.Write(plane.Path("kubelet")),
		os.Mkdir(plane.Path("cni"), 0o700),
		write("cni/10-bridge.conflist", networkConfig, subnet, controlplane.ServiceRange),
		write("containerd.toml", containerdConfig, socket, tunnel.PauseImage, cni, plane.Path("cni")),
		write("kubelet.yaml", kubeletConfig, socket, files.Max, plane.Path("kubelet"), plane.Path("ca.crt")),
	)
}
