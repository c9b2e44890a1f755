package diagnose

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/cluster/observe"
	"trimtab.dev/trimtab/internal/engine/size"
)

var now = time.Date(2026, time.March, 2, 3, 0, 0, 0, time.UTC)

func ago(minutes int) metav1.Time {
	return metav1.NewTime(now.Add(-time.Duration(minutes) * time.Minute))
}

func gi(request, limit int64) size.Pair {
	return size.Pair{Request: request * size.Gi, Limit: limit * size.Gi}
}

var declared = gi(2, 4)

// newCase is a ready pod that declares 2Gi with a limit of 4Gi, and has the given memory.
func newCase(has size.Pair, edits ...func(*Case)) *Case {
	record := observe.Declared{}
	record.Keep("app", size.Size{size.Memory: declared})
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
		CreationTimestamp: ago(900), Annotations: map[string]string{v1alpha1.AnnotationDeclared: record.Annotation()}, OwnerReferences: []metav1.OwnerReference{{}},
	}}
	pod.Spec.NodeName, pod.Status.Phase = "node", corev1.PodRunning
	pod.Spec.Containers = []corev1.Container{{Name: "app", Resources: size.Size{size.Memory: has}.Requirements()}}
	sizing := &v1alpha1.Sizing{Status: v1alpha1.SizingStatus{Mode: v1alpha1.ModeAuto, Containers: []v1alpha1.ContainerStatus{
		{Name: "app", Memory: v1alpha1.ResourceStatus{Declared: size.Memory.Values(declared), InForce: size.Memory.Values(has)}},
	}}}
	c := &Case{Namespace: "shop", Workload: v1alpha1.WorkloadReference{APIVersion: "apps/v1", Kind: "Deployment", Name: "api"}, PodName: "api-1", Pod: pod, Sizing: sizing, Now: now}
	for _, edit := range edits {
		edit(c)
	}
	return c
}

func changed(minutes int, action v1alpha1.Action, why string, from, to size.Pair) func(*Case) {
	return func(c *Case) {
		c.Journal = append(c.Journal, v1alpha1.JournalEntry{
			Time: ago(minutes), Container: "app", Resource: "memory", Action: action, Reason: why, From: size.Memory.Values(from), To: size.Memory.Values(to),
		})
		c.Pod.Annotations[v1alpha1.AnnotationResizedAt] = ago(minutes).Format(time.RFC3339)
	}
}

func exited(minutes int, why string) func(*Case) {
	return func(c *Case) {
		c.Pod.Status.ContainerStatuses = []corev1.ContainerStatus{{
			Name: "app", State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}},
			LastTerminationState: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: why, ExitCode: 137, FinishedAt: ago(minutes)}},
		}}
	}
}

func pending(message string) func(*Case) {
	return func(c *Case) {
		delete(c.Pod.Annotations, v1alpha1.AnnotationResizedAt)
		c.Pod.Spec.NodeName, c.Pod.Status.Phase = "", corev1.PodPending
		c.Pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, LastTransitionTime: ago(18), Message: message}}
	}
}

func asked(minutes int) func(*Case) { return func(c *Case) { c.At = ago(minutes).Time } }

func gone(c *Case) { c.Pod = nil }

func owned(control v1alpha1.Control, memory size.Pair) func(*Case) {
	return func(c *Case) {
		c.Sizing.Spec.Containers = []v1alpha1.ContainerSpec{{Name: "app", Memory: v1alpha1.OwnerValues{Values: size.Memory.Values(memory)}}}
		c.Sizing.Status.Containers[0].Memory.Control = control
	}
}

// strained gives the pod 100m of its declared core, under its declared limit.
func strained(strain v1alpha1.Strain) func(*Case) {
	return func(c *Case) {
		has, record := size.Size{{Request: 100, Limit: 2000}, declared}, observe.Declared{}
		record.Keep("app", size.Size{{Request: 1000, Limit: 2000}, declared})
		c.Pod.Annotations[v1alpha1.AnnotationDeclared], c.Pod.Spec.Containers[0].Resources = record.Annotation(), has.Requirements()
		c.Sizing.Status.DecidedAt = new(ago(1))
		c.Sizing.Status.Containers[0].CPU = v1alpha1.ResourceStatus{InForce: size.CPU.Values(has[size.CPU]), Strain: &strain}
	}
}

