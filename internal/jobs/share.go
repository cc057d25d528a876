package jobs

import (
	"sync"
	"time"
)

const (
	backgroundWorkers = 16
	// workerShare is how many of them one connection may occupy. More would be no faster, since they share one ceiling,
	// and would keep the other connections' runs waiting.
	workerShare = 4
	shareWait   = 2 * time.Second
)

// shares counts each connection's background steps in this process.
type shares struct {
	mu           sync.Mutex
	byConnection map[string]share
}

type share struct {
	steps   int
	crowded bool // a run has been turned away
}

// take reports whether the connection may have another worker. If not, the run should ask again after shareWait.
func (s *shares) take(connectionID string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	held := s.byConnection[connectionID]
	room := held.steps < workerShare
	if room {
		held.steps++
	} else {
		held.crowded = true
	}
	s.byConnection[connectionID] = held
	return room
}

// give returns a worker, and how long the run should stand back so that one that was turned away gets its turn.
func (s *shares) give(connectionID string) (wait time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	held := s.byConnection[connectionID]
	if held.crowded {
		wait = 2 * shareWait
	}
	held.steps--
	if s.byConnection[connectionID] = held; held.steps == 0 {
		delete(s.byConnection, connectionID)
	}
	return wait
}
