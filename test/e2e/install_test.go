//go:build e2e

package e2e

import (
	"context"
	"encoding/base64"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/strain"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/pki"
	"trimtab.dev/trimtab/test/process"
	"trimtab.dev/trimtab/test/programs"
)

var installs = flag.Bool("installs", false, "also run the slow tests that install and upgrade Trimtab, as make e2e-install does")

// changesTheInstallation makes a test run alone, and puts the suite's installation back after it. It returns the suite's image.
func changesTheInstallation(t *testing.T) (image string) {
	t.Helper()
	if !*installs {
		t.Skip("make e2e-install runs this")
	}
	t.Setenv("TRIMTAB_TEST_RUNS_ALONE", "true") // panics in a parallel test
	var operator appsv1.Deployment
	kit.Must(t, bed.Client.Get(t.Context(), client.ObjectKey{Namespace: operatorNamespace, Name: "trimtab"}, &operator))
	image = operator.Spec.Template.Spec.Containers[0].Image
	t.Cleanup(func() {
		ctx := context.WithoutCancel(t.Context())
		if t.Failed() {
			t.Log(bed.Describe(ctx, operatorNamespace))
		}
		kit.Must(t, trimtab(ctx, "install", "--reset-values", "--image", image))
		kit.Must(t, kit.Poll(ctx, kit.Patience, func() error {
			var pods corev1.PodList
			err := bed.Client.List(ctx, &pods, client.InNamespace(operatorNamespace))
			return errors.Join(err, kit.CheckPods(pods.Items, 1, kit.Ready))
		}))
	})
	return image
}

// awaitComponent waits until the operator or the console has one pod, with no earlier one still stopping.
func awaitComponent(t *testing.T, component string, checks ...func(*corev1.Pod) error) *corev1.Pod {
	t.Helper()
	var pods corev1.PodList
	kit.Eventually(t, "the "+component+" has one pod", func() error {
		err := bed.Client.List(t.Context(), &pods, client.InNamespace(operatorNamespace), client.MatchingLabels{"app.kubernetes.io/component": component})
		return errors.Join(err, kit.CheckPods(pods.Items, 1, checks...))
	})
	return &pods.Items[0]
}

// createBeside creates an object in Trimtab's namespace, for the length of the test.
func createBeside(t *testing.T, name string, object client.Object) {
	t.Helper()
	object.SetNamespace(operatorNamespace)
	object.SetName(name)
	bed.Create(t, object)
	t.Cleanup(func() { kit.Must(t, bed.Client.Delete(context.WithoutCancel(t.Context()), object)) })
}

// syncVolumes spares the minute that the kubelet may take to write a changed Secret or ConfigMap into a pod.
func syncVolumes(t *testing.T, pod *corev1.Pod) {
	t.Helper()
	bed.Update(t, pod, func() { metav1.SetMetaDataAnnotation(&pod.ObjectMeta, "synced-at", pod.ResourceVersion) })
}

const (
	registryAddress = "127.0.0.1:5000"
	registryLogin   = "pusher:let-me-in"
	// registryUsers is that login as htpasswd -B writes it.
	registryUsers  = "pusher:$2b$04$abcdefghijklmnopqrstuudxA/1BY5FxPYA69jUrJOJFmTyoe9T1a\n"
	registryConfig = `version: 0.1
storage: {filesystem: {rootdirectory: %[1]s/data}}
http: {addr: %[2]q}
auth: {htpasswd: {realm: test, path: %[1]s/users}}
`
)

// startRegistry runs a registry that wants a login, on the node's loopback.
func startRegistry(t *testing.T) {
	t.Helper()
	program, err := exec.LookPath("docker-registry")
	if err != nil {
		t.Skip("docker-registry is not installed; Debian's package of that name has it")
	}
	dir := t.TempDir()
	config, log := filepath.Join(dir, "config.yaml"), filepath.Join(dir, "log")
	kit.Must(t, os.WriteFile(filepath.Join(dir, "users"), []byte(registryUsers), 0o600))
	kit.Must(t, os.WriteFile(config, fmt.Appendf(nil, registryConfig, dir, registryAddress), 0o600))
	registry, err := process.StartCommand(log, bed.OnNode(t, program, "serve", config))
	kit.Must(t, err)
	t.Cleanup(registry.Kill)
	kit.Must(t, registry.Await(t.Context(), func(context.Context) error {
		return kit.Expect(strings.Contains(process.Tail(log, 20), "listening on"), "it does not listen yet")
	}))
}

