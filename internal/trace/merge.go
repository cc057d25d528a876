package trace

import (
	"bytes"
	"encoding/json"
)

// Reading is a turn as one read found it.
type Reading struct {
	Trace
	// Incomplete says that a source which the turn draws on failed, so that Trace may hold less than exists.
	Incomplete bool
}

// Merge returns what to store when a stored turn has been read again. A read can add and change, but one that was
// withheld, stripped, expired or failed never takes anything away.
func Merge(stored Trace, read Reading) Trace {
	fresh := read.Trace
	stored.DeletedAtSource = false
	if fresh.Comments == nil || len(fresh.Comments) == 0 && len(stored.Comments) > 0 && fresh.Lacks(Withheld) {
		fresh.Comments = stored.Comments
	}
	stored.Comments = fresh.Comments
	switch {
	case !Final(stored.Status) && len(fresh.Steps) >= len(stored.Steps):
		return replace(stored, fresh)

	case fresh.Lacks(Withheld) && len(stored.Gaps) > 0 && covers(fresh, stored):
		return replace(stored, keepRating(fresh, stored))

	case fresh.Lacks(Withheld) || stripped(stored, read):
		stored.Private = true
		return takeRating(stored, keepRating(fresh, stored))

	case read.Incomplete:
		return takeRating(stored, keepRating(fresh, stored))

	case regressed(stored, fresh):
		return takeRating(stored, fresh)
	}
	return replace(stored, fresh)
}

// covers reports whether the fresh read shows all that is stored.
func covers(fresh, stored Trace) bool {
	return len(fresh.Steps) >= len(stored.Steps) && (fresh.Answer != nil || stored.Answer == nil) && !regressed(stored, fresh)
}

func takeRating(t, from Trace) Trace {
	t.Rating, t.RatingComment = from.Rating, from.RatingComment
	return t
}

// keepRating is for a read in which a missing rating may only be hidden, not withdrawn.
func keepRating(fresh, stored Trace) Trace {
	if fresh.Rating == nil {
		return takeRating(fresh, stored)
	}
	return fresh
}

// stripped reports whether an answer that we hold has vanished from a turn that still succeeds.
func stripped(stored Trace, read Reading) bool {
	return stored.Answer != nil && read.Answer == nil && !read.Incomplete && !read.Lacks(Unavailable) &&
		Succeeded(stored.Status) && Succeeded(read.Status) && len(read.Steps) > 0
}

// regressed reports whether the fresh read shows less of an outcome than is stored: a re-run that is under way or has
// failed, or an expiry that took the turn's content with it.
func regressed(stored, fresh Trace) bool {
	if !Final(stored.Status) {
		return !Final(fresh.Status)
	}
	newOutcome := Succeeded(fresh.Status) && !Succeeded(stored.Status) ||
		fresh.Answer != nil && (stored.Answer == nil || *fresh.Answer != *stored.Answer)
	return !Final(fresh.Status) ||
		Succeeded(stored.Status) && !Succeeded(fresh.Status) ||
		stored.Answer != nil && fresh.Answer == nil ||
		fresh.Status != Completed && len(fresh.Steps) < len(stored.Steps) && !newOutcome
}

// replace takes the fresh content, and keeps what is fixed at first sight.
func replace(stored, fresh Trace) Trace {
	fresh.ProjectID, fresh.PipelineID, fresh.AgentName = stored.ProjectID, stored.PipelineID, stored.AgentName
	fresh.ImportedAt, fresh.UpdatedAt = stored.ImportedAt, stored.UpdatedAt
	fresh.UserName, fresh.URL, fresh.FollowUp = stored.UserName, stored.URL, stored.FollowUp
	if stored.AskedAt != nil || fresh.AskedAt == nil {
		fresh.AskedAt, fresh.OccurredAt = stored.AskedAt, stored.OccurredAt
	}
	if fresh.UserID == nil {
		fresh.UserID = stored.UserID
	}
	if fresh.Question == "" {
		fresh.Question = stored.Question
	}
	if Final(stored.Status) && (stored.LatencyMS != nil || !stored.Lacks(Unavailable)) {
		fresh.LatencyMS = stored.LatencyMS
	}
	if Succeeded(stored.Status) {
		fresh.Status = stored.Status
	}
	for _, query := range fresh.Queries() {
		if prior := stored.Statement(query.Output.StatementID); prior != nil && prior.Input.SQL == query.Input.SQL {
			query.DurationMS, query.QueueMS, query.ReadBytes = prior.DurationMS, prior.QueueMS, prior.ReadBytes
		}
	}
	return fresh
}

// Equal reports whether storing b in place of a would change nothing.
func Equal(a, b Trace) bool {
	return bytes.Equal(canonical(a), canonical(b))
}

// canonical is the trace's stored form, in which an empty list and a missing one are the same.
func canonical(t Trace) []byte {
	t.derive()
	encoded, _ := json.Marshal(t) // the model holds nothing that JSON cannot
	return encoded
}
