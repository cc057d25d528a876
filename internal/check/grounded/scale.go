package grounded

import (
	"regexp"
	"strconv"
	"strings"
)

var scalesRows = regexp.MustCompile(`/\s*(1(?:000){1,2}|1[eE][36])(?:\.0*)?\b`)

// readRowScale prepares for an answer in billions about rows in millions. A column's name can say so ("assets_musd"), as can the
// question ("in $ thousands") and the SQL ("/ 1e6").
func (c *checker) readRowScale() {
	for _, t := range c.tables {
		for _, col := range t.measures {
			if col.hasWord(" m mm mn mio million millions musd meur mgbp usdm eurm ") {
				c.rowScale = 1e6
			} else if col.hasWord(" k tsd thousand thousands 000 kusd keur kgbp teur kt tkr tsek tys mil ") {
				c.rowScale = max(c.rowScale, 1e3)
			}
		}
	}
	for i := 1; i < c.questionEnd(); i++ {
		if t := &c.tokens[i]; !c.tokens[i-1].numeral && (len(t.text) > 3 || strings.ContainsAny(c.before(i), "$€£")) {
			c.rowScale = max(c.rowScale, t.scale)
		}
	}
	for k := range c.turns[0].Steps {
		if divisor := scalesRows.FindStringSubmatch(c.turns[0].Steps[k].Input.SQL); divisor != nil {
			scale, _ := strconv.ParseFloat(divisor[1], 64) // the pattern lets through only numbers
			c.rowScale = max(c.rowScale, scale)
		}
	}
}
