// Package coverage says whether each space's conversations arrive, and what to do if they do not.
package coverage

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/wording"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/policy"
)

// State is a space's coverage.
type State string

// The states. The first that holds wins.
const (
	NoLongerVisible     State = "no_longer_visible"
	IgnoredByPolicy     State = "ignored_by_policy"
	NotMonitored        State = "not_monitored"
	AuthenticationError State = "authentication_error"
	MissingCanManage    State = "missing_can_manage"
	SyncFailing         State = "sync_failing"
	AwaitingFirstSync   State = "awaiting_first_sync"
	ChatSharingDisabled State = "chat_sharing_disabled"
	PartialData         State = "partial_data"
	MonitoringActive    State = "monitoring_active"
)

// States returns every state of a space, in the order in which they are tried.
func States() []State {
	return []State{
		NoLongerVisible, IgnoredByPolicy, NotMonitored, AuthenticationError, MissingCanManage, SyncFailing,
		AwaitingFirstSync, ChatSharingDisabled, PartialData, MonitoringActive,
	}
}

// Gap reports whether the state means that the turns of a registered space, or of a product that is read, do not all arrive.
func (s State) Gap() bool {
	return slices.Contains([]State{
		AuthenticationError, MissingCanManage, SyncFailing, ChatSharingDisabled, PartialData,
		TableNotFound, MissingGrant, WarehouseUnusable, RatingsUnreadable,
	}, s)
}

func credentialRemedy(conn inventory.Connection) string {
	if conn.CredentialLost() {
		return "The connection's credential was lost with the secret key. Enter it again."
	}
	return "Databricks rejects the connection's credential. Replace it."
}

// Facts is all that a space's coverage follows from. A time that does not apply is zero.
type Facts struct {
	Connection inventory.Connection
	Space      inventory.Space

	LastSyncedAt, ProgressAt time.Time
	ConnectionProgressAt     time.Time // the latest progress in any of the connection's spaces
	ListError                string
	ListErrorAt              time.Time
	FailingConversations     int64
	Evidence                 Evidence
}

// Evidence counts the turns, and the refused conversations, of the 24 hours up to a space's newest one.
type Evidence struct {
	Turns, Partial, Withheld, Refused int64
}

// Verdict is a space's coverage at one time.
type Verdict struct {
	State  State
	Remedy string
	Since  time.Time // when the facts show that the state began; otherwise zero
	// StaleAt is when the state turns to SyncFailing unless a sync makes progress; zero if it cannot.
	StaleAt time.Time
}

// Judge returns the coverage that the facts amount to.
func Judge(f Facts, now time.Time) Verdict {
	if verdict, blocked := f.blocked(); blocked {
		return verdict
	}
	staleAt := f.staleAt()
	if !staleAt.IsZero() && now.After(staleAt) {
		return Verdict{State: SyncFailing, Since: staleAt, Remedy: fmt.Sprintf(
			"Two scheduled syncs have passed without progress since %s. Check that genietrail is running, and that max_requests_per_second lets a sync finish.",
			stamp(f.expectedSince()))}
	}
	verdict := f.arriving()
	verdict.StaleAt = staleAt
	return verdict
}

// blocked returns the verdict on a space whose conversations cannot be read at all.
func (f Facts) blocked() (Verdict, bool) {
	verdict := func(state State, remedy string, args ...any) (Verdict, bool) {
		return Verdict{State: state, Remedy: fmt.Sprintf(remedy, args...)}, true
	}
	switch s := f.Space; {
	case !s.Visible:
		return verdict(NoLongerVisible, "Nothing to do: the space was deleted or is no longer shared with the identity. Its traces are kept, and it resumes if it returns.")
	case s.Registration == policy.Ignored:
		return verdict(IgnoredByPolicy, "To monitor this space, remove the ignore rule \"%s\".", s.MatchingRule)
	case s.Registration == policy.AwaitingApproval:
		return verdict(NotMonitored, "The space awaits approval. Register it to import its conversations.")
	case s.Registration == policy.OptedOut:
		return verdict(NotMonitored, "An admin unregistered the space. Register it to import its conversations again.")
	case !s.Registered():
		return verdict(NotMonitored, "Register the space to import its conversations.")
	case f.Connection.Status == inventory.StatusAuthenticationError:
		return verdict(AuthenticationError, "%s", credentialRemedy(f.Connection))
	case !s.Readable():
		return verdict(MissingCanManage, "In Databricks, share the space with genietrail's identity and grant it CAN MANAGE.")
	case f.ListError != "":
		return Verdict{State: SyncFailing, Since: f.ListErrorAt, Remedy: fmt.Sprintf(
			"The space could not be listed since %s: %s.", stamp(f.ListErrorAt), strings.TrimSuffix(f.ListError, "."))}, true
	}
	return Verdict{}, false
}

