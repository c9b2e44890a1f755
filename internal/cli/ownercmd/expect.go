package ownercmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/change"
	"trimtab.dev/trimtab/internal/user/summary"
)

// NewExpect returns the expect command.
func NewExpect(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "expect [WORKLOAD]",
		Short: "Announce a time of high load, so that pods are ready for it",
		Long: `Set a floor for the requests of one workload, or of every workload in a namespace, for the time
of an event. Pods get it 10 minutes before the start. If they cannot, an alert says so up to a
day ahead. Usage during a one-time event does not affect later sizes.

Without an event's flags, list the events that are expected.`,
		Example: `  # Four days at the declared size, for the whole namespace
  trimtab expect -n shop --from 2027-11-26 --for 4d --at-least declared

  # Two cores each night
  trimtab expect deploy/worker --cron "45 1 * * *" --time-zone Europe/Berlin --for 90m --cpu 2

  # The object, to keep in Git
  trimtab expect deploy/api --from 2027-11-26T08:00 --for 12h --at-least 2x --name sale --dry-run -o yaml

  # List the events, and cancel one
  trimtab expect -n shop
  trimtab expect -n shop --cancel sale`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: env.CompleteWorkload(),
	}
	var (
		a     change.Announcement
		flags = cmd.Flags()
	)
	flags.SortFlags = false
	flags.StringVar(&a.From, "from", "", "When a single event starts: a date, or a date and a `time` (default now)")
	flags.StringVar(&a.Cron, "cron", "", "When an event that repeats starts, as a cron `line`")
	flags.StringVar(&a.TimeZone, "time-zone", "", "The `zone` of --from and --cron, such as Europe/Berlin (default UTC)")
	length := kit.DurationFlag(cmd, "for", 0, "How long the event lasts, up to 31d")
	flags.StringVar(&a.AtLeast, "at-least", "", "The `floor` for both requests: declared, or a multiple of that such as 2x")
	cpu, memory := flags.String("cpu", "", "The floor for the CPU request, an `amount`"), flags.String("memory", "", "The floor for the memory request, an `amount`")
	container := env.ContainerFlag(cmd, "The container; by default all get --at-least, and the pod's default one gets the amounts")
	flags.StringVar(&a.Name, "name", "", "The event's `name`; an event of the same name is replaced")
	describing := []string{"from", "cron", "time-zone", "for", "at-least", "cpu", "memory", "container", "name"}
	cancel := flags.String("cancel", "", "Delete the event of this `name`")
	all, format, dryRun := kit.AllNamespacesFlag(cmd), kit.OutputFlag(cmd), kit.DryRunFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		ctx, describes := cmd.Context(), slices.ContainsFunc(describing, flags.Changed)
		switch {
		case emptyFlag(cmd) != nil:
			return emptyFlag(cmd)
		case *cancel != "" && (describes || len(args) > 0):
			return kit.UsageError(cmd, errors.New("--cancel takes only the event's name"))
		case *all && (describes || *cancel != ""):
			return kit.UsageError(cmd, errors.New("an event belongs to one namespace, so -A only lists"))
		case describes && !flags.Changed("for"):
			return kit.UsageError(cmd, errors.New("say how long the event lasts, such as --for 4h"))
		}
		a.Namespace, a.Container, a.Length = env.Scope(*all), *container, *length
		if a.CPU, err = kit.Quantity("cpu", size.Parse, size.CPU, *cpu); err != nil {
			return err
		}
		if a.Memory, err = kit.Quantity("memory", size.Parse, size.Memory, *memory); err != nil {
			return err
		}
		c, err := env.Client()
		if err == nil && len(args) > 0 {
			a.Workload = &v1alpha1.WorkloadReference{}
			*a.Workload, err = env.Workload(ctx, args[0])
		}
		e := expecter{env: env, client: c, format: *format, dryRun: *dryRun}
		switch {
		case err != nil:
			return err
		case *cancel != "":
			return e.cancel(ctx, a.Namespace, *cancel)
		case describes:
			return e.announce(ctx, &a)
		default:
			return e.list(ctx, a.Namespace, a.Workload)
		}
	}
	return cmd
}

// emptyFlag refuses a flag with no value, which mostly comes from an unset shell variable.
func emptyFlag(cmd *cobra.Command) (empty error) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && flag.Value.String() == "" && flag.Value.Type() == "string" {
			empty = kit.UsageError(cmd, fmt.Errorf("--%s is empty", flag.Name))
		}
	})
	return empty
}

type expecter struct {
	env    *kit.Env
	client client.Client
	format kit.Format
	dryRun bool
}

func (e expecter) announce(ctx context.Context, a *change.Announcement) error {
	object, event, err := change.Expect(ctx, e.client, a, e.env.Now(), change.Options{DryRun: e.dryRun})
	if err != nil {
		return err
	}
	// The event is stored whether or not the Sizing can be read.
	var sizing v1alpha1.Sizing
	if a.Workload != nil && e.client.Get(ctx, change.Target{Namespace: a.Namespace, Workload: *a.Workload}.Key(), &sizing) == nil && change.Idle(&sizing) != "" {
		e.env.Warnf("%s", kit.Plain(change.Idle(&sizing)))
	}
	if e.format.IsData() {
		return e.env.PrintData(e.format, object)
	}
	who, again := "every workload in "+a.Namespace, ""
	if a.Workload != nil {
		who = a.Workload.String()
	}
	if !event.Single {
		again = ", and again at " + summary.DescribeRepeats(&object.Spec)
	}
	e.env.Resultf("expectation/%s set%s: %s gets at least %s from %s to %s%s.",
		object.Name, kit.DryRunNote(e.dryRun), who, summary.DescribeFloor(&object.Spec), reason.Moment(event.Start), reason.Moment(event.End), again)
	return nil
}

func (e expecter) cancel(ctx context.Context, namespace, name string) error {
	c := e.client
	if e.dryRun {
		c = client.NewDryRunClient(c)
	}
	if err := c.Delete(ctx, &v1alpha1.Expectation{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}); err != nil {
		return err
	}
	e.env.Resultf("expectation/%s cancelled%s.", kit.Plain(name), kit.DryRunNote(e.dryRun))
	return nil
}

func (e expecter) list(ctx context.Context, namespace string, only *v1alpha1.WorkloadReference) error {
	all, err := summary.Expectations(ctx, e.client, namespace, e.env.Now())
	if err != nil {
		return err
	}
	all = slices.DeleteFunc(all, func(event summary.Expected) bool { return only != nil && !event.Spec.Covers(*only) })
	if e.format.IsData() {
		return e.env.PrintData(e.format, map[string][]summary.Expected{"expectations": all})
	}
	if len(all) == 0 {
		e.env.Progressf("No event is expected. 'trimtab expect --help' shows how to announce one.")
		return nil
	}
	table := e.env.Table("NAMESPACE", "NAME", "WORKLOAD", "STATE", "START", "END", "REPEATS", "AT LEAST")
	for i := range all {
		event, workload, start, end := &all[i], "all", "-", "-"
		if event.Spec.Workload != nil {
			workload = event.Spec.Workload.String()
		}
		if event.Problem == "" {
			start, end = reason.Moment(event.Start).String(), reason.Moment(event.End).String()
		} else {
			e.env.Warnf("%s sets no floor: %s.", event.Name, kit.Plain(event.Problem))
		}
		table.Row(event.Namespace, event.Name, workload, event.State, start, end, cmp.Or(summary.DescribeRepeats(&event.Spec), "-"), summary.DescribeFloor(&event.Spec))
	}
	return table.Print()
}
