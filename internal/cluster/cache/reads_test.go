package cache

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"trimtab.dev/trimtab/internal/engine/profile"
)

func TestReadsAreFoundAndSurviveTheCache(t *testing.T) {
	const unreadable = "its settings from a ConfigMap or a Secret cannot be read"
	const mounts = "volumeMounts: [{name: v, mountPath: /v}]"
	for _, c := range []struct {
		app, pod string
		want     profile.Reads
	}{
		{app: "image: shop/api:1, args: [--nodes=3], env: [{name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]"},
		{app: "command: [sh, -c], args: [exec /usr/bin/java Main]", want: profile.Reads{Runtime: "its command has java"}},
		{app: "command: [run], args: [-Xmx3g, app.jar]", want: profile.Reads{Runtime: "its command has jar"}},
		{app: "image: library/openjdk17:1", want: profile.Reads{Runtime: "its image's name has openjdk17"}},
		{app: "env: [{name: DOTNET_GCHeapHardLimit, value: C0000000}]", want: profile.Reads{Runtime: "it sets DOTNET_GCHeapHardLimit"}},
		{app: "env: [{name: SIZE, value: 3g}, {name: JAVA_OPTS, value: -Xmx$(SIZE)}]", want: profile.Reads{Runtime: "it sets JAVA_OPTS"}},
		{app: "envFrom: [{configMapRef: {name: settings}}]", want: profile.Reads{Runtime: unreadable}},
		{app: "env: [{name: FLAGS, valueFrom: {secretKeyRef: {name: s, key: k}}}]", want: profile.Reads{Runtime: unreadable}},
		{app: mounts, pod: "volumes: [{name: v, configMap: {name: settings}}]", want: profile.Reads{Runtime: "its settings in the volume v cannot be read"}},
		{app: mounts, pod: "volumes: [{name: v, emptyDir: {medium: Memory}}]", want: profile.Reads{MemoryVolume: "v"}},
		{app: mounts, pod: "volumes: [{name: v, emptyDir: {}}, {name: unmounted, emptyDir: {medium: Memory}}]"},
		{app: "env: [{name: THREADS, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}]", want: profile.Reads{Limit: [2]string{"THREADS", ""}}},
		{app: "env: [{name: MOST, valueFrom: {resourceFieldRef: {resource: limits.memory}}}]", want: profile.Reads{Limit: [2]string{"", "MOST"}}},
		{app: "env: [{name: DISK, valueFrom: {resourceFieldRef: {resource: limits.ephemeral-storage}}}]"},
		{pod: "initContainers: [{name: setup, env: [{name: OWN, valueFrom: {resourceFieldRef: {resource: requests.memory}}}]}]"},
		{
			pod:  "initContainers: [{name: setup, env: [{name: CACHE, valueFrom: {resourceFieldRef: {containerName: app, resource: requests.memory}}}]}]",
			want: profile.Reads{Request: [2]string{"", "CACHE"}},
		},
		{
			pod:  "volumes: [{name: v, projected: {sources: [{downwardAPI: {items: [{path: cores, resourceFieldRef: {containerName: app, resource: requests.cpu}}]}}]}}]",
			want: profile.Reads{Request: [2]string{"cores", ""}},
		},
	} {
		pod := &corev1.Pod{}
		if err := yaml.UnmarshalStrict([]byte("{containers: [{name: app, "+c.app+"}], "+c.pod+"}"), &pod.Spec); err != nil {
			t.Fatal(err)
		}
		heap := profile.ReadHeap(&pod.Spec.Containers[0])
		for _, form := range []string{"whole", "trimmed", "trimmed twice"} {
			app := &pod.Spec.Containers[0]
			if got := profile.ReadsOf(&pod.Spec, app); got != c.want || profile.ReadHeap(app) != heap {
				t.Errorf("%s %s, %s: got %+v and %+v, want %+v and %+v", c.app, c.pod, form, got, profile.ReadHeap(app), c.want, heap)
			}
			if _, err := Trim()(pod); err != nil {
				t.Fatal(err)
			}
		}
	}
}
