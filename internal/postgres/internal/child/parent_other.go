//go:build !linux

package child

import "syscall"

// Only Linux can signal a child when its parent dies. Elsewhere the next start stops the orphan.
func endWithParent(*syscall.SysProcAttr) {}
