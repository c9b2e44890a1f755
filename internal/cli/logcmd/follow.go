package logcmd

import (
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/user/summary"
)

// retryAfter is the pause before a watch that has ended is opened again.
const retryAfter = time.Second

// follower prints each entry once, however often the connection breaks.
type follower struct {
	*printer
	client client.WithWatch
	filter summary.LogFilter
	// seen holds the IDs in each namespace's journal as it was last read, so it is as bounded as the journals.
	seen map[string]map[string]bool
	// watching is true once a watch has been opened: from then on, failures are taken to pass.
	watching bool
}

func (p *printer) follow(ctx context.Context, filter summary.LogFilter) error {
	c, err := p.env.Client()
	if err != nil {
		return err
	}
	f := follower{printer: p, client: c, filter: filter, seen: map[string]map[string]bool{}}
	for failing := false; ; {
		printErr, err := f.listAndWatch(ctx)
		switch {
		case printErr != nil:
			return printErr
		case ctx.Err() != nil:
			return nil //nolint:nilerr // Ctrl-C is how following is meant to end.
		case err != nil && !f.watching:
			return fmt.Errorf("reading the journal: %w", err)
		case err != nil && !failing:
			p.env.Warnf("the connection broke, and is being tried again: %v", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
		case <-time.After(retryAfter):
		}
	}
}

func (f *follower) listAndWatch(ctx context.Context) (printErr, clusterErr error) {
	var journals v1alpha1.JournalList
	namespace := f.env.Scope(f.all)
	if err := f.client.List(ctx, &journals, client.InNamespace(namespace)); err != nil {
		return nil, err
	}
	watcher, err := f.client.Watch(ctx, &v1alpha1.JournalList{}, &client.ListOptions{Namespace: namespace, Raw: &metav1.ListOptions{ResourceVersion: journals.ResourceVersion}})
	if err != nil {
		return nil, err
	}
	defer watcher.Stop()
	f.watching = true
	if err := f.printNew(journals.Items...); err != nil {
		return err, nil
	}
	f.filter.Limit = 0
	for {
		select {
		case <-ctx.Done():
			return nil, nil
		case event, open := <-watcher.ResultChan():
			journal, ok := event.Object.(*v1alpha1.Journal)
			if !open || !ok {
				return nil, nil
			}
			if event.Type == watch.Deleted {
				delete(f.seen, journal.Namespace)
			} else if err := f.printNew(*journal); err != nil {
				return err, nil
			}
		}
	}
}

func (f *follower) printNew(journals ...v1alpha1.Journal) error {
	entries := slices.DeleteFunc(summary.Entries(journals, f.filter), func(e summary.Entry) bool { return f.seen[e.Namespace][e.ID] })
	for i := range journals {
		ids := make(map[string]bool, len(journals[i].Entries))
		for _, entry := range journals[i].Entries {
			ids[entry.ID] = true
		}
		f.seen[journals[i].Namespace] = ids
	}
	slices.Reverse(entries)
	return f.print(entries)
}
