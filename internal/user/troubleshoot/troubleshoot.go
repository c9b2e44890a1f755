// Package troubleshoot reads the troubleshooting page, and finds the section for an alert.
//
// The page may use only this of Markdown: a heading for each topic, paragraphs, one numbered list, code between
// backticks, and the lines "Alerts:" and "More:". Its last topic takes every alert that no other lists.
package troubleshoot

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"trimtab.dev/trimtab/docs"
)

// Source is where the page is in Trimtab's source, and so what a link starts with unless it is given an address.
const Source = "docs/troubleshooting.md"

// Topic is one symptom.
type Topic struct {
	// Anchor is the heading as a link's fragment.
	Anchor, Title string
	Text, Steps   []string
	// Alerts lists the reason codes and the alert rules that lead here.
	Alerts []string
	// More is the page of the docs that has the details.
	More string
}

// Page is the whole page.
type Page struct {
	Intro  []string
	Topics []Topic
}

var (
	step = regexp.MustCompile(`^[0-9]+\. `)
	code = regexp.MustCompile("`([^`]+)`")
	link = regexp.MustCompile(`\]\(([^)]+)\)`)
)

// Read returns the page, which must not be changed.
var Read = sync.OnceValue(func() *Page {
	sections := strings.Split(docs.Troubleshooting, "\n## ")
	page := &Page{Intro: parseTopic(sections[0]).Text}
	for _, section := range sections[1:] {
		page.Topics = append(page.Topics, parseTopic(section))
	}
	return page
})

func parseTopic(section string) Topic {
	title, body, _ := strings.Cut(section, "\n")
	title = strings.TrimSpace(title)
	topic := Topic{Title: title, Anchor: strings.ReplaceAll(strings.ToLower(title), " ", "-")}
	for line := range strings.Lines(body) {
		switch line = strings.TrimSpace(line); {
		case line == "":
		case step.MatchString(line):
			topic.Steps = append(topic.Steps, step.ReplaceAllString(line, ""))
		case strings.HasPrefix(line, "Alerts: "):
			for _, match := range code.FindAllStringSubmatch(line, -1) {
				topic.Alerts = append(topic.Alerts, match[1])
			}
		case strings.HasPrefix(line, "More: ") && link.MatchString(line):
			topic.More = "docs/" + link.FindStringSubmatch(line)[1]
		default:
			topic.Text = append(topic.Text, line)
		}
	}
	return topic
}

// Find returns the topic that has this anchor or lists this alert, or nil.
func Find(name string) *Topic {
	topics, is := Read().Topics, func(text string) bool { return strings.EqualFold(text, name) }
	if i := slices.IndexFunc(topics, func(t Topic) bool { return is(t.Anchor) || slices.ContainsFunc(t.Alerts, is) }); i >= 0 {
		return &topics[i]
	}
	return nil
}

// For returns the topic of an alert's reason. Every reason has one.
func For(reason string) *Topic {
	topics := Read().Topics
	return cmp.Or(Find(reason), &topics[len(topics)-1])
}

// Link leads to a reason's topic on the page at an address, which may be empty.
func Link(address, reason string) string { return cmp.Or(address, Source) + "#" + For(reason).Anchor }
