package rewrite

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"trimtab.dev/trimtab/internal/manifest"
	"trimtab.dev/trimtab/test/programs"
)

// run runs the real helm or kustomize, with none of the user's settings.
func run(t *testing.T, program string, args ...string) []byte {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), locateProgram(t, program), args...)
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", program, args, err, err.(*exec.ExitError).Stderr) //nolint:errorlint // The program was found.
	}
	return out
}

func locateProgram(t *testing.T, program string) string {
	t.Helper()
	path, err := programs.Find(t.Context(), program)
	must(t, err)
	for _, name := range []string{"HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME"} {
		t.Setenv(name, t.TempDir())
	}
	t.Setenv("KUBECONFIG", os.DevNull)
	return path
}

// changesBetween lists every value in which two renderings differ.
func changesBetween(t *testing.T, before, after []byte) (lines string) {
	t.Helper()
	var rendered [2][]*object
	for i, data := range [][]byte{before, after} {
		parsed, err := manifest.Parse("", data)
		must(t, err)
		rendered[i], err = objectsOf(parsed)
		must(t, err)
	}
	for _, d := range differences(rendered[0], rendered[1]) {
		if d.object.Kind != "Secret" { // The chart's is random.
			lines += fmt.Sprintf("%s: %v\n", describe(d.object, d.path), d.got)
		}
	}
	return lines
}

var twoOverlays = `
== k/base/kustomization.yaml
resources: [api.yaml, worker.yaml, canary.yaml]
== k/base/api.yaml
` + deployment("api, namespace: base", "{requests: {cpu: 1, memory: 1Gi}}") + `      - {name: log}
      initContainers: [{name: first}, {name: second}]
== k/base/worker.yaml
` + deployment("worker", "{requests: {cpu: 1, memory: 1Gi}}") + `== k/base/canary.yaml
` + strings.NewReplacer("apps/v1", "argoproj.io/v1alpha1", "Deployment", "Rollout").Replace(deployment("canary", "{}")) + `      - {name: log}
== k/prod/kustomization.yaml
# Production
namespace: prod
namePrefix: prod-
resources:
  - ../base
  - own.yaml
patches:
  - path: worker.yaml
  - target: {kind: Deployment, name: api}
    patch: |-
      - op: replace
        path: /spec/template/spec/containers/0/resources/requests/memory
        value: 4Gi # for the sale
== k/prod/worker.yaml
` + deployment("worker", "\n          requests:\n            cpu: '2'") + `== k/prod/own.yaml
` + deployment("own", "{}") + `== k/staging/kustomization.yaml
namespace: staging
nameSuffix: -s
resources: [../base]
`

