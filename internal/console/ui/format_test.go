package ui

import (
	"strings"
	"testing"
	"time"

	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/summary"
)

func TestTextForPeople(t *testing.T) {
	for _, c := range [][2]string{
		{words("OOMKilledAtYourLimit"), "OOM killed at your limit"},
		{words("QoSClass"), "QoS class"},
		{words("CPUSaturated"), "CPU saturated"},
		{grouped(-1234567.891, 2), "−1,234,567.89"},
		{grouped(-0.001, 2), "0.00"},
		{bulkText(size.CPU, 1000), "1 core"},
		{bulkText(size.CPU, 10_000), "10 cores"},
		{bulkText(size.CPU, 0), "0 cores"},
		{bulkText(size.Memory, -1536*size.Mi), "−1.5 GiB"},
		{exact(size.Memory, size.Gi+size.Mi), "1025Mi"},
		{share(3, 2), "100.0%"},
		{share(1, 0), "0%"},
		{Frame{Now: time.Unix(300, 0)}.ago(time.Unix(0, 0)), "5 min ago"},
		{waitingText(summary.Savings{Waiting: summary.Amounts{CPU: -540}, WaitingPerMonth: &summary.Money{Amount: -13, Currency: "USD"}}), "0.54 cores more (13.00 USD more a month)"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestASliderReachesWellAboveALargeSize(t *testing.T) {
	if got := stops(size.Memory, size.Pair{Request: 64 * size.Gi}); !strings.HasPrefix(got, "32Mi ") || !strings.Contains(got, " 256Gi") {
		t.Errorf("the stops are %s", got)
	}
}
