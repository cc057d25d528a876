//go:build bench

package query

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"testing"
	"time"

	"github.com/genietrail/genietrail/internal/postgres/pgtest"
	"github.com/genietrail/genietrail/internal/servicetest"
)

const memoryTarget = 150e6

// exportAll exports every turn in each format. Each has a new service, so that the peak of its memory is the export's.
func exportAll(b *testing.B, url string, only *regexp.Regexp) (missed int) {
	var turns int
	must(b, pgtest.Open(b, url).QueryRow(b.Context(), "SELECT count(*) FROM traces").Scan(&turns))
	fmt.Printf("\n| Export of %d turns | Seconds | Service CPU s | Peak MB | Target MB |\n|---|---|---|---|---|\n", turns)
	for _, format := range []string{"jsonl", "csv"} {
		path := "/traces/export?format=" + format
		if !only.MatchString(path) {
			continue
		}
		service, start := servicetest.Start(b, url), time.Now()
		if exported := countExported(b, service.URL+"/api/v1"+path, format); exported != turns {
			b.Fatalf("%s has %d of %d turns", path, exported, turns)
		}
		peak, target := float64(service.PeakRSS()), fmt.Sprint(memoryTarget/1e6)
		if peak >= memoryTarget {
			target, missed = target+", missed", missed+1
		}
		fmt.Printf("| `%s` | %.1f | %.1f | %.0f | %s |\n", path, time.Since(start).Seconds(), service.CPUTime().Seconds(), peak/1e6, target)
		must(b, service.Terminate())
	}
	return missed
}

func countExported(b *testing.B, url, format string) (turns int) {
	req, err := http.NewRequestWithContext(b.Context(), http.MethodGet, url, nil)
	must(b, err)
	req.Header.Set("Authorization", "Bearer "+servicetest.AdminToken)
	reply, err := http.DefaultClient.Do(req)
	must(b, err)
	defer reply.Body.Close()
	lines := bufio.NewReader(reply.Body)
	_, err = lines.ReadBytes('\n') // the first trace, or the header
	if format == "csv" {
		for rows := csv.NewReader(lines); err == nil; turns++ {
			_, err = rows.Read()
		}
		turns--
	}
	for ; err == nil; turns++ {
		_, err = lines.ReadBytes('\n')
	}
	if !errors.Is(err, io.EOF) {
		b.Fatal(err)
	}
	return turns
}
