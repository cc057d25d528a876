// Package doctor tests a workspace against what genietrail assumes of Databricks. It reads a small sample, and reports
// only counts and its own words: no question, answer, row, title, name, id or host.
package doctor

import (
	"context"
	"fmt"
	"time"

	"github.com/genietrail/genietrail/connector"
)

// Result is how a check came out.
type Result string

// The results.
const (
	Holds    Result = "holds"
	Differs  Result = "differs"  // from what we assume, and genietrail copes
	Fails    Result = "fails"    // something does not arrive until a person acts
	Untested Result = "untested" // the sample has nothing to test it on
)

// Finding is the outcome of one check.
type Finding struct {
	Check  string `json:"check" example:"list_order"`
	Result Result `json:"result" enum:"holds,differs,fails,untested"`
	Detail string `json:"detail"`
	Advice string `json:"advice,omitempty" doc:"What it means for the import, and how to fix it"`
}

// Report is what an examination found.
type Report struct {
	Findings []Finding `json:"findings" nullable:"false"`
	Requests int       `json:"requests"`
	Cut      bool      `json:"cut" doc:"The limit on requests or time ended the sampling early"`
}

// Count returns the number of checks with this result.
func (r Report) Count(result Result) int {
	return countIf(r.Findings, func(f Finding) bool { return f.Result == result })
}

// Options say what an examination may read.
type Options struct {
	Now time.Time
	// MayRead reports whether a space's conversations may be read.
	MayRead func(spaceID string) bool
	// NoResults keeps query results from being fetched.
	NoResults bool
}

// Examine samples a workspace, under the client's own limiter if it has one. What Databricks does wrong is in the
// report; an error is ours, or ctx's.
func Examine(ctx context.Context, client *connector.Client, opts Options) (Report, error) {
	s, err := takeSample(ctx, client, opts)
	if err != nil {
		return Report{}, err
	}
	report := Report{Requests: s.budget.spent, Cut: s.cut}
	for _, check := range []struct {
		name  string
		judge func() Finding
	}{
		{checkCredential, s.credential},
		{"identity", s.whoAmI},
		{checkSpaces, s.spaceList},
		{checkPermissions, s.permissions},
		{checkPaging, s.paging},
		{"list_order", s.listOrder},
		{"time_units", s.timeUnits},
		{checkMessages, s.messageFields},
		{"latency", s.latency},
		{"ratings", s.ratings},
		{"agent_type", s.agentType},
		{checkItems, s.agentItems},
		{checkResults, s.queryResults},
		{"statement_ids", s.statementIDs},
		{checkNames, s.userNames},
		{checkSharing, s.chatSharing},
	} {
		finding := check.judge()
		if failure := s.failures[check.name]; failure != nil {
			finding = fails("%v.", failure)
		}
		finding.Check = check.name
		report.Findings = append(report.Findings, finding)
		if check.name == checkCredential && finding.Result != Holds {
			break
		}
	}
	return report, nil
}

// The checks that make requests of their own, and fail when those do.
const (
	checkCredential  = "credential"
	checkSpaces      = "spaces"
	checkPermissions = "permissions"
	checkPaging      = "paging"
	checkMessages    = "messages"
	checkItems       = "agent_items"
	checkResults     = "results"
	checkNames       = "names"
	checkSharing     = "chat_sharing"
)

func holds(format string, args ...any) Finding {
	return Finding{Result: Holds, Detail: fmt.Sprintf(format, args...)}
}

func differs(format string, args ...any) Finding {
	return Finding{Result: Differs, Detail: fmt.Sprintf(format, args...)}
}

func fails(format string, args ...any) Finding {
	return Finding{Result: Fails, Detail: fmt.Sprintf(format, args...)}
}

func untested(detail string) Finding { return Finding{Result: Untested, Detail: detail} }

func (f Finding) so(advice string) Finding {
	f.Advice = advice
	return f
}

func countIf[T any](items []T, matches func(T) bool) (n int) {
	for _, item := range items {
		if matches(item) {
			n++
		}
	}
	return n
}
