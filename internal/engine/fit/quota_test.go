package fit

import (
	"testing"

	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
)

func TestFitUnderAQuota(t *testing.T) {
	cpu := func(request, limit int64) size.Size { return size.Size{size.CPU: {Request: request, Limit: limit}} }
	requests, limits := quota.Dimension{Resource: size.CPU}, quota.Dimension{Resource: size.CPU, Limit: true}
	for name, c := range map[string]struct {
		inPlace        bool
		capped         quota.Dimension
		free           int64
		from, to, want size.Size
		why            reason.Code
	}{
		"a resize needs room for its growth":                            {true, requests, 200, cpu(100, 0), cpu(300, 0), cpu(300, 0), ""},
		"a resize is made whole or not at all":                          {true, requests, 199, cpu(100, 0), cpu(300, 0), cpu(100, 0), quota.NoQuotaRoom},
		"a decrease needs no room":                                      {true, requests, 0, cpu(300, 0), cpu(100, 0), cpu(100, 0), ""},
		"a new pod needs room for all of it":                            {false, requests, 300, cpu(100, 0), cpu(300, 0), cpu(300, 0), ""},
		"a new pod gets what there is room for":                         {false, requests, 250, cpu(100, 0), cpu(300, 0), cpu(250, 0), quota.NoQuotaRoom},
		"a new pod is not cut below its declaration":                    {false, requests, 50, cpu(100, 0), cpu(300, 0), cpu(100, 0), quota.NoQuotaRoom},
		"a BestEffort pod is not sized into a quota that needs a limit": {false, limits, 9000, cpu(0, 0), cpu(300, 0), cpu(0, 0), QuotaNeedsValue},
	} {
		pod := &Pod{InPlace: c.inPlace, Containers: []Container{{Name: "app", From: c.from, To: c.to}}}
		Fit(pod, &Constraints{Quota: quota.Caps{{Quota: "team", Key: c.capped.Key(), Dimension: c.capped, Hard: c.free}}})
		if got := pod.Containers[0]; got.To != c.want || got.Notes[size.CPU].Reason.Code != c.why {
			t.Errorf("%s: got %s, %q", name, got.To, got.Notes[size.CPU].Reason)
		}
	}
}
