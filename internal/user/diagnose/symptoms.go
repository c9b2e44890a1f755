package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/act"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strain"
	"trimtab.dev/trimtab/internal/user/summary"
)

// trouble is a kind of symptom. Of two with the same verdict, the one listed first is reported.
type trouble int

const (
	replaced trouble = iota
	// cured is a replacement of a pod that was failing already.
	cured
	unscheduled
	killed
	evicted
	// unrelated is a failure in which no size plays a part, such as an image that cannot be pulled.
	unrelated
	// removed is the work of a party other than Trimtab and the kubelet.
	removed
	failing
	throttled
	// starved is a wait for a processor, or for memory to be read back from disk.
	starved
)

// symptom is something that went wrong.
type symptom struct {
	trouble  trouble
	from, to time.Time
	// container is empty if it concerns the whole pod.
	container string
	// lacking lists what a node was short of.
	lacking []size.Resource
	// clause tells of it within a sentence, and evidence in the source's own words.
	clause, evidence string
}

func (c *Case) symptoms() []symptom {
	var found []symptom
	if c.Pod != nil {
		found = slices.Concat(c.podSymptoms(), c.containerSymptoms(), c.strains())
	}
	found = slices.Concat(found, c.eventSymptoms(), c.journalSymptoms())
	// A slow start is the symptom only if nothing else tells why the pod is down.
	if c.isStuck() && !slices.ContainsFunc(found, func(s symptom) bool { return s.to.Equal(c.Now) }) {
		found = append(found, symptom{trouble: failing, from: c.placedAt(), to: c.Now,
			clause: "the pod has not started since " + c.clock(c.placedAt()), evidence: "The pod has a node, and is still pending."})
	}
	distance := func(s *symptom) time.Duration { return min(c.at().Sub(s.from).Abs(), c.at().Sub(s.to).Abs()) }
	slices.SortStableFunc(found, func(a, b symptom) int {
		return cmp.Or(cmp.Compare(a.trouble, b.trouble), cmp.Compare(distance(&a), distance(&b)))
	})
	return found
}

// named lists the resources that a message names after a prefix.
func named(message, prefix string) []size.Resource {
	return slices.DeleteFunc(slices.Clone(size.Resources[:]), func(r size.Resource) bool { return !strings.Contains(message, prefix+string(r.Name())) })
}

func noNode(from, to time.Time, message string) symptom {
	s := symptom{trouble: unscheduled, from: from, to: to, lacking: named(message, "Insufficient "), evidence: "The scheduler: " + message}
	if s.clause = "no node has room"; len(s.lacking) == 0 {
		s.clause = "no node takes the pod"
	}
	return s
}

func (c *Case) eviction(at time.Time, message string) symptom {
	return symptom{trouble: evicted, from: at, to: at, lacking: named(message, "low on resource: "),
		clause: "its node evicted the pod at " + c.clock(at), evidence: "The kubelet: " + message}
}

func (c *Case) podSymptoms() []symptom {
	var found []symptom
	status, changed := &c.Pod.Status, c.Pod.CreationTimestamp.Time
	for _, condition := range status.Conditions {
		since := condition.LastTransitionTime.Time
		if since.After(changed) {
			changed = since
		}
		switch {
		case condition.Status != corev1.ConditionFalse:
		case condition.Type == corev1.PodScheduled:
			found = append(found, noNode(since, c.Now, cmp.Or(condition.Message, condition.Reason)))
		case condition.Type == corev1.PodReady && status.Phase == corev1.PodRunning:
			found = append(found, symptom{trouble: failing, from: since, to: c.Now, clause: "the pod has not been ready since " + c.clock(since),
				evidence: strings.TrimSpace("The pod is not ready. " + condition.Message)})
		}
	}
	switch {
	case status.Reason == "Evicted":
		s := c.eviction(changed, status.Message)
		s.to = c.Now
		found = append(found, s)
	case strings.HasPrefix(status.Reason, "OutOf"):
		found = append(found, symptom{trouble: unscheduled, from: changed, to: c.Now, lacking: named(status.Reason, "OutOf"),
			clause: "its node had no room", evidence: "The kubelet: " + status.Message})
	case status.Phase == corev1.PodFailed:
		found = append(found, symptom{trouble: failing, from: changed, to: c.Now, clause: "the pod has failed", evidence: strings.TrimSpace("The pod failed. " + status.Message)})
	}
	return found
}

