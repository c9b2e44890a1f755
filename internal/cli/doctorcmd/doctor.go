// Package doctorcmd holds the doctor command.
package doctorcmd

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/client-go/discovery"

	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/doctor"
)

// NewDoctor returns the doctor command.
func NewDoctor(env *kit.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the installation and every autoscaler",
		Long: `Check Trimtab's kinds, operator, permissions, webhook and certificate, the cluster's metrics and resize
support, and every HorizontalPodAutoscaler, whoever made it. Each fault comes with its cause and its fix.

It changes nothing, and checks the cluster and its autoscalers before Trimtab is installed too.
The exit code is 1 if it finds a problem; warnings alone leave it at 0.`,
		Example: `  # Everything, in every namespace
  trimtab doctor

  # Only one namespace's autoscalers, and also what is in order
  trimtab doctor -n shop -o wide`,
		Args: kit.Args(),
	}
	all := kit.AllNamespacesFlag(cmd)
	format := kit.OutputFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		d := doctor.Doctor{Now: env.Now(), Fallback: env.Namespace()}
		if !*all {
			d.Namespace = env.NamespaceFlag()
		}
		config, err := env.RESTConfig()
		if err != nil {
			return err
		}
		if d.Discovery, err = discovery.NewDiscoveryClientForConfig(config); err != nil {
			return err
		}
		if d.Client, err = env.Client(); err != nil {
			return err
		}
		report, err := d.Run(cmd.Context())
		if err != nil {
			return err
		}
		if format.IsData() {
			err = env.PrintData(*format, report)
		} else {
			printReport(env, report, *format == kit.FormatWide)
		}
		if err == nil && !report.Healthy {
			return kit.ExitError(1)
		}
		return err
	}
	return cmd
}

var styles = map[doctor.Severity]kit.Style{doctor.Problem: kit.Red, doctor.Warning: kit.Yellow, doctor.Skipped: kit.Faint}

func printReport(env *kit.Env, report *doctor.Report, showPassed bool) {
	line := func(style kit.Style, label, subject, text string) {
		fmt.Fprintf(env.Out, "%s %s %s\n", env.Paint(style, fmt.Sprintf("%-7s", label)), env.Paint(kit.Bold, subject+":"), kit.Plain(text))
	}
	var names []string
	for _, check := range report.Checks {
		names = append(names, check.Name)
		if showPassed && len(check.Findings) == 0 {
			line(kit.Green, "ok", check.Name, check.Detail)
		}
		for _, f := range check.Findings {
			subject := check.Name
			if f.Autoscaler != "" {
				subject = "hpa " + f.Namespace + "/" + f.Autoscaler
			} else if f.Namespace != "" {
				subject = "namespace " + f.Namespace
			}
			line(styles[f.Severity], string(f.Severity), subject, f.Message)
			if f.Fix != "" {
				env.Resultf("        Fix: %s", f.Fix)
			}
		}
	}
	problems, warnings, skipped := report.Count(doctor.Problem), report.Count(doctor.Warning), report.Count(doctor.Skipped)
	switch {
	case problems+warnings+skipped == 0:
		env.Resultf("All is well: %s.", strings.Join(names, ", "))
	case skipped == 0:
		env.Resultf("\n%s and %s.", kit.Count(problems, "problem"), kit.Count(warnings, "warning"))
	default:
		env.Resultf("\n%s and %s; %s skipped.", kit.Count(problems, "problem"), kit.Count(warnings, "warning"), kit.Count(skipped, "check"))
	}
}
