package statuscmd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/user/diagnose"
)

// diagnoseArg returns nil for a question about a workload as it is now. sized is false if the workload has no Sizing.
func diagnoseArg(cmd *cobra.Command, env *kit.Env, arg, atText string) (_ *diagnose.Diagnosis, sized bool, _ error) {
	ctx, now := cmd.Context(), env.Now()
	at, err := diagnose.ParseTime(atText, now)
	if err != nil {
		return nil, false, kit.UsageError(cmd, fmt.Errorf("--at: %w", err))
	}
	c, target, err := env.Target(ctx, arg)
	if err != nil {
		return nil, false, err
	}
	pod, isPod := kit.PodName(arg)
	// A bare name that led to a workload of another name is a pod's.
	if !strings.Contains(arg, "/") && (target.Workload.Name != arg || target.Workload.Kind == "Pod") {
		pod, isPod = arg, true
	}
	if isPod {
		diagnosis, sizing, err := diagnose.OfPod(ctx, c, target.Namespace, pod, at, now)
		return &diagnosis, sizing != nil, err
	}
	if at.IsZero() {
		return nil, true, nil
	}
	sizing, err := env.Sizing(ctx, arg)
	if err != nil {
		return nil, false, err
	}
	diagnosis, err := diagnose.OfWorkload(ctx, c, sizing, at, now)
	return &diagnosis, true, err
}

func printDiagnosis(env *kit.Env, d *diagnose.Diagnosis) error {
	if _, err := fmt.Fprintln(env.Out, env.Paint(kit.Bold, string(d.Verdict)+":"), kit.Plain(d.Summary)); err != nil {
		return err
	}
	if len(d.Evidence) > 0 {
		env.Heading("Evidence")
	}
	facts := env.Table()
	facts.Indent = "  "
	for _, fact := range d.Evidence {
		when := "now"
		if !fact.Time.IsZero() {
			when = diagnose.Clock(fact.Time, env.Now())
		}
		facts.Row(when, fact.Text)
	}
	if err := facts.Print(); err != nil {
		return err
	}
	if d.UndoNote != "" {
		printSection(env, d.UndoTitle(), slices.Concat(d.Undo, []string{d.UndoNote}))
	}
	printSection(env, "Not known", d.Unknown)
	if d.Topic != "" {
		printSection(env, "More help", []string{"trimtab troubleshoot " + d.Topic})
	}
	return nil
}

func printSection(env *kit.Env, title string, lines []string) {
	if len(lines) > 0 {
		env.Heading(title)
	}
	for _, line := range lines {
		env.Resultf("  %s", kit.Plain(line))
	}
}
