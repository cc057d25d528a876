package fakeworkspace

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"time"
)

// AuditTable is the name of the audit log.
const AuditTable = "system.access.audit"

// AuditRow is a row of the audit log, in the columns that matter here.
type AuditRow struct {
	ID          string            `json:"event_id"`
	Time        time.Time         `json:"event_time"`
	Date        string            `json:"event_date"`
	WorkspaceID string            `json:"workspace_id"`
	Service     string            `json:"service_name"`
	Action      string            `json:"action_name"`
	Parameters  map[string]string `json:"request_params"`
	Response    struct {
		Status int    `json:"status_code"`
		Result string `json:"result,omitempty"`
	} `json:"response"`
}

// AuditLog follows from what the workspace holds: a row for each question, standing rating, deletion and trashed space.
// Each conversation also has the rows that a reader must pass over: a read, a refused call, and another workspace's.
type AuditLog struct {
	workspace *Workspace
	lag       time.Duration
}

// NewAuditLog adds the audit log to the warehouse. Its rows arrive after the lag.
func NewAuditLog(w *Workspace, lag time.Duration) *AuditLog {
	log := &AuditLog{w, lag}
	w.SetTable(AuditTable, log.answer)
	return log
}

// Rows returns the rows that have arrived, oldest first.
func (l *AuditLog) Rows() []AuditRow {
	defer l.workspace.read()()
	return l.rows()
}

func (l *AuditLog) rows() []AuditRow {
	var rows []AuditRow
	for _, s := range l.workspace.spaces {
		if !s.trashedAt.IsZero() {
			rows = append(rows, l.row("trashSpace", s.trashedAt, s.ID, s, ""))
		}
		for _, c := range s.conversations {
			rows = append(rows, l.rowsOf(c)...)
		}
	}
	arrived := l.workspace.now().Add(-l.lag)
	rows = slices.DeleteFunc(rows, func(row AuditRow) bool { return row.Time.After(arrived) })
	slices.SortFunc(rows, func(a, b AuditRow) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.ID, b.ID)) })
	return rows
}

func (l *AuditLog) rowsOf(c *Conversation) []AuditRow {
	row := func(action string, at time.Time, subject string) AuditRow {
		return l.row(action, at, subject, c.Space, c.ID)
	}
	lately := l.workspace.now().Add(-l.lag)
	refused, foreign := row("deleteConversation", lately, "refused"+c.ID), row("createConversationMessage", lately, "foreign"+c.ID)
	refused.Response.Status, foreign.WorkspaceID = 403, "1"
	rows := []AuditRow{row("genieListConversationMessages", lately, c.ID), refused, foreign}
	if c.deleted {
		rows = append(rows, row("deleteConversation", c.accessChanged, c.ID))
	}
	for _, t := range slices.Concat(c.turns, c.deletedTurns) {
		asked := row("createConversationMessage", t.askedAt, t.ID)
		if t.askedAt.Equal(c.createdAt) {
			asked.Action, asked.Response.Result = "genieStartConversationMessage", toJSON(map[string]string{"conversation_id": c.ID, "message_id": t.ID})
			delete(asked.Parameters, "conversation_id")
		}
		if rows = append(rows, asked); t.feedback != nil {
			rows = append(rows, row("updateConversationMessageFeedback", t.touchedAt, t.ID))
		}
	}
	return rows
}

func (l *AuditLog) row(action string, at time.Time, subject string, s *Space, conversationID string) AuditRow {
	at = at.UTC().Truncate(time.Millisecond)
	row := AuditRow{
		ID: fmt.Sprintf("%016x", hashOf(fmt.Sprint(action, subject, at.UnixMilli()))), Time: at, Date: at.Format(time.DateOnly),
		WorkspaceID: l.workspace.ID, Service: "aibiGenie", Action: action, Parameters: map[string]string{"space_id": s.ID},
	}
	if row.Response.Status = 200; conversationID != "" {
		row.Parameters["conversation_id"] = conversationID
	}
	return row
}

func (l *AuditLog) answer(query Select) (iter.Seq[[]string], error) {
	var actions []string
	if err := json.Unmarshal([]byte(query.Parameters["actions"]), &actions); err != nil {
		return nil, err
	}
	var selected [][]string
	for _, row := range l.rows() {
		after := cmp.Or(row.Time.Compare(query.Time("from_time")), cmp.Compare(row.ID, query.Parameters["after_event"])) > 0
		if !after || row.WorkspaceID != query.Parameters["workspace"] || row.Response.Status >= 400 || !slices.Contains(actions, row.Action) {
			continue
		}
		var result map[string]string
		_ = json.Unmarshal([]byte(row.Response.Result), &result) // most rows have none
		selected = append(selected, []string{
			strconv.FormatInt(row.Time.UnixMicro(), 10), row.ID, row.Action, row.Parameters["space_id"],
			cmp.Or(row.Parameters["conversation_id"], result["conversation_id"], Null),
		})
	}
	return slices.Values(selected[:min(len(selected), int(query.Int("page_size")))]), nil
}

// AddBlindSpot adds the audit log, and a space in daily use that is not shared with the identity.
func (c *Company) AddBlindSpot() *AuditLog {
	w := c.workspace
	space := w.AddSpace(SpaceSpec{Title: "Board Reporting"})
	for i := range 14 {
		started := w.now().Add(-time.Duration(3+11*i) * time.Hour)
		chat := space.StartChat(started)
		for n := range 1 + i%3 {
			chat.Ask(Exchange{At: started.Add(time.Duration(n) * time.Minute), Question: "How is the quarter going?", Answer: "On plan."})
		}
	}
	space.Unshare()
	return NewAuditLog(w, 0)
}
