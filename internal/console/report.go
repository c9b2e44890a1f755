package console

import (
	"cmp"
	"context"
	"time"

	"github.com/a-h/templ"
	prommodel "github.com/prometheus/common/model"

	"trimtab.dev/trimtab/internal/backtest/document"
	"trimtab.dev/trimtab/internal/console/model"
	"trimtab.dev/trimtab/internal/console/ui"
	"trimtab.dev/trimtab/internal/user/report"
)

func (r *request) pilot(ctx context.Context) (model.Report, error) {
	q := query{request: r}
	namespace := q.namespace()
	since, _ := prommodel.ParseDuration(cmp.Or(q.text("since"), ui.DefaultSince)) // What does not parse is zero, which Days refuses.
	days, err := report.Days(time.Duration(since))
	if err != nil {
		return model.Report{}, invalid("since", "%v", err)
	}
	if q.err != nil {
		return model.Report{}, q.err
	}
	return r.read.Report(ctx, namespace, days)
}

func reportPage(ctx context.Context, r *request, frame ui.Frame) (templ.Component, error) {
	found, err := r.pilot(ctx)
	return ui.Report(frame, found), err
}

func getReport(ctx context.Context, r *request) (any, error) {
	found, err := r.pilot(ctx)
	if err != nil || r.URL.Query().Get("format") != "csv" {
		return found, err
	}
	daily := found.Daily()
	for _, row := range daily.Rows {
		for i := range row {
			row[i] = document.InertCell(row[i])
		}
	}
	return table{"trimtab-report.csv", append([][]string{daily.Header}, daily.Rows...)}, nil
}
