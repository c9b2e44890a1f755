package console

import (
	"encoding/csv"
	"net/http"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"trimtab.dev/trimtab/internal/console/model"
	"trimtab.dev/trimtab/internal/user/summary"
)

// table is a CSV file to download.
type table struct {
	name string
	rows [][]string
}

func (t table) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="`+t.name+`"`)
	// The only failure left is a caller that has gone away.
	_ = csv.NewWriter(w).WriteAll(t.rows)
}

// cells keeps a spreadsheet from running text as a formula.
func cells(texts ...string) []string {
	for i, text := range texts {
		if trimmed := strings.TrimLeft(text, " \t\r\n"); trimmed != "" && strings.ContainsAny(trimmed[:1], "=+-@") {
			texts[i] = "'" + text
		}
	}
	return texts
}

func workloadTable(rows []*model.Row) table {
	header := []string{"namespace", "kind", "name", "mode", "reason", "message", "pods"}
	for _, stage := range []string{"declared", "in_force", "recommended", "used", "saved"} {
		header = append(header, stage+"_cpu_millicores", stage+"_memory_bytes")
	}
	header = append(header, "saved_per_month", "currency", "pods_waiting")
	for _, stage := range []string{"waiting", "possible", "relax_would_add"} {
		header = append(header, stage+"_cpu_millicores", stage+"_memory_bytes")
	}
	header = append(header, "possible_per_month", "needs_attention")
	t := table{"trimtab-workloads.csv", [][]string{header}}
	for _, row := range rows {
		ref := row.Workload.Workload
		record := cells(row.Namespace, ref.Kind, ref.Name, string(row.Mode), row.Reason, row.Message, strconv.Itoa(int(row.Pods)))
		record = appendAmounts(record, row.PerPod.Declared, row.PerPod.InForce, row.PerPod.Recommended, row.PerPod.Used, row.Saved)
		amount, possible, currency := "", "", ""
		if money := row.SavedPerMonth; money != nil {
			amount, possible, currency = strconv.FormatFloat(money.Amount, 'f', 2, 64), strconv.FormatFloat(row.PossiblePerMonth.Amount, 'f', 2, 64), money.Currency
		}
		record = append(record, amount, cells(currency)[0], strconv.Itoa(int(row.PodsWaiting)))
		record = appendAmounts(record, row.Waiting, row.Possible, row.Relax)
		t.rows = append(t.rows, append(record, possible, strconv.FormatBool(row.Attention)))
	}
	return t
}

func appendAmounts(record []string, amounts ...summary.Amounts) []string {
	for _, a := range amounts {
		record = append(record, strconv.FormatInt(a.CPU, 10), strconv.FormatInt(a.Memory, 10))
	}
	return record
}

func logTable(entries []summary.Entry) table {
	t := table{"trimtab-log.csv", [][]string{{
		"time", "severity", "namespace", "workload", "container", "resource", "action",
		"from_request", "from_limit", "to_request", "to_limit", "reason", "message",
	}}}
	text := func(q *resource.Quantity) string {
		if q == nil {
			return ""
		}
		// String caches its result in the quantity, which other requests share.
		own := q.DeepCopy()
		return own.String()
	}
	for _, e := range entries {
		t.rows = append(t.rows, cells(
			e.Time.UTC().Format(time.RFC3339), string(e.Severity), e.Namespace, e.Workload.String(), e.Container, string(e.Resource), string(e.Action),
			text(e.From.Request), text(e.From.Limit), text(e.To.Request), text(e.To.Limit), e.Reason, e.Message))
	}
	return t
}
