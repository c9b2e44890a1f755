package released

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	registered "sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/yaml"

	"trimtab.dev/trimtab/internal/cli"
	clikit "trimtab.dev/trimtab/internal/cli/kit"
	"trimtab.dev/trimtab/internal/console"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/sandbox"
)

func read(path string) []byte { return must(os.ReadFile(filepath.Join("../..", path))) }

func find(pattern string, text []byte) [][]string {
	return regexp.MustCompile(pattern).FindAllStringSubmatch(string(text), -1)
}

// keys adds the paths in a JSON or YAML document, without the values and the positions in arrays.
func (l list) keys(prefix string, text []byte) {
	var document any
	_ = yaml.Unmarshal(text, &document) // Text that does not parse has no keys, so all of them are reported as gone.
	position := regexp.MustCompile(`\[\d+]`)
	walk("", document, func(path string, _ any) { l.add("%s %s", prefix, position.ReplaceAllString(path, "[]")) })
}

// schema gives each value of an enum its own line, so that a new one changes no released line.
func (l list) schema(path string, s *apiextensionsv1.JSONSchemaProps) {
	l[strings.TrimSpace(path+" "+s.Type)] = true
	for _, value := range s.Enum {
		l.add("%s = %s", path, value.Raw)
	}
	for name, property := range s.Properties {
		l.schema(path+"."+name, &property)
	}
	if s.Items != nil {
		l.schema(path+"[]", s.Items.Schema)
	}
}

func commands() list {
	l, root := list{}, cli.New(clikit.NewEnv(nil, io.Discard, io.Discard))
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		l[cmd.CommandPath()] = true
		for _, alias := range cmd.Aliases {
			l.add("%s %s", cmd.Parent().CommandPath(), alias)
		}
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			l.add("%s --%s %s", cmd.CommandPath(), f.Name, f.Value.Type())
			if f.Shorthand != "" {
				l.add("%s --%s -%s", cmd.CommandPath(), f.Name, f.Shorthand)
			}
		})
		for _, child := range cmd.Commands() {
			visit(child)
		}
	}
	visit(root)
	return l
}

func reasons(t *testing.T) list {
	l := list{}
	kit.Must(t, fs.WalkDir(os.DirFS("../.."), "internal", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
			for _, match := range find(`reason\.Code += "(\w+)"`, read(path)) {
				l[match[1]] = true
			}
		}
		return err
	}))
	return l
}

func charts(t *testing.T, bed *sandbox.Sandbox) list {
	l, schema := list{}, &apiextensionsv1.JSONSchemaProps{}
	l.keys("trimtab values.yaml", read("charts/trimtab/values.yaml"))
	kit.Must(t, json.Unmarshal(read("charts/trimtab/values.schema.json"), schema))
	l.schema("trimtab schema ", schema)
	for _, file := range must(fs.Glob(os.DirFS("../.."), "charts/trimtab-lib/templates/*")) {
		for _, match := range find(`define "(trimtab-lib\.\w+)"`, read(file)) {
			l.add("trimtab-lib template %s", match[1])
		}
	}
	// The library has no values.yaml, so a value counts if it changes what a chart that uses the library renders.
	user := t.TempDir()
	kit.Must(t, os.CopyFS(user+"/templates", os.DirFS("../../charts/trimtab-lib/templates")))
	kit.Must(t, os.WriteFile(user+"/Chart.yaml", []byte("{apiVersion: v2, name: user, version: 1.0.0}"), 0o600))
	kit.Must(t, os.WriteFile(user+"/templates/a.yaml", []byte(`{{ include "trimtab-lib.resources" (dict "context" $ "preset" "s1.small") }}`), 0o600))
	plain := bed.Helm(t, "template", user)
	for _, ratio := range []string{"cpu", "memory", "ephemeralStorage"} {
		for _, value := range []string{"allocationRatios." + ratio, "global.allocationRatios." + ratio} {
			if bed.Helm(t, "template", user, "--set", value+"=2") != plain {
				l.add("trimtab-lib value %s", value)
			}
		}
	}
	return l
}

// applyCRDs installs today's kinds, and lists their names and fields.
func applyCRDs(t *testing.T, bed *sandbox.Sandbox) list {
	l := list{}
	for _, file := range must(fs.Glob(os.DirFS("../.."), "charts/trimtab/crds/*")) {
		var crd apiextensionsv1.CustomResourceDefinition
		kit.Must(t, yaml.Unmarshal(read(file), &crd))
		kit.Must(t, bed.ApplyFile(t.Context(), "../../"+file))
		for _, version := range crd.Spec.Versions {
			if version.Served {
				for _, name := range append(crd.Spec.Names.ShortNames, crd.Name) {
					l.add("%s %s %s as %s", version.Name, crd.Spec.Names.Kind, crd.Spec.Scope, name)
				}
				l.schema(version.Name+" "+crd.Spec.Names.Kind, version.Schema.OpenAPIV3Schema)
			}
		}
	}
	return l
}

