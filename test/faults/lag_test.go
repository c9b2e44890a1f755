package faults

import (
	"bytes"
	"net/http"
	"time"
)

// serveLate passes a watch on, and delivers all that it brings later by lag, in order.
func serveLate(w http.ResponseWriter, r *http.Request, pass http.Handler, lag time.Duration) {
	late := &lateWriter{ResponseWriter: w, lag: lag, queue: make(chan lateChunk, 1<<14)}
	delivered := make(chan struct{})
	go func() {
		defer close(delivered)
		for chunk := range late.queue {
			select {
			case <-time.After(time.Until(chunk.due)):
				_, _ = w.Write(chunk.data) // The operator may have been killed.
				_ = http.NewResponseController(w).Flush()
			case <-r.Context().Done():
			}
		}
	}()
	// The proxy ends a broken stream with a panic.
	defer func() {
		close(late.queue)
		<-delivered
	}()
	pass.ServeHTTP(late, r)
}

type lateWriter struct {
	http.ResponseWriter
	lag   time.Duration
	queue chan lateChunk
}

type lateChunk struct {
	due  time.Time
	data []byte
}

// WriteHeader is not late, so that a watch with no events still begins.
func (w *lateWriter) WriteHeader(code int) {
	w.ResponseWriter.WriteHeader(code)
	_ = http.NewResponseController(w.ResponseWriter).Flush()
}

func (w *lateWriter) Write(data []byte) (int, error) {
	w.queue <- lateChunk{time.Now().Add(w.lag), bytes.Clone(data)}
	return len(data), nil
}
