package prometheus

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"trimtab.dev/trimtab/api/v1alpha1"
)

// What controllers add to their own name to name a pod.
const (
	random       = `[a-z0-9]{5}`
	wordless     = v1alpha1.RandomLetter + `{5}`
	hashLetter   = `(?:` + v1alpha1.RandomLetter + `|[0-9])`
	templateHash = `(?:` + hashLetter + `{6,10}|[a-f0-9]{8,10})`
	// schedule is the minutes since 1970, or the seconds before Kubernetes 1.21. No template hash has the digits 0 to 3.
	schedule = `(?:[23][0-9]{7}|1[4-9][0-9]{8})`
	ordinal  = `[0-9]+`
	// longestPrefix is where the API server cuts a name before it adds five random characters.
	longestPrefix = 58
	// eitherKind stands for the kinds whose pods' names look alike.
	eitherKind = "DaemonSet or Job"
)

var scheduledJob = regexp.MustCompile(`-` + schedule + `$`)

// podNames are tried in order.
var podNames = []struct {
	kind  string
	shape *regexp.Regexp
	// cut is true for the shapes of a name that the API server shortened, which loses the dash before the random part.
	cut bool
}{
	{"CronJob", regexp.MustCompile(`^(.+)-` + schedule + `-` + random + `$`), false},
	{"Deployment", regexp.MustCompile(`^(.+)-` + templateHash + `-` + random + `$`), false},
	{eitherKind, regexp.MustCompile(`^(.+)-` + wordless + `$`), false},
	{"StatefulSet", regexp.MustCompile(`^(.+)-[0-9]{1,5}$`), false},
	{"CronJob", regexp.MustCompile(`^(.+)-[23][0-9]{4,7}` + random + `$`), true},
	{"Deployment", regexp.MustCompile(`^(.+)-` + hashLetter + `{1,10}` + random + `$`), true},
	{eitherKind, regexp.MustCompile(`^(.+)` + wordless + `$`), true},
	{"StatefulSet", regexp.MustCompile(`^(.+)-` + ordinal + `$`), false},
}

// ownerByName is the workload that a pod's name suggests.
func ownerByName(pod string) Owner {
	for _, known := range podNames {
		if known.cut && len(pod) != longestPrefix+5 {
			continue
		}
		if parts := known.shape.FindStringSubmatch(pod); parts != nil {
			return Owner{known.kind, parts[1]}
		}
	}
	return Owner{"Pod", pod}
}

// WorkloadNames returns a function that names a pod's workload, by kube-state-metrics or else by the pod's name.
// Where workloads of different kinds share a name, the kind follows it.
func (u *Usage) WorkloadNames() func(pod string) string {
	recorded := map[Owner]bool{}
	for _, owner := range u.owners {
		recorded[owner] = true
	}
	var known []Workload
	for _, owner := range slices.SortedFunc(maps.Keys(recorded), func(a, b Owner) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) }) {
		known = append(known, Workload{Owner: owner})
	}
	find := u.Among(known)
	ownerOf := func(pod string) Owner {
		if i := find(pod); i >= 0 {
			return known[i].Owner
		}
		return ownerByName(pod)
	}
	kinds, shared := map[string]string{}, map[string]bool{}
	for key := range u.containers {
		owner := ownerOf(key.pod)
		if kind, seen := kinds[owner.Name]; seen && kind != owner.Kind {
			shared[owner.Name] = true
		}
		kinds[owner.Name] = owner.Kind
	}
	return func(pod string) string {
		owner := ownerOf(pod)
		if shared[owner.Name] {
			return fmt.Sprintf("%s (%s)", owner.Name, owner.Kind)
		}
		return owner.Name
	}
}
