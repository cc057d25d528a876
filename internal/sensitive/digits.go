package sensitive

const (
	fewestDigits = 8
	mostDigits   = 19
	shortestCard = 14
	longestPhone = 15
	mostGroups   = 8
)

// digits is a number as people group it: "+44 (0)20 7946 0958", "4111-1111-1111-1111".
type digits struct {
	start     int
	plus      bool
	bracketed bool
	value     [mostDigits]byte
	groups    [mostGroups]group
	count     int // of groups
}

type group struct {
	separator byte // before it: a space, '-', '.', '/' or 0
	size      int
	total     int // the digits up to its end
	end       int // in the text
}

// mayStartDigits refuses, cheaply, a number that is too short to matter or is the tail of an identifier or of an amount.
func mayStartDigits(text string, i int) bool {
	return len(text)-i >= fewestDigits && skip(text[:i+fewestDigits], i, inNumber) == i+fewestDigits && !continuesBefore(text, i)
}

// read reads the groups of digits that start at i, and reports whether there are enough.
func (d *digits) read(text string, i int) bool {
	d.start = i
	if d.plus = text[i] == '+'; d.plus {
		i++
	}
	for total, separator := 0, byte(0); d.count < mostGroups; d.count++ {
		opened := isOneOf(text, i, "(")
		if opened {
			i++
		}
		end := skip(text, i, digit)
		size := end - i
		if size == 0 || total+size > mostDigits {
			break
		}
		total += copy(d.value[total:], text[i:end])
		if opened {
			if !isOneOf(text, end, ")") {
				break
			}
			d.bracketed = true
			end++
		}
		d.groups[d.count] = group{separator, size, total, end}
		i, separator = afterSeparator(text, end)
	}
	return d.count > 0 && d.groups[d.count-1].total >= fewestDigits
}

func afterSeparator(text string, i int) (next int, separator byte) {
	if size := spaceAt(text, i); size > 0 {
		return i + size, ' '
	}
	if isOneOf(text, i, "-./") {
		return i + 1, text[i]
	}
	return i, 0
}

func continuesBefore(text string, i int) bool {
	if text[i] == '(' {
		return is(text, i-1, letter|digit)
	}
	return is(text, i-1, letter|digit) || isOneOf(text, i-1, "_#$") ||
		isOneOf(text, i-1, "-/") && is(text, i-2, letter|digit) || isOneOf(text, i-1, ".") && is(text, i-2, digit)
}

// continuesAfter reports whether what ends at i is only the head of an identifier or of an amount.
func continuesAfter(text string, i int) bool {
	return is(text, i, letter|digit) || isOneOf(text, i, "_%") ||
		isOneOf(text, i, "-") && is(text, i+1, letter|digit) || isOneOf(text, i, "./:") && is(text, i+1, digit)
}

// startsWith reports whether the first groups have the given sizes.
func (d *digits) startsWith(sizes ...int) bool {
	for i, size := range sizes {
		if i >= d.count || d.groups[i].size != size {
			return false
		}
	}
	return true
}

// partedBy reports whether the first n groups are parted by that separator alone.
func (d *digits) partedBy(n int, separator byte) bool {
	for _, g := range d.groups[1:n] {
		if g.separator != separator {
			return false
		}
	}
	return true
}

// leading returns the first n digits as a number.
func (d *digits) leading(n int) (number int) {
	for _, c := range d.value[:n] {
		number = number*10 + int(c-'0')
	}
	return number
}
