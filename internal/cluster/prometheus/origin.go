package prometheus

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// briefly is how long a look at the cluster's pods is kept, and trusted how long a namespace that has passed is not checked again.
	briefly, trusted = 20 * time.Second, 15 * time.Minute
	// recordProbes is at how many moments a store is asked whether it was recording.
	recordProbes = 6
)

// ForeignError says that a store's history is not shown to be this cluster's.
type ForeignError struct {
	Address string
	// Finding completes a sentence about the store.
	Finding string
	// Remedy is set where more is known than that it is the wrong store.
	Remedy string
}

func (e *ForeignError) Error() string { return e.Address + " " + e.Finding }

// Hint says how to get at the right history.
func (e *ForeignError) Hint() string {
	return cmp.Or(e.Remedy, "Check --context, --prometheus, --prometheus-tenant and --prometheus-label.") +
		" To use another cluster's history on purpose, pass --prometheus-other-cluster."
}

// TieTo makes the client refuse history that is not of the cluster whose pods the reader lists. Call it before any query.
func (c *Client) TieTo(cluster client.Reader) { c.cluster = cluster }

// remember keeps an answer for a while. A failure is not kept.
func remember[T any](c *Client, key string, span time.Duration, find func() (T, error)) (T, error) {
	kept, _ := c.known.Get(key)
	if answer, known := kept.(T); known {
		return answer, nil
	}
	answer, err := find()
	if err == nil {
		c.known.Set(key, answer, span)
	}
	return answer, err
}

// vouch is the check that all readings pass: the series that a query picks come from one cluster, and that is this one.
// A query with no namespace asks only whether the store holds this cluster at all.
func (c *Client) vouch(ctx context.Context, q *Query) error {
	if c.hasVouchedFor(q) {
		return nil
	}
	if q.Namespace != "" {
		if err := c.checkUnmixed(ctx, q); err != nil {
			return err
		}
	}
	settled, err := c.checkOurs(ctx, q)
	if settled && q.Pods == "" {
		c.known.Set("vouched "+q.Namespace, q.Length, trusted)
	}
	return err
}

func (c *Client) hasVouchedFor(q *Query) bool {
	kept, _ := c.known.Get("vouched " + q.Namespace)
	length, known := kept.(time.Duration)
	return known && length >= q.Length
}

// checkOurs looks for this cluster's pods in the store: those of the query, else of its namespace, else of any.
// One that is on record vouches for the pods that are gone too, so history may be older than the cluster itself.
// A store that passes only because it is silent is not settled, since it may wake up.
func (c *Client) checkOurs(ctx context.Context, q *Query) (settled bool, err error) {
	if c.cluster == nil {
		return true, nil
	}
	t, err := c.hear(ctx, choose(q.Running), q.Window)
	if err != nil {
		return false, err
	}
	// By then the pod has been scraped, and the ones that it replaced are gone.
	if after := t.missing.since.Add(slowestScrape); len(t.proof) == 0 && len(t.onTheirNodes) == 0 && !t.missing.since.IsZero() {
		if others, err := c.recordedSince(ctx, after, q.Window, q.matchers()...); err != nil || others {
			return false, cmp.Or(err, c.lacks(t, q))
		}
	}
	for _, namespace := range slices.Compact([]string{q.Namespace, ""}) {
		if len(t.proof) > 0 {
			break
		}
		wider, err := remember(c, "testimony "+namespace, briefly, func() (*testimony, error) {
			pods, err := c.witnessesIn(ctx, namespace)
			if err != nil {
				return nil, err
			}
			return c.hear(ctx, pods, q.Window)
		})
		if err != nil {
			return false, err
		}
		t.add(wider)
	}
	if len(t.proof) == 0 && t.missing.since.IsZero() {
		t.proof = t.onTheirNodes // Nothing better is to be had, and nothing speaks against it.
	}
	if len(t.proof) > 0 {
		err := c.checkMarks(ctx, q, t.proof)
		return err == nil, err
	}
	// A store that stopped before these pods began cannot have them. That is what a rebuilt cluster's old store looks like.
	if recording, err := c.recordedSince(ctx, earlier(t.missing.since, q.End.Add(-slowestScrape)), q.Window); err != nil || !recording {
		return false, err
	}
	return false, c.lacks(t, q)
}

func (t *testimony) add(other *testimony) {
	t.proof, t.onTheirNodes, t.asked = append(t.proof, other.proof...), append(t.onTheirNodes, other.onTheirNodes...), t.asked || other.asked
	if !earlier(t.missing.since, other.missing.since).Equal(t.missing.since) {
		t.missing = other.missing
	}
}

