package rewrite

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"trimtab.dev/trimtab/internal/text"
)

// publicManifests holds well-known projects' manifests, which are not part of this repository.
const publicManifests = "../../../shared/manifests"

// savings are ways in which editors store a text.
var savings = []func(string) []byte{
	func(s string) []byte { return []byte(s) },
	func(s string) []byte { return []byte(strings.ReplaceAll(s, "\n", "\r\n")) },
	func(s string) []byte { return []byte(strings.ReplaceAll(s, "\n", "\r")) },
	func(s string) []byte { return []byte("\ufeff" + s) },
	func(s string) []byte {
		data, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(strings.ReplaceAll(s, "\n", "\r\n")))
		return data
	},
	func(s string) []byte {
		data, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(s))
		return data
	},
	func(s string) []byte {
		if data, err := charmap.Windows1252.NewEncoder().Bytes([]byte(s)); err == nil {
			return data
		}
		return []byte(s)
	},
}

var newSize = map[string]string{"requests.cpu": "125m", "requests.memory": "96Mi", "limits.memory": "7Gi"}

// resize gives every container of a file the new size, in memory, and requires that a second run finds nothing to do.
func resize(t *testing.T, data []byte) (after []byte, containers int) {
	t.Helper()
	for run := range 2 {
		tree, err := Open(t.Context(), Options{Paths: []string{"-"}, Stdin: bytes.NewReader(data)})
		must(t, err)
		var lines []string
		for _, w := range tree.Workloads {
			for _, c := range slices.Concat(w.Pod.Spec.Containers, w.Pod.Spec.InitContainers) {
				for _, path := range []string{"requests.cpu", "requests.memory", "limits.memory"} {
					lines = append(lines, w.Name+" "+c.Name+" "+path+" "+newSize[path])
				}
			}
		}
		wishes := wishesOf(tree, lines)
		edited, err := tree.Plan(t.Context(), wishes)
		if must(t, err); len(tree.Problems) > 0 || (run == 1 && len(wishes) > 0) {
			t.Fatalf("run %d has %d wishes and %v, in:\n%s", run+1, len(wishes), tree.Problems, text.Decode(data))
		}
		if containers = len(lines) / len(newSize); len(edited) > 0 {
			data = edited[0].After
		}
	}
	return data, containers
}

// sizeLine matches a line that holds nothing but sizes, with the comment after them left out.
var sizeLine = regexp.MustCompile(`(?m)^[ -]*((resources|requests|limits):( \{\}?)?|(cpu|memory): [^\s]+|\},?)( *#.*)?\n`)

func TestPublicManifestsChangeOnlyInTheirSizes(t *testing.T) {
	files, _ := filepath.Glob(publicManifests + "/*.yaml")
	if len(files) == 0 {
		t.Skip("the public manifests are not in " + publicManifests)
	}
	total := 0
	for _, name := range files {
		original, err := os.ReadFile(name)
		must(t, err)
		clean, containers := resize(t, original)
		total += containers
		same(t, sizeLine.ReplaceAllString(string(original), "$5"), sizeLine.ReplaceAllString(string(clean), "$5"))
		if containers > 0 && strings.Count(string(clean), newSize["requests.cpu"]) < containers {
			t.Errorf("%s lacks the new sizes", name)
		}
		for i, save := range savings {
			if got, _ := resize(t, save(string(original))); !bytes.Equal(got, save(string(clean))) {
				t.Errorf("%s, saved in way %d, does not give the clean file's result saved in that way", name, i)
			}
		}
	}
	if total < 45 {
		t.Errorf("only %d containers were found", total)
	}
}

// entry is a map's entry. Its value is a string, a list of maps, or a map: a []entry.
type entry struct {
	key   string
	value any
}

// writer writes a tree in a layout that follows from its seed and the tree's shape, whatever the values are.
type writer struct {
	*rand.Rand
	json    bool
	anchors int
}

func (w *writer) pick(options ...string) string { return options[w.IntN(len(options))] }

func (w *writer) scalar(value string) string {
	if w.json {
		return `"` + value + `"`
	}
	w.anchors++
	quote := w.pick("", "", `"`, "'")
	return w.pick("", "", "", fmt.Sprintf("&a%d ", w.anchors), "!!str ") + quote + value + quote
}

func (w *writer) lineEnd() string {
	if w.json {
		return "\n"
	}
	return w.pick("\n", "\n", "\n", "  \n", " # cpu: 1, {é}\n", "\n\n", "\n# memory: 1Gi\n")
}

