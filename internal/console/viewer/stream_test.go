package viewer

import (
	"encoding/json"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/yaml"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit/kittest"
)

func TestAStreamedListIsWhatTheUsualDecoderReads(t *testing.T) {
	items := []string{
		`{"spec":{"containers":[{"name":"a","cpu":{"request":"1e999999999"},"memory":{"limit":"1Gi"}}]}}`,
		`{"spec":{"pausedUntil":"soon"},"status":{"pods":3}}`,
	}
	for document := range strings.SplitSeq(kittest.Shop+"\n---\n"+kittest.Safety+"\n---\n"+kittest.Variants, "\n---\n") {
		if item, err := yaml.YAMLToJSON([]byte(document)); err == nil && strings.Contains(string(item), `"kind":"Sizing"`) {
			items = append(items, string(item))
		}
	}
	text := `{"items":[` + strings.Join(items, ",") + `],"metadata":{"resourceVersion":"7"}}`
	var want v1alpha1.SizingList
	if err := json.Unmarshal([]byte(text), &want); err != nil || len(want.Items) < 6 {
		t.Fatal(len(want.Items), err)
	}
	var got []v1alpha1.Sizing
	version, err := sizingKind.read(strings.NewReader(text), func(s *v1alpha1.Sizing) { got = append(got, *s) })
	if err != nil || version != "7" || !equality.Semantic.DeepEqual(got, want.Items) {
		t.Errorf("version %q, error %v:\n got %+v\nwant %+v", version, err, got, want.Items)
	}
	if _, err := sizingKind.read(strings.NewReader(text[:len(text)/2]), func(*v1alpha1.Sizing) {}); err == nil {
		t.Error("a list that broke off was taken as whole")
	}
}
