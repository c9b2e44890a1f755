package size_test

import (
	"math"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"trimtab.dev/trimtab/internal/engine/size"
)

func TestQuantitiesBecomeAmountsAndBack(t *testing.T) {
	for _, c := range []struct {
		r       size.Resource
		text    string
		amount  int64
		written string
	}{
		{size.CPU, "250m", 250, "250m"},
		{size.CPU, "1.5", 1500, "1500m"},
		{size.CPU, "100u", 1, "1m"},
		{size.CPU, "-1", 0, "0"},
		{size.CPU, "9E", size.Ceiling, "4503599627370496m"},
		{size.Memory, "1.5Gi", 1536 * size.Mi, "1536Mi"},
		{size.Memory, "500M", 500e6, "500M"},
		{size.Memory, "1e9", 1e9, "1G"},
		{size.Memory, "400m", 1, "1"},
		{size.Memory, "1e400", size.Ceiling, "4Pi"},
	} {
		amount := c.r.Amount(new(resource.MustParse(c.text)))
		if written := c.r.Quantity(amount); amount != c.amount || written.String() != c.written {
			t.Errorf("%s of %s is %d, written %s; want %d and %s", c.r, c.text, amount, &written, c.amount, c.written)
		}
	}
}

func TestRoundUp(t *testing.T) {
	tenth := 1.1
	for _, c := range []struct {
		amount     float64
		step, want int64
	}{
		{100 * tenth, 1, 110}, {110.01, 1, 111}, {101, 50, 150}, {150, 50, 150}, {0.001, 50, 50},
		{0, 50, 0}, {-3, 1, 0}, {math.NaN(), 1, 0}, {math.Inf(1), size.Mi, size.Ceiling},
	} {
		if got := size.RoundUp(c.amount, c.step); got != c.want {
			t.Errorf("RoundUp(%v, %d) = %d, want %d", c.amount, c.step, got, c.want)
		}
	}
}

func TestText(t *testing.T) {
	for want, text := range map[string]interface{ String() string }{
		"0": size.CPU.Text(0), "0.4m": size.CPU.UsageText(0.42), "250m": size.CPU.Text(250), "2": size.CPU.Text(2000),
		"1500m": size.CPU.Text(1500), "12.5": size.CPU.Text(12500), "-100m": size.CPU.Text(-100),
		"512": size.Memory.Text(512), "4Ki": size.Memory.Text(4096), "100Mi": size.Memory.Text(100 * size.Mi),
		"1.5Gi": size.Memory.Text(1536 * size.Mi), "1100Mi": size.Memory.Text(1100 * size.Mi), "10.74Gi": size.Memory.Text(11000 * size.Mi),
		"CPU none (limit 1), memory 64Mi": size.Size{{Limit: 1000}, {Request: 64 * size.Mi}},
	} {
		if got := text.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNoLimitIsTheLoosest(t *testing.T) {
	limited, unlimited := size.Pair{Request: 200, Limit: 900}, size.Pair{Request: 100}
	if !limited.LimitBelow(unlimited) || unlimited.LimitBelow(limited) || unlimited.LimitBelow(unlimited) {
		t.Error("only a limit can be below another")
	}
	if got, want := limited.AtLeast(unlimited), (size.Pair{Request: 200}); got != want || unlimited.AtLeast(limited) != want {
		t.Errorf("got %v, want %v either way", got, want)
	}
}

func TestWriteToKeepsWhatItDoesNotChange(t *testing.T) {
	requirements := corev1.ResourceRequirements{Requests: corev1.ResourceList{
		"cpu": resource.MustParse("1"), "memory": resource.MustParse("1e9"), "nvidia.com/gpu": resource.MustParse("1"),
	}}
	size.Size{{Request: 250}, {Request: 1e9, Limit: 2 * size.Gi}}.WriteTo(&requirements)
	requests, limits := requirements.Requests, requirements.Limits
	if requests.Cpu().String() != "250m" || requests.Memory().String() != "1e9" || len(requests) != 3 || limits.Memory().String() != "2Gi" || len(limits) != 1 {
		t.Errorf("got %v", requirements)
	}
}
