package console

import (
	"crypto/rand"
	"crypto/sha256"
	"sync"
	"time"
)

const (
	sessionLife = 12 * time.Hour
	linkLife    = time.Hour
	maxTickets  = 4096
)

// tickets maps random secrets to values until they expire. It holds the one-time
// links, and the sessions, so that a user's token never travels in a cookie.
type tickets struct {
	life time.Duration

	mutex sync.Mutex
	// issued is keyed by hash, so the time that a look-up takes tells nothing about a secret.
	issued map[[sha256.Size]byte]ticket
}

type ticket struct {
	value   string
	expires time.Time
}

func newTickets(life time.Duration) *tickets {
	return &tickets{life: life, issued: map[[sha256.Size]byte]ticket{}}
}

// issue returns a new secret. At the limit, the oldest ticket makes room.
func (t *tickets) issue(value string, now time.Time) string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	var oldest [sha256.Size]byte
	earliest := now.Add(2 * t.life)
	for key, issued := range t.issued {
		if !now.Before(issued.expires) {
			delete(t.issued, key)
		} else if issued.expires.Before(earliest) {
			oldest, earliest = key, issued.expires
		}
	}
	if len(t.issued) >= maxTickets {
		delete(t.issued, oldest)
	}
	secret := rand.Text()
	t.issued[sha256.Sum256([]byte(secret))] = ticket{value, now.Add(t.life)}
	return secret
}

func (t *tickets) look(secret string, now time.Time) (string, bool) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	issued := t.issued[sha256.Sum256([]byte(secret))]
	return issued.value, now.Before(issued.expires)
}

// redeem reports whether the secret was valid, and ends it.
func (t *tickets) redeem(secret string, now time.Time) bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	key := sha256.Sum256([]byte(secret))
	issued := t.issued[key]
	delete(t.issued, key)
	return now.Before(issued.expires)
}
