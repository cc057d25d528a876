package main

import (
	"cmp"
	"fmt"
	"runtime/debug"
)

// release is set by the linker in make dist.
var release string

type versionCommand struct{}

func (versionCommand) Help() string {
	return `Examples:

  genietrail version`
}

func (versionCommand) Run() error {
	_, err := fmt.Println(version())
	return err
}

// version is the release, or else the module's version as go install or go build recorded it.
func version() string {
	var recorded string
	if info, ok := debug.ReadBuildInfo(); ok {
		recorded = info.Main.Version
	}
	return cmp.Or(release, recorded, "(devel)")
}
