package twin

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/internal/engine/quota"
	"trimtab.dev/trimtab/internal/engine/size"
)

// mutator is someone else's webhook. It sees new pods only.
type mutator string

const (
	addsLimit   mutator = "adds a memory limit"
	halvesLimit mutator = "sets requests to half the limit"
)

func (m mutator) apply(app *workload, s sizes) sizes {
	for i := range app.containers {
		if memory := &s[i][size.Memory]; m == addsLimit && memory.Limit == 0 {
			memory.Limit = 512 * size.Mi
		}
		for r, p := range s[i] {
			if m == halvesLimit && p.Limit != 0 {
				s[i][r].Request = p.Limit / 2
			}
		}
	}
	return s
}

// admissionPolicy is a rule for one resource of every container.
type admissionPolicy struct {
	text     string
	resource size.Resource
	allows   func(size.Pair) bool
	// onResize is true if its rules list pods/resize too.
	onResize bool
}

// drawPolicy fits the rule to the template, as someone would who had looked at the cluster first.
func (w *world) drawPolicy(app *workload) *admissionPolicy {
	r, declared := pick(w, size.CPU, size.Memory), app.declared(app.template)
	first, last := declared[0][r], declared[len(app.containers)-1][r]
	most, least := max(first.Request, first.Limit, last.Request, last.Limit)*pick[int64](w, 2, 3)/2, min(first.Request, last.Request)/2
	rule := pick(w,
		admissionPolicy{text: "request = limit", allows: func(p size.Pair) bool { return p.Limit == 0 || p.Request == p.Limit }},
		admissionPolicy{text: "limit <= 4 x request", allows: func(p size.Pair) bool { return p.Limit <= 4*p.Request }},
		admissionPolicy{text: fmt.Sprintf("at most %s", r.Text(most)), allows: func(p size.Pair) bool { return max(p.Request, p.Limit) <= most }},
		admissionPolicy{text: fmt.Sprintf("at least %s", r.Text(least)), allows: func(p size.Pair) bool { return p.Request >= least }},
	)
	rule.text, rule.resource, rule.onResize = fmt.Sprintf("%s must have %s", r, rule.text), r, w.oneIn(2)
	return &rule
}

// invalid is the API server's validation, and then the policy's.
func (app *workload) invalid(s sizes, resize bool) string {
	for i := range app.containers {
		for _, p := range s[i] {
			if p.Limit != 0 && p.Request > p.Limit {
				return "a request must be less than or equal to its limit"
			}
		}
		if rule := app.policy; rule != nil && (rule.onResize || !resize) && !rule.allows(s[i][rule.resource]) {
			return "denied the request: " + rule.text
		}
	}
	return ""
}

// admit takes a new pod through admission, and returns it with the refusal, if there is one. trial is the annotation of a dry run.
func (c *cluster) admit(app *workload, t *template, trial *sizes) (*pod, string) {
	p := &pod{template: t, declared: app.declared(t), spec: app.earlier.apply(app, t.defaulted), specAt: c.now}
	if c.trimtab != nil {
		c.trimtab(app, p, trial)
	}
	before := p.spec
	if p.spec = app.later.apply(app, p.spec); p.spec != before && c.trimtab != nil {
		c.trimtab(app, p, trial) // Its reinvocationPolicy is IfNeeded.
	}
	if refusal := app.invalid(p.spec, false); refusal != "" {
		return p, refusal
	}
	if key := c.unspecified(app, p.spec); key != "" {
		return p, "failed quota: shop: must specify " + string(key)
	}
	return p, c.overQuota(p.spec.total())
}

// unspecified names a value that the quota caps and a container lacks.
func (w *world) unspecified(app *workload, s sizes) corev1.ResourceName {
	for _, dimension := range quota.Dimensions {
		for i := range app.containers {
			if p := s[i][dimension.Resource]; dimension.Of(w.hard) != 0 && (p.IsZero() || (dimension.Limit && p.Limit == 0)) {
				return dimension.Key()
			}
		}
	}
	return ""
}

func (c *cluster) overQuota(more size.Size) string {
	if c.hard.IsZero() {
		return ""
	}
	var over []string
	used := c.sum((*pod).held)
	for _, d := range quota.Dimensions {
		if d.Of(c.hard) != 0 && d.Of(more) > 0 && d.Of(used)+d.Of(more) > d.Of(c.hard) {
			over = append(over, fmt.Sprintf("%s=%s", d.Key(), d.Resource.Text(d.Of(more))))
		}
	}
	if over == nil {
		return ""
	}
	return "exceeded quota: shop, requested: " + strings.Join(over, ",") + ", used: all of it"
}

func isOverQuota(refusal string) bool { return strings.HasPrefix(refusal, "exceeded quota") }

// resizeRefusal is the API server's answer on pods/resize.
func (c *cluster) resizeRefusal(app *workload, p *pod, to sizes) string {
	if app.qos(p.spec) != app.qos(to) {
		return "Pod QOS Class may not change as a result of resizing"
	}
	for i := range app.containers {
		for r, was := range p.spec[i] {
			if is := to[i][r]; (was.Limit != 0 && is.Limit == 0) || (was.Request != 0 && is.IsZero()) {
				return "resource limits cannot be removed"
			}
		}
	}
	if refusal := app.invalid(to, true); refusal != "" {
		return refusal
	}
	resized := pod{spec: to, actual: p.actual}
	return c.overQuota(quota.Excess(resized.held(), p.held()))
}
