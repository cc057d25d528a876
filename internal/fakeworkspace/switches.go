package fakeworkspace

import (
	"math"
	"time"
)

// Switches choose among the behaviours that Databricks does not document, or on which reports differ.
// The zero value is the likeliest workspace. A client has to be right under every setting.
type Switches struct {
	Private        PrivateLook
	Expiry         ExpiryLook
	ResultLifetime time.Duration // default 7 days; see Forever

	AgentAnswer      AgentAnswerPlace
	AgentTypeAbsent  bool // the list does not say which conversations are in agent mode
	AgentAPIDisabled bool // items answer 404 FEATURE_DISABLED

	Order               Order // of conversations
	MessagesOldestFirst bool
	Paging              Paging

	Seconds          bool // timestamps are in seconds, not milliseconds
	CreatedAbsent    bool // listed conversations have no time
	LastUpdated      LastUpdatedLook
	FeedbackHidden   bool // messages never show a rating
	UserIDsAsStrings bool
	LegacyMessageIDs bool // messages have id but no message_id
	Novelties        bool // messages have a field and an attachment kind that no client knows

	TypedRows bool // rows come as data_typed_array
	ChunkRows int  // a longer result serves only this many rows, and links to the next chunk

	DeletedIs403  bool          // a deleted conversation is refused like a private one, not with 404
	NoManageIs404 bool          // include_all without CAN MANAGE answers 404, not 403
	UnsharedIs404 bool          // a space that is not shared with the identity answers 404, not 403
	TrashLag      time.Duration // a trashed space leaves the list at once, but answers for this long

	SCIMStatus      int  // if set, user look-ups fail with this status; 500 carries REQUEST_LIMIT_EXCEEDED
	MeRefused       bool // Me answers 403, as it may for a token with only the genie scope
	OrgIDAbsent     bool // replies lack X-Databricks-Org-Id
	DiscoveryAbsent bool // /.well-known/databricks-config answers 404
	ScopeMissing    bool // every Genie endpoint answers 403 for the missing scope
}

// Forever is a ResultLifetime under which only ExpireResults expires a result.
const Forever time.Duration = math.MaxInt64

// Paging holds the ways in which lists misbehave. Items page by their own scheme and heed only MaxSize.
type Paging struct {
	MaxSize       int           // pages are at most this long, whatever was asked for
	EmptyPages    bool          // an empty page with a token comes before each real one
	Overlap       bool          // a page begins with the last entry of the one before
	RepeatToken   bool          // a request with a token gets that token back, so the list never ends
	TokenLifetime time.Duration // an older page token answers 400
	Only          []Endpoint    // the lists affected; empty means all
}

// PrivateLook is how a private conversation appears to a manager. Its items always answer 403.
type PrivateLook int

// The looks of a private conversation.
const (
	PrivateStripped       PrivateLook = iota // messages have no attachments; results answer 403
	PrivateForbidden                         // messages and results answer 403
	PrivateSQLOnly                           // messages have their queries but no text; results answer 403
	PrivateSQLEmptyResult                    // likewise, but results are an empty 200
)

// ExpiryLook is how an expired result appears.
type ExpiryLook int

// The looks of an expired result.
const (
	ExpiryEmptyResponse ExpiryLook = iota // 200 {"statement_response":{}}
	ExpiryEmptyObject                     // 200 {}
	ExpiryClosed                          // 200 with the state CLOSED
	ExpiryStatus                          // the message turns QUERY_RESULT_EXPIRED, and the result answers 400
	ExpiryNotFound                        // 404
	ExpiryBadRequest                      // 400
)

// AgentAnswerPlace is where an agent-mode turn's answer can be read.
type AgentAnswerPlace int

// The places of an agent-mode answer.
const (
	AnswerInItems AgentAnswerPlace = iota
	AnswerInMessages
	AnswerInBoth
	AnswerInNeither
)

// Order is the order of a space's conversations under include_all.
type Order int

// The orders of conversations.
const (
	NewestFirst Order = iota
	OldestFirst
	LatestActivityFirst
	Shuffled
)

// LastUpdatedLook is what a message's last_updated_timestamp follows.
type LastUpdatedLook int

// The behaviours of last_updated_timestamp.
const (
	UpdatedByAnswer   LastUpdatedLook = iota // it moves when the turn finishes, is edited or is regenerated
	UpdatedByAnything                        // ratings, comments and re-runs move it too
	UpdatedAbsent                            // messages lack it
)

// Switches returns the current switches.
func (w *Workspace) Switches() Switches {
	defer w.read()()
	return w.switches
}

// SetSwitches replaces all the switches, from the next request on.
func (w *Workspace) SetSwitches(switches Switches) {
	defer w.write()()
	reorder := switches.Order != w.switches.Order
	w.switches = switches
	if reorder {
		for _, space := range w.spaces {
			sortByKey(space.listed)
		}
	}
}
