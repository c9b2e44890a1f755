package state

import (
	"slices"
	"strings"
	"time"

	"trimtab.dev/trimtab/internal/engine/moment"
	"trimtab.dev/trimtab/internal/engine/reason"
)

// Phase is how far a change of one pod has come. Package act makes the transitions.
//
//	Settled ---> Resizing -------------------> Settled    the kubelet makes the resize
//	               |---> Withdrawing --------> Settled    it does not, so the resize is taken back
//	               '---> Stuck --> Withdrawing            the API server refuses even that, for now
//	any phase -> Evicted                                  the pod is replaced
type Phase string

// The phases of a pod.
const (
	Settled     Phase = ""
	Resizing    Phase = "Resizing"
	Withdrawing Phase = "Withdrawing"
	Stuck       Phase = "Stuck"
	Evicted     Phase = "Evicted"
)

// Progress is what is remembered about one pod.
type Progress struct {
	UID   string `json:"uid"`
	Phase Phase  `json:"phase,omitempty"`
	// Sent is the latest resize or withdrawal, until the kubelet has made it.
	Sent Sent `json:"sent,omitzero"`
	// Raise is the latest in-place raise of a memory limit.
	Raise Raise `json:"raise,omitzero"`
	// CPURaise is the latest one of a CPU limit, until it is proven.
	CPURaise Raise `json:"cpuRaise,omitzero"`
	// Resize and Eviction are the latest refusal of each. A refused resize can leave a smaller one free to go.
	Resize   Setback `json:"resize,omitzero"`
	Eviction Setback `json:"eviction,omitzero"`
	Undone   Undone  `json:"undone,omitzero"`
}

// Undone counts the resizes of a pod that something else has changed again, each soon after the last.
type Undone struct {
	Rounds int `json:"rounds"`
	// At is when the latest was seen, in this Generation of the pod.
	At         time.Time `json:"at"`
	Generation int64     `json:"generation"`
}

// AwaitsKubelet reports whether the pod's spec holds a change of Trimtab's that the kubelet has yet to make.
func (p *Progress) AwaitsKubelet() bool { return p.Phase != Settled && p.Phase != Evicted }

// Sent is a resize on its way.
type Sent struct {
	At time.Time `json:"at"`
	// Generation is the pod's, once the resize is in its spec.
	Generation int64 `json:"generation,omitempty"`
	// Summary gives the old and new values, for the event.
	Summary string `json:"summary"`
}

// ProofTime is how long a container must outlive a resize to show that it ran when the kubelet acted.
const ProofTime = 5 * time.Second

// Proof says whether a raised limit is known to have reached the pod's own cgroup.
type Proof string

// The phases of a raise. The zero value means that there was none.
const (
	Unproven Proof = "Unproven"
	// Likely rests on a status that may lag: it ends the worry about the pod, but no kill counts on it.
	Likely Proof = "Likely"
	Proven Proof = "Proven"
)

// Raise is an in-place raise of a limit.
type Raise struct {
	Proof Proof     `json:"proof"`
	At    time.Time `json:"at"`
	// SeenAt is when the kubelet was first seen to have made it.
	SeenAt time.Time `json:"seenAt,omitzero"`
	// Witnesses lists, as NAME@START with commas between, the running containers whose limit changed.
	Witnesses string `json:"witnesses,omitempty"`
	// NeededRoom is true if a request rose with it, so that the kubelet may have deferred it.
	NeededRoom bool `json:"neededRoom,omitempty"`
	// AfterUnproven is true if it followed one that the kubelet made and that was never proven. Withdrawing it leaves that doubt.
	AfterUnproven bool `json:"afterUnproven,omitempty"`
}

// Scope is what a setback rules out until its time to retry.
type Scope string

// The scopes of a setback.
const (
	EveryChange Scope = ""
	// HigherRequests found no room on the node or in a quota. A higher limit alone takes none on the node.
	HigherRequests Scope = "HigherRequests"
	// AnyIncrease follows a refusal of a higher limit alone, as under a quota on limits.
	AnyIncrease      Scope = "AnyIncrease"
	LowerMemoryLimit Scope = "LowerMemoryLimit"
)

// Setback is a change that was refused or withdrawn.
type Setback struct {
	At time.Time `json:"at"`
	// Wait is the time until the retry. It is no timestamp, so that every stored one lies in the past.
	Wait    time.Duration `json:"wait"`
	Scope   Scope         `json:"scope,omitempty"`
	Code    reason.Code   `json:"code"`
	Message string        `json:"message"`
}

// RetryAt is when the change may be tried again.
func (s *Setback) RetryAt() time.Time { return s.At.Add(s.Wait) }

// Holds reports whether the time to retry has yet to come.
func (s *Setback) Holds(now time.Time) bool { return moment.Within(s.At, s.Wait, now) }

// Again returns the setback that follows this one. The first waits for first, and each further one twice as long, up to
// longest. A setback that has been over for longer than longest is forgotten.
func (s *Setback) Again(why reason.Reason, first, longest time.Duration, now time.Time) Setback {
	next := Setback{At: now, Wait: first, Code: why.Code, Message: strings.TrimSuffix(why.Message(), ".") + "."}
	switch {
	case s.Holds(now):
		next.Wait = max(first, s.Wait) // The same round was refused in another way too.
	case moment.Within(s.At, s.Wait+longest, now):
		next.Wait = max(first, 2*s.Wait)
	}
	next.Wait = min(next.Wait, longest)
	return next
}

// Reason is why the change was refused.
func (s *Setback) Reason() reason.Reason { return reason.New(s.Code, "%s", s.Message) }

// Progress returns a copy of a pod's progress. A pod that is not listed is Settled.
func (w *Workload) Progress(uid string) Progress {
	for i := range w.Pods {
		if w.Pods[i].UID == uid {
			return w.Pods[i]
		}
	}
	return Progress{UID: uid}
}

// SetProgress stores a pod's progress.
func (w *Workload) SetProgress(progress Progress) {
	w.Pods = slices.DeleteFunc(w.Pods, func(p Progress) bool { return p.UID == progress.UID })
	if progress != (Progress{UID: progress.UID}) {
		w.Pods = append(w.Pods, progress)
	}
}
