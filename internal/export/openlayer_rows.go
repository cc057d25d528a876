package export

import (
	"cmp"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/trace"
)

// rowConfig tells Openlayer which key of a row plays which role.
type rowConfig struct {
	Output        string   `json:"outputColumnName,omitempty"`
	Inputs        []string `json:"inputVariableNames,omitempty"`
	Question      string   `json:"questionColumnName,omitempty"`
	Context       string   `json:"contextColumnName,omitempty"`
	ID            string   `json:"inferenceIdColumnName,omitempty"`
	Timestamp     string   `json:"timestampColumnName,omitempty"`
	Latency       string   `json:"latencyColumnName,omitempty"`
	Tokens        string   `json:"numOfTokenColumnName,omitempty"`
	Session       string   `json:"sessionIdColumnName,omitempty"`
	User          string   `json:"userIdColumnName,omitempty"`
	HumanFeedback string   `json:"humanFeedbackColumnName,omitempty"`
}

type feedback struct {
	Rating  *trace.Rating `json:"rating"`
	Comment *string       `json:"rating_comment"`
}

type row struct {
	ID        uuid.UUID `json:"inferenceId"`
	Timestamp int64     `json:"inferenceTimestamp"`
	Question  string    `json:"question"`
	Output    string    `json:"output"`
	Context   []string  `json:"context"`
	Latency   *int64    `json:"latency"`
	Tokens    *int64    `json:"tokens"`
	Session   string    `json:"session_id"`
	User      *string   `json:"user_id"`
	feedback
	Steps []rowStep `json:"steps"`
}

type rowStep struct {
	ID           uuid.UUID         `json:"id"`
	Name         string            `json:"name"`
	Type         trace.StepType    `json:"type"`
	Inputs       trace.Input       `json:"inputs"`
	Output       string            `json:"output"`
	Metadata     map[string]string `json:"metadata"`
	Latency      *int64            `json:"latency"`
	StartTime    *float64          `json:"startTime"`
	EndTime      *float64          `json:"endTime"`
	FunctionName string            `json:"functionName,omitempty"`
	Model        string            `json:"model,omitempty"`
	Steps        []rowStep         `json:"steps"`
}

func dataStream(group []parcel) any {
	rows := make([]row, len(group))
	for i := range group {
		rows[i] = rowOf(&group[i].Trace)
	}
	return struct {
		Config rowConfig `json:"config"`
		Rows   []row     `json:"rows"`
	}{rowConfig{
		Output: "output", Inputs: []string{"question"}, Question: "question", Context: "context", ID: "inferenceId",
		Timestamp: "inferenceTimestamp", Latency: "latency", Tokens: "tokens", Session: "session_id", User: "user_id",
	}, rows}
}

func ratingUpdate(t *trace.Trace) any {
	return struct {
		Config rowConfig `json:"config"`
		Row    feedback  `json:"row"`
	}{rowConfig{HumanFeedback: "rating"}, feedback{t.Rating, t.RatingComment}}
}

func rowOf(t *trace.Trace) row {
	output := cmp.Or(optional.OrZero(t.Answer), clarification(t))
	agent := stepOf(t, 0, &t.Detail().Steps[0].Step)
	agent.Output = output
	for _, field := range append(particulars(t), particular{"error", optional.OrZero(t.Error)}) {
		if field.value != "" {
			agent.Metadata[field.name] = field.value
		}
	}
	for i := range t.Steps {
		agent.Steps = append(agent.Steps, stepOf(t, i+1, &t.Steps[i]))
	}
	return row{
		ID: t.ID, Timestamp: t.OccurredAt.Unix(), Question: t.Question, Output: output, Context: t.Context(), Latency: t.LatencyMS,
		Tokens: t.Tokens, Session: t.ConversationID, User: cmp.Or(t.UserName, t.UserID), feedback: feedback{t.Rating, t.RatingComment},
		Steps: []rowStep{agent},
	}
}

func stepOf(t *trace.Trace, position int, step *trace.Step) rowStep {
	s := rowStep{
		ID: uuid.NewSHA1(t.ID, []byte(strconv.Itoa(position))), Name: step.Name, Type: step.Type, Inputs: step.Input, Output: step.Output.Text,
		Metadata: map[string]string{}, Latency: step.DurationMS, Model: optional.OrZero(step.Usage).Model, Steps: []rowStep{},
	}
	if step.Type == trace.ToolStep {
		s.FunctionName, s.Output = step.Name, resultOf(step)
	}
	if step.StartedAt != nil {
		s.StartTime = seconds(*step.StartedAt)
	}
	if step.StartedAt != nil && step.DurationMS != nil {
		s.EndTime = seconds(step.StartedAt.Add(time.Duration(*step.DurationMS) * time.Millisecond))
	}
	return s
}

func seconds(t time.Time) *float64 { return new(float64(t.UnixMilli()) / 1000) }
