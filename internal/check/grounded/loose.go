package grounded

import "slices"

// findLooseMentions adds, once, the strange words that resemble a word of just one label, such as "denial" for "Denied".
func (c *checker) findLooseMentions() {
	if c.loosened {
		return
	}
	c.loosened = true
	for _, t := range c.tables {
		t.findMentions(c.prose)
		for k := range t.columns {
			if t.columns[k].values == nil {
				c.findLooseLabels(t, k)
			}
		}
		slices.SortStableFunc(t.mentions, func(a, b mention) int { return a.first - b.first })
	}
	for i := range c.sentences {
		c.sentences[i].counted, c.sentences[i].strange = false, 0
	}
}

func (c *checker) findLooseLabels(t *table, col int) {
	labelled := map[uint32]*rowSet{} // nil if several labels share the stem
	for _, rows := range groupBy(t.allRows().rows, func(row int) string { return t.cell(row, col) }) {
		set, cell := &rowSet{rows: rows}, t.cell(rows[0], col)
		for part, ok := nextToken(cell, 0); ok && len(cell) <= longestLabel; part, ok = nextToken(cell, part.end) {
			if _, shared := labelled[part.stem]; shared {
				labelled[part.stem] = nil
			} else if !part.numeral && part.end-part.start >= stemLength {
				labelled[part.stem] = set
			}
		}
	}
	for i := 0; i < len(c.tokens) && len(labelled) > 0 && len(t.mentions) < mostMentions && !c.spent(); i++ {
		set := labelled[c.tokens[i].stem]
		if c.work++; set == nil || c.tokens[i].word != unknownWord {
			continue
		}
		if c.work += len(t.mentions) + len(t.columns); !t.knows(c.prose, i) {
			t.mentions = append(t.mentions, mention{first: i, end: i + 1, dimension: dimension{col, label}, set: set})
		}
	}
}
