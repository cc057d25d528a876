// Package policy decides what a space's registration is, from the connection's policy, its ignore rules and what
// people have chosen. It does no I/O.
package policy

import (
	"fmt"
	"strings"
	"unicode"
)

// Policy says what becomes of a space that nobody has decided about.
type Policy string

// The policies.
const (
	AutoRegister    Policy = "auto_register"
	RequireApproval Policy = "require_approval"
	DiscoverOnly    Policy = "discover_only"
)

// Parse reads a policy's name, whatever its case and however its words are joined.
func Parse(name string) (Policy, error) {
	for _, p := range []Policy{AutoRegister, RequireApproval, DiscoverOnly} {
		if strings.EqualFold(withoutJoiners(name), withoutJoiners(string(p))) {
			return p, nil
		}
	}
	return "", fmt.Errorf("unknown policy %.40q: use %s, %s or %s", name, AutoRegister, RequireApproval, DiscoverOnly)
}

func withoutJoiners(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == byteOrderMark || unicode.IsSpace(r) {
			return -1
		}
		return r
	}, name)
}

// Registration says whether a space is managed, and if not, why.
type Registration string

// The registrations.
const (
	Registered       Registration = "registered"
	AwaitingApproval Registration = "awaiting_approval"
	Discovered       Registration = "discovered"
	OptedOut         Registration = "opted_out"
	Ignored          Registration = "ignored"
)

// Space is what a decision needs to know about a space.
type Space struct {
	ID, Title  string
	Registered bool
	// OptedOut records that a person unregistered the space. Store it apart from the registration: a matching rule
	// hides it, and it must still hold when the rule is gone.
	OptedOut bool
}

// Decision is a space's registration, with the ignore rule that matches it, if any.
type Decision struct {
	Registration Registration
	Rule         string
}

// Decide gives a space's registration. A registered space stays so even when a rule matches, because renaming a space
// must not end its monitoring.
func Decide(space Space, policy Policy, rules Rules) Decision {
	rule, matched := rules.Match(space.Title, space.ID)
	switch {
	case space.Registered:
		return Decision{Registered, rule}
	case matched:
		return Decision{Ignored, rule}
	case space.OptedOut:
		return Decision{Registration: OptedOut}
	case policy == AutoRegister:
		return Decision{Registration: Registered}
	case policy == DiscoverOnly:
		return Decision{Registration: Discovered}
	default:
		return Decision{Registration: AwaitingApproval}
	}
}
