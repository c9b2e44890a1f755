// Package notify sends the journal's alerts to Slack, webhooks and mail.
//
// It only reads what sizing has stored, so a
// receiver that is down or slow can delay nothing but its own messages.
package notify

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/user/troubleshoot"
)

// Alert is a journal entry with its namespace.
type Alert struct {
	Namespace string `json:"namespace"`
	v1alpha1.JournalEntry
	// Help links to the alert's section of the troubleshooting page. It is set when the alert is sent.
	Help string `json:"help,omitempty"`
}

// Message is what one delivery carries. It is the body of a webhook request.
type Message struct {
	// Version changes only when a field is removed or changes meaning.
	Version int     `json:"version"`
	Cluster string  `json:"cluster,omitempty"`
	Test    bool    `json:"test,omitempty"`
	Title   string  `json:"title"`
	Alerts  []Alert `json:"alerts"`
}

func newMessage(r route, alerts []Alert) Message {
	for i := range alerts {
		alerts[i].Help = troubleshoot.Link(r.troubleshootingURL, alerts[i].Reason)
	}
	return Message{Version: 1, Cluster: r.cluster, Title: titled(r.cluster, summary(alerts)), Alerts: alerts}
}

// hasLink is false where Help is only a path in Trimtab's source.
func (a Alert) hasLink() bool { return strings.HasPrefix(a.Help, "http") }

// advice gives the link, or else the command that prints the same section.
func (a Alert) advice() string {
	if a.hasLink() {
		return "What to do: " + oneLine(a.Help)
	}
	return "What to do: run trimtab troubleshoot " + troubleshoot.For(a.Reason).Anchor + " (" + troubleshoot.Source + ")"
}

func testMessage(cluster string) Message {
	return Message{Version: 1, Cluster: cluster, Test: true, Title: titled(cluster, "test message"), Alerts: []Alert{}}
}

const testText = "This receiver works. Trimtab's alerts will arrive here."

func titled(cluster, subject string) string {
	if cluster != "" {
		return oneLine("Trimtab (" + cluster + "): " + subject)
	}
	return oneLine("Trimtab: " + subject)
}

func summary(alerts []Alert) string {
	if len(alerts) == 1 {
		return alerts[0].heading()
	}
	counts := map[v1alpha1.Severity]int{}
	for _, alert := range alerts {
		counts[alert.Severity]++
	}
	var parts []string
	for _, severity := range severities {
		if counts[severity] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[severity], severity))
		}
	}
	return fmt.Sprintf("%d alerts (%s)", len(alerts), strings.Join(parts, ", "))
}

// severities is the order of delivery.
var severities = []v1alpha1.Severity{v1alpha1.SeverityCritical, v1alpha1.SeverityWarning, v1alpha1.SeverityInfo}

func (a Alert) heading() string {
	return oneLine(fmt.Sprintf("[%s] %s in %s/%s", a.Severity, a.Reason, a.Namespace, a.Workload))
}

func (a Alert) details() string {
	parts := []string{a.Time.UTC().Format(time.DateTime) + " UTC"}
	if a.Container != "" {
		parts = append(parts, "container "+a.Container)
	}
	if a.Pod != "" {
		parts = append(parts, "pod "+a.Pod)
	}
	return oneLine(strings.Join(parts, ", "))
}

// oneLine keeps users' text from starting a line, a mail header or a terminal sequence of its own.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == '\u2028' || r == '\u2029' {
			return ' '
		}
		return r
	}, text)
}

func truncate(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}
