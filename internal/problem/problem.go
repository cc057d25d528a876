// Package problem holds the errors that are the caller's to fix. Their text is shown as it is, so it names the cause and
// the remedy. Any other error is ours: it is logged, and the caller learns only that something went wrong.
package problem

import (
	"errors"
	"fmt"
	"net/http"
)

// Error is a refusal with its HTTP status.
type Error struct {
	Status int
	Field  string // the input at fault, if one is
	Detail string
}

func (e *Error) Error() string {
	if e.Field == "" {
		return e.Detail
	}
	return e.Field + ": " + e.Detail
}

// As returns the refusal in err's chain, or nil.
func As(err error) *Error {
	refusal, _ := errors.AsType[*Error](err)
	return refusal
}

// Is reports whether err is a refusal with the given status.
func Is(err error, status int) bool {
	refusal := As(err)
	return refusal != nil && refusal.Status == status
}

// Invalid refuses the value of a field.
func Invalid(field, format string, args ...any) error {
	return &Error{Status: http.StatusUnprocessableEntity, Field: field, Detail: fmt.Sprintf(format, args...)}
}

// NotFound says that a thing does not exist, or that the caller may not know of it.
func NotFound(thing, id string) error {
	return &Error{Status: http.StatusNotFound, Detail: fmt.Sprintf("there is no %s with the id %.80q", thing, id)}
}

// Conflict refuses a request that the present state rules out.
func Conflict(format string, args ...any) error {
	return &Error{Status: http.StatusConflict, Detail: fmt.Sprintf(format, args...)}
}

// Unauthorized refuses a caller who is not known.
func Unauthorized(detail string) error {
	return &Error{Status: http.StatusUnauthorized, Detail: detail}
}

// Forbidden refuses a known caller who lacks the right.
func Forbidden(detail string) error {
	return &Error{Status: http.StatusForbidden, Detail: detail}
}
