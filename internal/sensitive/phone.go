package sensitive

var phoneNames = []string{"phone", "telephone", "tel", "telefon", "téléphone", "teléfono", "mobile", "fax", "whatsapp"}

// phoneEnd returns the end of the phone number that the digits start with, or 0. Bare digits are an id until something
// says otherwise: a country code, a national layout, or a word such as "phone" before them.
func (d *digits) phoneEnd(text string) int {
	for n := d.count; n > 0; n-- {
		last := d.groups[n-1]
		if last.total < fewestDigits {
			break
		}
		if continuesAfter(text, last.end) {
			continue
		}
		if d.isInternational(n) || d.isNorthAmerican(n) || n == d.count && (d.hasTrunkLayout() || d.isAnnounced(text)) {
			return last.end
		}
	}
	return 0
}

func (d *digits) isInternational(n int) bool {
	if !d.plus {
		return false
	}
	length := d.groups[n-1].total
	switch {
	case n == 2 && d.groups[1].separator == '.', d.inThousands(n) && (d.groups[0].size == 1 || length < 11): // a signed amount
		return false
	case d.value[0] == '1':
		return length == 11 && d.isNorthAmericanFrom(1)
	case d.value[0] == '7':
		return length == 11
	}
	return d.value[0] != '0' && length >= 10 && length <= 14
}

func (d *digits) inThousands(n int) bool {
	for _, g := range d.groups[1:n] {
		if g.size != 3 {
			return false
		}
	}
	return n > 1 && d.groups[0].size <= 3
}

func (d *digits) isNorthAmerican(n int) bool {
	switch {
	case n == 3 && d.startsWith(3, 3, 4):
		return d.isNorthAmericanFrom(0) && (d.bracketed || d.partedBy(n, '-') || d.partedBy(n, '.'))
	case n == 4 && d.startsWith(1, 3, 3, 4):
		return d.value[0] == '1' && d.isNorthAmericanFrom(1) && (d.bracketed || d.partedBy(n, '-'))
	}
	return false
}

// isNorthAmericanFrom reports whether an area code and an exchange could start at that digit.
func (d *digits) isNorthAmericanFrom(i int) bool {
	return d.value[i] >= '2' && d.value[i+1] != '9' && d.value[i+3] >= '2'
}

// hasTrunkLayout knows the national layouts that begin with a 0: the French, the British and the Australian, and any
// with its area code in brackets.
func (d *digits) hasTrunkLayout() bool {
	length := d.groups[d.count-1].total
	if d.plus || d.value[0] != '0' || d.value[1] == '0' || length < 10 || length > 11 {
		return false
	}
	return d.bracketed || d.startsWith(2, 2, 2, 2, 2) && (d.partedBy(5, ' ') || d.partedBy(5, '.')) ||
		d.partedBy(d.count, ' ') && (d.startsWith(3, 4, 4) || d.startsWith(4, 3, 4) || d.startsWith(5, 6) || d.startsWith(4, 3, 3))
}

func (d *digits) isAnnounced(text string) bool {
	length := d.groups[d.count-1].total
	isDate := d.startsWith(4, 2, 2) || d.count == 3 && d.startsWith(2, 2, 4)
	isAmount := d.count == 2 && d.groups[1].separator == '.'
	if length > longestPhone || isDate || isAmount {
		return false
	}
	return labelled(text, d.start, phoneNames...)
}
