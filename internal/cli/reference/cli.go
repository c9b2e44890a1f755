package main

import (
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"trimtab.dev/trimtab/internal/cli"
	"trimtab.dev/trimtab/internal/cli/kit"
)

func writeCLI(p *page, _ fs.FS) error {
	root := cli.New(kit.NewEnv(strings.NewReader(""), io.Discard, io.Discard))
	p.paragraph("# Command reference")
	p.paragraph("Results go to stdout; progress, warnings and questions go to stderr. The exit code is 0 for success, 1 for an error and 130 after Ctrl-C. " +
		"Colour goes only to a terminal, and `NO_COLOR` turns it off. A workload is written as for kubectl, such as `deploy/api`, or by its name alone where that is unique.")
	commands := cli.Subcommands(root)
	p.table("Command", "Does")
	for _, cmd := range commands {
		p.row(link(cmd.CommandPath()), prose(cmd.Short))
	}
	for _, cmd := range commands {
		writeCommand(p, cmd, "##")
	}
	p.paragraph("## Flags of every command")
	writeFlags(p, root.PersistentFlags())
	return nil
}

func writeCommand(p *page, cmd *cobra.Command, level string) {
	p.paragraph(level + " " + cmd.CommandPath())
	p.block("", cli.Synopsis(cmd))
	if cmd.Long == "" {
		p.paragraph(prose(cmd.Short) + ".")
	}
	for text := range strings.SplitSeq(cmd.Long, "\n\n") {
		switch {
		case text == "":
		case strings.HasPrefix(text, "  ") || strings.Contains(text, "\n  "):
			p.block("", text)
		default:
			p.paragraph(prose(text))
		}
	}
	if cmd.Example != "" {
		p.block("sh", strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n")[1:])
	}
	writeFlags(p, cmd.LocalFlags())
	// The shells' own pages are cobra's, and say the same four times.
	if cmd.Name() != "completion" {
		for _, sub := range cli.Subcommands(cmd) {
			writeCommand(p, sub, level+"#")
		}
	}
}

func writeFlags(p *page, flags *pflag.FlagSet) {
	if !flags.HasAvailableFlags() {
		return
	}
	p.table("Flag", "Default", "Meaning")
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
		argument, usage := pflag.UnquoteUsage(flag)
		name, value := strings.TrimSpace("--"+flag.Name+" "+argument), ""
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", " + name
		}
		if !slices.Contains([]string{"", "false", "0", "0s", "[]"}, flag.DefValue) {
			value = code(flag.DefValue)
		}
		p.row(code(name), value, prose(usage))
	})
}
