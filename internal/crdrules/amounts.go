package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

const longestAmount = 32

// measure says what an amount is for. Its bounds and its advice are those of size.Parse.
type measure struct {
	noun, example string
	// least is the smallest amount above zero, and ceiling is too much.
	least, ceiling string
	mayBeZero      bool
	// doubtfulFrom is the count of cores from which millicores were more likely meant, if there is one.
	doubtfulFrom string
}

var (
	mayBeZero = regexp.MustCompile(`dedicatedCPU|minChange|recordedOverrides|tolerance`)
	total     = regexp.MustCompile(`quota|recordedOverrides|addedPerCheck`)
	ofBytes   = regexp.MustCompile(`(?i)memory|storage|rescueCap`)
	ofCores   = regexp.MustCompile(`(?i)cpu`)
	plain     = regexp.MustCompile(`autoscale|allocationRatios`)
)

// measureOf tells from a field's path what it measures.
func measureOf(path string) (m measure, err error) {
	switch {
	case plain.MatchString(path):
		m = measure{noun: "a number", example: "10 or 1.5", least: "1n", ceiling: "4Pi"}
	case ofBytes.MatchString(path):
		m = measure{noun: "memory", example: "512Mi or 2Gi", least: "1Mi", ceiling: "4Pi"}
		if strings.Contains(path, "Storage") {
			m.noun = "storage"
		}
	case ofCores.MatchString(path):
		m = measure{noun: "CPU", example: "250m or 1.5", least: "1m", ceiling: "4503599627370496m", doubtfulFrom: "100"}
		if total.MatchString(path) {
			m.doubtfulFrom = ""
		} else if strings.Contains(path, ".max.") {
			m.doubtfulFrom = "250" // The largest machines have a little over 200 cores for one pod.
		}
	default:
		return m, fmt.Errorf("%s is an amount, but its name does not say of what; add it to measureOf", path)
	}
	m.mayBeZero = mayBeZero.MatchString(path)
	return m, nil
}

func isWhole(value string) string { return fmt.Sprintf("!('%%s'.format([%[1]s]) in [%[1]s])", value) }

func endsWith(value, suffix string) string {
	return fmt.Sprintf("'%%s'.format([%s]).endsWith(%s)", value, suffix)
}

// readable is true for a quantity whose exponent is short. A long one would keep the API server busy for minutes.
func readable(value string) string {
	return fmt.Sprintf("(%[4]s || size(%[1]s) <= %[2]d && !%[3]s.exists(i, i + 4 < size(%[1]s) && %[1]s.charAt(i) in ['e','E']) && isQuantity(%[1]s))",
		value, longestAmount, upTo(longestAmount-4), isWhole(value))
}

// upTo is the list of the numbers from zero that are below n.
func upTo(n int) string {
	numbers := make([]string, n)
	for i := range numbers {
		numbers[i] = strconv.Itoa(i)
	}
	return "[" + strings.Join(numbers, ",") + "]"
}

// withNumber evaluates an expression in which n is a readable amount as a number.
func withNumber(value, expression string) string {
	return fmt.Sprintf("[%[2]s ? double(%[1]s) : quantity(%[1]s).asApproximateFloat()].map(n, %[3]s)[0]", value, isWhole(value), expression)
}

func below(bound string) string {
	quantity := resource.MustParse(bound)
	return fmt.Sprintf("(n < %.15e)", quantity.AsApproximateFloat64())
}

// usable tests the number n, which is the amount of a value.
func (m measure) usable(value string) string {
	usable := "!" + below(m.least) + " && " + below(m.ceiling)
	if m.doubtfulFrom != "" {
		usable += fmt.Sprintf(" && (%s || %s)", below(m.doubtfulFrom), endsWith(value, "'m'"))
	}
	if m.mayBeZero {
		// A number that is too small for a double comes out as zero too, and is longer.
		usable += fmt.Sprintf(" || n == 0.0 && size('%%s'.format([%s])) <= 3", value)
	}
	return usable
}

func (m measure) rule(value string) string {
	return fmt.Sprintf("(%s ? %s : false)", readable(value), withNumber(value, m.usable(value)))
}

