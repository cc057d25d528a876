// Package choice scores the options of a decision by adding up weights, and fits those weights to examples.
//
// A part of a decision has features. A feature has a weight for each slot, which is a role that the part can play in an option.
// An option's probability is proportional to the exponential of its score.
package choice

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Feature is a fact about a part, in up to three terms. None holds a tab or a line end.
type Feature [3]string

// Slot is a role, in up to two terms. Neither holds a slash, an equals sign, a tab or a line end.
type Slot [2]string

// Model holds the weights. Those that it lacks are zero.
type Model struct {
	slots   map[Slot]int32
	weights map[Feature]row
}

// row holds a feature's weights, in the order of their slots.
type row []weight

type weight struct {
	slot  int32
	value float32
}

// seek returns where a slot's weight is, or belongs.
func (r row) seek(slot int32) int {
	low, high := 0, len(r)
	for low < high {
		if middle := (low + high) / 2; r[middle].slot < slot {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

func (r row) in(slot int32) float32 {
	if i := r.seek(slot); i < len(r) && r[i].slot == slot {
		return r[i].value
	}
	return 0
}

// Parse reads lines of a feature's three terms and any number of slot=weight, with tabs between them.
func Parse(text string) (*Model, error) {
	m := &Model{}
	for line := range strings.Lines(text) {
		fields := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		if len(fields) < 4 {
			return nil, fmt.Errorf("want a feature and a weight in %q", line)
		}
		for _, field := range fields[3:] {
			slot, number, _ := strings.Cut(field, "=")
			value, err := strconv.ParseFloat(number, 32)
			if err != nil {
				return nil, fmt.Errorf("reading a weight of %q: %w", fields[:3], err)
			}
			name, role, _ := strings.Cut(slot, "/")
			if value == 0 || strings.Contains(role, "/") {
				return nil, fmt.Errorf("want a slot of two terms at most, and a weight other than zero, in %q", field)
			}
			m.set(Feature(fields), Slot{name, role}, float32(value))
		}
	}
	return m, nil
}

func (m *Model) set(f Feature, slot Slot, value float32) {
	if m.slots == nil {
		m.slots, m.weights = map[Slot]int32{}, map[Feature]row{}
	}
	i, known := m.slots[slot]
	if !known {
		i = int32(len(m.slots))
		m.slots[slot] = i
	}
	m.weights[f] = slices.Insert(m.weights[f], m.weights[f].seek(i), weight{i, value})
}

// Format writes what Parse reads, in a stable order.
func (m *Model) Format() []byte {
	var b bytes.Buffer
	slots := slices.SortedFunc(maps.Keys(m.slots), func(a, b Slot) int { return slices.Compare(a[:], b[:]) })
	for _, f := range slices.SortedFunc(maps.Keys(m.weights), func(a, b Feature) int { return slices.Compare(a[:], b[:]) }) {
		b.WriteString(strings.Join(f[:], "\t"))
		for _, slot := range slots {
			if value := m.weights[f].in(m.slots[slot]); value != 0 {
				fmt.Fprintf(&b, "\t%s=%g", strings.TrimSuffix(slot[0]+"/"+slot[1], "/"), value)
			}
		}
		b.WriteByte('\n')
	}
	return b.Bytes()
}
