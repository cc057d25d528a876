package app

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"go.uber.org/zap"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/export"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/parse"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/trace"
)

// maxBenchmarks is the most questions in one file of benchmarks.
const maxBenchmarks = 500

// File is an export that is ready to be written.
type File struct {
	name, contentType string
	write             func(context.Context, io.Writer) error
	log               *zap.Logger
}

// ServeHTTP streams the file. If that fails, the reply lacks its last chunk, so that a client sees it break off. It also
// ends in a line that is neither JSON nor a row of CSV, for a client whose proxy hides that.
func (f File) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", f.contentType)
	w.Header().Set("Content-Disposition", `attachment; filename="`+f.name+`"`)
	if err := f.write(r.Context(), w); err != nil {
		_ = Explain(r.Context(), f.log, err) // logs it
		_, _ = io.WriteString(w, "\nINCOMPLETE: this export broke off here\n")
		_ = http.NewResponseController(w).Flush() // the reader may have gone
		panic(http.ErrAbortHandler)
	}
}

// ExportTraces prepares a file of the traces that the filter selects and the caller may read, newest first. It refuses a
// wrong filter or format now, before anything is written.
func (a *App) ExportTraces(ctx context.Context, caller access.Caller, filter trace.Filter, format string) (File, error) {
	if _, err := a.Traces(ctx, caller, filter, page.Request{Limit: 1}); err != nil {
		return File{}, err
	}
	var file File
	switch parse.Word(format) {
	case "", "jsonl", "ndjson":
		file = File{"traces.jsonl", "application/x-ndjson", func(ctx context.Context, out io.Writer) error {
			return a.writeLines(ctx, caller, filter, out)
		}, a.log}
	case "csv":
		file = File{"traces.csv", "text/csv; charset=utf-8", func(ctx context.Context, out io.Writer) error {
			return a.writeSheet(ctx, caller, filter, out)
		}, a.log}
	default:
		return File{}, problem.Invalid("format", "write jsonl or csv")
	}
	return file, a.auditRead(ctx, caller, exportOf(file.name, filter))
}

// auditRead enters a read in bulk in the audit log. It comes before anything is handed over.
func (a *App) auditRead(ctx context.Context, caller access.Caller, deed access.Deed) error {
	return pgx.BeginFunc(ctx, a.pool, func(tx pgx.Tx) error { return a.access.Audit(ctx, tx, caller, deed) })
}

// exportOf names each filter, and gives the values of those that say where and when. The others may hold a person or a
// phrase, and no erasure reaches the audit log.
func exportOf(what string, filter trace.Filter) access.Deed {
	values, _ := url.ParseQuery(filter.Encode()) // it was encoded just now
	names := slices.Sorted(maps.Keys(values))
	for i, name := range names {
		if slices.Contains([]string{"source", "workspace_id", "project_id", "space_id", "from", "to"}, name) {
			names[i] = fmt.Sprintf("%s=%.64s", name, strings.TrimSpace(values.Get(name)))
		}
	}
	return access.Deed{Action: "traces.export", Detail: what + ", filters: " + cmp.Or(strings.Join(names, " "), "none")}
}

func (a *App) writeLines(ctx context.Context, caller access.Caller, filter trace.Filter, out io.Writer) error {
	return a.traces.Stream(ctx, scope(caller), filter, func(traces []trace.Trace) error { return a.writeTraces(ctx, caller, traces, out) })
}

func (a *App) writeTraces(ctx context.Context, caller access.Caller, traces []trace.Trace, out io.Writer) error {
	shown, err := a.present(ctx, caller, traces)
	if err != nil {
		return err
	}
	return writeEach(out, shown)
}

func writeEach[T any](out io.Writer, lines []T) (err error) {
	buffered := bufio.NewWriterSize(out, 64<<10)
	encoder := json.NewEncoder(buffered)
	encoder.SetEscapeHTML(false)
	for i := 0; i < len(lines) && err == nil; i++ {
		err = encoder.Encode(lines[i])
	}
	return cmp.Or(err, buffered.Flush())
}

func (a *App) writeSheet(ctx context.Context, caller access.Caller, filter trace.Filter, out io.Writer) error {
	sheet := export.NewSheet(out)
	if err := sheet.Flush(); err != nil {
		return err
	}
	return a.traces.Stream(ctx, scope(caller), filter, func(traces []trace.Trace) error {
		for i := range traces {
			sheet.Add(&traces[i])
		}
		return sheet.Flush()
	})
}

// BenchmarkQuestions returns questions with their SQL in the shape of a Genie space's benchmarks: those of the given
// traces, or else of all that the filter selects and that ran a query.
func (a *App) BenchmarkQuestions(ctx context.Context, caller access.Caller, traceIDs []string, filter trace.Filter) (export.Benchmarks, error) {
	file, err := a.benchmarks(ctx, caller, traceIDs, filter)
	if err != nil {
		return export.Benchmarks{}, err
	}
	return file, a.auditRead(ctx, caller, exportOf(fmt.Sprint("benchmark questions ", len(file.Benchmarks.Questions)), filter))
}

func (a *App) benchmarks(ctx context.Context, caller access.Caller, traceIDs []string, filter trace.Filter) (export.Benchmarks, error) {
	if len(traceIDs) == 0 {
		return a.filteredBenchmarks(ctx, caller, filter)
	}
	if filter != (trace.Filter{}) || len(traceIDs) > maxBenchmarks {
		return export.Benchmarks{}, problem.Invalid("trace_ids", "give either up to %d traces or filters, not both", maxBenchmarks)
	}
	file := export.NewBenchmarks()
	for _, id := range traceIDs {
		t, err := a.traces.Get(ctx, scope(caller), id)
		if err != nil {
			return export.Benchmarks{}, err
		}
		if !file.Add(&t) {
			return export.Benchmarks{}, problem.Invalid("trace_ids", "trace %s has no query that ran: leave it out", t.ID)
		}
	}
	return file, nil
}

func (a *App) filteredBenchmarks(ctx context.Context, caller access.Caller, filter trace.Filter) (export.Benchmarks, error) {
	file := export.NewBenchmarks()
	err := a.traces.Stream(ctx, scope(caller), filter, func(traces []trace.Trace) error {
		for i := range traces {
			file.Add(&traces[i])
		}
		if len(file.Benchmarks.Questions) > maxBenchmarks {
			return problem.Invalid("trace_ids", "more than %d traces with SQL match: choose some, or narrow the filters", maxBenchmarks)
		}
		return nil
	})
	return file, err
}

// BenchmarkChoice is a turn that could be a benchmark, with the SQL that it would have.
type BenchmarkChoice struct {
	trace.Summary
	SQL string
}

// BenchmarkChoices lists those among the traces that the filter selects in which a query ran.
func (a *App) BenchmarkChoices(ctx context.Context, caller access.Caller, filter trace.Filter, req page.Request) (page.List[BenchmarkChoice], error) {
	filter.HasQuery = cmp.Or(filter.HasQuery, "true")
	listed, err := a.Traces(ctx, caller, filter, req)
	choices := page.List[BenchmarkChoice]{NextCursor: listed.NextCursor}
	if err != nil {
		return choices, err
	}
	err = a.traces.Load(ctx, scope(caller), listed.Items, func(traces []trace.Trace) error {
		for i := range traces {
			if sql := export.BenchmarkSQL(&traces[i]); sql != "" {
				choices.Items = append(choices.Items, BenchmarkChoice{traces[i].Summary, sql})
			}
		}
		return nil
	})
	return choices, err
}
