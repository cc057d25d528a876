//go:build integration

package e2e

import (
	"bytes"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// link is a network between a replica and its database that can fall silent. Neither end sees a connection close, as
// when a machine loses power.
type link struct {
	url     string
	silent  chan struct{}
	silence func()
	trigger atomic.Pointer[string]
}

func newLink(t *testing.T, databaseURL string) *link {
	target, err := pgconn.ParseConfig(databaseURL)
	must(t, err)
	network, address := pgconn.NetworkAddress(target.Host, target.Port)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	l := &link{url: fmt.Sprintf("postgres://%s@%s/%s?sslmode=disable", target.User, listener.Addr(), target.Database), silent: make(chan struct{})}
	l.silence = sync.OnceFunc(func() { close(l.silent) })
	go func() {
		for {
			replica, err := listener.Accept()
			if err != nil {
				return
			}
			if database, err := net.Dial(network, address); err == nil {
				go l.carry(t, replica, database)
				go l.carry(t, database, replica)
			}
		}
	}()
	return l
}

// silenceAfter lets the link fall silent once it has carried this text.
func (l *link) silenceAfter(text string) { l.trigger.Store(&text) }

func (l *link) isSilent() bool { return closed(l.silent) }

func (l *link) carry(t *testing.T, from, to net.Conn) {
	defer to.Close()
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		if l.isSilent() {
			<-t.Context().Done()
			return
		}
		if text := l.trigger.Load(); text != nil && bytes.Contains(buffer[:n], []byte(*text)) {
			l.silence()
		}
		if _, writeErr := to.Write(buffer[:n]); err != nil || writeErr != nil {
			return
		}
	}
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