func TestTwoOverlaysOnOneBase(t *testing.T) {
	folder(t, twoOverlays)
	prod, staging := run(t, "kustomize", "build", "k/prod"), run(t, "kustomize", "build", "k/staging")
	options := Options{Paths: []string{"k"}}
	changed := applyOnce(t, options, "k/prod/kustomization.yaml k/prod/worker.yaml k/prod/own.yaml k/staging/kustomization.yaml",
		"prod-api app requests.memory 512Mi", "prod-api log requests.cpu 10m", "prod-api second limits.memory 256Mi", "prod-api istio-proxy @sidecar.istio.io/proxyCPU 2",
		"prod-worker app requests.cpu 500m", "prod-worker app requests.memory 2Gi", "prod-own app requests.cpu 50m",
		"api-s app requests.cpu 100m", "canary-s log requests.cpu 20m", "canary-s log requests.memory 32Mi")
	same(t, `spec.template.metadata.annotations.sidecar.istio.io/proxyCPU in deployment/prod-api: 2
requests.memory of container app in deployment/prod-api: 512Mi
requests.cpu of container log in deployment/prod-api: 10m
limits.memory of container second in deployment/prod-api: 256Mi
requests.cpu of container app in deployment/prod-own: 50m
requests.cpu of container app in deployment/prod-worker: 500m
requests.memory of container app in deployment/prod-worker: 2Gi
`, changesBetween(t, prod, run(t, "kustomize", "build", "k/prod")))
	same(t, `requests.cpu of container app in deployment/api-s: 100m
requests.cpu of container log in rollout/canary-s: 20m
requests.memory of container log in rollout/canary-s: 32Mi
`, changesBetween(t, staging, run(t, "kustomize", "build", "k/staging")))
	same(t, deployment("worker", "\n          requests:\n            cpu: '500m'\n            memory: 2Gi"), changed["k/prod/worker.yaml"])
	if !strings.Contains(changed["k/prod/kustomization.yaml"], "value: 512Mi # for the sale") {
		t.Errorf("the overlay's own patch was not edited:\n%s", changed["k/prod/kustomization.yaml"])
	}

	// A week later, the patches that were added are edited and not added again.
	later := applyOnce(t, options, "k/staging/kustomization.yaml", "api-s app requests.cpu 300m", "api-s app requests.memory 640Mi", "canary-s log requests.cpu 40m")
	if got := later["k/staging/kustomization.yaml"]; strings.Count(got, "patch: |-") != 2 {
		t.Errorf("it has become:\n%s", got)
	}
	if changed, problems := apply(t, Options{Paths: []string{"k/base"}}, "api app requests.cpu 2"); len(changed) > 0 || !strings.Contains(problems, "it is a base of k/prod") {
		t.Errorf("the base alone gave %q and %v", problems, changed)
	}
}

const chartTemplate = `{{- range $name := list "api" "worker" "mailer" }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ $.Release.Name }}-{{ $name }}}
spec:
  template:
    metadata:
      annotations: {{ toJson (index $.Values $name).podAnnotations }}
    spec:
      containers:
      - name: app
        resources: {{ (index $.Values $name).resources | default $.Values.resources | toJson }}
      - name: log
        resources: {requests: {cpu: {{ $.Values.logCPU }}, memory: 64Mi}}
{{- end }}
---
{apiVersion: v1, kind: Secret, metadata: {name: key}, stringData: {key: {{ randAlpha 9 | quote }}}}
`

const shopChart = `
== shop/Chart.yaml
{apiVersion: v2, name: shop, version: 1.0.0, dependencies: [{name: redis, version: 1.0.0, alias: cache}]}
== shop/values.yaml
resources: {requests: {cpu: 1, memory: 1Gi}, limits: {memory: 2Gi, ephemeral-storage: 1Gi}}
logCPU: 100m
api: {resources: {}, podAnnotations: {}}
worker: {resources: {}}
mailer: {}
== shop/templates/all.yaml
` + chartTemplate + `== shop/charts/redis/Chart.yaml
{apiVersion: v2, name: redis, version: 1.0.0}
== shop/charts/redis/values.yaml
master: {size: {requests: {cpu: 500m}}}
== shop/charts/redis/templates/all.yaml
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: redis}
spec: {template: {spec: {containers: [{name: redis, resources: {{ toJson .Values.master.size }}}]}}}
== prod.yaml
# Production
api:
  resources:
    requests:
      cpu: 2000m # measured in May
`

func chartOptions(t *testing.T) Options {
	return Options{Helm: locateProgram(t, "helm"), Chart: "shop", Values: []string{"prod.yaml"}, Namespace: "shop", Release: func(chart string) string { return chart }}
}

