package classcmd

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// asList is what kubectl get -o json would make of the documents.
func asList(t *testing.T, text string) string {
	t.Helper()
	var items []any
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(text)); ; {
		var item any
		if decoder.Decode(&item) != nil {
			break
		}
		if item != nil {
			items = append(items, item)
		}
	}
	list, err := json.MarshalIndent(map[string]any{"apiVersion": "v1", "kind": "List", "items": items}, "", "\t")
	if err != nil {
		t.Fatal(err)
	}
	return string(list)
}

func TestPublicManifestsAsPeopleSaveThemGiveTheSameResult(t *testing.T) {
	files, _ := filepath.Glob("../../../../shared/manifests/*.yaml")
	if len(files) == 0 {
		t.Skip("this test reads public manifests from ../shared/manifests, which is absent")
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		clean := string(data)
		windows := strings.ReplaceAll(clean, "\n", "\r\n")
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
		if err != nil {
			t.Fatal(err)
		}
		want := admit(t, "", "-f", file, "--class", "general-purpose")
		if !strings.Contains(want.Stdout, "kind: List") {
			t.Fatalf("%s: %s", file, want)
		}
		for form, text := range map[string]string{
			"BOM and CRLF": "\ufeff" + windows, "UTF-16": utf16, "a JSON List": asList(t, clean), "empty documents": "# exported\n---\n\n---\n" + clean + "\n---\n",
		} {
			if got := admit(t, text, "-f", "-", "--class", "general-purpose"); got.Stdout != want.Stdout || got.Code != want.Code {
				t.Errorf("%s with %s gives another result:\n%s", file, form, got.Stderr)
			}
		}
	}
}