// arriving returns the verdict on a space that can be read.
func (f Facts) arriving() Verdict {
	e := f.Evidence
	sharingOn := f.Connection.ChatSharing != nil && *f.Connection.ChatSharing
	switch {
	case f.LastSyncedAt.Before(*f.Space.RegisteredAt) && f.Connection.SyncPaused:
		return Verdict{State: AwaitingFirstSync, Remedy: "Syncing is paused. Resume it, or sync now."}
	case f.LastSyncedAt.Before(*f.Space.RegisteredAt):
		return Verdict{State: AwaitingFirstSync, Remedy: "Wait for the first sync, or sync now."}
	case e.Turns+e.Refused > 0 && e.Withheld == e.Turns && !sharingOn:
		return Verdict{State: ChatSharingDisabled, Remedy: "Genie withholds every recent answer. Ask a workspace admin to turn on Genie chat sharing. Earlier conversations stay private until their owners share them."}
	case e.Partial+e.Refused+f.FailingConversations > 0:
		return Verdict{State: PartialData, Remedy: f.partialRemedy()}
	}
	return Verdict{State: MonitoringActive, Remedy: "Nothing to do."}
}

func (f Facts) partialRemedy() string {
	var sentences []string
	if e := f.Evidence; e.Partial > 0 {
		sentences = append(sentences, fmt.Sprintf("Gaps in %d of the last %s: open those traces to see what is missing and why.", e.Partial, wording.Count(e.Turns, "turn")))
	}
	if f.Evidence.Refused > 0 {
		sentences = append(sentences, fmt.Sprintf("Databricks refused %s: a private one stays so until its owner shares it.", wording.Count(f.Evidence.Refused, "recent conversation")))
	}
	if f.FailingConversations > 0 {
		sentences = append(sentences, fmt.Sprintf("Reading keeps failing for %s: the sync runs name the cause.", wording.Count(f.FailingConversations, "conversation")))
	}
	return strings.Join(sentences, " ")
}

// busyElsewhere is how long a space may wait for a sync that is making progress in other spaces. Without it, a schedule
// shorter than a sync would turn the small spaces to SyncFailing and back at every sync.
const busyElsewhere = 5 * time.Minute

// expectedSince is the time from which scheduled syncs count as missed.
func (f Facts) expectedSince() time.Time {
	since := f.Connection.SyncScheduledAt
	for _, t := range []time.Time{f.ProgressAt, *f.Space.RegisteredAt} {
		if t.After(since) {
			since = t
		}
	}
	if f.ConnectionProgressAt.After(since) {
		return since.Add(min(f.ConnectionProgressAt.Sub(since), busyElsewhere))
	}
	return since
}

func (f Facts) staleAt() time.Time {
	if f.Connection.SyncPaused {
		return time.Time{}
	}
	return secondMissed(f.Connection.SyncSchedule, f.expectedSince())
}

// secondMissed is when the second sync after since has had a little time to show progress.
func secondMissed(schedule jobs.Schedule, since time.Time) time.Time {
	first := schedule.Next(since)
	second := schedule.Next(first)
	return second.Add(min(max(second.Sub(first), 5*time.Second), time.Minute))
}

func stamp(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }
