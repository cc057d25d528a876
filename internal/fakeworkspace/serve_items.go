package fakeworkspace

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

type itemList struct {
	Object  string `json:"object"`
	Status  string `json:"status"`
	HasMore bool   `json:"has_more"`
	FirstID string `json:"first_id,omitempty"`
	LastID  string `json:"last_id,omitempty"`
	Data    []item `json:"data"`
}

type item struct {
	Type        string        `json:"type"`
	Role        string        `json:"role,omitempty"`
	ID          string        `json:"id"`
	CallID      string        `json:"call_id,omitempty"`
	Name        string        `json:"name,omitempty"`
	Status      string        `json:"status"`
	CreatedAt   float64       `json:"created_at,omitempty"`
	CompletedAt float64       `json:"completed_at,omitempty"`
	Arguments   string        `json:"arguments,omitempty"`
	Output      string        `json:"output,omitempty"`
	Content     []contentPart `json:"content,omitempty"`
	Metadata    itemMetadata  `json:"metadata"`
}

type contentPart struct {
	Type     string       `json:"type"`
	Text     string       `json:"text"`
	Metadata itemMetadata `json:"metadata,omitzero"`
}

type itemMetadata struct {
	MessageID   string   `json:"message_id,omitempty"`
	StatementID string   `json:"statement_id,omitempty"`
	Viz         *itemViz `json:"viz,omitempty"`
}

type itemViz struct {
	AttachmentID      string `json:"attachment_id"`
	QueryAttachmentID string `json:"query_attachment_id"`
}

type toolArguments struct {
	Title             string `json:"title"`
	SQL               string `json:"sql,omitempty"`
	QueryAttachmentID string `json:"query_attachment_id,omitempty"`
}

func (a toolArguments) String() string { return string(ok(a).encode()) }

// listItems gives its refusals the body that the agent endpoints use.
func (r *request) listItems() *reply {
	type agentError struct {
		Type    any    `json:"type"`
		Message string `json:"message"`
	}
	answer := r.itemPage()
	if refusal, refused := answer.body.(apiError); refused {
		answer.body = struct {
			Error agentError `json:"error"`
		}{agentError{refusal.Code, fmt.Sprintf("%v: %s", refusal.Code, refusal.Message)}}
	}
	return answer
}

func (r *request) agentConversation() (*Conversation, *reply) {
	if r.switches.AgentAPIDisabled {
		return nil, refuse(http.StatusNotFound, "FEATURE_DISABLED", "The agent API is not enabled for this workspace.")
	}
	c, refusal := r.conversation()
	switch {
	case refusal != nil:
		return nil, refusal
	case c.withheld():
		return nil, notOwner(c.ID)
	case !c.Agent:
		return nil, refuse(http.StatusNotFound, "NOT_FOUND", "Conversation "+c.ID+" cannot be retrieved via the items endpoint.")
	}
	return c, nil
}

func (r *request) itemPage() *reply {
	c, refusal := r.agentConversation()
	if refusal != nil {
		return refusal
	}
	size, refusal := r.pageSize("limit", maxPageSize)
	if refusal != nil {
		return refusal
	}
	items := []item{}
	for _, t := range c.turns {
		items = append(items, t.items(r.switches.AgentAnswer)...)
	}
	if r.query.Get("order") == "desc" {
		slices.Reverse(items)
	}
	if after := r.query.Get("after"); after != "" {
		index := slices.IndexFunc(items, func(it item) bool { return it.ID == after })
		if index < 0 {
			return invalidParameter("No item has the id given as after.")
		}
		items = items[index+1:]
	}
	list := itemList{Object: "list", Status: c.itemStatus(), HasMore: len(items) > size, Data: items[:min(size, len(items))]}
	if n := len(list.Data); n > 0 {
		list.FirstID, list.LastID = list.Data[0].ID, list.Data[n-1].ID
	}
	return ok(list)
}

func (c *Conversation) itemStatus() string {
	switch n := len(c.turns); {
	case n == 0 || !c.turns[n-1].status.Final():
		return "in_progress"
	case c.turns[n-1].status == Failed:
		return "failed"
	default:
		return "completed"
	}
}

// transcript collects the items of one turn.
type transcript struct {
	turn  *Turn
	items []item
}

func (t *Turn) items(place AgentAnswerPlace) []item {
	tr := transcript{turn: t}
	tr.add(item{
		Type: "message", Role: "user", ID: t.ID + "_input", CreatedAt: epochSeconds(t.askedAt),
		Content: []contentPart{{Type: "input_text", Text: t.content.Question}},
	})
	reasoning := t.content.Reasoning
	for i := range t.queries() {
		if len(reasoning) > 0 {
			tr.reason(reasoning[0])
			reasoning = reasoning[1:]
		}
		tr.executeSQL(i)
	}
	if t.status == Completed {
		tr.conclude(reasoning, place == AnswerInItems || place == AnswerInBoth)
	}
	if t.status == Failed {
		text, _ := t.failure()
		tr.add(item{
			Type: "message", Role: "system", ID: t.ID + "_error", Status: "failed", CreatedAt: epochSeconds(t.updatedAt),
			Content: []contentPart{{Type: "output_text", Text: text}},
		})
	}
	return tr.items
}

