//go:build e2e

package e2e

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/test/kit"
)

func TestAJVMIsNotSizedIntoAKill(t *testing.T) {
	t.Parallel()
	image := javaImage(t)
	ns := bed.Namespace(t)
	bed.Policy(t, ns, shortWaits, lowersMemoryLimits)
	bed.Create(t, bed.App(ns, "java").Image(image, "-Xmx300m", "-cp", "/app", "Heap").
		Replicas(2).Requests("100m", "1Gi").Limits("100m", "1Gi").Deployment())

	// Its heap is nearly empty, so usage alone would call for well under 200Mi.
	var pods []corev1.Pod
	kit.Within(t, slowStory, "both limits come down to the heap over 0.75", func() error {
		pods = bed.Pods(t, ns, "java")
		return kit.CheckPods(pods, 2, kit.Ready, kit.HasLimits("", "400Mi"), bed.InCgroup(t))
	})
	for i := range pods {
		bed.Use(t, &pods[i], 0, 270)
	}
	bed.AwaitPods(t, ns, "java", 2, holdsAtLeast(t, 270), samePodAs(pods), kit.NeverRestarted)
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
