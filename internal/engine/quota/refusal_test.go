package quota

import (
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"trimtab.dev/trimtab/internal/engine/size"
)

func TestRaisesAreGivenBackOnlyIfThatMakesRoom(t *testing.T) {
	lack := func(quota string, mi int64) Lack { return Lack{quota, "requests.memory", mi * size.Mi} }
	for name, c := range map[string]struct {
		lacks []Lack
		at    time.Time
		want  bool
	}{
		"both workloads' raises are just enough": {[]Lack{lack("team", 300)}, now, true},
		"they are not":                           {[]Lack{lack("team", 301)}, now, false},
		"a second quota counts neither":          {[]Lack{lack("team", 100), lack("jobs", 1)}, now, false},
		"their claims have lapsed":               {[]Lack{lack("team", 100)}, now.Add(time.Second), false},
		"nothing is lacking":                     {[]Lack{lack("team", -1)}, now, false},
	} {
		var ledger Ledger
		ledger.Set("shop", "api", Claim{Caps: teamCaps(), Raises: memory(100, 0), Until: now})
		ledger.Set("shop", "web", Claim{Caps: teamCaps(), Raises: memory(200, 0), Until: now})
		refuses := func(after time.Duration) bool {
			caps := teamCaps()
			ledger.Annotate(caps, "shop", "api", c.at.Add(after), nil)
			return caps[0].RefusesPod == "runner"
		}
		refusal := Refusal{"runner", c.lacks}
		if ledger.Refuse("shop", refusal, c.at) != c.want || ledger.Refuse("shop", refusal, c.at) {
			t.Errorf("%s: the wait must begin once (%t) or never", name, c.want)
		}
		ledger.Drop("shop", "api") // Its raise is back, and the room must stay free.
		if refuses(RetryTime) != c.want || refuses(RetryTime+time.Second) {
			t.Errorf("%s: the room must be kept (%t) for the time of a retry, and no longer", name, c.want)
		}
	}
}

func TestWhatANewPodLacks(t *testing.T) {
	list := func(cpu, pods string) corev1.ResourceList {
		return corev1.ResourceList{"cpu": resource.MustParse(cpu), "pods": resource.MustParse(pods)}
	}
	for name, c := range map[string]struct {
		request int64
		used    corev1.ResourceList
		want    []Lack
	}{
		"it just fits":              {300, list("700m", "2"), nil},
		"it does not":               {350, list("700m", "2"), []Lack{{"team", "cpu", 50}}},
		"it exceeds the whole":      {1001, list("700m", "2"), nil},
		"it requests nothing":       {0, list("1100m", "2"), nil},
		"the pods are used up too":  {350, list("700m", "3"), nil},
		"the quota has no use, yet": {350, nil, nil},
	} {
		quota := corev1.ResourceQuota{Status: corev1.ResourceQuotaStatus{Hard: list("1", "3"), Used: c.used}}
		quota.Name = "team"
		pod := &corev1.PodSpec{Containers: []corev1.Container{{Resources: size.Size{size.CPU: {Request: c.request}}.Requirements()}}}
		if got := Lacks([]corev1.ResourceQuota{quota}, pod); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
