package manifest

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// A parsed value takes some 200 bytes however short its text is, so a file's size says little of the memory that it needs.
const (
	// MaxValues is how many keys and values the files of one Set may hold together: about 15,000 Deployments of 100 lines.
	MaxValues = 3_000_000
	// MaxPodValues is how many one pod or pod template may hold. It is far more than a cluster would store.
	MaxPodValues = 100_000
)

// estimateValues counts the marks that start a value in YAML and JSON, without parsing. Marks within text count too.
func estimateValues(source string) (values int) {
	for i := range len(source) {
		endsWord := i+1 == len(source) || source[i+1] == ' ' || source[i+1] == '\n' || source[i+1] == '\t'
		switch c := source[i]; {
		case c == ',' || c == '[' || c == '{' || (c == '-' && endsWord):
			values++
		case (c == ':' || c == '?') && (endsWord || (i > 0 && source[i-1] == '"')):
			values += 2
		}
	}
	return values
}

// spend takes values from what the Set may hold.
func (s *Set) spend(file string, values int) error {
	if s.values += values; s.values <= MaxValues {
		return nil
	}
	return errorAt(file, 0, "the input holds more than %d million keys and values, which is too much to read at once; give a part of it at a time", MaxValues/1_000_000)
}

func countValues(n *yaml.Node) int {
	count := 1
	for _, child := range n.Content {
		count += countValues(child)
	}
	return count
}
