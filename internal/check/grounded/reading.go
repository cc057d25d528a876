package grounded

import (
	"math"
	"strconv"
)

// span is the values that a figure could stand for, and how likely such a value is to be written so.
type span struct{ low, high, fit float64 }

type spans []span

// fit returns the best fit of a value, or 0.
func (all spans) fit(value float64) (fit float64) {
	for _, s := range all {
		if value >= s.low && value <= s.high && s.fit > fit {
			fit = s.fit
		}
	}
	return fit
}

// reading is what a figure could stand for. Signs are not compared: "fell by 7" states -7.
type reading struct {
	spans
	coarseness float64 // the width of its rounding, as a part of it

	// What it could have been meant to state, if it is wrong.
	swapped, shifted, near, around spans
}

// How likely a value is to be written in these ways.
const (
	fitConverted = 0.5  // in a larger unit than the rows'
	fitUnscaled  = 0.2  // as 5 m, which may be metres, or about rows that are in millions already
	fitRounded   = 0.5  // as 42,000 for 41,877
	fitCutOff    = 0.01 // as 4.1 for 4.18
)

func (r *reading) read(f *figure, rowScale float64) {
	*r = reading{spans: r.spans[:0], swapped: r.swapped[:0], shifted: r.shifted[:0], near: r.near[:0], around: r.around[:0]}
	for _, d := range f.meanings {
		r.add(f, d, f.scale, 1)
		if f.scale != 1 {
			r.add(f, d, 1, fitUnscaled)
		}
		if f.scale != rowScale && rowScale > 1 && d.value*f.scale >= rowScale {
			r.add(f, d, f.scale/rowScale, fitConverted)
		}
		for _, factor := range f.smaller {
			r.add(f, d, f.scale*factor, fitConverted)
		}
	}
}

func (r *reading) add(f *figure, d decimal, scale, fit float64) {
	add := func(below, above, likely float64) {
		const slack = 1e-12 // for the error in floating-point sums
		r.spans = append(r.spans, span{(d.value - below) * scale * (1 - slack), (d.value + above) * scale * (1 + slack), fit * likely})
		r.coarseness = max(r.coarseness, min(1, likely*(below+above)/max(d.value, d.step)))
	}
	r.near = append(r.near, span{d.value * scale / 1.2, d.value * scale * 1.2, fit})
	r.around = append(r.around, span{d.value * scale / 2.5, d.value * scale * 2.5, fit})
	half, round := d.step/2, d.roundStep()
	if add(half, half, 1); f.hedge == 0 || !d.hasAtMost(3) {
		if round > d.step && d.value >= 100 {
			round = min(round, math.Pow10(int(math.Log10(d.value))-1))
			add(round/2, round/2, fitRounded)
		} else {
			add(-half, d.step*0.99, fitCutOff)
		}
		return
	}
	loose := round
	if math.Mod(math.Round(d.value/round), 5) == 0 && d.value > 5*round { // about 25, over 45,000
		round, loose = 5*round, 2.5*round
	}
	loose = max(half, min(loose, d.value/8))
	switch {
	case f.hedge&cueOver != 0:
		add(half, max(round, d.value/20), fitRounded)
	case f.hedge&(cueUnder|cueNearly) != 0:
		add(max(loose, d.value/50), half, fitRounded)
		add(0, d.roundStep()/2, fitRounded/10) // close to
	default:
		add(min(loose, d.roundStep()/2), min(loose, d.roundStep()/2), 1)
		add(loose, loose, fitRounded/2)
	}
}

// readSlips adds the values that give the figure if two digits are swapped, or if the point is moved.
func (r *reading) readSlips(f *figure) {
	for _, d := range f.meanings {
		digits := []byte(strconv.FormatFloat(d.value/d.step, 'f', 0, 64))
		for _, scale := range append([]float64{1}, f.smaller...) {
			about := func(value, step float64) span {
				return span{(value - step/2) * scale * f.scale, (value + step/2) * scale * f.scale, 1}
			}
			for i := 1; i < len(digits); i++ {
				if digits[i-1] != digits[i] {
					digits[i-1], digits[i] = digits[i], digits[i-1]
					r.swapped = append(r.swapped, about(appendDigits(0, string(digits))*d.step, d.step))
					digits[i-1], digits[i] = digits[i], digits[i-1]
				}
			}
			for _, factor := range []float64{10, 100, 1000} {
				r.shifted = append(r.shifted, about(d.value*factor, d.step*factor))
				step := d.step // the zeros that the shift left behind
				for step < d.step*factor*0.5 && math.Mod(math.Round(d.value/step), 10) == 0 {
					step *= 10
				}
				r.shifted = append(r.shifted, about(d.value/factor, step/factor))
			}
		}
	}
}