func TestAChartWithASubchartAndSharedValues(t *testing.T) {
	folder(t, shopChart)
	render := func() []byte { return run(t, "helm", "template", "shop", "shop", "-f", "prod.yaml") }
	before, options := render(), chartOptions(t)
	changed := applyOnce(t, options, "prod.yaml",
		"shop-api app requests.cpu 1", "shop-api app requests.memory 256Mi", "shop-api istio-proxy @sidecar.istio.io/proxyMemory 128Mi",
		"shop-worker app requests.cpu 250m", "redis redis requests.cpu 50m",
		"shop-api log requests.cpu 10m", "shop-worker log requests.cpu 10m", "shop-mailer log requests.cpu 10m")
	same(t, `spec.template.metadata.annotations.sidecar.istio.io/proxyMemory in deployment/shop-api: 128Mi
requests.cpu of container app in deployment/shop-api: 1
requests.memory of container app in deployment/shop-api: 256Mi
requests.cpu of container log in deployment/shop-api: 10m
requests.cpu of container app in deployment/shop-worker: 250m
requests.cpu of container log in deployment/shop-worker: 10m
requests.cpu of container log in deployment/shop-mailer: 10m
requests.cpu of container redis in statefulset/redis: 50m
`, changesBetween(t, before, render()))
	if !strings.HasPrefix(changed["prod.yaml"], "# Production\napi:\n  resources:\n    requests:\n      cpu: \"1\" # measured in May\n      memory: 256Mi\n") {
		t.Errorf("the values are:\n%s", changed["prod.yaml"])
	}

	changed, problems := apply(t, options, "shop-api log requests.cpu 50m", "redis redis requests.cpu 70m")
	if len(changed) > 0 || !strings.Contains(problems, "prod.yaml:") || !strings.Contains(problems, "container log in deployment/shop-worker, which need different sizes") {
		t.Errorf("a shared value gave %q and %v", problems, changed)
	}
	changed, problems = apply(t, options, "shop-api log requests.memory 32Mi", "redis redis requests.memory 1Gi", "shop-api app requests.cpu 2")
	if len(changed) != 1 || !strings.Contains(problems, "no value of the chart sets requests.memory of container log") || !strings.Contains(problems, "--map redis/redis=PATH") {
		t.Errorf("values that nothing feeds gave %q and %v", problems, changed)
	}
	mapping, err := ParseMapping("statefulset/redis/redis=cache.master.size")
	must(t, err)
	options.Map = []Mapping{mapping}
	applyOnce(t, options, "prod.yaml", "redis redis requests.memory 1Gi")
	options.Map[0].Values = Path{"wrong"}
	if changed, problems := apply(t, options, "redis redis requests.memory 2Gi"); len(changed) > 0 || !strings.Contains(problems, "would not render as 2Gi") {
		t.Errorf("a wrong --map gave %q and %v", problems, changed)
	}
}

func TestInlineValuesOfFluxAndArgoCD(t *testing.T) {
	folder(t, shopChart+"\n== repository/.keep\n")
	server := httptest.NewServer(http.FileServer(http.Dir("repository")))
	defer server.Close()
	run(t, "helm", "package", "shop", "-d", "repository")
	run(t, "helm", "repo", "index", "repository")
	flux := `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: flux, namespace: shop}
spec:
  chart: {spec: {chart: shop, version: 1.x, sourceRef: {kind: HelmRepository, name: own}}}
  values:
    api: {resources: {requests: {cpu: 2}}} # too much
---
{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: own, namespace: shop}, spec: {url: "` + server.URL + `"}}
`
	argo := func(name, helm string) string {
		return "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: " + name + "}\nspec:\n  destination: {namespace: shop}\n  source:\n    path: shop\n    helm:\n" + helm
	}
	text, object := argo("text", "      values: |\n        # ours\n        api:\n          resources: {requests: {cpu: 2}}\n"), argo("object", "      valueFiles: [../prod.yaml]\n")
	for name, content := range map[string]string{
		"plain/flux.yaml": flux, "plain/text.yaml": text, "plain/object.yaml": object, "base/flux.yaml": strings.Replace(flux, "name: flux", "name: based", 1),
		"base/kustomization.yaml": "resources: [flux.yaml]\n", "overlay/kustomization.yaml": "resources: [../base]\n",
	} {
		must(t, os.MkdirAll("apps/"+strings.Split(name, "/")[0], 0o750))
		must(t, os.WriteFile("apps/"+name, []byte(content), 0o600))
	}
	changed := applyOnce(t, Options{Helm: locateProgram(t, "helm"), Paths: []string{"apps"}, Namespace: "shop"},
		"apps/plain/flux.yaml apps/plain/text.yaml apps/plain/object.yaml apps/overlay/kustomization.yaml",
		"flux-api app requests.cpu 250m", "text-api app requests.cpu 250m", "text-api app requests.memory 64Mi", "object-api app requests.cpu 250m", "based-api app requests.cpu 250m")
	same(t, strings.Replace(flux, "cpu: 2", "cpu: 250m", 1), changed["apps/plain/flux.yaml"])
	same(t, strings.Replace(text, "cpu: 2", "cpu: 250m, memory: 64Mi", 1), changed["apps/plain/text.yaml"])
	same(t, object+"      valuesObject:\n        api:\n          resources:\n            requests:\n              cpu: 250m\n", changed["apps/plain/object.yaml"])
}

