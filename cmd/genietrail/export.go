package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/genietrail/genietrail/internal/client"
)

// otherExtensions name formats that an export is not in.
const otherExtensions = ".xlsx .xlsm .xls .ods .numbers .tsv .parquet .avro .orc .arrow .xml .yaml .yml .html .md .pdf .docx .sql .db .sqlite .zip .gz .zst"

type exportCommand struct {
	IDs    []string `arg:"" optional:"" name:"id" help:"With --format benchmarks, the traces to take: their ids, or their URLs in the console."`
	Format string   `placeholder:"FORMAT" choices:"jsonl,csv,benchmarks" help:"jsonl for whole traces, csv for a row a turn, or benchmarks for a Genie space's benchmark questions. Default: csv for a file that ends in .csv, and otherwise jsonl."`
	Output string   `short:"o" placeholder:"FILE" help:"Write to this file, which appears only once it is complete. Default: standard output."`
	traceFilter
	remote
}

func (exportCommand) Help() string {
	return `Examples:

  genietrail export --from 30d -o traces.jsonl
  genietrail export --space 'Supply Chain' --rating down -o wrong.csv
  genietrail export --format benchmarks --space 'Supply Chain' --rating up
  genietrail export --format benchmarks 0b6e5c1a-... 7d2f90be-...`
}

func (c exportCommand) Run(ctx context.Context) error {
	format, err := c.format()
	if err != nil {
		return err
	}
	api, err := c.dial()
	if err != nil {
		return err
	}
	filter, err := c.resolve(ctx, api)
	if err != nil {
		return err
	}
	query := client.Query(filter)
	path, err := c.route(format, query)
	if err != nil {
		return err
	}
	body, err := api.Open(ctx, http.MethodGet, path, query, nil)
	if err != nil {
		return err
	}
	defer body.Close()
	return writeExport(c.Output, map[string]string{"jsonl": "JSON Lines", "csv": "CSV", "benchmarks": "benchmark questions in JSON"}[format], body)
}

func writeExport(output, format string, body io.Reader) error {
	if output == "" || output == "-" {
		return copyExport(os.Stdout, body)
	}
	if err := saveExport(output, body); err != nil {
		return err
	}
	note("Wrote %s as %s.", output, format)
	return nil
}

// format returns the format that was asked for, or else the one that the file's name implies.
func (c exportCommand) format() (string, error) {
	extension := strings.ToLower(filepath.Ext(c.Output))
	switch {
	case word(c.Format) != "":
		return word(c.Format), nil
	case extension == ".csv" && !c.JSON:
		return "csv", nil
	case slices.Contains(strings.Fields(otherExtensions), extension), extension == ".json" && !c.JSON:
		return "", fmt.Errorf("export does not write %s files: end the name in .jsonl or .csv, or choose with --format", extension)
	}
	return "jsonl", nil
}

// route returns the path to ask for, and adds to its query.
func (c exportCommand) route(format string, query url.Values) (string, error) {
	switch {
	case format == "benchmarks":
		ids := make([]string, len(c.IDs))
		for i, typed := range c.IDs {
			if ids[i] = uuidForm.FindString(typed); ids[i] == "" {
				return "", fmt.Errorf("%q is not a trace's id or URL", typed)
			}
		}
		if len(ids) > 0 {
			query.Set("trace_ids", strings.Join(ids, ","))
		}
		return "/traces/benchmark-questions", nil
	case len(c.IDs) > 0:
		return "", errors.New("single traces are for --format benchmarks: name a file with -o, or choose traces with filters")
	case format != "jsonl" && format != "csv":
		return "", errors.New("--format: write jsonl, csv or benchmarks")
	}
	query.Set("format", format)
	return "/traces/export", nil
}

func copyExport(out io.Writer, body io.Reader) error {
	if _, err := io.Copy(out, body); err != nil {
		return fmt.Errorf("the export broke off, and is incomplete: %w", err)
	}
	return nil
}

// saveExport leaves an earlier file of that name as it is, unless the whole export has arrived.
func saveExport(name string, body io.Reader) error {
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a file: leave out -o to write to standard output", name)
	}
	file, err := os.CreateTemp(filepath.Dir(name), "."+filepath.Base(name)+".partial-*")
	if ofTemporary, ok := errors.AsType[*os.PathError](err); ok {
		err = ofTemporary.Err
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", name, err)
	}
	defer os.Remove(file.Name())
	if err := errors.Join(copyExport(file, body), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), name)
}