func (tr *transcript) add(it item) {
	it.Status, it.Metadata.MessageID = cmp.Or(it.Status, "completed"), tr.turn.ID
	tr.items = append(tr.items, it)
}

func (tr *transcript) nextID() string { return callID(tr.turn.partID(firstStepPart + len(tr.items))) }

func (tr *transcript) reason(text string) {
	tr.add(item{Type: "reasoning", ID: tr.nextID(), Content: []contentPart{{Type: "reasoning_text", Text: text}}})
}

// call dates a call by its position, so that calls fall in order between the question and the answer.
func (tr *transcript) call(id, name, arguments string) {
	t, position := tr.turn, int64(len(tr.items))
	at := t.askedAt.Add(time.Duration(int64(t.updatedAt.Sub(t.askedAt)) / (position + 4) * position))
	tr.add(item{Type: "function_call", ID: id, CallID: id, Name: name, Arguments: arguments, CreatedAt: epochSeconds(at)})
}

// output has an id that differs from its call's in case, as real ones do: only call_id pairs them.
func (tr *transcript) output(callID, text string, metadata itemMetadata) {
	id := "pub_toolu_" + strings.ToUpper(strings.TrimPrefix(callID, "toolu_")) + "_output"
	tr.add(item{Type: "function_call_output", ID: id, CallID: callID, Output: text, Metadata: metadata})
}

func (tr *transcript) executeSQL(index int) {
	query, execution := &tr.turn.content.Queries[index], tr.turn.runs[index]
	tr.call(execution.attachmentID, "execute_sql", toolArguments{Title: query.Title, SQL: query.SQL}.String())
	switch {
	case tr.turn.hasRows(index):
		tr.output(execution.attachmentID, markdownTable(query), itemMetadata{StatementID: execution.statementID})
	case query.Error != "" && tr.turn.status.Final():
		tr.output(execution.attachmentID, "Error: "+query.Error, itemMetadata{})
		tr.items[len(tr.items)-1].Status = "failed"
	}
}

func (tr *transcript) conclude(reasoning []string, withAnswer bool) {
	t := tr.turn
	for _, tool := range t.content.Tools {
		id := tr.nextID()
		tr.call(id, tool.Name, tool.Arguments)
		tr.output(id, tool.Output, itemMetadata{})
	}
	var viz *itemViz
	if t.hasChart() {
		viz = &itemViz{t.chartID(), t.runs[len(t.runs)-1].attachmentID}
		arguments := toolArguments{Title: t.content.Chart, QueryAttachmentID: viz.QueryAttachmentID}
		tr.call(viz.AttachmentID, "generate_visualization", arguments.String())
		tr.output(viz.AttachmentID, "Visualization created.", itemMetadata{Viz: viz})
	}
	for _, text := range reasoning {
		tr.reason(text)
	}
	if withAnswer && t.content.Answer != "" {
		at := epochSeconds(t.updatedAt)
		tr.add(item{
			Type: "message", Role: "assistant", ID: callID(t.partID(answerPart)),
			CreatedAt: at, CompletedAt: at, Content: answerParts(t.content.Answer, viz),
		})
	}
}

// answerParts puts the chart, as a part with empty text, in place of the answer's first blank line or at its end.
func answerParts(answer string, viz *itemViz) []contentPart {
	const kind = "output_text"
	if viz == nil {
		return []contentPart{{Type: kind, Text: answer}}
	}
	before, after, split := strings.Cut(answer, "\n\n")
	parts := []contentPart{{Type: kind, Text: before}, {Type: kind, Metadata: itemMetadata{Viz: viz}}}
	if split {
		parts = append(parts, contentPart{Type: kind, Text: after})
	}
	return parts
}

func markdownTable(query *Query) string {
	var table strings.Builder
	line := func(cells []string) {
		table.WriteString("\n|")
		for _, cell := range cells {
			if cell == Null {
				cell = "NULL"
			}
			table.WriteByte(' ')
			table.WriteString(strings.ReplaceAll(strings.ReplaceAll(cell, "|", `\|`), "\n", " "))
			table.WriteString(" |")
		}
	}
	table.WriteString("**" + cmp.Or(query.Title, "Result") + "**\n")
	line(convert(query.Columns, func(c Column) string { return c.Name }))
	line(slices.Repeat([]string{"---"}, len(query.Columns)))
	for _, row := range query.Rows {
		line(row)
	}
	return table.String()
}

func epochSeconds(at time.Time) float64 { return float64(at.UnixMilli()) / 1000 }
