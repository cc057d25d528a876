package ui

import (
	"math"
	"strconv"
)

// Chart draws one or more series over the same days. It is SVG placed in percentages, so it fits any width without a script.
type Chart struct {
	Label  string // what it shows, for those who cannot see it
	Series []Series
	Points []Point
	Lines  bool                 // in place of stacked bars
	Whole  bool                 // the values are counts, so the axis has no fractions
	Format func(float64) string // of a value on the axis
}

// Series names one of each point's values.
type Series struct {
	Name string
	Tone Tone
}

// Point is one day.
type Point struct {
	Label  string
	Tip    string    // what hovering says
	Href   string    // what it counts
	Values []float64 // one for each series; NaN where it is unknown
}

// Share is a part of a Meter.
type Share struct {
	Label string
	Tone  Tone
	Count int
}

const (
	gridLines  = 2
	axisLabels = 6
)

// top is a round value at or above the highest, which the grid lines divide evenly.
func (c Chart) top() float64 {
	var highest float64
	for i, point := range c.Points {
		for series := range point.Values {
			if c.known(i, series) {
				highest = max(highest, c.height(i, series))
			}
		}
	}
	step := highest / gridLines
	if step == 0 || c.Whole && step < 1 {
		step = 1
	}
	unit := math.Pow(10, math.Floor(math.Log10(step)))
	return gridLines * unit * math.Ceil(step/unit)
}

func (c Chart) known(point, series int) bool {
	return point >= 0 && point < len(c.Points) && !math.IsNaN(c.Points[point].Values[series])
}

// height is where a value ends: on a line by itself, in a bar on top of the series before it.
func (c Chart) height(point, series int) float64 {
	values := c.Points[point].Values
	if c.Lines || series == 0 {
		return values[series]
	}
	return c.height(point, series-1) + values[series]
}

// across is a length or a place along the axis of days, given in days.
func (c Chart) across(days float64) string { return percent(days / float64(len(c.Points))) }

// labelled spaces the axis labels evenly, counting back from the last day.
func (c Chart) labelled(point int) bool {
	return (len(c.Points)-1-point)%((len(c.Points)+axisLabels-1)/axisLabels) == 0
}

func percent(share float64) string { return strconv.FormatFloat(100*share, 'f', 2, 64) + "%" }

func total(shares []Share) (sum float64) {
	for _, share := range shares {
		sum += float64(share.Count)
	}
	return sum
}
