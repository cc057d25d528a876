package doctor

import (
	"fmt"
	"slices"
	"time"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/trace"
)

const longestLatency = 2 * time.Hour

func (s *sample) messageFields() Finding {
	all := s.messages()
	malformed := countIf(all, func(m connector.Message) bool { return m.Malformed })
	lacking := countIf(all, func(m connector.Message) bool { return m.UserID == "" || m.CreatedAt.IsZero() })
	novel := countIf(all, func(m connector.Message) bool {
		return slices.ContainsFunc(m.Attachments, func(a connector.Attachment) bool {
			return a.Text == nil && a.Query == nil && a.Chart == nil && a.SuggestedQuestions == nil
		})
	})
	switch {
	case len(all) == 0:
		return untested("No turn was read.")
	case malformed > 0:
		return fails("%d of %d turns have a field that cannot be read.", malformed, len(all)).so("Their traces have a gap. Please report this.")
	case lacking > 0:
		return differs("%d of %d turns have no user id or no time.", lacking, len(all)).so("Their traces show these as unknown.")
	case novel > 0:
		return holds("%d turns are readable. In %d, an attachment is empty or of an unknown kind, and is left out.", len(all), novel)
	}
	return holds("%d turns are readable, with their user and time.", len(all))
}

func (s *sample) latency() Finding {
	final := slices.DeleteFunc(s.messages(), func(m connector.Message) bool { return !trace.Final(m.Status) || m.CreatedAt.IsZero() })
	absent := countIf(final, func(m connector.Message) bool { return m.UpdatedAt.IsZero() })
	moved := countIf(final, func(m connector.Message) bool { return m.UpdatedAt.Sub(m.CreatedAt) > longestLatency })
	switch {
	case len(final) == 0:
		return untested("No finished turn was read.")
	case absent > 0:
		return differs("%d of %d finished turns have no time of their last update.", absent, len(final)).so("The latency of such a chat turn is unknown.")
	case moved > 0:
		return differs("%d of %d finished turns were last updated hours after they were asked.", moved, len(final)).
			so("A rating or a re-run may move that time. A latency is fixed at first sight, so only turns that are imported late can be off.")
	}
	return holds("%d finished turns have a plausible time of their last update.", len(final))
}

func (s *sample) ratings() Finding {
	rated := countIf(s.messages(), func(m connector.Message) bool { return m.Rating == "POSITIVE" || m.Rating == "NEGATIVE" })
	if rated == 0 {
		return untested("No turn shows a rating.").so("Rate an answer in a new conversation and run this again. If it still does not show, Databricks hides ratings from managers.")
	}
	return holds("%d of %d turns show a rating.", rated, len(s.messages()))
}

func (s *sample) agentItems() Finding {
	var turns, inItems, inMessages, nowhere int
	for _, c := range s.conversations {
		if connector.CauseOf(c.itemsErr) == connector.CauseFeatureDisabled && c.Mode == connector.ModeAgent {
			return fails("The workspace has agent-mode conversations, but their API is turned off.").
				so("Their traces lack the reasoning, and perhaps the answer. Ask a workspace admin to turn on the Genie agent API's preview.")
		}
		for _, m := range c.messages {
			if len(c.items) == 0 || !trace.Succeeded(m.Status) {
				continue
			}
			turns++
			switch {
			case slices.ContainsFunc(c.items, func(i connector.Item) bool {
				return i.MessageID == m.ID && i.Kind == connector.ItemAnswer && i.Text != ""
			}):
				inItems++
			case hasText(m):
				inMessages++
			default:
				nowhere++
			}
		}
	}
	switch {
	case turns == 0:
		return untested("No finished agent-mode turn could be read.")
	case nowhere > 0:
		return fails("%d of %d agent-mode turns have an answer in neither their items nor their message.", nowhere, turns).
			so("Their traces have a gap. Please report this.")
	case inMessages > 0:
		return differs("%d of %d agent-mode turns have their answer in the message alone.", inMessages, turns).so("It is read from there.")
	}
	return holds("%d agent-mode turns have items, which hold their answers.", inItems)
}

func hasText(m connector.Message) bool {
	return slices.ContainsFunc(m.Attachments, func(a connector.Attachment) bool { return a.Text != nil })
}

// withheld is true for a refusal, and for an empty reply where a turn has no prose either and is too young to expire.
func (r result) withheld() bool {
	return connector.CauseOf(r.err) == connector.CauseForbidden || r.State == connector.ResultExpired && !hasText(r.message) && r.age < time.Hour
}

func (s *sample) queryResults() Finding {
	var ready, chunked, declined, rowless int
	youngestGone := connector.ResultLifetime
	for _, r := range s.results {
		switch {
		case r.withheld():
		case r.err != nil && r.age < connector.ResultLifetime:
			declined++
		case r.State == connector.ResultExpired:
			youngestGone = min(youngestGone, r.age)
		case r.State == connector.ResultReady && len(r.Rows) == 0 && !r.Cut && optional.OrZero(r.RowCount) > 0:
			rowless++
		case r.State == connector.ResultReady:
			ready++
			if r.Truncated && !r.Cut && !r.query.Truncated {
				chunked++
			}
		}
	}
	seen := fmt.Sprintf("%d of %d results are there.", ready, len(s.results))
	switch {
	case s.NoResults:
		return untested("The connection keeps no rows (result_rows is 0), so none were asked for.")
	case rowless > 0:
		return fails("%s %d have a row count but no rows.", seen, rowless).so("Their traces have a gap. Please report this.")
	case declined > 0:
		return differs("%s %d under a week old answer with an error that does not say why.", seen, declined).
			so("They may have expired early. Their traces have a gap; a frequent sync fetches rows while they last.")
	case youngestGone < connector.ResultLifetime:
		return differs("%s One is gone at an age of %.0f hours, where we expect a week.", seen, youngestGone.Hours()).
			so("Rows are fetched at first sight, so keep syncs running. A backfill finds fewer of them.")
	case chunked > 0:
		return differs("%s %d come with only a part of their rows.", seen, chunked).so("That part is kept, and the cut is flagged.")
	case ready == 0:
		return untested("No readable query is under a week old.")
	}
	return holds("%s", seen)
}

func (s *sample) statementIDs() Finding {
	named := slices.DeleteFunc(slices.Clone(s.results), func(r result) bool {
		return r.State != connector.ResultReady || r.StatementID == "" || r.query.StatementID == ""
	})
	unequal := countIf(named, func(r result) bool { return r.StatementID != r.query.StatementID })
	switch {
	case len(named) == 0:
		return untested("No result and query both name their statement.")
	case unequal > 0:
		return fails("%d of %d results name another statement than their query does.", unequal, len(named)).
			so("genietrail takes such rows for those of an edited query, and leaves them out as a gap. If this lasts, please report it.")
	}
	return holds("%d results name the same statement as their query.", len(named))
}