// longStart is how long a pod may take from its node to its containers before that counts as trouble.
const longStart = 5 * time.Minute

func (c *Case) placedAt() time.Time {
	return cmp.Or(c.Pod.Status.StartTime, &c.Pod.CreationTimestamp).Time
}

func (c *Case) isStuck() bool {
	return c.Pod != nil && c.Pod.Status.Phase == corev1.PodPending && c.Pod.Spec.NodeName != "" && c.Now.Sub(c.placedAt()) > longStart
}

func (c *Case) containerSymptoms() []symptom {
	var found []symptom
	for _, status := range slices.Concat(c.Pod.Status.InitContainerStatuses, c.Pod.Status.ContainerStatuses) {
		waiting := cmp.Or(status.State.Waiting, &corev1.ContainerStateWaiting{})
		switch waiting.Reason {
		case "ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull", "CreateContainerConfigError":
			found = append(found, symptom{trouble: unrelated, from: c.Pod.CreationTimestamp.Time, to: c.Now,
				clause: fmt.Sprintf("%s cannot start (%s)", status.Name, waiting.Reason), evidence: "The kubelet: " + cmp.Or(waiting.Message, waiting.Reason)})
		case "RunContainerError", "CreateContainerError":
			found = append(found, symptom{trouble: failing, from: c.Now, to: c.Now, container: status.Name,
				clause: fmt.Sprintf("%s cannot start (%s)", status.Name, waiting.Reason), evidence: "The kubelet: " + cmp.Or(waiting.Message, waiting.Reason)})
		}
		for _, exit := range []*corev1.ContainerStateTerminated{status.LastTerminationState.Terminated, status.State.Terminated} {
			// An exit with 0 is trouble only if the container then had to start again.
			if exit == nil || (exit.ExitCode == 0 && exit.Reason != "OOMKilled" && exit == status.State.Terminated) {
				continue
			}
			at := exit.FinishedAt.Time
			s := symptom{trouble: failing, from: at, to: at, container: status.Name,
				clause:   fmt.Sprintf("%s exited with code %d at %s", status.Name, exit.ExitCode, c.clock(at)),
				evidence: fmt.Sprintf("%s exited with code %d (%s). Its restart count is %d.", status.Name, exit.ExitCode, exit.Reason, status.RestartCount)}
			// Exit code 137 alone is no kill for memory: a failed probe gives it too.
			if exit.Reason == "OOMKilled" {
				s.trouble, s.clause = killed, fmt.Sprintf("%s was killed for memory at %s", status.Name, c.clock(at))
			}
			// It lasts until the container runs again, or has run to its end.
			if end := status.State.Terminated; status.State.Running == nil && (end == nil || end.ExitCode != 0 || end == exit) {
				s.to = c.Now
			}
			found = append(found, s)
		}
	}
	return found
}

// From these percentages on, throttling and waiting count as trouble. They are the operator's defaults.
const (
	muchThrottling = 25
	muchWaiting    = 100 * strain.Thrashing
)

// strains goes by the operator's last reading, which is of the workload's pod that is worst off.
func (c *Case) strains() []symptom {
	if c.Sizing == nil || c.Sizing.Status.DecidedAt == nil {
		return nil
	}
	var found []symptom
	at := c.Sizing.Status.DecidedAt.Time
	for _, v := range c.values(at, "") {
		status := c.status(v.container, v.r)
		if status == nil {
			continue
		}
		s := symptom{trouble: throttled, from: at, to: at, container: v.container, evidence: strings.Join(summary.DescribeStrain(v.r, status.Strain), " ")}
		switch reading, used := cmp.Or(status.Strain, &v1alpha1.Strain{}), v.r.Amount(status.Usage); {
		case reading.ThrottledPercent >= muchThrottling:
			s.clause = fmt.Sprintf("%s is throttled in %d%% of its CPU periods in one of the workload's pods", v.container, reading.ThrottledPercent)
		case reading.PressurePercent >= muchWaiting:
			s.trouble, s.lacking = starved, []size.Resource{v.r}
			s.clause = fmt.Sprintf("%s waits for %s %d%% of the time in one of the workload's pods", v.container, v.r, reading.PressurePercent)
		case v.r == size.CPU && v.had.Limit != 0 && 10*used >= 9*v.had.Limit:
			s.clause = v.container + " is at its CPU limit in the workload's busiest pod"
			s.evidence = fmt.Sprintf("%s used %s of CPU in the workload's busiest pod.", v.container, v.r.Text(used))
		default:
			continue
		}
		found = append(found, s)
	}
	return found
}

