package journal

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"trimtab.dev/trimtab/api/v1alpha1"
)

// maxMessage keeps a full Journal far below etcd's limit on an object, whatever an error says.
const maxMessage = 1000

// merge puts entries, oldest first, in front of a Journal's.
// It also returns those that were new: an entry offered again after a crash is kept once.
func merge(stored, entries []v1alpha1.JournalEntry) (merged, added []v1alpha1.JournalEntry) {
	var lastID uint64
	for i := range stored {
		id, _ := strconv.ParseUint(stored[i].ID, 16, 64) // A foreign ID counts as the lowest.
		lastID = max(lastID, id)
	}
	for _, entry := range entries {
		entry.Message = shorten(entry.Message)
		same := func(other v1alpha1.JournalEntry) bool { return isSame(&entry, &other) }
		if slices.ContainsFunc(stored, same) || slices.ContainsFunc(added, same) {
			continue
		}
		// Receivers of alerts remember the last ID, so IDs rise even when the clock does not.
		lastID = max(lastID+1, uint64(max(entry.Time.UnixMicro(), 0)))
		entry.ID = fmt.Sprintf("%016x", lastID)
		added = append(added, entry)
	}
	merged = slices.Clone(added)
	slices.Reverse(merged)
	return append(merged, stored...), added
}

func isSame(a, b *v1alpha1.JournalEntry) bool {
	return a.Time.Unix() == b.Time.Unix() && a.Workload == b.Workload && a.Pod == b.Pod &&
		a.Container == b.Container && a.Resource == b.Resource && a.Message == b.Message
}

func shorten(message string) string {
	if len(message) <= maxMessage {
		return message
	}
	const ellipsis = "…"
	return strings.ToValidUTF8(message[:maxMessage-utf8.UTFMax], "") + ellipsis
}
