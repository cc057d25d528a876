package connector

import (
	"context"
	"time"
)

// The types in this file are what callers see of Databricks' replies. Their text is valid UTF-8 without NUL, and a time
// that Databricks left out is the zero time.

// Identity is who a credential is, and where.
type Identity struct {
	WorkspaceID string // empty when neither Databricks nor the configuration gave one
	UserName    string // empty when the credential may not ask
}

// Space is a Genie space.
type Space struct {
	ID, Title, Description, WarehouseID string
	UpdateTime                          string // as sent, in RFC 3339; older workspaces send none
}

// Mode says how a conversation is held.
type Mode string

// The list may leave the mode out.
const (
	ModeUnknown Mode = ""
	ModeChat    Mode = "chat"
	ModeAgent   Mode = "agent"
)

// Conversation is an entry of a space's list. Its title is a user's question, so it is not read.
type Conversation struct {
	ID        string
	CreatedAt time.Time
	Mode      Mode
	InSeconds bool // CreatedAt came in seconds, not milliseconds
}

// ConversationPage is one page of the list, in the order sent. Only an empty NextToken ends the list.
type ConversationPage struct {
	Conversations []Conversation
	NextToken     string
	Unreadable    int // entries without a usable id
}

// Message is one turn: a question with what Genie made of it.
type Message struct {
	ID                   string // empty only when Malformed
	UserID               string
	Question             string
	Status               string
	CreatedAt, UpdatedAt time.Time
	Attachments          []Attachment
	ErrorType, Error     string
	Rating               string // POSITIVE, NEGATIVE, NONE or empty
	RatingComment        string
	InSeconds            bool // a time came in seconds, not milliseconds
	Malformed            bool // some fields could not be decoded; the others are filled
}

// Attachment holds one of Text, Query, Chart and SuggestedQuestions, or none for a kind we do not know.
type Attachment struct {
	ID                 string
	Text               *Text
	Query              *Query
	Chart              *Chart
	SuggestedQuestions []string
}

// Text is prose from Genie.
type Text struct {
	Content    string
	Clarifying bool // a question back to the user
}

// Query is SQL that Genie wrote.
type Query struct {
	SQL, Title, Description, StatementID string
	Parameters                           []Parameter
	Thoughts                             []Thought
	RowCount                             *int64
	Truncated                            bool
}

// Parameter is a value bound to a query.
type Parameter struct {
	Name, Value, Type string
}

// Thought is a piece of a chat turn's reasoning. Kind is in lower case and has no prefix, as in "data_sourcing".
type Thought struct {
	Kind, Content string
}

// Chart is a visualization of the query that QueryID names.
type Chart struct {
	Title, QueryID string
}

// ItemKind classifies an agent-mode item.
type ItemKind string

// The kinds of item.
const (
	ItemQuestion  ItemKind = "question"
	ItemReasoning ItemKind = "reasoning"
	ItemCall      ItemKind = "call"
	ItemOutput    ItemKind = "output"
	ItemAnswer    ItemKind = "answer"
	ItemFailure   ItemKind = "failure"
	ItemOther     ItemKind = "other"
)

// Item is one event of an agent-mode conversation.
type Item struct {
	Kind                   ItemKind
	MessageID              string // the turn it belongs to; taken from the item before it when left out
	Status                 string
	Text                   string // non-empty text parts joined by blank lines, or a call's output
	CallID, Tool           string
	Arguments              string // as sent
	SQL, Title, QueryID    string // from Arguments, for the tools that have them
	StatementID            string
	CreatedAt, CompletedAt time.Time
	Malformed              bool
}

// ResultState says what a reply for a query's result amounted to.
type ResultState string

// The states of a result.
const (
	ResultReady   ResultState = "ready"
	ResultExpired ResultState = "expired" // an empty reply, a closed statement, or an error that says so
	ResultFailed  ResultState = "failed"  // the statement failed or was cancelled
	ResultPending ResultState = "pending"
)

// Result is the first chunk of a query's result, cut to a ResultLimit.
type Result struct {
	State       ResultState
	StatementID string
	Error       string
	Columns     []Column
	Rows        [][]*string // as sent; nil is SQL NULL
	RowCount    *int64      // of the whole result
	Truncated   bool        // Databricks or the limit left rows out
	Cut         bool        // the limit did; without it, no rows despite a positive RowCount means that none were sent
}

// Column describes one column of a result.
type Column struct {
	Name, Type string
}

// ResultLimit bounds what is kept of a result. Rows are kept whole, and a zero keeps none. Bytes counts each cell's
// text and three bytes of punctuation.
type ResultLimit struct {
	Rows, Bytes int
	// Admit, if set, is called before a reply of over 32 KiB is read, and may wait until there is memory for its rows.
	Admit func(context.Context) error
}
