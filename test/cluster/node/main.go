// Node runs the control plane, kube-proxy and the nodes: one on the host's kernel, or several in QEMU guests.
// Package cluster starts it inside private namespaces.
package main

import (
	"context"
	"flag"
	"log"
	"net"
	"os"
	"strings"

	"trimtab.dev/trimtab/test/cluster/tunnel"
	"trimtab.dev/trimtab/test/controlplane"
	"trimtab.dev/trimtab/test/process"
)

type node struct {
	address, cni, kernel string
	guests               int

	plane *controlplane.ControlPlane
	ended chan error
}

func main() {
	n := &node{ended: make(chan error)}
	dir := flag.String("state", "", "folder for the data and the logs")
	flag.StringVar(&n.address, "address", "", "address of the bridge")
	flag.StringVar(&n.cni, "cni", "", "folder of the CNI plugins")
	flag.IntVar(&n.guests, "guests", 0, "number of guests")
	flag.StringVar(&n.kernel, "kernel", "", "folder of the guests' kernel")
	flag.Parse()
	if *dir == "" || os.Getppid() != 1 {
		log.Fatal("this program runs only inside the namespaces of make e2e")
	}
	log.Fatal(n.run(context.Background(), *dir))
}

// run returns only with an error. Its children end with the namespace.
func (n *node) run(ctx context.Context, dir string) (err error) {
	if n.plane, err = controlplane.Start(ctx, controlplane.Options{Dir: dir, Address: n.address}); err != nil {
		return err
	}
	if err := n.plane.StartControllers(ctx, "--horizontal-pod-autoscaler-sync-period=5s"); err != nil {
		return err
	}
	startNodes, pods := n.startNative, n.address+"/24"
	if n.guests > 0 {
		startNodes, pods = n.startGuests, "10.200.0.0/15"
	}
	if err := startNodes(ctx); err != nil {
		return err
	}
	// This one serves the guests too, as their gateway. With no conntrack maximum, it leaves the machine-wide table alone.
	if _, err := n.start(ctx, "kube-proxy", "--kubeconfig="+n.plane.Kubeconfig, "--proxy-mode=iptables", "--cluster-cidr="+pods,
		"--conntrack-max-per-core=0", "--oom-score-adj=0"); err != nil {
		return err
	}
	listener, err := net.Listen("unix", n.plane.Path(tunnel.APISocket))
	if err != nil {
		return err
	}
	go tunnel.Forward(listener, "tcp", strings.TrimPrefix(n.plane.Config.Host, "https://"))
	return <-n.ended
}

func (n *node) start(ctx context.Context, program string, args ...string) (*process.Process, error) {
	child, err := n.plane.Run(ctx, program, args...)
	if err == nil {
		n.watch(child)
	}
	return child, err
}

// watch ends the cluster when a child ends.
func (n *node) watch(child *process.Process) {
	go func() {
		<-child.Done()
		n.ended <- child.Err()
	}()
}
