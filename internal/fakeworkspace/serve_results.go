package fakeworkspace

import (
	"cmp"
	"slices"
	"strings"
)

type resultReply struct {
	Statement *statement `json:"statement_response,omitempty"`
}

type statement struct {
	ID       string          `json:"statement_id,omitempty"`
	Status   statementStatus `json:"status,omitzero"`
	Manifest *manifest       `json:"manifest,omitempty"`
	Result   *chunk          `json:"result,omitempty"`
}

type statementStatus struct {
	State string    `json:"state"`
	Error *apiError `json:"error,omitempty"`
}

type manifest struct {
	Format string `json:"format"`
	Schema struct {
		ColumnCount int          `json:"column_count"`
		Columns     []wireColumn `json:"columns,omitempty"`
	} `json:"schema"`
	ChunkCount int  `json:"total_chunk_count"`
	RowCount   int  `json:"total_row_count"`
	Truncated  bool `json:"truncated"`
}

type wireColumn struct {
	Name     string `json:"name"`
	Position int    `json:"position"`
	TypeName string `json:"type_name"`
	TypeText string `json:"type_text"`
}

type chunk struct {
	Index     *int        `json:"chunk_index,omitempty"`
	Offset    *int        `json:"row_offset,omitempty"`
	RowCount  int         `json:"row_count,omitempty"`
	Rows      [][]*string `json:"data_array,omitempty"`
	TypedRows []typedRow  `json:"data_typed_array,omitempty"`
	NextIndex int         `json:"next_chunk_index,omitempty"`
	NextLink  string      `json:"next_chunk_internal_link,omitempty"`
}

type typedRow struct {
	Values []typedCell `json:"values"`
}

type typedCell struct {
	Text *string `json:"str,omitempty"`
}

func (r *request) getQueryResult() *reply {
	t, refusal := r.turn()
	if refusal != nil {
		return refusal
	}
	if c := t.Conversation; c.withheld() {
		if r.switches.Private == PrivateSQLEmptyResult {
			return ok(resultReply{&statement{}})
		}
		return notOwner(c.ID)
	}
	id := r.PathValue("attachment")
	index := slices.IndexFunc(t.runs, func(candidate run) bool { return candidate.attachmentID == id })
	if index < 0 {
		return badRequest("Attachment " + id + " is not a valid query attachment.")
	}
	query, statementID := &t.content.Queries[index], t.runs[index].statementID
	switch status := r.status(t); {
	case status == ExecutingQuery:
		return statementInState(statementID, "RUNNING", nil)
	case status != Completed:
		return badRequest("No query result is available for a message in status " + string(status) + ".")
	case query.Error != "":
		return statementInState(statementID, "FAILED", &apiError{"BAD_REQUEST", query.Error})
	case t.expired(index, r.now):
		return r.expiredResult(statementID)
	}
	return ok(resultReply{r.succeeded(statementID, query)})
}

func statementInState(id, state string, err *apiError) *reply {
	return ok(resultReply{&statement{ID: id, Status: statementStatus{state, err}}})
}

func (r *request) expiredResult(statementID string) *reply {
	switch r.switches.Expiry {
	case ExpiryEmptyObject:
		return ok(resultReply{})
	case ExpiryClosed:
		return statementInState(statementID, "CLOSED", nil)
	case ExpiryNotFound:
		return notFound("The statement " + statementID + " was not found.")
	case ExpiryBadRequest:
		return badRequest("The result of statement " + statementID + " has expired.")
	default:
		return ok(resultReply{&statement{}})
	}
}

func (r *request) succeeded(id string, query *Query) *statement {
	m := &manifest{Format: "JSON_ARRAY", RowCount: len(query.Rows), Truncated: query.Truncated}
	m.Schema.ColumnCount, m.Schema.Columns = len(query.Columns), make([]wireColumn, len(query.Columns))
	for i, column := range query.Columns {
		text := cmp.Or(column.Type, "STRING")
		m.Schema.Columns[i] = wireColumn{column.Name, i, typeName(text), text}
	}
	first := &chunk{}
	if total := len(query.Rows); total > 0 {
		size := min(total, cmp.Or(r.switches.ChunkRows, total))
		m.ChunkCount = (total + size - 1) / size
		first = r.firstChunk(query.Rows[:size])
	}
	if m.ChunkCount > 1 {
		first.NextIndex, first.NextLink = 1, "/api/2.0/sql/statements/"+id+"/result/chunks/1"
	}
	return &statement{ID: id, Status: statementStatus{State: "SUCCEEDED"}, Manifest: m, Result: first}
}

func typeName(sqlType string) string {
	name, _, _ := strings.Cut(sqlType, "(")
	if name == "BIGINT" {
		return "LONG"
	}
	return name
}

func (r *request) firstChunk(rows [][]string) *chunk {
	c := &chunk{Index: new(0), Offset: new(0), RowCount: len(rows), Rows: Cells(rows)}
	if r.switches.TypedRows {
		c.Rows, c.TypedRows = nil, convert(c.Rows, func(row []*string) typedRow {
			return typedRow{convert(row, func(cell *string) typedCell { return typedCell{cell} })}
		})
	}
	return c
}

// Cells returns rows as a client decodes them, with nil for Null.
func Cells(rows [][]string) [][]*string {
	if len(rows) == 0 {
		return nil
	}
	cells := make([]*string, 0, len(rows)*len(rows[0]))
	return convert(rows, func(row []string) []*string {
		start := len(cells)
		for i := range row {
			if row[i] == Null {
				cells = append(cells, nil)
			} else {
				cells = append(cells, &row[i])
			}
		}
		return slices.Clip(cells[start:])
	})
}
