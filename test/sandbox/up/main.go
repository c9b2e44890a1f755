// Up keeps a sandbox running until Ctrl-C, for trying things by hand.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"trimtab.dev/trimtab/test/sandbox"
)

func main() {
	bare := flag.Bool("bare", false, "install nothing")
	flag.Parse()
	if err := run(*bare); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(bare bool) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var box *sandbox.Sandbox
	if bare {
		box, err = sandbox.Start(ctx, sandbox.Defaults())
	} else {
		box, _, err = sandbox.StartWithOperator(ctx, sandbox.Defaults())
	}
	if err != nil {
		return err
	}
	fmt.Printf("export KUBECONFIG=%s\n", box.Kubeconfig)
	fmt.Fprintf(os.Stderr, "The logs are in %s. Ctrl-C, or kill %d, stops the sandbox.\n", box.Dir, os.Getpid())
	<-ctx.Done()
	return box.Stop()
}
