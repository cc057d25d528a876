package connector

import (
	"cmp"
	"errors"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/genietrail/genietrail/internal/parse"
)

// Host is where a workspace is.
type Host struct {
	Origin      string // scheme, name and any port but the default, in lower case
	WorkspaceID string // empty when the URL named none
}

var (
	hostNamePattern    = regexp.MustCompile(`^[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)
	workspaceIDPattern = regexp.MustCompile(`^[A-Za-z0-9-]{1,64}$`)
	numericIDPattern   = regexp.MustCompile(`^[1-9][0-9]{0,19}$`)

	errHostSyntax  = errors.New("the host is not a URL: give the workspace's address, such as https://dbc-1234.cloud.databricks.com")
	errWorkspaceID = errors.New("the workspace id is not valid: give the number that follows ?o= in the workspace's URL")
)

// ParseHost reads a workspace's address as people paste it. Its errors do not repeat raw, which may hold a secret.
func ParseHost(raw string) (Host, error) {
	raw = parse.Pasted(raw)
	if address, _, _ := strings.Cut(raw, "?"); !strings.Contains(address, "://") {
		raw = "https://" + strings.TrimPrefix(raw, "//")
	}
	u, err := url.Parse(raw)
	if err != nil {
		return Host{}, errHostSyntax
	}
	origin, err := originOf(u)
	if err != nil {
		return Host{}, err
	}
	query := u.Query()
	id := cmp.Or(query.Get("w"), numericID(query.Get("o")), numericID(query.Get("workspace_id")))
	if id != "" && !workspaceIDPattern.MatchString(id) {
		return Host{}, errWorkspaceID
	}
	return Host{Origin: origin, WorkspaceID: id}, nil
}

func originOf(u *url.URL) (string, error) {
	name := strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	ip, _ := netip.ParseAddr(name)
	switch {
	case u.User != nil:
		return "", errors.New("the host must not hold a user name or password: give the credential apart from it")
	case ip.Is6() && ip.Zone() == "":
		name = "[" + ip.String() + "]"
	case !hostNamePattern.MatchString(name) || name == "http" || name == "https":
		return "", errHostSyntax
	case strings.HasPrefix(name, "accounts.") || strings.HasPrefix(name, "accounts-dod."):
		return "", errors.New("the host is the account console, not a workspace: open the workspace and copy its address")
	}
	defaultPort := uint64(443)
	if u.Scheme == "http" && isLoopback(name) {
		defaultPort = 80
	} else if u.Scheme != "https" {
		return "", errors.New("the host must start with https://, so that the credential is encrypted on its way")
	}
	if u.Port() != "" {
		port, err := strconv.ParseUint(u.Port(), 10, 16)
		if err != nil || port == 0 {
			return "", errors.New("the host's port must be between 1 and 65535")
		}
		if port != defaultPort {
			name += ":" + strconv.FormatUint(port, 10)
		}
	}
	return u.Scheme + "://" + name, nil
}

func numericID(s string) string {
	if numericIDPattern.MatchString(s) {
		return s
	}
	return ""
}

func isLoopback(name string) bool {
	ip, _ := netip.ParseAddr(strings.Trim(name, "[]"))
	return name == "localhost" || ip.IsLoopback()
}
