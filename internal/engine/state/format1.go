package state

import (
	"encoding/json"
	"time"
)

// format1 holds the parts of format 1 that later formats store in another way.
type format1 struct {
	Pods []struct {
		UID   string
		Sent  Sent
		Raise struct {
			Raise
			Proven bool
		}
		Failure struct {
			Setback
			ForRoom, ForLowerLimit, ForHigherLimit, OfWithdrawal bool
		}
		Refusal Setback
	}
	Replacements struct{ Evicted []string }
}

// Format 1 stored no waits, so its setbacks get those of the default policy.
const (
	format1ResizeWait   = 15 * time.Minute
	format1EvictionWait = 30 * time.Second
)

func migrateFormat1(text []byte, w *Workload) error {
	var old format1
	if err := json.Unmarshal(text, &old); err != nil {
		return err
	}
	for _, pod := range old.Pods {
		p := Progress{UID: pod.UID, Sent: pod.Sent, Raise: pod.Raise.Raise, Resize: pod.Failure.Setback, Eviction: pod.Refusal}
		switch {
		case p.Sent.At.IsZero():
		case pod.Failure.OfWithdrawal:
			p.Phase = Stuck
		case p.Sent.Summary == "":
			p.Phase = Withdrawing
		default:
			p.Phase = Resizing
		}
		switch {
		case pod.Raise.Proven:
			p.Raise.Proof = Proven
		case !p.Raise.At.IsZero():
			p.Raise.Proof = Unproven
		}
		switch {
		case pod.Failure.ForHigherLimit:
			p.Resize.Scope = AnyIncrease
		case pod.Failure.ForRoom:
			p.Resize.Scope = HigherRequests
		case pod.Failure.ForLowerLimit:
			p.Resize.Scope = LowerMemoryLimit
		}
		if !p.Resize.At.IsZero() {
			p.Resize.Wait = format1ResizeWait
		}
		if !p.Eviction.At.IsZero() {
			p.Eviction.Wait = format1EvictionWait
		}
		w.Pods = append(w.Pods, p)
	}
	// The bound keeps a damaged history from taking quadratic time. A forgotten eviction shows in the cache within seconds.
	for _, uid := range old.Replacements.Evicted[:min(len(old.Replacements.Evicted), 1000)] {
		p := w.Progress(uid)
		p.Phase = Evicted
		w.SetProgress(p)
	}
	return nil
}
