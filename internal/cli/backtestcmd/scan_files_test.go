package backtestcmd

import (
	"errors"
	"slices"
	"testing"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/rewrite"
	"trimtab.dev/trimtab/internal/user/proposal"
)

func TestACheckDoesNotPassOnWhatItHasNotSeen(t *testing.T) {
	c := &scanCommand{files: fileFlags{failOver: 2}}
	if err := c.judge(&proposal.Proposal{Problems: []rewrite.Problem{{Message: "this is a chart"}}}); err == nil {
		t.Error("it passed with no workload")
	}
	if err := c.judge(&proposal.Proposal{Workloads: make([]proposal.Workload, 1), Problems: []rewrite.Problem{{Unrendered: true}}}); !errors.Is(err, exitNotWritten) {
		t.Errorf("a release that was not rendered gave %v", err)
	}
}

func TestASizeThatWasNotWrittenSavesNothingInTheCSV(t *testing.T) {
	c := &scanCommand{prices: v1alpha1.Prices{CoreMonth: "20", GiBMonth: "3"}}
	cpu := proposal.Resource{Before: size.Pair{Request: 2000}, After: size.Pair{Request: 1000}}
	table := c.proposalCSV(&proposal.Proposal{Workloads: []proposal.Workload{{Pods: 1, Containers: []proposal.Container{{CPU: cpu}, {CPU: cpu, Edited: true}}}}})
	after := slices.Index(table.Header, "cost_after_per_month")
	if table.Rows[0][after] != "40.00" || table.Rows[1][after] != "20.00" {
		t.Errorf("the rows are %v", table.Rows)
	}
}
