package console

import (
	"encoding/json"

	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/trace"
)

// benchmarkChoices is as many ids as fit into an address that any proxy takes.
const benchmarkChoices = 100

func fileRoutes() []route {
	return []route{
		{"GET /traces/export", viewers, downloadTraces},
		{"GET /traces/benchmark-questions", viewers, chooseBenchmarks},
		{"GET /traces/benchmark-questions/file", viewers, downloadBenchmarks},
	}
}

func exportURL(filter trace.Filter, format string) string {
	if filter == (trace.Filter{}) {
		return "/traces/export?format=" + format
	}
	return filterURL("/traces/export", filter) + "&format=" + format
}

func downloadTraces(r *request) error {
	file, err := r.app.ExportTraces(r.ctx, r.caller, readFilter[trace.Filter](r), r.FormValue("format"))
	if err != nil {
		return err
	}
	file.ServeHTTP(r.w, r.Request)
	return nil
}

func chooseBenchmarks(r *request) error {
	filter := readFilter[trace.Filter](r)
	choices, err := r.app.BenchmarkChoices(r.ctx, r.caller, filter, page.Request{Cursor: r.FormValue("cursor"), Limit: benchmarkChoices})
	if err != nil {
		return err
	}
	names, err := r.names()
	if err != nil {
		return err
	}
	return r.page("Benchmark questions", benchmarksView(r, filter, choices, names))
}

func downloadBenchmarks(r *request) error {
	file, err := r.app.BenchmarkQuestions(r.ctx, r.caller, r.Form["trace_ids"], readFilter[trace.Filter](r))
	if err != nil {
		return err
	}
	r.download("benchmark-questions.json", "application/json")
	encoder := json.NewEncoder(r.w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(file)
}
