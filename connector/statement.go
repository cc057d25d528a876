package connector

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// A classic warehouse takes about four minutes to start.
	statementPatience = 30 * time.Minute
	maxPollWait       = 5 * time.Second
	cancelTimeout     = 3 * time.Second
	// pageBytes is far below the 25 MiB at which an inline result fails, to keep a page cheap to hold.
	pageBytes = 4 << 20
)

// statement is a SELECT that is written in this package. No caller can supply SQL, and values travel only as parameters.
type statement struct {
	WarehouseID string      `json:"warehouse_id"`
	SQL         string      `json:"statement"`
	Parameters  []parameter `json:"parameters"`
	ByteLimit   int         `json:"byte_limit,omitempty"`
	WaitTimeout string      `json:"wait_timeout"`
}

type parameter struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	Type  string `json:"type"`
}

func textParameter(name, value string) parameter { return parameter{name, value, "STRING"} }

func boolParameter(name string, value bool) parameter {
	return parameter{name, strconv.FormatBool(value), "BOOLEAN"}
}

func countParameter(name string, value int) parameter {
	return parameter{name, strconv.Itoa(value), "INT"}
}

// timeParameter is for timestamp_micros: how Databricks reads and writes a timestamp's text is not documented.
func timeParameter(name string, t time.Time) parameter {
	return parameter{name, strconv.FormatInt(t.UnixMicro(), 10), "BIGINT"}
}

type wireChunk struct {
	Rows [][]scalar `json:"data_array"`
	Next *int       `json:"next_chunk_index"`
}

type wireExecution struct {
	ID     string `json:"statement_id"`
	Status struct {
		State string `json:"state"`
		Error struct {
			Message string `json:"message"`
		} `json:"error"`
	} `json:"status"`
	Manifest struct {
		Truncated bool   `json:"truncated"`
		RowCount  *int64 `json:"total_row_count"`
	} `json:"manifest"`
	Result wireChunk `json:"result"`
}

// query runs a statement and returns its rows, each with the given number of cells. NULL reads as the empty string.
func (c *Client) query(ctx context.Context, s statement, columns int) (rows [][]scalar, truncated bool, err error) {
	execution, err := c.execute(ctx, s)
	if err != nil {
		return nil, false, err
	}
	rows = execution.Result.Rows
	for index, next := 0, execution.Result.Next; next != nil; {
		if *next <= index {
			return nil, false, malformed("the result's chunks go round in a circle")
		}
		var chunk wireChunk
		if err := c.get(ctx, routeChunk.with(execution.ID, strconv.Itoa(*next)), nil, decodeInto(&chunk)); err != nil {
			return nil, false, err
		}
		rows, index, next = append(rows, chunk.Rows...), *next, chunk.Next
	}
	if count := execution.Manifest.RowCount; count != nil && *count > int64(len(rows)) && !execution.Manifest.Truncated {
		return nil, false, malformed("the result has fewer rows than its manifest says")
	}
	for _, row := range rows {
		if len(row) != columns {
			return nil, false, malformed("a row has other columns than were selected")
		}
	}
	return rows, execution.Manifest.Truncated, nil
}

// execute submits a statement and waits for its end. One that we stop waiting for is cancelled, or it would run on.
func (c *Client) execute(ctx context.Context, s statement) (execution wireExecution, err error) {
	s.WaitTimeout = "10s"
	if err := c.post(ctx, routeStatements.path, s, decodeInto(&execution)); err != nil {
		return execution, refusedStatement(err)
	}
	running := func() bool { return execution.Status.State == "PENDING" || execution.Status.State == "RUNNING" }
	defer func() {
		if running() {
			brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelTimeout)
			defer cancel()
			_ = c.post(brief, routeCancel.with(execution.ID), struct{}{}, func([]byte) *Error { return nil })
		}
	}()
	patience := time.After(statementPatience)
	for wait := c.transport.retryWait; running(); wait = min(2*wait, maxPollWait) {
		select {
		case <-time.After(wait):
		case <-patience:
			return execution, &Error{Cause: CauseWarehouse, detail: "it did not finish a statement in 30 minutes"}
		case <-ctx.Done():
			return execution, fmt.Errorf("wait for the warehouse: %w", ctx.Err())
		}
		if err := c.get(ctx, routeStatement.with(execution.ID), nil, decodeInto(&execution)); err != nil {
			return execution, err
		}
	}
	if execution.Status.State != "SUCCEEDED" {
		return execution, failedStatement(execution.Status.State, execution.Status.Error.Message)
	}
	return execution, nil
}

