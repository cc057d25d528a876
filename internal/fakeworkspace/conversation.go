package fakeworkspace

import (
	"cmp"
	"slices"
	"time"
)

// Conversation is a thread of turns. It belongs to whoever asks first.
type Conversation struct {
	ID    string
	Space *Space
	Agent bool // in agent mode

	serial        uint64
	title         string
	owner         int64
	createdAt     time.Time
	activeAt      time.Time // when its newest turn was asked
	accessChanged time.Time
	private       bool
	deleted       bool
	turns         []*Turn // those not deleted, by key
	deletedTurns  []*Turn
}

// StartChat starts a chat conversation with no turns. The zero time means now.
func (s *Space) StartChat(at time.Time) *Conversation {
	defer s.workspace.write()()
	return s.start(at, false)
}

// StartAgent starts an agent-mode conversation with no turns. The zero time means now.
func (s *Space) StartAgent(at time.Time) *Conversation {
	defer s.workspace.write()()
	return s.start(at, true)
}

func (s *Space) start(at time.Time, agent bool) *Conversation {
	w := s.workspace
	at = w.stamp(at)
	serial := w.nextSerial()
	c := &Conversation{
		ID: hexID(serial), Space: s, Agent: agent,
		serial: serial, createdAt: at, activeAt: at, private: w.sharing == SharingOff,
	}
	w.conversations[c.ID] = c
	s.conversations = append(s.conversations, c)
	s.listed = insertByKey(s.listed, c)
	return c
}

// Ask adds a turn.
func (c *Conversation) Ask(exchange Exchange) *Turn {
	w := c.Space.workspace
	defer w.write()()
	at := exchange.At
	if at.IsZero() && c.owner == 0 {
		at = c.createdAt
	}
	t := c.ask(&exchange, w.stamp(at), exchange.UserID)
	t.changedAt = w.now()
	return t
}

// ask ignores the content's own time and user, so that many turns can share one content.
func (c *Conversation) ask(content *Exchange, at time.Time, userID int64) *Turn {
	w := c.Space.workspace
	if c.owner == 0 {
		c.adopt(cmp.Or(userID, DefaultUserID), content.Question)
	}
	serial := w.nextSerial()
	t := &Turn{
		ID: hexID(serial), Conversation: c,
		serial: serial, userID: cmp.Or(userID, c.owner), content: content, status: cmp.Or(content.Status, Completed),
		askedAt: at, updatedAt: at, changedAt: at,
	}
	if t.status.Final() {
		t.updatedAt = at.Add(cmp.Or(content.Latency, DefaultLatency))
	}
	t.startRuns(at)
	w.turns[t.ID] = t
	c.turns = insertByKey(c.turns, t)
	c.noteActivity(at)
	return t
}

func (c *Conversation) adopt(owner int64, firstQuestion string) {
	const titleLength = 50
	c.owner, c.title = owner, firstQuestion
	if runes := []rune(firstQuestion); len(runes) > titleLength {
		c.title = string(runes[:titleLength]) + "..."
	}
	if owner == IdentityID {
		c.Space.own = append(c.Space.own, c)
	}
}

func (c *Conversation) noteActivity(at time.Time) {
	change := func() { c.activeAt = later(c.activeAt, at) }
	if c.Space.workspace.switches.Order == LatestActivityFirst {
		c.relist(change)
	} else {
		change()
	}
}

// SetPrivate makes the conversation private, or shares it with the space's managers.
func (c *Conversation) SetPrivate(private bool) {
	w := c.Space.workspace
	defer w.write()()
	c.private, c.accessChanged = private, w.now()
}

// Delete removes the conversation from the list and refuses requests for it.
func (c *Conversation) Delete() { c.setDeleted(true) }

// Restore undoes Delete.
func (c *Conversation) Restore() { c.setDeleted(false) }

func (c *Conversation) setDeleted(deleted bool) {
	w := c.Space.workspace
	defer w.write()()
	c.relist(func() { c.deleted, c.accessChanged = deleted, w.now() })
}

// Turns returns the turns that are not deleted, oldest first.
func (c *Conversation) Turns() []*Turn {
	defer c.Space.workspace.read()()
	return slices.Clone(c.turns)
}

func (c *Conversation) relist(change func()) {
	s := c.Space
	s.listed = removeByKey(s.listed, c)
	change()
	if !c.deleted {
		s.listed = insertByKey(s.listed, c)
	}
}

// withheld tells whether the conversation's answers are kept from the identity.
func (c *Conversation) withheld() bool { return c.private && c.owner != IdentityID }

func (c *Conversation) key() key {
	switch c.Space.workspace.switches.Order {
	case OldestFirst:
		return key{-c.createdAt.UnixMilli(), ^c.serial}
	case LatestActivityFirst:
		return key{c.activeAt.UnixMilli(), c.serial}
	case Shuffled:
		return key{0, scramble(c.serial)}
	default:
		return key{c.createdAt.UnixMilli(), c.serial}
	}
}
