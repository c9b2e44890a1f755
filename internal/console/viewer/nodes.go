package viewer

import (
	"context"
	"sync"
	"time"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/user/nodecount"
)

const (
	// A count lists every pod, so it is kept for many times as long as it took, and for at least countLife.
	countLife    = 4 * time.Second
	countRest    = 30
	countTimeout = 5 * time.Minute
)

// countRights decide what a count may hold.
var countRights = [...]Right{
	{Verb: "list", Resource: "nodes"}, {Verb: "list", Resource: "pods"}, {Verb: "list", Resource: "persistentvolumes"},
	{Verb: "list", Group: "policy", Resource: "poddisruptionbudgets"}, {Verb: "list", Group: "metrics.k8s.io", Resource: "nodes"},
	RightTo("list", "sizings", "", ""),
}

// countTerms is what a count was made under. One made under other terms is never shown, so a right that is taken away counts at once.
type countTerms struct {
	rights [len(countRights)]bool
	prices v1alpha1.Prices
}

// counts is the latest count of nodes.
type counts struct {
	mutex   sync.Mutex
	terms   countTerms
	report  *nodecount.Report
	err     error
	expires time.Time
	// reading is closed when the count under way ends. It is nil if there is none.
	reading chan struct{}
}

// Nodes counts the nodes that are needed. In a large cluster that takes seconds, so it happens in the background, and
// the report is nil if the first is not ready within the wait. It is shared between requests, and must not be changed.
func (v *Viewer) Nodes(ctx context.Context, prices *v1alpha1.Prices, wait time.Duration) (_ *nodecount.Report, err error) {
	var terms countTerms
	if prices != nil {
		terms.prices = *prices
	}
	for i, right := range countRights {
		if terms.rights[i], err = v.Can(ctx, right); err != nil {
			return nil, err
		}
	}
	c := &v.counts
	if first := c.refresh(v, terms); first != nil {
		select {
		case <-first:
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.terms != terms {
		return nil, nil
	}
	return c.report, c.err
}

// refresh starts a count if one is due. It returns what to wait on while there is nothing to show.
func (c *counts) refresh(v *Viewer, terms countTerms) <-chan struct{} {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.reading == nil && (c.terms != terms || time.Now().After(c.expires)) {
		c.reading = make(chan struct{})
		go c.read(v, terms)
	}
	if c.terms == terms && (c.report != nil || c.err != nil) {
		return nil
	}
	return c.reading
}

func (c *counts) read(v *Viewer, terms countTerms) {
	ctx, cancel := context.WithTimeout(v.life, countTimeout)
	defer cancel()
	started := time.Now()
	report, err := nodecount.Read(ctx, v.Client, &terms.prices)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.terms, c.report, c.err, c.expires = terms, report, err, time.Now().Add(countLife)
	if err == nil {
		c.expires = time.Now().Add(max(countLife, countRest*time.Since(started)))
	}
	close(c.reading)
	c.reading = nil
}
