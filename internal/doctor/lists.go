package doctor

import (
	"slices"
	"strings"
	"time"

	"github.com/genietrail/genietrail/connector"
)

// clockSlack is how far ahead of ours Databricks' clock may be before its times count as wrong.
const clockSlack = 10 * time.Minute

func (s *sample) listed() (all []connector.Conversation) {
	for _, pages := range s.listings {
		all = append(all, distinct(pages)...)
	}
	return all
}

func (s *sample) nothingListed() Finding {
	if s.offLimits > 0 && s.offLimits == s.managed {
		return untested("No readable space is registered, and the conversations of the others are never read.")
	}
	return untested("No conversation was listed.")
}

func (s *sample) paging() Finding {
	var empty, repeated, unreadable, further bool
	for _, pages := range s.listings {
		entries := 0
		for _, page := range pages {
			entries += len(page.Conversations)
			empty = empty || len(page.Conversations) == 0 && page.NextToken != ""
			unreadable = unreadable || page.Unreadable > 0
		}
		repeated, further = repeated || entries > len(distinct(pages)), further || len(pages) > 1
	}
	var quirks []string
	if empty {
		quirks = append(quirks, "some are empty")
	}
	if repeated {
		quirks = append(quirks, "they overlap")
	}
	switch {
	case len(s.listings) == 0:
		return s.nothingListed()
	case unreadable:
		return fails("Some listed conversations have no id.").so("They cannot be imported. Please report this.")
	case len(quirks) > 0:
		return differs("The pages of conversations go on, but %s.", strings.Join(quirks, " and ")).so("Nothing is lost or stored twice.")
	case !further:
		return untested("Each space's conversations fit on one page.")
	}
	return holds("The pages of conversations follow each other.")
}

func (s *sample) listOrder() Finding {
	const walks = "Every sync then walks the space's whole list, which takes a request for each hundred conversations. Nothing is lost."
	listed := s.listed()
	if undated := countIf(listed, func(c connector.Conversation) bool { return c.CreatedAt.IsZero() }); undated > 0 {
		return differs("%d of %d listed conversations have no creation time.", undated, len(listed)).so(walks)
	}
	var falling, rising int
	for _, pages := range s.listings {
		all := distinct(pages)
		for i := 1; i < len(all); i++ {
			switch all[i].CreatedAt.Compare(all[i-1].CreatedAt) {
			case -1:
				falling++
			case 1:
				rising++
			}
		}
	}
	switch {
	case len(listed) == 0:
		return s.nothingListed()
	case rising > 0:
		return differs("Conversations are not listed newest first: %d of %d follow an older one.", rising, len(listed)).so(walks)
	case falling == 0:
		return untested("No space has two conversations to compare.")
	}
	return holds("%d conversations are listed by creation time, newest first.", len(listed))
}

func (s *sample) timeUnits() Finding {
	var times []time.Time
	seconds := 0
	note := func(at time.Time, inSeconds bool) {
		if !at.IsZero() {
			times = append(times, at)
		}
		if inSeconds {
			seconds++
		}
	}
	for _, c := range s.listed() {
		note(c.CreatedAt, c.InSeconds)
	}
	for _, m := range s.messages() {
		note(m.CreatedAt, m.InSeconds)
	}
	switch {
	case len(times) == 0:
		return untested("No time was read.")
	case slices.ContainsFunc(times, s.Now.Add(clockSlack).Before):
		return fails("Some times lie in the future.").so("Check this machine's clock. If it is right, please report this.")
	case seconds > 0:
		return differs("%d of %d times are in seconds, not milliseconds.", seconds, len(times)).so("They are read correctly. Latencies are whole seconds.")
	}
	return holds("%d times are in milliseconds.", len(times))
}

func (s *sample) agentType() Finding {
	listed := s.listed()
	untyped := countIf(listed, func(c connector.Conversation) bool { return c.Mode == connector.ModeUnknown })
	switch {
	case len(listed) == 0:
		return s.nothingListed()
	case untyped > 0:
		return differs("%d of %d listed conversations do not say whether they are in agent mode.", untyped, len(listed)).
			so("Finding out takes one more request for each. Nothing is lost.")
	}
	return holds("The list tells chats from agent-mode conversations.")
}
