// Package backtestcmd holds the commands that show, with nothing installed, what Trimtab would do.
package backtestcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"trimtab.dev/trimtab/internal/backtest/replay"
	"trimtab.dev/trimtab/internal/backtest/trace"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

const day = 24 * time.Hour

type replayCommand struct {
	env       *kit.Env
	format    *kit.Format
	sizing    sizingFlags
	source    sourceFlags
	autoscale autoscaleFlags
	nodes     nodeFlags
	skip      kit.Duration
	replicas  int
	decisions string
}

// NewReplay returns the replay command.
func NewReplay(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay [FILE]",
		Short: "Backtest the strategies on recorded usage",
		Long: `Run the operator's own decision code over recorded usage, and compare the strategies
with the declared sizes. The request at each sample is decided from earlier samples alone.

FILE is CSV, plain or gzip, or - for stdin. It has the columns
timestamp,workload,container,cpu_cores,memory_bytes and may have namespace, pod,
cpu_request_cores and memory_request_bytes. A series that declares no requests starts at
twice its first sample.

Resizes are instant here and usage never reacts, so a backtest says nothing of throttling.
Every raise is granted, unless --node puts the pods on nodes.`,
		Example: `  # Every strategy on a trace
  trimtab replay usage.csv.gz

  # The last two weeks of one namespace, as a page with charts
  trimtab replay --prometheus http://localhost:9090 -n shop -o html > replay.html

  # One strategy, and the requests that it had in force at each row
  trimtab replay usage.csv --pace responsive --decisions decisions.csv

  # Replicas and size together: the plain HPA against joint mode
  trimtab replay usage.csv --min-replicas 2 --max-replicas 10 --cpu-target 70

  # How many nodes of 16 cores and 64Gi each strategy needs
  trimtab replay usage.csv --node 16,64Gi

  # A policy, before it is applied
  trimtab replay usage.csv --policy policy.yaml`,
		Args:              kit.Args("[FILE]"),
		ValidArgsFunction: kit.FirstArg(kit.CompleteFiles),
	}
	c := &replayCommand{env: env, skip: kit.Duration(day)}
	c.format = outputFlag(cmd)
	c.sizing.add(cmd)
	c.autoscale.add(cmd)
	c.nodes.add(cmd)
	c.source.add(cmd, 14*day)
	cmd.Flags().Var(&c.skip, "skip", "How much of the start of each series is not scored")
	cmd.Flags().IntVar(&c.replicas, "replicas", 0, "Replicas of each workload (default: its pods, or 2 if no pod is named, and 3 with --node)")
	cmd.Flags().StringVar(&c.decisions, "decisions", "", "Write the first strategy's requests at each row to this CSV `file`")
	cmd.RunE = c.run
	return cmd
}

func outputFlag(cmd *cobra.Command) *kit.Format {
	return kit.OutputFlag(cmd, kit.FormatTable, kit.FormatWide, kit.FormatJSON, kit.FormatYAML, kit.FormatCSV, kit.FormatHTML)
}