func (c *Client) post(ctx context.Context, path string, body any, decode decoder) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return fmt.Errorf("encode the request: %w", err)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.transport.host.Origin+path, bytes.NewReader(encoded))
	if err != nil {
		return &Error{Cause: CauseNotAllowed}
	}
	req.Header.Set("Content-Type", "application/json")
	return (&call{client: c, decode: decode}).run(req)
}

// refusedStatement explains a statement that was not even accepted. Faults in the SQL come later, as an HTTP 200.
func refusedStatement(err error) error {
	failure, _ := errors.AsType[*Error](err)
	details := map[Cause]string{
		CauseForbidden: "the identity lacks CAN USE on it", CauseNotFound: "there is none with that id",
		CauseRejected: "it did not accept the statement", CauseScope: "the credential lacks the scope sql",
	}
	if failure == nil || details[failure.Cause] == "" {
		return err
	}
	return &Error{Cause: CauseWarehouse, Status: failure.Status, Code: failure.Code, detail: details[failure.Cause]}
}

var (
	errorClass   = regexp.MustCompile(`\[([A-Z][A-Z_.]{2,80})\]`)
	missingGrant = regexp.MustCompile(`(?i)does not have (?:permission )?(USE[ _]CATALOG|USE[ _]SCHEMA|SELECT)`)
)

// failedStatement keeps only the class of Databricks' message, since the rest may quote a row.
func failedStatement(state, message string) *Error {
	failure := &Error{Cause: CauseWarehouse, detail: "the statement ended as " + strings.Map(keepUpper, state)}
	if class := errorClass.FindStringSubmatch(message); class != nil {
		failure.detail = class[1]
	}
	has := searcher(strings.ToUpper(message))
	switch grant := missingGrant.FindStringSubmatch(message); {
	case grant != nil:
		failure.Cause, failure.detail = CauseGrant, strings.ToUpper(strings.ReplaceAll(grant[1], "_", " "))+" is missing"
	case has("INSUFFICIENT_PERMISSIONS", "PERMISSION_DENIED"):
		failure.Cause = CauseGrant
	case has("TABLE_OR_VIEW_NOT_FOUND", "SCHEMA_NOT_FOUND", "CATALOG_NOT_FOUND", "NO_SUCH_CATALOG"):
		failure.Cause = CauseNoTable
	case has("UNRESOLVED_COLUMN", "DATATYPE_MISMATCH", "FIELD_NOT_FOUND"):
		failure.Cause, failure.detail = CauseNoTable, "the table with that name has other columns"
	case has("INLINE") && has("LIMIT", "EXCEED"):
		failure.Cause = CauseTooLarge
	}
	return failure
}

func keepUpper(r rune) rune {
	if r >= 'A' && r <= 'Z' {
		return r
	}
	return -1
}

// pager sizes the pages of one reading. A page that is too large for an inline result is halved and asked for again.
type pager struct {
	size    int
	largest int
}

func newPager(largest int) *pager { return &pager{size: largest, largest: largest} }

// next reads the page that s selects with LIMIT :page_size, and reports whether it was the last. It fails with
// CauseTooLarge only when a single row is.
func (p *pager) next(ctx context.Context, c *Client, s statement, columns int) (rows [][]scalar, last bool, err error) {
	for parameters := s.Parameters; ; {
		s.Parameters, s.ByteLimit = slices.Concat(parameters, []parameter{countParameter("page_size", p.size)}), pageBytes
		if p.size == 1 {
			s.ByteLimit = 0
		}
		rows, truncated, err := c.query(ctx, s, columns)
		switch {
		case CauseOf(err) == CauseTooLarge && p.size > 1:
			p.size /= 2
		case err == nil && truncated && len(rows) == 0 && p.size > 1:
			p.size = 1 // the first row alone is over the byte limit
		default:
			last = !truncated && len(rows) < p.size
			p.size = min(max(p.size*2, 8), p.largest)
			return rows, last, err
		}
	}
}
