package cache

import (
	"crypto/sha256"
	"maps"
	"slices"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// internLimit bounds each table, so that churn cannot grow it. A full table starts again.
const internLimit = 1 << 13

// interner lets cached objects share equal maps and slices: the pods of a workload differ in little but their names.
type interner struct {
	stringMaps      table[map[string]string]
	resourceLists   table[corev1.ResourceList]
	containerLists  table[[]corev1.Container]
	tolerationLists table[[]corev1.Toleration]
	ownerLists      table[[]metav1.OwnerReference]
	rolloutStates   table[[]appsv1.DeploymentCondition]
	volumes         table[[]corev1.Volume]
	affinities      table[*corev1.Affinity]
	spreads         table[[]corev1.TopologySpreadConstraint]
	requirements    table[*corev1.ResourceRequirements]
	specs           table[*corev1.PodSpec]
	statuses        table[*corev1.PodStatus]
	quantities      table[*resource.Quantity]
	words           table[string]
}

func newInterner() *interner { return &interner{} }

// digest is half of a SHA-256, since the tables would otherwise be mostly keys.
type digest [16]byte

type table[T any] struct {
	mutex  sync.Mutex
	values map[digest]T
}

// share returns the value first seen with this content.
func (t *table[T]) share(content []byte, value T) T {
	return t.shareMade(content, func() T { return value })
}

// shareMade is share for a value that is worth making only if it is the first.
func (t *table[T]) shareMade(content []byte, makeValue func() T) T {
	sum := sha256.Sum256(content)
	key := digest(sum[:])
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if first, ok := t.values[key]; ok {
		return first
	}
	if t.values == nil || len(t.values) >= internLimit {
		t.values = map[digest]T{}
	}
	t.values[key] = makeValue()
	return t.values[key]
}

func shareMap[M ~map[K]V, K ~string, V any](i *interner, t *table[M], m M, text func(V) string) M {
	if len(m) == 0 {
		return nil
	}
	var content []byte
	for _, key := range slices.Sorted(maps.Keys(m)) {
		content = append(append(append(append(content, key...), 0), text(m[key])...), 0)
	}
	return t.shareMade(content, func() M {
		kept := make(M, len(m))
		for key, value := range m {
			if word, ok := any(&value).(*string); ok {
				shareWord(i, word)
			}
			shareWord(i, &key)
			kept[key] = value
		}
		return kept
	})
}

func shareSlice[T any, P interface {
	*T
	Marshal() ([]byte, error)
}](t *table[[]T], items []T) []T {
	if len(items) == 0 {
		return nil
	}
	var content []byte
	for i := range items {
		encoded, err := P(&items[i]).Marshal()
		if err != nil {
			return items
		}
		content = append(append(content, encoded...), 0)
	}
	return t.share(content, slices.Clip(items))
}

func (i *interner) strings(m map[string]string) map[string]string {
	return shareMap(i, &i.stringMaps, m, func(s string) string { return s })
}

func (i *interner) resources(list corev1.ResourceList) corev1.ResourceList {
	return shareMap(i, &i.resourceLists, list, func(q resource.Quantity) string { return q.String() })
}

func (i *interner) containers(list []corev1.Container) []corev1.Container {
	return shareSlice(&i.containerLists, list)
}

func (i *interner) tolerations(list []corev1.Toleration) []corev1.Toleration {
	return shareSlice(&i.tolerationLists, list)
}

func (i *interner) owners(list []metav1.OwnerReference) []metav1.OwnerReference {
	return shareSlice(&i.ownerLists, list)
}

func shareMessage[T any, P interface {
	*T
	Marshal() ([]byte, error)
}](t *table[P], message P) P {
	if message == nil {
		return nil
	}
	content, err := message.Marshal()
	if err != nil {
		return message
	}
	return t.share(content, message)
}

func (i *interner) amounts(fields ...**resource.Quantity) {
	for _, field := range fields {
		if *field != nil {
			*field = i.quantities.share([]byte((*field).String()), *field)
		}
	}
}

// shareWord is for strings that many objects repeat, such as a node's name or a reason.
func shareWord[S ~string](i *interner, fields ...*S) {
	for _, field := range fields {
		if *field != "" {
			*field = S(i.words.share([]byte(*field), string(*field)))
		}
	}
}
