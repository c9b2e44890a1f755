package sizing

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/policy"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/state"
	"trimtab.dev/trimtab/internal/engine/variant"
)

const (
	// HistoryTooNew means that a later release wrote the workload's history, so this one leaves it alone and holds the sizes.
	HistoryTooNew reason.Code = "HistoryTooNew"
	// HistoryDamaged means that the workload's history could not be read, so it starts afresh and nothing shrinks until the warm-up ends.
	HistoryDamaged reason.Code = "HistoryDamaged"
)

const (
	longestCheckpoint = 2 * time.Hour
	// checkpointsPerWarmUp keeps a crash from costing more than a small part of a short warm-up.
	checkpointsPerWarmUp = 12
	// newerRecheck is how many checks pass before a newer format is read again, in case someone has deleted it.
	newerRecheck = 10
)

// errHistoryReplaced means that someone else wrote the stored history, which must be read before anything more is decided.
var errHistoryReplaced = errors.New("the stored history was replaced")

// storedState is a workload's state, and how it stands to its UsageHistory.
type storedState struct {
	*state.Workload
	key key
	// version and checksum are the stored object's; version is empty if there is none.
	version  string
	checksum uint32
	// syncedAt is the latest load or save.
	syncedAt time.Time
	// loadedAt is when this process read it.
	loadedAt time.Time
	// unsaved is true while the state holds something that a restart must not forget.
	unsaved bool
	// replaced is true once someone else has written the stored history. Only the readings are then still of use.
	replaced bool
	// unreadable is why the stored data was not used.
	unreadable error
}

func (h *storedState) tooNew() bool { return errors.Is(h.unreadable, state.ErrNewerFormat) }

// checkpointDue gives each workload its own moment in the period, so that saves are spread evenly.
func (h *storedState) checkpointDue(rules *policy.Rules, now time.Time) bool {
	period := max(min(longestCheckpoint, rules.Strategy.WarmUp/checkpointsPerWarmUp), checkpointsPerWarmUp*rules.Timing.Interval)
	period = min(period, longestCheckpoint)
	share := float64(crc32.ChecksumIEEE([]byte(h.key.Namespace+"/"+h.key.Workload.String()))) / (1 << 32)
	offset := time.Duration(share * float64(period))
	return !now.Add(offset).Truncate(period).Equal(h.syncedAt.Add(offset).Truncate(period))
}

// historyStore reads and writes UsageHistory objects, which no informer holds.
type historyStore struct{ live client.Client }

func historyObject(k key) *v1alpha1.UsageHistory {
	return &v1alpha1.UsageHistory{ObjectMeta: metav1.ObjectMeta{Namespace: k.Namespace, Name: k.Workload.SizingName()}, Workload: k.Workload}
}

// load returns an empty state where none is stored or it cannot be used.
func (s historyStore) load(ctx context.Context, k key, now time.Time) (*storedState, error) {
	h := &storedState{Workload: &state.Workload{}, key: k, syncedAt: now}
	stored := historyObject(k)
	if err := s.live.Get(ctx, client.ObjectKeyFromObject(stored), stored); apierrors.IsNotFound(err) {
		return h, nil
	} else if err != nil {
		return nil, fmt.Errorf("reading the history: %w", err)
	}
	h.version, h.checksum = stored.ResourceVersion, checksumOf(stored)
	var decoded *state.Workload
	if decoded, h.unreadable = state.Decode(stored.Format, stored.Data); h.unreadable == nil {
		h.Workload = decoded
	}
	return h, nil
}

// takeReadings adds the usage of a state that this one replaces. The decisions stay those that were stored.
func (h *storedState) takeReadings(replaced *storedState) {
	if h.unreadable != nil {
		return
	}
	for _, v := range replaced.All() {
		own := h.Of(v.Variant)
		if own == nil && v == replaced.Workload && (h.Variant == "" || !variant.ByNode(v.Variant)) {
			own = h.Workload // Only sizes of node keep their usage apart.
		}
		if own == nil {
			continue
		}
		for _, c := range v.Containers {
			if stored := own.Find(c.Name); stored != nil {
				stored.Usage.Merge(&c.Usage)
			}
		}
	}
}

// saveOrMerge saves a history for the last time. If another leader has written since, it adds its readings to that one's.
func (s historyStore) saveOrMerge(ctx context.Context, h *storedState, now time.Time) error {
	if err := s.save(ctx, h, now); !errors.Is(err, errHistoryReplaced) {
		return err
	}
	stored, err := s.load(ctx, h.key, now)
	if err != nil || stored.unreadable != nil {
		return err
	}
	stored.takeReadings(h)
	return s.save(ctx, stored, now)
}

func checksumOf(stored *v1alpha1.UsageHistory) uint32 {
	return crc32.ChecksumIEEE(stored.Data) + uint32(stored.Format)
}

// save writes a history, but only over the data that it was loaded from.
func (s historyStore) save(ctx context.Context, h *storedState, now time.Time) error {
	if h.tooNew() {
		return nil
	}
	data, err := state.Encode(h.Workload)
	if err != nil {
		return err
	}
	object := historyObject(h.key)
	object.Format, object.SavedAt, object.Data, object.ResourceVersion = state.Format, metav1.Time{Time: now}, data, h.version
	if h.version != "" && checksumOf(object) == h.checksum {
		h.syncedAt, h.unsaved = now, false
		return nil
	}
	if err = s.write(ctx, object); apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err) {
		stored := historyObject(h.key)
		if err = s.live.Get(ctx, client.ObjectKeyFromObject(stored), stored); err == nil && checksumOf(stored) != h.checksum {
			h.replaced = true
			return errHistoryReplaced
		} else if client.IgnoreNotFound(err) == nil {
			object.ObjectMeta = stored.ObjectMeta
			err = s.write(ctx, object)
		}
	}
	if err != nil {
		return fmt.Errorf("saving the history: %w", err)
	}
	h.version, h.checksum, h.syncedAt, h.unsaved, h.unreadable = object.ResourceVersion, checksumOf(object), now, false, nil
	return nil
}

func (s historyStore) write(ctx context.Context, object *v1alpha1.UsageHistory) error {
	if object.ResourceVersion == "" {
		return s.live.Create(ctx, object)
	}
	return s.live.Update(ctx, object)
}

func (s historyStore) delete(ctx context.Context, k key) error {
	return client.IgnoreNotFound(s.live.Delete(ctx, historyObject(k)))
}
