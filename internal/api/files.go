package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/export"
	"github.com/genietrail/genietrail/internal/trace"
)

func (s *server) fileRoutes() {
	type request struct {
		trace.Filter
		Format string `query:"format" doc:"jsonl (the default) or csv"`
	}
	serve(s, route{pattern: "GET /traces/export", summary: "Export traces", viewers: true},
		func(ctx context.Context, caller access.Caller, in *request) (*huma.StreamResponse, error) {
			file, err := s.app.ExportTraces(ctx, caller, in.Filter, in.Format)
			return &huma.StreamResponse{Body: func(out huma.Context) {
				out.SetHeader("Content-Type", file.ContentType)
				out.SetHeader("Content-Disposition", `attachment; filename="`+file.Name+`"`)
				if err := file.Write(out.BodyWriter()); err != nil {
					_ = app.Explain(ctx, s.log, err) // logs it
					panic(http.ErrAbortHandler)      // the reply lacks its last chunk, so every client sees that it broke off
				}
			}}, err
		})

	type choice struct {
		TraceIDs []string `query:"trace_ids" required:"true" maxItems:"500" doc:"Separated by commas"`
	}
	serveJSON(s, route{pattern: "GET /traces/benchmark-questions", summary: "Export traces as benchmark questions", viewers: true},
		func(ctx context.Context, caller access.Caller, in *choice) (export.Benchmarks, error) {
			return s.app.BenchmarkQuestions(ctx, caller, in.TraceIDs)
		})
}
