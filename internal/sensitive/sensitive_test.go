package sensitive_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/genietrail/genietrail/internal/secret"
	"github.com/genietrail/genietrail/internal/sensitive"
)

// The tokens are put together here, so that no scanner takes this file for a leak.
const (
	hex32    = "0123456789abcdef" + "fedcba9876543210"
	base62x9 = "aB3dE5gH7"
)

var values = map[sensitive.Kind][]string{
	sensitive.Email: {
		"ana@example.com", "Ana.Berg+news@mail.example.co.uk", "o'neil@example.org", "jürgen@müller.example", "4111111111111111@example.com",
	},
	sensitive.Phone: {
		"+1 415 555 0132", "+14155550132", "(415) 555-0132", "415-555-0132", "415.555.0132", "1-800-555-0199", "+1 (415) 555-0132",
		"+44 20 7946 0958", "+44 (0)20 7946 0958", "020 7946 0958", "07700 900123", "+49 30 901820", "06 39 98 12 34", "+33\u00a06\u00a039\u00a098\u00a012\u00a034",
		"+91-98765-43210", "+34 612 345 678", "(02) 5550 1234",
	},
	sensitive.Card: {
		"4111111111111111", "4111 1111 1111 1111", "5555-5555-5555-4444", "2223003122003222", "378282246310005", "3782 822463 10005",
		"6011111111111117", "3566002020360505", "30569309025904", "6205 5000 0000 0000 004",
	},
	sensitive.IBAN: {
		"DE89370400440532013000", "DE89 3704 0044 0532 0130 00", "gb82 west 1234 5698 7654 32", "FR1420041010050500013M02606", "NO9386011117947",
	},
	sensitive.AccessToken: {
		"dapi" + hex32, "dapi" + hex32 + "-2", "dose" + hex32, secret.NewToken(), "AKIA" + "IOSFODNN7EXAMPLE", "ghp_" + strings.Repeat(base62x9, 4),
		"xoxb-" + "1234567890-1234567890123-" + strings.Repeat(base62x9, 3), "sk_live_" + strings.Repeat(base62x9, 3),
		"eyJhbGciOiJIUzI1NiJ9." + "eyJzdWIiOiIxIn0." + strings.Repeat(base62x9, 4),
	},
}

var marks = regexp.MustCompile(`«[a-z_]+:|»`)

func marked(text string) string {
	var b strings.Builder
	at := 0
	for _, m := range sensitive.Find(text) {
		fmt.Fprintf(&b, "%s«%s:%s»", text[at:m.Start], m.Kind, text[m.Start:m.End])
		at = m.End
	}
	return b.String() + text[at:]
}

