// Demo shows the real operator at work in the sandbox, on a small shop or on a usage trace.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/term"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/sandbox"
)

func main() {
	file := flag.String("trace", "", "play this usage trace (CSV, plain or gzip) in place of the shop")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, *file, term.IsTerminal(int(os.Stdout.Fd())))
	interrupted := ctx.Err() != nil
	stop()
	if err != nil && interrupted {
		err = errors.New("interrupted")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, file string, stayUp bool) (err error) {
	play := shop()
	if file != "" {
		if play, err = readTrace(file); err != nil {
			return err
		}
	}
	fmt.Printf(introduction, play.about)
	start := time.Now()
	options := sandbox.Defaults()
	for i := range options.Nodes {
		options.Nodes[i].Size = play.nodeSize(options.Nodes[i].Size)
		options.Nodes[i].Labels = map[string]string{"eks.amazonaws.com/nodegroup": "general"}
	}
	box, operator, err := sandbox.StartWithOperator(ctx, options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, box.Stop()) }()
	web, err := serveConsole(ctx, box, file == "")
	if err != nil {
		return err
	}
	defer web.server.Close()
	if err := deploy(ctx, box, play); err != nil {
		return err
	}
	fmt.Printf(invitation, time.Since(start).Round(time.Second), box.Kubeconfig, box.Binary, play.namespace, play.apps[0].name)
	web.printLink()

	w := newWatcher(box, operator, play)
	if err := w.follow(ctx, play.length, play.endsEarly); err != nil {
		return err
	}
	fixed := w.summarize()
	if file == "" {
		if err := w.showTheNodes(ctx); err != nil {
			return err
		}
		if err := w.showTheDiff(ctx); err != nil {
			return err
		}
		fmt.Println("\nThe namespace market-live has two generated weeks: one watched, and one sized.")
		if err := w.trimtab(ctx, "report", "-n", "market-live", "--since", "7d"); err != nil {
			return err
		}
	}
	if play.restores != "" {
		if err := w.showTheWayBack(ctx); err != nil {
			return err
		}
	}
	if stayUp {
		fmt.Println("\nThe sandbox stays up. Ctrl-C stops it and removes everything.")
		web.offerLinks()
		if err := w.follow(ctx, 1<<62, false); ctx.Err() == nil {
			return err
		}
		return nil
	}
	return kit.Expect(fixed > 0, "no workload was %s\n%s", play.verb, box.Describe(ctx, play.namespace))
}

const introduction = `Trimtab demo

  Real       etcd, the API server, the controller-manager, the scheduler and Trimtab's operator
  Simulated  the nodes, the pods and their usage: no container runs
  Workloads  %s
  Shortened  the demo's policy checks every second, ignores 2s after a start and shrinks after 5s of
             history, where the defaults are 60s, 5m and 24h

Starting the sandbox. Your own kubeconfig and clusters are not touched.
`

const invitation = `Ready after %[1]s. While it runs, try this in another terminal:

  export KUBECONFIG=%[2]s
  %[3]s status -n %[4]s
  %[3]s explain deploy/%[5]s -n %[4]s

`

func deploy(ctx context.Context, box *sandbox.Sandbox, play scene) error {
	objects := []client.Object{&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: play.namespace}}, kit.ShortPolicy(play.namespace)}
	start := time.Now()
	for _, a := range play.apps {
		a.script(box.Nodes, play.namespace, start)
		if objects = append(objects, a.deployment(play.namespace)); a.announced != "" {
			objects = append(objects, a.expectation(play.namespace, start))
		}
	}
	for _, object := range objects {
		if err := box.Client.Create(ctx, object); err != nil {
			return fmt.Errorf("creating %s: %w", object.GetName(), err)
		}
	}
	return nil
}