// removers names, by the reason of its event, each party that takes a pod off its node.
var removers = map[string]string{
	"Preempted": "the scheduler", "TaintManagerEviction": "a taint on its node", "ScaleDown": "the cluster autoscaler", "EvictedByVPA": "VPA",
}

func (c *Case) eventSymptoms() []symptom {
	var found []symptom
	for i := range c.Events {
		e := &c.Events[i]
		from := cmp.Or(e.FirstTimestamp.Time, e.EventTime.Time, e.CreationTimestamp.Time)
		to := cmp.Or(e.LastTimestamp.Time, from)
		if e.Series != nil {
			to = e.Series.LastObservedTime.Time
		}
		switch {
		case e.Reason == "FailedScheduling" && strings.Contains(e.Message, "Insufficient ") && (c.Pod == nil || c.Pod.Spec.NodeName != ""):
			s := noNode(from, to, e.Message)
			s.clause = "no node had room at " + c.clock(from)
			found = append(found, s)
		case e.Reason == "Evicted" && e.Source.Component == "kubelet" && (c.Pod == nil || c.Pod.Status.Reason != "Evicted"):
			found = append(found, c.eviction(from, e.Message))
		// The taint manager uses the same reason when it calls an eviction off.
		case removers[e.Reason] != "" && !strings.HasPrefix(e.Message, "Cancelling"):
			found = append(found, symptom{trouble: removed, from: from, to: to, clause: removers[e.Reason] + " removed the pod at " + c.clock(from), evidence: e.Message})
		case (e.Reason == "FailedMount" || e.Reason == "FailedAttachVolume") && c.isStuck():
			found = append(found, symptom{trouble: unrelated, from: from, to: c.Now, clause: "a volume cannot be mounted", evidence: e.Message})
		case e.Reason == "Unhealthy" && strings.HasPrefix(e.Message, "Liveness"):
			found = append(found, symptom{trouble: failing, from: from, to: to, clause: "a liveness probe failed at " + c.clock(from), evidence: "The kubelet: " + e.Message})
		}
	}
	return found
}

// journalSymptoms have no evidence of their own, since the entries are shown. Most entries do not say which
// pod they are about, so they count only where there is no pod to look at.
func (c *Case) journalSymptoms() []symptom {
	var found []symptom
	for i := range c.Journal {
		e := &c.Journal[i]
		s := symptom{from: e.Time.Time, to: e.Time.Time, container: e.Container}
		switch when := c.clock(s.from); {
		case e.Action == v1alpha1.ActionReplace && e.Pod != "" && (c.PodName == "" || e.Pod == c.PodName):
			s.trouble, s.clause = replaced, fmt.Sprintf("Trimtab replaced the pod %s at %s. %s", e.Pod, when, e.Message)
			if e.Reason == string(act.OOMLoopReplaced) || e.Reason == string(act.StuckPodReplaced) {
				s.trouble, s.clause = cured, fmt.Sprintf("the pod %s was failing already when Trimtab replaced it at %s. %s", e.Pod, when, e.Message)
			}
		case c.Pod != nil:
			continue
		case slices.Contains([]string{"OOMKilled", "OOMKilledAtYourLimit", "RescueBlocked"}, e.Reason):
			s.trouble, s.clause = killed, fmt.Sprintf("%s was killed for memory in one of the workload's pods at %s", cmp.Or(e.Container, "a container"), when)
		case e.Reason == "EvictedForMemory":
			s.trouble, s.lacking, s.clause = evicted, []size.Resource{size.Memory}, "a node evicted one of the workload's pods at "+when
		case e.Reason == "NoNodeRoom":
			s.trouble, s.container, s.lacking, s.clause = unscheduled, "", size.Resources[:], "one of the workload's pods found no node at "+when
		default:
			continue
		}
		found = append(found, s)
	}
	return found
}
