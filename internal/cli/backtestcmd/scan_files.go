package backtestcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"trimtab.dev/trimtab/internal/backtest/scan"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/manifest"
	"trimtab.dev/trimtab/internal/rewrite"
	"trimtab.dev/trimtab/internal/user/proposal"
)

// A script tells these from a failure, which is 1.
const (
	exitOverFactor kit.ExitError = 2
	exitNotWritten kit.ExitError = 3
)

// templateSince is a day more than the week that a lower size needs, to make up for gaps.
const templateSince = 8 * day

// fileFlags choose the files to put sizes into.
type fileFlags struct {
	paths, values, mappings []string
	chart, release          string
	write                   bool
	failOver                factor
}

// factor is written as 2x.
type factor float64

func (*factor) Type() string { return "factor" }

func (f *factor) String() string {
	if *f == 0 {
		return ""
	}
	return strconv.FormatFloat(float64(*f), 'f', -1, 64) + "x"
}

func (f *factor) Set(text string) error {
	value, err := strconv.ParseFloat(strings.TrimSuffix(strings.ToLower(text), "x"), 64)
	if err != nil || !(value >= 1 && value <= 1000) {
		return errors.New("write a factor from 1x to 1000x, such as 2x or 1.5x")
	}
	*f = factor(value)
	return nil
}

func (f *fileFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.paths, "filename", "f", nil, "Show the changes to this `file` or folder of manifests, or - for stdin; can be repeated")
	flags.StringVar(&f.chart, "chart", "", "Show the changes to the values of this Helm `chart`: a folder, an archive or REPO/NAME")
	flags.StringArrayVar(&f.values, "values", nil, "A `file` of the chart's values; can be repeated, and the last one is edited")
	flags.StringVar(&f.release, "release", "", "The `name` of the chart's release, where the cluster's labels do not tell")
	flags.StringArrayVar(&f.mappings, "map", nil, "Say which value holds a container's resources, as `WORKLOAD/CONTAINER=PATH`; can be repeated")
	flags.BoolVar(&f.write, "write", false, "Make the changes in the files")
	flags.Var(&f.failOver, "fail-over", "Exit with 2 if a request in the files is too high or too low by more than this factor, such as 2x")
}

func (f *fileFlags) given() bool { return len(f.paths) > 0 || f.chart != "" }

func (f *fileFlags) check(cmd *cobra.Command) error {
	for _, name := range []string{"values", "release", "map", "write", "fail-over"} {
		if cmd.Flags().Changed(name) && !f.given() {
			return fmt.Errorf("--%s needs files, in -f or --chart", name)
		}
	}
	for _, name := range []string{"sample-for", "sort-by"} {
		if cmd.Flags().Changed(name) && f.given() {
			return fmt.Errorf("--%s does not go with -f or --chart", name)
		}
	}
	switch {
	case len(f.paths) > 0 && (len(f.values) > 0 || f.release != ""):
		return errors.New("--values and --release go with --chart alone; with -f, each HelmRelease or Application has its own")
	case f.write && slices.Contains(f.paths, manifest.Stdin):
		return errors.New("--write cannot change stdin; name the files with -f, or the chart with --chart")
	}
	return nil
}

func (c *scanCommand) openFiles(ctx context.Context, running []*scan.Running) (*rewrite.Tree, error) {
	f := &c.files
	options := rewrite.Options{
		Paths: f.paths, Stdin: c.env.In, Chart: f.chart, Values: f.values, Namespace: c.env.Namespace(), OnlyNamespace: !*c.source.all,
		Release: func(chart string) string {
			return cmp.Or(f.release, releaseOf(running, c.env.Scope(*c.source.all), chart), chart)
		},
	}
	for _, text := range f.mappings {
		m, err := rewrite.ParseMapping(text)
		if err != nil {
			return nil, fmt.Errorf("--map: %w", err)
		}
		options.Map = append(options.Map, m)
	}
	return rewrite.Open(ctx, options)
}

// releaseOf finds a chart's one release in a namespace, or in all for "", by the labels that `helm create` gives, or returns "".
func releaseOf(running []*scan.Running, namespace, chart string) (release string) {
	for _, r := range running {
		version, isChart := strings.CutPrefix(cmp.Or(r.Labels["helm.sh/chart"], r.Labels["chart"]), chart+"-")
		own := cmp.Or(r.Labels["app.kubernetes.io/instance"], r.Labels["release"])
		if (namespace != "" && r.Namespace != namespace) || !isChart || own == "" || strings.IndexAny(strings.TrimPrefix(version, "v"), "0123456789") != 0 {
			continue
		}
		if release != "" && release != own {
			return ""
		}
		release = own
	}
	return release
}

