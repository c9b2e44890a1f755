//go:build e2e

package e2e

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/programs"
)

// TestRelease takes the place of the suite's installation, so it runs alone and puts that back.
func TestRelease(t *testing.T) {
	t.Setenv("TRIMTAB_TEST_RUNS_ALONE", "true") // panics in a parallel test
	root, err := programs.Root()
	kit.Must(t, err)
	r := makeDist(t, root)

	var suites appsv1.Deployment
	kit.Must(t, bed.Client.Get(t.Context(), client.ObjectKey{Namespace: operatorNamespace, Name: "trimtab"}, &suites))
	bed.CLI(t, "uninstall", "--purge", "--yes")
	t.Cleanup(func() {
		ctx := context.WithoutCancel(t.Context())
		kit.Must(t, trimtab(ctx, "uninstall", "--purge", "--yes"))
		kit.Must(t, install(ctx, suites.Spec.Template.Spec.Containers[0].Image))
	})

	t.Run("from an archive", func(t *testing.T) {
		dir := t.TempDir()
		command(t, dir, "tar", "-xzf", r.file("trimtab_%s_linux_"+runtime.GOARCH+".tar.gz"))
		// The release's binary knows its image, so it is given none.
		installsItselfAndSizesAPod(t, filepath.Join(dir, "kubectl-trimtab"), r.version)
	})
	t.Run("from a clone", func(t *testing.T) {
		if _, err := os.Stat(filepath.Join(root, ".git")); err != nil {
			t.Skip("this copy of the source is not a git repository")
		}
		dir := t.TempDir()
		command(t, dir, "git", "clone", "--quiet", "--depth=1", "file://"+root, ".")
		command(t, dir, "make", "build")
		binary := filepath.Join(dir, "bin", "trimtab")
		image, err := bed.AddImage(t.Context(), "trimtab-clone", binary+":/trimtab")
		kit.Must(t, err)
		installsItselfAndSizesAPod(t, binary, "trimtab-clone", "--image", image)
	})
	t.Run("with Helm", func(t *testing.T) { helmLosesNothing(t, r) })
}

type release struct{ dir, version string }

func (r release) file(pattern string) string {
	return filepath.Join(r.dir, fmt.Sprintf(pattern, r.version))
}

// makeDist builds a release for this machine alone and without -trimpath, so that Kubernetes is not compiled again.
// It checks the checksums, and delivers the image to the cluster.
func makeDist(t *testing.T, root string) release {
	t.Helper()
	repository := bed.Repository("trimtab-release")
	r := release{dir: t.TempDir(), version: fmt.Sprintf("9.9.9-e2e.%d", time.Now().Unix())}
	command(t, root, "make", "dist", "DIST="+r.dir, "VERSION="+r.version, "REPOSITORY="+repository, "PLATFORMS=linux/"+runtime.GOARCH, "BUILD_FLAGS=")

	var sums string
	for _, name := range []string{"trimtab-%s.tgz", "trimtab-lib-%s.tgz", "trimtab_%s_image_" + runtime.GOARCH + ".tar", "trimtab_%s_linux_" + runtime.GOARCH + ".tar.gz"} {
		content, err := os.ReadFile(r.file(name))
		kit.Must(t, err)
		sums += fmt.Sprintf("%x  %s\n", sha256.Sum256(content), filepath.Base(r.file(name)))
	}
	if listed, err := os.ReadFile(filepath.Join(r.dir, "checksums.txt")); err != nil || string(listed) != sums {
		t.Errorf("checksums.txt holds (%v):\n%swant:\n%s", err, listed, sums)
	}
	kit.Must(t, bed.DeliverImage(t.Context(), repository+":"+r.version, r.file("trimtab_%s_image_"+runtime.GOARCH+".tar")))
	return r
}

func command(t *testing.T, dir, program string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, out)
	}
}

