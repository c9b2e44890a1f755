package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"text/tabwriter"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/sandbox"
)

// steadyFor is how long a workload must stay well before it counts.
const steadyFor = 3 * time.Second

// watcher prints the journal as it grows, and judges the workloads by their pods alone.
type watcher struct {
	box      *sandbox.Sandbox
	operator *sandbox.Operator
	play     scene
	start    time.Time
	printed  map[string]bool
	pods     map[string][]corev1.Pod
	// wellSince has the workloads that are well now.
	wellSince map[string]time.Time
}

func newWatcher(box *sandbox.Sandbox, operator *sandbox.Operator, play scene) *watcher {
	return &watcher{box: box, operator: operator, play: play, start: time.Now(), printed: map[string]bool{}, wellSince: map[string]time.Time{}}
}

func (w *watcher) follow(ctx context.Context, length time.Duration, endEarly bool) error {
	for start := time.Now(); time.Since(start) < length; {
		if err := cmp.Or(w.operator.Err(), w.printJournal(ctx), w.judge(ctx)); err != nil {
			return err
		}
		if endEarly && !slices.ContainsFunc(w.play.apps, func(a app) bool { return !w.steady(a) }) {
			break
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(500 * time.Millisecond):
		}
	}
	return nil
}

func (w *watcher) printJournal(ctx context.Context) error {
	var journal v1alpha1.Journal
	if err := w.box.Client.Get(ctx, client.ObjectKey{Namespace: w.play.namespace, Name: v1alpha1.JournalName}, &journal); err != nil {
		return client.IgnoreNotFound(err)
	}
	width := 0
	for _, a := range w.play.apps {
		width = max(width, len(a.name))
	}
	present := map[string]bool{}
	for _, e := range slices.Backward(journal.Entries) {
		if present[e.ID] = true; !w.printed[e.ID] {
			fmt.Printf("%4.0fs  %-*s  %-8s  %s\n", time.Since(w.start).Seconds(), width, e.Workload.Name, e.Action, e.Message)
		}
	}
	w.printed = present
	return nil
}

func (w *watcher) judge(ctx context.Context) error {
	var list corev1.PodList
	if err := w.box.Client.List(ctx, &list, client.InNamespace(w.play.namespace)); err != nil {
		return err
	}
	w.pods = map[string][]corev1.Pod{}
	for _, pod := range list.Items {
		if pod.DeletionTimestamp == nil {
			w.pods[pod.Labels["app"]] = append(w.pods[pod.Labels["app"]], pod)
		}
	}
	for _, a := range w.play.apps {
		if !a.well(w.pods[a.name]) {
			delete(w.wellSince, a.name)
		} else if w.wellSince[a.name].IsZero() {
			w.wellSince[a.name] = time.Now()
		}
	}
	return nil
}

func (a app) well(pods []corev1.Pod) bool {
	return kit.CheckPods(pods, int(a.replicas), kit.Ready, func(pod *corev1.Pod) error {
		return kit.Expect(slices.ContainsFunc(a.containers, func(c container) bool { return a.fixed(c, kit.Actual(pod, c.name)) }), "as it was")
	}) == nil
}

func (w *watcher) steady(a app) bool {
	since, ok := w.wellSince[a.name]
	return ok && time.Since(since) >= steadyFor
}

// summarize prints a table, and returns how many workloads are well.
func (w *watcher) summarize() (fixed int) {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "\nWORKLOAD\tWAS\tUSES NOW\tDECLARED\tPODS NOW HAVE\tOUTCOME")
	var kept int
	for _, a := range w.play.apps {
		outcome := "not " + w.play.verb
		switch {
		case a.kept && w.steady(a):
			kept++
			outcome = "kept as declared"
		case a.kept:
			outcome = "not kept"
		case w.steady(a):
			fixed++
			outcome = fmt.Sprintf("%s after %.0fs", w.play.verb, w.wellSince[a.name].Sub(w.start).Seconds())
		}
		for i, c := range a.containers {
			name, now := a.name, "no pod"
			if len(a.containers) > 1 {
				name += "/" + c.name
			}
			if pods := w.pods[a.name]; len(pods) > 0 {
				now = describe(*kit.Actual(&pods[0], c.name))
			}
			uses := corev1.ResourceRequirements{Requests: c.need(time.Since(w.start)).List()}
			declared := a.deployment(w.play.namespace).Spec.Template.Spec.Containers[i].Resources
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", name, a.story, describe(uses), describe(declared), now, outcome)
		}
	}
	table.Flush()
	fmt.Printf("\n%d of %d workloads %s", fixed, len(w.play.apps), w.play.verb)
	if kept > 0 {
		fmt.Printf(", and %d kept", kept)
	}
	fmt.Println(".")
	return fixed
}

func describe(r corev1.ResourceRequirements) string {
	text := fmt.Sprintf("%dm %dMi", r.Requests.Cpu().MilliValue(), r.Requests.Memory().Value()>>20)
	if limit := r.Limits.Memory().Value(); limit > 0 {
		text += fmt.Sprintf(", limit %dMi", limit>>20)
	} else if limit := r.Limits.Cpu().MilliValue(); limit > 0 {
		text += fmt.Sprintf(", limit %dm", limit)
	}
	return text
}
