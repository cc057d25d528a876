package fakeworkspace

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"maps"
	"strings"
	"time"
)

// Spans are those of one trace, in the order in which they end: the root is last.
type Spans []Span

// Root returns the span of the whole turn.
func (s Spans) Root() Span { return s[len(s)-1] }

// Steps returns the spans without their root.
func (s Spans) Steps() Spans { return s[:len(s)-1] }

// TracedTurn is a turn of Genie One or Genie Code.
type TracedTurn struct {
	At         time.Time // default: now
	User       string    // default DefaultUserName
	Documented bool      // the spans are named as in the documentation, not as in live rows

	Question, Reasoning, Answer string
	Calls                       []Call
	// Outcome is in the product's own words. The default is its success.
	Outcome, Error string
	// AsksApproval names a tool. The turn ends in a request to use it, which is its last step.
	AsksApproval string
	Continues    Spans // the turn whose request this one answers

	// Genie One only.
	Channel, ScheduledTask, ErrorCode string
	Cites                             []string // tables
}

// Call is the use of a tool in a TracedTurn. One with SQL is a query, under each product's name for that.
type Call struct {
	Tool, Arguments, Result string
	Query                   *Query
	Took                    time.Duration // default 800 ms
	Error                   string
	Outcome                 string // Genie Code only; default SUCCESS, or CALLER_ERROR with an error
}

// AssetCall returns the call of a tool that creates, edits, publishes or deletes an asset, such as create_dashboard.
func AssetCall(tool, title string) Call {
	id := hexID(uint64(seededBy(title).Uint32()))
	call := Call{Tool: tool, Arguments: toJSON(map[string]string{"asset_id": id, "title": title}), Result: "Done."}
	if strings.HasPrefix(tool, "create") {
		call.Arguments, call.Result = toJSON(map[string]string{"title": title}), id
	}
	return call
}

const (
	onePrefix  = "databricks.genie."
	codePrefix = "databricks.genie_code."
	thinking   = 1200 * time.Millisecond // before each step, and before the answer
)

// tracer makes the spans of one trace, one after the other.
type tracer struct {
	workspaceID, service, user string
	serial                     uint64
	start, now                 time.Time
	spans                      Spans
}

func (w *Workspace) newTracer(service, user string, at time.Time) *tracer {
	defer w.write()()
	w.traced++
	return tracerFor(w.ID, service, user, w.traced, w.stamp(at))
}

func tracerFor(workspaceID, service, user string, serial uint64, at time.Time) *tracer {
	return &tracer{workspaceID: workspaceID, service: service, user: cmp.Or(user, DefaultUserName), serial: serial ^ hashOf(workspaceID), start: at, now: at}
}

func hashOf(text string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(text))
	return hash.Sum64()
}

func (t *tracer) spanID(n int) string {
	return fmt.Sprintf("%016x", scramble(scramble(t.serial)+uint64(n)))
}

// add appends a span that ends now.
func (t *tracer) add(id string, parent *string, name string, start time.Time, failure string, attributes map[string]any) *Span {
	maps.DeleteFunc(attributes, func(_ string, value any) bool { return value == "" })
	attributes["workspace_id"], attributes["enduser.id"] = t.workspaceID, t.user
	attributes["databricks.principal_id"] = fmt.Sprint(1e15 + hashOf(t.user)%8e15)
	if t.user == DefaultUserName {
		attributes["databricks.principal_id"] = fmt.Sprint(DefaultUserID)
	}
	status := SpanStatus{Code: "STATUS_CODE_OK"}
	if failure != "" {
		status = SpanStatus{failure, "STATUS_CODE_ERROR"}
	}
	t.spans = append(t.spans, Span{
		Service: t.service, TraceID: hexID(t.serial), ID: id, ParentID: parent, Name: name, Kind: "SPAN_KIND_INTERNAL",
		Time: start, StartNanos: start.UnixNano(), EndNanos: t.now.UnixNano(), Attributes: attributes, Status: status,
		Resource: SpanResource{map[string]any{"service.name": t.service}}, Scope: SpanScope{"simulated"},
	})
	return &t.spans[len(t.spans)-1]
}

func (t *tracer) step(name string, took time.Duration, failure string, attributes map[string]any) {
	start := t.now.Add(thinking)
	t.now = start.Add(took)
	t.add(t.spanID(len(t.spans)+1), new(t.spanID(0)), name, start, failure, attributes)
}