func expect(t *testing.T, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if got := marked(marks.ReplaceAllString(want, "")); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestValuesAreFoundWholeWhereverTheyStand(t *testing.T) {
	for kind, list := range values {
		for _, value := range list {
			for _, frame := range []string{"%s", "Use %s.", "(%s)", `{"v":"%s"}`, "| 12 | %s | 7 |", "WHERE v = '%s'", "a,%s,12", "**%s**\n", "連絡先は%sです"} {
				expect(t, fmt.Sprintf(frame, "«"+string(kind)+":"+value+"»"))
			}
		}
	}
}

func TestWordsAroundAValue(t *testing.T) {
	expect(t,
		"Phone: «phone:4155550132», her phone number is «phone:030 901820»", `{"mobile_no": "«phone:9876543210»"}`,
		"card «card:4111 1111 1111 1111» 12/28, «email:a@example.com»;«email:b@example.com»", "Call «phone:+1 415 555 0132» 24 hours a day",
		"«card:4111111111111111» «card:5555555555554444»", "«card:4111 1111 1111 1111» «card:5555 5555 5555 4444»",
		"user_id = 4111111111111111", "order 4111111111111111", "https://example.com/?o=4111111111111111", "Phone sales were 12345678",
	)
}

func TestBusinessDataIsLeftAlone(t *testing.T) {
	expect(t,
		"4111111111111112", "1444828305810485", "4111111111111111111", "0.4111111111111111", "4111111111111111.5", "ORD-4111111111111111",
		"1767225600", "1767225600000", "1767225600000000", "4155550132", "2026-03-14 09:30:15", "2026-03-14T09:30:15.000+01:00", "01.02.2026 10:15",
		"2021 2022 2023 2024 2025", "1,234,567,890.12", "+1 234 567 890", "+1234567.891", "+12345678", "1.2345678E7", "250 300 4100",
		"114-3941689-8772232", "123-456-7890", "PO-415-555-0132", "978-3-16-148410-0", "192.168.100.200", "14.3.1.20260314",
		"41111111-1111-1111-8111-411111111111", hex32, "DE89370400440532013001", "DE8937040044053201300", "XX89370400440532013000",
		"logo@2x.png", "react@18.2.0", "sales@v12", "@channel", "10@4.50", "git@example.com:team/repo", "abfss://raw@lake.dfs.example.net/x",
		"dapi"+hex32[:31], "dapi"+strings.Repeat("0", 32), "ghp_"+strings.Repeat("x", 36), "ASIAPACIFIC2026Q1SUM", "gtr_monthly_revenue_by_region_and_product",
	)
}

// Nothing tells a card from a bare id that has an issuer's prefix and passes the Luhn test. Other ids are never flagged.
func TestRandomIDsAreSeldomFlagged(t *testing.T) {
	const samples = 20_000
	random := rand.New(rand.NewPCG(1, 2))
	for digits, low := 6, int64(100_000); digits <= 18; digits, low = digits+1, low*10 {
		flagged := 0
		for range samples {
			flagged += len(sensitive.Find(fmt.Sprint(low + random.Int64N(9*low))))
		}
		allowed := map[int]float64{14: 0.004, 15: 0.004, 16: 0.035}[digits]
		if share := float64(flagged) / samples; share > allowed {
			t.Errorf("%.2f%% of ids of %d digits are flagged", 100*share, digits)
		} else if share > 0 {
			t.Logf("%d digits: %.2f%%", digits, 100*share)
		}
	}
}

func TestAColumnSettlesBareDigits(t *testing.T) {
	const valid, invalid = "4111111111111111", "4111111111111112"
	for _, c := range []struct {
		name  string
		cells []string
		want  sensitive.Kind
	}{
		{"pan", []string{valid}, sensitive.Card},
		{"user_id", []string{valid}, ""},
		{"asker", []string{valid, invalid, "1444828305810485"}, ""},
		{"payment_id", []string{valid, "5555555555554444", "378282246310005"}, sensitive.Card},
		{"user_id", []string{"ana@example.com", invalid}, sensitive.Email},
		{"Phone Number", []string{"4155550132"}, sensitive.Phone},
		{"phone_sales", []string{"4155550132"}, ""},
	} {
		rows := [][]*string{{nil}, {}}
		for i := range c.cells {
			rows = append(rows, []*string{&c.cells[i]})
		}
		var got sensitive.Kind
		for _, m := range sensitive.NewColumn(c.name, rows, 0).Find(c.cells[0]) {
			got = m.Kind
		}
		if got != c.want {
			t.Errorf("%s %v: got %q, want %q", c.name, c.cells, got, c.want)
		}
	}
}

func TestOneWrongDigitSpoilsACardOrAnIBAN(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := []byte(rapid.SampledFrom([]string{"4111111111111111", "378282246310005", "DE89370400440532013000"}).Draw(t, "value"))
		i := rapid.IntRange(2, len(value)-1).Draw(t, "place")
		value[i] = '0' + (value[i]-'0'+rapid.ByteRange(1, 9).Draw(t, "by"))%10
		if found := sensitive.Find(string(value)); found != nil {
			t.Fatalf("%s gives %v", value, found)
		}
	})
}

var plainCells = []string{"North America", "48210", "1234567.89", "2026-03-14T09:30:15.000Z", "1444828305810485", "true", "ORD-20481", hex32}

func TestPlainCellsCostNoAllocation(t *testing.T) {
	for _, cell := range plainCells {
		if n := testing.AllocsPerRun(10, func() { sensitive.Find(cell) }); n > 0 {
			t.Errorf("%s: %v allocations", cell, n)
		}
	}
}

func FuzzFind(f *testing.F) {
	for _, list := range values {
		for _, value := range list {
			f.Add("tel " + value + " " + value)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, m := range sensitive.Find(text) {
			if m.Start < end || m.End <= m.Start || m.End > len(text) || values[m.Kind] == nil {
				t.Fatalf("%+v in %q", m, text)
			}
			if utf8.ValidString(text) && !utf8.ValidString(text[m.Start:m.End]) {
				t.Fatalf("%+v splits a character of %q", m, text)
			}
			end = m.End
		}
	})
}

func BenchmarkFind(b *testing.B) {
	b.Run("cell", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			sensitive.Find(plainCells[i%len(plainCells)])
		}
	})
	b.Run("prose", func(b *testing.B) {
		text := strings.Repeat("North Sound carried 48,210 riders in March 2026, up 15.1% on the year before. ", 20)
		b.SetBytes(int64(len(text)))
		for b.Loop() {
			sensitive.Find(text)
		}
	})
}
