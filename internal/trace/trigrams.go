package trace

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

const (
	sampleTexts = 200
	// A look-up costs in proportion to how often its trigrams occur, so the common ones are left to the final comparison.
	commonInSample = sampleTexts / 4
	fewestPieces   = 2
	mostPieces     = 16
	// lastPairLetter is the last character that pg_trgm recognises in a regular expression.
	lastPairLetter = 0x7ff
)

// textTerms returns conditions that hold for every text that contains the phrase, and that the index can look up. There are
// none for one letter or for everyday symbols. The database says what a letter is: given a condition in which it finds no
// trigram, it would read the whole index, and could not be interrupted.
func (f *finder) textTerms(ctx context.Context, phrase string) ([]term, error) {
	var (
		letters []bool
		sample  []string
	)
	err := f.tx.QueryRow(ctx, `SELECT ARRAY(SELECT show_trgm(c) <> '{}' FROM unnest($1::text[]) c),
		ARRAY(SELECT search_text FROM traces t`+newestFirst+` LIMIT $2)`, strings.Split(phrase, ""), sampleTexts).Scan(&letters, &sample)
	if err != nil {
		return nil, err
	}
	runes := []rune(phrase)
	if len(runes) == 2 && letters[0] && letters[1] && isPair([2]rune(runes)) {
		return []term{{"t.search_text ~ ?", phrase + `[\x1d-~]`}}, nil
	}
	var terms []term
	for _, piece := range joined(phrase, rarest(append(pieces(runes, letters), symbolNames(phrase)...), sample)) {
		terms = append(terms, term{"t.search_text LIKE ?", containing(piece)})
	}
	return terms, nil
}

// pieces returns the parts of a phrase that each show a trigram: two letters with what follows them, or the start of a
// word too short for that.
func pieces(phrase []rune, letters []bool) (found []string) {
	letter := func(i int) bool { return i < len(letters) && letters[i] }
	for i := range phrase {
		switch {
		case letter(i) && letter(i+1) && i+2 < len(phrase):
			found = append(found, string(phrase[i:i+3]))
		case !letter(i) && letter(i+1) && (!letter(i+2) || i+3 == len(phrase)):
			found = append(found, string(phrase[i:min(i+3, len(phrase))]))
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func rarest(pieces, sample []string) []string {
	seen := map[string]int{}
	for _, piece := range pieces {
		for _, text := range sample {
			if strings.Contains(text, piece) {
				seen[piece]++
			}
		}
	}
	slices.SortStableFunc(pieces, func(a, b string) int { return cmp.Compare(seen[a], seen[b]) })
	n := min(len(pieces), mostPieces)
	for n > fewestPieces && seen[pieces[n-1]] > commonInSample {
		n--
	}
	return pieces[:n]
}

// joined makes one of pieces that overlap in the phrase, since the index compares each text that it finds with each piece.
func joined(phrase string, pieces []string) (found []string) {
	slices.SortFunc(pieces, func(a, b string) int { return strings.Index(phrase, a) - strings.Index(phrase, b) })
	start, end := 0, 0
	for _, piece := range pieces {
		at := strings.Index(phrase, piece)
		if at >= 0 && at < end {
			end = max(end, at+len(piece))
			found[len(found)-1] = phrase[start:end]
			continue
		}
		if found = append(found, piece); at >= 0 {
			start, end = at, at+len(piece)
		}
	}
	return found
}
