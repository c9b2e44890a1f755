// Package proposal turns the sizes for templates into what people merge: edits of their files, or patches.
package proposal

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/backtest/scan"
	"trimtab.dev/trimtab/internal/engine/fit"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/templatesize"
	"trimtab.dev/trimtab/internal/rewrite"
	"trimtab.dev/trimtab/internal/text"
	"trimtab.dev/trimtab/internal/user/group"
)

// Proposal is the changes to some files, as `trimtab scan -f -o json` prints them.
type Proposal struct {
	Source string `json:"source"`
	// Totals and Groups count only the changes that Files has.
	Totals    group.Group   `json:"totals"`
	Groups    []group.Group `json:"groups,omitzero"`
	Workloads []Workload    `json:"workloads"`
	Files     []File        `json:"files"`
	// Written is true once the files have been stored.
	Written  bool              `json:"written"`
	Problems []rewrite.Problem `json:"problems"`
	// NotRunning names the files' workloads that were not found in the cluster, and NotInFiles the reverse.
	NotRunning []string `json:"notRunning,omitempty"`
	NotInFiles []string `json:"notInFiles,omitempty"`
	Warnings   []string `json:"warnings,omitempty"`

	edited []rewrite.Edited
}

// File is a file that changes.
type File struct {
	Name string `json:"name"`
	Diff string `json:"diff"`
}

// Workload is one workload of the files.
type Workload struct {
	Namespace  string                     `json:"namespace"`
	Workload   v1alpha1.WorkloadReference `json:"workload"`
	Place      string                     `json:"place"`
	Pods       int                        `json:"pods"`
	Containers []Container                `json:"containers"`
}

// Container is one container's part of a Workload.
type Container struct {
	Name           string   `json:"name"`
	HistorySeconds int64    `json:"historySeconds"`
	CPU            Resource `json:"cpuMillicores"`
	Memory         Resource `json:"memoryBytes"`
	// Rescued is true if it may be killed without the change.
	Rescued bool `json:"rescued,omitempty"`
	// Edited is true if it changes, and the files have that change.
	Edited bool `json:"edited"`

	wishes []*rewrite.Wish
}

// Resource is a container's size before and after, with the evidence.
type Resource struct {
	Before size.Pair `json:"before"`
	After  size.Pair `json:"after"`
	// Demand is the week's highest usage, short bursts of CPU aside. Peak counts those too.
	Demand int64 `json:"demand"`
	Peak   int64 `json:"peakUsage"`
	// Note is set where something other than usage had a say.
	Note *scan.Finding `json:"note,omitempty"`
}

// Of picks a resource's part.
func (c *Container) Of(r size.Resource) *Resource {
	if r == size.CPU {
		return &c.CPU
	}
	return &c.Memory
}

// Changes reports whether the container should have another size.
func (c *Container) Changes() bool {
	return c.CPU.Before != c.CPU.After || c.Memory.Before != c.Memory.After
}

// OffBy is the factor between the request and what it should be, whichever is larger. It is infinite for a missing request.
func (r *Resource) OffBy() float64 {
	if r.Before.Request == r.After.Request {
		return 1
	}
	return float64(max(r.Before.Request, r.After.Request)) / float64(min(r.Before.Request, r.After.Request))
}

// Measured reports whether any usage or kill is known of the workloads, and Week whether all that run have a whole week of it.
func (m *Matches) Measured() (measured, week bool) {
	week = true
	for _, r := range m.Running {
		own := false
		for _, c := range r.State.Containers {
			own = own || templatesize.EvidenceOf(&c.Usage, r.Snapshot.Batch, r.Now).Week
			measured = measured || !c.Usage.Empty() || !c.Signs.Kill.At.IsZero()
		}
		week = week && (own || r.Pods == 0)
	}
	return measured, measured && week
}

// Propose works out the sizes, and edits the files in memory. Prices may be nil.
func (m *Matches) Propose(ctx context.Context, by group.By, prices *v1alpha1.Prices) (*Proposal, error) {
	p := &Proposal{Workloads: make([]Workload, len(m.filed)), Files: []File{}, NotRunning: m.notRunning, NotInFiles: m.notInFiles}
	var wishes []*rewrite.Wish
	var drifted []string
	short := 0
	for i, w := range m.filed {
		r := m.Running[i]
		containers := r.Sizes(&templatesize.Template{Spec: &w.Pod.Spec, Injected: injected(w.Pod.Annotations), Autoscalers: w.Autoscalers})
		if lacksHistory(containers) && r.LeftAlone.IsZero() {
			short++
		}
		p.Workloads[i] = m.workload(w, r, containers)
		differs := false
		for j, c := range p.Workloads[i].Containers {
			wishes = append(wishes, c.wishes...)
			differs = differs || (len(c.wishes) > 0 && runsOtherwise(r, &containers[j]))
		}
		if differs {
			drifted = append(drifted, r.Namespace+"/"+w.Reference())
		}
	}
	var err error
	if p.edited, err = m.tree.Plan(ctx, wishes); err != nil {
		return nil, err
	}
	for _, f := range p.edited {
		name := strings.TrimPrefix(filepath.Clean(f.Name), "/")
		p.Files = append(p.Files, File{f.Name, diff(name, string(text.Decode(f.Before)), string(text.Decode(f.After)))})
	}
	members := make([]group.Member, len(p.Workloads))
	for i := range p.Workloads {
		members[i] = p.Workloads[i].conclude(m.Running[i])
	}
	p.Totals, p.Groups, p.Problems = group.Total(members, prices), by.Sum(members, prices), append([]rewrite.Problem{}, m.tree.Problems...)
	if short > 0 {
		p.Warnings = append(p.Warnings, shortHistory(short))
	}
	if len(drifted) > 0 {
		p.Warnings = append(p.Warnings, "These run with other sizes than the files give them, so check that the files are this cluster's, with all their values: "+SomeOf(drifted)+".")
	}
	return p, nil
}

