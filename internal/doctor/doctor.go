// Package doctor checks an installation and every autoscaler, and gives each fault its cause and its fix. It changes nothing.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/internal/engine/reason"
)

// checkTimeout bounds each check, as a broken aggregated API can hang.
const checkTimeout = 45 * time.Second

// parallelCalls is how many requests one check keeps in flight.
const parallelCalls = 8

// Severity ranks a finding.
type Severity string

// The severities.
const (
	// Problem is something that does not work.
	Problem Severity = "problem"
	// Warning works, but will hurt.
	Warning Severity = "warning"
	// Skipped could not be checked, usually for lack of a permission.
	Skipped Severity = "skipped"
)

// Finding is one fault.
type Finding struct {
	Severity Severity    `json:"severity"`
	Reason   reason.Code `json:"reason"`
	// Namespace and Autoscaler are set where one autoscaler is concerned.
	Namespace  string `json:"namespace,omitempty"`
	Autoscaler string `json:"autoscaler,omitempty"`
	Message    string `json:"message"`
	Fix        string `json:"fix,omitempty"`
}

// Check is the result of one check.
type Check struct {
	Name string `json:"name"`
	// Detail says what was found to be in order.
	Detail   string    `json:"detail,omitempty"`
	Findings []Finding `json:"findings"`
}

// Report is the result of every check.
type Report struct {
	// Healthy is true if no finding is a problem.
	Healthy bool    `json:"healthy"`
	Checks  []Check `json:"checks"`
}

// Count is the number of findings of one severity.
func (r *Report) Count(severity Severity) int {
	n := 0
	for _, check := range r.Checks {
		for _, finding := range check.Findings {
			if finding.Severity == severity {
				n++
			}
		}
	}
	return n
}

// Doctor examines one cluster.
type Doctor struct {
	Client    client.Client
	Discovery discovery.DiscoveryInterface
	Now       time.Time
	// Namespace confines the autoscalers to one namespace. Empty is all of them, or
	// Fallback for a user who may not list them all.
	Namespace, Fallback string
}

// exam is one run, with what several checks share.
type exam struct {
	Doctor
	server *version.Info
	apis   apis
	installation
}

// Run makes every check. It fails only if the cluster cannot be reached.
func (d Doctor) Run(ctx context.Context) (*Report, error) {
	e := &exam{Doctor: d}
	var err error
	if e.server, err = d.Discovery.ServerVersion(); err != nil {
		return nil, err
	}
	if e.apis, err = e.discover(ctx); err != nil {
		return nil, err
	}
	e.installation = e.findInstallation(ctx)
	checks := []struct {
		name string
		run  func(context.Context, *Check)
		// ofInstallation checks have nothing to look at where Trimtab is not installed.
		ofInstallation bool
	}{
		{"kinds", e.checkKinds, false},
		{"operator", e.checkOperator, true},
		{"permissions", e.checkPermissions, true},
		{"webhook", e.checkWebhook, true},
		{"certificate", e.checkCertificate, true},
		{"objects", e.checkObjects, true},
		{"policies", e.checkPolicies, true},
		{"classes", e.checkClasses, true},
		{"metrics", e.checkMetrics, false},
		{"throttling", e.checkStrain, true},
		{"resize", e.checkResize, false},
		{"autoscalers", e.checkAutoscalers, false},
	}
	report := &Report{Checks: make([]Check, len(checks))}
	var running sync.WaitGroup
	for i, check := range checks {
		if check.ofInstallation && !e.apis.trimtab {
			continue
		}
		report.Checks[i] = Check{Name: check.name, Findings: []Finding{}}
		running.Go(func() { check.run(ctx, &report.Checks[i]) })
	}
	running.Wait()
	report.Checks = slices.DeleteFunc(report.Checks, func(c Check) bool { return c.Name == "" })
	report.Healthy = report.Count(Problem) == 0
	return report, ctx.Err()
}

func found(severity Severity, code reason.Code, format string, args ...any) Finding {
	return Finding{Severity: severity, Reason: code, Message: fmt.Sprintf(format, args...)}
}

func (f Finding) fix(format string, args ...any) Finding {
	f.Fix = fmt.Sprintf(format, args...)
	return f
}

func unchecked(what string, err error) Finding {
	return found(Skipped, NotChecked, "Could not check %s: %v.", what, err)
}

func (c *Check) add(findings ...Finding) { c.Findings = append(c.Findings, findings...) }

// passed sets the detail, unless something was found.
func (c *Check) passed(format string, args ...any) {
	if len(c.Findings) == 0 {
		c.Detail = fmt.Sprintf(format, args...)
	}
}
