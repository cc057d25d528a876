package doctor

import (
	"cmp"
	"slices"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/trace"
)

func (s *sample) credential() Finding {
	if s.identity == nil {
		return fails("The workspace gave no answer in time.").so("Try again, and check this machine's network and proxy.")
	}
	return holds("The workspace accepts it for Genie.")
}

func (s *sample) whoAmI() Finding {
	switch id := optional.OrZero(s.identity); {
	case id.WorkspaceID == "":
		return differs("Databricks does not say which workspace this is.").
			so("Connect with --workspace-id, the number that follows ?o= in the workspace's address.")
	case id.UserName == "":
		return differs("The workspace id is known, but the credential may not ask who it is.").
			so("Nothing depends on it. A token with only the genie scope behaves so.")
	}
	return holds("Databricks names the identity and the workspace.")
}

func (s *sample) spaceList() Finding {
	switch {
	case len(s.spaces) == 0 && s.cut:
		return untested("The list did not end within the limit.")
	case len(s.spaces) == 0:
		return fails("The identity sees no Genie space.").so("Share each space, or a folder that holds them, with the identity, with CAN MANAGE.")
	}
	return holds("Spaces listed: %d.", len(s.spaces))
}

func (s *sample) permissions() Finding {
	const seen = "The identity may read everyone's conversations in %d of %d spaces tried."
	switch {
	case s.probed == 0:
		return untested("No space was tried.")
	case s.blocked > 0 || s.managed == 0:
		return fails(seen, s.managed, s.probed).so("Grant it CAN MANAGE on the others; genietrail spaces --state missing_can_manage lists those that are registered.")
	case s.managed < s.probed:
		return holds(seen+" The others are not registered.", s.managed, s.probed)
	}
	return holds(seen, s.managed, s.probed)
}

func (s *sample) userNames() Finding {
	failed := slices.DeleteFunc(slices.Clone(s.names), func(err error) bool { return err == nil })
	switch {
	case len(s.names) == 0:
		return untested("No turn with a user id was read.")
	case len(failed) > 0:
		return differs("%d of %d user ids gave no name (%s).", len(failed), len(s.names), connector.CauseOf(failed[0])).
			so("Those users' traces show the id alone. For names, use a credential with the all-apis scope, whose identity may read users.")
	}
	return holds("%d of %[1]d user ids gave a name.", len(s.names))
}

func (s *sample) chatSharing() Finding {
	setting := "unknown to this identity"
	if s.sharing != nil {
		setting = map[bool]string{true: "on", false: "off"}[*s.sharing]
	}
	withheld, how := 0, ""
	for _, c := range s.conversations {
		if look := s.withheldAs(c); look != "" {
			withheld, how = withheld+1, cmp.Or(how, look)
		}
	}
	const seen = "The setting is %s, and %d of %d conversations are withheld (%s)."
	const turnOn = "Ask a workspace admin to turn on Genie chat sharing. "
	const earlier = "A private conversation stays so until its owner shares it, and its traces name the gap."
	switch {
	case withheld == 0 && setting == "off":
		return fails("The setting is off, so new conversations start private.").so(turnOn + earlier)
	case len(s.conversations) == 0:
		return untested("The setting is " + setting + ", and no conversation was read.")
	case withheld == 0:
		return holds("The setting is %s, and none of %d conversations is withheld.", setting, len(s.conversations))
	case setting == "off" || setting != "on" && withheld == len(s.conversations):
		return fails(seen, setting, withheld, len(s.conversations), how).so(turnOn + earlier)
	}
	return differs(seen, setting, withheld, len(s.conversations), how).so(earlier)
}

// withheldAs says how a private conversation showed itself to be so, or nothing for one that did not.
func (s *sample) withheldAs(c conversation) string {
	bare := func(m connector.Message) bool { return m.Status == trace.Completed && len(m.Attachments) == 0 }
	switch {
	case c.refused:
		return "the messages are refused"
	case len(c.items) > 0:
		return ""
	case slices.ContainsFunc(c.messages, bare):
		return "the messages have no attachments"
	case connector.CauseOf(c.itemsErr) == connector.CauseForbidden:
		return "the items are refused"
	}
	for _, r := range s.results {
		if r.withheld() && slices.ContainsFunc(c.messages, func(m connector.Message) bool { return m.ID == r.message.ID }) {
			return "the SQL shows, but no answer and no rows"
		}
	}
	return ""
}
