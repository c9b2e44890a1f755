package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/user/nodecount"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/showcase"
)

const nodesStory = `
Meanwhile, in the namespace media, the encoders' load rose on a node that was full, and three oversized
gallery pods each filled a node of the pool web.

`

// showTheNodes tells what became of the showcase's small pools, which have been running beside the shop.
func (w *watcher) showTheNodes(ctx context.Context) error {
	fmt.Print(nodesStory)
	var moved v1alpha1.JournalEntry
	if err := kit.Poll(ctx, kit.Patience, func() (err error) {
		if moved, err = w.relief(ctx); err != nil {
			return err
		}
		report, err := nodecount.Read(ctx, w.box.Client, nil)
		if err != nil {
			return err
		}
		freed := slices.ContainsFunc(report.Pools, func(p nodecount.Pool) bool { return p.Name == showcase.WebPool && p.RemovableNow == p.Nodes-1 })
		return kit.Expect(freed && report.Hot() == 0, "%d nodes are hot, and the pools are %+v", report.Hot(), report.Pools)
	}); err != nil {
		return fmt.Errorf("waiting for the nodes: %w\n%s", err, w.box.Describe(ctx, showcase.Media))
	}
	fmt.Printf("  %s  %s  %s\n  Its successor runs on %s, and no node is hot now.\n", moved.Workload.Name, moved.Reason, moved.Message, showcase.SpareNode)
	return w.trimtab(ctx, "nodes")
}

// relief returns the journal's entry for the move, once the successor is ready on the spare node.
func (w *watcher) relief(ctx context.Context) (entry v1alpha1.JournalEntry, err error) {
	var journal v1alpha1.Journal
	if err := w.box.Client.Get(ctx, client.ObjectKey{Namespace: showcase.Media, Name: v1alpha1.JournalName}, &journal); err != nil {
		return entry, err
	}
	i := slices.IndexFunc(journal.Entries, func(e v1alpha1.JournalEntry) bool { return e.Reason == string(act.PodMoved) })
	if i < 0 {
		return entry, errors.New("no pod was moved")
	}
	var pods corev1.PodList
	if err := w.box.Client.List(ctx, &pods, client.InNamespace(showcase.Media), client.MatchingFields{"spec.nodeName": showcase.SpareNode}); err != nil {
		return entry, err
	}
	return journal.Entries[i], kit.CheckPods(pods.Items, 1, kit.Ready)
}
