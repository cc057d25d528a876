// Package outbound guards every request that leaves for an address which an admin gave: alert channels, model judges
// and export destinations. Such a URL often holds a secret in its path or query, so no error here repeats either.
package outbound

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/genietrail/genietrail/internal/parse"
)

const maxURLLength = 4096

var (
	namePattern = regexp.MustCompile(`^[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)
	// Some resolvers and proxies read a name that ends in a number as an address: 2130706433, 0x7f.1.
	numberPattern = regexp.MustCompile(`(^|\.)([0-9]+|0x[0-9a-f]*)$`)

	errSyntax = errors.New("this is not a URL: give a whole address, such as https://example.com/hook")
)

// URL is an address that passed ParseURL. Printing it shows its origin only.
type URL struct{ u url.URL }

// ParseURL reads an address as people paste it. Its errors are fit to show, and do not repeat raw.
func ParseURL(raw string) (URL, error) {
	raw = parse.Pasted(raw)
	switch {
	case len(raw) > maxURLLength:
		return URL{}, fmt.Errorf("the URL is longer than %d characters", maxURLLength)
	case strings.ContainsFunc(raw, unicode.IsSpace):
		return URL{}, errors.New("the URL has a space or a line break in it")
	}
	if address, _, _ := strings.Cut(raw, "?"); raw != "" && !strings.Contains(address, "://") {
		return URL{}, errors.New("the URL must start with https://, or with http:// for this machine")
	}
	u, err := url.Parse(raw)
	if err != nil || u.Hostname() == "" {
		return URL{}, errSyntax
	}
	u.Host, u.Fragment, u.RawFragment = strings.ToLower(u.Host), "", ""
	if err := checkOrigin(u); err != nil {
		return URL{}, err
	}
	return URL{*u}, nil
}

func checkOrigin(u *url.URL) error {
	if u.Scheme != "https" && u.Scheme != "http" {
		return errors.New("the URL must start with https://")
	}
	if u.User != nil {
		return errors.New("the URL must not hold a user name or password")
	}
	if port, err := strconv.ParseUint(u.Port(), 10, 16); u.Port() != "" && (err != nil || port == 0) {
		return errors.New("the URL's port must be between 1 and 65535")
	}
	name := strings.TrimSuffix(u.Hostname(), ".")
	if ip, err := netip.ParseAddr(name); err == nil {
		return checkAddress(ip, u.Scheme == "https")
	}
	switch {
	case !namePattern.MatchString(name) || numberPattern.MatchString(name):
		return errSyntax
	case u.Scheme == "http" && name != "localhost":
		return errPlainHTTP
	}
	return nil
}

// Origin is the scheme, host and port: the part that may be shown and logged.
func (u URL) Origin() string { return u.u.Scheme + "://" + u.u.Host }

// Reveal returns the whole URL, to be stored.
func (u URL) Reveal() string { return u.u.String() }

// JoinPath returns the URL with more path after its own. The query stays.
func (u URL) JoinPath(elements ...string) URL { return URL{*u.u.JoinPath(elements...)} }

// Format shows the origin under every formatting verb.
func (u URL) Format(f fmt.State, _ rune) { _, _ = fmt.Fprint(f, u.Origin()) }
