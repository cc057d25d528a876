package export

import (
	"strings"

	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/trace"
)

type particular struct{ name, value string }

// particulars is what a trace says that no receiver has a field for. What is unknown is empty.
func particulars(t *trace.Trace) []particular {
	return []particular{
		{"trace_id", t.ID.String()}, {"source", string(t.Source)}, {"workspace_id", t.WorkspaceID}, {"space_id", optional.OrZero(t.SpaceID)},
		{"message_id", t.MessageID}, {"project_id", t.ProjectID}, {"user_id", optional.OrZero(t.UserID)}, {"status", t.Status},
		{"error_type", optional.OrZero(t.ErrorType)}, {"rating", ratingOf(&t.Summary)}, {"gaps", gapsOf(t)}, {"outcome", optional.OrZero(t.Outcome)},
		{"channel", optional.OrZero(t.Channel)}, {"url", optional.OrZero(t.URL)},
	}
}

func gapsOf(t *trace.Trace) string {
	gaps := make([]string, len(t.Gaps))
	for i, gap := range t.Gaps {
		gaps[i] = string(gap.Part) + " " + string(gap.Reason)
	}
	if t.Private && !t.Lacks(trace.Withheld) {
		gaps = append(gaps, "private at the source")
	}
	return strings.Join(gaps, ", ")
}
