package fakeworkspace

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// DefaultWarehouseID is the workspace's one SQL warehouse.
const DefaultWarehouseID = "5e0c1d7a9b3f2468"

const statementsPath = "/api/2.0/sql/statements"

// Warehouse is how the SQL warehouse behaves. The zero value is a running one that grants everything.
type Warehouse struct {
	ColdPolls   int               // the next statement stays PENDING for this many polls
	ChunkRows   int               // rows in a chunk; default 1,000
	InlineLimit int               // a result of more bytes fails; default 25 MiB
	CannotUse   bool              // the identity lacks CAN USE
	Failure     string            // if set, every statement is accepted and then fails with this message
	Lacks       map[string]string // by table, the grant that the identity lacks: USE CATALOG, USE SCHEMA or SELECT
}

// Table answers the statements that name it. It runs no SQL: it knows its statements by their look, and applies their
// parameters. It is called under the workspace's read lock. A cell may be Null. An error fails the statement with its text.
type Table func(Select) (rows iter.Seq[[]string], err error)

// Select is a statement as it reached the warehouse.
type Select struct {
	SQL        string
	Parameters map[string]string
}

// Int returns a parameter that is a number.
func (s Select) Int(name string) int64 {
	n, _ := strconv.ParseInt(s.Parameters[name], 10, 64)
	return n
}

// Time returns a parameter that is a time in microseconds.
func (s Select) Time(name string) time.Time { return time.UnixMicro(s.Int(name)).UTC() }

// warehouse is locked after the workspace, never before.
type warehouse struct {
	mu         sync.Mutex
	behaviour  Warehouse
	tables     map[string]Table
	executions []*execution // the newest few
	serial     uint64
}

type execution struct {
	id           string
	pendingPolls int
	state        string
	failure      string
	chunks       [][][]*string
	rows         int
	truncated    bool
}

// SetWarehouse changes how the warehouse behaves, from the next statement on.
func (w *Workspace) SetWarehouse(behaviour Warehouse) {
	defer w.warehouse.lock()()
	w.warehouse.behaviour = behaviour
}

// SetTable adds or replaces the table with this full name, or drops it if table is nil.
func (w *Workspace) SetTable(name string, table Table) {
	defer w.warehouse.lock()()
	w.warehouse.tables[name] = table
}

func (h *warehouse) lock() (unlock func()) {
	h.mu.Lock()
	return h.mu.Unlock
}

type statementRequest struct {
	WarehouseID string `json:"warehouse_id"`
	SQL         string `json:"statement"`
	ByteLimit   int    `json:"byte_limit"`
	Parameters  []struct{ Name, Value string }
}

var (
	oneSelect = regexp.MustCompile(`^\s*(?i:SELECT)\s[^;]*$`)
	// A table that an admin names must come as a parameter. Only Databricks' own may stand in the text.
	tableSource = regexp.MustCompile(`(?i)\bFROM\s+(?:IDENTIFIER\(:(\w+)\)|(system\.\w+\.\w+))`)
	marker      = regexp.MustCompile(`[\s(]:(\w+)`)
)

func (r *request) postStatement() *reply {
	var in statementRequest
	if json.NewDecoder(r.Body).Decode(&in) != nil {
		return badRequest("The body is not valid JSON.")
	}
	query := Select{in.SQL, map[string]string{}}
	for _, p := range in.Parameters {
		query.Parameters[p.Name] = p.Value
	}
	source := tableSource.FindStringSubmatch(in.SQL)
	if !oneSelect.MatchString(in.SQL) || source == nil {
		r.workspace.record.violate("STATEMENT " + in.SQL)
		return badRequest("The simulation runs only a SELECT whose table is a parameter.")
	}
	name := cmp.Or(source[2], strings.ReplaceAll(query.Parameters[source[1]], "`", ""))
	r.workspace.record.statement(name)

	h := &r.workspace.warehouse
	defer h.lock()()
	switch {
	case in.WarehouseID != DefaultWarehouseID:
		return notFound("The warehouse " + in.WarehouseID + " was not found.")
	case h.behaviour.CannotUse:
		return denied("You do not have permission to use the SQL Warehouse.")
	}
	h.serial++
	e := &execution{id: dashedID(h.serial), state: "SUCCEEDED", pendingPolls: h.behaviour.ColdPolls}
	if err := h.run(e, name, query, in.ByteLimit); err != nil {
		e.state, e.failure = "FAILED", err.Error()
	}
	const remembered = 8
	h.behaviour.ColdPolls, h.executions = 0, append(h.executions[max(0, len(h.executions)-remembered):], e)
	return e.reply()
}

