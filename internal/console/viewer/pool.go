package viewer

import (
	"context"
	"crypto/sha256"
	"sync"
	"time"

	"k8s.io/client-go/rest"
)

const (
	// idleLife is how long a user's watches outlast their last request.
	idleLife = 5 * time.Minute
	// maxViewers bounds memory. A user who is dropped stays signed in, and pays for one new list.
	maxViewers = 32
)

// Pool keeps a Viewer for each active user. Nothing is shared between two of them.
type Pool struct {
	life    context.Context
	options Options

	mutex   sync.Mutex
	viewers map[[sha256.Size]byte]*pooled
}

type pooled struct {
	*Viewer
	used time.Time
}

// Options configures a Pool.
type Options struct {
	// Config reaches the API server.
	Config *rest.Config
	// Namespace is searched besides those that the user can list or has through a project.
	Namespace string
	// Recheck is how long an answer about a user's identity and rights is relied on.
	Recheck time.Duration
}

// NewPool returns a Pool whose watches end with ctx.
func NewPool(ctx context.Context, options Options) *Pool {
	p := &Pool{life: ctx, options: options, viewers: map[[sha256.Size]byte]*pooled{}}
	go func() {
		ticker := time.NewTicker(time.Minute)
		defer ticker.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case now := <-ticker.C:
				p.mutex.Lock()
				p.trim(now)
				p.mutex.Unlock()
			}
		}
	}()
	return p
}

// Own returns the Viewer with the configuration's own credentials.
func (p *Pool) Own(ctx context.Context) (*Viewer, error) {
	return p.get(ctx, [sha256.Size]byte{}, p.options.Config)
}

// ForToken returns the Viewer of a bearer token. It carries none of the configuration's credentials.
func (p *Pool) ForToken(ctx context.Context, token string) (*Viewer, error) {
	config := rest.AnonymousClientConfig(p.options.Config)
	config.BearerToken = token
	return p.get(ctx, sha256.Sum256([]byte(token)), config)
}

func (p *Pool) get(ctx context.Context, key [sha256.Size]byte, config *rest.Config) (*Viewer, error) {
	p.mutex.Lock()
	known := p.viewers[key]
	if known != nil {
		known.used = time.Now()
	}
	p.mutex.Unlock()
	if known != nil {
		return known.Viewer, known.authenticate(ctx)
	}

	// Only a token that the API server accepts takes a place in the pool.
	v, err := newViewer(p.life, config, p.options)
	if err != nil {
		return nil, err
	}
	if err := v.authenticate(ctx); err != nil {
		v.close()
		return nil, err
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if raced := p.viewers[key]; raced != nil {
		v.close()
		return raced.Viewer, nil
	}
	p.viewers[key] = &pooled{v, time.Now()}
	p.trim(time.Now())
	return v, nil
}

func (p *Pool) trim(now time.Time) {
	for len(p.viewers) > 0 {
		var oldest *pooled
		var oldestKey [sha256.Size]byte
		for key, v := range p.viewers {
			if oldest == nil || v.used.Before(oldest.used) {
				oldest, oldestKey = v, key
			}
		}
		if len(p.viewers) <= maxViewers && now.Sub(oldest.used) < idleLife {
			return
		}
		oldest.close()
		delete(p.viewers, oldestKey)
	}
}
