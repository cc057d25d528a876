package connector

import (
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// route is a method and a path, in which each * stands for one id.
type route struct {
	method, path string
}

// The identity holds CAN MANAGE, which may also delete conversations and run queries. These routes are all that leaves
// the process; docs/service-principal.md lists them for users.
var (
	routeSpaces        = route{"GET", "/api/2.0/genie/spaces"}
	routeSpace         = route{"GET", "/api/2.0/genie/spaces/*"}
	routeConversations = route{"GET", "/api/2.0/genie/spaces/*/conversations"}
	routeMessages      = route{"GET", "/api/2.0/genie/spaces/*/conversations/*/messages"}
	routeComments      = route{"GET", "/api/2.0/genie/spaces/*/conversations/*/list-comments"}
	routeResult        = route{"GET", "/api/2.0/genie/spaces/*/conversations/*/messages/*/attachments/*/query-result"}
	routeItems         = route{"GET", "/api/2.0/genie/agents/*/conversations/*/items"}
	routeChatSharing   = route{"GET", "/api/2.1/settings/genie_chat_sharing"}
	routeMe            = route{"GET", scimPrefix + "Me"}
	routeUsers         = route{"GET", scimPrefix + "Users"}
	routeUser          = route{"GET", scimPrefix + "Users/*"}
	routePrincipal     = route{"GET", scimPrefix + "ServicePrincipals/*"}
	routeQueryHistory  = route{"GET", "/api/2.0/sql/history/queries"}
	routeHostMetadata  = route{"GET", "/.well-known/databricks-config"}
	routeToken         = route{"POST", "/oidc/v1/token"}
	routeStatements    = route{"POST", "/api/2.0/sql/statements"}
	routeStatement     = route{"GET", "/api/2.0/sql/statements/*"}
	routeChunk         = route{"GET", "/api/2.0/sql/statements/*/result/chunks/*"}
	routeCancel        = route{"POST", "/api/2.0/sql/statements/*/cancel"}

	allowList = []route{
		routeSpaces, routeSpace, routeConversations, routeMessages, routeComments, routeResult, routeItems, routeChatSharing,
		routeMe, routeUsers, routeUser, routePrincipal, routeQueryHistory, routeStatements, routeStatement, routeChunk, routeCancel, routeHostMetadata,
		{"GET", "/oidc" + oauthMetadataSuffix},
		{"GET", "/oidc/accounts/*" + oauthMetadataSuffix},
		routeToken,
		{"POST", "/oidc/accounts/*/v1/token"},
	}
)

const (
	scimPrefix          = "/api/2.0/preview/scim/v2/"
	oauthMetadataSuffix = "/.well-known/oauth-authorization-server"
)

// with returns the path with the ids in place.
func (r route) with(ids ...string) string {
	path := r.path
	for _, id := range ids {
		path = strings.Replace(path, "*", url.PathEscape(id), 1) // PathEscape escapes * too
	}
	return path
}

func allowed(method, escapedPath string) bool {
	return slices.ContainsFunc(allowList, func(r route) bool { return r.method == method && r.matches(escapedPath) })
}

func (r route) matches(escapedPath string) bool {
	if strings.Count(r.path, "/") != strings.Count(escapedPath, "/") {
		return false
	}
	for want := range strings.SplitSeq(r.path, "/") {
		var got string
		got, escapedPath, _ = strings.Cut(escapedPath, "/")
		if got != want && want != "*" || want == "*" && !isID(got) {
			return false
		}
	}
	return true
}

// isID refuses a segment that a proxy or server could decode into another path.
func isID(segment string) bool {
	id, err := url.PathUnescape(segment)
	return err == nil && strings.Trim(id, ".") != "" && !strings.ContainsAny(id, `/\%;`) &&
		!strings.ContainsFunc(id, unicode.IsControl)
}