func (t *tracer) tool(prefix string, call Call, attributes map[string]any) {
	attributes["gen_ai.tool.name"], attributes["gen_ai.tool.call.id"] = call.Tool, "call_"+t.spanID(len(t.spans)+1)
	attributes["gen_ai.tool.call.arguments"], attributes["gen_ai.tool.call.result"] = call.Arguments, call.Result
	t.step(prefix+call.Tool, cmp.Or(call.Took, 800*time.Millisecond), call.Error, attributes)
}

func (t *tracer) root(name string, turn TracedTurn, attributes map[string]any) Spans {
	type part struct {
		Type    string `json:"type"`
		Content string `json:"content"`
	}
	said := func(role string, parts ...part) string {
		message := struct {
			Role  string `json:"role"`
			Parts []part `json:"parts"`
		}{Role: role}
		for _, p := range parts {
			if p.Content != "" {
				message.Parts = append(message.Parts, p)
			}
		}
		return toJSON([]any{message})
	}
	attributes["gen_ai.conversation.id"] = hexID(^t.serial)
	attributes["gen_ai.input.messages"] = said("user", part{"text", turn.Question})
	attributes["gen_ai.output.messages"] = said("assistant", part{"reasoning", turn.Reasoning}, part{"text", turn.Answer})
	var parent *string
	if !turn.Documented {
		parent, attributes["gen_ai.operation.name"], attributes["mlflow.spanType"] = new(""), "invoke_agent", "AGENT"
	}
	t.now = t.now.Add(thinking)
	root := t.add(t.spanID(0), parent, "invoke_agent "+name, t.start, turn.Error, attributes)
	if paused := turn.Continues; paused != nil {
		root.Links = []SpanLink{{paused.Root().TraceID, paused[len(paused)-2].ID}}
		attributes["gen_ai.conversation.id"] = paused.Root().Attributes["gen_ai.conversation.id"]
	}
	return t.spans
}

func (c Call) asQuery(tool string, arguments map[string]string) Call {
	c.Tool, c.Arguments, c.Error = tool, toJSON(arguments), c.Query.Error
	if c.Error == "" {
		c.Result = fmt.Sprintf("Row count: %d\n\n%s", len(c.Query.Rows), markdownTable(c.Query))
	}
	return c
}

// GenieOne returns the spans of a turn in Genie One. It does not write them.
func (w *Workspace) GenieOne(turn TracedTurn) Spans {
	service := "Genie One"
	if !turn.Documented && (turn.Channel == "public_api" || turn.Channel == "databricks_cli") {
		service = "data-rooms"
	}
	return w.newTracer(service, turn.User, turn.At).genieOne(turn)
}

func (t *tracer) genieOne(turn TracedTurn) Spans {
	for _, call := range turn.Calls {
		if call.Query != nil {
			call = call.asQuery("execute_sql_query", map[string]string{"query": call.Query.SQL})
		}
		t.tool("execute_tool ", call, map[string]any{})
	}
	if turn.AsksApproval != "" {
		t.step("request_approval "+turn.AsksApproval, 0, "", map[string]any{onePrefix + "elicitation.id": dashedID(t.serial)})
	}
	attributes := map[string]any{
		onePrefix + "surface": "genie_one", onePrefix + "response_id": hexID(t.serial), onePrefix + "status": cmp.Or(turn.Outcome, "completed"),
		onePrefix + "error_code": turn.ErrorCode, onePrefix + "channel": cmp.Or(turn.Channel, "webapp"), onePrefix + "scheduled_task_id": turn.ScheduledTask,
		onePrefix + "citations": toJSON(append([]map[string]string{}, convert(turn.Cites, func(table string) map[string]string {
			return map[string]string{"asset_type": "table", "identifier": table}
		})...)),
	}
	if turn.Documented {
		return t.root("OneChat", turn, attributes)
	}
	return t.root("GenieOne", turn, attributes)
}