// ruleInList does without quantity(), which a list cannot afford before Kubernetes 1.34, and reads the amount itself.
// t is its text, u the length of its unit, and d the characters before that.
func (m measure) ruleInList(value string) string {
	const (
		digits = `['0','1','2','3','4','5','6','7','8','9']`
		// places is more than any ceiling has. Only a rule that reads single characters has a cost that the API server can bound.
		places   = 20
		unitSize = `t.endsWith('i') ? 2 : t.charAt(size(t) - 1) in ['n','u','m','k','M','G','T','P'] ? 1 : 0`
		factors  = `(u > 1 ? {'K':1024.0,'M':1048576.0,'G':1073741824.0,'T':1099511627776.0,'P':1125899906842624.0} : ` +
			`{'n':1e-9,'u':1e-6,'m':1e-3,'k':1e3,'M':1e6,'G':1e9,'T':1e12,'P':1e15})`
	)
	// Kubernetes 1.30 takes any list but a literal one to be endless, so the loops go over the places and not over d.
	each := upTo(places)
	characters := each + ".map(i, i + u < size(t) ? t.charAt(i) : '')"
	wellFormed := fmt.Sprintf("%[1]s.all(i, d[i] in %[2]s || d[i] in ['','.'] || i < 1 && d[i] in ['+'] || u < 1 && d[i] in ['e','E','+','-']) && "+
		"[0,1,2].exists(i, d[i] in %[2]s) && size(%[1]s.filter(i, d[i] in ['.'])) < 2", each, digits)
	amount := fmt.Sprintf("double('%s'.format(d)) * (u < 1 ? 1.0 : %s[t.charAt(size(t) - u)])", strings.Repeat("%s", places), factors)
	number := fmt.Sprintf("size(t) > u && size(t) - u <= %d && (u < 2 || t.charAt(size(t) - 2) in ['K','M','G','T','P']) && [%s].all(d, %s && [%s].all(n, %s))",
		places, characters, wellFormed, amount, m.usable(value))
	return fmt.Sprintf("['%%s'.format([%s])].all(t, size(t) > 0 && [%s].all(u, %s))", value, unitSize, number)
}

func (m measure) advice() string {
	say := func(format string, more ...string) string {
		return fmt.Sprintf("'%s'.format([%s])", format, strings.Join(append([]string{"self"}, more...), ", "))
	}
	when := func(condition, text string) string { return condition + " ? " + text + " : " }
	const thousandths, whole = "dyn(int(n * 1000.0 + 0.5))", "dyn(int(n))"
	var hasUnit []string
	for _, unit := range "ikMGnu" {
		hasUnit = append(hasUnit, endsWith("self", "'"+string(unit)+"'"))
	}
	what, positive := "an amount of "+m.noun, "be above zero"
	if m.least == "1n" {
		what = m.noun
	}
	if m.mayBeZero {
		positive = "not be negative"
	}
	text := when("n <= 0.0", say(`"%s": the amount must `+positive)) + when("!"+below(m.ceiling), say(`"%s" is more than any machine has`))
	if m.least == "1Mi" {
		text += when(endsWith("self", "'m'"), say("%s of "+m.noun+" is %s thousandths of a byte; did you mean %sMi?", thousandths, thousandths)) +
			when("!("+strings.Join(hasUnit, " || ")+")", say("%s of "+m.noun+" is %s bytes; did you mean %sMi?", "self", "self"))
	}
	if m.doubtfulFrom != "" {
		text += when("!"+below(m.least), say("%s of CPU is %s whole cores; did you mean %sm? If you do mean cores, write %sm", whole, whole, thousandths))
	}
	hasComma := fmt.Sprintf("!%s && %s.exists(i, i < size(self) && self.charAt(i) in [','])", isWhole("self"), upTo(8))
	return when(hasComma, say(`"%s" has a comma; write decimals with a point, and no separator between thousands`)) +
		when("!"+readable("self"), say(`"%s" is not `+what+"; write it like "+m.example)) + withNumber("self", text+say(`"%s" is too small; write at least `+m.least))
}

func addAmountRule(s schema, at place) error {
	m, err := measureOf(strings.Join(at.path, "."))
	if err != nil {
		return err
	}
	delete(s, "pattern")
	s["maxLength"] = longestAmount
	rule := m.rule
	if at.repeated {
		rule = m.ruleInList
	}
	if at.list == nil {
		addRule(s, unchanged+" || "+rule("self"), "write it like "+m.example, m.advice())
		return nil
	}
	// An item with no key has no earlier self, so the list carries the rule.
	var absent []string
	value := "item"
	for _, name := range at.path[at.depth:] {
		value += "." + name
		absent = append(absent, "!has("+value+")")
	}
	addRule(at.list, "oldSelf.hasValue() && self in [oldSelf.value()] || self.all(item, "+strings.Join(slices.Concat(absent, []string{rule(value)}), " || ")+")",
		strings.Join(at.path[at.depth:], ".")+" must be above zero, and written like "+m.example, "")
	return nil
}
