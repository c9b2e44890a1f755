package sizing

import (
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"
)

// gaugeFamily is a gauge with a series for each workload.
type gaugeFamily struct {
	desc *prometheus.Desc
	// labels are those after namespace and workload.
	labels []string
}

func newGaugeFamily(name, help string, labels ...string) *gaugeFamily {
	return &gaugeFamily{prometheus.NewDesc(name, help, append([]string{"namespace", "workload"}, labels...), nil), labels}
}

// labelPool lets the series of one scrape share their labels. With a copy in each, as the library's
// constant metrics have, a scrape of 2,000 workloads would hold 8 MB more.
type labelPool map[[2]string]*dto.LabelPair

func (pool labelPool) pair(name, value string) *dto.LabelPair {
	key := [2]string{name, value}
	if pool[key] == nil {
		pool[key] = &dto.LabelPair{Name: new(name), Value: new(value)}
	}
	return pool[key]
}

func (pool labelPool) series(family *gaugeFamily, value float64, namespace, workload string, more []string) *series {
	labels := append(make([]*dto.LabelPair, 0, 2+len(more)), pool.pair("namespace", namespace), pool.pair("workload", workload))
	for i, name := range family.labels {
		labels = append(labels, pool.pair(name, more[i]))
	}
	slices.SortFunc(labels, func(a, b *dto.LabelPair) int { return strings.Compare(a.GetName(), b.GetName()) })
	return &series{family.desc, labels, value}
}

// series is one value of a gaugeFamily.
type series struct {
	desc   *prometheus.Desc
	labels []*dto.LabelPair
	value  float64
}

func (s *series) Desc() *prometheus.Desc { return s.desc }

func (s *series) Write(out *dto.Metric) error {
	out.Label, out.Gauge = s.labels, &dto.Gauge{Value: &s.value}
	return nil
}
