package connector

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"weak"
)

const (
	maxReplyBytes = 32 << 20
	maxErrorBytes = 16 << 10
)

var errTooLarge = errors.New("over 32 MiB")

// bodyReader bounds the memory in replies, however many callers there are. A body moves to a larger class of buffer as
// it outgrows one, and the larger classes have few buffers. Bodies only move up, so the waits cannot deadlock.
type bodyReader [4]*bufferClass

type bufferClass struct {
	size  int
	slots chan struct{}

	// Unlike a sync.Pool, which keeps a spare for each processor, this never holds more buffers than there are slots.
	mu   sync.Mutex
	idle []weak.Pointer[[]byte]
}

func newBodyReader() *bodyReader {
	return &bodyReader{newBufferClass(32<<10, maxCallers), newBufferClass(1<<20, 4), newBufferClass(4<<20, 2), newBufferClass(maxReplyBytes, 1)}
}

func newBufferClass(size, count int) *bufferClass {
	return &bufferClass{size: size, slots: make(chan struct{}, count)}
}

func (c *bufferClass) acquire(ctx context.Context) (buffer []byte, release func(), err error) {
	select {
	case c.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
	taken := c.take()
	return *taken, func() {
		c.mu.Lock()
		c.idle = append(c.idle, weak.Make(taken))
		c.mu.Unlock()
		<-c.slots
	}, nil
}

func (c *bufferClass) take() *[]byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.idle) > 0 {
		last := len(c.idle) - 1
		buffer := c.idle[last].Value()
		if c.idle = c.idle[:last]; buffer != nil {
			return buffer
		}
	}
	return new(make([]byte, c.size+1)) // the spare byte shows that a body goes on
}

// admitter is asked once, before a body outgrows the smallest class. It may be nil.
type admitter func(context.Context) error

// read returns the whole body, which is valid until release. Call release after an error too. pauseTimeout is called
// around each wait for a buffer, which is no fault of the server's.
func (r *bodyReader) read(ctx context.Context, resp *http.Response, admit admitter, pauseTimeout func() (resume func())) (body []byte, release func(), err error) {
	release = func() {}
	for i, class := range r {
		if i == 1 && admit != nil {
			// The wait may be for other calls to finish, so it must hold no buffer that they need.
			body = bytes.Clone(body)
			release()
			release = func() {}
			resume := pauseTimeout()
			err := admit(ctx)
			if resume(); err != nil {
				return nil, release, err
			}
		}
		if resp.ContentLength > int64(class.size) {
			continue
		}
		resume := pauseTimeout()
		buffer, releaseLarger, err := class.acquire(ctx)
		resume()
		if err != nil {
			return nil, release, err
		}
		filled := copy(buffer, body)
		release()
		release = releaseLarger
		for filled < len(buffer) && err == nil {
			var n int
			n, err = resp.Body.Read(buffer[filled:])
			filled += n
		}
		body = buffer[:filled]
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			return nil, release, err
		case filled <= class.size:
			return body, release, nil
		}
	}
	return nil, release, errTooLarge
}
