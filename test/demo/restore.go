package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"trimtab.dev/trimtab/test/kit"
)

// showTheWayBack runs the real commands: the status, then a restore that it checks against the pods, then a resume.
func (w *watcher) showTheWayBack(ctx context.Context) error {
	restored := w.play.apps[slices.IndexFunc(w.play.apps, func(a app) bool { return a.name == w.play.restores })]
	if err := w.command(ctx, "status"); err != nil {
		return err
	}
	if err := w.command(ctx, "restore", "deploy/"+restored.name); err != nil {
		return err
	}
	if err := w.judge(ctx); err != nil {
		return err
	}
	restored.fixed = asDeclared
	if err := kit.Expect(restored.well(w.pods[restored.name]), "the pods of %s lack their declared size after the restore", restored.name); err != nil {
		return err
	}
	return w.command(ctx, "resume", "deploy/"+restored.name)
}

func (w *watcher) command(ctx context.Context, args ...string) error {
	return w.trimtab(ctx, append(args, "-n", w.play.namespace)...)
}

func (w *watcher) trimtab(ctx context.Context, args ...string) error {
	fmt.Printf("\n$ trimtab %s\n", strings.Join(args, " "))
	cmd := w.box.Command(ctx, args...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stdout
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("trimtab %s: %w", args[0], err)
	}
	return nil
}
