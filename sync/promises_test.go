package sync_test

import (
	"reflect"
	"slices"
	"time"

	"github.com/genietrail/genietrail/coverage"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/trace"
)

// check holds the store to what complete_from and complete_as_of promise, and to never losing anything.
func (h *history) check() {
	h.T.Helper()
	stored := h.Traces()
	spaces, err := h.App.Spaces(h.Ctx, h.Admin, h.ConnectionID)
	h.Must(err)
	for _, space := range spaces {
		h.checkSpace(space, stored)
	}
	for id, t := range stored {
		h.checkRowsBelong(t, h.versions[id])
	}
	for id, before := range h.lastStored {
		h.checkNothingLost(before, stored[id])
	}
	if h.lastStored = stored; h.T.Failed() {
		h.T.FailNow()
	}
}

func (h *history) checkSpace(space coverage.Space, stored map[string]trace.Trace) {
	if space.CompleteFrom == nil {
		return
	}
	if before, known := h.completeFrom[space.ID]; known && space.CompleteFrom.After(before) {
		h.T.Errorf("complete_from slid from %v to %v", before, space.CompleteFrom)
	}
	h.completeFrom[space.ID] = *space.CompleteFrom
	var turns int64
	for _, turn := range h.turns {
		if turn.Conversation.Space.ID != space.ID {
			continue
		}
		t, isStored := stored[turn.ID]
		if isStored {
			turns++
		}
		if space.CompleteAsOf != nil && !turn.Truth().AskedAt.Before(*space.CompleteFrom) {
			h.checkPromise(h.versions[turn.ID], *space.CompleteAsOf, t, isStored)
		}
	}
	equal(h.T, "the space's count of turns", space.Turns, turns)
}

// checkPromise: a turn that was final at asOf is stored as it stood then or later, or with its gap named.
func (h *history) checkPromise(versions []version, asOf time.Time, t trace.Trace, isStored bool) {
	then := slices.IndexFunc(versions, func(v version) bool { return v.since.After(asOf) }) - 1
	if then == -2 {
		then = len(versions) - 1
	}
	if then < 0 || !versions[then].Status.Final() {
		return
	}
	versions = versions[then:]
	latest := versions[len(versions)-1]
	hidden := slices.ContainsFunc(versions, func(v version) bool { return v.Private || v.Deleted || !v.Reachable })
	switch {
	case !isStored && (latest.Deleted || hidden && h.refused(latest.ConversationID)):
	case !isStored:
		h.T.Errorf("turn %s, final by %v, is not stored", latest.MessageID, asOf)
	case hidden && (t.Private || t.DeletedAtSource || latest.Deleted):
	case slices.ContainsFunc(versions, func(v version) bool { return matches(t, v.TurnTruth) }):
		h.promisesKept++
	default:
		h.T.Errorf("as of %v, turn %s is stored as\n%+v\nbut stood as\n%+v", asOf, latest.MessageID, describe(t), versions[0].TurnTruth)
	}
}

func (h *history) refused(conversationID string) (refused bool) {
	h.Must(h.Pool.QueryRow(h.Ctx, "SELECT EXISTS (SELECT FROM conversations WHERE conversation_id = $1 AND refused)", conversationID).Scan(&refused))
	return refused
}

// matches reports whether a trace is the turn, but for the parts that it says it lacks.
func matches(t trace.Trace, truth fake.TurnTruth) bool {
	lacks := func(part trace.Part) bool {
		return slices.ContainsFunc(t.Gaps, func(g trace.Gap) bool { return g.Part == part })
	}
	rating := map[fake.Rating]*trace.Rating{fake.Up: new(trace.Up), fake.Down: new(trace.Down)}[truth.Rating]
	if t.Question != truth.Question || !reflect.DeepEqual(t.Rating, rating) ||
		t.Status != string(truth.Status) && (t.Status != trace.ResultExpired || truth.Status != fake.Completed) ||
		text(t.Answer) != truth.Answer && (t.Answer != nil || !lacks(trace.PartAnswer) && !lacks(trace.PartRows)) {
		return false
	}
	queries := t.Queries()
	if len(queries) == 0 && (t.Lacks(trace.Withheld) || lacks(trace.PartAnswer) || truth.Private) {
		return true
	}
	return slices.EqualFunc(queries, truth.Queries, func(step *trace.Step, query fake.QueryTruth) bool {
		return step.Input.SQL == query.SQL && (query.Rows == nil || step.Output.HasResult() || lacks(trace.PartRows))
	})
}

// checkRowsBelong: stored rows are those that their statement, with that SQL, really gave.
func (h *history) checkRowsBelong(t trace.Trace, versions []version) {
	for _, step := range t.Queries() {
		gave := func(query fake.QueryTruth) bool {
			return query.SQL == step.Input.SQL && query.StatementID == step.Output.StatementID && reflect.DeepEqual(fake.Cells(query.Rows), step.Output.Rows)
		}
		if step.Output.HasResult() && !slices.ContainsFunc(versions, func(v version) bool { return slices.ContainsFunc(v.Queries, gave) }) {
			h.T.Errorf("turn %s shows rows that %q never gave", t.MessageID, step.Input.SQL)
		}
	}
}

// checkNothingLost: an answer goes only for a newer one, and rows only with their query, when Genie has replaced it.
func (h *history) checkNothingLost(before, after trace.Trace) {
	if after.MessageID == "" || before.Answer != nil && after.Answer == nil || trace.Succeeded(before.Status) && after.Status != before.Status {
		h.T.Errorf("turn %s went from\n%+v\nto\n%+v", before.MessageID, describe(before), describe(after))
		return
	}
	current := h.Workspace.Turn(before.MessageID).Truth().Queries
	for _, was := range before.Queries() {
		replaced := !slices.ContainsFunc(current, func(q fake.QueryTruth) bool { return q.SQL == was.Input.SQL })
		kept := slices.ContainsFunc(after.Queries(), func(is *trace.Step) bool {
			return is.Input.SQL == was.Input.SQL && (reflect.DeepEqual(is.Output.Rows, was.Output.Rows) || is.Output.HasResult() && text(after.Answer) != text(before.Answer))
		})
		if was.Output.HasResult() && !kept && !replaced {
			h.T.Errorf("turn %s lost the rows of %q", before.MessageID, was.Input.SQL)
		}
	}
}

// checkConverged: with all access back, every space is fresh, and nothing is still taken for private.
func (h *history) checkConverged() {
	for _, space := range h.spaces {
		if got := h.Space(space.ID); got.CompleteAsOf == nil || got.CompleteAsOf.Before(h.Clock.Ago(day)) {
			h.T.Errorf("space %s is complete as of %v, at %v", space.ID, got.CompleteAsOf, h.Clock.Now())
		}
	}
	for id, t := range h.lastStored {
		truth := h.Workspace.Turn(id).Truth()
		if t.DeletedAtSource != truth.Deleted || !truth.Deleted && (t.Private || t.Lacks(trace.Withheld)) {
			h.T.Errorf("turn %s ends as\n%+v\nbut is\n%+v", id, describe(t), truth)
		}
	}
	if h.promisesKept < 50 {
		h.T.Errorf("only %d promises were put to the test", h.promisesKept)
	}
}

func describe(t trace.Trace) any {
	var sql []string
	for _, query := range t.Queries() {
		sql = append(sql, query.Input.SQL)
	}
	return struct {
		Status, Answer   string
		Rated            bool
		SQL              []string
		Gaps             []trace.Gap
		Private, Deleted bool
	}{t.Status, text(t.Answer), t.Rating != nil, sql, t.Gaps, t.Private, t.DeletedAtSource}
}