func event(minutes int, why, message string) func(*Case) {
	return func(c *Case) {
		c.Events = append(c.Events, corev1.Event{Reason: why, Message: message, FirstTimestamp: ago(minutes)})
	}
}

func starting(c *Case) { c.Pod.CreationTimestamp, c.Pod.Status.Phase = ago(20), corev1.PodPending }

func wholeWorkload(c *Case) { c.Pod, c.PodName = nil, "" }

// onLargeNodes adds a second variant, which has the pod's size. The first is throttled at its declared size.
func onLargeNodes(c *Case) {
	status := &c.Sizing.Status
	status.Variants = []v1alpha1.VariantStatus{{Name: "node-2cpu-4gi"}, {Name: "node-8cpu-32gi"}}
	small := v1alpha1.ContainerStatus{Name: "app", Variant: v1alpha1.DefaultVariant, CPU: v1alpha1.ResourceStatus{Strain: &v1alpha1.Strain{ThrottledPercent: 46}}}
	small.Memory.Declared, small.Memory.InForce = size.Memory.Values(declared), size.Memory.Values(declared)
	status.Containers[0].Variant, status.DecidedAt = "node-8cpu-32gi", new(ago(1))
	status.Containers = append([]v1alpha1.ContainerStatus{small}, status.Containers...)
	for i := range c.Journal {
		c.Journal[i].Variant = "node-8cpu-32gi"
	}
}

func bounded(least, most int64) func(*Case) {
	return func(c *Case) {
		values := size.Memory.Values(gi(least, most))
		c.Sizing.Spec.Containers = []v1alpha1.ContainerSpec{{Name: "app", Memory: v1alpha1.OwnerValues{Min: values.Request, Max: values.Limit}}}
	}
}

