//go:build e2e

// Package e2e tests Trimtab, installed as a pod, on a real kubelet with the real metrics-server.
//
// All tests share one or two small nodes, so they request as little CPU as they can. A test that keeps to its
// own namespace calls t.Parallel. One that stops the operator does not, and so runs alone.
package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/cluster"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/programs"
)

const operatorNamespace = "trimtab-system"

var bed *cluster.Cluster

func TestMain(m *testing.M) {
	atOnce := 32
	if cluster.Emulated() {
		// A kubelet that starts too many pods at once misses metrics-server's deadline.
		atOnce = 6
		kit.Patience, slowStory, kit.PollInterval = 2*kit.Patience, 2*slowStory, time.Second
	}
	kit.Parallel(atOnce)
	ctx, start := context.Background(), time.Now()
	var err error
	if bed, err = cluster.Start(ctx); errors.Is(err, cluster.ErrUnsupported) {
		fmt.Printf("SKIP: %v. Run make e2e as root on Linux, or set %s to test another cluster.\n", err, cluster.KubeconfigVariable)
		return
	}
	if err == nil {
		fmt.Printf("The cluster was ready after %s.\n", time.Since(start).Round(time.Second))
		err = errors.Join(installAndTest(ctx, m), bed.Stop())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func installAndTest(ctx context.Context, m *testing.M) (err error) {
	if err := bed.Client.Get(ctx, client.ObjectKey{Name: "sizings.trimtab.dev"}, &apiextensionsv1.CustomResourceDefinition{}); !apierrors.IsNotFound(err) {
		return errors.Join(errors.New("the tests install and uninstall Trimtab, so they need a cluster without it"), err)
	}
	if bed.Binary, err = programs.Trimtab(ctx); err != nil {
		return err
	}
	image, err := bed.AddImage(ctx, "trimtab", bed.Binary+":/trimtab")
	if err != nil {
		return err
	}
	if err = install(ctx, image); err != nil {
		err = fmt.Errorf("%w\n%s", err, bed.Describe(ctx, operatorNamespace))
	} else if m.Run() != 0 {
		err = errors.New("tests failed")
	}
	err = errors.Join(err, checkOperator(ctx, err != nil))
	if kit.Keep() {
		fmt.Fprintf(os.Stderr, "export KUBECONFIG=%s\nThe logs are in %s. Ctrl-C, or kill %d, cleans up.\n", bed.Kubeconfig, bed.Dir, os.Getpid())
		waiting, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		<-waiting.Done()
		stop()
	}
	return errors.Join(err, trimtab(ctx, "uninstall", "--yes"))
}

func install(ctx context.Context, image string) error {
	return trimtab(ctx, "install", "--image", image)
}

func trimtab(ctx context.Context, args ...string) error {
	if out, err := bed.Command(ctx, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("trimtab %s: %w\n%s", args[0], err, out)
	}
	return nil
}

// checkOperator fails the run if the operator restarted, panicked, or lacked a right in its chart.
// After a failure it saves the operator's log.
func checkOperator(ctx context.Context, failed bool) error {
	var pods corev1.PodList
	err := bed.Client.List(ctx, &pods, client.InNamespace(operatorNamespace))
	for _, pod := range pods.Items {
		log, logErr := bed.Clientset.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{}).DoRaw(ctx)
		err = errors.Join(err, logErr, kit.NeverRestarted(&pod), kit.CheckOperatorLog(log))
		if saved := bed.Dir + "-" + pod.Name + ".log"; (failed || err != nil) && os.WriteFile(saved, log, 0o600) == nil {
			fmt.Fprintln(os.Stderr, "The operator's log is in", saved)
		}
	}
	return err
}

// shortWaits suits kit.ShortPolicy to a metrics-server that samples every 10 s.
func shortWaits(spec *v1alpha1.SizingPolicySpec) {
	seconds := func(n int) *v1alpha1.Duration { return v1alpha1.NewDuration(time.Duration(n) * time.Second) }
	spec.Strategy.Adaptive.WarmUp = seconds(20)
	spec.Timing = v1alpha1.Timing{
		Interval: seconds(3), StartupGrace: seconds(10), ShortRun: seconds(5), StaleAfter: seconds(60),
		SaturationAge: seconds(10), SaturationHold: seconds(15), UndoWindow: seconds(20),
	}
}
