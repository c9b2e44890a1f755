package console

import (
	"encoding/json"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/simnode"
)

func TestExplainBlamesTheLimitThatKilledAPodAndItsCommandUndoesThat(t *testing.T) {
	t.Parallel()
	namespace, path := deployAPI(t)
	pod := bed.Pods(t, namespace, "api")[0].Name
	explain := func(args ...string) string {
		return bed.CLI(t, append([]string{"explain", "-n", namespace}, args...)...)
	}
	if out := explain("pod/" + pod); !strings.HasPrefix(out, "No trouble found: the pod is ready") || !strings.Contains(out, "deployment/api in namespace") {
		t.Errorf("of a sound pod it said:\n%s", out)
	}

	bed.CLI(t, "set", "-n", namespace, "pod/"+pod, "--memory", "200Mi")
	bed.AwaitPods(t, namespace, "api", 2, kit.HasLimits("1", "200Mi"))
	bed.Nodes.SetUsage(simnode.Target{Namespace: namespace, Workload: "api"}, simnode.Use("100m", "300Mi"))
	bed.AwaitEntry(t, namespace, "OOMKilledAtYourLimit")
	const verdict = "Probably: Trimtab applied the owner's 200Mi as the memory limit of app at "
	kit.Eventually(t, "the command gives the verdict", func() error {
		out := explain(pod)
		return kit.Expect(strings.HasPrefix(out, verdict), "%s", out)
	})
	t.Log(explain(pod, "--at", "1s"))

	tab, _ := asAdmin(t, path)
	tab.Click("#summary a", "What to do")
	tab.See("html[data-ready] .topic:target", "A container is killed for memory")
	inspect(t, tab, "troubleshooting")
	tab.Click("a", "Explain a pod")
	tab.Paste("html[data-ready] #explain-namespace", namespace)
	tab.Paste("#explain-pod", pod+"x")
	tab.Click("#question button", "Explain")
	tab.See("html[data-ready] #answer", "There is no pod")
	tab.Paste("#explain-pod", pod)
	tab.Click("#question button", "Explain")
	tab.See("html[data-ready] #verdict", verdict)
	tab.See("#undo", "--memory auto")
	inspect(t, tab, "explain")

	var answer struct{ Diagnosis struct{ Undo []string } }
	kit.Must(t, json.Unmarshal([]byte(explain("pod/"+pod, "-o", "json")), &answer))
	bed.CLI(t, strings.Fields(answer.Diagnosis.Undo[0])[1:]...)
	bed.AwaitPods(t, namespace, "api", 2, kit.Ready, func(pod *corev1.Pod) error {
		return kit.Expect(kit.Actual(pod, "app").Limits.Memory().Value() >= 1<<30, "the limit is not back")
	})
}

func TestExplainBlamesARaiseThatFitsOnNoNode(t *testing.T) {
	t.Parallel()
	namespace := bed.Namespace(t)
	bed.Policy(t, namespace, calm)
	// No other test uses this node's worth of memory, and two such pods do not fit on it.
	deployment := kit.App(namespace, "big").Requests("100m", "1Gi").Uses("10m", "100Mi").Deployment()
	deployment.Spec.Template.Spec.NodeSelector = map[string]string{corev1.LabelHostname: "sim-3"}
	bed.Create(t, deployment)
	bed.AwaitSizing(t, namespace, "deployment-big", decided)
	bed.CLI(t, "set", "-n", namespace, "deploy/big", "--memory-min", "150Gi")
	bed.AwaitPods(t, namespace, "big", 1, kit.HasRequests("100m", "150Gi"))
	bed.CLI(t, "scale", "-n", namespace, "deploy/big", "2")
	kit.Eventually(t, "the pending pod has its verdict", func() error {
		var out string
		for _, pod := range bed.Pods(t, namespace, "big") {
			if pod.Spec.NodeName == "" {
				out = bed.CLI(t, "explain", "-n", namespace, "pod/"+pod.Name)
			}
		}
		return kit.Expect(strings.HasPrefix(out, "Probably: the owner's floor raised the memory request of app from the declared 1Gi to 150Gi") &&
			strings.Contains(out, "and no node has room.") && strings.Contains(out, "kubectl delete pod") && strings.Contains(out, "--memory-min none"), "%s", out)
	})
}

func TestEveryCommandTakesAPodAndRefusesAMistypedName(t *testing.T) {
	t.Parallel()
	namespace, _ := deployAPI(t)
	pod := bed.Pods(t, namespace, "api")[0]
	for _, command := range []string{
		"status", "explain", "log", "alerts", "export", "set --cpu 300m --dry-run", "pause --dry-run", "restore --dry-run", "resume --dry-run",
		"autoscale --max 4 --dry-run", "scale 3 --dry-run", "expect --for 1h --at-least 2x --dry-run",
	} {
		words := strings.Fields(command)
		run := func(name string) kit.Result {
			return bed.Run(t, append([]string{words[0], name, "-n", namespace}, words[1:]...)...)
		}
		if got := run("pod/" + pod.Name); got.Code != 0 || strings.Contains(got.Stdout+got.Stderr, "pod/") {
			t.Errorf("%s of a pod: %+v", command, got)
		}
		// The mistyped pod has just the form of a real one's name.
		for _, typo := range []string{"deploy/apj", "pod/" + pod.Name[:len(pod.Name)-5] + "aaaaa"} {
			if got := run(typo); got.Code == 0 || !strings.Contains(got.Stderr, "there is no") {
				t.Errorf("%s of %s: %+v", command, typo, got)
			}
		}
	}
	expectJSON(t, stored[v1alpha1.Sizing](t, namespace, apiSizing).Generation, "1")

	// A pod that is gone is still known by its events.
	kit.Must(t, bed.Client.Delete(t.Context(), &pod))
	kit.Eventually(t, "the pod that is gone is explained", func() error {
		out := bed.CLI(t, "explain", "-n", namespace, "pod/"+pod.Name)
		return kit.Expect(strings.HasPrefix(out, "Cannot tell") && strings.Contains(out, "The pod is gone"), "%s", out)
	})
}

func TestExplainBlamesTheReleaseThatLoweredALimit(t *testing.T) {
	t.Parallel()
	namespace, _ := deployAPI(t)
	deployment := stored[appsv1.Deployment](t, namespace, "api")
	bed.Update(t, deployment, func() { deployment.Spec.Template = api(namespace).Limits("1", "300Mi").Template() })
	bed.AwaitPods(t, namespace, "api", 2, kit.Ready, kit.HasLimits("1", "300Mi"))
	bed.AwaitEntry(t, namespace, "TemplateChanged")
	// With no rescue, the pods stay the ones that were killed.
	bed.CLI(t, "pause", "-n", namespace, "deploy/api")
	bed.Nodes.SetUsage(simnode.Target{Namespace: namespace, Workload: "api"}, simnode.Use("100m", "400Mi"))
	pod := bed.Pods(t, namespace, "api")[0].Name
	kit.Eventually(t, "the command gives the verdict", func() error {
		out := bed.CLI(t, "explain", "-n", namespace, "pod/"+pod)
		return kit.Expect(strings.HasPrefix(out, "Probably not: a change to the template lowered the memory of app") && !strings.Contains(out, "To undo it"), "%s", out)
	})
}
