package connector

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
)

// Cause says why a call failed.
type Cause string

// The causes. The first five concern the whole connection.
const (
	CauseUnreachable     Cause = "unreachable"   // DNS, dialling or TLS
	CauseNotWorkspace    Cause = "not_workspace" // a login page, a redirect or other HTML
	CauseCredential      Cause = "credential"
	CauseIPBlocked       Cause = "ip_blocked"
	CauseScope           Cause = "scope"
	CauseForbidden       Cause = "forbidden"
	CauseNotFound        Cause = "not_found"
	CauseFeatureDisabled Cause = "feature_disabled"
	CauseThrottled       Cause = "throttled"
	CauseUnavailable     Cause = "unavailable" // 5xx, dropped, timed out or cut off
	CauseMalformed       Cause = "malformed"
	CauseTooLarge        Cause = "too_large"
	CauseRejected        Cause = "rejected"  // any other 4xx
	CauseWarehouse       Cause = "warehouse" // it refused a statement, or failed at it
	CauseNoTable         Cause = "no_table"
	CauseGrant           Cause = "grant"
	CauseNotAllowed      Cause = "not_allowed" // by our own allow-list
)

// Causes returns the causes that a request which was sent can fail for.
func Causes() []Cause {
	return []Cause{
		CauseUnreachable, CauseNotWorkspace, CauseCredential, CauseIPBlocked, CauseScope, CauseForbidden, CauseNotFound,
		CauseFeatureDisabled, CauseThrottled, CauseUnavailable, CauseMalformed, CauseTooLarge, CauseRejected,
	}
}

// Error is a failed call. It holds no text from Databricks but the error code, so it is fit for users and logs.
type Error struct {
	Cause  Cause
	Status int    // 0 when no reply came
	Code   string // Databricks' error code, such as PERMISSION_DENIED, if it sent one

	detail      string // in our own words
	retryAfter  time.Duration
	permanent   bool // trying again cannot help, though the cause usually passes
	timedOut    bool
	saysExpired bool
}

// CauseOf returns the cause of an *Error in err's chain, or "" when there is none.
func CauseOf(err error) Cause {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Cause
	}
	return ""
}

// Error says what happened and what to do about it.
func (e *Error) Error() string {
	problem, remedy := e.Cause.explain()
	var facts []string
	if e.detail != "" {
		facts = append(facts, e.detail)
	}
	if e.Status != 0 {
		facts = append(facts, strings.TrimSpace(fmt.Sprintf("HTTP %d %s", e.Status, e.Code)))
	}
	if len(facts) > 0 {
		problem += " (" + strings.Join(facts, "; ") + ")"
	}
	return problem + ": " + remedy
}

func (c Cause) explain() (problem, remedy string) {
	switch c {
	case CauseUnreachable:
		return "the workspace is unreachable", "check the host's spelling, and this machine's network and proxy"
	case CauseNotWorkspace:
		return "the host is not a Databricks workspace, or something stands in front of it",
			"use the workspace's own URL, from a network that may reach its API"
	case CauseCredential:
		return "Databricks rejected the credential", "the token or client secret is wrong, expired or revoked, so replace it"
	case CauseIPBlocked:
		return "the workspace's IP access list blocks this machine", "ask a workspace admin to allow its outbound address"
	case CauseScope:
		return "the credential is missing a scope", "create one with the genie scope, or with all-apis to see users' names too"
	case CauseForbidden:
		return "Databricks denied access",
			"the identity needs CAN MANAGE on the space, and a conversation must be shared with the space's managers"
	case CauseNotFound:
		return "Databricks did not find it", "check that it still exists and is shared with the identity"
	case CauseFeatureDisabled:
		return "the feature is turned off in this workspace", "ask a workspace admin to turn it on"
	case CauseThrottled:
		return "Databricks is limiting the request rate", "lower max_requests_per_second if this keeps happening"
	case CauseUnavailable:
		return "Databricks gave no usable answer", "try again later, and check Databricks' status if it lasts"
	case CauseMalformed:
		return "Databricks' reply could not be read", "try again later, and report it if it lasts"
	case CauseTooLarge:
		return "Databricks' reply is too large", "open it in Databricks instead"
	case CauseRejected:
		return "Databricks rejected the request", "try again later, and report it if it lasts"
	case CauseWarehouse:
		return "the SQL warehouse cannot be used", "check its id, that it can start, and that the identity has CAN USE on it"
	case CauseNoTable:
		return "the table was not found", "check its name in Catalog Explorer, and that its catalog is open to this workspace"
	case CauseGrant:
		return "the identity may not read the table", "grant it USE CATALOG on the catalog, USE SCHEMA on the schema and SELECT on the table"
	case CauseNotAllowed:
		return "the request is outside the read-only allow-list and was not sent", "check the host and the ids"
	}
	return cmp.Or(string(c), "the request failed"), "try again later"
}

func malformed(detail string) *Error {
	return &Error{Cause: CauseMalformed, detail: detail}
}
