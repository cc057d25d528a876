package access

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/access/internal/db"
	"github.com/genietrail/genietrail/internal/page"
)

// Deed is what someone did. It never holds a secret, or anything from a conversation.
type Deed struct {
	Action string `json:"action" example:"space.register"`
	Target string `json:"target" doc:"The id of what was acted on"`
	Detail string `json:"detail"`
}

// AuditEntry is a deed with who did it and when.
type AuditEntry struct {
	At      time.Time `json:"at"`
	Actor   string    `json:"actor" doc:"The token's name"`
	TokenID *string   `json:"token_id"`
	Address *string   `json:"address" doc:"The client's IP address; null for what the service did at its start"`
	Deed

	id int64
}

type addressKey struct{}

// WithAddress notes where the request behind ctx came from.
func WithAddress(ctx context.Context, address string) context.Context {
	return context.WithValue(ctx, addressKey{}, &address)
}

// Audit logs a deed, in the transaction that does it.
func (s *Service) Audit(ctx context.Context, tx pgx.Tx, caller Caller, deed Deed) error {
	address, _ := ctx.Value(addressKey{}).(*string)
	err := db.New(tx).AddAuditEntry(ctx, db.AddAuditEntryParams{
		At: s.now(), Actor: caller.Name, TokenID: caller.tokenID, Address: address, Action: deed.Action, Target: deed.Target, Detail: deed.Detail,
	})
	if err != nil {
		return fmt.Errorf("write the audit log: %w", err)
	}
	return nil
}

// AuditLog returns the log, newest first.
func (s *Service) AuditLog(ctx context.Context, req page.Request) (page.List[AuditEntry], error) {
	before, err := page.Before(req)
	if err != nil {
		return page.List[AuditEntry]{}, err
	}
	rows, err := db.New(s.pool).ListAuditEntries(ctx, before, int32(req.Size()+1))
	if err != nil {
		return page.List[AuditEntry]{}, fmt.Errorf("read the audit log: %w", err)
	}
	entries := make([]AuditEntry, len(rows))
	for i, row := range rows {
		entries[i] = AuditEntry{At: row.At, Actor: row.Actor, TokenID: row.TokenID, Address: row.Address, Deed: Deed{row.Action, row.Target, row.Detail}, id: row.ID}
	}
	return page.Cut(req, entries, func(last AuditEntry) int64 { return last.id }), nil
}
