package servicetest

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"
)

func endWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }

// PeakRSS returns the most memory that the running process has had resident, in bytes. The kernel's account of an ended
// child would not do: it starts from the size of the parent.
func (s *Service) PeakRSS() int64 {
	s.t.Helper()
	var kibibytes int64
	_, err := fmt.Sscan(s.procAfter("status", "VmHWM:"), &kibibytes)
	must(s.t, err)
	return kibibytes << 10
}

// CPUTime returns the time that the running process has spent on a processor, in user and system mode.
func (s *Service) CPUTime() time.Duration {
	s.t.Helper()
	const tick = 10 * time.Millisecond // USER_HZ
	var user, system time.Duration
	fields := strings.Fields(s.procAfter("stat", ") "))
	_, err := fmt.Sscan(fields[11]+" "+fields[12], &user, &system)
	must(s.t, err)
	return (user + system) * tick
}

func (s *Service) procAfter(file, marker string) string {
	s.t.Helper()
	content, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", s.PID(), file))
	must(s.t, err)
	_, rest, _ := strings.Cut(string(content), marker)
	return rest
}
