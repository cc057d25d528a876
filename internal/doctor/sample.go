package doctor

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/trace"
)

// The size of the sample.
const (
	maxProbed    = 20 // spaces whose permission is tested
	maxListed    = 5  // spaces with conversations
	maxPages     = 4  // of each one's list
	maxRead      = 15 // the newest conversations
	maxAgentRead = 5  // further ones in agent mode
	maxResults   = 10
	maxNames     = 3
)

// sample is what Databricks answered.
type sample struct {
	Options
	client *connector.Client
	budget *budget

	failures map[string]error // the first of each check
	cut      bool
	fatal    error

	identity      *connector.Identity
	spaces        []connector.Space
	probed        int
	managed       int
	blocked       int // spaces that may be read, and lack CAN MANAGE
	offLimits     int // managed spaces that may not be read
	listings      [][]connector.ConversationPage
	conversations []conversation // those that were read
	results       []result
	names         []error
	sharing       *bool
}

type conversation struct {
	connector.Conversation
	spaceID  string
	refused  bool
	messages []connector.Message
	itemsErr error
	items    []connector.Item
}

type result struct {
	connector.Result
	err     error
	message connector.Message
	query   connector.Query
	age     time.Duration
}

func takeSample(ctx context.Context, client *connector.Client, opts Options) (*sample, error) {
	s := &sample{Options: opts, budget: newBudget(client.Limiter()), failures: map[string]error{}}
	s.client = client.WithLimiter(s.budget)
	limited, cancel := context.WithTimeout(ctx, maxDuration)
	defer cancel()
	if identity, err := s.client.Check(limited); s.ok(checkCredential, err) {
		s.identity = &identity
		s.sharing, err = s.client.ChatSharing(limited)
		s.ok(checkSharing, err)
		s.spaces, err = s.client.Spaces(limited)
		s.ok(checkSpaces, err)
		s.read(limited, newest(s.list(limited)))
		s.lookUpNames(limited)
		s.fetchResults(limited)
	}
	return s, errors.Join(ctx.Err(), s.fatal)
}

// ok reports whether a request succeeded, and otherwise notes its failure against a check.
func (s *sample) ok(check string, err error) bool {
	switch {
	case err == nil:
	case connector.CauseOf(err) != "":
		if s.failures[check] == nil {
			s.failures[check] = err
		}
	case errors.Is(err, errSpent) || errors.Is(err, context.DeadlineExceeded):
		s.cut = true
	default:
		s.fatal = err
	}
	return err == nil
}

// answered is ok for a request whose refusal is an answer too.
func (s *sample) answered(check string, err error, refusals ...connector.Cause) bool {
	refusals = append(refusals, connector.CauseForbidden, connector.CauseNotFound)
	return slices.Contains(refusals, connector.CauseOf(err)) || s.ok(check, err)
}

// list tests the permission on some spaces, those that may be read first, and lists the conversations of a few.
func (s *sample) list(ctx context.Context) (listed []conversation) {
	var readable, others []connector.Space
	for _, space := range s.spaces {
		if s.MayRead(space.ID) {
			readable = append(readable, space)
		} else {
			others = append(others, space)
		}
	}
	for _, space := range append(readable, others...)[:min(len(s.spaces), maxProbed)] {
		canManage, err := s.client.CanManage(ctx, space.ID)
		if !s.ok(checkPermissions, err) {
			continue
		}
		s.probed++
		switch {
		case canManage && !s.MayRead(space.ID):
			s.managed, s.offLimits = s.managed+1, s.offLimits+1
		case canManage:
			s.managed++
			listed = append(listed, s.listSpace(ctx, space.ID)...)
		case s.MayRead(space.ID):
			s.blocked++
		}
	}
	return listed
}

func (s *sample) listSpace(ctx context.Context, spaceID string) (listed []conversation) {
	var pages []connector.ConversationPage
	for token := ""; len(s.listings) < maxListed && len(pages) < maxPages; {
		page, err := s.client.Conversations(ctx, spaceID, token)
		if !s.ok(checkPaging, err) {
			break
		}
		pages = append(pages, page)
		if token = page.NextToken; token == "" {
			break
		}
	}
	for _, c := range distinct(pages) {
		listed = append(listed, conversation{Conversation: c, spaceID: spaceID})
	}
	if len(listed) > 0 {
		s.listings = append(s.listings, pages)
	}
	return listed
}

// distinct returns a listing's conversations in their order, each once.
func distinct(pages []connector.ConversationPage) (all []connector.Conversation) {
	seen := map[string]bool{}
	for _, page := range pages {
		for _, c := range page.Conversations {
			if !seen[c.ID] {
				all, seen[c.ID] = append(all, c), true
			}
		}
	}
	return all
}

// newest chooses the conversations to read: the newest have results that are still there, and show today's settings.
func newest(listed []conversation) []conversation {
	slices.SortStableFunc(listed, func(a, b conversation) int { return b.CreatedAt.Compare(a.CreatedAt) })
	first := min(len(listed), maxRead)
	agents := slices.DeleteFunc(listed[first:], func(c conversation) bool { return c.Mode != connector.ModeAgent })
	return listed[:first+min(len(agents), maxAgentRead)]
}

func (s *sample) read(ctx context.Context, chosen []conversation) {
	for _, c := range chosen {
		var err error
		if c.messages, err = s.client.Messages(ctx, c.spaceID, c.ID); !s.answered(checkMessages, err) {
			continue
		}
		if c.refused = err != nil; !c.refused && c.Mode != connector.ModeChat {
			c.items, c.itemsErr = s.client.Items(ctx, c.spaceID, c.ID)
			s.answered(checkItems, c.itemsErr, connector.CauseFeatureDisabled)
		}
		s.conversations = append(s.conversations, c)
	}
}

func (s *sample) messages() (all []connector.Message) {
	for _, c := range s.conversations {
		all = append(all, c.messages...)
	}
	return all
}

func (s *sample) lookUpNames(ctx context.Context) {
	asked := map[string]bool{"": true}
	for _, m := range s.messages() {
		if asked[m.UserID] || len(asked) > maxNames {
			continue
		}
		asked[m.UserID] = true
		// Names are optional, so no answer of Databricks' counts as a failure.
		if _, err := s.client.UserName(ctx, m.UserID); connector.CauseOf(err) != "" || s.ok(checkNames, err) {
			s.names = append(s.names, err)
		}
	}
}

// fetchResults asks for the result of each conversation's last query.
func (s *sample) fetchResults(ctx context.Context) {
	for _, c := range s.conversations {
		message, attachment, found := lastQuery(c.messages)
		if !found || s.NoResults || len(s.results) == maxResults {
			continue
		}
		r := result{message: message, query: *attachment.Query, age: s.Now.Sub(message.CreatedAt)}
		if message.Status == trace.ResultExpired {
			r.State = connector.ResultExpired
		} else {
			r.Result, r.err = s.client.Result(ctx, c.spaceID, c.ID, message.ID, attachment.ID, connector.ResultLimit{Rows: 5000, Bytes: 1 << 20})
		}
		if s.answered(checkResults, r.err, connector.CauseRejected) {
			s.results = append(s.results, r)
		}
	}
}

func lastQuery(messages []connector.Message) (connector.Message, connector.Attachment, bool) {
	for _, m := range slices.Backward(messages) {
		for _, a := range slices.Backward(m.Attachments) {
			if trace.Succeeded(m.Status) && m.ID != "" && a.Query != nil && a.ID != "" {
				return m, a, true
			}
		}
	}
	return connector.Message{}, connector.Attachment{}, false
}
