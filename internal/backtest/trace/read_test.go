package trace

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"trimtab.dev/trimtab/internal/engine/size"
)

const (
	columns = "timestamp,workload,container,cpu_cores,memory_bytes\n"
	clean   = columns + "1767571200,api,app,0.25,1610612736\n1767571500,api,app,1.5,1048576\n1767571200,café,db,0.0071,0\n"
)

func mustRead(t rapid.TB, text string) *Trace {
	t.Helper()
	read, err := Read(strings.NewReader(text), "usage.csv")
	if err != nil {
		t.Fatal(err)
	}
	return read
}

var ignoreLines = cmpopts.IgnoreFields(Row{}, "Line")

func zipped(text string) string {
	var buffer bytes.Buffer
	writer := gzip.NewWriter(&buffer)
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()
	return buffer.String()
}

func encoded(e encoding.Encoding, text string) string {
	result, _ := e.NewEncoder().String(text)
	return result
}

func TestTheCleanFile(t *testing.T) {
	want := &Trace{Rows: 3, Series: []*Series{
		{Key: Key{Workload: "api", Container: "app"}, Rows: []Row{
			{Millis: 1767571200000, Usage: size.Usage{250, 1536 << 20}, Line: 2}, {Millis: 1767571500000, Usage: size.Usage{1500, 1 << 20}, Line: 3},
		}},
		{Key: Key{Workload: "café", Container: "db"}, Rows: []Row{{Millis: 1767571200000, Usage: size.Usage{7.1, 0}, Line: 4}}},
	}}
	if diff := cmp.Diff(want, mustRead(t, clean)); diff != "" {
		t.Error(diff)
	}
}

func variants() map[string]string {
	replaced := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	return map[string]string{
		"gzip":                           zipped(clean),
		"a byte order mark":              "\ufeff" + clean,
		"joined files with marks":        "\ufeff" + replaced("1048576\n", "1048576\n\ufeff"+columns) + "\ufeff\n",
		"CRLF":                           replaced("\n", "\r\n"),
		"CR":                             replaced("\n", "\r"),
		"no last line end":               strings.TrimSpace(clean),
		"UTF-16":                         encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), replaced(",", "\t", "\n", "\r\n")),
		"UTF-16BE, zipped":               zipped(encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), clean)),
		"Windows-1252":                   encoded(charmap.Windows1252, clean),
		"a decomposed accent":            replaced("é", "e\u0301"),
		"semicolons with decimal commas": replaced(",", ";", ".", ","),
		"points between thousands":       replaced(",", ";", ".", ",", "1610612736", "1.610.612.736"),
		"commas between thousands":       replaced("1048576", `"1,048,576"`),
		"a title":                        "Usage, January\n\nsep=,\n" + clean,
		"blank rows":                     replaced("\n", "\n\n,,,,\n"),
		"spaces and a trailing comma":    replaced(",", " , ", "\n", ",\n"),
		"the header again":               replaced("1048576\n", "1048576\n"+columns),
		"spelled-out names":              replaced(columns, "Timestamp,Workload,CONTAINER,CPU (cores),Memory Bytes\n"),
		"quantities":                     replaced("0.25", "250m", "1610612736", "1.5Gi", "1048576", "1Mi", "0.0071", "7100000n"),
		"exponents":                      replaced("1048576", "1.048576E+06"),
		"milliseconds":                   replaced("00,", "00000,"),
		"RFC 3339":                       replaced("1767571200", "2026-01-05T01:00:00+01:00", "1767571500", "2026-01-05 00:05:00"),
		"columns and rows in another order": "note,memory_bytes,cpu_cores,container,workload,timestamp\n" +
			"x,1048576,1.5,app,api,1767571500\n,0,0.0071,db,café,1767571200\n\"a,b\",1610612736,.25,app,api,1767571200\n",
	}
}

