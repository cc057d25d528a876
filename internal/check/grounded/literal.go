package grounded

import (
	"math"
	"strconv"
	"strings"

	"github.com/genietrail/genietrail/internal/trace"
)

// literal is a number that the turn was given or wrote down.
type literal struct {
	value   float64
	support Support
}

// findLiteral seeks the figure, unrounded, in the question, the SQL and what was said earlier.
func (c *checker) findLiteral(f *figure) bool {
	if c.literals == nil {
		c.readLiterals()
	}
	c.work += len(c.literals)
	for _, l := range c.literals {
		for _, meaning := range f.meanings {
			value := meaning.value * f.scale
			if nearlyEqual(l.value, value) || f.unit == percent && l.value < 1 && nearlyEqual(l.value*100, value) {
				f.source = source{support: l.support, exact: value}
				return true
			}
		}
	}
	return false
}

func nearlyEqual(a, b float64) bool { return math.Abs(a-b) <= 1e-12*math.Abs(a) }

func (c *checker) readLiterals() {
	c.literals = make([]literal, 0, 8)
	add := func(figures []figure, answerAt int, inAnswer Support) {
		for i := range figures {
			support := inAnswer
			if figures[i].start < answerAt {
				support = InQuestion
			}
			for _, meaning := range figures[i].meanings {
				if support != "" {
					c.literals = append(c.literals, literal{meaning.value * figures[i].scale, support})
				}
			}
		}
	}
	add(c.figures, c.answerAt, "")
	for i, turn := range c.turns {
		if i > 0 && turn.Answer != nil && !isTooLong(turn) {
			said := readProse(turn.Question, *turn.Answer)
			add(said.readFigures(), said.answerAt, InEarlierAnswer)
		}
		for k := 0; k < len(turn.Steps) && !c.spent(); k++ {
			step := &turn.Steps[k]
			c.work += 20 * min(len(step.Output.Text), longestAnswer)
			c.readSQL(step.Input.SQL)
			for _, parameter := range step.Input.Parameters {
				c.readSQL(parameter.Value)
			}
			if step.Type == trace.ToolStep && !step.Output.HasResult() && step.Output.Text != "" && len(step.Output.Text) <= longestAnswer {
				add(readProse("", step.Output.Text).readFigures(), 0, InRows)
			}
		}
	}
}

// readSQL collects numeric literals, but for the parts of dates and names.
func (c *checker) readSQL(sql string) {
	for i := 0; i < len(sql); i++ {
		if !isDigit(sql, i) {
			continue
		}
		end := skipDigits(sql, i)
		if end < len(sql) && sql[end] == '.' {
			end = skipDigits(sql, end+1)
		}
		inName := i > 0 && (isLetter(rune(sql[i-1])) || sql[i-1] == '_' || (sql[i-1] == '-' || sql[i-1] == ':') && isDigit(sql, i-2))
		if value, err := strconv.ParseFloat(sql[i:end], 64); err == nil && !inName {
			c.literals = append(c.literals, literal{value, InSQL})
		}
		i = end
	}
}

// findInTexts seeks the figure inside cells of text, such as a comment or a JSON value.
func (c *checker) findInTexts(f *figure) bool {
	const shortestText, distinctiveLength = 24, 4
	numeral := c.textOf(&c.tokens[f.token])
	for _, t := range c.tables {
		for k := range t.columns {
			for row := 0; row < len(t.Rows) && t.columns[k].values == nil; row++ {
				cell := t.cell(row, k)
				c.work += 1 + len(cell)/16
				if _, isDate := readDate(cell, label); isDate || len(t.Rows) > fewRows && len(cell) < shortestText && len(numeral) < distinctiveLength {
					continue
				}
				if strings.Contains(cell, numeral) && holdsToken(cell, c.tokens[f.token].hash) || len(t.Rows) <= fewRows && holdsValue(cell, f) {
					f.source = source{support: InRows, exact: f.value()}
					return true
				}
			}
		}
	}
	return false
}

func holdsToken(text string, hash uint64) bool {
	for t, ok := nextToken(text, 0); ok; t, ok = nextToken(text, t.end) {
		if t.hash == hash {
			return true
		}
	}
	return false
}

// holdsValue reports whether text has a number that rounds to the figure.
func holdsValue(text string, f *figure) bool {
	for t, ok := nextToken(text, 0); ok; t, ok = nextToken(text, t.end) {
		if !t.numeral {
			continue
		}
		if meanings, n := readNumeral(text[t.start:t.end]); n > 0 && math.Abs(meanings[0].value-f.value()) <= f.meanings[0].step*f.scale/2 {
			return true
		}
	}
	return false
}
