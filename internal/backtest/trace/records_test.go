package trace

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestALongFileIsReadWholeAndItsFirstFaultHasItsLine(t *testing.T) {
	const rows = batchBytes / 4
	fileWith := func(faults map[int]string) *strings.Reader {
		var text strings.Builder
		text.WriteString("timestamp,workload,container,cpu_cores,memory_bytes\n")
		for line := 2; line < rows+2; line++ {
			fmt.Fprintf(&text, "%d,api,app,0.5%s,1Mi\n", 1_700_000_000+line, faults[line])
		}
		return strings.NewReader(text.String())
	}
	if whole, err := Read(fileWith(nil), "long.csv"); err != nil || whole.Rows != rows {
		t.Fatalf("got %v, and not all %d rows", err, rows)
	}
	for want, faults := range map[int]map[int]string{
		3:        {3: "x", rows: `"`},
		rows - 1: {rows - 1: "x", rows: `"`},
		rows:     {rows: `"`},
	} {
		_, err := Read(fileWith(faults), "long.csv")
		if located, ok := errors.AsType[*Error](err); !ok || located.Line != want {
			t.Errorf("got %v, want a fault on line %d", err, want)
		}
	}
}