func TestFilesAsPeopleSaveThemReadLikeTheCleanOne(t *testing.T) {
	want := mustRead(t, clean)
	for name, text := range variants() {
		got, err := Read(iotest.OneByteReader(strings.NewReader(text)), "usage.csv")
		if diff := cmp.Diff(want, got, ignoreLines); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestFaultsHaveTheirLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "the file is empty",
		columns:                                 "there are no rows",
		"t\x00i\x00m\x00e\x00":                  "save it as UTF-8",
		"1,a,b,1,1\n":                           "there is no header",
		"timestamp,workload,container,cpu\n":    "line 1: the header lacks memory_bytes",
		"workload," + columns:                   "line 1: the header names workload twice",
		"title\n\n" + columns + "\n1,a,b,NaN,1": `line 5: cpu_cores "NaN" is not a number`,
		columns + "1,a,b,-1,1":                  `line 2: cpu_cores "-1" is negative`,
		columns + "1,a,b,1e99,1":                "is more CPU than any machine has",
		columns + "1,a,b,1Gi,1":                 "has an unknown unit",
		columns + "1,a,b,1,512m":                "did you mean 512Mi?",
		columns + "1,a,b,1,":                    "line 2: memory_bytes is empty",
		columns + `1,a,b,"1,500m",1`:            "could have decimals or thousands",
		columns + "1,,b,1,1":                    "line 2: workload is empty",
		columns + "1,a\x1b,b,1,1":               "has a control character",
		columns + "1,a,b,0,5,1":                 "line 2: the row has 6 fields and the header has 5",
		columns + "1,a,b,1":                     "lacks memory_bytes",
		columns + "01/02/2026,a,b,1,1":          "could have the day or the month first",
		columns + "1767571200000000,a,b,1,1":    "is not between 1970 and 2200",
		columns + "1,a,b,1,1\n1,\"a,b,1,1\n":    "line 3: ",
		columns + "1,a,b,1,1\n1,a,b,2,1":        "line 3: a/b has other values for 1970-01-01T00:00:01Z on line 2; if they are replicas, add a pod column",
		columns + strings.Repeat("x", 200<<10):  "a line is longer than 64 KiB",
		zipped(clean)[:len(zipped(clean))-12]:   "damaged or cut short",
		"PK\x03\x04 and the rest of a workbook": "save it as CSV",
	} {
		_, err := Read(strings.NewReader(text), "usage.csv")
		if err == nil || !strings.HasPrefix(err.Error(), "usage.csv: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q gave %v, want %q", text, err, want)
		}
	}
}

const withPods = "namespace,pod,cpu_request_cores,memory_request_bytes," + columns

func TestPodsThatAreReadTogetherMakeOneSample(t *testing.T) {
	series := mustRead(t, withPods+"shop,a,1,1Gi,100,api,app,0.1,10k\nshop,b,1,1Gi,110,api,app,0.3,30k\nshop,b,1,1Gi,110,api,app,0.3,30k\n"+
		"shop,a,2,1Gi,130,api,app,0.5,50k\nshop,b,,,400,api,app,0.7,70k\n").Series[0]
	var got []string
	for sample := range series.Samples() {
		got = append(got, fmt.Sprint(sample.Time.Unix(), sample.Peak, sample.Mean))
	}
	if want := []string{"110 [300 30000] [200 20000]", "130 [500 50000] [500 50000]", "400 [700 70000] [700 70000]"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if want := []Declared{{100e3, size.Amounts{1000, size.Gi}}, {130e3, size.Amounts{2000, size.Gi}}}; !slices.Equal(series.Declared, want) {
		t.Errorf("declared %v, want %v", series.Declared, want)
	}
}

func TestTheOrderOfRowsNeverMatters(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var rows []string
		for _, id := range rapid.SliceOfNDistinct(rapid.IntRange(0, 119), 1, 40, rapid.ID).Draw(t, "rows") {
			rows = append(rows, fmt.Sprintf("ns,p%d,%d,1Gi,%d,w%d,c,%dm,%dMi\n", id%3, 1+id%5, 25*(id/6), id/3%2, id, id*7))
		}
		digest := func(rows []string) (lines []string) {
			for _, s := range mustRead(t, withPods+strings.Join(rows, "")).Series {
				lines = append(lines, fmt.Sprint(s.Key, s.Declared, slices.Collect(s.Samples())))
			}
			return lines
		}
		if diff := cmp.Diff(digest(rows), digest(rapid.Permutation(rows).Draw(t, "order"))); diff != "" {
			t.Fatal(diff)
		}
	})
}

func FuzzRead(f *testing.F) {
	for _, text := range variants() {
		f.Add([]byte(text))
	}
	f.Add([]byte(withPods + "shop,a,1,1Gi,100,api,app,0.1,10\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		read, err := Read(bytes.NewReader(data), "usage.csv")
		if err != nil {
			if _, located := errors.AsType[*Error](err); !located {
				t.Fatalf("%v does not name the file", err)
			}
			return
		}
		swept := 0
		for _, s := range read.Series {
			last := int64(-1)
			for rows := range s.Sweeps() {
				if rows[0].Millis <= last {
					t.Fatalf("%s goes back in time", s.Key)
				}
				swept, last = swept+len(rows), rows[len(rows)-1].Millis
			}
			for _, row := range s.Rows {
				if low, high := slices.Min(row.Usage[:]), slices.Max(row.Usage[:]); !(low >= 0 && high < float64(size.Ceiling)) {
					t.Fatalf("line %d has the usage %v", row.Line, row.Usage)
				}
			}
		}
		if swept != read.Rows || swept == 0 {
			t.Fatalf("the sweeps have %d of %d rows", swept, read.Rows)
		}
	})
}