// propose is a scan with -f or --chart.
func (c *scanCommand) propose(cmd *cobra.Command) error {
	ctx := cmd.Context()
	scanner, err := c.open(ctx)
	if err == nil {
		err = scanner.SeesAutoscalers()
	}
	if err != nil {
		return err
	}
	running, warnings, err := scanner.Running(ctx, c.sizing == sizingFlags{})
	if err != nil {
		return err
	}
	tree, err := c.openFiles(ctx, running)
	if err != nil {
		return err
	}
	defer tree.Close()
	matches := proposal.Match(tree, running, scanner.Namespace, c.selector)
	source, err := c.findHistory(cmd, running, matches)
	if err != nil {
		return err
	}
	if prices := scanner.Prices(ctx); prices != nil && c.prices.CoreMonth == "" {
		c.prices = *prices
	}
	p, err := matches.Propose(ctx, *c.groupBy, &c.prices)
	if err != nil {
		return err
	}
	if len(p.NotRunning) == len(tree.Workloads) && len(p.Problems) == 0 {
		return c.nothingMatches(p)
	} else if len(p.Workloads) == 0 && len(p.Problems) == 0 {
		return kit.Hint(c.selector.NoMatch(), "Only the workloads of the files count, with the labels that they have in the cluster.")
	}
	p.Source, p.Warnings = source, append(warnings, p.Warnings...)
	if c.files.write {
		if err := p.Write(ctx); err != nil {
			return err
		}
	}
	if err := c.printProposal(p); err != nil {
		return err
	}
	return c.judge(p)
}

// findHistory asks Prometheus if one is named, or if the operator lacks a week. It returns where the history came from.
func (c *scanCommand) findHistory(cmd *cobra.Command, running []*scan.Running, matches *proposal.Matches) (string, error) {
	const operator = "the operator"
	fromOperator, week := matches.Measured()
	if len(matches.Running) == 0 || (week && !c.source.given() && c.source.checkUnused(cmd) == nil) {
		return operator, nil
	}
	if !cmd.Flags().Changed("since") {
		c.source.since = kit.Duration(templateSince)
	}
	if err := c.source.find(cmd, c.env); err != nil {
		return "", err
	}
	if !c.source.given() && fromOperator {
		return operator, nil
	} else if !c.source.given() {
		return "", kit.Hint(errors.New("a template's size needs a history of usage, and neither a usable Prometheus nor Trimtab's operator has one"),
			"Pass --prometheus URL, or let Trimtab collect it: 'trimtab install --set webhook.enabled=false' only recommends.")
	}
	client, window, err := c.source.connect(c.env)
	if err != nil {
		return "", err
	}
	namespaces := map[string]bool{}
	for _, r := range matches.Running {
		namespaces[r.Namespace] = true
	}
	progress := newProgress(c.env, "Reading Prometheus", len(namespaces))
	defer progress.end()
	if err := scan.Backfill(cmd.Context(), client, window, running, matches.Running, func() { progress.add(1) }); err != nil {
		return "", err
	}
	if measured, _ := matches.Measured(); !measured {
		return "", c.source.noUsage(client, c.env.Namespace())
	} else if fromOperator {
		return client.String() + " and " + operator, nil
	}
	return client.String(), nil
}

// nothingMatches keeps a check in CI from passing on a wrong namespace or release.
func (c *scanCommand) nothingMatches(p *proposal.Proposal) error {
	if len(p.NotRunning) == 0 {
		return errors.New("the files hold no workload")
	}
	where := "in namespace " + c.env.Namespace()
	if *c.source.all {
		where = "in this cluster"
	}
	return kit.Hint(fmt.Errorf("none of the files' workloads runs %s: %s", where, proposal.SomeOf(p.NotRunning)),
		"Check -n and --context. Names must be as they are deployed: give a chart its release's name, with --release or to 'helm template'.")
}

// judge gives the exit code.
func (c *scanCommand) judge(p *proposal.Proposal) (code error) {
	untouched := slices.ContainsFunc(p.Problems, func(problem rewrite.Problem) bool { return problem.Untouched })
	if len(p.Workloads) == 0 && len(p.Problems) > 0 && !untouched {
		return errors.New("no workload of the files could be looked at")
	}
	// A check must not pass on a release that it has not seen.
	if untouched || slices.ContainsFunc(p.Problems, func(problem rewrite.Problem) bool {
		return c.files.write || (problem.Unrendered && c.files.failOver != 0)
	}) {
		code = exitNotWritten
	}
	if over := c.overFactor(p); len(over) > 0 {
		c.env.Progressf("Error: %s off by more than %s:\n  %s", map[bool]string{true: "1 size is", false: fmt.Sprintf("%d sizes are", len(over))}[len(over) == 1],
			&c.files.failOver, strings.Join(over, "\n  "))
		return exitOverFactor
	}
	return code
}

// overFactor lists what fails --fail-over. A limit at which the container is killed fails it whatever the factor.
func (c *scanCommand) overFactor(p *proposal.Proposal) (over []string) {
	for _, l := range changesOf(p, false) {
		for _, r := range size.Resources {
			if part := l.Of(r); c.files.failOver != 0 && (part.OffBy() > float64(c.files.failOver) || (l.Rescued && r == size.Memory)) {
				before := r.PairText(part.Before).String()
				if part.Before == (size.Pair{}) {
					before = "not set"
				}
				over = append(over, fmt.Sprintf("%s: the %s of container %s in %s is %s, and should be %s", l.Place, r, l.Name, l.Workload.Workload, before, r.PairText(part.After)))
			}
		}
	}
	return over
}
