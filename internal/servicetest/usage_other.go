//go:build !linux

package servicetest

import "syscall"

func endWithParent() *syscall.SysProcAttr { return nil }
