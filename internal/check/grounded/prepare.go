package grounded

import "slices"

// prepare reads how the prose bears on the results, and returns the figures that are no part of a name.
func (c *checker) prepare(claims []*figure) []*figure {
	for _, t := range c.tables {
		t.findMentions(c.prose)
	}
	c.readRowScale()
	c.classifyWords()
	claims = slices.DeleteFunc(slices.Clone(claims), func(f *figure) bool {
		f.noClaim = f.unit == plain && !f.money && (c.inLabel(f) || !c.spent() && c.inColumnName(f))
		return f.noClaim
	})
	for _, f := range claims {
		c.tokens[f.token].amount = f.side == 0 || !f.isRound(2)
		if c.tokens[f.token].named && f.unit == plain && !f.money && f.scale == 1 { // store 1204
			f.source, f.sure = source{support: InRows, exact: f.value()}, true
		} else if c.isRowCount(f) {
			f.source, f.sure = source{support: Count, exact: f.value()}, true
		}
	}
	c.claims = len(claims)
	return claims
}

// inLabel reports whether the figure is part of a name, such as "27 inch Monitor" and "level 120".
func (c *checker) inLabel(f *figure) bool {
	before := c.near(f.token, -1)
	return c.tokens[f.token].named && (c.near(f.token, 1).named || before.named || before.namesRow)
}

// inColumnName knows the 1 in "scope 1", of a column named scope1_t, and the 52 in "over 52 weeks", of over_52_weeks.
func (c *checker) inColumnName(f *figure) bool {
	before, numeral, after := c.near(f.token, -1).text, c.tokens[f.token].text, c.near(f.token, 1).text
	return slices.ContainsFunc(c.tables, func(t *table) bool {
		c.work += 4 * len(t.columns)
		return slices.ContainsFunc(t.columns, func(col column) bool {
			has := func(word string) bool { return slices.Contains(col.words, word) }
			return has(before+numeral) || has(numeral) && (has(before) || has(after))
		})
	})
}

// isRowCount knows the number of rows of a result that is empty, or that we hold only in part.
func (c *checker) isRowCount(f *figure) bool {
	return f.couldCount() && slices.ContainsFunc(c.tables, func(t *table) bool {
		return t.RowCount != nil && (len(t.Rows) == 0 || int(*t.RowCount) != len(t.Rows)) &&
			slices.ContainsFunc(f.meanings, func(m decimal) bool { return m.value*f.scale == float64(*t.RowCount) })
	})
}

// classifyWords marks, once, the words that the results and the question explain.
func (c *checker) classifyWords() {
	asked := c.tokens[:c.questionEnd()]
	for i := 0; i < len(c.tokens) && !c.spent(); i++ {
		t := &c.tokens[i]
		for _, in := range c.tables {
			for k := range in.columns {
				if col := &in.columns[k]; col.isNamedBy(t) {
					t.namesColumn, t.namesRow = true, t.namesRow || k == 0 && (col.values == nil || col.key)
				}
			}
			c.work += 4 * len(in.columns)
		}
		for k := 0; k < len(asked) && !t.asked; k++ {
			t.asked = akin(t.text, asked[k].text)
		}
		t.strange = !t.numeral && t.cues == 0 && len(t.text) > 2 && !t.namesColumn && !t.named && !t.asked
	}
}
