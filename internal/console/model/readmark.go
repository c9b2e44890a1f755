package model

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
)

// markedNamespaces keeps a mark well within what a cookie holds.
const markedNamespaces = 64

// readMark is how far a user has read. IDs rise within a journal, but one namespace's write may be late, and then
// has lower IDs than what was read in another. So the namespaces with the newest alerts each have an ID of their own,
// and the others share the floor. Its text is FLOOR.KEY-ID.KEY-ID.
type readMark struct {
	floor string
	byKey map[string]string
}

func markKey(namespace string) string {
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(namespace)))
}

func parseReadMark(text string) readMark {
	parts := strings.Split(text, ".")
	mark := readMark{floor: parts[0], byKey: map[string]string{}}
	for _, part := range parts[1:] {
		key, id, _ := strings.Cut(part, "-")
		mark.byKey[key] = id
	}
	return mark
}

// of is the ID up to which a namespace's alerts are read.
func (m readMark) of(namespace string) string { return cmp.Or(m.byKey[markKey(namespace)], m.floor) }

// formatReadMark takes the ID of each namespace's newest alert.
func formatReadMark(newest map[string]string) string {
	namespaces := slices.SortedFunc(maps.Keys(newest), func(a, b string) int { return cmp.Or(cmp.Compare(newest[b], newest[a]), cmp.Compare(a, b)) })
	parts := []string{"0"}
	for i, namespace := range namespaces {
		if newest[namespace] == "" {
			break
		}
		if i == markedNamespaces {
			parts[0] = newest[namespace]
			break
		}
		parts = append(parts, markKey(namespace)+"-"+newest[namespace])
	}
	return strings.Join(parts, ".")
}