func TestInstallFromARegistry(t *testing.T) {
	changesTheInstallation(t)
	startRegistry(t)
	root, err := programs.Root()
	kit.Must(t, err)
	const image = registryAddress + "/platform/trimtab:pushed"
	docker := t.TempDir()
	push := func() (string, error) {
		cmd := bed.OnNode(t, "make", "-C", root, "image", "IMAGE="+image, "PUSH=1")
		cmd.Env = append(os.Environ(), "DOCKER_CONFIG="+docker)
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	saveLogin := func(login string) []byte {
		config := fmt.Appendf(nil, `{"auths": {%q: {"auth": %q}}}`, registryAddress, base64.StdEncoding.EncodeToString([]byte(login)))
		kit.Must(t, os.WriteFile(filepath.Join(docker, "config.json"), config, 0o600))
		return config
	}

	saveLogin("pusher:mistyped")
	if out, err := push(); err == nil || !strings.Contains(out, "docker login "+registryAddress) {
		t.Errorf("a push with a wrong password must fail and say how to sign in, but gave %v:\n%s", err, out)
	}
	login := saveLogin(registryLogin)
	out, err := push()
	_, digest, printed := strings.Cut(out, "Pushed "+image+"@")
	if err != nil || !printed {
		t.Fatalf("make image: %v\n%s", err, out)
	}
	digest = strings.Fields(digest)[0]

	if refused := bed.Run(t, "install", "--image", image, "--timeout", "15s"); refused.Code == 0 || !strings.Contains(refused.Stderr, "401 Unauthorized") {
		t.Errorf("with no pull secret, install must fail and give the cause, but gave %+v", refused)
	}
	createBeside(t, "registry", &corev1.Secret{Type: corev1.SecretTypeDockerConfigJson, Data: map[string][]byte{corev1.DockerConfigJsonKey: login}})
	bed.CLI(t, "install", "--set", "imagePullSecrets[0].name=registry")
	operator := awaitComponent(t, "operator", kit.Ready, kit.NeverRestarted)
	if runs := operator.Status.ContainerStatuses[0].ImageID; !strings.HasSuffix(runs, "@"+digest) {
		t.Errorf("the operator runs %s, but %s was pushed", runs, digest)
	}
	ns := rescuedWorkload(t, bed.Cluster)
	kit.Must(t, bed.Client.DeleteAllOf(t.Context(), &appsv1.Deployment{}, client.InNamespace(ns)))
}

func TestInstallWithTheKubeletsAuthority(t *testing.T) {
	changesTheInstallation(t)
	authority, err := pki.NewAuthority()
	kit.Must(t, err)
	ns := bed.Namespace(t)
	bed.Create(t, bed.App(ns, "api").Requests("10m", "32Mi").Limits("250m", "").Deployment())
	bed.AwaitPods(t, ns, "api", 1, kit.Ready)
	// The operator reads the kubelets at each check of the policy.
	bed.Policy(t, ns, shortWaits)
	reports := func(code reason.Code, text string) {
		t.Helper()
		kit.Eventually(t, "the operator reports "+string(code), func() error {
			var settings v1alpha1.Settings
			err := bed.Client.Get(t.Context(), client.ObjectKey{Name: v1alpha1.SettingsName}, &settings)
			got := meta.FindStatusCondition(settings.Status.Conditions, v1alpha1.ConditionStrainAvailable)
			return errors.Join(err, kit.Expect(got != nil && got.Reason == string(code) && strings.Contains(got.Message, text), "it reports %v", got))
		})
	}

	bed.SignKubeletBy(t, authority)
	reports(strain.KubeletUnverified, "unknown authority")
	if doctor := bed.Run(t, "doctor"); !strings.Contains(doctor.Stdout, "kubelets.caConfigMap") {
		t.Errorf("doctor does not name the chart value: %+v", doctor)
	}

	// A ConfigMap that is missing keeps no operator from starting, and counts once it is there.
	bed.CLI(t, "install", "--set", "kubelets.caConfigMap=kubelet-ca")
	operator := awaitComponent(t, "operator", kit.Ready)
	reports(strain.KubeletUnverified, "kubelet-ca/ca.crt")
	createBeside(t, "kubelet-ca", &corev1.ConfigMap{Data: map[string]string{"ca.crt": string(authority.Cert)}})
	syncVolumes(t, operator)
	reports(strain.StrainRead, "kubelets")
	awaitComponent(t, "operator", samePodAs([]corev1.Pod{*operator}), kit.NeverRestarted)
	kit.Must(t, bed.Client.DeleteAllOf(t.Context(), &appsv1.Deployment{}, client.InNamespace(ns)))
}
