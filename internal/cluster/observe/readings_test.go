package observe

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"trimtab.dev/trimtab/internal/engine/size"
)

var readAt = time.Unix(1_800_000_000, 0)

// answersOf encodes one list with Kubernetes' own code, in protobuf and in JSON.
func answersOf(t testing.TB) (inProtobuf, inJSON []byte) {
	using := func(name, cpu, memory string) metricsv1beta1.ContainerMetrics {
		usage := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu), "example.test/other": resource.MustParse("1")}
		if memory != "" {
			usage[corev1.ResourceMemory] = resource.MustParse(memory)
		}
		return metricsv1beta1.ContainerMetrics{Name: name, Usage: usage}
	}
	pod := func(namespace, name string, at time.Time, containers ...metricsv1beta1.ContainerMetrics) metricsv1beta1.PodMetrics {
		meta := metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{"app": "other"}}
		return metricsv1beta1.PodMetrics{ObjectMeta: meta, Timestamp: metav1.NewTime(at), Window: metav1.Duration{Duration: time.Minute}, Containers: containers}
	}
	list := &metricsv1beta1.PodMetricsList{Items: []metricsv1beta1.PodMetrics{
		pod("shop", "api", readAt, using("app", "250000000n", "2048Ki"), using("half", "1", ""), using("proxy", "0", "1G")),
		pod("shop", "new", time.Time{}),
		pod("blog", "api", readAt, using("app", "2", "1Mi")),
	}}
	var encoded bytes.Buffer
	if err := protobuf.NewSerializer(nil, nil).Encode(list, &encoded); err != nil {
		t.Fatal(err)
	}
	inJSON, err := json.Marshal(list)
	if err != nil {
		t.Fatal(err)
	}
	return encoded.Bytes(), inJSON
}

func TestReadingsAreTheSameInEitherEncodingAndAfterAnyEarlierAnswer(t *testing.T) {
	want := map[string]map[string]podReading{
		"shop": {
			"api": {"api", readAt, []containerReading{{"app", size.Usage{250, 2 << 20}}, {"proxy", size.Usage{0, 1e9}}}},
			"new": {name: "new", containers: []containerReading{}},
		},
		"blog": {"api": {"api", readAt, []containerReading{{"app", size.Usage{2000, 1 << 20}}}}},
	}
	renamed := &readings{pods: map[string]podReading{"api": {name: "api", containers: []containerReading{{name: "old"}, {name: "app"}}}}}
	inProtobuf, inJSON := answersOf(t)
	for _, answer := range [][]byte{inProtobuf, inJSON} {
		for _, previous := range []*readings{{}, renamed} {
			read, got := map[string]*readings{}, map[string]map[string]podReading{}
			if err := parseReadings(answer, read, previous); err != nil {
				t.Fatal(err)
			}
			for namespace, own := range read {
				got[namespace] = own.pods
			}
			if diff := cmp.Diff(want, got, cmp.AllowUnexported(podReading{}, containerReading{})); diff != "" {
				t.Error(diff)
			}
		}
	}
}

func TestADamagedAnswerIsAnError(t *testing.T) {
	inProtobuf, inJSON := answersOf(t)
	for name, answer := range map[string][]byte{
		"empty": nil, "cut protobuf": inProtobuf[:len(inProtobuf)/2], "cut JSON": inJSON[:len(inJSON)/2], "a proxy's page": []byte("<html>"),
		"no quantity": bytes.Replace(inProtobuf, []byte("2Mi"), []byte("two"), 1),
	} {
		if parseReadings(answer, map[string]*readings{}, &readings{}) == nil {
			t.Errorf("%s is taken for readings", name)
		}
	}
}

func FuzzParseReadings(f *testing.F) {
	inProtobuf, inJSON := answersOf(f)
	f.Add(inProtobuf)
	f.Add(inJSON)
	f.Fuzz(func(t *testing.T, answer []byte) {
		read := map[string]*readings{}
		if parseReadings(answer, read, &readings{}) != nil || !bytes.HasPrefix(answer, protobufMagic) {
			return
		}
		for _, own := range read {
			for name, pod := range own.pods {
				if pod.name != name || !strings.Contains(string(answer), name) {
					t.Errorf("the pod %q is under %q", pod.name, name)
				}
			}
		}
	})
}
