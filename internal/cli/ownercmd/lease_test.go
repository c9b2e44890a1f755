package ownercmd

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/cli/kit/kittest"
	"trimtab.dev/trimtab/internal/user/change"
)

func TestTheLeaseIsRenewedWhileTheCommandRunsAndReleasedAfterIt(t *testing.T) {
	stdin, endCommand, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer stdin.Close()
	var written []time.Time
	failed := false
	c := interceptor.NewClient(kittest.Cluster(t, kittest.Shop), interceptor.Funcs{
		Patch: func(ctx context.Context, c client.WithWatch, object client.Object, patch client.Patch, opts ...client.PatchOption) error {
			if len(written) == 1 && !failed {
				failed = true
				return errors.New("the API server is restarting")
			}
			if until := object.(*v1alpha1.Sizing).Spec.PausedUntil; until != nil {
				if written = append(written, until.Time); len(written) == 3 {
					_ = endCommand.Close()
				}
			}
			return c.Patch(ctx, object, patch, opts...)
		},
	})
	env, now := kit.NewEnv(stdin, io.Discard, io.Discard), kittest.Now
	env.Now = func() time.Time { now = now.Add(leaseRenewal); return now }
	target := change.Target{Namespace: "shop", Workload: v1alpha1.WorkloadReference{APIVersion: "apps/v1", Kind: "Deployment", Name: "api"}}
	run := leasedRun{env: env, lease: &change.Lease{Client: c, Target: target, Length: leaseLength}, renewEvery: time.Millisecond}

	if err := run.run(t.Context(), []string{"sh", "-c", "cat; exit 7"}); !errors.Is(err, kit.ExitError(7)) {
		t.Errorf("got %v, want the command's exit code", err)
	}
	if first := kittest.Now.Add(leaseRenewal + leaseLength); !written[0].Equal(first) || !written[2].After(written[1]) {
		t.Errorf("the pauses were %v, want rising ones from %v", written, first)
	}
	var sizing v1alpha1.Sizing
	if err := c.Get(t.Context(), target.Key(), &sizing); err != nil || sizing.Spec.PausedUntil != nil {
		t.Errorf("afterwards the pause is %v (%v)", sizing.Spec.PausedUntil, err)
	}
}

func TestACommandThatDoesNotExistPausesNothing(t *testing.T) {
	c := kittest.Cluster(t, kittest.Shop)
	if result := (kittest.Command{New: NewPause, Client: c}).Run(t, "pause", "-n", "shop", "api", "--", "no-such-program"); !strings.Contains(result.Stderr, "not found") {
		t.Errorf("got:\n%s", result)
	}
	if result := (kittest.Command{New: NewResume, Client: c}).Run(t, "resume", "-n", "shop", "api"); !strings.Contains(result.Stdout, "Nothing to resume") {
		t.Errorf("got:\n%s", result)
	}
}
