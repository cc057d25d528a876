package grounded

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// decimal is a number as it was written: its value, and the size of its last digit.
type decimal struct{ value, step float64 }

const longestNumeral = 40

func isDigit(text string, i int) bool { return uint(i) < uint(len(text)) && text[i]-'0' < 10 }

func skipDigits(text string, i int) int {
	for isDigit(text, i) {
		i++
	}
	return i
}

// numeralEnd returns the end of the digits that start at i, with their separators and exponent.
func numeralEnd(text string, start int) int {
	end := skipDigits(text, start)
	for spaced := end-start <= 3 && text[start] != '0'; end < len(text); {
		r, size := utf8.DecodeRuneInString(text[end:])
		next := skipDigits(text, end+size)
		switch digits := next - end - size; {
		case digits > 0 && (r == '.' || r == ','):
			spaced = false
		case digits == 3 && (r == '\'' || r == '’' || spaced && isSpace(r)):
		case r == 'e' || r == 'E':
			return exponentEnd(text, start, end)
		default:
			return end
		}
		end = next
	}
	return end
}

// exponentEnd takes 1.2E7 for a number, but 12e7 for the start of an id.
func exponentEnd(text string, start, e int) int {
	i := e + 1
	if i < len(text) && (text[i] == '+' || text[i] == '-') {
		i++
	}
	if end := skipDigits(text, i); end > i && end-i <= 2 && strings.Contains(text[start:e], ".") {
		return end
	}
	return e
}

func isSpace(r rune) bool { return r == ' ' || r == '\u00a0' || r == '\u202f' || r == '\u2009' }

// readNumeral returns what a numeral can mean: two things for 1,234, and nothing for a date, a version or a code such as 007.
func readNumeral(numeral string) (meanings [2]decimal, n int) {
	if len(numeral) > longestNumeral || numeral[0] == '0' && isDigit(numeral, 1) {
		return meanings, 0
	}
	magnitude := 1.0
	if e := strings.IndexAny(numeral, "eE"); e >= 0 {
		exponent, _ := strconv.Atoi(numeral[e+1:]) // numeralEnd let through two digits at most
		numeral, magnitude = numeral[:e], math.Pow10(exponent)
	}
	for _, point := range []byte{'.', ','} {
		if d, ok := readWithPoint(numeral, point); ok && (n == 0 || d.step*magnitude != meanings[0].step) {
			meanings[n] = decimal{d.value * magnitude, d.step * magnitude}
			n++
		}
	}
	return meanings, n
}

// readWithPoint reads a numeral in which any other separator must group thousands, or lakhs and crores.
func readWithPoint(numeral string, point byte) (decimal, bool) {
	whole, fraction := numeral, ""
	if at := strings.IndexByte(numeral, point); at >= 0 {
		whole, fraction = numeral[:at], numeral[at+1:]
	}
	if skipDigits(fraction, 0) < len(fraction) {
		return decimal{}, false
	}
	var value float64
	for i := 0; i < len(whole); {
		end := skipDigits(whole, i)
		first, last, size := i == 0, end == len(whole), end-i
		switch {
		case first && last:
		case first && size <= 3 && whole[0] != '0', size == 3 && !first, size == 2 && !first && !last && whole[end] == ',':
		default:
			return decimal{}, false
		}
		value = appendDigits(value, whole[i:end])
		_, separator := utf8.DecodeRuneInString(whole[end:])
		i = end + separator
	}
	return decimal{appendDigits(value, fraction) / math.Pow10(len(fraction)), math.Pow10(-len(fraction))}, true
}

func appendDigits(value float64, digits string) float64 {
	for i := range len(digits) {
		value = value*10 + float64(digits[i]-'0')
	}
	return value
}

// roundStep returns the size of the last digit that is not a trailing zero: 1,000 for 42,000. Zeros after a point were meant.
func (d decimal) roundStep() float64 {
	step := d.step
	for step >= 1 && step*10 <= d.value && math.Trunc(d.value/(step*10))*step*10 == d.value {
		step *= 10
	}
	return step
}

func (d decimal) hasAtMost(digits int) bool { return d.value < d.roundStep()*math.Pow10(digits) }