func TestVerdicts(t *testing.T) {
	const restore, pause = "trimtab restore deployment/api -n shop", "trimtab pause deployment/api -n shop --for 1d"
	const handBack, earlier = "trimtab set deployment/api -n shop -c app --memory auto", "trimtab set deployment/api -n shop -c app --memory-request 8Gi --memory-limit 8Gi"
	raised := changed(19, v1alpha1.ActionIncrease, "DemandRose", declared, gi(23, 23))
	lowered := changed(400, v1alpha1.ActionDecrease, "DemandFell", declared, gi(1, 1))
	rescued := changed(300, v1alpha1.ActionRescue, "OOMKilled", gi(1, 1), gi(2, 4))
	for name, want := range map[string]struct {
		c          *Case
		says, undo string
	}{
		"a raise finds no node": {newCase(gi(23, 23), raised, pending("3 Insufficient memory.")),
			"Probably: Trimtab raised the memory request of app from the declared 2Gi to 23Gi at 02:41 UTC, and no node has room.", restore + ";kubectl delete pod api-1 -n shop"},
		"the owner's floor finds no node": {newCase(gi(23, 23), changed(19, v1alpha1.ActionIncrease, "OwnerMinimum", declared, gi(23, 23)), bounded(23, 0), pending("3 Insufficient memory.")),
			"Probably: the owner's floor raised the memory request of app from the declared 2Gi to 23Gi at 02:41 UTC",
			restore + ";kubectl delete pod api-1 -n shop"},
		"an event finds no node": {newCase(gi(23, 23), changed(19, v1alpha1.ActionIncrease, "ExpectedEvent", declared, gi(23, 23)), pending("3 Insufficient memory.")),
			"Probably: an expected event raised the memory request", restore + ";kubectl delete pod api-1 -n shop"},
		"usage went past the floor": {newCase(gi(23, 23), raised, bounded(3, 0), pending("3 Insufficient memory.")), "Probably: Trimtab raised", restore + ";kubectl delete pod api-1 -n shop"},
		"it was evicted under the owner's ceiling": {newCase(gi(1, 4), bounded(0, 1), func(c *Case) {
			c.Pod.Status.Reason, c.Pod.Status.Message = "Evicted", "The node was low on resource: memory."
		}), "Probably: the owner's ceiling lowered the memory request", restore},
		"a floor is not what lowered the limit": {newCase(gi(3, 3), bounded(3, 0), exited(5, "OOMKilled")), "Probably: Trimtab lowered the memory limit", restore},
		"another variant is throttled":          {newCase(gi(8, 8), onLargeNodes), "No trouble found", ""},
		"its variant's raise is not in the journal": {newCase(gi(23, 23), onLargeNodes, pending("3 Insufficient memory.")),
			"Probably: Trimtab raised", restore + ";kubectl delete pod api-1 -n shop"},
		"a kill is judged by the size of its variant": {newCase(gi(1, 1), lowered, changed(5, v1alpha1.ActionNotice, "RescueBlocked", gi(1, 1), gi(1, 1)), onLargeNodes, wholeWorkload),
			"Possibly: Trimtab lowered the memory limit of app from the declared 4Gi to 1Gi", restore},
		"the nodes lack what was not raised": {newCase(gi(23, 23), raised, pending("3 Insufficient cpu.")), "Probably not: no node has room, but", ""},
		"a taint is in the way":              {newCase(gi(23, 23), raised, pending("3 had untolerated taint.")), "Probably not: no node takes the pod", ""},
		"another webhook raised it": {newCase(gi(23, 23), pending("3 Insufficient memory."), func(c *Case) { c.Sizing = nil }),
			"Possibly: the memory request of app was 23Gi and not as declared, though Trimtab has no record", ""},
		"a kill under a lowered limit": {newCase(gi(1, 1), lowered, exited(5, "OOMKilled")),
			"Probably: Trimtab lowered the memory limit of app from the declared 4Gi to 1Gi at 1 Mar 20:20 UTC, and app was killed for memory at 02:55 UTC.", restore},
		"a kill at the owner's limit": {newCase(gi(1, 1), changed(9, v1alpha1.ActionDecrease, "OwnerValues", declared, gi(1, 1)), exited(5, "OOMKilled"),
			owned(v1alpha1.ControlFixed, gi(1, 1))), "Probably: Trimtab applied the owner's 1Gi", handBack},
		"a kill at the top of the owner's range": {newCase(gi(2, 3), changed(9, v1alpha1.ActionIncrease, "DemandRose", gi(1, 3), gi(2, 3)), exited(5, "OOMKilled"),
			owned(v1alpha1.ControlBounded, gi(1, 3))), "Probably: Trimtab applied the owner's 3Gi", handBack},
		"the owner has raised the limit since": {newCase(gi(8, 8), changed(30, v1alpha1.ActionDecrease, "OwnerValues", declared, gi(1, 1)), exited(20, "OOMKilled"),
			changed(9, v1alpha1.ActionIncrease, "OwnerValues", gi(1, 1), gi(8, 8)), owned(v1alpha1.ControlFixed, gi(8, 8))), "Probably: Trimtab applied the owner's 1Gi", ""},
		"the owner lowered it, but not below the declared limit": {newCase(gi(5, 5), changed(9, v1alpha1.ActionDecrease, "OwnerValues", gi(8, 8), gi(5, 5)), exited(5, "OOMKilled"),
			owned(v1alpha1.ControlFixed, gi(5, 5))), "Possibly: the owner lowered the memory of app from 8Gi", earlier},
		"a release lowered the declared limit": {newCase(declared, changed(20, v1alpha1.ActionDecrease, "TemplateChanged", gi(8, 8), declared), exited(5, "OOMKilled")),
			"Probably not: a change to the template lowered the memory of app from 8Gi", ""},
		"the declared limit was raised after the kill": {newCase(declared, changed(400, v1alpha1.ActionIncrease, "DemandRose", size.Pair{Request: size.Mi, Limit: size.Gi}, gi(1, 1)),
			changed(300, v1alpha1.ActionRescue, "OOMKilled", gi(1, 1), gi(2, 2)), changed(100, v1alpha1.ActionIncrease, "TemplateChanged", gi(2, 2), declared), asked(298), wholeWorkload),
			"Cannot tell: app was killed for memory", ""},
		"an init container failed once, long ago": {newCase(declared, func(c *Case) {
			exited(800, "Error")(c)
			c.Pod.Status.ContainerStatuses[0].State = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "Completed", FinishedAt: ago(799)}}
			c.Pod.Status.InitContainerStatuses, c.Pod.Status.ContainerStatuses = c.Pod.Status.ContainerStatuses, nil
		}), "No trouble found", ""},
		"it is throttled at a low mean":    {newCase(declared, strained(v1alpha1.Strain{ThrottledPercent: 46})), "Probably not: app is throttled in 46% of its CPU periods", ""},
		"it waits for a processor":         {newCase(declared, strained(v1alpha1.Strain{PressurePercent: 60})), "Possibly: Trimtab lowered the CPU request of app", restore},
		"it is throttled once in a while":  {newCase(declared, strained(v1alpha1.Strain{ThrottledPercent: 1})), "No trouble found", restore},
		"it has been starting for minutes": {newCase(declared, starting), "Probably not: the pod has not started since 02:40 UTC", ""},
		"its volume is missing":            {newCase(gi(1, 1), lowered, starting, event(15, "FailedMount", "no such secret")), "Probably not: a volume cannot be mounted", ""},
		"the scheduler preempted it":       {newCase(declared, gone, event(5, "Preempted", "Preempted by pod 1")), "Probably not: the scheduler removed the pod", ""},
		"Trimtab replaced it to end a loop of kills": {newCase(declared, gone, func(c *Case) {
			c.Journal = []v1alpha1.JournalEntry{{Time: ago(3), Pod: "api-1", Action: v1alpha1.ActionReplace, Reason: "OOMLoopReplaced"}}
		}), "Probably not: the pod api-1 was failing already", ""},
		"a kill at the declared limit, rescued in the same second": {newCase(gi(8, 8), exited(5, "OOMKilled"), changed(5, v1alpha1.ActionRescue, "OOMKilled", declared, gi(8, 8))),
			"Probably not: app was killed for memory at 02:55 UTC, but its memory limit was no lower than declared.", ""},
		"a decrease after the kill": {newCase(gi(1, 1), exited(30, "OOMKilled"), changed(5, v1alpha1.ActionDecrease, "DemandFell", declared, gi(1, 1))), "Probably not", ""},
		"a raise was taken back too far": {newCase(gi(2, 5), changed(20, v1alpha1.ActionDecrease, "DemandFell", gi(8, 8), gi(2, 5)), exited(5, "OOMKilled")),
			"Possibly: Trimtab lowered the memory of app from 8Gi", earlier},
		"exit code 137 is no kill for memory": {newCase(gi(1, 1), lowered, exited(5, "Error")), "Possibly: Trimtab lowered the memory limit", restore},
		"an old kill is no trouble now":       {newCase(declared, lowered, exited(300, "OOMKilled"), rescued), "No trouble found", ""},
		"an old kill is judged by the size of then": {newCase(declared, lowered, exited(300, "OOMKilled"), rescued, asked(298)),
			"Probably: Trimtab lowered the memory limit of app from the declared 4Gi to 1Gi", restore},
		"the journal no longer reaches back": {newCase(declared, exited(300, "OOMKilled"), changed(10, v1alpha1.ActionIncrease, "DemandRose", gi(1, 4), declared), asked(298),
			func(c *Case) { c.JournalSince = ago(60).Time }), "Cannot tell: app was killed", ""},
		"the kill may have been another pod's": {newCase(declared, lowered, rescued, asked(298), gone), "Possibly", restore},
		"a workload is judged by its journal":  {newCase(declared, lowered, rescued, asked(298), wholeWorkload), "Probably: Trimtab lowered", restore},
		"a sibling's kill is not this pod's":   {newCase(declared, lowered, changed(5, v1alpha1.ActionRescue, "OOMKilled", gi(1, 1), declared)), "No trouble found", ""},
		"nothing is on record of then":         {newCase(declared, asked(600)), "Cannot tell: nothing on record", ""},
		"a node evicted it": {newCase(gi(1, 4), func(c *Case) {
			c.Pod.Status.Reason, c.Pod.Status.Message = "Evicted", "The node was low on resource: memory."
		}),
			"Probably: Trimtab lowered the memory request", restore},
		"Trimtab replaced it": {newCase(declared, gone, func(c *Case) {
			c.Journal = []v1alpha1.JournalEntry{{Time: ago(3), Pod: "api-1", Action: v1alpha1.ActionReplace, Message: "Its node is hot."}}
		}), "Yes: Trimtab replaced the pod api-1 at 02:57 UTC. Its node is hot.", pause},
		"Trimtab replaced a forerunner of the same name": {newCase(declared, func(c *Case) {
			c.Pod.CreationTimestamp, c.Journal = ago(2), []v1alpha1.JournalEntry{{Time: ago(300), Pod: "api-1", Action: v1alpha1.ActionReplace}}
		}), "No trouble found", ""},
		"its image is missing": {newCase(gi(1, 1), lowered, func(c *Case) {
			c.Pod.Status.Phase = corev1.PodPending
			c.Pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "app", State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ErrImagePull"}}}}
		}), "Probably not: app cannot start (ErrImagePull)", ""},
	} {
		d := Diagnose(want.c)
		if says, undo := string(d.Verdict)+": "+d.Summary, strings.Join(d.Undo, ";"); !strings.HasPrefix(says, want.says) || undo != want.undo {
			t.Errorf("%s:\n got %s [%s]\nwant %s [%s]", name, says, undo, want.says, want.undo)
		}
	}
}

