package notify

import (
	"strings"

	"trimtab.dev/trimtab/api/v1alpha1"
)

type slackMessage struct {
	// Text is what notifications show.
	Text     string       `json:"text"`
	Markdown bool         `json:"mrkdwn"`
	Blocks   []slackBlock `json:"blocks"`
}

type slackBlock struct {
	Type     string      `json:"type"`
	Text     *slackText  `json:"text,omitempty"`
	Elements []slackText `json:"elements,omitempty"`
}

type slackText struct {
	Type  string `json:"type"`
	Text  string `json:"text"`
	Emoji *bool  `json:"emoji,omitempty"`
}

var (
	slackEscaper  = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	severityMarks = map[v1alpha1.Severity]string{
		v1alpha1.SeverityCritical: "🔴", v1alpha1.SeverityWarning: "🟠", v1alpha1.SeverityInfo: "🔵",
	}
)

// plain is the only way that an entry's text enters a message, so no name or reason can
// mention a channel, link or format. It fits the limit after escaping.
func plain(text string, limit int) *slackText {
	escaped := slackEscaper.Replace(text)
	for keep := limit; len(escaped) > limit; keep = keep * 9 / 10 {
		escaped = slackEscaper.Replace(truncate(text, keep))
	}
	return &slackText{Type: "plain_text", Text: escaped, Emoji: new(false)}
}

// slackAdvice is a link where an admin has given the page's address.
func slackAdvice(alert Alert, limit int) slackText {
	if !alert.hasLink() {
		return *plain(alert.advice(), limit)
	}
	return slackText{Type: "mrkdwn", Text: "<" + slackEscaper.Replace(alert.Help) + "|What to do>"}
}

func slackPayload(message Message) slackMessage {
	const headerLimit, textLimit = 150, 2000
	blocks := []slackBlock{{Type: "header", Text: plain(message.Title, headerLimit)}}
	if message.Test {
		blocks = append(blocks, slackBlock{Type: "section", Text: plain(testText, textLimit)})
	}
	for _, alert := range message.Alerts {
		text := severityMarks[alert.Severity] + " " + alert.heading() + "\n" + oneLine(alert.Message)
		blocks = append(blocks,
			slackBlock{Type: "section", Text: plain(text, textLimit)},
			slackBlock{Type: "context", Elements: []slackText{*plain(alert.details(), textLimit), slackAdvice(alert, textLimit)}})
	}
	return slackMessage{Text: plain(message.Title, textLimit).Text, Blocks: blocks}
}
