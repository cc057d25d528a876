package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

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
			return streamed(file), err
		})

	type choice struct {
		TraceIDs []string `query:"trace_ids" doc:"Up to 500, separated by commas. Without them, the filters choose"`
		trace.Filter
	}
	serveJSON(s, route{pattern: "GET /traces/benchmark-questions", summary: "Export traces as benchmark questions", viewers: true},
		func(ctx context.Context, caller access.Caller, in *choice) (export.Benchmarks, error) {
			return s.app.BenchmarkQuestions(ctx, caller, in.TraceIDs, in.Filter)
		})
}

func streamed(file app.File) *huma.StreamResponse {
	return &huma.StreamResponse{Body: func(out huma.Context) {
		r, w := humago.Unwrap(out)
		file.ServeHTTP(w, r)
	}}
}
