package trace

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestTimesThatAreNumbers(t *testing.T) {
	read := func(times string) (*Trace, error) {
		text := "cpu_request_cores," + columns
		for at := range strings.FieldsSeq(times) {
			text += fmt.Sprintf("1,%q,api,app,0.1,64Mi\n", at)
		}
		return Read(strings.NewReader(text), "usage.csv")
	}
	for times, want := range map[string]string{
		"46027.5 46027.5034722222":      "2026-01-05 12:00:00, 2026-01-05 12:05:00",
		"46027,5 46028":                 "2026-01-05 12:00:00, 2026-01-06 00:00:00",
		"20260105 20260106":             "2026-01-05 00:00:00, 2026-01-06 00:00:00",
		"2026010512 2026010513":         "2026-01-05 12:00:00, 2026-01-05 13:00:00",
		"202601051200 202601051205":     "2026-01-05 12:00:00, 2026-01-05 12:05:00",
		"20260105120030 20260105T1205Z": "2026-01-05 12:00:30, 2026-01-05 12:05:00",
		"2026-01-05 1767614400":         "2026-01-05 00:00:00, 2026-01-05 12:00:00",
		// These count seconds from the trace's start.
		"0 46027 20260105 20269999": "1970-01-01 00:00:00, 1970-08-23 14:33:19",
		"42000 48000 54000":         "1970-01-01 11:40:00, 1970-01-01 15:00:00",
	} {
		trace, err := read(times)
		if err != nil {
			t.Errorf("%s: %v", times, err)
			continue
		}
		if from, to := trace.Span(); from.Format(time.DateTime)+", "+to.Format(time.DateTime) != want || trace.Series[0].Declared[0].Millis != from.UnixMilli() {
			t.Errorf("%s span from %s to %s, want %s", times, from, to, want)
		}
	}
	if _, err := read("20260105 20261306 20260107"); err == nil || !strings.Contains(err.Error(), "line 3: timestamp 20261306 is no date") {
		t.Errorf("a wrong date gave %v", err)
	}
}

func TestOtherToolsHeadersAndUnits(t *testing.T) {
	want := mustRead(t, "pod,memory_request_bytes,"+columns+"a,1073741824,1767571200,api,app,0.25,536870912\n")
	for _, text := range []string{
		`"pod_name","Memory request (GiB)","Time","Workload","container_name","CPU (m)","Memory (MiB)"` + "\na,1,2026-01-05 00:00:00,api,app,250,512\n",
		"pod,mem_requests_mi,date,timestamp,workload,container,cpu,cpu_percent,memory\na,1Gi,Monday,1767571200,api,app,0.25,12,512 MiB\n",
		"pod;memory_request_kib;_time;workload;container;cpu_usage_millicores;memory_working_set_gib\na;1.048.576;46027;api;app;250;0,5\n",
	} {
		header, _, _ := strings.Cut(text, "\n")
		if diff := cmp.Diff(want, mustRead(t, text+header)); diff != "" {
			t.Errorf("%s\n%s", text, diff)
		}
	}
	for text, want := range map[string]string{
		columns + "1,a,b,1,400\n2,a,b,1,512":                "line 3: memory_bytes 512 is 512 bytes, and no value without a unit is higher; did you mean 512Mi?",
		columns + "1,a,b,1,524288":                          "name the column memory_mib, memory_kib or memory_gib",
		columns + "1,a,b,1,536870912\n1,c,d,1,512":          "line 3: memory_bytes 512 is 512 bytes, and no value of c/d is higher",
		columns + "1,a,b,20,1Gi\n2,a,b,120,1Gi":             "line 3: cpu_cores 120 is 120 whole cores; did you mean 120m? Then name the column cpu_millicores",
		"memory_request_bytes," + columns + "2,1,a,b,1,1Gi": "name the column memory_request_mib",
		"date,time,workload,container,cpu,memory\n":         "the header names timestamp twice",
	} {
		if _, err := Read(strings.NewReader(text), "usage.csv"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
	mustRead(t, columns+"1,pause,pause,0,500Ki\n1,hpc,app,180.5,1Ti\n1,idle,app,0,0")
}
