package check

import "testing"

func TestRephrasingIsToldFromExploring(t *testing.T) {
	for _, c := range []struct {
		first, second string
		want          bool
	}{
		{"Revenue by region last month", "revenue by region last month?", true},
		{"What was revenue by region last month?", "Show last month's revenue for each region", true},
		{"How many open tickets do we have?", "Number of open tickets", true},
		{"Top customers by revenue", "Which customers bring the highest revenue?", true},
		{"Revenue by region", "Net revenue by region please", true},
		{"先月の地域別の売上", "地域別の先月の売上を教えて", true},
		{"Revenue by region last month", "Revenue by region last quarter", false},
		{"Revenue by region in 2025", "2026 revenue by region", false},
		{"Revenue by region last month", "Revenue by product last month", false},
		{"Open orders for Acme", "Show Globex open orders", false},
		{"Revenue by region", "Headcount by office", false},
		{"Can you chart that?", "Can you chart that?", false},
		{"", "", false},
	} {
		if got := rephrases(c.first, c.second); got != c.want {
			t.Errorf("%q then %q: got %t", c.first, c.second, got)
		}
	}
	if !corrects(" No, I meant gross") || corrects("Now by region") {
		t.Error("a correction is not told from a follow-up")
	}
}
