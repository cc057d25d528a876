package inventory

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	configuredBefore = `{"version": 2,
	"data_sources": {"tables": [
		{"identifier": "a.orders", "column_configs": [{"column_name": "amt", "synonyms": ["sum", "total"]}, {"column_name": "id"}]},
		{"identifier": "a.old", "description": ["Do not ", "use"]}]},
	"instructions": {
		"text_instructions": [{"id": "1", "content": ["One.\n", "Two."]}],
		"example_question_sqls": [{"id": "2", "question": ["Top ", "stores?"], "sql": ["SELECT 1\n", "FROM a.orders"]}]}}`
	configuredAfter = `{"version": 2,
	"data_sources": {"tables": [
		{"identifier": "a.orders", "column_configs": [{"column_name": "amt", "synonyms": ["sum"], "exclude": true}, {"column_name": "id"}]}],
		"volumes": [{"path": "/v"}]},
	"instructions": {
		"text_instructions": [{"id": "1", "content": ["Two.\n", "One."]}],
		"example_question_sqls": [{"id": "2", "question": ["Best stores?"], "sql": ["SELECT 2\n", "FROM a.orders"]}],
		"join_specs": [{"id": "3", "left": {"identifier": "a.orders"}, "right": {"identifier": "a.stores"}, "sql": ["o.s = s.id"]}]}}`
)

func TestChangesAreReadable(t *testing.T) {
	var got []string
	for _, c := range compare(partsOf(configuredBefore), partsOf(configuredAfter)) {
		got = append(got, fmt.Sprintf("%s %s %q -%q +%q", c.Section, c.Action, c.Name, c.Removed, c.Added))
	}
	want := []string{
		`Example SQL changed "Best stores?" -["Top stores?" "SELECT 1"] +["Best stores?" "SELECT 2"]`,
		`Instructions changed "" -["One." "Two."] +["Two." "One."]`,
		`Joins added "a.orders and a.stores" -[] +["left a.orders" "right a.stores" "o.s = s.id"]`,
		`Tables removed "a.old" -["description: Do not use"] +[]`,
		`Tables changed "a.orders" -["column amt › synonyms: sum, total"] +["column amt › exclude: true" "column amt › synonyms: sum"]`,
		`data_sources.volumes added "" -[] +["path: /v"]`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAMigrationAtDatabricksIsNoNewVersion(t *testing.T) {
	migrated := `{"instructions": {"sql_functions": [],
		"example_question_sqls": [{"sql": "SELECT 1\r\nFROM a.orders", "question": "Top stores?", "id": "9", "parameters": []}],
		"text_instructions": [{"id": "8", "content": ["One.\nTwo.\n"]}]},
	"version": 3, "config": {}, "benchmarks": null, "data_sources": {"tables": [
		{"identifier": "a.old", "description": ["Do not use"]},
		{"identifier": "a.orders", "column_configs": [{"column_name": "id"}, {"column_name": "amt", "synonyms": ["sum", "total"]}]}]}}`
	if before, after := partsOf(configuredBefore), partsOf(migrated); hashOf(before) != hashOf(after) {
		t.Errorf("the hashes differ, with the changes %+v", compare(before, after))
	}
}

func FuzzHashesDifferExactlyWhenThereAreChanges(f *testing.F) {
	for _, seed := range []string{configuredAfter, configuredBefore, "", "null", "[1]", `{"a":[[{"b":1}],2]}`, `{"a":{"a":{"a":{"a":{"a":{"a":{"a":{}}}}}}}}`} {
		f.Add(configuredBefore, seed)
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		before, after := partsOf(a), partsOf(b)
		if changes := compare(before, after); (hashOf(before) == hashOf(after)) != (len(changes) == 0) {
			t.Errorf("equal hashes: %v, with the changes %+v", hashOf(before) == hashOf(after), changes)
		}
	})
}
