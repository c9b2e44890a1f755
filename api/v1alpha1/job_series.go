package v1alpha1

import (
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// generatedPart matches a number, a hash or a part of a UUID, and the five letters that the API server appends, which have no vowel.
var generatedPart = regexp.MustCompile(`^([0-9]+|[0-9]{8}t[0-9]+z?|[0-9a-f]{4,}|[bcdfghjklmnpqrstvwxz2456789]{5,10}|[a-z]*[0-9][a-z]+[0-9][a-z0-9]+)$`)

// Stem is a name without the parts at its end that differ each time, such as backup- for backup-20270105-x7k2p.
// It reports whether there were any. The stem of a name that has nothing else is empty.
func Stem(name string) (stem string, generated bool) {
	parts := strings.Split(name, "-")
	kept := len(parts)
	// A hash without a digit is more likely a word, such as "feed".
	isWord := func(part string) bool { return strings.Trim(part, "abcdef") == "" && strings.ContainsAny(part, "ae") }
	for kept > 0 && generatedPart.MatchString(parts[kept-1]) && !isWord(parts[kept-1]) {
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
