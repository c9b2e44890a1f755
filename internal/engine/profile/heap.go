package profile

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/internal/engine/size"
)

// Heap is what a container's runtime was told about its memory.
type Heap struct {
	// Setting is the flag or variable as written; empty if there is none.
	Setting string
	// MinLimit is the heap plus the runtime's overhead.
	MinLimit int64
	// FollowsLimit is true for a heap worked out from the limit at start, which a running process does not notice changing.
	FollowsLimit bool
}

// The share of a limit that each runtime's heap may take.
const (
	jvmHeapShare  = 0.75
	nodeHeapShare = 0.75
	goHeapShare   = 0.9
)

const goMemoryLimit = "GOMEMLIMIT"

// maxVariable is the longest value that is filled in for a reference, as in -Xmx$(HEAP). A whole flag is found in the variable itself.
const maxVariable = 32

var (
	jvmMaxHeap    = regexp.MustCompile(`(?:-Xmx|-XX:MaxHeapSize=|\bMAX_HEAP_SIZE=)([0-9]{1,18})([kKmMgGtT]?)\b`)
	jvmPercentage = regexp.MustCompile(`MaxRAM(?:Percentage|Fraction)=[0-9.]{1,18}`)
	nodeOldSpace  = regexp.MustCompile(`--max[-_]old[-_]space[-_]size[= ]([0-9]{1,18})()\b`)
	nodePercent   = regexp.MustCompile(`--max[-_]old[-_]space[-_]size[-_]percentage[= ][0-9.]{1,18}`)
	goLimit       = regexp.MustCompile(goMemoryLimit + `=["']?([0-9]{1,18})(?:([KMGT])iB|B)?\b`)
	variable      = regexp.MustCompile(`\$(?:\(\w+\)|\{\w+\}|\w+)`)
)

// ReadHeap finds heap settings in a container's command, args and env. Of several, the largest counts.
func ReadHeap(c *corev1.Container) Heap {
	var heap Heap
	text := heapText(c)
	for _, runtime := range []struct {
		pattern *regexp.Regexp
		unit    int64
		share   float64
	}{{jvmMaxHeap, 1, jvmHeapShare}, {nodeOldSpace, size.Mi, nodeHeapShare}, {goLimit, 1, goHeapShare}} {
		for _, match := range runtime.pattern.FindAllStringSubmatch(text, -1) {
			number, _ := strconv.ParseFloat(match[1], 64) // The pattern admits only digits.
			limit := size.Memory.Ceil(number * float64(runtime.unit) * multiplier(match[2]) / runtime.share)
			if limit > heap.MinLimit {
				heap = Heap{Setting: match[0], MinLimit: limit}
			}
		}
	}
	for _, setting := range []string{jvmPercentage.FindString(text), nodePercent.FindString(text), limitVariable(c)} {
		if setting != "" {
			heap.FollowsLimit = true
			if heap.Setting == "" {
				heap.Setting = setting
			}
		}
	}
	return heap
}

// heapText joins everything that can hold a setting, with references to plain variables filled in.
func heapText(c *corev1.Container) string {
	words := slices.Concat(c.Command, c.Args)
	values := map[string]string{}
	for _, env := range c.Env {
		if len(env.Value) <= maxVariable {
			values[env.Name] = env.Value
		}
		words = append(words, env.Name+"="+env.Value)
	}
	text := strings.Join(words, " ")
	if !strings.Contains(text, "$") {
		return text
	}
	return variable.ReplaceAllStringFunc(text, func(reference string) string { return values[strings.Trim(reference, "$(){}")] })
}

// limitVariable names a variable that hands the container its own memory limit.
func limitVariable(c *corev1.Container) string {
	for _, env := range c.Env {
		if from := env.ValueFrom; from != nil && from.ResourceFieldRef != nil && from.ResourceFieldRef.Resource == "limits.memory" {
			return env.Name + " from limits.memory"
		}
	}
	return ""
}

func multiplier(suffix string) float64 {
	if suffix == "" {
		return 1
	}
	return float64(int64(1) << (10 * (1 + strings.Index("KMGT", strings.ToUpper(suffix)))))
}
