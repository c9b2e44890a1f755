package classcmd

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/sizeclass"
)

type tally struct{ unchanged, adjusted, refused, warnings int }

// report prints each container before and after, with the reasons. Wide adds the reasons' codes.
func report(env *kit.Env, verdicts []verdict, wide bool) (tally, error) {
	var total tally
	for _, v := range verdicts {
		outcome, style, count := "unchanged", kit.Green, &total.unchanged
		if v.Pod == nil {
			outcome, style, count = "refused", kit.Red, &total.refused
		} else if len(v.Adjustments) > 0 {
			outcome, style, count = "adjusted", kit.Yellow, &total.adjusted
		}
		*count++
		total.warnings += len(v.Warnings) + len(v.unknown)
		_, err := fmt.Fprintf(env.Out, "%s (%s): %s by size class %s\n",
			env.Paint(kit.Bold, v.source.Reference()), kit.Plain(v.source.Position.String()), env.Paint(style, outcome), kit.Plain(v.Class))
		if err == nil {
			err = printSizes(env, &v)
		}
		if err != nil {
			return total, err
		}
		printReasons(env, &v, wide)
		env.Resultf("")
	}
	env.Resultf("%s: %d adjusted, %d unchanged, %d refused, %s",
		kit.Count(len(verdicts), "pod"), total.adjusted, total.unchanged, total.refused, kit.Count(total.warnings, "warning"))
	return total, nil
}

func printSizes(env *kit.Env, v *verdict) error {
	if len(v.Containers) == 0 {
		return nil
	}
	table := env.Table("CONTAINER", "RESOURCE", "BEFORE", "AFTER")
	table.Indent = "  "
	for _, change := range v.Containers {
		written := v.written.Spec.Resources
		if container := fit.Find(&v.written.Spec, change.Container); container != nil {
			written = &container.Resources
		}
		name := kit.Cell{Text: change.Container}
		for _, resource := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage} {
			before, after := pairText(written, resource), pairText(&change.After, resource)
			if before == "" && after == "" && resource == corev1.ResourceEphemeralStorage {
				continue
			}
			if before == after {
				table.Row(name, resource, before, after)
			} else {
				table.Row(name, resource, before, kit.Cell{Text: after, Style: kit.Yellow})
			}
			name = kit.Cell{}
		}
	}
	return table.Print()
}

func pairText(resources *corev1.ResourceRequirements, name corev1.ResourceName) string {
	request, limit := cell(resources.Requests, name), cell(resources.Limits, name)
	if limit == "" {
		return request
	}
	return strings.TrimSpace(request + " (limit " + limit + ")")
}

func printReasons(env *kit.Env, v *verdict, wide bool) {
	line := func(label, text string, note sizeclass.Note) {
		if wide && !note.IsZero() {
			text += " [" + string(note.Code) + "]"
		}
		env.Resultf("  %s%s", label, kit.Plain(text))
	}
	for _, name := range v.limited {
		line("- ", "container "+name+": gets defaults from a LimitRange", sizeclass.Note{})
	}
	for _, note := range v.Adjustments {
		line("- ", note.String(), note)
	}
	for _, unknown := range v.unknown {
		line("Warning: ", unknown.Error(), sizeclass.Note{})
	}
	for _, note := range v.Warnings {
		line("Warning: ", note.String(), note)
	}
	if v.Pod == nil {
		line("Refused: ", v.Refusal.Message(), sizeclass.Note{Reason: v.Refusal})
	}
}
