package policy_test

import (
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/size"
)

func object(t *testing.T, name, spec string) v1alpha1.SizingPolicy {
	t.Helper()
	var p v1alpha1.SizingPolicy
	p.Name = name
	if err := yaml.UnmarshalStrict([]byte("{"+spec+"}"), &p.Spec); err != nil {
		t.Fatal(err)
	}
	return p
}

const everywhere = `namespaces: {include: ["*"]}`

func compile(t *testing.T, spec string) *policy.Policy {
	t.Helper()
	p, err := policy.Compile(new(object(t, "p", everywhere+", "+spec)))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestAnInvalidPolicyNamesItsCauseAndStopsNoOther(t *testing.T) {
	for cause, spec := range map[string]string{
		"name namespaces in include, or give a selector":           `namespaces: {exclude: [a]}`,
		`namespaces.include: "shop-(" is not a valid regular`:      `namespaces: {include: ["shop-("], match: Regexp}`,
		`namespaces.exclude: "shop-[" is not a valid glob`:         `namespaces: {include: ["*"], exclude: ["shop-["]}`,
		`namespaces.include: "shop-.*" looks like a regular`:       `namespaces: {include: ["shop-.*"]}`,
		`excludeContainers: "[" is not a valid glob`:               everywhere + `, excludeContainers: ["["]`,
		"namespaces.selector":                                      `namespaces: {selector: {matchExpressions: [{key: a, operator: Near}]}}`,
		"podSelector":                                              everywhere + `, podSelector: {matchLabels: {"a b": c}}`,
		"bounds.min.cpu (2) is above bounds.max.cpu (500m)":        everywhere + `, bounds: {min: {cpu: 2}, max: {cpu: 500m}}`,
		"bounds.min.memory is negative":                            everywhere + `, bounds: {min: {memory: -1Gi}}`,
		"bounds.max.memory is below 1Mi; check its unit":           everywhere + `, bounds: {max: {memory: 512m}}`,
		"thresholds.rescueCap is below 1Mi; check its unit":        everywhere + `, thresholds: {rescueCap: 8}`,
		"budgets.addedPerCheck.memory is below 1Mi; check its":     everywhere + `, budgets: {addedPerCheck: {memory: 512m}}`,
		"unknown time zone Mars/Olympus; use an IANA name":         everywhere + `, decreaseWindows: [{start: "01:00", end: "02:00", timeZone: Mars/Olympus}]`,
		`decreaseWindows: "25:00" is not a time of day such as 22`: everywhere + `, decreaseWindows: [{start: "25:00", end: "02:00"}]`,
	} {
		set := policy.NewSet([]v1alpha1.SizingPolicy{object(t, "bad", "priority: 9, "+spec), object(t, "good", everywhere)}, "trimtab-system")
		if err := set.Invalid("bad"); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want %q", spec, err, cause)
		}
		if rules := set.Select("shop", nil, nil); rules == nil || rules.Name != "good" || set.Named("bad") != nil {
			t.Errorf("%s: the valid policy must apply, but %+v does", spec, rules)
		}
	}
}

func TestSelection(t *testing.T) {
	set := policy.NewSet([]v1alpha1.SizingPolicy{
		object(t, "z-glob", `priority: 5, namespaces: {include: ["shop-*"], exclude: [shop-legacy]}`),
		object(t, "a-regexp", `priority: 5, namespaces: {include: ["shop-e|shop-e(u|s)", "bank"], match: Regexp}`),
		object(t, "labelled", `priority: 7, namespaces: {selector: {matchLabels: {tier: gold}}}`),
		object(t, "pods", `priority: 9, namespaces: {include: ["shop-*"]}, podSelector: {matchLabels: {app: db}}`),
	}, "shop-trimtab")
	gold, db := map[string]string{"tier": "gold"}, map[string]string{"app": "db"}
	for name, c := range map[string]struct {
		namespace                  string
		namespaceLabels, podLabels map[string]string
		want                       string
	}{
		"a glob":                              {namespace: "shop-us", want: "z-glob"},
		"an exclusion":                        {namespace: "shop-legacy"},
		"at equal priority the first by name": {namespace: "shop-eu", want: "a-regexp"},
		"an expression matches whole names":   {namespace: "bank-test"},
		"the highest priority":                {namespace: "shop-eu", namespaceLabels: gold, want: "labelled"},
		"a pod selector":                      {namespace: "shop-eu", namespaceLabels: gold, podLabels: db, want: "pods"},
		"never kube-system":                   {namespace: "kube-system", namespaceLabels: gold},
		"never Trimtab's own":                 {namespace: "shop-trimtab"},
	} {
		got := ""
		if rules := set.Select(c.namespace, c.namespaceLabels, c.podLabels); rules != nil {
			got = rules.Name
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAPolicyThatSaysNothingChangesNoPod(t *testing.T) {
	if p := compile(t, ""); p.Mode != v1alpha1.ModeRecommend || p.Sizes != [...]bool{true, true} || !p.DecreaseWindows.Open(time.Time{}) {
		t.Errorf("got %+v", p.Rules)
	}
}

func TestSettingsThatFollowFromOthers(t *testing.T) {
	p := compile(t, `resources: [memory], excludeContainers: ["istio-*"], timing: {interval: 10m, hold: "0"}`)
	if p.Sizes[size.CPU] || !p.Excludes("istio-proxy") || p.Excludes("app") || p.Timing.StaleAfter != 30*time.Minute || p.Timing.Hold != 0 {
		t.Errorf("got %+v", p.Rules)
	}
	if got := compile(t, `timing: {interval: "0"}`).Timing.Interval; got != time.Second {
		t.Errorf("an interval of 0 became %s", got)
	}
}

func TestWindows(t *testing.T) {
	windows := compile(t, `decreaseWindows: [{days: [Sat], start: "22:00", end: "04:00", timeZone: Europe/Berlin}, {days: [Wed], start: "23:00", end: "24:00"}]`).DecreaseWindows
	for moment, want := range map[string]bool{
		"2026-03-21T20:59:00Z": false, "2026-03-21T21:00:00Z": true, "2026-03-22T02:59:00Z": true, "2026-03-22T03:00:00Z": false,
		"2026-03-22T21:30:00Z": false, "2026-03-21T01:00:00Z": false,
		// Summer time begins in this night, which makes the window an hour shorter.
		"2026-03-29T01:59:00Z": true, "2026-03-29T02:00:00Z": false,
		"2026-03-25T23:59:59Z": true, "2026-03-26T00:00:00Z": false,
	} {
		at, err := time.Parse(time.RFC3339, moment)
		if got := windows.Open(at); err != nil || got != want {
			t.Errorf("at %s open is %t, %v", at.Format(time.RFC1123), got, err)
		}
	}
}
