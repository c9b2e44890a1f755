// Package integration tests the real binary against a real control plane with simulated nodes.
//
// All tests share one sandbox and one operator. A test that keeps to its own namespace calls t.Parallel.
// One that stops the operator or changes Settings does not, and so runs alone.
package integration

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/sandbox"
	"trimtab.dev/trimtab/test/simnode"
)

var (
	bed      *sandbox.Sandbox
	operator *sandbox.Operator
)

func TestMain(m *testing.M) {
	kit.Parallel(32)
	var err error
	if bed, operator, err = sandbox.StartWithOperator(context.Background(), sandbox.Defaults()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	code := m.Run()
	if err := checkOperator(code != 0); err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	if kit.Keep() {
		fmt.Fprintf(os.Stderr, "export KUBECONFIG=%s\nThe logs are in %s. Ctrl-C, or kill %d, stops the sandbox.\n", bed.Kubeconfig, bed.Dir, os.Getpid())
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		<-ctx.Done()
		stop()
	}
	if err := bed.Stop(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

// checkOperator fails the run if the operator crashed, panicked, or lacked a right in its chart.
// After a failure it saves the operator's log.
func checkOperator(failed bool) error {
	log, err := os.ReadFile(operator.Log)
	if err != nil {
		return err
	}
	err = errors.Join(operator.Err(), kit.CheckOperatorLog(log))
	if failed || err != nil {
		saved := bed.Dir + "-operator.log"
		if os.WriteFile(saved, log, 0o600) == nil {
			fmt.Fprintln(os.Stderr, "The operator's log is in", saved)
		}
	}
	return err
}

// stopOperator stops the operator until startOperator or the end of the test, which must not be parallel.
func stopOperator(t *testing.T) {
	t.Helper()
	t.Setenv("TRIMTAB_TEST_RUNS_ALONE", "true") // panics in a parallel test
	operator.Stop()
	t.Cleanup(func() { startOperator(t) })
}

func startOperator(t *testing.T) {
	t.Helper()
	kit.Must(t, operator.Start(context.WithoutCancel(t.Context())))
}

// privateNode adds a node for the length of the test. Only workloads built with OnNode run there.
func privateNode(t *testing.T, cpu, memory string) string {
	t.Helper()
	name := kit.Name(t)
	kit.Must(t, bed.Nodes.AddNode(t.Context(), simnode.Node{
		Name: name, Size: simnode.Use(cpu, memory),
		Taints: []corev1.Taint{{Key: "sim.trimtab.dev/private", Effect: corev1.TaintEffectNoSchedule}},
	}))
	t.Cleanup(func() { kit.Must(t, bed.Nodes.RemoveNode(context.WithoutCancel(t.Context()), name)) })
	return name
}
