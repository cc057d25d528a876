package turn

import (
	"cmp"
	"slices"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/trace"
)

func (d *draft) addRows() {
	var stored []*trace.Step
	if d.Stored != nil {
		stored = d.Stored.Queries()
	}
	queries := d.trace.Queries()
	for i, query := range queries {
		var prior trace.Output
		at := slices.IndexFunc(stored, func(s *trace.Step) bool { return sameQuery(s, query) })
		if at >= 0 {
			prior = stored[at].Output
			stored = slices.Delete(stored, at, at+1)
		}
		if at >= 0 && d.stillStands(prior, query.Output) {
			query.Output = prior
			continue
		}
		d.fillRows(query, i < len(queries)-1)
		if prior.HasResult() && !query.Output.HasResult() { // the same SQL was run again, and we cannot have the new rows
			if prior.Gap = query.Output.Gap; prior.Gap == trace.Expired {
				prior.Gap = ""
			}
			query.Output = prior
		}
	}
}

func sameQuery(a, b *trace.Step) bool {
	return a.Input.SQL == b.Input.SQL && slices.Equal(a.Input.Parameters, b.Input.Parameters)
}

// stillStands reports whether what is stored of a query's outcome needs no new request.
func (d *draft) stillStands(prior, fresh trace.Output) bool {
	sameStatement := fresh.StatementID == "" || fresh.StatementID == prior.StatementID
	newAnswer := d.trace.Answer != nil && (d.Stored.Answer == nil || *d.Stored.Answer != *d.trace.Answer)
	if d.trace.RowsExpired {
		return trace.Final(d.Stored.Status) && !newAnswer
	}
	switch prior.Gap {
	case "":
		// A re-run keeps the rows that the answer was based on, until there is a new answer.
		return trace.Succeeded(d.Stored.Status) && (sameStatement || prior.HasResult() && !newAnswer)
	case trace.Expired:
		return sameStatement && !newAnswer // an answer that shows up late was withheld, and so perhaps were the rows
	case trace.Unavailable:
		d.requestFailed = d.requestFailed || sameStatement && !d.Retry
		return sameStatement && !d.Retry
	default:
		return false
	}
}

func (d *draft) fillRows(query *trace.Step, superseded bool) {
	out := &query.Output
	switch {
	case d.ResultRows == 0:
		out.Text, out.Truncated = "", false
		return
	case out.Error != "" || !trace.Succeeded(d.trace.Status):
		return
	case d.trace.RowsExpired && d.hasProse(): // without prose, only the request tells whether the turn is withheld
		return
	case d.trace.Status == trace.ResultExpired:
		out.Gap = trace.Expired
	case query.ID == "":
		out.Gap = trace.Unavailable
	default:
		result, err := d.Fetch(query.ID, connector.ResultLimit{Rows: d.ResultRows, Bytes: trace.MaxResultBytes})
		d.takeResult(out, result, err)
	}
	switch {
	case out.Gap == trace.Expired && out.RowCount != nil && *out.RowCount == 0:
		out.Rows, out.Gap = [][]*string{}, "" // nothing was there to expire
	case out.Gap != "" && !d.requestFailed && superseded && out.StatementID == "" && out.Text == "":
		out.Gap = "" // Genie replaced the query before it ran
	}
}

func (d *draft) takeResult(out *trace.Output, result connector.Result, err error) {
	count := cmp.Or(result.RowCount, out.RowCount)
	cause := connector.CauseOf(err)
	declined := cause == connector.CauseRejected || cause == connector.CauseNotFound
	switch {
	case cause == connector.CauseForbidden:
		out.Gap = trace.Withheld
	case declined && d.Now.Sub(d.trace.OccurredAt) > connector.ResultLifetime: // whatever the error says, a retry cannot help
		out.Gap = trace.Expired
	case err != nil:
		out.Gap = trace.Unavailable
		d.requestFailed = d.requestFailed || !declined
	case result.State == connector.ResultExpired:
		out.Gap = trace.Expired
	case result.State == connector.ResultFailed:
		out.Error = cmp.Or(result.Error, "the statement failed")
	case result.State == connector.ResultPending,
		result.StatementID != "" && out.StatementID != "" && result.StatementID != out.StatementID, // edited since we read the message
		len(result.Rows) == 0 && count != nil && *count > 0 && !result.Cut:
		out.Gap = trace.Unavailable
	default:
		*out = trace.Output{
			StatementID: cmp.Or(out.StatementID, result.StatementID),
			Rows:        append([][]*string{}, result.Rows...),
			RowCount:    count,
			Truncated:   out.Truncated && d.Agent == Chat || result.Truncated || count != nil && *count > int64(len(result.Rows)),
		}
		if count == nil && !out.Truncated {
			out.RowCount = new(int64(len(result.Rows)))
		}
		for _, column := range result.Columns {
			out.Columns = append(out.Columns, trace.Column(column))
		}
	}
}
