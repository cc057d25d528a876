// Package child runs server programs that refuse to run as root, and that must not outlive us.
package child

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	linesKept = 8
	// drainTime is how long we read on after a program's exit, since its own children may hold its output open.
	drainTime = time.Second
)

// Process is a running program.
type Process struct {
	cmd  *exec.Cmd
	done chan struct{}
	err  error // set before done is closed
}

// Start starts cmd and waits for it to write a line that contains ready. Every line it writes goes to log.
func Start(ctx context.Context, cmd *exec.Cmd, ready string, log func(line string)) (*Process, error) {
	isReady := make(chan struct{})
	markReady := sync.OnceFunc(func() { close(isReady) })
	p := launch(cmd, func(line string) {
		log(line)
		if strings.Contains(line, ready) {
			markReady()
		}
	})
	select {
	case <-isReady:
		return p, nil
	case <-p.done:
		return nil, errors.Join(errors.New("it ended before it was ready"), p.err)
	case <-ctx.Done():
		_ = p.Stop(0, syscall.SIGQUIT)
		return nil, ctx.Err()
	}
}

// Run runs cmd to its end.
func Run(ctx context.Context, cmd *exec.Cmd) error {
	p := launch(cmd, func(string) {})
	select {
	case <-p.done:
		return p.err
	case <-ctx.Done():
		_ = p.Stop(0, syscall.SIGQUIT)
		return ctx.Err()
	}
}

// launch returns once cmd has started or failed to.
func launch(cmd *exec.Cmd, log func(line string)) *Process {
	p := &Process{cmd: cmd, done: make(chan struct{})}
	started := make(chan struct{})
	go func() {
		// Linux sends the parent-death signal when the thread that forked ends, so keep that thread until the exit.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.done)
		output, input := io.Pipe()
		cmd.Stdout, cmd.Stderr, cmd.WaitDelay = input, input, drainTime
		p.err = cmd.Start()
		close(started)
		if p.err != nil {
			return
		}
		tail := make(chan []string)
		go func() { tail <- readLines(output, log) }()
		err := cmd.Wait()
		input.Close()
		if last := <-tail; err != nil {
			p.err = fmt.Errorf("%w; its last lines:\n%s", err, strings.Join(last, "\n"))
		}
	}()
	<-started
	return p
}

// readLines logs each line of output, and returns the last few.
func readLines(output io.Reader, log func(line string)) []string {
	var last []string
	reader := bufio.NewReader(output)
	for {
		line, err := reader.ReadString('\n')
		if line = strings.TrimSpace(line); line != "" {
			log(line)
			last = append(last[max(0, len(last)+1-linesKept):], line)
		}
		if err != nil {
			return last
		}
	}
}

// Done is closed when the program has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Stop interrupts the program, sends it force if it is still there after patience, and returns how it ended.
func (p *Process) Stop(patience time.Duration, force os.Signal) error {
	if process := p.cmd.Process; process != nil {
		// Signal fails only for a process that has ended.
		_ = process.Signal(os.Interrupt)
		defer time.AfterFunc(patience, func() { _ = process.Signal(force) }).Stop()
	}
	<-p.done
	return p.err
}
