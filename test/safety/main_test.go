// Package safety holds the real binary to the promises in docs/safety.md, on a real control plane with simulated nodes.
//
// All tests share one sandbox and one operator, and each keeps to its own namespace.
package safety

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"testing"

	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/sandbox"
	"trimtab.dev/trimtab/test/simnode"
)

var bed *sandbox.Sandbox

const vpaKind = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: verticalpodautoscalers.autoscaling.k8s.io, annotations: {api-approved.kubernetes.io: "unapproved, for tests"}}
spec:
  group: autoscaling.k8s.io
  scope: Namespaced
  names: {kind: VerticalPodAutoscaler, plural: verticalpodautoscalers}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
`

func TestMain(m *testing.M) {
	kit.Parallel(32)
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(m *testing.M) error {
	options := sandbox.Defaults()
	for i := range options.Nodes {
		options.Nodes[i].Size = simnode.Use("256", "1Ti") // Many of these pods must never shrink.
	}
	options.Prepare = func(ctx context.Context, s *sandbox.Sandbox) error {
		objects, err := kit.Decode([]byte(vpaKind))
		return errors.Join(err, s.ApplyObjects(ctx, objects...))
	}
	started, operator, err := sandbox.StartWithOperator(context.Background(), options)
	if err != nil {
		return err
	}
	if bed = started; m.Run() != 0 {
		err = errors.New("tests failed")
	}
	return errors.Join(err, finish(operator, err != nil))
}

// finish stops the sandbox. It fails if the operator crashed, panicked, or lacked a right in
// its chart. After any failure it saves the operator's log, and under TRIMTAB_KEEP it first waits for a signal.
func finish(operator *sandbox.Operator, failed bool) error {
	log, err := os.ReadFile(operator.Log)
	err = errors.Join(err, operator.Err(), kit.CheckOperatorLog(log))
	if saved := bed.Dir + "-operator.log"; (failed || err != nil) && os.WriteFile(saved, log, 0o600) == nil {
		fmt.Fprintln(os.Stderr, "The operator's log is in", saved)
	}
	if kit.Keep() {
		fmt.Fprintf(os.Stderr, "export KUBECONFIG=%s\nThe logs are in %s. Ctrl-C, or kill %d, stops the sandbox.\n", bed.Kubeconfig, bed.Dir, os.Getpid())
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		<-ctx.Done()
		stop()
	}
	return errors.Join(err, bed.Stop())
}
