package insight

import (
	"bytes"
	"math"
	"time"

	"github.com/genietrail/genietrail/internal/trace"
)

// breakdown counts each turn of a selection under its product, its workspace and each of its labels.
type breakdown struct {
	selection
	users      userNumbers
	products   map[string]*tally
	workspaces map[string]*tally
	labels     map[string]*labelled
	turns      int64 // counted so far
}

// labelled counts the turns that have one label.
type labelled struct {
	tally
	times              int64 // a turn may have a label more than once
	lastAt, lastFailed int64
	lastTurn           int64
}

func newBreakdown(sel selection) *breakdown {
	return &breakdown{
		selection: sel, users: newUserNumbers(), products: map[string]*tally{}, workspaces: map[string]*tally{}, labels: map[string]*labelled{},
	}
}

func (c *breakdown) add(b packed) {
	from, to := c.micros()
	product, workspace, lines := tallyOf(c.products, b.source), tallyOf(c.workspaces, b.workspaceID), []byte(b.labels)
	for t := range b.turns.turns() {
		var line []byte
		line, lines, _ = bytes.Cut(lines, []byte{'\n'})
		if t.at < from || t.at >= to {
			continue
		}
		user := c.users.of(t.user)
		c.turns++
		product.add(user, t.marks, t.latency)
		workspace.add(user, t.marks, t.latency)
		for len(line) > 0 {
			var label []byte
			label, line, _ = bytes.Cut(line, []byte{'\t'})
			c.addLabel(label, t, user)
		}
	}
}

func (c *breakdown) addLabel(label []byte, t turn, user int32) {
	l := c.labels[string(label)]
	if l == nil {
		l = &labelled{lastAt: never, lastFailed: never}
		c.labels[string(label)] = l
	}
	if l.times++; l.lastTurn == c.turns {
		return
	}
	if kind := trace.LabelKind(label[0]); kind != trace.ChannelLabel && kind != trace.TaskLabel {
		t.latency = -1 // it is not reported, so it need not be kept
	}
	l.add(user, t.marks, t.latency)
	l.lastTurn, l.lastAt = c.turns, max(l.lastAt, t.at)
	if t.marks&failed != 0 {
		l.lastFailed = max(l.lastFailed, t.at)
	}
}

const never = math.MinInt64

func timeAt(micros int64) *time.Time {
	if micros == never {
		return nil
	}
	return new(time.UnixMicro(micros).UTC())
}

// named returns the labels of one kind, by name.
func (c *breakdown) named(kind trace.LabelKind) map[string]*labelled {
	byName := map[string]*labelled{}
	for label, l := range c.labels {
		if trace.LabelKind(label[0]) == kind {
			byName[label[1:]] = l
		}
	}
	return byName
}