func (c *replayCommand) check(args []string) error {
	switch {
	case len(args) == 0 && !c.source.given():
		return errors.New("name a trace FILE, or pass --prometheus URL")
	case len(args) > 0 && c.source.given():
		return errors.New("name a trace FILE or pass --prometheus, not both")
	case c.replicas < 0:
		return errors.New("--replicas is negative")
	case c.decisions == "-":
		return errors.New("--decisions needs a file name, since the report goes to stdout")
	case len(args) > 0 && sameFile(args[0], c.decisions):
		return fmt.Errorf("--decisions would overwrite the trace %s", args[0])
	}
	return cmp.Or(c.nodes.check(c.replicas), c.autoscale.check())
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

func (c *replayCommand) run(cmd *cobra.Command, args []string) error {
	if err := c.check(args); err != nil {
		return kit.UsageError(cmd, err)
	}
	if err := c.source.checkUnused(cmd); err != nil {
		return err
	}
	if c.source.namesService() {
		if err := c.source.search(cmd, c.env, c.env.NamespaceFlag()); err != nil {
			return err
		}
	}
	rules, err := c.sizing.rules(c.env)
	if err != nil {
		return err
	}
	b := &backtest{}
	for _, r := range rules {
		b.contenders = append(b.contenders, replay.Operator(r, c.replicas))
	}
	b.contenders = append(b.contenders, replay.Declared())
	if err := c.load(cmd.Context(), b, args); err != nil {
		return err
	}
	settle := time.Duration(c.skip)
	if !outlasts(b.trace, settle) {
		if cmd.Flags().Changed("skip") {
			return kit.Hint(fmt.Errorf("no series lasts the %s that --skip leaves out", reason.Span(settle)), "Pass a shorter --skip, or more history.")
		}
		b.warnings = append(b.warnings, "No series lasts a day, so every sample is scored, the warm-up too.")
		settle = 0
	}
	if c.nodes.given() {
		return c.playOnNodes(cmd.Context(), b, rules, settle)
	}
	if c.autoscale.given() {
		return c.playReplicas(cmd.Context(), b, rules, settle)
	}
	if err := c.play(cmd.Context(), b, settle); err != nil {
		return err
	}
	for _, warning := range b.warnings {
		c.env.Warnf("%s", warning)
	}
	return b.print(cmd.Context(), c.env, *c.format)
}

func (c *replayCommand) load(ctx context.Context, b *backtest, args []string) (err error) {
	switch {
	case c.source.given():
		return c.source.load(ctx, c.env, b)
	case args[0] == "-":
		b.source = "stdin"
		b.trace, err = trace.Read(c.env.In, b.source)
	default:
		b.source = args[0]
		b.trace, err = trace.ReadFile(b.source)
	}
	namespace := c.env.NamespaceFlag()
	if err != nil || namespace == "" || *c.source.all {
		return err
	}
	b.trace = trace.New(slices.DeleteFunc(b.trace.Series, func(s *trace.Series) bool { return s.Namespace != namespace }))
	if b.trace.Rows == 0 {
		return kit.Hint(fmt.Errorf("%s has no rows with the namespace %s", b.source, namespace), "Without -n, every row is replayed.")
	}
	return nil
}

func outlasts(t *trace.Trace, settle time.Duration) bool {
	for _, s := range t.Series {
		if s.Rows[len(s.Rows)-1].Time().Sub(s.Rows[0].Time()) >= settle {
			return true
		}
	}
	return false
}

func (c *replayCommand) play(ctx context.Context, b *backtest, settle time.Duration) error {
	var decisions *replay.Decisions
	if c.decisions != "" {
		decisions = replay.NewDecisions(b.trace)
	}
	if *c.format == kit.FormatHTML {
		for range b.contenders {
			b.timelines = append(b.timelines, replay.NewTimeline(b.trace))
		}
	}
	progress := newProgress(c.env, "Replaying", b.trace.Rows)
	outcomes, err := replay.Run(ctx, b.trace, b.contenders, replay.Options{
		Settle: settle, Progress: progress.add,
		Watch: func(contender, series int, rows []trace.Row, requests size.Amounts) {
			if decisions != nil && contender == 0 {
				decisions.Add(series, rows, requests)
			}
			if b.timelines != nil {
				b.timelines[contender].Add(series, rows, requests)
			}
		},
	})
	progress.end()
	if err != nil {
		return err
	}
	b.summary = replay.Summarize(b.source, b.trace, outcomes, settle)
	if decisions == nil {
		return nil
	}
	file, err := os.Create(c.decisions)
	if err == nil {
		err = errors.Join(decisions.WriteCSV(file), file.Close())
	}
	if err != nil {
		return fmt.Errorf("writing the decisions: %w", err)
	}
	return nil
}
