package span

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/genietrail/genietrail/internal/trace"
)

// step classifies a span by its operation, and then by its name: live rows and the documentation name spans differently.
func (r *reader) step() trace.Step {
	step := trace.Step{ID: r.ID, StartedAt: &r.Start, DurationMS: r.duration()}
	verb, object, _ := strings.Cut(strings.Replace(r.Name, "tool.execute:", "execute_tool ", 1), " ")
	switch cmp.Or(r.peek("gen_ai.operation.name"), verb) {
	case "chat", "text_completion", "embeddings", "generate_content":
		r.fillModelCall(&step)
	default:
		if r.peek("gen_ai.request.model") != "" {
			r.fillModelCall(&step)
			break
		}
		r.fillToolCall(&step, verb, object)
	}
	step.Output.Outcome = r.take(genieCode+"tool.outcome", genieCode+"approval.outcome", "databricks.outcome")
	step.Output.Verdicts = r.verdicts()
	if code := r.peek("rpc.response.status_code"); r.Failed || r.peek("error.type") != "" || strings.HasPrefix(code, "-") {
		step.Output.Error = cmp.Or(r.prose(r.StatusMessage), r.peek("error.type"), step.Output.Outcome, "the call failed")
	}
	step.Span = r.rest()
	return step
}

func (r *reader) fillModelCall(step *trace.Step) {
	step.Type, step.Name = trace.CompletionStep, r.Name
	usage := trace.Usage{
		Model:       r.take("gen_ai.response.model", "gen_ai.request.model"),
		InputTokens: r.takeCount("gen_ai.usage.input_tokens"), OutputTokens: r.takeCount("gen_ai.usage.output_tokens"),
	}
	if usage.InputTokens == nil && usage.OutputTokens == nil && json.Unmarshal([]byte(r.peek("mlflow.chat.tokenUsage")), &usage) != nil {
		usage.InputTokens, usage.OutputTokens = nil, nil
	}
	if usage != (trace.Usage{}) {
		step.Usage = &usage
	}
	step.Input.Question = cmp.Or(r.messages(inputMessages, "user").last(), r.openAI(spanInputs, "user"))
	step.Output.Text = cmp.Or(strings.Join(r.messages(outputMessages, "assistant").texts, "\n\n"), r.openAI(spanOutputs, "assistant"))
}

// openAI reads the last thing that a role said in a request or a reply of the chat or the responses API.
func (r *reader) openAI(key, role string) string {
	var body struct {
		Messages []message       `json:"messages"`
		Input    json.RawMessage `json:"input"`
		Output   []message       `json:"output"`
		Choices  []struct {
			Message message `json:"message"`
		} `json:"choices"`
	}
	_ = json.Unmarshal([]byte(r.peek(key)), &body) // any other form stays among the attributes
	var list []message
	if len(body.Input) > 0 && json.Unmarshal(body.Input, &list) != nil {
		list = []message{{Content: body.Input}}
	}
	list = append(append(list, body.Messages...), body.Output...)
	if len(body.Choices) > 0 {
		list = append(list, body.Choices[0].Message)
	}
	return r.said(list, role).last()
}

func (r *reader) fillToolCall(step *trace.Step, verb, object string) {
	step.Type, step.Name = trace.ToolStep, cmp.Or(r.take("gen_ai.tool.name"), object, r.peek("mcp.method.name"), r.Name)
	if strings.HasPrefix(verb, "request_") {
		step.Name = r.Name
	}
	step.Pause = strings.HasPrefix(verb, "request_") || step.Name == "askUserQuestions"
	step.Input.Arguments = r.prose(r.take("gen_ai.tool.call.arguments", spanInputs))

	var arguments struct{ Query, Code, Language string }
	_ = json.Unmarshal([]byte(step.Input.Arguments), &arguments) // arguments that were cut name no SQL
	switch {
	case step.Name == "execute_sql_query":
		step.Input.SQL = r.prose(arguments.Query)
	case step.Name == "executeCode" && strings.EqualFold(arguments.Language, "sql"):
		step.Input.SQL = r.prose(arguments.Code)
	}
	step.Output = r.result(r.take(toolResult, spanOutputs), step.IsQuery())
}

// verdicts reads the policy that blocked a call, and the events of every policy that looked at it.
func (r *reader) verdicts() []trace.Verdict {
	var events []struct {
		Name       string                     `json:"name"`
		Attributes map[string]json.RawMessage `json:"attributes"`
	}
	_ = json.Unmarshal(r.Events, &events) // events of another form stay as they came
	var verdicts []trace.Verdict
	blocked := trace.Verdict{Policy: r.take("databricks.policy.name"), Action: r.take("databricks.policy.action")}
	for _, event := range events {
		if event.Name != "policy_evaluated" {
			continue
		}
		field := func(name string) string { return textOf(event.Attributes["policy."+name]) }
		verdict := trace.Verdict{
			Policy: field("name"), Action: field("action"), Phase: field("phase"), DryRunAction: field("dry_run_action"), DryRunReason: field("dry_run_reason"),
		}
		if verdicts = append(verdicts, verdict); verdict.Policy == blocked.Policy && verdict.Action == blocked.Action {
			blocked = trace.Verdict{}
		}
	}
	if blocked != (trace.Verdict{}) {
		verdicts = append(verdicts, blocked)
	}
	return verdicts
}

// addGatewayCall adds a model or MCP call. Its parent may be the caller's own span, which never reaches the table, so the
// earliest call stands for the whole trace.
func (r *reader) addGatewayCall(t *trace.Trace) {
	step := r.step()
	for _, other := range t.Steps {
		if cmp.Or(other.StartedAt.Compare(r.Start), cmp.Compare(other.ID, r.ID)) < 0 {
			t.Steps = append(t.Steps, step)
			return
		}
	}
	t.Steps = append(t.Steps, step)
	t.AskedAt, t.OccurredAt, t.LatencyMS, t.Outcome = step.StartedAt, r.Start, step.DurationMS, orNil(step.Output.Outcome)
	t.Question, t.Answer = cmp.Or(step.Input.Question, step.Name), nil
	if step.Type == trace.CompletionStep {
		t.Answer = orNil(step.Output.Text)
	}
	t.Status, t.Error, t.ErrorType = trace.Completed, orNil(step.Output.Error), orNil(r.peek("error.type"))
	for _, verdict := range step.Output.Verdicts {
		if action := strings.ToUpper(verdict.Action); action == "DENY" || action == "ASK" {
			t.Error, t.ErrorType = new(action+" by the policy "+verdict.Policy), new(trace.BlockedByPolicy)
		}
	}
	if t.Error != nil {
		t.Status = trace.Failed
	}
}
