package kittest

import (
	_ "embed"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta/testrestmapper"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"trimtab.dev/trimtab/internal/cluster/scheme"
)

// Shop is a small cluster as the operator would describe it, with each kind of control and one workload in trouble.
//
//go:embed shop.yaml
var Shop string

// Safety adds to Shop a workload whose pods wait, one that is Guaranteed, and a namespace of stopped ones.
//
//go:embed safety.yaml
var Safety string

// Variants is a DaemonSet on two sizes of node.
//
//go:embed variants.yaml
var Variants string

// Cluster returns a fake client that holds the objects of some YAML documents.
func Cluster(t testing.TB, manifests ...string) client.WithWatch {
	t.Helper()
	kinds := scheme.New()
	decoder := serializer.NewCodecFactory(kinds, serializer.EnableStrict).UniversalDeserializer()
	builder := fake.NewClientBuilder().WithScheme(kinds).WithRESTMapper(testrestmapper.TestOnlyStaticRESTMapper(kinds))
	for document := range strings.SplitSeq(strings.Join(manifests, "\n---\n"), "\n---\n") {
		object, _, err := decoder.Decode([]byte(document), nil, nil)
		if err != nil {
			t.Fatalf("%v in:\n%s", err, document)
		}
		builder.WithRuntimeObjects(object)
	}
	return builder.Build()
}

// Transcript runs command lines in turn, each split at its spaces, and returns all that they printed.
func (c Command) Transcript(t testing.TB, lines ...string) string {
	t.Helper()
	results := make([]string, len(lines))
	for i, line := range lines {
		results[i] = c.Run(t, strings.Fields(line)...).String()
	}
	return strings.Join(results, "\n")
}
