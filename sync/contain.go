package sync

import (
	"errors"
	"fmt"
	"path"
	"runtime"
	"strings"
)

var errBrokeDown = errors.New("genietrail broke down on its content, which is a fault to report")

// contain, when deferred, turns a panic into errBrokeDown. Otherwise one odd conversation would end the process at
// every start. The error names the place and not the panic's value, which may quote a turn.
func contain(err *error) {
	if recover() != nil {
		*err = fmt.Errorf("%w: %s", errBrokeDown, panicSite())
	}
}

func panicSite() string {
	const toPanic = 3 // runtime.Callers, this function and contain
	callers := make([]uintptr, 16)
	frames := runtime.CallersFrames(callers[:runtime.Callers(toPanic, callers)])
	for {
		if frame, more := frames.Next(); !more || !strings.HasPrefix(frame.Function, "runtime.") {
			return fmt.Sprintf("%s:%d", path.Base(frame.File), frame.Line)
		}
	}
}
