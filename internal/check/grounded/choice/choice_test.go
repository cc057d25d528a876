package choice_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/genietrail/genietrail/internal/check/grounded/choice"
)

var schedule = choice.Schedule{Epochs: 8, Rate: 0.3, L1: 0.5, L2: 1, Dropout: 0.05}

// decide scores three operations by a word, among words that mean nothing.
func decide(sheet *choice.Sheet, m *choice.Model, recorded bool, word string, noise int) (terms [3]choice.Term) {
	sheet.Begin(m, recorded)
	sheet.Note("word", word, "")
	sheet.Note("noise", strconv.Itoa(noise), "")
	var words choice.Table
	words.Fill(sheet)
	sheet.Note("always", "", "")
	bias := sheet.Part()
	for i, operation := range []string{"sum", "mean", "max"} {
		terms[i] = sheet.Sum(words.In(operation, ""), sheet.In(bias, operation, "bias"))
	}
	return terms
}

// fit never tells which operation was meant: a second one always fits too, by chance.
func fit() *choice.Model {
	var trainer choice.Trainer
	var sheet choice.Sheet
	var examples []*choice.Example
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 900 {
		meant, chance := i%3, (i+1+random.IntN(2))%3
		for k, term := range decide(&sheet, &choice.Model{}, true, []string{"total", "average", "peak"}[meant], random.IntN(20)) {
			if k == meant || k == chance {
				sheet.Option(term, 1)
			} else {
				sheet.Option(term, 0)
			}
		}
		examples = append(examples, trainer.Example(&sheet, 1))
	}
	return trainer.Fit(examples, schedule)
}

func TestFitLearnsWhatNoLabelSays(t *testing.T) {
	m := fit()
	for meant, word := range []string{"total", "average", "peak"} {
		var all float64
		terms := decide(&choice.Sheet{}, m, false, word, 99)
		for _, term := range terms {
			all += math.Exp(float64(term.Score))
		}
		if p := math.Exp(float64(terms[meant].Score)) / all; p < 0.9 {
			t.Errorf("%s: the operation that was meant has a probability of %.2f", word, p)
		}
	}
}

func TestFitIsRepeatableAndSurvivesItsFile(t *testing.T) {
	m := fit()
	if !bytes.Equal(m.Format(), fit().Format()) {
		t.Error("two fits differ")
	}
	read, err := choice.Parse(string(m.Format()))
	if err != nil {
		t.Fatal(err)
	}
	want := decide(&choice.Sheet{}, m, false, "peak", 3)
	for _, recorded := range []bool{false, true} {
		for i, term := range decide(&choice.Sheet{}, read, recorded, "peak", 3) {
			if term.Score != want[i].Score {
				t.Errorf("recorded %v: option %d scores %v, want %v", recorded, i, term.Score, want[i].Score)
			}
		}
	}
}

func TestParseRefusesWhatIsNoWeight(t *testing.T) {
	for _, text := range []string{"word\ttotal\n", "word\ttotal\t\tsum=much\n", "word\ttotal\t\tsum\n"} {
		if _, err := choice.Parse(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("word\ttotal\t\tmean=-0.5\tsum/bias=1.25\n")
	f.Fuzz(func(t *testing.T, text string) {
		m, err := choice.Parse(text)
		if err != nil {
			return
		}
		again, err := choice.Parse(string(m.Format()))
		if err != nil || !bytes.Equal(again.Format(), m.Format()) {
			t.Errorf("%q does not survive being written: %v", m.Format(), err)
		}
	})
}
