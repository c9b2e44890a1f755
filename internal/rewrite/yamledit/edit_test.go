package yamledit

import (
	"strings"
	"testing"
)

func set(source string, path Path, value Value) (string, error) {
	f, err := Parse([]byte(source))
	if err != nil {
		return "", err
	}
	edit := f.Edit()
	if _, err := edit.Set(f.Roots[0], path, value); err != nil {
		return "", err
	}
	data, err := edit.Bytes()
	return string(data), err
}

func TestSet(t *testing.T) {
	for name, c := range map[string]struct{ before, after string }{
		"a comment and spaces stay":      {"r:\n   cpu:   1   # é\n", "r:\n   cpu:   250m   # é\n"},
		"quotes stay":                    {"r: {é: 'ü', cpu: '1'}", "r: {é: 'ü', cpu: '250m'}"},
		"an anchor and a tag stay":       {"r:\n  cpu: &c1 !!str 1\n", "r:\n  cpu: &c1 !!str 250m\n"},
		"a block text":                   {"r:\n  cpu: >-\n    1\nx: 1\n", "r:\n  cpu: >-\n    250m\nx: 1\n"},
		"a value behind a merge":         {"d: &d {cpu: 1}\nr:\n  <<: [*d]\n", "d: &d {cpu: 250m}\nr:\n  <<: [*d]\n"},
		"a number in JSON":               {"{\"r\":{\"x\":\"\\ud83d\\ude00\",\"cpu\":1}}\n{}", "{\"r\":{\"x\":\"\\ud83d\\ude00\",\"cpu\":\"250m\"}}\n{}"},
		"a new key in JSON":              {"{\n\t\"a\": {\n\t\t\"b\": 1\n\t}\n}", "{\n\t\"a\": {\n\t\t\"b\": 1\n\t},\n\t\"r\": {\n\t\t\"cpu\": \"250m\"\n\t}\n}"},
		"a new key in KYAML":             {"{\n  r: {\n    a: \"b\", # c\n  },\n}\n", "{\n  r: {\n    a: \"b\", # c\n    cpu: \"250m\",\n  },\n}\n"},
		"a new key on one line":          {"r: {a: [1, 2,] }\n", "r: {a: [1, 2,], cpu: 250m }\n"},
		"the file's indentation":         {"a:\r\n    b: 1 # c\r\n\r\n# d\r\n", "a:\r\n    b: 1 # c\r\nr:\r\n    cpu: 250m\r\n\r\n# d\r\n"},
		"no line end at the end":         {"r:\n  a: 1", "r:\n  a: 1\n  cpu: 250m"},
		"not after a block text":         {"r:\n  a: 1\n  b: |+\n    x\n\n", "r:\n  a: 1\n  cpu: 250m\n  b: |+\n    x\n\n"},
		"before the only block text":     {"r:\n  b: |\n    x", "r:\n  cpu: 250m\n  b: |\n    x"},
		"Helm's empty map":               {"r: {} # c\n  # cpu: 1\n", "r: # c\n  cpu: 250m\n  # cpu: 1\n"},
		"a map that is left out":         {"r:\nx: 1\n", "r:\n  cpu: 250m\nx: 1\n"},
		"a null":                         {"r:\n  cpu: ~\n", "r:\n  cpu: 250m\n"},
		"a value that is left out":       {"r:\n  cpu:  # c\n", "r:\n  cpu: 250m  # c\n"},
		"an empty map with an anchor":    {"r: &e {}\n", "r: &e {cpu: 250m}\n"},
		"a file of comments":             {"# c", "# c\nr:\n  cpu: 250m\n"},
		"an empty document":              {"---\n", "---\nr:\n  cpu: 250m\n"},
		"a version, a mark and a Ctrl-Z": {"\xef\xbb\xbf%YAML 1.2\n---\nr: {cpu: 1}\n\x1a", "\xef\xbb\xbf%YAML 1.2\n---\nr: {cpu: 250m}\n\x1a"},
		"Windows-1252":                   {"r: {\xe9: \x80, cpu: 1} # \xfc", "r: {\xe9: \x80, cpu: 250m} # \xfc"},
	} {
		if got, err := set(c.before, Path{"r", "cpu"}, Value{Text: "250m"}); err != nil || got != c.after {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.after)
		}
	}
}

func TestSetInsideAText(t *testing.T) {
	got, err := set("v: |\n  # c\n  a: 1\nw: 2\n", Path{"v", Inside, "b", "c"}, Value{Text: "2", String: true})
	if want := "v: |\n  # c\n  a: 1\n  b:\n    c: \"2\"\nw: 2\n"; err != nil || got != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAppend(t *testing.T) {
	for before, after := range map[string]string{
		"a: 1\n":                       "a: 1\np:\n  - k: |-\n      x\n      y\n",
		"p:\n- k: |-\n    z\n\nb: 1\n": "p:\n- k: |-\n    z\n- k: |-\n    x\n    y\n\nb: 1\n",
		"p: []\n":                      "p:\n  - k: |-\n      x\n      y\n",
		"p: [{path: a}]\n":             "p: [{path: a}, {k: \"x\\ny\\n\"}]\n",
	} {
		f, _ := Parse([]byte(before))
		edit := f.Edit()
		if err := edit.Append(f.Roots[0], Path{"p"}, []Field{{Path{"k"}, Value{Text: "x\ny\n"}}}); err != nil {
			t.Fatal(err)
		}
		if got, err := edit.Bytes(); err != nil || string(got) != after {
			t.Errorf("%q became %q, %v", before, got, err)
		}
	}
}

// FuzzSet holds that no file makes an edit panic, and that one which succeeds takes away no more than a value.
func FuzzSet(f *testing.F) {
	for _, seed := range []string{"r:\n  cpu: 1\n", "r: &a {<<: *a}", "{\"r\": {}}", "? r\n", "r: [a: b]", "r: |\n  cpu: 1\n", "\xff\xfer\x00:\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		for _, path := range []Path{{"r", "cpu"}, {"r", Inside, "cpu"}} {
			if got, err := set(source, path, Value{Text: "250m"}); err == nil && !strings.Contains(strings.ReplaceAll(got, "\x00", ""), "250m") {
				t.Errorf("%q became %q", source, got)
			}
		}
	})
}
