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
	step.Output.Outcome = r.takeName(genieCode+"tool.outcome", genieCode+"approval.outcome", "databricks.outcome")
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
		Model:       r.takeName("gen_ai.response.model", "gen_ai.request.model"),
		InputTokens: r.takeCount("gen_ai.usage.input_tokens"), OutputTokens: r.takeCount("gen_ai.usage.output_tokens"),
	}
	var counts map[string]json.RawMessage
	if json.Unmarshal([]byte(r.peek("mlflow.chat.tokenUsage")), &counts) == nil {
		usage.InputTokens, usage.OutputTokens = cmp.Or(usage.InputTokens, countOf(counts["input_tokens"])), cmp.Or(usage.OutputTokens, countOf(counts["output_tokens"]))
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
	result := r.take(toolResult, spanOutputs)
	step.Output = r.result(result, step.IsQuery())
	// Only where an id is expected, since it is kept under result_rows 0, and any other tool's could be a cell.
	if ProductOf(r.Service).Source != trace.Gateway && assetTool.MatchString(step.Name) && len(result) < 512 && !trace.HasTable(result) {
		step.Output.AssetID = assetID.FindString(result)
	}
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
