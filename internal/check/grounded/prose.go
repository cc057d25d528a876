package grounded

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// prose is a question and its answer, as one run of sentences.
type prose struct {
	text      string
	answerAt  int
	tokens    []token
	sentences []sentence
	buckets   [64]int // 1 + the index of the last token with each hash
	work      int     // spent on checking it, roughly in values looked at
}

const mostWork = 50_000_000

func (p *prose) spent() bool { return p.work > mostWork }

// sentence is a sentence, a list item, a heading or a row of a Markdown table.
type sentence struct {
	first, end int // tokens
	cues       cue
	header     int  // the sentence that heads its Markdown table, or -1
	intro      int  // the sentence that leads into its list or table, or -1
	listed     bool // it is in a list or a table
}

func readProse(question, answer string) *prose {
	p := &prose{text: question + "\n" + answer, answerAt: len(question) + 1}
	p.tokens = make([]token, 0, len(p.text)/5+4)
	p.sentences = make([]sentence, 0, 8)
	p.readLines(0, len(question))
	p.readLines(p.answerAt, len(p.text))
	return p
}

func (p *prose) readLines(at, end int) {
	header, intro, fenced := -1, -1, false
	for line := range strings.Lines(p.text[at:end]) {
		trimmed := strings.TrimSpace(line)
		isRow := strings.HasPrefix(trimmed, "|") || strings.Contains(trimmed, " | ") || strings.Contains(trimmed, "-|") && strings.Trim(trimmed, "-:| ") == ""
		if !isRow {
			header = -1
		}
		if strings.HasPrefix(trimmed, "```") {
			fenced = !fenced
		} else if !fenced {
			first := len(p.sentences)
			p.readLine(at, at+len(line), header, isRow)
			if isRow && header < 0 && first < len(p.sentences) {
				header = first
			}
			for i := first; i < len(p.sentences); i++ {
				if isRow || isListItem(trimmed) {
					p.sentences[i].intro, p.sentences[i].listed = intro, true
				} else {
					intro = i
				}
			}
		}
		at += len(line)
	}
}

func isListItem(line string) bool {
	marker, _, _ := strings.Cut(line, " ")
	return marker == "-" || marker == "*" || marker == "•" || isDigit(marker, 0) && skipDigits(marker, 0) == len(marker)-1
}

func (p *prose) readLine(at, end, header int, isRow bool) {
	line, cell, open := p.text[:end], 0, false
	for {
		t, ok := nextToken(line, at)
		if !ok {
			return
		}
		gap := line[at:t.start]
		if at = addressEnd(line, t, gap); at > t.end {
			continue
		}
		t.lookUp(line)
		if isRow {
			cell += strings.Count(gap, "|")
		}
		if !open || !isRow && p.endsSentence(gap, t) {
			p.sentences, open = append(p.sentences, sentence{first: len(p.tokens), header: header, intro: -1}), true
		}
		bucket := &p.buckets[t.hash%uint64(len(p.buckets))]
		t.sentence, t.cell, t.previous = len(p.sentences)-1, cell, *bucket
		p.tokens = append(p.tokens, t)
		*bucket = len(p.tokens)
		current := &p.sentences[t.sentence]
		current.end, current.cues = len(p.tokens), current.cues|t.cues
	}
}

// addressEnd returns the end of the URL or link target that starts with the token, or else the token's own end.
func addressEnd(line string, t token, gap string) int {
	rest := line[t.end:]
	if !strings.HasPrefix(rest, "://") && !strings.Contains(gap, "](") {
		return t.end
	}
	if length := strings.IndexAny(rest, " )|>\n"); length >= 0 {
		return t.end + length
	}
	return len(line)
}

func (p *prose) endsSentence(gap string, next token) bool {
	if len(gap) < 2 {
		return false
	}
	if strings.Contains(gap, "。") {
		return true
	}
	stop := strings.IndexAny(gap, ".!?")
	if stop < 0 || !strings.Contains(gap[stop:], " ") {
		return false
	}
	last := &p.tokens[len(p.tokens)-1]
	initial, _ := utf8.DecodeRuneInString(p.text[next.start:])
	inDate := last.month > 0 && next.numeral || last.numeral && last.end-last.start <= 2 && next.month > 0
	return !unicode.IsLower(initial) && !last.is(cueAbbreviation) && !inDate
}

var noToken = &token{word: unknownWord}

// near returns the token that stands offset places from token i in its sentence and table cell, or noToken.
func (p *prose) near(i, offset int) *token {
	if j := i + offset; j >= 0 && j < len(p.tokens) && p.tokens[j].sentence == p.tokens[i].sentence && p.tokens[j].cell == p.tokens[i].cell {
		return &p.tokens[j]
	}
	return noToken
}

// before returns what stands between token i and the one before it.
func (p *prose) before(i int) string {
	if i == 0 {
		return p.text[:p.tokens[0].start]
	}
	return p.text[p.tokens[i-1].end:p.tokens[i].start]
}

// after returns what stands between token i and the next.
func (p *prose) after(i int) string {
	if i+1 == len(p.tokens) {
		return p.text[p.tokens[i].end:]
	}
	return p.before(i + 1)
}

func (p *prose) textOf(t *token) string { return p.text[t.start:t.end] }

// heading returns the tokens that head token i's column in a Markdown table.
func (p *prose) heading(i int) []token {
	first, end := p.headingAt(i)
	return p.tokens[first:end]
}

func (p *prose) headingAt(i int) (first, end int) {
	header := p.sentences[p.tokens[i].sentence].header
	if header < 0 {
		return 0, 0
	}
	const longestHeader = 400 // tokens
	first, end = p.sentences[header].first, min(p.sentences[header].end, p.sentences[header].first+longestHeader)
	for first < end && p.tokens[first].cell < p.tokens[i].cell {
		first++
	}
	for first < end && p.tokens[end-1].cell > p.tokens[i].cell {
		end--
	}
	return first, min(end, first+longestReach)
}

func isBlank(gap string) bool { return trimBlank(gap) == "" }

// trimBlank drops spaces and Markdown emphasis.
func trimBlank(gap string) string {
	return strings.TrimFunc(gap, func(r rune) bool { return isSpace(r) || r == '*' })
}

func isDash(gap string) bool {
	gap = strings.TrimRight(trimBlank(gap), "$€£¥₹")
	return gap == "-" || gap == "–" || gap == "—"
}
