package v1alpha1

import (
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// RandomLetter matches a letter of the parts that Kubernetes adds to a name. They spell no words.
const RandomLetter = `[bcdfghjklmnpqrstvwxz2456789]`

var (
	// generatedPart matches a number, a time or a hash. A word such as pgsql or db01 is none of them.
	generatedPart = regexp.MustCompile(`^([0-9]+|[0-9]{8}t[0-9]+z?|[0-9a-f]{6,}|` + RandomLetter + `{5,10}|[a-z]*[0-9][a-z]+[0-9][a-z0-9]+)$`)
	uuid          = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
)

func isGenerated(part string) bool {
	return strings.ContainsAny(part, "0123456789") && generatedPart.MatchString(part)
}

func partsOf(name string) []string { return strings.Split(uuid.ReplaceAllString(name, "0"), "-") }

// HasGeneratedPart reports whether a number or a hash stands anywhere in a name, as in pr-17-test.
func HasGeneratedPart(name string) bool { return slices.ContainsFunc(partsOf(name), isGenerated) }

// Stem is a name without the parts at its end that differ each time, such as backup- for backup-20270105-x7k2p.
// It reports whether there were any. The stem of a name that has nothing else is empty.
func Stem(name string) (stem string, generated bool) {
	parts := partsOf(name)
	kept := len(parts)
	for kept > 0 && isGenerated(parts[kept-1]) {
		kept--
	}
	if kept == 0 {
		return "", true
	}
	return strings.Join(parts[:kept], "-") + "-", kept < len(parts)
}

// JobSeries returns the workload that a Job with a generated name shares with its like, and reports whether it has such a name.
// A series is named as a Job whose name ends in a dash, which no real one's can.
func JobSeries(job metav1.Object) (WorkloadReference, bool) {
	stem, generated := Stem(job.GetName())
	if prefix := job.GetGenerateName(); prefix != "" && strings.HasPrefix(job.GetName(), prefix) {
		stem, _ = Stem(strings.TrimRight(prefix, "-"))
		generated = true
	}
	if parent := metav1.GetControllerOfNoCopy(job); stem == "" && parent != nil {
		stem, _ = Stem(parent.Name)
	}
	return WorkloadReference{APIVersion: "batch/v1", Kind: "Job", Name: stem}, generated && stem != "" && stem != "-"
}

// IsJobSeries reports whether the workload is all the Jobs whose generated names have one stem.
func (w WorkloadReference) IsJobSeries() bool {
	return w.Kind == "Job" && w.Group() == "batch" && strings.HasSuffix(w.Name, "-")
}