func FuzzParseMapping(f *testing.F) {
	f.Add(`api/app=workers[0].a\.b.resources`)
	f.Fuzz(func(t *testing.T, text string) {
		if m, err := ParseMapping(text); err == nil && (len(m.Values) == 0 || m.Container == "") {
			t.Errorf("%q gave %+v", text, m)
		}
	})
}

func TestAnApplicationSetOfAChartIsNamedAndLeftAlone(t *testing.T) {
	set := func(name, namespace, source string) string {
		return "---\napiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: " + name + "}\nspec:\n  generators: [{clusters: {}}]\n" +
			"  template:\n    metadata: {name: '{{name}}'}\n    spec: {destination: {namespace: '" + namespace + "'}, " + source + "}\n"
	}
	const inline = "source: {chart: shop, helm: {values: 'resources: {requests: {cpu: 2}}'}}"
	folder(t, "== sets.yaml\n"+set("inline", "shop", inline)+set("plain", "shop", "source: {path: k8s}")+set("other", "blog", inline)+
		set("many", "{{team}}", "sources: [{ref: values}, {path: shop, helm: {valuesObject: {}}}]"))
	changed, problems := apply(t, Options{Paths: []string{"."}, Namespace: "shop", OnlyNamespace: true})
	if len(changed) > 0 || strings.Count(problems, "\n") != 2 ||
		!strings.Contains(problems, "sets.yaml:2: applicationset/inline is not edited") || !strings.Contains(problems, "sets.yaml:29: applicationset/many") {
		t.Errorf("it changed %v, with the problems:\n%s", changed, problems)
	}
}

func TestHelmsOwnWordsAreKeptApart(t *testing.T) {
	application := func(name, cpu string) string {
		return "== apps/" + name + ".yaml\n{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: " + name + "}, spec: {source: {path: shop, helm: {valuesObject: {cpu: " + cpu + "}}}}}\n"
	}
	folder(t, application("before", "250m")+application("after", "500m")+"== shop/Chart.yaml\n{apiVersion: v2, name: shop, version: 1.0.0}\n== shop/templates/a.yaml\n"+
		`{{ if eq .Values.cpu "250m" }}{{ fail "hunter2" }}{{ end }}`+"\n"+deployment("api", "{requests: {cpu: {{ .Values.cpu }}}}"))
	tree, err := Open(t.Context(), Options{Helm: locateProgram(t, "helm"), Paths: []string{"apps"}, Namespace: "shop"})
	must(t, err)
	_, err = tree.Plan(t.Context(), wishesOf(tree, []string{"api app requests.cpu 250m"}))
	if err != nil || len(tree.Problems) != 2 || slices.ContainsFunc(tree.Problems, func(p Problem) bool {
		return !strings.HasSuffix(p.Message, "helm template failed") || !strings.Contains(p.Detail, "hunter2")
	}) {
		t.Errorf("%v, %+v", err, tree.Problems)
	}
}
