package viewer

import (
	"sync"
	"time"
)

// memo remembers successful answers for a while.
type memo[K comparable, V any] struct {
	mutex   sync.Mutex
	answers map[K]answer[V]
}

type answer[V any] struct {
	value V
	at    time.Time
}

func (m *memo[K, V]) get(key K, life time.Duration, ask func() (V, error)) (V, error) {
	m.mutex.Lock()
	known, ok := m.answers[key]
	m.mutex.Unlock()
	if ok && time.Since(known.at) < life {
		return known.value, nil
	}
	asked := time.Now()
	value, err := ask()
	if err != nil {
		return value, err
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	const maxAnswers = 10000
	if m.answers == nil || len(m.answers) >= maxAnswers {
		m.answers = map[K]answer[V]{}
	}
	m.answers[key] = answer[V]{value, asked}
	return value, nil
}

func (m *memo[K, V]) forget() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.answers = nil
}
