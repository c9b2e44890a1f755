package profile_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/profile"
	"trimtab.dev/trimtab/internal/engine/size"
)

func TestDatabaseServersAreRecognisedByImage(t *testing.T) {
	catalog := profile.NewCatalog(nil)
	for want, images := range map[bool]string{
		true: `postgres postgres:17-alpine registry.example/bitnami/postgresql:16 registry.example/cloudnative-pg/postgresql:17.2@sha256:abc
			registry.example:5000/mysql mysql/mysql-server:8.0 mariadb:11 mongo:8 percona/percona-server-mongodb:7 mongodb/mongodb-community-server
			opensearchproject/opensearch:2 registry.example/zalando/spilo-17:4 registry.example/rhel9/postgresql-16 pgvector/pgvector:pg17`,
		false: `prometheuscommunity/postgres-exporter prom/mysqld-exporter percona/mongodb_exporter registry.example/zalando/postgres-operator
			mariadb/mariadb-operator mongo-express opensearchproject/opensearch-dashboards postgrest/postgrest postgres/app shop:postgres redis`,
	} {
		for image := range strings.FieldsSeq(images) {
			if got := catalog.For("", image, v1alpha1.StrategyAdaptive); (got.Name == profile.Database) != want || got.Stateful != want {
				t.Errorf("%s has the profile %q", image, got.Name)
			}
		}
	}
}

