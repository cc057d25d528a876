package sensitive

// Column finds sensitive values in one column of a result. It knows what a single cell cannot tell: about one bare id of
// 16 digits in forty is a valid card number, and bare digits under "phone" are a phone number.
type Column struct{ holdsIDs, holdsPhones bool }

// NewColumn judges a column by its name and by the cells that the rows have at that index.
func NewColumn(name string, rows [][]*string, index int) Column {
	const sample = 50
	cards, others := 0, 0
	for _, row := range rows[:min(len(rows), sample)] {
		if index >= len(row) || row[index] == nil || !isBare(*row[index], shortestCard, mostDigits) {
			continue
		}
		if luhn([]byte(*row[index])) {
			cards++
		} else {
			others++
		}
	}
	return Column{
		holdsIDs:    others > cards || cards < 3 && labelled(name, len(name), idNames...),
		holdsPhones: labelled(name, len(name), phoneNames...),
	}
}

// Find is [Find] for a cell of the column.
func (c Column) Find(cell string) []Match {
	switch {
	case c.holdsPhones && isBare(cell, fewestDigits, longestPhone):
		return []Match{{Phone, 0, len(cell)}}
	case c.holdsIDs && isBare(cell, shortestCard, mostDigits):
		return nil
	}
	return Find(cell)
}

func isBare(cell string, shortest, longest int) bool {
	return len(cell) >= shortest && len(cell) <= longest && skip(cell, 0, digit) == len(cell)
}
