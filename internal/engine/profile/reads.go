package profile

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"

	"trimtab.dev/trimtab/internal/engine/size"
)

// Reads is what a container may work out from its own size. Each field names the evidence, or is empty.
type Reads struct {
	// Request and Limit name the variable or the file through which the downward API gives the pod that value.
	Request, Limit [len(size.Resources)]string
	// Runtime is a sign of a runtime that sizes its heap and threads from the limits, or of settings that cannot be read.
	Runtime string
	// MemoryVolume names an emptyDir in memory, whose files count against the memory limit.
	MemoryVolume string
}

var (
	// runtimeWords name the JVM, .NET, Node.js and Go, and well-known servers that run on the JVM.
	runtimeWords = strings.Fields(`java jdk jre jvm openjdk temurin corretto amazoncorretto zulu semeru graalvm jar
		tomcat catalina jetty wildfly jboss spring quarkus kafka zookeeper cassandra elasticsearch opensearch logstash solr
		keycloak jenkins spark flink trino neo4j activemq pulsar dotnet aspnet dll node nodejs npm npx yarn pnpm golang`)
	// runtimeVariables are parts of variables' names. NODE alone would match NODE_NAME, which is Kubernetes' node.
	runtimeVariables = strings.Fields(`JAVA JDK JVM JRE HEAP CATALINA SPRING_ DOTNET COMPLUS_ ASPNETCORE NODE_OPTIONS NODE_ENV
		UV_THREADPOOL GOMAXPROCS GOMEMLIMIT GOGC`)
)

// ReadsOf looks for everything in a pod that may depend on one container's size.
func ReadsOf(spec *corev1.PodSpec, c *corev1.Container) Reads {
	reads := Reads{Runtime: runtimeSign(c)}
	note := func(field *corev1.ResourceFieldSelector, reader, what string) {
		if field == nil || cmp.Or(field.ContainerName, reader) != c.Name {
			return
		}
		part, name, _ := strings.Cut(field.Resource, ".")
		for _, r := range size.Resources {
			if name == string(r.Name()) && part == "limits" {
				reads.Limit[r] = what
			} else if name == string(r.Name()) {
				reads.Request[r] = what
			}
		}
	}
	for _, list := range [][]corev1.Container{spec.Containers, spec.InitContainers} {
		for i := range list {
			for _, env := range list[i].Env {
				if env.ValueFrom != nil {
					note(env.ValueFrom.ResourceFieldRef, list[i].Name, env.Name)
				}
			}
		}
	}
	for i := range spec.Volumes {
		volume := &spec.Volumes[i]
		for _, file := range downwardFiles(volume) {
			note(file.ResourceFieldRef, "", file.Path)
		}
		switch {
		case !slices.ContainsFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == volume.Name }):
		case volume.EmptyDir != nil && volume.EmptyDir.Medium == corev1.StorageMediumMemory:
			reads.MemoryVolume = volume.Name
		case volume.ConfigMap != nil && reads.Runtime == "":
			reads.Runtime = "its settings in the volume " + volume.Name + " cannot be read"
		}
	}
	return reads
}

func downwardFiles(volume *corev1.Volume) (files []corev1.DownwardAPIVolumeFile) {
	if volume.DownwardAPI != nil {
		return volume.DownwardAPI.Items
	}
	if volume.Projected != nil {
		for _, source := range volume.Projected.Sources {
			if source.DownwardAPI != nil {
				files = append(files, source.DownwardAPI.Items...)
			}
		}
	}
	return files
}

// Matters reports whether ReadsOf could find anything in a volume, so that a cache must keep it.
func Matters(volume *corev1.Volume) bool {
	return volume.EmptyDir != nil || volume.ConfigMap != nil ||
		slices.ContainsFunc(downwardFiles(volume), func(f corev1.DownwardAPIVolumeFile) bool { return f.ResourceFieldRef != nil })
}

func runtimeSign(c *corev1.Container) string {
	if word := cmp.Or(runtimeWord(c.Command...), runtimeWord(c.Args...)); word != "" {
		return "its command has " + word
	}
	if word := runtimeWord(c.Image); word != "" {
		return "its image's name has " + word
	}
	if i := slices.IndexFunc(c.Env, isRuntimeVariable); i >= 0 {
		return "it sets " + c.Env[i].Name
	}
	if len(c.EnvFrom) > 0 || slices.ContainsFunc(c.Env, isUnreadable) {
		return "its settings from a ConfigMap or a Secret cannot be read"
	}
	return ""
}

func runtimeWord(texts ...string) string {
	for _, text := range texts {
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			// A version may follow, as in openjdk17.
			if word = strings.ToLower(word); slices.Contains(runtimeWords, strings.TrimRight(word, "0123456789")) {
				return word
			}
		}
	}
	return ""
}

func isRuntimeVariable(env corev1.EnvVar) bool {
	name := strings.ToUpper(env.Name)
	return slices.ContainsFunc(runtimeVariables, func(part string) bool { return strings.Contains(name, part) })
}

func isUnreadable(env corev1.EnvVar) bool {
	return env.ValueFrom != nil && env.ValueFrom.FieldRef == nil && env.ValueFrom.ResourceFieldRef == nil
}

// KeepEvidence copies as little of a container's command and variables as gives the same Heap and Reads.
func KeepEvidence(from, to *corev1.Container) {
	if len(from.EnvFrom) > 0 || slices.ContainsFunc(from.Env, isUnreadable) {
		to.EnvFrom = []corev1.EnvFromSource{{}}
	}
	if ReadHeap(from) != (Heap{}) {
		to.Command, to.Args, to.Env = from.Command, from.Args, from.Env
		return
	}
	if word := cmp.Or(runtimeWord(from.Command...), runtimeWord(from.Args...)); word != "" {
		to.Command = []string{word}
	}
	for _, env := range from.Env {
		if isRuntimeVariable(env) || (env.ValueFrom != nil && env.ValueFrom.ResourceFieldRef != nil) {
			to.Env = append(to.Env, corev1.EnvVar{Name: env.Name, ValueFrom: env.ValueFrom})
		}
	}
}

// IsPause reports whether an image is Kubernetes' pause image, which does nothing. Pods run it to keep room on a node.
func IsPause(image string) bool {
	name := strings.TrimSuffix(strings.TrimSuffix(Program(image), "-amd64"), "-arm64")
	return name == "pause" || strings.HasSuffix(name, "-pause")
}
