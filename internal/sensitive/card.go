package sensitive

// idNames are the words that name an id. A Databricks URL calls the workspace's id o.
var idNames = []string{"id", "user", "order", "workspace", "tracking", "invoice", "serial", "o"}

// cardEnd returns the end of the payment card number that the digits start with, or 0.
func (d *digits) cardEnd(text string) int {
	var groups int
	switch {
	case d.plus || d.bracketed:
		return 0
	case d.groups[0].size >= shortestCard:
		groups = 1
	case d.startsWith(4, 4, 4, 4, 3) && d.isCard(5):
		groups = 5
	case d.startsWith(4, 4, 4, 4):
		groups = 4
	case d.startsWith(4, 6, 5), d.startsWith(4, 6, 4):
		groups = 3
	default:
		return 0
	}
	end := d.groups[groups-1].end
	if continuesAfter(text, end) || !d.isCard(groups) || groups == 1 && labelled(text, d.start, idNames...) {
		return 0
	}
	return end
}

func (d *digits) isCard(groups int) bool {
	length := d.groups[groups-1].total
	return (d.partedBy(groups, ' ') || d.partedBy(groups, '-')) && issued(d.leading(4), length, groups > 1) && luhn(d.value[:length])
}

// issued reports whether a network issues numbers of this length under these first four digits. Nineteen digits count only
// in groups, since unbroken they are nearly always a 64-bit id.
func issued(prefix, length int, grouped bool) bool {
	within := func(low, high int) bool { return low <= prefix && prefix <= high }
	full := length == 16 || length == 19 && grouped
	switch {
	case within(4000, 4999): // Visa
		return full
	case within(5100, 5599), within(2221, 2720), within(2200, 2204): // Mastercard, Mir
		return length == 16
	case within(3400, 3499), within(3700, 3799): // American Express
		return length == 15
	case within(3000, 3059), within(3600, 3699), within(3800, 3899): // Diners Club
		return length == 14
	case within(3528, 3589), prefix == 6011, within(6440, 6599), within(6200, 6299): // JCB, Discover, UnionPay
		return full
	}
	return false
}

func luhn(number []byte) bool {
	sum := 0
	for i, c := range number {
		n := int(c - '0')
		if (len(number)-i)%2 == 0 {
			n = n*2%10 + n/5
		}
		sum += n
	}
	return sum%10 == 0
}
