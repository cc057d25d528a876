package connector

import (
	"cmp"
	"context"
	"errors"
	"time"
)

// ResultLifetime is the longest that Databricks keeps a result.
const ResultLifetime = 7 * 24 * time.Hour

type wireStatement struct {
	StatementID string `json:"statement_id"`
	Status      struct {
		State string `json:"state"`
		Error struct {
			Code    scalar `json:"error_code"`
			Message string `json:"message"`
		} `json:"error"`
	} `json:"status"`
	Manifest struct {
		Schema struct {
			Columns []struct {
				Name     string `json:"name"`
				TypeName string `json:"type_name"`
				TypeText string `json:"type_text"`
			} `json:"columns"`
		} `json:"schema"`
		RowCount   scalar `json:"total_row_count"`
		ChunkCount int    `json:"total_chunk_count"`
		Truncated  bool   `json:"truncated"`
	} `json:"manifest"`
	Chunk struct {
		Rows          keptRows   `json:"data_array"`
		TypedRows     keptRows   `json:"data_typed_array"`
		RowCount      scalar     `json:"row_count"`
		NextChunk     *int       `json:"next_chunk_index"`
		ExternalLinks []struct{} `json:"external_links"`
	} `json:"result"`
}

// Result reads the stored result of a query; it never runs one. In agent mode, a SQL call's id is the attachmentID.
func (c *Client) Result(ctx context.Context, spaceID, conversationID, messageID, attachmentID string, limit ResultLimit) (Result, error) {
	var result Result
	request := call{client: c, admit: limit.Admit, decode: func(body []byte) (failure *Error) {
		result, failure = decodeResult(body, limit)
		return failure
	}}
	err := request.get(ctx, routeResult.with(spaceID, conversationID, messageID, attachmentID), nil)
	if failure, ok := errors.AsType[*Error](err); ok && failure.saysExpired {
		return Result{State: ResultExpired}, nil
	}
	return result, err
}

func decodeResult(body []byte, limit ResultLimit) (Result, *Error) {
	var reply struct {
		Statement wireStatement `json:"statement_response"`
	}
	statement := &reply.Statement
	statement.Chunk.Rows = keptRows{limit: limit, next: plainRow}
	statement.Chunk.TypedRows = keptRows{limit: limit, next: typedRow}
	if failure := decodeObject(body, &reply); failure != nil {
		return Result{}, failure
	}
	result := Result{
		State:       statement.state(),
		StatementID: clean(statement.StatementID),
		Error:       cmp.Or(clean(statement.Status.Error.Message), string(statement.Status.Error.Code)),
	}
	switch result.State {
	case ResultReady:
		if !statement.fill(&result) {
			return Result{}, malformed("the row count is not a number")
		}
	case ResultExpired:
		if failure := confirmEmpty(body, "statement_response"); failure != nil {
			return Result{}, failure
		}
	}
	return result, nil
}

func (w *wireStatement) rows() *keptRows {
	if w.Chunk.TypedRows.sent() {
		return &w.Chunk.TypedRows
	}
	return &w.Chunk.Rows
}

func (w *wireStatement) state() ResultState {
	switch state := w.Status.State; {
	case state == "FAILED" || state == "CANCELED" || state == "CANCELLED":
		return ResultFailed
	case state == "PENDING" || state == "RUNNING":
		return ResultPending
	case w.rows().sent():
		return ResultReady
	case state == "SUCCEEDED" && (w.Manifest.RowCount != "" || w.Chunk.RowCount != "" || w.Manifest.Schema.Columns != nil):
		return ResultReady
	case state == "SUCCEEDED" || state == "CLOSED" || state == "":
		return ResultExpired
	}
	return ResultPending // a state we do not know may still change
}

func (w *wireStatement) fill(result *Result) (ok bool) {
	for _, column := range w.Manifest.Schema.Columns {
		result.Columns = append(result.Columns, Column{Name: clean(column.Name), Type: clean(cmp.Or(column.TypeText, column.TypeName))})
	}
	kept := w.rows()
	result.Rows, result.Cut = kept.rows, kept.cut

	var fields fieldReader
	moreChunks := w.Manifest.ChunkCount > 1 || w.Chunk.NextChunk != nil || len(w.Chunk.ExternalLinks) > 0
	result.RowCount = fields.count(w.Manifest.RowCount)
	if result.RowCount == nil && !moreChunks {
		result.RowCount = fields.count(w.Chunk.RowCount)
		if result.RowCount == nil && !kept.cut {
			result.RowCount = new(int64(len(kept.rows)))
		}
	}
	result.Truncated = kept.cut || moreChunks || w.Manifest.Truncated ||
		result.RowCount != nil && *result.RowCount > int64(len(kept.rows))
	return !fields.malformed
}
