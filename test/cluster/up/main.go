// Up keeps a cluster with a real kubelet running until Ctrl-C, for trying things by hand.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"trimtab.dev/trimtab/test/cluster"
)

func main() {
	prepare := flag.Bool("prepare", false, "only fetch and build what a cluster needs, if this host can run one")
	flag.Parse()
	if err := run(*prepare); err != nil {
		fmt.Fprintln(os.Stderr, err)
		if !*prepare || !errors.Is(err, cluster.ErrUnsupported) {
			os.Exit(1)
		}
	}
}

func run(prepare bool) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if prepare {
		return cluster.Prepare(ctx)
	}
	c, err := cluster.Start(ctx)
	if err != nil {
		return err
	}
	fmt.Printf("export KUBECONFIG=%s\n", c.Kubeconfig)
	fmt.Fprintf(os.Stderr, "The test workload's image is %s, and the logs are in %s. Ctrl-C, or kill %d, removes the cluster.\n", c.LoadImage, c.Dir, os.Getpid())
	<-ctx.Done()
	return c.Stop()
}
