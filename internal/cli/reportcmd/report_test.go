package reportcmd

import (
	"encoding/csv"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cli/kit/kittest"
	"trimtab.dev/trimtab/internal/cluster/scheme"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/tally"
	"trimtab.dev/trimtab/internal/user/report"
)

// pilot is ten pods of 1 core and 2Gi, with a restart a day. Once sized they reserve the millicores and 1Gi, and restart every other day.
func pilot(namespace string, watchedDays, sizedDays int, millicores float64) *v1alpha1.Tally {
	var book tally.Book
	for ago := watchedDays + sizedDays - 1; ago >= 0; ago-- {
		at, length := kittest.Now.AddDate(0, 0, -ago), 24*time.Hour
		pods := 10 * length.Seconds()
		step := tally.Step{Totals: tally.Totals{
			PodSeconds: pods, MeasuredSeconds: pods, Declared: size.Usage{1000 * pods, 2 * pods * float64(size.Gi)}, Restarts: 1,
		}}
		if step.Reserved = step.Declared; ago < sizedDays {
			book.Add(&tally.Step{Sized: true}, 0, at)
			step.SizedSeconds, step.Reserved, step.Restarts = pods, size.Usage{millicores * pods, pods * float64(size.Gi)}, float64(ago%2)
			step.AboveSeconds[size.CPU] = pods / 50
		}
		book.Add(&step, length, at)
	}
	stored := &v1alpha1.Tally{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: v1alpha1.TallyName}}
	book.Store(stored)
	return stored
}

func cluster() kittest.Command {
	damaged := pilot("damaged", 1, 1, 1)
	damaged.Data = damaged.Data[1:]
	settings := &v1alpha1.Settings{ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.SettingsName}}
	settings.Spec.Prices = &v1alpha1.Prices{Currency: "EUR", CoreMonth: "73", GiBMonth: "7.3"}
	return kittest.Command{New: NewReport, Client: fake.NewClientBuilder().WithScheme(scheme.New()).WithObjects(
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "new"}}, settings, damaged, pilot("shop", 60, 10, 200), pilot("upgraded", 0, 40, 1500), pilot("watched", 5, 0, 0)).Build()}
}

func TestReport(t *testing.T) {
	var transcript strings.Builder
	for _, args := range []string{
		"", "-n shop --since 4d -o wide", "-n upgraded --core-price 10 --gib-price 1", "-n watched", "-n shop --since 2d -o csv", "-n new", "-n none", "--since 2y", "--core-price 1",
	} {
		transcript.WriteString(cluster().Run(t, strings.Fields("report "+args)...).String() + "\n")
	}
	kittest.Golden(t, "report", transcript.String())
}

func TestEveryFormatHasTheSameWorth(t *testing.T) {
	// Shop frees 8 cores and 10Gi for 240 hours, at 0.1 and 0.01 an hour. Upgraded adds 5 cores and frees 10Gi for 720.
	const want = 240*(0.8+0.1) + 720*(-0.5+0.1)
	var r report.Report
	if err := json.Unmarshal([]byte(cluster().Run(t, "report", "-o", "json").Stdout), &r); err != nil || r.Freed.Worth.Amount != want {
		t.Errorf("JSON has %+v, %v", r.Freed, err)
	}
	if r.Before.Restarts != 30 || r.Since.Restarts != 5 || r.Namespaces[1].Before != nil {
		t.Errorf("before is %+v, since is %+v, and a namespace that was never only watched has %+v", r.Before, r.Since, r.Namespaces[1].Before)
	}
	rows, err := csv.NewReader(strings.NewReader(cluster().Run(t, "report", "-o", "csv").Stdout)).ReadAll()
	sum := 0.0
	for _, row := range rows[1:] {
		amount, _ := strconv.ParseFloat(row[slices.Index(rows[0], "worth")], 64)
		sum += amount
	}
	if err != nil || math.Abs(sum-want) > 0.005 {
		t.Errorf("the CSV adds up to %v, %v", sum, err)
	}
	page := cluster().Run(t, "report", "-o", "html", "--core-price", "73", "--gib-price", "7.3", "--currency", "<b>").Stdout
	if !strings.Contains(page, "requests added<b>72.00 &lt;b&gt;") || !strings.Contains(page, "<svg") {
		t.Errorf("the page is %s", page)
	}
}
