package app

import (
	"context"
	"errors"
	"net/http"

	"github.com/jackc/pgx/v5/pgconn"
	"go.uber.org/zap"

	"github.com/genietrail/genietrail/internal/problem"
)

// Explain returns what a caller is told of a use case's error. One that is not theirs to fix goes to the log.
func Explain(ctx context.Context, log *zap.Logger, err error) *problem.Error {
	if refusal := problem.As(err); refusal != nil {
		return refusal
	}
	const notText, notJSONText = "22021", "22P05"
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && (pgErr.Code == notText || pgErr.Code == notJSONText) {
		return &problem.Error{Status: http.StatusUnprocessableEntity, Detail: "the request holds a NUL character, or text that is not UTF-8"}
	}
	if ctx.Err() == nil {
		log.Error("a request failed", zap.Error(err))
	}
	if _, unreachable := errors.AsType[*pgconn.ConnectError](err); unreachable {
		return &problem.Error{Status: http.StatusServiceUnavailable, Detail: "the database does not answer: try again shortly"}
	}
	return &problem.Error{Status: http.StatusInternalServerError, Detail: "genietrail failed at this request; its log has the cause"}
}