func (w *writer) flow(value any, indent string) string {
	var members []string
	open, shut, inner := "{", "}", indent+"  "
	switch v := value.(type) {
	case string:
		return w.scalar(v)
	case [][]entry:
		open, shut = "[", "]"
		for _, item := range v {
			members = append(members, w.flow(item, inner))
		}
	case []entry:
		for _, e := range v {
			if w.json {
				e.key = `"` + e.key + `"`
			}
			members = append(members, e.key+": "+w.flow(e.value, inner))
		}
	}
	if len(members) == 0 || w.IntN(2) == 0 {
		return open + strings.Join(members, ", ") + shut
	}
	if !w.json {
		members[len(members)-1] += w.pick("", ",")
	}
	return open + w.lineEnd() + inner + strings.Join(members, ","+w.lineEnd()+inner) + w.lineEnd() + inner + shut
}

func (w *writer) block(entries []entry, indent string) (out string) {
	for _, e := range entries {
		out += indent + e.key + w.pick(":", ":", " :")
		inner := indent + w.pick(" ", "  ", "    ")
		fields, isMap := e.value.([]entry)
		items, isList := e.value.([][]entry)
		switch flow := w.IntN(5) == 0; {
		case e.key == "script":
			out += w.pick(" |\n", " |+\n", " >-\n") + inner + "# cpu: 1\n" + inner + "memory: 1Gi\n\n"
		case isMap && len(fields) == 0:
			out += w.pick("", " {}", " null", " ~") + w.lineEnd()
		case isMap && !flow:
			out += w.lineEnd() + w.block(fields, inner)
		case isList && !flow:
			out += w.lineEnd()
			dash := w.pick(indent, inner) + w.pick("- ", "-   ")
			for _, item := range items {
				out += dash + w.block(item, strings.Repeat(" ", len(dash)))[len(dash):]
			}
		default:
			out += w.pick(" ", "   ") + w.flow(e.value, inner) + w.lineEnd()
		}
	}
	return out
}

// randomManifest has the new sizes if resized is set. With gaps, it lacks some of the values, or their maps.
func randomManifest(seed uint64, resized, gaps bool) string {
	w := &writer{Rand: rand.New(rand.NewPCG(seed, 0)), json: seed%5 == 0}
	some := func(entries ...entry) []entry {
		w.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
		return slices.DeleteFunc(entries, func(e entry) bool { return e.key != "name" && gaps && w.IntN(3) == 0 })
	}
	amount := func(path, old string) entry {
		if resized {
			old = newSize[path]
		}
		return entry{strings.Split(path, ".")[1], old}
	}
	var containers [][]entry
	for i := range 1 + w.IntN(3) {
		containers = append(containers, some(entry{"name", fmt.Sprint("c", i)}, entry{"image", "é/a"}, entry{"script", "x"}, entry{"resources", some(
			entry{"requests", some(amount("requests.cpu", "1500m"), amount("requests.memory", "1Gi"))},
			entry{"limits", some(amount("limits.memory", "2Gi"), entry{"cpu", "4000m"})},
		)}))
	}
	pod := []entry{{"apiVersion", "v1"}, {"kind", "Pod"}, {"metadata", []entry{{"name", "a"}}}, {"spec", []entry{{"containers", containers}}}}
	if w.json {
		return w.flow(pod, "")
	}
	return w.pick("", "---\n", "# é\n---\n") + strings.TrimSuffix(w.block(pod, ""), w.pick("", "\n"))
}

var emptyValues = regexp.MustCompile(` (\{\}|null|~)`)

func TestRandomFormattingStays(t *testing.T) {
	for seed := range uint64(500) {
		save := savings[seed%uint64(len(savings))]
		// The same layout with the new values is what must come out, byte for byte.
		if got, _ := resize(t, save(randomManifest(seed, false, false))); !bytes.Equal(got, save(randomManifest(seed, true, false))) {
			t.Fatalf("seed %d:\n%s", seed, cmp.Diff(randomManifest(seed, true, false), string(text.Decode(got))))
		}
		// Where values are missing, text is only added. Another YAML parser says what it means.
		before := randomManifest(seed, true, true)
		got, _ := resize(t, []byte(before))
		rest := string(got)
		for _, r := range emptyValues.ReplaceAllString(before, "") {
			var found bool
			if _, rest, found = strings.Cut(rest, string(r)); !found {
				t.Fatalf("seed %d lost text:\n%s", seed, cmp.Diff(before, string(got)))
			}
		}
		var want, have any
		must(t, yaml.Unmarshal([]byte(before), &want))
		must(t, yaml.Unmarshal(got, &have))
		for i := range listAt(want, "spec", "containers") {
			for path, value := range newSize {
				want = with(want, Path{"spec", "containers", i, "resources"}.Then(PathOf(strings.Split(path, ".")...)...), value)
			}
		}
		if diff := cmp.Diff(want, have); diff != "" {
			t.Fatalf("seed %d:\n%s\n%s", seed, diff, got)
		}
	}
}
