package grounded

import (
	"math"
	"slices"
	"strconv"
	"testing"
)

func meaningsOf(text string) (values []float64) {
	meanings, n := readNumeral(text[:numeralEnd(text, 0)])
	for _, meaning := range meanings[:n] {
		values = append(values, meaning.value)
	}
	return values
}

func TestNumeralsMeanWhatTheirSeparatorsAllow(t *testing.T) {
	for text, want := range map[string][]float64{
		"12": {12}, "1,234": {1234, 1.234}, "1.234": {1.234, 1234}, "0,125": {0.125}, "1,23": {1.23}, "1234,567": {1234.567},
		"1,234.5": {1234.5}, "1.234,5": {1234.5}, "1 234,5": {1234.5}, "1’234.5": {1234.5}, "12,34,567": {1234567}, "1.5E3": {1500},
		"2026 450": {2026}, "12, 34": {12}, "12e7": {12}, "007": nil, "1.2.3": nil, "14.03.2026": nil, "1,2,3": nil,
	} {
		if got := meaningsOf(text); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
}

func FuzzNumeral(f *testing.F) {
	for _, seed := range []string{"1,234.5", "1.234.567,89", "1 234", "12,34,567", "1.2E7", "9.9e-12x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !isDigit(text, 0) {
			return
		}
		values := meaningsOf(text)
		if slices.ContainsFunc(values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) || v < 0 }) {
			t.Fatalf("%q means %v", text, values)
		}
		want, err := strconv.ParseFloat(text[:numeralEnd(text, 0)], 64)
		if err == nil && len(values) > 0 && !nearlyEqual(want, values[0]) {
			t.Fatalf("%q means %v, but %v to strconv", text, values, want)
		}
	})
}
