package logcmd

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/user/troubleshoot"
)

// NewTroubleshoot returns the troubleshoot command.
func NewTroubleshoot(env *kit.Env) *cobra.Command {
	return &cobra.Command{
		Use:   "troubleshoot [REASON]",
		Short: "Say what to do about a symptom or an alert",
		Long:  "Print the troubleshooting page, or its section for an alert's reason or an alert rule. It needs no cluster.",
		Example: `  # Every symptom
  trimtab troubleshoot

  # What to do about this alert
  trimtab troubleshoot OOMKilledAtYourLimit`,
		Args: kit.Args("[REASON]"),
		ValidArgsFunction: kit.FirstArg(kit.Complete(func(context.Context, []string) (names []string, _ error) {
			for _, topic := range troubleshoot.Read().Topics {
				names = append(append(names, topic.Anchor), topic.Alerts...)
			}
			return names, nil
		})),
		RunE: func(_ *cobra.Command, args []string) error {
			page := troubleshoot.Read()
			if len(args) == 0 {
				printLines(env, page.Intro)
				for i := range page.Topics {
					printTopic(env, &page.Topics[i])
				}
				return nil
			}
			topic := troubleshoot.Find(args[0])
			if topic == nil {
				return kit.Hint(fmt.Errorf("the troubleshooting page has no section for %q", args[0]),
					"'trimtab troubleshoot' prints them all, and 'trimtab explain WORKLOAD' says what holds for one workload.")
			}
			printTopic(env, topic)
			return nil
		},
	}
}

func printTopic(env *kit.Env, topic *troubleshoot.Topic) {
	env.Heading(topic.Title)
	printLines(env, topic.Text)
	for i, step := range topic.Steps {
		env.Resultf("  %d. %s", i+1, step)
	}
	env.Resultf("More: %s", topic.More)
}

func printLines(env *kit.Env, lines []string) {
	for _, line := range lines {
		env.Resultf("%s", line)
	}
}
