package servicetest

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

func endWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }

// PeakRSS returns the most memory that the running process has had resident, in bytes. The kernel's account of an ended
// child would not do: it starts from the size of the parent.
func (s *Service) PeakRSS() int64 {
	s.t.Helper()
	status, err := procAfter(s.PID(), "status", "VmHWM:")
	must(s.t, err)
	var kibibytes int64
	_, err = fmt.Sscan(status, &kibibytes)
	must(s.t, err)
	return kibibytes << 10
}

// CPUTime returns the time that the running process has spent on a processor, in user and system mode.
func (s *Service) CPUTime() time.Duration {
	s.t.Helper()
	used, err := cpuTime(s.PID())
	must(s.t, err)
	return used
}

// DatabaseCPUTime returns the processor time of all of a local PostgreSQL's processes, the ended ones too.
func DatabaseCPUTime(t testing.TB, pool *pgxpool.Pool) (total time.Duration) {
	t.Helper()
	var pids []int
	must(t, pool.QueryRow(t.Context(), `
		SELECT array_agg(pid) || split_part(pg_read_file('postmaster.pid'), E'\n', 1)::int FROM pg_stat_activity`).Scan(&pids))
	for _, pid := range pids {
		used, _ := cpuTime(pid) // one that has just ended is counted with its parent, which comes last
		total += used
	}
	return total
}

// cpuTime includes the process's ended children.
func cpuTime(pid int) (time.Duration, error) {
	stat, err := procAfter(pid, "stat", ") ")
	if err != nil {
		return 0, err
	}
	const tick = 10 * time.Millisecond // USER_HZ
	var user, system, childUser, childSystem int64
	_, err = fmt.Sscan(strings.Join(strings.Fields(stat)[11:], " "), &user, &system, &childUser, &childSystem)
	return time.Duration(user+system+childUser+childSystem) * tick, err
}

func procAfter(pid int, file, marker string) (string, error) {
	content, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	_, rest, _ := strings.Cut(string(content), marker)
	return rest, err
}
