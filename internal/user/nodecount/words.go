package nodecount

import (
	"fmt"
	"math"
	"strconv"
)

// Legend says how the count is made.
const Legend = "Each pod counts at its daily peak, and never below the request that Trimtab would give it. " +
	"Trimtab removes no node: a node autoscaler or a person does."

func nodes(n int) string {
	if n == 1 {
		return "1 node"
	}
	return strconv.Itoa(n) + " nodes"
}

func (h Hold) String() string { return nodes(len(h.Nodes)) + ": " + h.Message }

// Held gives the commonest hold, and the number of nodes that others keep. It is empty if nothing holds a node.
func (p *Pool) Held() string {
	if len(p.HeldBy) == 0 {
		return ""
	}
	var others int
	for _, h := range p.HeldBy[1:] {
		others += len(h.Nodes)
	}
	if others == 0 {
		return p.HeldBy[0].String()
	}
	return fmt.Sprintf("%s; %d more cannot be removed", p.HeldBy[0], others)
}

// Bound is BoundBy as a sentence would have it.
func (p *Pool) Bound() string {
	if p.BoundBy == "cpu" {
		return "CPU"
	}
	return p.BoundBy
}

// Conclusion says in a sentence or two how many nodes can go, and when.
func Conclusion(pools []Pool) string {
	var all, removable, now, lacking int
	for _, p := range pools {
		all, removable, now = all+p.Nodes, removable+len(p.Removable), now+p.RemovableNow
		lacking += p.Needed - (p.Nodes - len(p.Removable))
	}
	text := fmt.Sprintf("%d of %s can be removed", removable, nodes(all))
	switch now {
	case removable:
		text += " now."
	case 0:
		text += " once the pods have Trimtab's sizes."
	default:
		text += fmt.Sprintf(": %d now, and %d once the pods have Trimtab's sizes.", now, removable-now)
	}
	if removable == 0 {
		text = "No node can be removed."
	}
	if lacking > 0 {
		text += fmt.Sprintf(" Pods that outgrow their pool at their peak need about %s more.", nodes(lacking))
	}
	return text
}

// Table has a row for each pool. Where prices are set, the last column is what the bill changes by.
func Table(pools []Pool) (header []string, rows [][]string) {
	header = []string{"POOL", "NODES", "NEEDED", "BOUND BY", "HELD BY"}
	if len(pools) > 0 && pools[0].SavedPerMonth != nil {
		header = append(header, "A MONTH")
	}
	for i := range pools {
		p := &pools[i]
		row := []string{p.Name, strconv.Itoa(p.Nodes), strconv.Itoa(p.Needed), p.Bound(), p.Held()}
		if p.SavedPerMonth != nil {
			row = append(row, p.Bill())
		}
		rows = append(rows, row)
	}
	return header, rows
}

// Bill is the change in the monthly bill, in whole units: "-1,120 USD". It is empty without prices.
func (t *Totals) Bill() string {
	if t.SavedPerMonth == nil {
		return ""
	}
	change := -int64(math.Round(t.SavedPerMonth.Amount))
	if change == 0 {
		return "0 " + t.SavedPerMonth.Currency
	}
	text := fmt.Sprintf("%+d", change)
	for at := len(text) - 3; at > 1; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text + " " + t.SavedPerMonth.Currency
}
