package policy_test

import (
	"strings"
	"testing"

	"github.com/genietrail/genietrail/policy"
)

func TestParse(t *testing.T) {
	for name, want := range map[string]policy.Policy{
		"auto_register":        policy.AutoRegister,
		"AutoRegister":         policy.AutoRegister,
		" Require Approval\n":  policy.RequireApproval,
		"\uFEFFdiscover-only ": policy.DiscoverOnly,
	} {
		if got, err := policy.Parse(name); got != want || err != nil {
			t.Errorf("Parse(%q) = %q, %v; want %q", name, got, err, want)
		}
	}
	for _, name := range []string{"", "auto", "auto_register!"} {
		if _, err := policy.Parse(name); err == nil || !strings.Contains(err.Error(), "require_approval") {
			t.Errorf("Parse(%q) = %v; want an error that lists the policies", name, err)
		}
	}
}

func TestDecide(t *testing.T) {
	rules := mustParse(t, "sandbox-*")
	for name, c := range map[string]struct {
		space  policy.Space
		policy policy.Policy
		want   policy.Registration
		rule   string
	}{
		"auto":                       {policy.Space{Title: "Sales"}, policy.AutoRegister, policy.Registered, ""},
		"approval":                   {policy.Space{Title: "Sales"}, policy.RequireApproval, policy.AwaitingApproval, ""},
		"discover":                   {policy.Space{Title: "Sales"}, policy.DiscoverOnly, policy.Discovered, ""},
		"no policy registers none":   {policy.Space{Title: "Sales"}, "", policy.AwaitingApproval, ""},
		"a rule beats the policy":    {policy.Space{Title: "Sandbox-1"}, policy.AutoRegister, policy.Ignored, "sandbox-*"},
		"registered, then renamed":   {policy.Space{Title: "sandbox-1", Registered: true}, policy.DiscoverOnly, policy.Registered, "sandbox-*"},
		"a rule hides an opt-out":    {policy.Space{Title: "sandbox-1", OptedOut: true}, policy.AutoRegister, policy.Ignored, "sandbox-*"},
		"an opt-out outlives a rule": {policy.Space{Title: "Sales", OptedOut: true}, policy.AutoRegister, policy.OptedOut, ""},
	} {
		want := policy.Decision{Registration: c.want, Rule: c.rule}
		if got := policy.Decide(c.space, c.policy, rules); got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}
