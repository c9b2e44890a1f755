package troubleshoot

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile("../../../" + path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestEachRuleLinksToTheTopicThatListsIt(t *testing.T) {
	var file struct {
		Groups []struct {
			Rules []struct {
				Alert       string
				Annotations map[string]string
			}
		}
	}
	if err := yaml.Unmarshal(read(t, "charts/trimtab/files/rules.yaml"), &file); err != nil {
		t.Fatal(err)
	}
	for _, rule := range file.Groups[0].Rules {
		if got, want := rule.Annotations["runbook_url"], Link("", rule.Alert); Find(rule.Alert) == nil || got != want {
			t.Errorf("%s links to %q; the page should list it, and the link be %q", rule.Alert, got, want)
		}
	}
}

func TestEachTopicIsWholeAndListsOnlyAlertsThatExist(t *testing.T) {
	// The last two are a Concern's own reason and a state of a rollout.
	known := string(read(t, "docs/reference/reasons.md")) + string(read(t, "docs/monitoring.md")) + "`AtMaximum` `QuotaExceeded`"
	for i, topic := range Read().Topics {
		if len(topic.Steps) == 0 || len(topic.Alerts) == 0 || !regexp.MustCompile(`^[a-z-]+$`).MatchString(topic.Anchor) || len(read(t, topic.More)) == 0 {
			t.Errorf("not whole: %+v", topic)
		}
		for _, alert := range topic.Alerts {
			if !strings.Contains(known, "`"+alert+"`") || Find(alert) != &Read().Topics[i] {
				t.Errorf("%s does not exist, or is listed twice", alert)
			}
		}
	}
	if got := For("AReasonOfALaterRelease").Anchor; got != "any-other-alert" {
		t.Errorf("an unknown reason leads to %s", got)
	}
}
