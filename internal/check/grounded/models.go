package grounded

import (
	_ "embed"
	"sync"

	"github.com/genietrail/genietrail/internal/check/grounded/choice"
)

// "make fit" writes these from the tuning cases. A change to what is noted or offered takes effect only then.
var (
	//go:embed weights/meaning.tsv
	meaningWeights string
	//go:embed weights/blame.tsv
	blameWeights string
)

// models say how likely a sentence is to mean a value, and how likely a figure is to be wrong given what was found.
type models struct{ meaning, blame *choice.Model }

var fitted = sync.OnceValue(func() *models {
	return &models{mustParse(meaningWeights), mustParse(blameWeights)}
})

func mustParse(weights string) *choice.Model {
	m, err := choice.Parse(weights)
	if err != nil {
		panic(err)
	}
	return m
}
