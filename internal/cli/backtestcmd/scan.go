package backtestcmd

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/spf13/cobra"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/backtest/scan"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/user/group"
)

// sampleEvery is how often metrics-server has a new reading, with its usual settings.
const sampleEvery = 15 * time.Second

type scanCommand struct {
	env       *kit.Env
	format    *kit.Format
	sizing    sizingFlags
	source    sourceFlags
	sampleFor kit.Duration
	prices    v1alpha1.Prices
	order     string
	files     fileFlags
	selector  *group.Selector
	groupBy   *group.By
}

// NewScan returns the scan command.
func NewScan(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "scan",
		Short: "Show sizes, savings and risks, with nothing installed",
		Long: `Show what each container declares, what Trimtab would give it, what that saves, and what
can harm it now. A scan only reads, and needs nothing installed in the cluster.

It finds the cluster's Prometheus, or takes the one in --prometheus, and learns from a week
of history, that of pods which are gone too. Where there is none, or with --sample-for, it
samples the metrics API, which shows the present and none of the peaks.

With -A it ends with the nodes that each pool needs, and what keeps the others.

With -f or --chart it shows the diff that gives your templates a size for the whole week, and
--write makes it: in plain manifests, Kustomize overlays, Helm values, and the inline values of
Flux and Argo CD. The history then comes from Prometheus, or from Trimtab's operator. It exits
with 2 if --fail-over is passed, and with 3 if something could not be read or written.`,
		Example: `  # A first look at every namespace
  trimtab scan -A

  # From a Prometheus that is not found, after 'kubectl -n monitoring port-forward svc/prometheus 9090'
  trimtab scan -A --prometheus http://localhost:9090

  # As a page with charts, and with savings in money
  trimtab scan -n shop --prometheus http://localhost:9090 --core-price 23 --gib-price 3 -o html > scan.html

  # Cost now and after, for each team
  trimtab scan -A --core-price 23 --gib-price 3 --group-by label:team -o csv

  # Put sizes into manifests and overlays, or into a chart's values
  trimtab scan -A -f k8s/ --write
  trimtab scan -n shop --chart ./shop --values prod.yaml --write

  # As a check in CI
  helm template shop . | trimtab scan -n shop -f - -o markdown --fail-over 2x`,
		Args: kit.Args(),
	}
	c := &scanCommand{env: env, sampleFor: kit.Duration(sampleEvery), order: "name"}
	c.format = kit.OutputFlag(cmd, kit.FormatTable, kit.FormatWide, kit.FormatJSON, kit.FormatYAML, kit.FormatCSV, kit.FormatHTML, formatMarkdown)
	c.selector, c.groupBy = kit.GroupFlags(cmd)
	c.files.add(cmd)
	c.sizing.add(cmd)
	c.source.add(cmd, 7*day)
	c.source.tieToCluster(cmd)
	kit.ChoiceFlag(cmd, &c.order, "sort-by", "", "Order by name, or by savings", "name", "cpu", "memory")
	cmd.Flags().Var(&c.sampleFor, "sample-for", "How long to sample the metrics API; 0 takes one reading")
	cmd.Flags().StringVar(&c.prices.CoreMonth, "core-price", "", "The `price` of one CPU core for a month")
	cmd.Flags().StringVar(&c.prices.GiBMonth, "gib-price", "", "The `price` of one GiB of memory for a month")
	cmd.Flags().StringVar(&c.prices.Currency, "currency", "USD", "The currency of the prices")
	cmd.RunE = c.run
	return cmd
}

var price = regexp.MustCompile(`^[0-9]{1,9}(\.[0-9]+)?$`)

