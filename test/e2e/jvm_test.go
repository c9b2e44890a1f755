//go:build e2e

package e2e

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/decide"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/test/cluster"
	"trimtab.dev/trimtab/test/kit"
)

// With no heap flag, a JVM takes a quarter of its memory limit, so a lower limit harms it only at its next start.
func TestAJVMKeepsItsHeapThroughAWeekAndARestart(t *testing.T) {
	cpu := "100m"
	if cluster.Emulated() {
		cpu = "300m" // or a JVM takes minutes to start; this fills the nodes, so the test runs alone
	} else {
		t.Parallel()
	}
	image := javaImage(t)
	ns := bed.Namespace(t)
	bed.Policy(t, ns, shortWaits, lowersMemoryLimits)
	create := func(name string, app *kit.Workload, mode v1alpha1.GuaranteedMode) {
		bed.Create(t, &v1alpha1.Sizing{ObjectMeta: metav1.ObjectMeta{Namespace: ns, Name: "deployment-" + name}, Spec: v1alpha1.SizingSpec{
			Workload: v1alpha1.WorkloadReference{APIVersion: "apps/v1", Kind: "Deployment", Name: name}, Guaranteed: mode,
		}}, app.Replicas(2).Deployment())
	}
	modes := map[string]v1alpha1.GuaranteedMode{"default": "", "shrink": v1alpha1.GuaranteedShrink}
	for name, mode := range modes {
		create(name, bed.App(ns, name).Image(image, "-cp", "/app", "Heap").Requests(cpu, "1Gi").Limits(cpu, "1Gi"), mode)
	}
	whole := []func(*corev1.Pod) error{kit.Ready, kit.HasLimits("", "1Gi"), bed.InCgroup(t), hasHeapOf(t, 240)}
	for name := range modes {
		bed.AwaitPods(t, ns, name, 2, whole...)
	}

	// Once a younger workload that nothing guards has lost its limit, the JVMs have 7 warm-ups of history too.
	create("plain", bed.App(ns, "plain").Requests("30m", "256Mi").Limits("30m", "256Mi"), v1alpha1.GuaranteedShrink)
	kit.Within(t, slowStory, "the plain workload's limits are lowered", func() error {
		return kit.CheckPods(bed.Pods(t, ns, "plain"), 2, limitBelow(128<<20))
	})
	for name, code := range map[string]reason.Code{"default": decide.GuaranteedKept, "shrink": decide.ReadByPod} {
		bed.AwaitSizing(t, ns, "deployment-"+name, func(s *v1alpha1.Sizing) error {
			memory := s.Status.Containers[0].Memory
			return kit.Expect(memory.Reason == string(code), "%s: %s", memory.Reason, memory.Message)
		})
		// One JVM restarts in its pod, and the other in a new pod.
		pods := bed.AwaitPods(t, ns, name, 2, whole...)
		_, err := ask(t, &pods[0], "exit")
		kit.Must(t, errors.Join(err, bed.Client.Delete(t.Context(), &pods[1])))
		pods = bed.AwaitPods(t, ns, name, 2, append(whole, kit.OtherThan(pods[1]), func(pod *corev1.Pod) error {
			return kit.Expect(sameRunAs(&pods[0])(pod) != nil, "it has not restarted")
		})...)
		for i := range pods {
			bed.Use(t, &pods[i], 0, 200)
		}
		bed.AwaitPods(t, ns, name, 2, holdsAtLeast(t, 200), samePodAs(pods))
	}
}

func ask(t *testing.T, pod *corev1.Pod, path string) ([]byte, error) {
	return bed.Clientset.CoreV1().Pods(pod.Namespace).ProxyGet("", pod.Name, "8080", path, nil).DoRaw(t.Context())
}

func hasHeapOf(t *testing.T, mebibytes int) func(*corev1.Pod) error {
	return func(pod *corev1.Pod) error {
		answer, err := ask(t, pod, "heap")
		if err != nil {
			return err
		}
		heap, err := strconv.Atoi(string(answer))
		return errors.Join(err, kit.Expect(heap>>20 >= mebibytes, "its heap may grow to only %dMi", heap>>20))
	}
}

// javaImage packs the host's Java runtime, the libraries it links to, and the class Heap.
func javaImage(t *testing.T) string {
	t.Helper()
	java, err := exec.LookPath("java")
	if err != nil || runtime.GOOS != "linux" {
		t.Skip("this test packs a Linux host's own java into an image, and there is none on PATH")
	}
	output := func(program string, args ...string) []byte {
		out, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", program, err, out)
		}
		return out
	}
	classes := t.TempDir()
	output(java, "-m", "jdk.compiler/com.sun.tools.javac.Main", "-d", classes, "testdata/Heap.java")
	home := string(regexp.MustCompile(`java\.home = (.*)`).FindSubmatch(output(java, "-XshowSettings:properties", "-version"))[1])

	linked, err := filepath.Glob(home + "/lib/lib[jnz]*.so")
	kit.Must(t, err)
	libraries := map[string]bool{}
	for _, match := range regexp.MustCompile(`(/\S+) \(0x`).FindAllSubmatch(output("ldd", append(linked, home+"/lib/server/libjvm.so")...), -1) {
		if library := string(match[1]); !strings.HasPrefix(library, home) {
			libraries[library+":"+library] = true
		}
	}
	files := []string{home + "/bin/java:/jre/bin/java", home + "/conf:/jre/conf", classes + ":/app"}
	parts, err := os.ReadDir(home + "/lib")
	kit.Must(t, err)
	for _, part := range parts {
		if _, err := os.Stat(home + "/lib/" + part.Name()); err == nil && part.Name() != "src.zip" && part.Name() != "ct.sym" {
			files = append(files, home+"/lib/"+part.Name()+":/jre/lib/"+part.Name())
		}
	}
	image, err := bed.AddImage(t.Context(), "java", slices.AppendSeq(files, maps.Keys(libraries))...)
	kit.Must(t, err)
	return image
}
