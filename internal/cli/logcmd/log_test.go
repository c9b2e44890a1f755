package logcmd

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/cli/kit/kittest"
	"trimtab.dev/trimtab/internal/user/summary"
)

func TestLog(t *testing.T) {
	log := kittest.Command{New: NewLog, Client: kittest.Cluster(t, kittest.Shop)}
	kittest.Golden(t, "log", log.Transcript(t,
		"log -n shop", "log -A --tail 3 -o wide", "log -n shop deploy/api --since 1h -o json", "log -A --severity critical",
		"log -n shop --since 1s", "log -o json", "log --tail -1", "log --severity loud",
	))
}

func TestAlertsLeaveOutRoutineAndQuietEntries(t *testing.T) {
	alerts := kittest.Command{New: NewAlerts, Client: kittest.Cluster(t, kittest.Shop)}
	kittest.Golden(t, "alerts", alerts.Transcript(t, "alerts -A"))
}

func TestOpenAlertsComeFromTheSizings(t *testing.T) {
	const sizings = `apiVersion: v1
kind: Namespace
metadata: {name: post}
---
apiVersion: trimtab.dev/v1alpha1
kind: Sizing
metadata: {name: deployment-mailer, namespace: post}
spec: {workload: {apiVersion: apps/v1, kind: Deployment, name: mailer}}
status:
  alerts: [{severity: warning, reason: SizeRefused, message: A policy refuses the size., since: "2026-01-01T08:00:00Z"}]
---
apiVersion: trimtab.dev/v1alpha1
kind: Sizing
metadata: {name: deployment-sorter, namespace: post}
spec: {workload: {apiVersion: apps/v1, kind: Deployment, name: sorter}}
status:
  alerts: [{severity: critical, container: app, resource: memory, reason: OOMKilledAtYourLimit, message: It was killed., since: "2026-01-02T08:00:00Z"}]`
	alerts := kittest.Command{New: NewAlerts, Client: kittest.Cluster(t, kittest.Shop, sizings)}
	kittest.Golden(t, "open", alerts.Transcript(t,
		"alerts -A --open", "alerts -n post deploy/mailer --open", "alerts -n post --open --severity critical -o json",
		"alerts -n shop --open", "alerts -n shop --open -o json", "alerts -n post", "alerts --open -f",
	))
}

func TestFollowingPrintsEachEntryOnceAcrossABrokenWatch(t *testing.T) {
	watchers := make(chan watch.Interface, 2)
	c := interceptor.NewClient(kittest.Cluster(t, kittest.Shop), interceptor.Funcs{
		Watch: func(ctx context.Context, c client.WithWatch, list client.ObjectList, opts ...client.ListOption) (watch.Interface, error) {
			watcher, err := c.Watch(ctx, list, opts...)
			watchers <- watcher
			return watcher, err
		},
	})
	reader, writer := io.Pipe()
	env := kit.NewEnv(strings.NewReader(""), writer, io.Discard)
	env.UseClient(c)
	root := kit.Root(env)
	root.AddCommand(NewLog(env))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	code := make(chan int)
	go func() { code <- kit.Execute(ctx, env, root, strings.Fields("log -n shop -f --tail 1 -o json")) }()

	lines := bufio.NewScanner(reader)
	expect := func(id string) {
		t.Helper()
		var entry summary.Entry
		if !lines.Scan() || json.Unmarshal(lines.Bytes(), &entry) != nil || entry.ID != id {
			t.Fatalf("got %q, want the entry %s", lines.Text(), id)
		}
	}
	record := func(ids ...string) {
		t.Helper()
		var journal v1alpha1.Journal
		if err := c.Get(ctx, client.ObjectKey{Namespace: "shop", Name: v1alpha1.JournalName}, &journal); err != nil {
			t.Fatal(err)
		}
		for _, id := range ids {
			journal.Entries = slices.Insert(journal.Entries, 0, v1alpha1.JournalEntry{ID: id, Time: metav1.NewTime(kittest.Now), Severity: v1alpha1.SeverityInfo})
		}
		if err := c.Update(ctx, &journal); err != nil {
			t.Fatal(err)
		}
	}
	expect("4")
	record("5", "6")
	expect("5")
	expect("6")
	(<-watchers).Stop()
	record("7")
	expect("7")
	cancel()
	if got := <-code; got != 0 {
		t.Errorf("Ctrl-C gave the exit code %d", got)
	}
}
