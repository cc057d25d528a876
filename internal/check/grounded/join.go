package grounded

import (
	"slices"

	"github.com/genietrail/genietrail/internal/trace"
)

// joinedTables returns each result beside the one before it, where both have one row for each label in their first column.
func (c *checker) joinedTables() []*table {
	if c.joined == nil {
		c.joined = []*table{}
		for i := 1; i < len(c.tables); i++ {
			if t := join(c.tables[i-1], c.tables[i]); t != nil {
				t.findMentions(c.prose)
				t.findHints(c.prose)
				c.joined = append(c.joined, t)
			}
		}
	}
	return c.joined
}

func join(left, right *table) *table {
	if len(left.Columns) == 0 || len(right.Columns) < 2 {
		return nil
	}
	byLabel := make(map[string][]*string, len(right.Rows))
	for row, cells := range right.Rows {
		byLabel[right.cell(row, 0)] = cells
	}
	both := &trace.Output{Columns: slices.Concat(left.Columns, right.Columns[1:])}
	for row, cells := range left.Rows {
		if more := byLabel[left.cell(row, 0)]; len(more) > 0 && len(cells) == len(left.Columns) {
			both.Rows = append(both.Rows, slices.Concat(cells, more[1:]))
		}
	}
	if len(both.Rows) < 2 || len(byLabel) < len(right.Rows) {
		return nil
	}
	return newTable(both, joinedResults)
}
