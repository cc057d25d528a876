package sync

import (
	"context"
	"sync"

	"github.com/genietrail/genietrail/internal/trace"
)

const (
	memoryLimit = 24 << 20
	// reservation stands for a large result, or for a conversation's stored traces, until their size is known.
	reservation = 2 << 20
	// maxLoads also leaves most of the pool to commits, the pacer and the API.
	maxLoads = 4
)

// memory bounds the traces that a process holds between reading and committing, for all its runs together.
//
// A conversation is committed whole, so readers that are half done could all be waiting for one another's memory. One
// of them may therefore overdraw, and waits no more until it is committed.
type memory struct {
	limit int
	loads chan struct{}

	mu        sync.Mutex
	used      int
	overdrawn *claim
	freed     chan struct{} // closed when memory comes free; nil while nobody waits
}

// claim is one conversation's part of the memory.
type claim struct {
	memory          *memory
	bytes, reserved int
}

func newMemory(limit int) *memory { return &memory{limit: limit, loads: make(chan struct{}, maxLoads)} }

func (m *memory) claim() *claim { return &claim{memory: m} }

// awaitRoom waits until another conversation may be begun.
func (m *memory) awaitRoom(ctx context.Context) error {
	return m.await(ctx, func() bool { return m.used <= m.limit })
}

// isShort reports whether a reader has had to overdraw, so that what is ready should be committed at once.
func (m *memory) isShort() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.overdrawn != nil
}

// await calls try, under the lock, until it succeeds.
func (m *memory) await(ctx context.Context, try func() bool) error {
	for {
		m.mu.Lock()
		if try() {
			m.mu.Unlock()
			return nil
		}
		if m.freed == nil {
			m.freed = make(chan struct{})
		}
		freed := m.freed
		m.mu.Unlock()
		select {
		case <-freed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// reserve waits until there is room for something of unknown size. Half of the memory is kept for the conversations
// that already have some, so that they finish.
func (c *claim) reserve(ctx context.Context) error {
	m := c.memory
	return m.await(ctx, func() bool {
		limit := m.limit
		if c.bytes == 0 {
			limit /= 2
		}
		if m.used-c.reserved+reservation > limit {
			if m.overdrawn != nil && m.overdrawn != c {
				return false
			}
			m.overdrawn = c
		}
		m.used, c.reserved = m.used-c.reserved+reservation, reservation
		return true
	})
}

// add notes that the conversation holds so much more, in place of any reservation.
func (c *claim) add(bytes int) { c.settle(c.bytes + bytes) }

// settle notes that the conversation holds so much in all.
func (c *claim) settle(bytes int) {
	m := c.memory
	m.mu.Lock()
	defer m.mu.Unlock()
	change := bytes - c.bytes - c.reserved
	m.used, c.bytes, c.reserved = m.used+change, bytes, 0
	repaid := m.overdrawn == c && bytes == 0
	if repaid {
		m.overdrawn = nil
	}
	if (change < 0 || repaid) && m.freed != nil {
		close(m.freed)
		m.freed = nil
	}
}

func (c *claim) release() { c.settle(0) }

// loadStored reads a conversation's stored traces once there is memory for them.
func (p *pass) loadStored(ctx context.Context, c conversation, claim *claim) ([]trace.Trace, error) {
	select {
	case p.memory.loads <- struct{}{}:
		defer func() { <-p.memory.loads }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if err := claim.reserve(ctx); err != nil {
		return nil, err
	}
	stored, err := p.Traces.InConversation(ctx, p.conn.WorkspaceID, p.spaces[c.spaceKey].ID, c.id)
	claim.add(sizeOf(stored))
	return stored, err
}

func sizeOf(traces []trace.Trace) (size int) {
	for i := range traces {
		size += traces[i].Size()
	}
	return size
}
