package backtestcmd

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/cluster/prometheus"
)

const (
	shortestStep = 15 * time.Second
	longestStep  = time.Hour
	longestSince = 366 * day
)

// sourceFlags choose what to read from Prometheus.
type sourceFlags struct {
	config      prometheus.Config
	since, step kit.Duration
	all         *bool
	// found is the store that was found among the cluster's Services.
	found *prometheus.Client
	// otherCluster is nil for a command that asks no cluster, and so takes the history of any.
	otherCluster *bool
}

func (f *sourceFlags) add(cmd *cobra.Command, since time.Duration) {
	f.since, f.step, f.all = kit.Duration(since), kit.Duration(prometheus.DefaultStep), kit.AllNamespacesFlag(cmd)
	f.config.AddFlags(cmd.Flags())
	cmd.Flags().Lookup("prometheus").Usage += ", or its Service as service/NAMESPACE/NAME"
	cmd.Flags().Var(&f.since, "since", "How much history to read from Prometheus")
	cmd.Flags().Var(&f.step, "step", "The time between two readings from Prometheus")
}

// tieToCluster has the command refuse the history of another cluster, unless the user asks for that.
func (f *sourceFlags) tieToCluster(cmd *cobra.Command) {
	f.otherCluster = cmd.Flags().Bool("prometheus-other-cluster", false, "Use the history even if it is of another cluster, as when workloads move to a new one")
}

func (f *sourceFlags) tied() bool { return f.otherCluster != nil && !*f.otherCluster }

func (f *sourceFlags) given() bool { return f.config.URL != "" || f.found != nil }

// checkUnused refuses flags that would silently do nothing.
func (f *sourceFlags) checkUnused(cmd *cobra.Command) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if !f.given() && (flag.Name == "since" || flag.Name == "step" || strings.HasPrefix(flag.Name, "prometheus")) {
			err = kit.UsageError(cmd, fmt.Errorf("--%s needs the URL of a Prometheus, in --prometheus", flag.Name))
		}
	})
	return err
}

func (f *sourceFlags) window(env *kit.Env) (prometheus.Window, error) {
	window := prometheus.Last(time.Duration(f.since), time.Duration(f.step), env.Now())
	switch {
	case window.Step < shortestStep || window.Step > longestStep || window.Step%time.Second != 0:
		return window, errors.New("--step must be whole seconds, from 15s to 1h")
	case window.Length < window.Step || window.Length > longestSince:
		return window, errors.New("--since must be at least one --step, and at most a year")
	}
	return window, nil
}

func (f *sourceFlags) connect(env *kit.Env) (*prometheus.Client, prometheus.Window, error) {
	window, err := f.window(env)
	if err != nil || f.found != nil {
		return f.found, window, err
	}
	client, err := prometheus.New(f.config)
	if err != nil || !f.tied() {
		return client, window, err
	}
	cluster, err := env.Client()
	client.TieTo(cluster)
	return client, window, err
}

// load reads the namespace of -n, or else every namespace: no cluster is asked, so none has a current one.
func (f *sourceFlags) load(ctx context.Context, env *kit.Env, b *backtest) error {
	client, window, err := f.connect(env)
	if err != nil {
		return err
	}
	namespaces := []string{env.NamespaceFlag()}
	if *f.all || env.NamespaceFlag() == "" {
		if namespaces, err = client.Namespaces(ctx, window); err != nil {
			return err
		}
	}
	progress := newProgress(env, "Reading Prometheus", len(namespaces))
	defer progress.end()
	var series []*trace.Series
	for _, namespace := range namespaces {
		usage, err := client.Usage(ctx, prometheus.Query{Window: window, Namespace: namespace, Requests: true})
		if err != nil {
			return err
		}
		series = append(series, usage.Series(usage.WorkloadNames())...)
		progress.add(1)
	}
	if len(series) == 0 {
		return f.noUsage(client, env.NamespaceFlag())
	}
	b.source, b.trace = client.String(), trace.New(series)
	return nil
}

func (f *sourceFlags) noUsage(client *prometheus.Client, namespace string) error {
	scope := "any namespace"
	if namespace != "" && !*f.all {
		scope = "the namespace " + namespace
	}
	return kit.Hint(fmt.Errorf("%s has no usage for %s in the last %s", client, scope, &f.since),
		"It needs %s and %s with the labels namespace, pod and container. Check --prometheus-tenant and --prometheus-label too.",
		prometheus.CPUMetric, prometheus.MemoryMetric)
}
