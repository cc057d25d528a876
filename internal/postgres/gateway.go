package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
)

const (
	loopback         = "127.0.0.1"
	portFile         = "sql-port"
	greetingPatience = 10 * time.Second
	// gatewaySessions leaves most of the server's connections to the service, whoever knocks.
	gatewaySessions = 2 * loginSessions
)

// Gateway lets the SQL login reach the private server over loopback TCP, since BI tools cannot use its socket. The
// server's own TCP listener would have to be open from the start, and a port that is taken would keep it from starting.
//
// The socket trusts our own role, so the gateway reads each client's greeting, and passes on only the login's. The
// server then asks for the password.
type Gateway struct {
	socket, portPath string

	mu       sync.Mutex
	listener net.Listener
}

// Open starts listening, unless it does, and returns the port. That is the same as last time if it is free.
func (g *Gateway) Open(ctx context.Context) (int, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.listener == nil && (g.resume(ctx) != nil || g.listener == nil) {
		if err := g.listen(ctx, "0"); err != nil {
			return 0, err
		}
	}
	port := g.listener.Addr().(*net.TCPAddr).Port
	if err := os.WriteFile(g.portPath, fmt.Appendln(nil, port), 0o600); err != nil {
		return 0, fmt.Errorf("remember the SQL login's port: %w", err)
	}
	return port, nil
}

// Shut stops listening, at later starts too.
func (g *Gateway) Shut() error {
	if err := os.Remove(g.portPath); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("forget the SQL login's port: %w", err)
	}
	return g.stop()
}

func (g *Gateway) stop() (err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.listener != nil {
		err, g.listener = g.listener.Close(), nil
	}
	return err
}

// resume listens on the port of an earlier Open, if there was one.
func (g *Gateway) resume(ctx context.Context) error {
	saved, err := os.ReadFile(g.portPath)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	port, err := strconv.ParseUint(strings.TrimSpace(string(saved)), 10, 16)
	if err != nil {
		return fmt.Errorf("%s does not hold a port number", g.portPath)
	}
	return g.listen(ctx, fmt.Sprint(port))
}

func (g *Gateway) listen(ctx context.Context, port string) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(loopback, port))
	if err != nil {
		return fmt.Errorf("open the SQL login's port: %w", err)
	}
	g.listener = listener
	go g.accept(listener)
	return nil
}

func (g *Gateway) accept(listener net.Listener) {
	seats := make(chan struct{}, gatewaySessions)
	for {
		client, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil { // out of descriptors, which passes
			time.Sleep(time.Second)
			continue
		}
		select {
		case seats <- struct{}{}:
			go func() {
				defer func() { <-seats }()
				g.relay(client)
			}()
		default:
			client.Close()
		}
	}
}

// relay ends when either side hangs up. What goes wrong shows at the client.
func (g *Gateway) relay(client net.Conn) {
	defer client.Close()
	_ = client.SetDeadline(time.Now().Add(greetingPatience))
	greeting, err := admittedGreeting(client)
	if err != nil {
		return
	}
	_ = client.SetDeadline(time.Time{})
	server, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: g.socket})
	if err != nil {
		return
	}
	defer server.Close()
	if _, err := server.Write(greeting); err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, client)
		server.Close()
	}()
	_, _ = io.Copy(client, server)
}

// admittedGreeting returns the first message for the server. It is encoded afresh, so the server cannot read another
// user in it than we did.
func admittedGreeting(client net.Conn) ([]byte, error) {
	backend := pgproto3.NewBackend(client, client)
	for {
		message, err := backend.ReceiveStartupMessage()
		if err != nil {
			return nil, err
		}
		switch message := message.(type) {
		case *pgproto3.CancelRequest: // it holds the session's secret key
			return message.Encode(nil)
		case *pgproto3.StartupMessage:
			_, endsEarly := message.Parameters[""] // the server stops reading at an empty name
			if !endsEarly && strings.HasPrefix(message.Parameters["user"], loginPrefix) && message.Parameters["database"] == privateName {
				return message.Encode(nil)
			}
			const refusal = "this port admits only the login that genietrail sql-url gives, to the database " + privateName
			backend.Send(&pgproto3.ErrorResponse{Severity: "FATAL", Code: "28000", Message: refusal})
			return nil, errors.Join(errors.New(refusal), backend.Flush())
		default: // a request for encryption, which loopback does without
			if _, err := client.Write([]byte("N")); err != nil {
				return nil, err
			}
		}
	}
}
