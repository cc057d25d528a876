package trace

import (
	"context"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/genietrail/genietrail/internal/page"
)

// Folding turns control characters into spaces, so no search can match across these marks.
const (
	queryMark  = "\x1e"
	answerMark = "\x1f"
)

type position struct {
	At time.Time
	ID uuid.UUID
}

// List returns the traces that the filter selects and the scope may see, newest first.
func (s *Store) List(ctx context.Context, scope Scope, filter Filter, req page.Request) (page.List[Summary], error) {
	where, err := filter.conditions(scope, s.now())
	if err != nil {
		return page.List[Summary]{}, err
	}
	after, err := page.After[position](req)
	if err != nil {
		return page.List[Summary]{}, err
	}
	if after != nil {
		where.add("(t.occurred_at, t.id) < (?::timestamptz, "+where.bind(after.ID)+"::uuid)", after.At)
	}
	query := fmt.Sprintf("%s FROM traces t WHERE %s ORDER BY t.occurred_at DESC, t.id DESC LIMIT %d", selectSummary(), where, req.Size()+1)
	rows, _ := s.pool.Query(ctx, query, where.args...)
	summaries, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (summary Summary, err error) {
		err = scanSummary(row, &summary)
		if !scope.Admin {
			summary.Redact()
		}
		return summary, err
	})
	if err != nil {
		return page.List[Summary]{}, fmt.Errorf("list traces: %w", err)
	}
	return page.Cut(req, summaries, func(last Summary) position { return position{last.OccurredAt, last.ID} }), nil
}

func searchText(t *Trace) string {
	var text strings.Builder
	text.WriteString(fold(t.Question))
	for _, query := range t.Queries() {
		text.WriteString(queryMark + fold(query.Input.SQL))
	}
	if t.Answer != nil {
		text.WriteString(answerMark + fold(*t.Answer))
	}
	return text.String()
}

// searchPattern is the LIKE pattern for what a user typed, or empty if that is nothing.
func searchPattern(typed string) string {
	phrase := fold(typed)
	if len(phrase) > 2 && strings.HasPrefix(phrase, `"`) && strings.HasSuffix(phrase, `"`) {
		phrase = phrase[1 : len(phrase)-1]
	}
	if phrase == "" {
		return ""
	}
	return "%" + strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`).Replace(phrase) + "%"
}

// fold makes text match whatever its case, its Unicode form, its quotation marks and its white space. It drops
// Markdown's emphasis, which a reader does not see. Chinese, Japanese and Korean words are often shorter than a trigram,
// so their characters are spaced apart, which lets the index find each one.
func fold(text string) string {
	var folded strings.Builder
	folded.Grow(len(text))
	gap := false
	for _, r := range cases.Fold().String(norm.NFKC.String(strings.ReplaceAll(text, "**", ""))) {
		if unicode.IsSpace(r) || unicode.IsControl(r) {
			gap = true
			continue
		}
		apart := r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
		if (gap || apart) && folded.Len() > 0 {
			folded.WriteByte(' ')
		}
		switch r {
		case '‘', '’':
			r = '\''
		case '“', '”':
			r = '"'
		}
		folded.WriteRune(r)
		gap = apart
	}
	return folded.String()
}
