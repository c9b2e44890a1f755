package kit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
)

// ShortPolicy returns an Auto policy for one namespace, named after it, whose waits are seconds long.
// The hold after a rescue or an undo keeps its default. Readings last long, since all tests share
// one round of checks, which can take half a minute on a busy machine.
func ShortPolicy(namespace string) *v1alpha1.SizingPolicy {
	seconds := func(n int) *v1alpha1.Duration { return v1alpha1.NewDuration(time.Duration(n) * time.Second) }
	return &v1alpha1.SizingPolicy{
		ObjectMeta: metav1.ObjectMeta{Name: namespace},
		Spec: v1alpha1.SizingPolicySpec{
			Priority:   1000,
			Namespaces: v1alpha1.NamespaceSelection{Include: []string{namespace}},
			Mode:       v1alpha1.ModeAuto,
			Strategy: v1alpha1.Strategy{
				Adaptive: v1alpha1.AdaptiveStrategy{WarmUp: seconds(5)},
				Headroom: v1alpha1.HeadroomStrategy{StabilizationWindow: seconds(2), Cooldown: seconds(2)},
			},
			Timing: v1alpha1.Timing{
				Interval: seconds(1), StartupGrace: seconds(2), ShortRun: seconds(1), StaleAfter: seconds(120),
				SaturationAge: seconds(2), SaturationHold: seconds(3), UndoWindow: seconds(5),
				ResizeTimeout: seconds(15), RetryAfter: seconds(30),
			},
		},
	}
}

// Policy creates ShortPolicy, with any changes, and deletes it after the test.
func (c *Cluster) Policy(t testing.TB, namespace string, changes ...func(*v1alpha1.SizingPolicySpec)) *v1alpha1.SizingPolicy {
	t.Helper()
	policy := ShortPolicy(namespace)
	for _, change := range changes {
		change(&policy.Spec)
	}
	c.Create(t, policy)
	return policy
}

// AwaitSizing waits until a Sizing, such as "deployment-api", exists and passes every check, and returns it.
func (c *Cluster) AwaitSizing(t testing.TB, namespace, name string, checks ...func(*v1alpha1.Sizing) error) *v1alpha1.Sizing {
	t.Helper()
	var sizing *v1alpha1.Sizing
	Eventually(t, "the Sizing "+name+" is as expected", func() error {
		sizing = &v1alpha1.Sizing{}
		err := c.Client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, sizing)
		for _, check := range checks {
			if err == nil {
				err = check(sizing)
			}
		}
		return err
	})
	return sizing
}

// Journal returns a namespace's entries, newest first.
func (c *Cluster) Journal(t testing.TB, namespace string) []v1alpha1.JournalEntry {
	t.Helper()
	var journal v1alpha1.Journal
	Must(t, client.IgnoreNotFound(c.Client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: v1alpha1.JournalName}, &journal)))
	return journal.Entries
}

// Entries returns a namespace's entries with one reason, newest first.
func (c *Cluster) Entries(t testing.TB, namespace, reason string) []v1alpha1.JournalEntry {
	t.Helper()
	return slices.DeleteFunc(c.Journal(t, namespace), func(e v1alpha1.JournalEntry) bool { return e.Reason != reason })
}

// AwaitEntry waits until a namespace's journal has an entry with a reason, and returns the newest.
func (c *Cluster) AwaitEntry(t testing.TB, namespace, reason string) v1alpha1.JournalEntry {
	t.Helper()
	var entries []v1alpha1.JournalEntry
	Eventually(t, "the journal has an entry for "+reason, func() error {
		entries = c.Entries(t, namespace, reason)
		return Expect(len(entries) > 0, "it has none")
	})
	return entries[0]
}

// HasCondition checks the reason of one of a Sizing's conditions.
func HasCondition(kind, reason string) func(*v1alpha1.Sizing) error {
	return func(sizing *v1alpha1.Sizing) error {
		found := meta.FindStatusCondition(sizing.Status.Conditions, kind)
		return Expect(found != nil && found.Reason == reason, "%s is not %s but %v", kind, reason, found)
	}
}

// CheckOperatorLog fails on the first line that shows a panic, or a right that the chart does not give.
func CheckOperatorLog(log []byte) error {
	for line := range strings.Lines(string(log)) {
		denied := strings.Contains(line, "system:serviceaccount:trimtab-system:") && strings.Contains(line, " cannot ")
		confined := strings.Contains(line, "ValidatingAdmissionPolicy 'trimtab-operator-")
		if denied || confined || strings.Contains(line, "Observed a panic") {
			return fmt.Errorf("the operator logged: %s", line)
		}
	}
	return nil
}

// Describe says what a namespace holds and what Trimtab made of it.
func (c *Cluster) Describe(ctx context.Context, namespace string) string {
	var out strings.Builder
	fmt.Fprintf(&out, "namespace %s:\n", namespace)
	var sizings v1alpha1.SizingList
	var journals v1alpha1.JournalList
	if err := errors.Join(
		c.describePods(ctx, &out, namespace),
		c.Client.List(ctx, &sizings, client.InNamespace(namespace), client.Limit(10)),
		c.Client.List(ctx, &journals, client.InNamespace(namespace)),
	); err != nil {
		fmt.Fprintln(&out, err)
	}
	for _, sizing := range sizings.Items {
		fmt.Fprintf(&out, "sizing %s, policy %q:\n", sizing.Name, sizing.Status.Policy)
		for _, condition := range sizing.Status.Conditions {
			fmt.Fprintf(&out, "  %s=%s %s: %s\n", condition.Type, condition.Status, condition.Reason, condition.Message)
		}
		for _, s := range sizing.Status.Containers {
			fmt.Fprintf(&out, "  %s cpu %s: %s\n  %s memory %s: %s\n", s.Name, s.CPU.Reason, s.CPU.Message, s.Name, s.Memory.Reason, s.Memory.Message)
		}
	}
	for _, journal := range journals.Items {
		for _, e := range journal.Entries[:min(len(journal.Entries), 20)] {
			fmt.Fprintf(&out, "journal %s %s %s %s %s: %s\n", e.Time.Format(time.TimeOnly), e.Severity, e.Workload.Name, e.Action, e.Reason, e.Message)
		}
	}
	return out.String()
}
