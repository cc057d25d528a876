//go:build bench

package query

import (
	"fmt"
	"math/rand/v2"
	"strconv"

	"github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
)

// simulate returns a year of traces in the given spaces, and the askers' names by id.
func simulate(part, turns int, spaces []inventory.Space) ([]trace.Trace, map[string]string) {
	workspace := fakeworkspace.New(fakeworkspace.Options{})
	estate := fakeworkspace.NewEstate(workspace, fakeworkspace.EstateSpec{
		Seed: uint64(part + 1), Spaces: len(spaces), Conversations: turns * 2 / 5, Days: 365, Users: 2000,
	})
	homes := map[string]inventory.Space{}
	for i, space := range estate.Spaces {
		homes[space.ID] = spaces[i]
	}
	random := rand.New(rand.NewPCG(uint64(part), 0))
	traces, names := make([]trace.Trace, 0, turns), map[string]string{}
	for _, turn := range workspace.Truth().Turns {
		turn.ConversationID = fmt.Sprintf("%02x%s", part, turn.ConversationID[2:])
		t := traceOf(turn, homes[turn.SpaceID])
		t.FollowUp = len(traces) > 0 && traces[len(traces)-1].ConversationID == t.ConversationID
		vary(&t, random)
		traces, names[*t.UserID] = append(traces, t), turn.UserName
	}
	return traces, names
}

func traceOf(turn fakeworkspace.TurnTruth, space inventory.Space) trace.Trace {
	t := trace.Trace{Summary: trace.Summary{
		ID:     trace.NewID(trace.GenieSpace, space.WorkspaceID, space.ID, turn.ConversationID, turn.MessageID),
		Source: trace.GenieSpace, WorkspaceID: space.WorkspaceID, SpaceID: &space.ID, ConversationID: turn.ConversationID, MessageID: turn.MessageID,
		ProjectID: *space.ProjectID, PipelineID: *space.PipelineID, AgentName: space.Title, UserID: new(strconv.FormatInt(turn.UserID, 10)),
		Question: turn.Question, Answer: optional.NonZero(turn.Answer), Status: string(turn.Status), Error: optional.NonZero(turn.Error), ErrorType: optional.NonZero(turn.ErrorType),
		AskedAt: &turn.AskedAt, OccurredAt: turn.AskedAt, LatencyMS: new(turn.UpdatedAt.Sub(turn.AskedAt).Milliseconds()),
		Rating:        map[fakeworkspace.Rating]*trace.Rating{fakeworkspace.Up: new(trace.Up), fakeworkspace.Down: new(trace.Down)}[turn.Rating],
		RatingComment: optional.NonZero(turn.RatingComment),
	}}
	for _, query := range turn.Queries {
		step := trace.Step{
			ID: query.AttachmentID, Type: trace.ToolStep, Name: trace.QueryStep,
			Input:  trace.Input{SQL: query.SQL, Title: query.Title, Description: query.Description},
			Output: trace.Output{StatementID: query.StatementID, Error: query.Error, RowCount: new(int64(len(query.Rows)))},
		}
		for _, column := range query.Columns {
			step.Output.Columns = append(step.Output.Columns, trace.Column(column))
		}
		for _, row := range query.Rows {
			cells := make([]*string, len(row))
			for i := range row {
				cells[i] = &row[i]
			}
			step.Output.Rows = append(step.Output.Rows, cells)
		}
		t.Steps = append(t.Steps, step)
	}
	t.Steps = append(t.Steps, trace.Step{Type: trace.CompletionStep, Name: trace.AnswerStep, Output: trace.Output{Text: turn.Answer}})
	return t
}

// vary adds what the estate lacks: other scripts, a stock question, empty results, gaps and private turns.
func vary(t *trace.Trace, random *rand.Rand) {
	switch n := random.IntN(10_000); {
	case n < 1:
		t.Question = "札幌の在庫: " + t.Question
	case n < 100:
		t.Question = "東京の売上を教えて: " + t.Question
	case n < 150:
		t.Question = "Покажи выручку: " + t.Question
	case n < 250:
		t.Question = "What data is available here?"
	case n < 550 && len(t.Queries()) > 0:
		last := &t.Queries()[len(t.Queries())-1].Output
		last.Rows, last.RowCount = [][]*string{}, new(int64(0))
	case n < 650:
		t.AddGap(trace.PartRows, trace.Expired)
	case n < 700:
		t.Private = true
	}
}