// routes lists the documented routes and the pages that the router answers, since a router cannot list its own.
// The account has no rights, so no request changes anything.
func routes(t *testing.T, bed *sandbox.Sandbox) list {
	l, token := list{}, must(bed.Token(t.Context(), "default", "default"))
	server := console.New(t.Context(), console.Options{Config: bed.Config, Auth: console.AuthToken})
	served := func(method, path string) bool {
		request, response := httptest.NewRequest(method, "http://localhost"+strings.ReplaceAll(path, "*", "x"), nil), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer "+token)
		server.ServeHTTP(response, request)
		return find(`the API has no|here is no page at`, response.Body.Bytes()) == nil
	}
	if served("GET", "/api/v1/none") || served("GET", "/none") {
		t.Fatal("a missing route can no longer be told from one that is served")
	}
	const pages = "`GET /` `GET /healthz` `GET /login` `POST /login` `POST /logout` `GET /log` `GET /projects` `GET /settings` " +
		"`GET /workloads` `GET /workloads/*/*` `GET /workloads/*/*/scale`"
	for _, match := range find("`([A-Z]+) (/[^`]*)`", append(read("docs/console-api.md"), pages...)) {
		if path := regexp.MustCompile(`{\w+}`).ReplaceAllString(match[2], "*"); served(match[1], path) {
			l.add("%s %s", match[1], path)
		}
	}
	return l
}

// output lists the keys that commands print about the release's own objects.
func output(t *testing.T, bed *sandbox.Sandbox) list {
	l, trace := list{}, []byte("timestamp,workload,container,cpu_cores,memory_bytes\n")
	for i := range 600 {
		trace = fmt.Appendf(trace, "%d,api,app,0.%d,%d\n", 1700000000+300*i, 1+i%7, (100+i%50)<<20)
	}
	for _, command := range []string{
		"status -A", "explain -n shop deploy/owned", "log -A", "alerts -A", "tuning", "export -A", "version", "doctor",
		"project list", "project show team", "project tiers", "replay -", "replay - --max-replicas 5",
		"calc resources cpu=2 memory=4Gi", "calc quota cpu=2 memory=4Gi", "calc heap memory=1Gi",
		"calc vpa-bounds --min-preset t1.nano --max-preset s1.large", "calc replicas --current 4 --utilization 90 --target 60",
	} {
		var out, errOut bytes.Buffer
		env := clikit.NewEnv(bytes.NewReader(trace), &out, &errOut)
		env.Now = func() time.Time { return time.Unix(0, 0) } // A stored pause shows only until it ends.
		if cli.Run(t.Context(), env, append(strings.Fields(command), "-o", "json", "--kubeconfig", bed.Kubeconfig)...); out.Len() == 0 {
			t.Errorf("trimtab %s printed nothing: %s", command, &errOut)
		}
		l.keys(command+":", out.Bytes())
	}
	delete(l, "version: .commit") // Only some builds know their commit.
	return l
}

// metrics joins the registry, which knows a vector before its first series, with a scrape, which has the workloads' gauges.
func metrics(t *testing.T, bed *sandbox.Sandbox) list {
	l, operator := list{}, must(bed.Install(t.Context()))
	kit.Must(t, operator.Start(t.Context()))
	ns := bed.Namespace(t)
	bed.Policy(t, ns)
	bed.Create(t, kit.App(ns, "api").Requests("20m", "64Mi").Uses("250m", "40Mi").Deployment())
	var text []byte
	kit.Eventually(t, "the workload's usage is in the metrics", func() error {
		response, err := http.Get(operator.MetricsURL + "/metrics")
		kit.Must(t, err)
		defer response.Body.Close()
		text = must(io.ReadAll(response.Body))
		return kit.Expect(find(`_usage_.*"`+ns, text) != nil, "no series of usage names its namespace")
	})
	descriptions := make(chan *prometheus.Desc, 1000)
	registered.Registry.(prometheus.Collector).Describe(descriptions)
	for len(descriptions) > 0 {
		for _, match := range find(`fqName: "(trimtab_\w+)".*variableLabels: {(.*)}}`, []byte((<-descriptions).String())) {
			text = fmt.Appendf(text, "%s{%s}\n", match[1], regexp.MustCompile(`\w+`).ReplaceAllString(match[2], `$0=""`))
		}
	}
	for _, match := range find(`(?m)^(trimtab_\w+)({.*})?`, text) {
		l[match[1]] = true
		for _, label := range find(`(\w+)="`, []byte(match[2])) {
			l.add("%s %s", match[1], label[1])
		}
	}
	return l
}