func installsItselfAndSizesAPod(t *testing.T, binary, inImage string, installArgs ...string) {
	t.Chdir(t.TempDir())
	user := *bed.Cluster
	user.Binary = binary
	home := bed.Namespace(t)
	user.CLI(t, append([]string{"install", "-n", home}, installArgs...)...)
	if _, operator, _ := strings.Cut(user.CLI(t, "version"), ", image "); !strings.Contains(operator, inImage) {
		t.Errorf("the operator runs the image %s, want one with %s", operator, inImage)
	}
	ns := rescuedWorkload(t, &user)
	if status := user.CLI(t, "status", "-n", ns); !strings.Contains(status, "deployment/hungry") {
		t.Errorf("status lacks the workload:\n%s", status)
	}
	user.CLI(t, "uninstall", "--purge", "--yes")
}

// rescuedWorkload returns a namespace in which the shipped policy has doubled the memory of deploy/hungry.
// A rescue needs no history, which makes it the quickest automatic change.
func rescuedWorkload(t *testing.T, user *kit.Cluster) string {
	t.Helper()
	ns := bed.Namespace(t)
	user.CLI(t, "enable", ns)
	bed.Create(t, bed.App(ns, "hungry", "-mem=80").Requests("20m", "64Mi").Limits("", "64Mi").Deployment())
	bed.AwaitPods(t, ns, "hungry", 1, kit.Ready, kit.HasLimits("", "128Mi"), bed.InCgroup(t))
	return ns
}

func helmLosesNothing(t *testing.T, r release) {
	home, chart := bed.Namespace(t), r.file("trimtab-%s.tgz")
	helm := func(verb string, args ...string) {
		bed.Helm(t, append([]string{verb, "trimtab", "-n", home, "--wait"}, args...)...)
	}
	t.Cleanup(func() { helm("uninstall", "--ignore-not-found") })
	helm("install", chart)
	ns := rescuedWorkload(t, bed.Cluster)
	history := func() metav1.Object {
		var stored v1alpha1.UsageHistory
		kit.Eventually(t, "the history is stored", func() error {
			return bed.Client.Get(t.Context(), client.ObjectKey{Namespace: ns, Name: "deployment-hungry"}, &stored)
		})
		return &stored
	}
	first := history()
	bed.Create(t, bed.App(ns, "owned").Requests("10m", "32Mi").Replicas(0).Deployment())
	unchanged := bed.StoreUserData(t, ns, "owned")
	nothingIsLost := func(after string) {
		unchanged(after)
		if history().GetUID() != first.GetUID() || len(bed.Journal(t, ns)) == 0 {
			t.Errorf("%s lost the history or the journal", after)
		}
	}
	// A new pod that is never killed was admitted at the rescued size.
	remembersTheRescue := func() {
		kit.Eventually(t, "the API server reaches the new webhook", func() error {
			pod := bed.Pods(t, ns, "hungry")[0]
			trial := bed.App(ns, "hungry").Requests("20m", "64Mi").Limits("", "64Mi").Pod()
			trial.Labels, trial.OwnerReferences = pod.Labels, pod.OwnerReferences
			kit.Must(t, bed.Client.Create(t.Context(), trial, client.DryRunAll))
			limit := trial.Spec.Containers[0].Resources.Limits.Memory()
			return kit.Expect(limit.String() == "128Mi", "a new pod would get %s", limit)
		})
		kit.Must(t, bed.Client.DeleteAllOf(t.Context(), &corev1.Pod{}, client.InNamespace(ns)))
		bed.AwaitPods(t, ns, "hungry", 1, kit.Ready, kit.NeverRestarted, kit.HasLimits("", "128Mi"))
	}

	helm("upgrade", chart, "--set", "podLabels.round=second")
	nothingIsLost("helm upgrade")
	remembersTheRescue()

	helm("uninstall")
	nothingIsLost("helm uninstall")
	bed.AwaitPods(t, ns, "hungry", 1, kit.Ready, kit.NeverRestarted, kit.HasLimits("", "128Mi"))

	helm("install", chart)
	nothingIsLost("installing again")
	remembersTheRescue()
}
