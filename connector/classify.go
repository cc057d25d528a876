package connector

import (
	"bytes"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const maxRetryAfter = time.Hour

// errorCodePattern finds the code in {"error_code":…}, {"error":{"type":…}} and plain "CODE: text".
var errorCodePattern = regexp.MustCompile(`(?:^|"(?:error_code|type)"\s*:\s*")([A-Z][A-Z_]{2,63})[":]`)

// refusal classifies a reply that is not a success. Errors come as four shapes of JSON, as text and as HTML, and a
// status says little by itself (a dead token is a 403), so the body is searched as text.
func refusal(status int, header http.Header, body []byte) *Error {
	if status < http.StatusBadRequest {
		return redirected(status, header.Get("Location"))
	}
	text := strings.ToLower(string(body))
	e := &Error{Status: status, retryAfter: retryAfter(header)}
	if match := errorCodePattern.FindSubmatch(body); match != nil {
		e.Code = string(match[1])
	}
	e.Cause = causeOfRefusal(status, text)
	if e.is(CauseForbidden, CauseNotFound, CauseRejected) {
		e.saysExpired = status == http.StatusGone || strings.Contains(text, "expired")
	}
	return e
}

func causeOfRefusal(status int, text string) Cause {
	says, forbidden := searcher(text), status == http.StatusForbidden
	switch {
	case status == http.StatusTooManyRequests || says("request_limit_exceeded"):
		return CauseThrottled
	case status >= http.StatusInternalServerError || status == http.StatusRequestTimeout:
		return CauseUnavailable
	case says("blocked by databricks ip acl"):
		return CauseIPBlocked
	case says("required scope", "invalid_scope", "insufficient_scope") || says("scope") && says("not assigned to the client"):
		return CauseScope
	case status == http.StatusUnauthorized || says("invalid access token"),
		forbidden && says("invalid token", "token is expired", "token expired", "token has expired", "credential was not sent"):
		return CauseCredential
	case says("feature_disabled"):
		return CauseFeatureDisabled
	case strings.HasPrefix(strings.TrimSpace(text), "<") && !says("<pre>"):
		// Databricks' own error pages have a <pre>. A proxy's 403 or 404 must not read as private or deleted.
		return CauseNotWorkspace
	case forbidden:
		return CauseForbidden
	case status == http.StatusNotFound || status == http.StatusGone:
		return CauseNotFound
	case says("timed out after", "deadline exceeded"):
		return CauseUnavailable
	}
	return CauseRejected
}

// searcher returns a test for whether text holds any of some phrases.
func searcher(text string) func(phrases ...string) bool {
	return func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
	}
}

func (e *Error) is(causes ...Cause) bool { return slices.Contains(causes, e.Cause) }

func redirected(status int, location string) *Error {
	e := &Error{Cause: CauseNotWorkspace, Status: status, detail: "it redirects elsewhere"}
	switch {
	case strings.Contains(location, "private-link-validation-error"):
		e.detail = "it accepts only Private Link traffic"
	case strings.Contains(location, "login"):
		e.detail = "it redirects to a login page"
	}
	return e
}

// notJSON classifies a successful reply that cannot be a JSON object, and returns nil for one that can.
func notJSON(body []byte) *Error {
	body = bytes.TrimSpace(body)
	switch {
	case len(body) == 0:
		return &Error{Cause: CauseUnavailable, detail: "the reply was empty"}
	case body[0] == '{':
		return nil
	case body[0] == '<':
		return &Error{Cause: CauseNotWorkspace, detail: "it sent a web page, such as a login page"}
	}
	return malformed("it is not a JSON object")
}

// retryAfter reads a date against the server's own clock, which may differ from ours.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, maxRetryAfter.Seconds()) * float64(time.Second))
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return min(max(until.Sub(now), 0), maxRetryAfter)
}

// unreachable classifies a failure to connect.
func unreachable(err error, address *url.URL) *Error {
	e := &Error{Cause: CauseUnreachable, detail: "no connection could be made"}
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		e.detail, e.permanent = "its name does not resolve", dns.IsNotFound
	} else if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		e.detail, e.permanent = "its TLS certificate is not trusted; SSL_CERT_FILE names a private authority", true
	} else if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		e.detail, e.permanent = "it does not speak HTTPS", true
		if isLoopback(address.Hostname()) {
			e.detail += "; write the host as http://" + address.Host
		}
	}
	return e
}
