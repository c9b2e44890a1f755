package size_test

import (
	"strings"
	"testing"

	"trimtab.dev/trimtab/internal/engine/size"
)

func TestParse(t *testing.T) {
	for _, test := range []struct {
		resource size.Resource
		text     string
		amount   int64
		fault    string
	}{
		{size.CPU, "250m", 250, ""},
		{size.CPU, " 1.5 ", 1500, ""},
		{size.CPU, "500", 0, "did you mean 500m?"},
		{size.CPU, "128000m", 128_000, ""},
		{size.CPU, "500M", 0, "500m for millicores"},
		{size.CPU, "2 cores", 0, "write 2 for cores"},
		{size.CPU, "1,5", 0, "use a point"},
		{size.CPU, "-1", 0, "above zero"},
		{size.Memory, "512 Mi", 512 * size.Mi, ""},
		{size.Memory, "1G", 1e9, ""},
		{size.Memory, "129e6", 129e6, ""},
		{size.Memory, "512m", 0, "did you mean 512Mi?"},
		{size.Memory, "512", 0, "is 512 bytes"},
		{size.Memory, "512MB", 0, "did you mean 512Mi?"},
		{size.Memory, "2gib", 0, "did you mean 2Gi?"},
		{size.Memory, "8Ei", 0, "more memory than any machine has"},
		{size.Memory, "1e999999999", 0, "is not an amount"},
		{size.Memory, "", 0, "empty"},
	} {
		q, err := size.Parse(test.resource, test.text)
		fault := ""
		if err != nil {
			fault = err.Error()
		}
		matches := func(got, want string) bool { return strings.Contains(got, want) && (got == "") == (want == "") }
		if amount := test.resource.Amount(&q); amount != test.amount || !matches(fault, test.fault) {
			t.Errorf("%s %q: got %d, %q; want %d, %q", test.resource, test.text, amount, fault, test.amount, test.fault)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"250m", "1.5Gi", "512MB", "1e3", "1,5", ".5", "1e-99Ki"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, r := range size.Resources {
			if q, err := size.Parse(r, text); err == nil && (r.Amount(&q) <= 0 || r.Amount(&q) >= size.Ceiling) {
				t.Errorf("%s %q was accepted as %s", r, text, &q)
			}
		}
	})
}
