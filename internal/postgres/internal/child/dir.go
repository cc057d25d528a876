package child

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"runtime"
	"strconv"
	"syscall"
)

// Dir is an open directory that programs work in. When we are root they run as its owner, and otherwise as we do.
type Dir struct {
	*os.File
	owner *syscall.Credential // nil unless we are root
}

// OpenDir opens path, creating it with mode 0700 if need be. One that root owns is first given to an unprivileged
// account, with all that it holds.
func OpenDir(path string) (*Dir, error) {
	if os.Geteuid() == 0 && runtime.GOOS != "linux" {
		return nil, errors.New("PostgreSQL does not run as root: start genietrail as an ordinary user")
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	dir := &Dir{}
	switch stat := info.Sys().(*syscall.Stat_t); {
	case os.Geteuid() != 0:
		if int(stat.Uid) != os.Geteuid() {
			return nil, fmt.Errorf("%s belongs to the user with id %d: run as that user, or choose another directory", path, stat.Uid)
		}
	case stat.Uid != 0:
		dir.owner = &syscall.Credential{Uid: stat.Uid, Gid: stat.Gid}
	default:
		if dir.owner, err = unprivilegedAccount(); err != nil {
			return nil, err
		}
		if err := dir.giveTree(path); err != nil {
			return nil, fmt.Errorf("give %s to an unprivileged account: %w", path, err)
		}
	}
	if dir.File, err = os.Open(path); err != nil {
		return nil, err
	}
	return dir, nil
}

func unprivilegedAccount() (*syscall.Credential, error) {
	for _, name := range []string{"postgres", "nobody"} {
		account, err := user.Lookup(name)
		if err != nil {
			continue
		}
		uid, uidErr := strconv.ParseUint(account.Uid, 10, 32)
		gid, gidErr := strconv.ParseUint(account.Gid, 10, 32)
		return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, errors.Join(uidErr, gidErr)
	}
	return nil, errors.New("PostgreSQL does not run as root, and there is no postgres or nobody account: start genietrail as an ordinary user")
}

// giveTree changes path itself last, so that the next call finishes an interrupted one.
func (d *Dir) giveTree(path string) error {
	root, err := os.OpenRoot(path)
	if err != nil {
		return err
	}
	defer root.Close()
	uid, gid := int(d.owner.Uid), int(d.owner.Gid)
	err = fs.WalkDir(root.FS(), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		return root.Lchown(name, uid, gid)
	})
	if err != nil {
		return err
	}
	return root.Lchown(".", uid, gid)
}

// MakePrivate makes another directory that only the programs' account may enter, or checks the one that is there.
// It is safe in a place such as /tmp, where someone else may have taken the name.
func (d *Dir) MakePrivate(path string) error {
	uid := os.Geteuid()
	if d.owner != nil {
		uid = int(d.owner.Uid)
	}
	err := os.Mkdir(path, 0o700)
	if err == nil {
		return os.Lchown(path, uid, -1)
	}
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	if !info.IsDir() || info.Mode().Perm() != 0o700 || int(info.Sys().(*syscall.Stat_t).Uid) != uid {
		return fmt.Errorf("%s is not a private directory of ours: remove it", path)
	}
	return nil
}

// Inside returns the path by which programs reach the directory. Under another account that is the descriptor they
// inherit, so root's own directories above this one can stay closed to them.
func (d *Dir) Inside() string {
	if d.owner != nil {
		return "/proc/self/fd/3"
	}
	return d.Name()
}

// Command prepares a program. It inherits the open directory and any lock on it, but not our environment, which
// holds secrets, nor our process group, so that Ctrl-C leaves the order of stopping to us.
func (d *Dir) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...) //nolint:noctx // Stop ends it, and a context only bounds its start.
	cmd.Dir = "/"
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C", "TZ=UTC"}
	cmd.ExtraFiles = []*os.File{d.File}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: d.owner}
	endWithParent(cmd.SysProcAttr)
	return cmd
}
