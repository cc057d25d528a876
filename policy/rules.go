package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gobwas/glob"
	"golang.org/x/text/unicode/norm"
)

// Limits on ignore rules.
const (
	maxRulesBytes   = 16 << 10 // all the rules together
	maxRuleLength   = 256      // characters in one rule
	maxNesting      = 4        // braces within braces
	maxAlternatives = 1000     // patterns in all the rules together, once their braces are multiplied out
)

const byteOrderMark = '\uFEFF'

// Rules is a list of globs, matched without regard to case. The zero value matches nothing.
type Rules struct{ all []Rule }

// Rule is one glob.
type Rule struct {
	text     string
	folded   string
	patterns []*glob.Pattern
}

// ParseRules reads globs separated by line ends, or by commas outside braces and brackets. Blank rules are dropped.
func ParseRules(text string) (Rules, error) {
	if len(text) > maxRulesBytes {
		return Rules{}, fmt.Errorf("the rules take %d bytes, and the limit is %d", len(text), maxRulesBytes)
	}
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return Rules{}, errors.New("the rules are not UTF-8 text")
	}
	text = strings.ReplaceAll(text, string(byteOrderMark), "")

	var rules Rules
	budget := maxAlternatives
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		for _, source := range splitAtCommas(line) {
			if source == "" {
				continue
			}
			rule, err := parseRule(source, budget)
			if err != nil {
				return Rules{}, fmt.Errorf("rule %.60q: %w", source, err)
			}
			budget -= len(rule.patterns)
			rules.all = append(rules.all, rule)
		}
	}
	return rules, nil
}

func parseRule(text string, budget int) (Rule, error) {
	if utf8.RuneCountInString(text) > maxRuleLength {
		return Rule{}, fmt.Errorf("longer than %d characters", maxRuleLength)
	}
	rule := Rule{text: text, folded: fold(text)}
	sources, err := expandBraces(rule.folded, 0, budget)
	if err != nil {
		return Rule{}, err
	}
	for _, source := range sources {
		pattern, err := glob.Compile(source)
		if syntax, ok := errors.AsType[*glob.SyntaxError](err); ok {
			return Rule{}, fmt.Errorf(`%s; put \ before a character to match it as it is`, syntax.Reason)
		} else if err != nil {
			return Rule{}, err
		}
		rule.patterns = append(rule.patterns, pattern)
	}
	return rule, nil
}

// Match returns the first rule that matches a space's title or id.
func (r Rules) Match(title, id string) (rule string, ok bool) {
	title, id = fold(strings.TrimSpace(title)), fold(id)
	for _, rule := range r.all {
		if rule.matchesFolded(title) || rule.matchesFolded(id) {
			return rule.text, true
		}
	}
	return "", false
}

// All returns the rules in the order they were written.
func (r Rules) All() []Rule { return slices.Clone(r.all) }

// String returns the rule as it was written.
func (r Rule) String() string { return r.text }

// Matches reports whether the rule matches a space's title or id.
func (r Rule) Matches(title, id string) bool {
	_, ok := Rules{all: []Rule{r}}.Match(title, id)
	return ok
}

// matchesFolded also accepts the rule's own text, so that a pasted title such as "[Test] Sales" matches its space.
func (r Rule) matchesFolded(name string) bool {
	return name == r.folded || slices.ContainsFunc(r.patterns, func(p *glob.Pattern) bool { return p.Match(name) })
}

// fold maps one character to one character, so that ? keeps its meaning. Going through upper case joins the letters
// that have two lower cases, such as Greek sigma.
func fold(s string) string {
	return strings.ToLower(strings.ToUpper(norm.NFC.String(s)))
}