// runsOtherwise reports whether the cluster declares another size for a container than the files do.
func runsOtherwise(r *scan.Running, c *templatesize.Container) bool {
	i := r.Snapshot.ContainerIndex(c.Name)
	return i >= 0 && r.Snapshot.Containers[i].Declared != c.Declared
}

// SomeOf lists names, and only counts those past the first few.
func SomeOf(names []string) string {
	const shown = 8
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

func (m *Matches) workload(w *rewrite.Workload, r *scan.Running, containers []templatesize.Container) Workload {
	row := Workload{Namespace: r.Namespace, Workload: r.Ref, Place: w.Place.String(), Pods: r.Pods}
	problem := func(format string, args ...any) {
		m.tree.Problems = append(m.tree.Problems, rewrite.Problem{Place: row.Place, Message: fmt.Sprintf(format, args...)})
	}
	for i := range containers {
		own := &containers[i]
		c := Container{Name: own.Name, HistorySeconds: int64(own.History.Seconds()), Rescued: own.Rescued}
		for _, r := range size.Resources {
			*c.Of(r) = Resource{Before: own.From[r], After: own.To[r], Demand: int64(math.Ceil(own.Demand[r])), Peak: int64(math.Ceil(own.Peak[r]))}
			if why := own.Why[r]; !why.IsZero() {
				c.Of(r).Note = &scan.Finding{Reason: why.Code, Message: why.Message()}
			}
		}
		switch wishes, hasPlace := wishesFor(&w.Pod.Spec, own); {
		case !hasPlace:
			problem(noPlace, c.Name, w.Reference(), own.To)
		case len(wishes) > 0 && w.Pod.Spec.Resources != nil && len(w.Pod.Spec.Resources.Requests)+len(w.Pod.Spec.Resources.Limits) > 0:
			problem("container %s of %s should have %s, but the files give resources to the pod as a whole, which that may exceed; set both by hand", c.Name, w.Reference(), own.To)
		case len(wishes) > 0 && w.Immutable():
			problem("container %s of %s should have %s, but the cluster refuses a change to a %s that exists; set that when you next replace it", c.Name, w.Reference(), own.To, w.Kind)
		case len(wishes) > 0 && w.Partial != "" && runsOtherwise(r, own):
			// Values that were not seen may hold a limit, which an edit would then lower or exceed.
			problem("container %s of %s runs with another size than its release renders without %s, so it is not edited", c.Name, w.Reference(), w.Partial)
		default:
			c.wishes = wishes
		}
		for _, wish := range c.wishes {
			wish.Workload = w
		}
		row.Containers = append(row.Containers, c)
	}
	return row
}

// conclude notes which changes the files have, and what the workload then reserves.
func (w *Workload) conclude(r *scan.Running) group.Member {
	for i := range w.Containers {
		c := &w.Containers[i]
		c.Edited = slices.ContainsFunc(c.wishes, func(wish *rewrite.Wish) bool { return wish.Met })
	}
	pods := float64(w.Pods)
	if r.Snapshot.Batch {
		pods = r.Snapshot.MeanPodsOfRuns(r.State, r.Now)
	}
	reserves := func(edits bool) size.Amounts {
		return r.Snapshot.Template(func(i int) size.Size {
			if c := &w.Containers[i]; edits && c.Edited {
				return size.Size{c.CPU.After, c.Memory.After}
			}
			return size.Size{w.Containers[i].CPU.Before, w.Containers[i].Memory.Before}
		}).Requests(fit.After).Scaled(pods)
	}
	return group.Member{Namespace: w.Namespace, Labels: r.Labels, Pods: w.Pods, Now: reserves(false), After: reserves(true)}
}

// Write stores the files: all of them, or none.
func (p *Proposal) Write(ctx context.Context) error {
	err := rewrite.Write(ctx, p.edited)
	p.Written = err == nil
	return err
}
