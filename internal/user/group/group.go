// Package group picks workloads by their labels, and adds up what each team's or each namespace's cost.
package group

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/backtest/document"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/user/summary"
)

// None names the group of the workloads that lack the label. No label can have this value.
const None = "(none)"

// Labels are those that a workload goes by: its own, and where it lacks one its pods', and then its namespace's.
func Labels(own, pods, namespace map[string]string) labels.Set {
	return labels.Merge(labels.Merge(namespace, pods), own)
}

// Selector is a label selector as a flag. The zero value selects everything.
type Selector struct{ parsed labels.Selector }

// Given reports whether it may leave anything out.
func (s *Selector) Given() bool { return s.parsed != nil && !s.parsed.Empty() }

// Matches reports whether it selects a workload with these labels.
func (s *Selector) Matches(set labels.Set) bool { return !s.Given() || s.parsed.Matches(set) }

// NoMatch is the error for a selector that leaves nothing. It is most likely mistyped, and a script must not take that for an empty result.
func (s *Selector) NoMatch() error { return fmt.Errorf("no workload here has the labels %s", s) }

// Set reads a selector as kubectl does.
func (s *Selector) Set(text string) (err error) {
	if s.parsed, err = labels.Parse(text); err != nil {
		return fmt.Errorf("write it as for kubectl, such as team=shop,tier!=test: %w", err)
	}
	return nil
}

// Type names the flag's value in help.
func (*Selector) Type() string { return "selector" }

func (s *Selector) String() string {
	if !s.Given() {
		return ""
	}
	return s.parsed.String()
}

// By is what to group by: "namespace", "label:KEY", or "" for no groups.
type By string

// Label is the label's key, or "".
func (b By) Label() string {
	if key, isLabel := strings.CutPrefix(string(b), "label:"); isLabel {
		return key
	}
	return ""
}

// Set reads the flag.
func (b *By) Set(text string) error {
	if *b = By(text); text != "namespace" && len(validation.IsQualifiedName(b.Label())) > 0 {
		return errors.New("choose namespace, or label:KEY with a label's key, such as label:team")
	}
	return nil
}

// Type names the flag's value in help.
func (*By) Type() string     { return "string" }
func (b *By) String() string { return string(*b) }

// Member is one workload. Now and After are the requests of all its pods.
type Member struct {
	Namespace  string
	Labels     labels.Set
	Pods       int
	Now, After size.Amounts
}

// Group is the sum of some workloads.
type Group struct {
	Name      string          `json:"name,omitempty"`
	Workloads int             `json:"workloads"`
	Pods      int             `json:"pods"`
	Now       summary.Amounts `json:"now"`
	After     summary.Amounts `json:"after"`
	// The costs are those of the requests, where prices are known.
	CostNow   *summary.Money `json:"costNowPerMonth,omitempty"`
	CostAfter *summary.Money `json:"costAfterPerMonth,omitempty"`
}

// Total adds up workloads. Prices may be nil.
func Total(members []Member, prices *v1alpha1.Prices) Group {
	g := Group{Workloads: len(members)}
	var now, after size.Amounts
	for _, m := range members {
		g.Pods, now, after = g.Pods+m.Pods, now.Plus(m.Now), after.Plus(m.After)
	}
	g.Now, g.After = summary.Amounts{CPU: now[size.CPU], Memory: now[size.Memory]}, summary.Amounts{CPU: after[size.CPU], Memory: after[size.Memory]}
	g.CostNow, g.CostAfter = summary.Price(now, prices), summary.Price(after, prices)
	return g
}

// Sum returns the groups by name, or nil if there is nothing to group by.
func (b By) Sum(members []Member, prices *v1alpha1.Prices) []Group {
	if b == "" {
		return nil
	}
	named := map[string][]Member{}
	for _, m := range members {
		name := m.Namespace
		if key := b.Label(); key != "" {
			name = cmp.Or(m.Labels[key], None)
		}
		named[name] = append(named[name], m)
	}
	groups := []Group{}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		g := Total(named[name], prices)
		g.Name = name
		groups = append(groups, g)
	}
	return groups
}

// Table lays groups out for people.
func (b By) Table(groups []Group) *document.Table {
	table := &document.Table{Header: []string{strings.ToUpper(cmp.Or(b.Label(), "namespace")), "WORKLOADS", "PODS", "CPU NOW", "CPU AFTER", "MEMORY NOW", "MEMORY AFTER"}}
	if len(groups) > 0 && groups[0].CostNow != nil {
		table.Header = append(table.Header, "A MONTH NOW", "A MONTH AFTER")
	}
	for _, g := range groups {
		row := []string{g.Name, strconv.Itoa(g.Workloads), strconv.Itoa(g.Pods)}
		for _, r := range size.Resources {
			row = append(row, r.Text(g.Now.Size()[r]).String(), r.Text(g.After.Size()[r]).String())
		}
		if g.CostNow != nil {
			row = append(row, g.CostNow.String(), g.CostAfter.String())
		}
		table.Add(row...)
	}
	return table
}

// CSV lays groups out for a spreadsheet.
func CSV(groups []Group) *document.Table {
	table := &document.Table{Header: slices.Concat([]string{"group", "workloads", "pods"}, AmountColumns, CostColumns)}
	for _, g := range groups {
		table.Add(slices.Concat([]string{g.Name, strconv.Itoa(g.Workloads), strconv.Itoa(g.Pods)}, g.AmountCells(), g.CostCells())...)
	}
	return table
}

// The columns of AmountCells and CostCells.
var (
	AmountColumns = []string{"cpu_now_cores", "cpu_after_cores", "memory_now_bytes", "memory_after_bytes"}
	CostColumns   = []string{"cost_now_per_month", "cost_after_per_month", "currency"}
)

// AmountCells are the requests in CSV.
func (g Group) AmountCells() []string {
	cores := func(a summary.Amounts) string { return document.Number(float64(a.CPU) / float64(size.Core)) }
	return []string{cores(g.Now), cores(g.After), strconv.FormatInt(g.Now.Memory, 10), strconv.FormatInt(g.After.Memory, 10)}
}

// CostCells are the costs in CSV. They are empty without prices.
func (g Group) CostCells() []string {
	if g.CostNow == nil {
		return make([]string, len(CostColumns))
	}
	return []string{strconv.FormatFloat(g.CostNow.Amount, 'f', 2, 64), strconv.FormatFloat(g.CostAfter.Amount, 'f', 2, 64), g.CostNow.Currency}
}