func (c *scanCommand) run(cmd *cobra.Command, _ []string) error {
	if core, gib := c.prices.CoreMonth, c.prices.GiBMonth; core+gib != "" && (!price.MatchString(core) || !price.MatchString(gib)) {
		return kit.UsageError(cmd, errors.New("--core-price and --gib-price go together, as numbers such as 23.5"))
	}
	if err := c.files.check(cmd); err != nil {
		return kit.UsageError(cmd, err)
	}
	if err := c.env.CheckNamespace(cmd.Context(), c.env.Scope(*c.source.all)); err != nil {
		return err
	} else if c.files.given() {
		return c.propose(cmd)
	}
	if err := c.source.find(cmd, c.env); err != nil {
		return err
	}
	scanner, err := c.open(cmd.Context())
	if err != nil {
		return err
	}
	gather := c.sample
	if c.source.given() {
		gather = c.learn
	}
	result, err := gather(cmd.Context(), scanner)
	if err != nil {
		return err
	}
	if len(result.Workloads) == 0 && c.selector.Given() {
		return c.selector.NoMatch()
	}
	for _, warning := range result.Warnings {
		c.env.Warnf("%s", warning)
	}
	return c.print(result)
}

func (c *scanCommand) open(ctx context.Context) (*scan.Scanner, error) {
	rules, err := c.sizing.rules(c.env)
	if err != nil {
		return nil, err
	}
	options := scan.Options{Namespace: c.env.Scope(*c.source.all), Rules: rules[0], Now: c.env.Now, Selector: *c.selector, GroupBy: *c.groupBy}
	config, err := c.env.RESTConfig()
	if err != nil {
		return nil, err
	}
	if options.Meter, err = observe.NewMeter(config); err != nil {
		return nil, err
	}
	if options.Client, err = c.env.Client(); err != nil {
		return nil, err
	}
	return scan.New(ctx, options)
}

func (c *scanCommand) learn(ctx context.Context, scanner *scan.Scanner) (*scan.Result, error) {
	client, window, err := c.source.connect(c.env)
	if err != nil {
		return nil, err
	}
	progress := newProgress(c.env, "Reading Prometheus", scanner.Namespaces())
	err = scanner.Learn(ctx, client, window, func() { progress.add(1) })
	progress.end()
	if err != nil {
		return nil, err
	}
	result, err := scanner.Result(ctx, client.String(), &c.prices)
	if err != nil {
		return nil, err
	}
	if len(result.Workloads) > 0 && !result.Measured() {
		return nil, c.source.noUsage(client, scanner.Namespace)
	}
	if seen := time.Duration(result.HistorySeconds) * time.Second; result.Measured() && seen < 6*day {
		result.Warnings = append(result.Warnings, fmt.Sprintf("There is only %s of history, so weekly peaks may be missing.", reason.Span(seen)))
	}
	return result, nil
}

func (c *scanCommand) sample(ctx context.Context, scanner *scan.Scanner) (*scan.Result, error) {
	length := time.Duration(c.sampleFor)
	waits := int((length + sampleEvery - 1) / sampleEvery)
	progress := newProgress(c.env, "Sampling the metrics API", waits+1)
	defer progress.end()
	for reading := 0; reading <= waits && scanner.Namespaces() > 0; reading++ {
		if reading > 0 {
			select {
			case <-time.After(length / time.Duration(waits)):
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		}
		if err := scanner.Sample(ctx); err != nil {
			return nil, kit.Hint(err, "A scan needs metrics-server and the right to list pods.metrics.k8s.io, or else --prometheus URL.")
		}
		progress.add(1)
	}
	result, err := scanner.Result(ctx, "the metrics API", &c.prices)
	if err != nil {
		return nil, err
	}
	basis := "one reading"
	if length > 0 {
		basis = fmt.Sprintf("%s of readings", reason.Span(length))
	}
	if len(result.Workloads) > 0 {
		result.Warnings = append(result.Warnings, fmt.Sprintf("This rests on %s, which proves little: start-ups and daily and weekly peaks are missing, "+
			"so real savings are smaller. Do not copy these sizes. With --prometheus URL a scan uses a week of history.", basis))
	}
	return result, nil
}