// GenieCode returns the spans of a turn in Genie Code. It does not write them.
func (w *Workspace) GenieCode(turn TracedTurn) Spans {
	t, prefix := w.newTracer("genie-code-agent", turn.User, turn.At), "execute_tool "
	if turn.Documented {
		prefix = "tool.execute:"
	}
	t.step("chat", 2*time.Second, "", map[string]any{"gen_ai.input.messages": "[]", "gen_ai.output.messages": "[]"})
	for _, call := range turn.Calls {
		if call.Query != nil {
			call = call.asQuery("executeCode", map[string]string{"code": call.Query.SQL, "language": "sql"})
		}
		outcome := "SUCCESS"
		if call.Error != "" {
			outcome = "CALLER_ERROR"
		}
		t.tool(prefix, call, map[string]any{codePrefix + "tool.outcome": cmp.Or(call.Outcome, outcome)})
	}
	if turn.AsksApproval != "" {
		t.step("request_user_input", 4*time.Second, "", map[string]any{codePrefix + "approval.outcome": "approved"})
	}
	attributes := map[string]any{"gen_ai.agent.name": "genieCodeAgent", codePrefix + "run.outcome": cmp.Or(turn.Outcome, "success")}
	if turn.Documented {
		return t.root("GenieCodeFullChat", turn, attributes)
	}
	attributes[codePrefix+"expected_span_count"], attributes[codePrefix+"dropped_span_count"] = len(t.spans)+1, 0
	attributes[codePrefix+"truncated_fields"], attributes[codePrefix+"trace_schema_version"] = "[]", "m0.v1"
	return t.root("genieCodeAgent", turn, attributes)
}

// GatewayCall is a request to a model, or with Tool to an MCP server, through the AI gateway.
type GatewayCall struct {
	Service, User string
	At            time.Time
	Took          time.Duration // default 900 ms

	Model, Tool               string
	Input, Output             string // a prompt and its reply, or a tool's arguments and result
	InputTokens, OutputTokens int
	Error                     string
	Policies                  []Policy
}

// Policy is a gateway policy that looked at a call. One that is not a dry run blocks the call with DENY or ASK.
type Policy struct {
	Name, Action string
	DryRun       bool
}

// Gateway returns the span of a call. It does not write it.
func (w *Workspace) Gateway(call GatewayCall) Spans {
	t := w.newTracer(call.Service, call.User, call.At)
	t.now = t.now.Add(cmp.Or(call.Took, 900*time.Millisecond))
	attributes := map[string]any{"databricks.request_id": dashedID(t.serial)}
	var events []SpanEvent
	for _, policy := range call.Policies {
		event := map[string]any{"policy.name": policy.Name, "policy.action": policy.Action, "policy.phase": "REQUEST"}
		if policy.DryRun {
			event["policy.action"], event["policy.dry_run_action"], event["policy.dry_run_reason"] = "ALLOW", policy.Action, "The request matched the policy."
		} else if policy.Action != "ALLOW" {
			attributes["databricks.policy.name"], attributes["databricks.policy.action"] = policy.Name, policy.Action
			call.Error = "The request was blocked."
		}
		events = append(events, SpanEvent{t.start.UnixNano(), "policy_evaluated", event})
	}
	name := call.describe(attributes)
	t.add(t.spanID(0), nil, name, t.start, call.Error, attributes).Events = events
	return t.spans
}

// describe adds the attributes of a model call or an MCP call, and returns the span's name.
func (c GatewayCall) describe(attributes map[string]any) string {
	if c.Tool != "" {
		attributes["mcp.method.name"], attributes["gen_ai.tool.name"], attributes["mlflow.spanInputs"] = "tools/call", c.Tool, c.Input
		if attributes["mlflow.spanOutputs"] = c.Output; c.Error != "" {
			attributes["rpc.response.status_code"], attributes["mlflow.spanOutputs"] = "-32603", ""
		}
		return "tools/call " + c.Tool
	}
	attributes["gen_ai.operation.name"], attributes["gen_ai.request.model"] = "chat", c.Model
	attributes["mlflow.spanInputs"] = toJSON(map[string]any{"messages": []any{map[string]string{"role": "user", "content": c.Input}}})
	if c.Error == "" {
		attributes["gen_ai.usage.input_tokens"], attributes["gen_ai.usage.output_tokens"] = c.InputTokens, c.OutputTokens
		attributes["mlflow.spanOutputs"] = toJSON(map[string]any{"choices": []any{map[string]any{"message": map[string]string{"role": "assistant", "content": c.Output}}}})
	}
	return "chat " + c.Model
}
