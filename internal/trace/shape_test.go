package trace

import "testing"

func TestSQLShapeIgnoresLiteralsAndLayoutOnly(t *testing.T) {
	groups := [][]string{
		{
			"SELECT a FROM t WHERE b = 'x' AND c IN (1, 2, 3) LIMIT 5",
			"select `a`\r\nfrom T -- it's a note\nwhere b='it''s' and c in (-4.5) /* 'x */ limit 10;",
			`SELECT a FROM t WHERE b = "a\"b" AND c IN (:first, :second) LIMIT 1e3`,
		},
		{"SELECT a FROM t WHERE b = 'x' AND c NOT IN (1) LIMIT 5"},
		{"SELECT q1 FROM t"}, {"SELECT q2 FROM t"},
		{"SELECT a - 1 FROM t"}, {"SELECT a + 1 FROM t"},
		{"SELECT a::int FROM t"}, {"SELECT a::date FROM t"},
		{"SELECT größe FROM t", "SELECT GRÖßE FROM t"},
	}
	seen := map[int64]string{}
	for _, group := range groups {
		shape := sqlShape(group[0])
		if other, taken := seen[shape]; taken {
			t.Errorf("%q has the shape of %q", group[0], other)
		}
		seen[shape] = group[0]
		for _, sql := range group[1:] {
			if sqlShape(sql) != shape {
				t.Errorf("%q lacks the shape of %q", sql, group[0])
			}
		}
	}
}

func FuzzSQLShape(f *testing.F) {
	f.Add("SELECT 'a\\', `b /* c -- :d \xff")
	f.Fuzz(func(t *testing.T, sql string) {
		if sqlShape(sql) != sqlShape("/* note */ "+sql) {
			t.Errorf("a leading comment changed the shape of %q", sql)
		}
	})
}
