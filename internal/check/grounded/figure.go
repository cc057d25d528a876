package grounded

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

type unit uint8

const (
	plain unit = iota
	percent
	points // of percent, or of a score
	times
)

// figure is a number in the prose, with what the words around it say.
type figure struct {
	token, last int // its numeral, and the last token of its unit
	start, end  int
	meanings    []decimal
	scale       float64
	smaller     []float64 // see word
	unit        unit
	money       bool
	minus       bool
	hedge       cue // one of cueAbout, cueNearly, cueOver and cueUnder, if any
	side        cue // cueOver or cueUnder, if it could bound a range of values
	direction   cue // cueUp or cueDown, if it is plainly a change

	source
	sure    bool // of its source
	noClaim bool
	aside   bool // no claim either, but it may frame one: the 80 in "12 were above 80"
}

// readFigures returns the numbers in the question and the answer.
func (p *prose) readFigures() []figure {
	count := 0
	for i := range p.tokens {
		if p.tokens[i].numeral {
			count++
		}
	}
	figures, store := make([]figure, 0, count), make([]decimal, 0, 2*count)
	for i := range p.tokens {
		t := &p.tokens[i]
		if !t.numeral {
			continue
		}
		meanings, n := readNumeral(p.textOf(t))
		if n == 0 {
			continue
		}
		store = append(store, meanings[:n]...)
		f := figure{token: i, last: i, start: t.start, end: t.end, meanings: store[len(store)-n:], scale: 1, source: source{support: Unsupported}}
		p.readSuffix(&f)
		p.readPrefix(&f)
		p.readHeading(&f)
		f.noClaim = !p.isClaim(&f)
		if len(figures) > 0 {
			f.start = max(f.start, figures[len(figures)-1].end) // in "12k $ 300" both would take the $
			p.joinRange(&figures[len(figures)-1], &f)
			joinMyriads(&figures[len(figures)-1], &f)
		}
		figures = append(figures, f)
	}
	for i := 1; i < len(figures); i++ {
		p.lendUnit(&figures[i-1], &figures[i])
		p.lendUnit(&figures[i], &figures[i-1])
	}
	return figures
}

func (p *prose) readSuffix(f *figure) {
	take := func() { f.last++; f.end = p.tokens[f.last].end }
	for range 2 { // mil millones
		if next := p.near(f.last, 1); next.scale > 0 && isBlank(p.after(f.last)) && !p.isUnit(f.last+1, f.scale) {
			f.scale *= next.scale
			take()
		}
	}
	gap := p.after(f.last)
	trimmed := strings.TrimLeftFunc(gap, isSpace)
	symbol, size := utf8.DecodeRuneInString(trimmed)
	switch {
	case symbol == '%' || symbol == '％':
		f.unit, f.end = percent, f.end+len(gap)-len(trimmed)+size
	case symbol == '×':
		f.unit, f.end = times, f.end+len(gap)-len(trimmed)+size
	case unicode.Is(unicode.Sc, symbol) && (size < len(trimmed) || !p.near(f.last, 1).numeral):
		f.money, f.end = true, f.end+len(gap)-len(trimmed)+size
	}
	if strings.HasPrefix(p.text[f.end:], "+") {
		f.hedge = cueOver
	}
	if !isBlank(gap) && gap != "-" {
		return
	}
	switch next := p.near(f.last, 1); {
	case strings.HasPrefix(strings.TrimPrefix(p.text[f.end:], "个"), "百分点"):
		f.unit = points
	case next.is(cuePoints):
		f.unit = points
		take()
		if initial := p.text[next.start] | 0x20; initial == 'b' {
			f.scale = 0.01
		}
		if rest := p.text[f.end:]; strings.HasPrefix(rest, " básicos") || strings.HasPrefix(rest, " de base") || strings.HasPrefix(rest, " base") {
			f.scale = 0.01
		}
		if p.near(f.last, 1).is(cuePoints) { // percentage points
			take()
		}
	case next.is(cuePercent), next.is(cuePer) && strings.HasPrefix(p.textOf(p.near(f.last, 2)), "c") && isCent(p.textOf(p.near(f.last, 2))):
		f.unit = percent
		take()
	case next.is(cueTimes) && f.meanings[0].value < 1000:
		f.unit = times
		take()
	default:
		f.money, f.smaller = f.money || next.is(cueCurrency), next.smaller
	}
}

// isUnit knows the tonnes, millimetres and metres that look like a scale, and the 百 of 百分点.
func (p *prose) isUnit(i int, scale float64) bool {
	text, rest := p.textOf(&p.tokens[i]), p.text[p.tokens[i].end:]
	return text == "t" || text == "mm" || text == "m" && (scale > 1 || strings.HasPrefix(rest, "²") || strings.HasPrefix(rest, "³")) || strings.HasPrefix(rest, "分")
}

