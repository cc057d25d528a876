package grounded

import (
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/trace"
)

func newWorkspace() *fakeworkspace.Workspace {
	return fakeworkspace.New(fakeworkspace.Options{Now: func() time.Time { return time.Date(2026, 11, 16, 12, 0, 0, 0, time.UTC) }})
}

func simulatedTurn(truth fakeworkspace.TurnTruth) *trace.Trace {
	t := turn(truth.Question, truth.Answer)
	for _, q := range truth.Queries {
		step := query(q.SQL, "")
		step.Output.Columns, step.Output.RowCount, step.Output.Truncated, step.Output.Error = nil, nil, q.Truncated, q.Error
		for _, p := range q.Parameters {
			step.Input.Parameters = append(step.Input.Parameters, trace.Parameter{Name: p.Keyword, Value: p.Value})
		}
		for _, c := range q.Columns {
			step.Output.Columns = append(step.Output.Columns, trace.Column{Name: c.Name, Type: c.Type})
		}
		for _, cells := range q.Rows {
			row := make([]*string, len(cells))
			for i := range cells {
				if cells[i] != fakeworkspace.Null {
					row[i] = &cells[i]
				}
			}
			step.Output.Rows = append(step.Output.Rows, row)
		}
		t.Steps = append(t.Steps, step)
	}
	return t
}

// measureSimulated scores the turns that could be checked, and every wrong one.
func measureSimulated(t *testing.T, ws *fakeworkspace.Workspace, wrong map[string]bool) (alarms, caught rate) {
	t.Helper()
	for _, truth := range ws.Truth().Turns {
		verdict := Check(simulatedTurn(truth))
		failed := verdict.Status == Fail
		switch {
		case wrong[truth.MessageID]:
			caught.count(failed)
		case verdict.Status != NotChecked:
			alarms.count(failed)
		}
		if failed != wrong[truth.MessageID] && alarms.hits+caught.of-caught.hits <= 10 {
			t.Logf("%s: %s", verdict.Status, marked(truth.Answer, verdict))
		}
	}
	return alarms, caught
}

func TestSimulatedCompany(t *testing.T) {
	ws, wrong := newWorkspace(), map[string]bool{}
	for _, turn := range fakeworkspace.NewCompany(ws, 1).WrongAnswers() {
		wrong[turn.ID] = true
	}
	alarms, caught := measureSimulated(t, ws, wrong)
	t.Logf("false alarms %v; caught %v", alarms, caught)
	if !(alarms.percent() <= 2 && caught.percent() >= 90) {
		t.Error("want at most 2% false alarms and at least 90% caught")
	}
}

func TestSimulatedEstate(t *testing.T) {
	ws := newWorkspace()
	fakeworkspace.NewEstate(ws, fakeworkspace.EstateSpec{Spaces: 20, Conversations: 2000})
	alarms, _ := measureSimulated(t, ws, nil)
	t.Logf("false alarms %v", alarms)
	if !(alarms.percent() <= 0.1) {
		t.Error("these answers are plain, so want at most 0.1% false alarms")
	}
}

func BenchmarkEstate(b *testing.B) {
	ws := newWorkspace()
	fakeworkspace.NewEstate(ws, fakeworkspace.EstateSpec{Spaces: 20, Conversations: 2000})
	var turns []*trace.Trace
	for _, truth := range ws.Truth().Turns {
		turns = append(turns, simulatedTurn(truth))
	}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		Check(turns[i%len(turns)])
	}
}
