package coverage

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/genietrail/genietrail/internal/sheet"
	"github.com/genietrail/genietrail/internal/trace"
)

// WriteCSV writes the report as a row per space and product.
func (r *Report) WriteCSV(out io.Writer) error {
	w := sheet.New(out, "connection", "workspace_id", "space_id", "title", "registration", "state", "remedy", "since", "paused",
		"can_manage", "turns", "last_synced_at", "complete_from", "complete_as_of", "source")
	for _, section := range r.Connections {
		for _, s := range section.Spaces {
			canManage := ""
			if s.CanManage != nil {
				canManage = strconv.FormatBool(*s.CanManage)
			}
			w.Row(section.Name, s.WorkspaceID, s.ID, s.Title, string(s.Registration), string(s.Coverage.State), s.Coverage.Remedy,
				sheet.Time(&s.Coverage.Since), strconv.FormatBool(s.Coverage.Paused), canManage, strconv.FormatInt(s.Turns, 10),
				sheet.Time(s.LastSyncedAt), sheet.Time(s.CompleteFrom), sheet.Time(s.CompleteAsOf), string(trace.GenieSpace))
		}
		for _, b := range section.BlindSpots {
			w.Row(section.Name, section.WorkspaceID, b.SpaceID, b.Title, "", "blind_spot", b.summary(), "", "", "", "0", "", "", "", string(trace.GenieSpace))
		}
		for _, p := range section.Products {
			if p.State == NotMonitored { // or a sheet of spaces would have rows that are none, for a feature that is off
				continue
			}
			w.Row(section.Name, section.WorkspaceID, "", p.Name, "", string(p.State), p.Remedy, "", strconv.FormatBool(p.Paused), "",
				strconv.FormatInt(p.Turns, 10), sheet.Time(p.CompleteAsOf), sheet.Time(p.CompleteFrom), sheet.Time(p.CompleteAsOf), string(p.Source))
		}
	}
	return w.Flush()
}

// WriteMarkdown writes the report for people.
func (r *Report) WriteMarkdown(out io.Writer) error {
	var md strings.Builder
	fmt.Fprintf(&md, "# Genie coverage\n\nAs of %s. %s\n\n", stamp(r.GeneratedAt), r.Note)
	r.Total.writeMarkdown(&md)
	for _, section := range r.Connections {
		fmt.Fprintf(&md, "## %s\n\nWorkspace %s, status `%s`.\n\n", asText(section.Name), asText(section.WorkspaceID), section.Status)
		if section.LastError != nil {
			fmt.Fprintf(&md, "> %s\n\n", asText(*section.LastError))
		}
		for _, note := range section.Notes {
			fmt.Fprintf(&md, "> %s\n\n", note)
		}
		section.writeMarkdown(&md)
		md.WriteString("| Space | Id | Registration | Coverage | Turns | Complete as of | Remedy |\n|---|---|---|---|--:|---|---|\n")
		for _, s := range section.Spaces {
			paused := ""
			if s.Coverage.Paused && s.Registered() {
				paused = " (paused)"
			}
			fmt.Fprintf(&md, "| %s | %s | `%s` | `%s`%s | %d | %s | %s |\n", asText(s.Title), asText(s.ID), s.Registration,
				s.Coverage.State, paused, s.Turns, stampOr(s.CompleteAsOf, ""), asText(s.Coverage.Remedy))
		}
		md.WriteString("\n")
		writeBlindSpots(&md, section.BlindSpots)
		writeProducts(&md, section.Products)
	}
	_, err := io.WriteString(out, md.String())
	return err
}

func writeProducts(md *strings.Builder, products []Product) {
	if len(products) == 0 {
		return
	}
	md.WriteString("| Product | Coverage | Turns | Complete as of | Remedy |\n|---|---|--:|---|---|\n")
	for _, p := range products {
		paused := ""
		if p.Paused {
			paused = " (paused)"
		}
		fmt.Fprintf(md, "| %s | `%s`%s | %d | %s | %s |\n", asText(p.Name), p.State, paused, p.Turns, stampOr(p.CompleteAsOf, ""), asText(p.Remedy))
	}
	fmt.Fprintf(md, "\n%s\n\n", BestEffortNote)
}

func (t *Totals) writeMarkdown(md *strings.Builder) {
	fmt.Fprintf(md, "Spaces: %d visible, %d registered, %d awaiting approval. Last scan: %s. Last sync: %s.\n\n",
		t.Visible, t.Registered, t.AwaitingApproval, stampOr(t.LastScanAt, "never"), stampOr(t.LastSyncAt, "never"))
	md.WriteString("| State | Spaces |\n|---|--:|\n")
	for _, state := range States() {
		if t.States[state] > 0 {
			fmt.Fprintf(md, "| `%s` | %d |\n", state, t.States[state])
		}
	}
	md.WriteString("\n")
}

// asText keeps users' text on one line, and from being read as Markdown or HTML.
func asText(text string) string {
	var escaped strings.Builder
	for _, r := range strings.Join(strings.Fields(text), " ") {
		switch {
		case r == '<':
			escaped.WriteString("&lt;")
		case strings.ContainsRune("\\`*_[]|~&#>", r):
			escaped.WriteString(`\` + string(r))
		default:
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

func stampOr(t *time.Time, none string) string {
	if t == nil {
		return none
	}
	return stamp(*t)
}