func isCent(text string) bool { return text == "cent" || text == "cento" || text == "ciento" }

func (p *prose) readPrefix(f *figure) {
	at := f.token
	gap := strings.TrimRightFunc(p.before(at), isSpace)
	if symbol, size := utf8.DecodeLastRuneInString(gap); unicode.Is(unicode.Sc, symbol) && (len(gap) == len(p.before(at)) || !p.near(at, -1).numeral) {
		f.money, f.start = true, f.start-len(p.before(at))+len(gap)-size
	}
	if strings.HasSuffix(p.before(at), " %") && !p.near(at, -1).numeral || p.near(at, -1).text == "yüzde" { // Turkish
		f.unit = percent
	}
	if strings.HasSuffix(p.before(at), " .") && len(f.meanings) == 1 && f.meanings[0].step == 1 { // .75
		step := 1.0
		for range p.tokens[at].end - p.tokens[at].start {
			step /= 10
		}
		f.meanings[0], f.start = decimal{f.meanings[0].value * step, step}, f.start-1
	}
	if lead := p.text[:f.start]; !p.near(at, -1).numeral || strings.HasPrefix(p.before(at), " ") {
		switch {
		case strings.HasSuffix(lead, "+"):
			f.direction = cueUp
		case strings.HasSuffix(lead, "−"), strings.HasSuffix(lead, "-") && len(p.before(at)) > 1 && p.before(at)[0] != '%':
			f.direction, f.minus = cueDown, true
		}
	}
	if p.near(at, -1).is(cueCurrency) && len(gap) <= 1 && !p.near(at, -2).numeral {
		f.money, at = true, at-1
	}
	f.hedge |= p.hedgeBefore(at) | p.hedgeAfter(f.last)
	if f.side = f.hedge & (cueOver | cueUnder); f.side == 0 && p.near(f.last, 1).is(cueLimit) {
		f.side = cueOver
	}
	if f.direction == 0 {
		f.direction = p.directionNear(at, f)
	}
}

func (p *prose) hedgeBefore(i int) cue {
	gap, previous, earlier := p.before(i), p.near(i, -1), p.near(i, -2)
	if previous.is(cueArticle) && earlier.is(cueOver|cueUnder) && !earlier.is(cueUp|cueDown|cueLink) { // superan los 90
		return earlier.cues & (cueOver | cueUnder)
	}
	switch {
	case len(gap) > 1 && strings.ContainsAny(gap, "~≈"):
		return cueAbout
	case len(gap) > 1 && strings.ContainsAny(gap, ">≥") && !strings.Contains(gap, "->") && !strings.Contains(gap, "\n"):
		return cueOver
	case len(gap) > 1 && strings.ContainsAny(gap, "<≤"):
		return cueUnder
	case previous.is(cueThan) && earlier.is(cueMore):
		return cueOver
	case previous.is(cueThan) && earlier.is(cueLess):
		return cueUnder
	case previous.is(cueThan): // close to, cerca de
		return earlier.cues & (cueAbout | cueNearly)
	}
	return previous.cues & (cueAbout | cueNearly | cueOver | cueUnder)
}

// hedgeAfter knows "4.8 or higher" and "30 days or less".
func (p *prose) hedgeAfter(i int) cue {
	for offset := 1; offset <= 4 && !p.near(i, offset).numeral; offset++ {
		if !p.near(i, offset).is(cueOr) || offset > 2 && p.near(i, offset).is(cueJoin) || p.near(i, offset+2).is(cueThan) || p.near(i, offset+2).numeral {
			continue
		}
		if next := p.near(i, offset+1); next.is(cueMore | cueOver) {
			return cueOver
		} else if next.is(cueLess | cueUnder) {
			return cueUnder
		}
	}
	return 0
}

// directionNear finds "fell by about 7%" and "7% lower", but not "fell to 7%" or "over 7%".
func (p *prose) directionNear(first int, f *figure) cue {
	if next := p.near(f.last, 1); next != noToken && isBlank(p.text[f.end:next.start]) {
		if next.is(cueOf) { // lost 7% of
			return 0
		}
		if next.is(cueUp|cueDown) && !next.is(cueOver|cueUnder) {
			return next.cues & (cueUp | cueDown)
		}
	}
	for offset := -1; offset >= -3; offset-- {
		t := p.near(first, offset)
		switch {
		case t == noToken, t.numeral, t.is(cueFromTo), strings.ContainsAny(p.before(first+offset+1), ",;:("):
			return 0
		case t.is(cueUp|cueDown) && !t.is(cueOver|cueUnder|cueMore|cueLess):
			if verb := p.textOf(p.near(first, offset-1)); strings.HasPrefix(verb, "mak") || verb == "made" { // makes up 7%
				return 0
			}
			return t.cues & (cueUp | cueDown)
		}
	}
	return 0
}