func (h *warehouse) run(e *execution, name string, query Select, byteLimit int) error {
	if err := h.refusal(name, query); err != nil {
		return err
	}
	rows, err := h.tables[name](query)
	if err != nil {
		return err
	}
	var kept [][]*string
	size := 0
	for row := range rows {
		cells := make([]*string, len(row))
		for i := range row {
			if size += len(row[i]); row[i] != Null {
				cells[i] = &row[i]
			}
		}
		if e.truncated = byteLimit > 0 && size > byteLimit; e.truncated {
			break
		}
		if limit := cmp.Or(h.behaviour.InlineLimit, 25<<20); size > limit {
			return fmt.Errorf("Inline byte limit exceeded. Statements executed with disposition=INLINE can have a result size of at most %d bytes", limit) //nolint:staticcheck // Databricks' manner.
		}
		kept = append(kept, cells)
	}
	e.rows, e.chunks = len(kept), slices.Collect(slices.Chunk(kept, cmp.Or(h.behaviour.ChunkRows, 1000)))
	return nil
}

func (h *warehouse) refusal(name string, query Select) error {
	for _, used := range marker.FindAllStringSubmatch(query.SQL, -1) {
		if _, bound := query.Parameters[used[1]]; !bound {
			return fmt.Errorf("[UNBOUND_SQL_PARAMETER] Found the unbound parameter: %s. SQLSTATE: 42P02", used[1])
		}
	}
	switch grant := h.behaviour.Lacks[name]; {
	case h.behaviour.Failure != "":
		return errors.New(h.behaviour.Failure)
	case grant != "":
		return fmt.Errorf("[INSUFFICIENT_PERMISSIONS] Insufficient privileges:\nUser does not have %s on '%s'. SQLSTATE: 42501", grant, name)
	case h.tables[name] == nil:
		return fmt.Errorf("[TABLE_OR_VIEW_NOT_FOUND] The table or view %s cannot be found. SQLSTATE: 42P01", name)
	}
	return nil
}

// withExecution answers a request about the statement in its path.
func (r *request) withExecution(answer func(*execution) *reply) *reply {
	h := &r.workspace.warehouse
	defer h.lock()()
	for _, e := range h.executions {
		if e.id == r.PathValue("statement") {
			return answer(e)
		}
	}
	return notFound("The statement was not found.")
}

func (r *request) getStatement() *reply {
	return r.withExecution(func(e *execution) *reply {
		e.pendingPolls = max(0, e.pendingPolls-1)
		return e.reply()
	})
}

func (r *request) cancelStatement() *reply {
	return r.withExecution(func(e *execution) *reply {
		if e.pendingPolls > 0 {
			e.pendingPolls, e.state = 0, "CANCELED"
		}
		return ok(struct{}{})
	})
}

func (r *request) getChunk() *reply {
	return r.withExecution(func(e *execution) *reply {
		index, err := strconv.Atoi(r.PathValue("chunk"))
		if err != nil || index < 0 || index >= len(e.chunks) {
			return refuse(http.StatusBadRequest, "INVALID_PARAMETER_VALUE", "There is no such chunk.")
		}
		return ok(e.chunk(index))
	})
}

type resultChunk struct {
	Index int         `json:"chunk_index"`
	Rows  [][]*string `json:"data_array,omitempty"`
	Next  int         `json:"next_chunk_index,omitempty"`
}

func (e *execution) chunk(index int) *resultChunk {
	c := &resultChunk{Index: index}
	if index < len(e.chunks) {
		c.Rows = e.chunks[index]
	}
	if index+1 < len(e.chunks) {
		c.Next = index + 1
	}
	return c
}

type resultManifest struct {
	Format    string `json:"format"`
	Rows      int    `json:"total_row_count"`
	Chunks    int    `json:"total_chunk_count"`
	Truncated bool   `json:"truncated"`
}

func (e *execution) reply() *reply {
	var body struct {
		ID     string `json:"statement_id"`
		Status struct {
			State string    `json:"state"`
			Error *apiError `json:"error,omitempty"`
		} `json:"status"`
		Manifest *resultManifest `json:"manifest,omitempty"`
		Result   *resultChunk    `json:"result,omitempty"`
	}
	body.ID, body.Status.State = e.id, e.state
	switch {
	case e.pendingPolls > 0:
		body.Status.State = "PENDING"
	case e.state == "FAILED":
		body.Status.Error = &apiError{"BAD_REQUEST", e.failure}
	case e.state == "SUCCEEDED":
		body.Manifest, body.Result = &resultManifest{"JSON_ARRAY", e.rows, len(e.chunks), e.truncated}, e.chunk(0)
	}
	return ok(body)
}
