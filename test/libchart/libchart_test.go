// Package libchart holds `trimtab calc` and the library chart, rendered by real helm, to the same results.
package libchart

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/yaml"

	"trimtab.dev/trimtab/internal/cli/classcmd"
	"trimtab.dev/trimtab/internal/cli/kit/kittest"
	"trimtab.dev/trimtab/internal/engine/ratio"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/programs"
)

type vector struct {
	Helper    string         `json:"helper"`
	Size      map[string]any `json:"size,omitempty"`
	Preset    string         `json:"preset,omitempty"`
	Min       map[string]any `json:"min,omitempty"`
	Max       map[string]any `json:"max,omitempty"`
	MaxPreset string         `json:"maxPreset,omitempty"`
	Ratios    map[string]any `json:"ratios,omitempty"`
	Want      any            `json:"want,omitempty"`
	Error     string         `json:"error,omitempty"`
}

func spell(value any) string {
	if number, ok := value.(float64); ok {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}

// calc runs a vector through the command line.
func calc(t *testing.T, v vector) kittest.Result {
	args := []string{"calc", strings.Replace(v.Helper, "Bounds", "-bounds", 1), "--offline"}
	if v.Helper != "heap" {
		args = append(args, "-o", "json")
	}
	for prefix, flat := range map[string]map[string]any{"": v.Size, "min.": v.Min, "max.": v.Max} {
		for key, value := range flat {
			args = append(args, prefix+key+"="+spell(value))
		}
	}
	for field, value := range v.Ratios {
		args = append(args, "--"+strings.Replace(field, "Storage", "-storage", 1)+"-ratio="+spell(value))
	}
	for flag, preset := range map[string]string{"--preset=": v.Preset, "--max-preset=": v.MaxPreset} {
		if preset != "" {
			args = append(args, flag+preset)
		}
	}
	return kittest.Command{New: classcmd.NewCalc}.Run(t, args...)
}

// render runs vectors through a chart that depends on the library, and returns each one's text.
func render(t *testing.T, values map[string]any, vectors ...vector) (map[string]string, error) {
	t.Helper()
	helm, err := programs.Find(t.Context(), "helm")
	kit.Must(t, err)
	chart := t.TempDir()
	kit.Must(t, os.CopyFS(chart, os.DirFS("testdata/consumer")))
	kit.Must(t, os.CopyFS(filepath.Join(chart, "charts", "trimtab-lib"), os.DirFS("../../charts/trimtab-lib")))
	values["vectors"] = vectors
	text, err := json.Marshal(values)
	kit.Must(t, err)
	kit.Must(t, os.WriteFile(filepath.Join(chart, "values.yaml"), text, 0o600))
	out, err := exec.CommandContext(t.Context(), helm, "template", chart).Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		return nil, errors.New(string(exit.Stderr))
	}
	var results corev1.ConfigMap
	kit.Must(t, errors.Join(err, yaml.Unmarshal(out, &results)))
	return results.Data, nil
}

// canonical spells each quantity of a result in one way.
func canonical(value any) any {
	if fields, ok := value.(map[string]any); ok {
		result := map[string]any{}
		for key, field := range fields {
			result[key] = canonical(field)
		}
		return result
	}
	if q, err := resource.ParseQuantity(spell(value)); err == nil {
		exact, _ := new(big.Rat).SetString(q.AsDec().String())
		return exact.RatString()
	}
	return value
}

func parsed(t *testing.T, text string) any {
	t.Helper()
	var value any
	kit.Must(t, yaml.Unmarshal([]byte(text), &value))
	return canonical(value)
}

func TestBothGiveTheVectors(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile("testdata/vectors.yaml")
	kit.Must(t, err)
	var vectors, valid []vector
	kit.Must(t, yaml.UnmarshalStrict(text, &vectors))
	for _, v := range vectors {
		if v.Error == "" {
			valid = append(valid, v)
			continue
		}
		if result := calc(t, v); result.Code == 0 || !strings.Contains(result.Stderr, v.Error) {
			t.Errorf("want the error %q:\n%s", v.Error, result)
		}
		if _, err := render(t, map[string]any{}, v); err == nil || !strings.Contains(err.Error(), v.Error) {
			t.Errorf("the chart, with %+v: got %v", v, err)
		}
	}
	rendered, err := render(t, map[string]any{}, valid...)
	kit.Must(t, err)
	for i, v := range valid {
		for side, got := range map[string]string{"calc": calc(t, v).Stdout, "the chart": rendered[strconv.Itoa(i)]} {
			if diff := cmp.Diff(canonical(v.Want), parsed(t, got)); diff != "" {
				t.Errorf("%s, with %+v (-want +got):\n%s", side, v, diff)
			}
		}
	}
}

func TestBothAgreeOnEveryPresetAndOnRandomSizes(t *testing.T) {
	t.Parallel()
	var vectors []vector
	for _, name := range ratio.PresetNames() {
		vectors = append(vectors, vector{Helper: "resources", Preset: name})
	}
	random := rand.New(rand.NewPCG(1, 2))
	number := func(most int) string {
		return fmt.Sprintf("%d.%0*d", 2+random.IntN(most), 1+random.IntN(4), random.IntN(1000))
	}
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 200 {
		vectors = append(vectors, vector{
			Helper: pick("resources", "quota", "heap"),
			Size: map[string]any{
				"cpu":               number(90) + pick("", "m", "e1", "e-2"),
				"memory":            number(3000) + pick("M", "Mi", "G", "Gi", "T", "Ti", "e7"),
				"ephemeral-storage": number(3000) + pick("", "k", "Ki", "Gi"),
			},
			Ratios: map[string]any{"cpu": number(20), "memory": number(2), "ephemeralStorage": number(900)},
		})
	}
	rendered, err := render(t, map[string]any{}, vectors...)
	kit.Must(t, err)
	for i, v := range vectors {
		if diff := cmp.Diff(parsed(t, calc(t, v).Stdout), parsed(t, rendered[strconv.Itoa(i)])); diff != "" {
			t.Errorf("with %+v (-calc +chart):\n%s", v, diff)
		}
	}
}

func TestTheCallOverridesValuesAndValuesOverrideGlobals(t *testing.T) {
	t.Parallel()
	rendered, err := render(t, map[string]any{
		"global":           map[string]any{"allocationRatios": map[string]any{"cpu": 2, "memory": 2, "ephemeralStorage": 2}},
		"allocationRatios": map[string]any{"cpu": 4, "memory": 4},
	},
		vector{Helper: "quota", Preset: "c1.small", Ratios: map[string]any{"cpu": 8}},
		vector{Helper: "preset", Preset: "t1.nano", Size: map[string]any{"cpu": 1, "memory": nil}},
		vector{Helper: "resources"})
	kit.Must(t, err)
	want := map[string]string{
		"0": "limits.cpu: \"1\"\nlimits.ephemeral-storage: 2Gi\nlimits.memory: 1Gi\nrequests.cpu: 125m\nrequests.ephemeral-storage: 1Gi\nrequests.memory: 256Mi",
		"1": "cpu: \"1\"\nephemeral-storage: 2Gi\nmemory: 128Mi",
		"2": "{}",
	}
	if diff := cmp.Diff(want, rendered); diff != "" {
		t.Error(diff)
	}
}
