package export

import (
	"cmp"
	"encoding/hex"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/sheet"
	"github.com/genietrail/genietrail/internal/trace"
)

// Sheet writes traces as CSV, a row a turn.
type Sheet struct{ *sheet.Writer }

// NewSheet starts a sheet. Its byte order mark is what makes Excel read it as UTF-8.
func NewSheet(out io.Writer) Sheet {
	_, _ = io.WriteString(out, "\uFEFF") // a writer that fails will fail Flush too
	return Sheet{sheet.New(out, "asked_at", "space", "user_name", "question", "answer", "sql", "status", "error", "rating", "rating_comment",
		"latency_ms", "query_count", "gaps", "id", "source", "workspace_id", "space_id", "conversation_id", "message_id", "project_id", "user_id", "url")}
}

// Add writes a trace's row.
func (s Sheet) Add(t *trace.Trace) {
	var latency string
	if t.LatencyMS != nil {
		latency = strconv.FormatInt(*t.LatencyMS, 10)
	}
	var sql []string
	for _, query := range t.Queries() {
		sql = append(sql, query.Input.SQL)
	}
	s.Row(sheet.Time(t.AskedAt), t.AgentName, optional.OrZero(t.UserName), t.Question, optional.OrZero(t.Answer), strings.Join(sql, ";\n\n"), t.Status,
		optional.OrZero(t.Error), ratingOf(&t.Summary), optional.OrZero(t.RatingComment), latency, strconv.Itoa(t.QueryCount), gapsOf(t), t.ID.String(),
		string(t.Source), t.WorkspaceID, optional.OrZero(t.SpaceID), t.ConversationID, t.MessageID, t.ProjectID, optional.OrZero(t.UserID), optional.OrZero(t.URL))
}

// Benchmarks has the shape of the benchmarks in a space's serialized_space, where each text is a list of pieces.
type Benchmarks struct {
	Benchmarks struct {
		Questions []BenchmarkQuestion `json:"questions" nullable:"false"`
	} `json:"benchmarks"`
}

// BenchmarkQuestion is a question with the SQL that answers it.
type BenchmarkQuestion struct {
	ID       string            `json:"id"`
	Question []string          `json:"question"`
	Answer   []BenchmarkAnswer `json:"answer"`
}

// BenchmarkAnswer is the SQL of a benchmark.
type BenchmarkAnswer struct {
	Format  string   `json:"format" enum:"SQL"`
	Content []string `json:"content"`
}

// NewBenchmarks returns a file with no question.
func NewBenchmarks() (file Benchmarks) {
	file.Benchmarks.Questions = []BenchmarkQuestion{}
	return file
}

// BenchmarkSQL returns a trace's last query that ran, or nothing.
func BenchmarkSQL(t *trace.Trace) string {
	for _, query := range slices.Backward(t.Queries()) {
		if query.Output.Error == "" && query.Input.SQL != "" {
			return query.Input.SQL
		}
	}
	return ""
}

// Add pairs a trace's question with its BenchmarkSQL, and reports whether it has one. Databricks wants the questions
// sorted by id.
func (b *Benchmarks) Add(t *trace.Trace) bool {
	sql := BenchmarkSQL(t)
	if sql == "" {
		return false
	}
	id := hex.EncodeToString(t.ID[:])
	at, added := slices.BinarySearchFunc(b.Benchmarks.Questions, id, func(q BenchmarkQuestion, id string) int { return cmp.Compare(q.ID, id) })
	if !added {
		b.Benchmarks.Questions = slices.Insert(b.Benchmarks.Questions, at, BenchmarkQuestion{
			ID: id, Question: []string{t.Question},
			Answer: []BenchmarkAnswer{{Format: "SQL", Content: slices.Collect(strings.Lines(sql))}},
		})
	}
	return true
}
