package app

import (
	"context"
	"encoding/json"
	"io"
	"strings"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/export"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/trace"
)

// File is an export that is ready to be written. If Write fails, the reader must be made to see that it broke off.
type File struct {
	Name, ContentType string
	Write             func(io.Writer) error
}

// ExportTraces prepares a file of the traces that the filter selects and the caller may read, newest first. It refuses a
// wrong filter or format now, before anything is written.
func (a *App) ExportTraces(ctx context.Context, caller access.Caller, filter trace.Filter, format string) (File, error) {
	if _, err := a.Traces(ctx, caller, filter, page.Request{Limit: 1}); err != nil {
		return File{}, err
	}
	switch strings.ToLower(strings.TrimSpace(format)) {
	case "", "jsonl", "ndjson":
		return File{"traces.jsonl", "application/x-ndjson", func(out io.Writer) error {
			encoder := json.NewEncoder(out)
			encoder.SetEscapeHTML(false)
			return a.traces.Stream(ctx, scope(caller), filter, func(traces []trace.Trace) (err error) {
				for i := 0; i < len(traces) && err == nil; i++ {
					err = encoder.Encode(Trace{Detail: traces[i].Detail()})
				}
				return err
			})
		}}, nil
	case "csv":
		return File{"traces.csv", "text/csv; charset=utf-8", func(out io.Writer) error {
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
		}}, nil
	}
	return File{}, problem.Invalid("format", "write jsonl or csv")
}

// BenchmarkQuestions returns chosen traces' questions and SQL in the shape of a Genie space's benchmarks.
func (a *App) BenchmarkQuestions(ctx context.Context, caller access.Caller, traceIDs []string) (export.Benchmarks, error) {
	traces := make([]trace.Trace, len(traceIDs))
	for i, id := range traceIDs {
		var err error
		if traces[i], err = a.traces.Get(ctx, scope(caller), id); err != nil {
			return export.Benchmarks{}, err
		}
		traces[i].DropRows()
	}
	return export.BenchmarksOf(traces)
}
