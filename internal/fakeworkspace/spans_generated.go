package fakeworkspace

import (
	"fmt"
	"iter"
	"slices"
	"time"
)

// GeneratedSpansPerTurn is how many spans each turn of GenerateSpans has.
const GeneratedSpansPerTurn = 4

// GenerateSpans makes SpansTable a table of Genie One turns spread evenly over a window, and adds an empty
// AnnotationsTable. The rows are made as they are selected, so a million take no memory.
func (w *Workspace) GenerateSpans(spans int, from, to time.Time) {
	turns := spans / GeneratedSpansPerTurn
	gap := (to.Sub(from) / time.Duration(spans)).Truncate(time.Microsecond)
	from = from.Truncate(time.Microsecond)
	NewTraceTable(w)
	w.SetTable(SpansTable, spanTable(func(start time.Time) iter.Seq[spanRow] {
		return func(yield func(spanRow) bool) {
			made, turn := -1, Spans(nil)
			for i := max(0, int((later(start, from).Sub(from)+gap-1)/gap)); i < turns*GeneratedSpansPerTurn; i++ {
				at := from.Add(time.Duration(i) * gap)
				whole := func() Span {
					if n := i / GeneratedSpansPerTurn; n != made {
						made, turn = n, w.generatedTurn(n, from.Add(time.Duration(n*GeneratedSpansPerTurn)*gap))
					}
					return turn[i%GeneratedSpansPerTurn]
				}
				if !yield(spanRow{at, hexID(uint64(i)), "Genie One", w.ID, whole}) {
					return
				}
			}
		}
	}))
}

// generatedTurn returns a turn's spans in the order of their starts.
func (w *Workspace) generatedTurn(n int, at time.Time) Spans {
	random := newRandom(uint64(n))
	r := report{topic: pickTopic(random), period: pick(random, periodsAt(at))}
	exchange := r.tell().exchange(random, r.fill(pick(random, r.topic.questions)), false)
	user := fmt.Sprintf("user%d@%s", random.IntN(2000), mailDomain)
	spans := tracerFor(w.ID, "Genie One", user, uint64(n), at).genieOne(TracedTurn{
		Question: exchange.Question, Answer: exchange.Answer, Reasoning: r.fill(tracedReasoning), Cites: []string{r.topic.table},
		Calls: []Call{searchCall(r), {Query: &exchange.Queries[0]}, AssetCall("create_canvas", exchange.Queries[0].Title)},
	})
	return slices.Concat(Spans{spans.Root()}, spans.Steps())
}
