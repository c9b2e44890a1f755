// Package scrape reads a program's Prometheus metrics.
package scrape

import (
	"bytes"
	"context"
	"fmt"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"trimtab.dev/trimtab/test/process"
)

// Families returns the metrics at a URL, by name.
func Families(ctx context.Context, url string) (map[string]*dto.MetricFamily, error) {
	text, err := process.Get(ctx, url)
	if err != nil {
		return nil, err
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(bytes.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", url, err)
	}
	return families, nil
}
