package kit

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
)

// Result is the outcome of a command.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Command prepares trimtab to run against the cluster.
func (c *Cluster) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.Binary, args...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+c.Kubeconfig, "KUBECACHEDIR="+filepath.Join(filepath.Dir(c.Binary), ".kube-cache"))
	return cmd
}

// Run runs trimtab against the cluster, whatever its exit code.
func (c *Cluster) Run(t testing.TB, args ...string) Result {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := c.Command(t.Context(), args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err, exit := cmd.Run(), new(exec.ExitError); err != nil && !errors.As(err, &exit) {
		t.Fatalf("trimtab %s: %v", strings.Join(args, " "), err)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

// CLI runs trimtab against the cluster, requires success, and returns its standard output.
func (c *Cluster) CLI(t testing.TB, args ...string) string {
	t.Helper()
	result := c.Run(t, args...)
	if result.Code != 0 {
		t.Fatalf("trimtab %s: exit code %d\n%s%s", strings.Join(args, " "), result.Code, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

// As returns the cluster as another user sees it, with only the rights that RBAC gives that user.
func (c *Cluster) As(t testing.TB, user string, groups ...string) *Cluster {
	t.Helper()
	file, err := clientcmd.LoadFromFile(c.Kubeconfig)
	Must(t, err)
	Must(t, clientcmd.ResolveLocalPaths(file))
	for _, auth := range file.AuthInfos {
		auth.Impersonate, auth.ImpersonateGroups = user, groups
	}
	path := filepath.Join(t.TempDir(), "kubeconfig")
	Must(t, clientcmd.WriteToFile(*file, path))
	other, err := Connect(path)
	Must(t, err)
	other.Binary = c.Binary
	return other
}