// readHeading gives a bare number the unit in its column's heading, as in "Revenue ($M)" and "Share (%)".
func (p *prose) readHeading(f *figure) {
	heading := p.heading(f.token)
	if len(heading) == 0 || f.unit != plain || f.scale != 1 {
		return
	}
	last := heading[len(heading)-1]
	text, _, _ := strings.Cut(p.text[max(heading[0].start-2, 0):min(last.end+longestReach, len(p.text))], "\n")
	if end := strings.IndexByte(text[min(2, len(text)):], '|'); end >= 0 {
		text = text[:end+2]
	}
	if strings.Contains(text, "%") {
		f.unit = percent
	} else if last.scale > 0 && len(heading) > 1 {
		f.scale = last.scale
	}
}

// joinRange gives the low end of "10-15%" or "2 to 3 million" the unit of the high end.
func (p *prose) joinRange(low, high *figure) {
	dashed := high.token == low.last+1 && p.near(low.last, 1) != noToken && isDash(p.text[low.end:p.tokens[high.token].start])
	linked := high.token == low.last+2 && p.near(low.last, 1).is(cueLink) && !p.near(low.last, 1).is(cueOf) && isBlank(p.after(low.last))
	if low.noClaim || high.noClaim || !dashed && !linked {
		return
	}
	if low.unit == plain && low.scale == 1 && (low.meanings[0].value < high.meanings[0].value || high.unit == percent) && (!low.money || high.unit == plain) {
		low.unit, low.scale = high.unit, high.scale
	}
	if low.side == 0 && high.side == 0 && low.isRound(2) && high.isRound(2) {
		low.side, high.side = cueOver, cueUnder
	}
	if dashed {
		low.hedge, high.hedge, high.direction = cueAbout, cueAbout, low.direction
	}
}

// lendUnit lets a bare number be in the unit of its neighbour, as in "5.6 minutes, against 7.8 in January".
func (p *prose) lendUnit(from, to *figure) {
	next := p.near(to.last, 1)
	bare := to.unit == plain && to.scale == 1 && to.smaller == nil && to.money == from.money && (next == noToken || next.cues != 0 || !isBlank(p.after(to.last)))
	if !bare || to.noClaim || from.noClaim || from.unit != plain || p.tokens[from.token].sentence != p.tokens[to.token].sentence {
		return
	}
	if to.smaller = from.smaller; from.scale > 1 && !to.money {
		to.smaller = []float64{from.scale}
	}
}

// joinMyriads reads 1億6,800万 as one figure, which the second numeral states.
func joinMyriads(high, low *figure) {
	if low.token == high.last+1 && low.start-high.end <= 1 && (high.scale == 1e8 && low.scale == 1e4 || high.scale == 1e4 && low.scale == 1) {
		largest := slices.MaxFunc(low.meanings, func(a, b decimal) int { return cmp.Compare(a.value, b.value) })
		low.meanings = []decimal{{largest.value + high.value()/low.scale, largest.step}}
		low.start, low.noClaim, high.noClaim = high.start, false, true
	}
}

func (f *figure) value() float64 { return f.meanings[0].value * f.scale }

func (f *figure) hasSource() bool { return f.support != Unsupported && f.support != Unknown }

// couldCount reports whether the figure could be a number of rows.
func (f *figure) couldCount() bool {
	return !f.money && (f.unit == plain || f.unit == times) && (f.meanings[0].step >= 1 || len(f.meanings) > 1 || f.scale > 1)
}

// isRound reports whether the figure has at most that many significant digits.
func (f *figure) isRound(digits int) bool {
	return f.meanings[0].hasAtMost(digits) || f.meanings[len(f.meanings)-1].hasAtMost(digits)
}

// format names how a figure is written.
func (f *figure) format() (kind, digits string) {
	kind = [...]string{plain: "plain", percent: "percent", points: "points", times: "times"}[f.unit]
	if f.money {
		kind = "money"
	}
	switch step := f.meanings[0].step; {
	case f.scale > 1:
		return kind, "scaled"
	case len(f.meanings) > 1:
		return kind, "grouped"
	case step >= 1:
		return kind, "whole"
	case step > 0.05:
		return kind, "tenths"
	}
	return kind, "hundredths"
}

func (f *figure) isRelative() bool { return f.unit == percent || f.unit == points }
