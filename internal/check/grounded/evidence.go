package grounded

import (
	"math"

	"github.com/genietrail/genietrail/internal/check/grounded/choice"
)

// evidence is what a search found. Most of it is the probability, before the figure's value is looked at, that its sentence means
// a value of some kind.
type evidence struct {
	fit        float64 // the figure is that value
	unfollowed float64 // a value that the search does not reach
	frame      float64 // no value of the rows, but a condition or a supposition
	rival      float64 // the likeliest value that does not fit

	swapped, shifted float64 // the figure is a slip from that value
	near, around     float64 // or of about its size; see reading
	careless         float64 // as fit, for someone who reads the sentence loosely

	coarseness float64 // see reading
	roundness  float64 // how likely a frame is to be this very number
}

// unfollowedDensity is how likely a value that the search does not reach is to lie within a given factor of e.
const unfollowedDensity = 0.25

// weigh turns the scores of a finished search into evidence.
func (s *search) weigh() evidence {
	const negligible = 1e-5
	e := evidence{coarseness: s.reading.coarseness, roundness: s.f.roundness()}
	unfollowed, frame := s.says("unfollowed", ""), s.says("frame", "")
	s.Option(unfollowed, unfollowedDensity*e.coarseness)
	s.Option(frame, e.roundness)
	top := max(s.topScore, unfollowed.Score, frame.Score)
	odds := func(t choice.Term) float64 { return math.Exp(float64(t.Score - top)) }
	e.unfollowed, e.frame = odds(unfollowed), odds(frame)
	all, allLoosely := e.unfollowed+e.frame, math.Sqrt(e.unfollowed)
	if s.wide {
		s.reading.readSlips(s.f)
	}
	for _, c := range s.candidates {
		p, fit := odds(choice.Term{Score: c.score}), float64(c.fit)
		all, allLoosely = all+p, allLoosely+math.Sqrt(p)
		e.fit, e.careless = e.fit+p*fit, e.careless+math.Sqrt(p)*fit
		if fit <= fitCutOff {
			e.rival = max(e.rival, p)
		}
		if fit <= fitCutOff && p > negligible && s.wide {
			e.swapped += p * s.reading.swapped.fit(c.value)
			e.shifted += p * s.reading.shifted.fit(c.value)
			e.near += p * s.reading.near.fit(c.value)
			e.around += p * s.reading.around.fit(c.value)
		}
	}
	for _, p := range []*float64{&e.fit, &e.unfollowed, &e.frame, &e.rival, &e.swapped, &e.shifted, &e.near, &e.around} {
		*p /= all
	}
	e.careless /= allLoosely
	return e
}

func (f *figure) roundness() float64 {
	switch d := f.meanings[0]; {
	case f.isRound(1):
		return 0.05
	case f.isRound(2) && math.Mod(math.Round(d.value/d.roundStep()), 5) == 0:
		return 0.015
	case f.isRound(2):
		return 0.002
	case f.isRound(3):
		return 0.00005
	}
	return 0
}

// otherwise returns how likely a right answer is to have this figure by none of the meanings that the search found.
func (e *evidence) otherwise() float64 {
	return e.unfollowed*unfollowedDensity*e.coarseness + e.frame*e.roundness
}

// ifRight returns how likely a right answer is to have this figure.
func (e *evidence) ifRight() float64 { return e.fit + e.otherwise() + math.SmallestNonzeroFloat32 }

// ifWrong returns, roughly, how likely a wrong figure is to be this one: by a slip, a near miss, an invention or a careless calculation.
func (e *evidence) ifWrong() float64 {
	return 0.05*(e.swapped+e.shifted) + e.coarseness*(0.8*e.near+0.1*e.around+0.04) + 0.2*e.careless
}

// isSure reports whether the figure is plainly what its sentence means.
func (e *evidence) isSure() bool { return e.fit > 0.3 && e.fit > 2*e.rival }

// isLikely reports whether its source may guide the search for other figures.
func (e *evidence) isLikely() bool { return e.fit > 0.02 && e.hasSource() }

// hasSource reports whether a meaning explains the figure, and much better than chance would.
func (e *evidence) hasSource() bool { return e.fit > e.otherwise() && e.fit > 0.05*e.coarseness }
