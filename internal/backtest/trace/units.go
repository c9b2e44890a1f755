package trace

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"

	"trimtab.dev/trimtab/internal/engine/size"
)

// These match a column's name as letters reduces it.
var (
	timeName   = regexp.MustCompile(`^(time|timestamp|ts|date|datetime|epoch|unixtime)(utc|s|ms|seconds|millis)?$`)
	objectName = regexp.MustCompile(`^(?:k8s)?(workload|container|namespace|pod)(?:name)?$`)
	amountName = regexp.MustCompile(`^(cpu|memory|mem)(?:usage|used|workingset)?(requests?|requested)?(?:in)?([a-z]*)$`)

	// headerUnits gives the suffix that a unit in a column's name stands for.
	headerUnits = [...]map[string]string{
		size.CPU: {"": "", "cores": "", "core": "", "m": "m", "millicores": "m", "mcores": "m", "millis": "m", "nanocores": "n"},
		size.Memory: {
			"": "", "bytes": "", "b": "", "ki": "Ki", "kib": "Ki", "mi": "Mi", "mib": "Mi", "gi": "Gi", "gib": "Gi", "kb": "k", "mb": "M", "gb": "G",
		},
	}
)

// columnNamed finds the column that another tool's name stands for, such as Time or "Memory (MiB)", and the suffix of its unit.
func columnNamed(name string) (c column, unit string, found bool) {
	if timeName.MatchString(name) {
		return timeColumn, "", true
	}
	if parts := objectName.FindStringSubmatch(name); parts != nil {
		return map[string]column{"workload": workloadColumn, "container": containerColumn, "namespace": namespaceColumn, "pod": podColumn}[parts[1]], "", true
	}
	parts := amountName.FindStringSubmatch(name)
	if parts == nil {
		return 0, "", false
	}
	r, c := size.Memory, cpuColumn
	if parts[1] == "cpu" {
		r = size.CPU
	}
	if parts[2] != "" {
		c = cpuRequestColumn
	}
	unit, found = headerUnits[r][parts[3]]
	return c + column(r), unit, found
}

func hasNoUnit(text string) bool {
	return text != "" && (text[len(text)-1] == '.' || (text[len(text)-1] >= '0' && text[len(text)-1] <= '9'))
}

// bareValues follows the amounts that name no unit, to notice a column that is not in cores or bytes.
type bareValues struct {
	highest float64
	line    int
	// fractions is true once an amount of CPU was no whole number of cores.
	fractions bool
}

func (b *bareValues) add(amount float64, line int) {
	if amount > b.highest {
		b.highest, b.line = amount, line
	}
	b.fractions = b.fractions || amount != math.Trunc(amount/float64(size.Core))*float64(size.Core)
}

// checkMemory refuses amounts that are all below what a container can use.
func (b *bareValues) checkMemory(c column, of string, least int64) error {
	if b.highest == 0 || b.highest >= float64(least) {
		return nil
	}
	number, name := strconv.FormatFloat(b.highest, 'f', -1, 64), c.String()[:len(c.String())-len("bytes")]
	return &Error{Line: b.line, Cause: fmt.Errorf("%s %s is %[2]s bytes, and no value %s is higher; did you mean %[2]sMi? "+
		"Write the unit after each value, or name the column %[4]smib, %[4]skib or %[4]sgib", c, number, of, name)}
}

// checkCPU refuses more cores than the largest machines have, and many cores where all the numbers are whole.
func (b *bareValues) checkCPU(c column) error {
	const mostCores, doubtfulCores = 250, 100
	cores := b.highest / float64(size.Core)
	if cores < doubtfulCores || (cores < mostCores && b.fractions) {
		return nil
	}
	number, name := strconv.FormatFloat(cores, 'f', -1, 64), c.String()[:len(c.String())-len("cores")]
	return &Error{Line: b.line, Cause: fmt.Errorf("%s %s is %[2]s whole cores; did you mean %[2]sm? Then name the column %smillicores. "+
		"If you do mean cores, write %.0fm", c, number, name, b.highest)}
}

func (p *parser) checkUnits() error {
	const page = 4 * size.Ki
	err := cmp.Or(p.bare[cpuColumn].checkCPU(cpuColumn), p.bare[cpuRequestColumn].checkCPU(cpuRequestColumn),
		p.bare[memoryColumn].checkMemory(memoryColumn, "without a unit", size.Mi), p.bare[memoryRequestColumn].checkMemory(memoryRequestColumn, "without a unit", size.Mi))
	// Files that were joined may differ in their units.
	for _, s := range p.series {
		if err == nil {
			err = p.byKey[s.Key].memory.checkMemory(memoryColumn, "of "+s.String(), page)
		}
	}
	return err
}