// lacks words why a store that has none of the pods is refused.
func (c *Client) lacks(t *testimony, q *Query) error {
	const unproven = "cannot be shown to hold this cluster: "
	pod := t.missing.namespace + "/" + t.missing.name
	switch {
	case !t.asked:
		return &ForeignError{c.address, unproven + "there is no pod that you may list, to look for in it", "Try again while a pod runs."}
	case t.missing.since.IsZero():
		return &ForeignError{c.address, unproven + "it has no pod of this cluster with its UID, its node or a random name",
			"Keep cAdvisor's label id in the store, or scrape kube-state-metrics."}
	case q.End.Sub(t.missing.since) < slowestScrape:
		return &ForeignError{c.address, unproven + "it has other pods, and not " + pod + ", which has only just started",
			"If it is the right store, try again after its next scrape."}
	default:
		return &ForeignError{Address: c.address, Finding: "holds another cluster: it has other pods, and not " + pod + ", which runs here"}
	}
}

// recordedSince reports whether the store has any of some containers after a time. It looks at a few moments, the present first.
func (c *Client) recordedSince(ctx context.Context, since time.Time, w Window, matchers ...string) (bool, error) {
	expression := fmt.Sprintf("count(last_over_time(%s[%s]))", c.selector(MemoryMetric, append(matchers, realContainers)...), model.Duration(slowestScrape))
	stride := max(slowestScrape, min(w.Length, w.End.Sub(since))/recordProbes)
	for at := w.End; !at.Add(-slowestScrape).Before(since) && !at.Before(w.first()); at = at.Add(-stride) {
		answer, err := ask(ctx, c, func(ctx context.Context) (model.Value, v1.Warnings, v1.Infos, error) {
			return c.api.Query(ctx, expression, at)
		})
		if vector, _ := answer.(model.Vector); err != nil || len(vector) > 0 {
			return err == nil, err
		}
	}
	return false, nil
}

// checkMarks refuses series that carry another cluster's mark. A store with two clusters has only the other one's
// series of a workload that is scaled to zero here, so nothing about them looks mixed.
func (c *Client) checkMarks(ctx context.Context, q *Query, proof []model.LabelSet) error {
	if q.Namespace == "" || slices.ContainsFunc(proof, func(series model.LabelSet) bool {
		return series[model.MetricNameLabel] == MemoryMetric && slices.ContainsFunc(q.Running, func(w Witness) bool { return w.likeness(series) >= sameNode })
	}) {
		return nil
	}
	marks := marksOf(proof)
	for _, label := range slices.Sorted(maps.Keys(marks)) {
		values, err := ask(ctx, c, func(ctx context.Context) (model.LabelValues, v1.Warnings, v1.Infos, error) {
			return c.api.LabelValues(ctx, label, []string{c.selector(MemoryMetric, append(q.matchers(), realContainers)...)}, q.first(), q.End)
		})
		if err != nil && (!unsupported(err) || ctx.Err() != nil) {
			return err
		}
		if len(values) > 0 && !slices.Contains(values, marks[label]) {
			return &ForeignError{
				c.address,
				fmt.Sprintf("has history of the namespace %s from another cluster: its label %s is %.80q, and this cluster's is %.80q", q.Namespace, label, values[0], marks[label]),
				fmt.Sprintf("Pass --prometheus-label %s=%s.", label, marks[label]),
			}
		}
	}
	return nil
}

// marksOf returns the labels that all of this cluster's series agree in. Unless its name says that it is the cluster's,
// a label may be that of a team or an app, so it counts only if several namespaces share it.
func marksOf(proof []model.LabelSet) map[string]model.LabelValue {
	marks := map[string]model.LabelValue{}
	widely := slices.ContainsFunc(proof, func(series model.LabelSet) bool { return series["namespace"] != proof[0]["namespace"] })
	nodeLabelsCopied := slices.ContainsFunc(proof, func(series model.LabelSet) bool { return series[copiedNodeLabel] != "" })
	for name, value := range proof[0] {
		label := string(name)
		couldBe := widely && !ownLabel.MatchString(label) && !placeLabel.MatchString(label) && (!nodeLabelsCopied || environmentLabel.MatchString(label))
		if labelName.MatchString(label) && (couldBe || clusterLabel.MatchString(label)) &&
			!slices.ContainsFunc(proof, func(series model.LabelSet) bool { return series[name] != value }) {
			marks[label] = value
		}
	}
	return marks
}
