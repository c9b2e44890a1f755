// Node runs the control plane, containerd, the kubelet and kube-proxy. Package cluster starts it
// inside private namespaces, as: node STATE-FOLDER NODE-IP CNI-FOLDER.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"strings"
	"syscall"

	"trimtab.dev/trimtab/test/cluster/tunnel"
	"trimtab.dev/trimtab/test/controlplane"
	"trimtab.dev/trimtab/test/process"
)

func main() {
	if len(os.Args) != 4 || os.Getppid() != 1 {
		log.Fatal("this program runs only inside the namespaces of make e2e")
	}
	log.Fatal(run(context.Background(), os.Args[1], os.Args[2], os.Args[3]))
}

// run returns only with an error. Its children end with the namespace.
func run(ctx context.Context, dir, address, cni string) error {
	plane, err := controlplane.Start(ctx, controlplane.Options{Dir: dir, Address: address})
	if err != nil {
		return err
	}
	if err := configure(plane, address, cni); err != nil {
		return err
	}
	if err := plane.StartControllers(ctx, "--horizontal-pod-autoscaler-sync-period=5s"); err != nil {
		return err
	}
	ended := make(chan error)
	var containerd *process.Process
	for _, command := range [][]string{
		{"containerd", "--config=" + plane.Path("containerd.toml")},
		// Usage is measured twice as often as usual, to shorten the tests.
		{"kubelet", "--config=" + plane.Path("kubelet.yaml"), "--kubeconfig=" + plane.Kubeconfig, "--node-ip=" + address, "--housekeeping-interval=5s", "--v=2"},
		// With no conntrack maximum, kube-proxy leaves the machine-wide table alone.
		{"kube-proxy", "--kubeconfig=" + plane.Kubeconfig, "--proxy-mode=iptables", "--cluster-cidr=" + address + "/24", "--conntrack-max-per-core=0", "--oom-score-adj=0"},
	} {
		child, err := plane.Run(ctx, command[0], command[1:]...)
		if err != nil {
			return err
		}
		go func() {
			<-child.Done()
			ended <- child.Err()
		}()
		if containerd == nil {
			containerd = child
			if err := containerd.Await(ctx, func(context.Context) error {
				_, err := os.Stat(plane.Path(tunnel.RuntimeSocket))
				return err
			}); err != nil {
				return err
			}
		}
	}
	listener, err := net.Listen("unix", plane.Path(tunnel.APISocket))
	if err != nil {
		return err
	}
	go tunnel.Forward(listener, "tcp", strings.TrimPrefix(plane.Config.Host, "https://"))
	return <-ended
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