func TestOnlyStepOrANameBringsAProfilesLimits(t *testing.T) {
	catalog := profile.NewCatalog(nil)
	for name, c := range map[string]struct {
		named, image string
		strategy     v1alpha1.StrategyType
		start        string
		least        size.Amounts
	}{
		"Adaptive":            {"", "shop", v1alpha1.StrategyAdaptive, "CPU 100m, memory 128Mi", size.Amounts{}},
		"Step":                {"", "shop", v1alpha1.StrategyStep, "CPU 100m (limit 100m), memory 128Mi (limit 128Mi)", size.Amounts{100, 128 * size.Mi}},
		"a detected database": {"", "mysql", v1alpha1.StrategyHeadroom, "CPU 250m, memory 256Mi", size.Amounts{500, size.Gi}},
		"a name beats that":   {"jvm", "mysql", v1alpha1.StrategyAdaptive, "CPU 100m (limit 1), memory 2Gi (limit 2Gi)", size.Amounts{100, 2 * size.Gi}},
	} {
		if got := catalog.For(c.named, c.image, c.strategy); got.Start.String() != c.start || got.Min != c.least {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestSettingsAddAndReplaceProfiles(t *testing.T) {
	catalog := profile.NewCatalog([]v1alpha1.Profile{
		{Name: "jvm", Limits: size.Amounts{0, size.Gi}.API()},
		{Name: "crossed", Requests: size.Amounts{500, 0}.API(), Limits: size.Amounts{200, 0}.API()},
	})
	for name, want := range map[string]string{"jvm": "CPU none, memory 1Gi (limit 1Gi)", "crossed": "CPU 500m (limit 500m), memory none"} {
		if got := catalog[name].Start.String(); got != want {
			t.Errorf("%s starts at %s, want %s", name, got, want)
		}
	}
}

// container has one shell command, and variables as NAME=VALUE.
func container(command string, env ...string) *corev1.Container {
	c := &corev1.Container{Command: []string{"sh", "-c"}, Args: []string{command}}
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		c.Env = append(c.Env, corev1.EnvVar{Name: name, Value: value})
	}
	return c
}

func TestReadHeap(t *testing.T) {
	downward := container("server")
	downward.Env = []corev1.EnvVar{{Name: "GOMEMLIMIT", ValueFrom: &corev1.EnvVarSource{ResourceFieldRef: &corev1.ResourceFieldSelector{Resource: "limits.memory"}}}}
	for name, c := range map[string]struct {
		container *corev1.Container
		limitMi   int64
		follows   bool
	}{
		"nothing":                    {container("java -Xms512m -Xss1m -jar app.jar", "GOMEMLIMIT=off"), 0, false},
		"-Xmx":                       {container("java -Xmx768m -jar app.jar"), 1024, false},
		"in gigabytes, in quotes":    {container("run", `JAVA_OPTS="-Xms1G -Xmx3G"`), 4096, false},
		"in bytes":                   {container("java -XX:MaxHeapSize=805306368"), 1024, false},
		"the largest of several":     {container("java -Xmx3g", "JAVA_TOOL_OPTIONS=-Xmx300m"), 4096, false},
		"through a variable":         {container("java -Xmx$(HEAP)m", "HEAP=768"), 1024, false},
		"through a shell's variable": {container("java -Xms${HEAP} -Xmx$HEAP", "HEAP=3g"), 4096, false},
		"through an unknown one":     {container("java -Xmx$(HEAP)"), 0, false},
		"Cassandra's variable":       {container("run", "MAX_HEAP_SIZE=768M"), 1024, false},
		"a percentage":               {container("java -XX:MaxRAMPercentage=75.0"), 0, true},
		"Node.js":                    {container("node", "NODE_OPTIONS=--max-old-space-size=1536"), 2048, false},
		"Node.js with underscores":   {container("node --max_old_space_size 768"), 1024, false},
		"Node.js as a percentage":    {container("node --max-old-space-size-percentage=80"), 0, true},
		"Go":                         {container("server", "GOMEMLIMIT=900MiB"), 1000, false},
		"Go in bytes":                {container("GOMEMLIMIT=943718400 server"), 1000, false},
		"Go from the limit":          {downward, 0, true},
		"more than any machine has":  {container("java -Xmx999999999999999999t"), size.Ceiling / size.Mi, false},
	} {
		got := profile.ReadHeap(c.container)
		if got.MinLimit != c.limitMi*size.Mi || got.FollowsLimit != c.follows || (got.Setting != "") != (c.limitMi != 0 || c.follows) {
			t.Errorf("%s: got %+v, want %dMi and %t", name, got, c.limitMi, c.follows)
		}
	}
}

func TestReferencesToALongVariableDoNotMultiplyIt(t *testing.T) {
	c := container(strings.Repeat("$A ", 20_000), "A=-Xmx3g "+strings.Repeat("x", 100_000)) // 2 GB if each were filled in
	if got := profile.ReadHeap(c); got.MinLimit != 4*size.Gi {
		t.Errorf("got %+v", got)
	}
}

func FuzzReadHeap(f *testing.F) {
	f.Add("java -Xmx$(A)m", "A=512")
	f.Add("node --max-old-space-size=4096", "GOMEMLIMIT=1GiB")
	f.Add("-XX:MaxRAMPercentage=8.0 ${A", "A=$(A)")
	f.Fuzz(func(t *testing.T, command, variable string) {
		heap := profile.ReadHeap(container(command, variable))
		if heap.MinLimit < 0 || heap.MinLimit > size.Ceiling || heap.MinLimit%size.Mi != 0 || len(heap.Setting) > 100 {
			t.Errorf("got %+v", heap)
		}
		if with := profile.ReadHeap(container(command, variable, "JAVA_OPTS= -Xmx3g")); with.MinLimit < 4*size.Gi {
			t.Errorf("other text hid a flag: %+v", with)
		}
	})
}

func TestPauseImagesAreRecognised(t *testing.T) {
	for want, images := range map[bool]string{
		true:  "pause registry.k8s.io/pause:3.10 registry.example:5000/pause-amd64:3.1 rancher/mirrored-pause:3.6 registry.k8s.io/pause@sha256:abc",
		false: "busybox shop/api:pause pause/api:1 shop/pause-button:1 shop/menopause",
	} {
		for image := range strings.FieldsSeq(images) {
			if profile.IsPause(image) != want {
				t.Errorf("IsPause(%q) is not %v", image, want)
			}
		}
	}
}