func TestAnUndoThatCostsARescueSaysSo(t *testing.T) {
	c := newCase(gi(8, 8), strained(v1alpha1.Strain{PressurePercent: 60}))
	c.Sizing.Status.Containers[0].Memory.Control = v1alpha1.ControlAutomatic
	if note := Diagnose(c).UndoNote; !strings.Contains(note, "New pods get the declared 4Gi and may be killed") {
		t.Errorf("the note is %q", note)
	}
}

func TestAnUndoSaysHowToRemoveTheFloorBehindARaise(t *testing.T) {
	if note := Diagnose(newCase(gi(23, 23), bounded(23, 0), pending("3 Insufficient memory."))).UndoNote; !strings.Contains(note, "-c app --memory-min none`") {
		t.Errorf("the note is %q", note)
	}
}

func TestANodeTellsApartVariantsOfOneSize(t *testing.T) {
	for node, want := range map[size.Amounts]Verdict{{2 * size.Core, 4 * size.Gi}: ProbablyNot, {8 * size.Core, 32 * size.Gi}: NoTrouble} {
		c := newCase(declared, onLargeNodes)
		c.Node = node
		if d := Diagnose(c); d.Verdict != want {
			t.Errorf("on %v: %s: %s", node, d.Verdict, d.Summary)
		}
	}
}

func TestTimes(t *testing.T) {
	berlin := now.In(time.FixedZone("CET", 3600))
	for text, want := range map[string]string{
		"02:41": "2026-03-02T01:41:00Z", "23:00": "2026-03-01T22:00:00Z", "2026-03-01 02:41": "2026-03-01T01:41:00Z", "2026-03-01T02:41:00Z": "2026-03-01T02:41:00Z",
		" 90m ": "2026-03-02T01:30:00Z", "2d ago": "2026-02-28T03:00:00Z", "2026-03-03 00:00": "future", "yesterday": "write a time", "25:00": "write a time",
	} {
		at, err := ParseTime(text, berlin)
		got := at.UTC().Format(time.RFC3339)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q gave %s, want %s", text, got, want)
		}
	}
}

func FuzzATimeIsNeverInTheFuture(f *testing.F) {
	for _, seed := range []string{"", "03:00:01", "292y", "0001-01-01T00:00:00Z", "9999-12-31 23:59"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if at, err := ParseTime(text, now); err == nil && (at.After(now) || at.IsZero() != (strings.TrimSpace(text) == "")) {
			t.Errorf("%q gave %s", text, at)
		}
	})
}
