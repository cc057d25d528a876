//go:build integration || sdk

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/jackc/pgx/v5"

	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/trace"
)

// turn is what is compared between the store and the workspace.
type turn struct {
	SpaceID, ConversationID, MessageID, UserID string
	Question, Answer, Status                   string
	Rating, RatingComment                      string
	Queries                                    []query
	Partial, Private, Deleted                  bool
}

type query struct {
	SQL  string
	Rows [][]*string
}

func ratingOf(rating fake.Rating) string {
	return string(map[fake.Rating]trace.Rating{fake.Up: trace.Up, fake.Down: trace.Down}[rating])
}

// turnsSince returns what a faultless import of the workspace would hold.
func (w *workspace) turnsSince(since time.Time) (turns []turn) {
	for _, t := range w.Truth().Turns {
		want := turn{
			SpaceID: t.SpaceID, ConversationID: t.ConversationID, MessageID: t.MessageID, UserID: fmt.Sprint(t.UserID),
			Question: t.Question, Answer: t.Answer, Status: string(t.Status), Rating: ratingOf(t.Rating), RatingComment: t.RatingComment,
		}
		for _, q := range t.Queries {
			want.Queries = append(want.Queries, query{q.SQL, fake.Cells(q.Rows)})
		}
		if !t.AskedAt.Before(since) {
			turns = append(turns, want)
		}
	}
	return turns
}

// store reads a database as an analyst would. It connects for each query, and so outlives the server's restarts.
type store struct {
	t   *testing.T
	url string
}

// scan runs a query of one value.
func (s store) scan(into any, sql string) {
	s.t.Helper()
	conn, err := pgx.Connect(s.t.Context(), s.url)
	must(s.t, err)
	defer conn.Close(context.Background())
	must(s.t, conn.QueryRow(s.t.Context(), sql).Scan(into))
}

func (s store) count(from string) (n int) {
	s.t.Helper()
	s.scan(&n, "SELECT count(*) FROM "+from)
	return n
}

func (s store) turns() (turns []turn) {
	s.t.Helper()
	var rows []byte
	s.scan(&rows, `
		SELECT coalesce(json_agg(t), '[]') FROM (
			SELECT space_id AS spaceid, conversation_id AS conversationid, message_id AS messageid, user_id AS userid, question,
			       answer, status, rating, rating_comment AS ratingcomment, queries, partial, private, deleted_at_source AS deleted
			FROM genie_turns LEFT JOIN (
				SELECT trace_id, json_agg(json_build_object('sql', input -> 'sql', 'rows', output -> 'rows') ORDER BY position) AS queries
				FROM genie_steps WHERE name = 'execute_sql' GROUP BY trace_id) q USING (trace_id)) t`)
	must(s.t, json.Unmarshal(rows, &turns))
	return turns
}

// difference says how the store differs from want, or returns "".
func (s store) difference(want []turn) string {
	s.t.Helper()
	stored, copies := map[string]turn{}, 0
	for _, t := range s.turns() {
		stored[t.MessageID] = t
		copies++
	}
	var missing, wrong int
	var example string
	doubled := copies - len(stored)
	for _, t := range want {
		got, found := stored[t.MessageID]
		delete(stored, t.MessageID)
		if diff := cmp.Diff(t, got, cmpopts.EquateEmpty()); !found {
			missing++
		} else if diff != "" {
			wrong, example = wrong+1, diff
		}
	}
	if missing+wrong+doubled+len(stored) == 0 {
		return ""
	}
	return fmt.Sprintf("of %d turns, %d are missing, %d differ and %d are doubled; %d others are stored\n%s",
		len(want), missing, wrong, doubled, len(stored), example)
}

// await waits until the store holds exactly these turns.
func (s store) await(want []turn) {
	s.t.Helper()
	for poll, deadline := time.Tick(500*time.Millisecond), time.Now().Add(patience); ; <-poll {
		difference := s.difference(want)
		if difference == "" {
			return
		}
		if time.Now().After(deadline) {
			s.t.Fatalf("the store never came to equal the workspace: %s", difference)
		}
	}
}
