package cluster

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"testing"

	"trimtab.dev/trimtab/test/cluster/tunnel"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/pki"
)

func (c *Cluster) skipUnlessNative(t testing.TB) {
	t.Helper()
	if c.node == nil || c.guests > 0 {
		t.Skip("this needs the node that the tests start on the host's kernel")
	}
}

// OnNode prepares a program to run in the node's network, where it shares containerd's loopback and has no route out.
func (c *Cluster) OnNode(t testing.TB, program string, args ...string) *exec.Cmd {
	t.Helper()
	c.skipUnlessNative(t)
	return exec.CommandContext(t.Context(), "nsenter", append([]string{fmt.Sprintf("--net=/proc/%d/ns/net", c.node.PID()), program}, args...)...)
}

// SignKubeletBy has the kubelet serve a certificate of another authority until the test ends.
// metrics-server trusts only the cluster's, so it reads no usage meanwhile.
func (c *Cluster) SignKubeletBy(t testing.TB, authority *pki.Authority) {
	t.Helper()
	c.skipUnlessNative(t)
	cert, certErr := os.ReadFile(c.path("kubelet.crt"))
	key, keyErr := os.ReadFile(c.path("kubelet.key"))
	other, err := authority.Server(NodeIP, "node1")
	kit.Must(t, errors.Join(certErr, keyErr, err))
	t.Cleanup(func() { kit.Must(t, c.restartKubelet(pki.Pair{Cert: cert, Key: key})) })
	kit.Must(t, c.restartKubelet(other))
}

// restartKubelet exists because a running kubelet shows a new certificate only to those who call it by name.
func (c *Cluster) restartKubelet(serving pki.Pair) error {
	if err := serving.Write(c.path("kubelet")); err != nil {
		return err
	}
	node, err := net.Dial("unix", c.path(tunnel.RestartSocket))
	if err != nil {
		return err
	}
	defer node.Close()
	_, err = io.Copy(io.Discard, node)
	return err
}
