//go:build bench && linux

package ingest

import (
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/genietrail/genietrail/internal/fakeworkspace"
)

const pageSize = 100

// digest is what the store and the workspace must agree on for each turn.
type digest struct {
	Question, Status, Rating string
	Answered, Partial        bool
	Queries, Results         int
}

func digestOf(turn fakeworkspace.TurnTruth, withRows bool) digest {
	d := digest{
		Question: turn.Question, Status: string(turn.Status), Rating: ratingName(turn.Rating), Answered: turn.Answer != "", Queries: len(turn.Queries),
	}
	if withRows {
		d.Results = results(turn)
	}
	return d
}

func ratingName(rating fakeworkspace.Rating) string {
	return map[fakeworkspace.Rating]string{fakeworkspace.Up: "up", fakeworkspace.Down: "down"}[rating]
}

// results counts a turn's queries that have a result to fetch.
func results(turn fakeworkspace.TurnTruth) (n int) {
	for _, query := range turn.Queries {
		if query.Columns != nil {
			n++
		}
	}
	return n
}

// checkStore fails the benchmark unless the store holds exactly the workspace's turns.
func checkStore(b *testing.B, pool *pgxpool.Pool, workspace *fakeworkspace.Workspace, withRows bool) {
	b.Helper()
	missing := map[string]digest{}
	for _, turn := range workspace.Truth().Turns {
		missing[turn.MessageID] = digestOf(turn, withRows)
	}
	rows, _ := pool.Query(b.Context(), `
		SELECT message_id, question, status, coalesce(rating, ''), answer IS NOT NULL, partial, query_count, coalesce(s.results, 0)
		FROM genie_turns
		LEFT JOIN (SELECT trace_id, count(*) AS results FROM genie_steps WHERE $1 AND output ? 'rows' GROUP BY 1) s USING (trace_id)`, withRows)
	var id string
	var got digest
	_, err := pgx.ForEachRow(rows, []any{&id, &got.Question, &got.Status, &got.Rating, &got.Answered, &got.Partial, &got.Queries, &got.Results}, func() error {
		want := missing[id]
		delete(missing, id)
		if got != want {
			return fmt.Errorf("turn %s is stored as %+v, want %+v", id, got, want)
		}
		return nil
	})
	must(b, err)
	if len(missing) > 0 {
		b.Fatalf("%d turns are not stored", len(missing))
	}
}

// requestFloor is the fewest requests that can import everything with its rows: the lists' pages, one for each
// conversation, one more in agent mode, one for each result and one for each user. Among the results are those of the
// statements that failed in a chat turn that went on to succeed: only the result tells of the failure.
func requestFloor(truth fakeworkspace.Truth) (floor, failedStatements int) {
	pages := func(entries int) int { return max((entries+pageSize-1)/pageSize, 1) }
	floor = pages(len(truth.Spaces))
	for _, space := range truth.Spaces {
		floor += pages(space.Conversations) + space.Conversations
	}
	agents, users := map[string]bool{}, map[int64]bool{}
	for _, turn := range truth.Turns {
		if turn.Agent {
			agents[turn.ConversationID] = true
		}
		users[turn.UserID] = true
		floor += results(turn)
		if !turn.Agent && turn.Status == fakeworkspace.Completed {
			failedStatements += len(turn.Queries) - results(turn)
		}
	}
	return floor + failedStatements + len(agents) + len(users), failedStatements
}

// ratedConversations counts those whose comments are imported, at one request each.
func ratedConversations(truth fakeworkspace.Truth) int {
	rated := map[string]bool{}
	for _, turn := range truth.Turns {
		if turn.Rating != "" {
			rated[turn.ConversationID] = true
		}
	}
	return len(rated)
}
