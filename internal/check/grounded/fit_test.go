//go:build fit

package grounded

import (
	"math"
	"os"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/genietrail/genietrail/internal/check/grounded/choice"
	"github.com/genietrail/genietrail/internal/trace"
)

const folds = 3

// everyday matches the tuning files that mix quoted and worked-out figures as the held-back ones do. The others lean to hard cases.
var everyday = regexp.MustCompile(`^(companies|teams|staff|organisations|roles|specialists|departments)`)

// TestFit writes the weights, and prints cross-validated scores. Those are for tuning: they flatter a little, since the search
// is steered by weights that have seen a quarter of the cases, and the features were chosen on them.
func TestFit(t *testing.T) {
	cases := readCases(t, "tuning/*")
	meaning := fitMeaning(cases)
	blame := fitBlame(cases, meaning)
	for path, m := range map[string]*choice.Model{"weights/meaning.tsv": meaning[folds], "weights/blame.tsv": blame[folds]} {
		if err := os.WriteFile(path, m.Format(), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	right, wrong := make([]float32, len(cases)), make([]float32, len(cases))
	inParallel(len(cases), func(i int) {
		right[i], wrong[i] = -math.MaxFloat32, -math.MaxFloat32
		eachBlame(cases[i], &models{meaning[cases[i].fold()], blame[cases[i].fold()]}, func(_ *choice.Sheet, t choice.Term, isWrong bool) bool {
			if isWrong {
				wrong[i] = max(wrong[i], t.Score)
			} else {
				right[i] = max(right[i], t.Score)
			}
			return t.Score > wrongAbove
		})
	})
	for _, above := range []float32{wrongAbove - 0.4, wrongAbove - 0.2, wrongAbove, wrongAbove + 0.2, wrongAbove + 0.4} {
		t.Logf("wrongAbove = %.2f", above)
		for _, set := range []struct {
			name string
			has  func(labelled) bool
		}{
			{"all", func(labelled) bool { return true }},
			{"everyday", func(c labelled) bool { return everyday.MatchString(c.file) }},
			{"everyday, large", func(c labelled) bool { return everyday.MatchString(c.file) && c.large }},
		} {
			var alarms, calculations, others rate
			for i, c := range cases {
				switch {
				case !set.has(c):
				case c.Error == "":
					alarms.count(right[i] > above)
				case c.Error == wrongCalculation:
					calculations.count(wrong[i] > above)
				default:
					others.count(wrong[i] > above)
				}
			}
			t.Logf("%18s: false alarms %v; caught %v wrong calculations, %v other errors", set.name, alarms, calculations, others)
		}
	}
}

// fold keeps the cases of neighbouring scenes together, since they are alike.
func (l labelled) fold() int { return l.scene / 8 % folds }

// fitMeaning learns from the right answers. No label says what a figure means, so any meaning that fits counts. The search needs
// weights to find the meanings among so many, so it starts with a few cases and takes more each round.
func fitMeaning(cases []labelled) []*choice.Model {
	schedule := choice.Schedule{Epochs: 8, Rate: 0.12, L1: 8, L2: 3, Dropout: 0.12}
	isRight := func(*figure, *choice.Sheet, choice.Term) bool { return false }
	var trainer choice.Trainer
	search := func(m *choice.Model, every int) [][]*choice.Example {
		examples := make([][]*choice.Example, len(cases))
		inParallel(len(cases), func(i int) {
			record := func(sheet *choice.Sheet) { examples[i] = append(examples[i], trainer.Example(sheet, 1)) }
			if i%every == 0 {
				(&checker{models: &models{m, &choice.Model{}}, recorder: recorder{record, isRight}}).check(cases[i].right(), nil)
			}
		})
		return examples
	}
	m := &choice.Model{}
	for _, every := range []int{29, 11, 4} {
		m = trainer.Fit(slices.Concat(search(m, every)...), schedule)
	}
	return fitFolds(&trainer, cases, search(m, 1), schedule)
}

// fitBlame learns from searches whose weights were fitted without the case, as they are for any real answer.
func fitBlame(cases []labelled, meaning []*choice.Model) []*choice.Model {
	const perCalculation = 0.25 // the tuning cases have that many more of them than of any other error
	var trainer choice.Trainer
	examples := make([][]*choice.Example, len(cases))
	inParallel(len(cases), func(i int) {
		eachBlame(cases[i], &models{meaning[cases[i].fold()], &choice.Model{}}, func(sheet *choice.Sheet, wrong choice.Term, isWrong bool) bool {
			observed, other, weight := choice.Term{}, wrong, float32(1)
			if isWrong {
				observed, other = other, observed
			}
			if isWrong && cases[i].Error == wrongCalculation {
				weight = perCalculation
			}
			sheet.Option(observed, 1)
			sheet.Option(other, 0)
			examples[i] = append(examples[i], trainer.Example(sheet, weight))
			return isWrong
		})
	})
	return fitFolds(&trainer, cases, examples, choice.Schedule{Epochs: 12, Rate: 0.05, L1: 1, L2: 30})
}

// eachBlame shows the figures that come to be judged: those of the right answer, and the planted error. show gives the verdict.
func eachBlame(c labelled, m *models, show func(sheet *choice.Sheet, wrong choice.Term, isWrong bool) bool) {
	check := func(t *trace.Trace, isWrong bool, counts func(start, end int) bool) {
		at := len(t.Question) + 1
		(&checker{models: m, recorder: recorder{blame: func(f *figure, sheet *choice.Sheet, wrong choice.Term) bool {
			return counts(f.start-at, f.end-at) && show(sheet, wrong, isWrong)
		}}}).check(t, nil)
	}
	check(c.right(), false, func(int, int) bool { return true })
	if c.Error != "" {
		t, isPlanted := c.wrong()
		check(t, true, isPlanted)
	}
}

// fitFolds returns a model fitted without each fold, and lastly one fitted to all.
func fitFolds(trainer *choice.Trainer, cases []labelled, examples [][]*choice.Example, schedule choice.Schedule) []*choice.Model {
	fits := make([]*choice.Model, folds+1)
	inParallel(len(fits), func(k int) {
		var kept []*choice.Example
		for i, c := range cases {
			if c.fold() != k {
				kept = append(kept, examples[i]...)
			}
		}
		fits[k] = trainer.Fit(kept, schedule)
	})
	return fits
}

func inParallel(n int, do func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	workers.Wait()
}
