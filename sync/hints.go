package sync

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/sync/internal/db"
)

// settlesWithin is how long after an event a read may still have missed it: clocks differ, and an answer takes its time.
const settlesWithin = 10 * time.Minute

// Hint makes the conversations that the events name due at the next sync, unless they have been read since. A deletion
// also sends that sync's listing to the end, which is what confirms it.
func (s *Service) Hint(ctx context.Context, tx pgx.Tx, workspaceID string, events []connector.AuditEvent) error {
	due := db.HintConversationsParams{WorkspaceID: workspaceID, Now: s.Now()}
	var spaces, deleted []string
	for _, event := range events {
		due.SpaceIds, due.ConversationIds = append(due.SpaceIds, event.SpaceID), append(due.ConversationIds, event.ConversationID)
		due.SeenBy = append(due.SeenBy, event.At.Add(settlesWithin))
		if event.Deed == connector.DeletedConversation {
			spaces, deleted = append(spaces, event.SpaceID), append(deleted, event.ConversationID)
		}
	}
	if err := db.New(tx).HintConversations(ctx, due); err != nil {
		return fmt.Errorf("make conversations due: %w", err)
	}
	if err := db.New(tx).HintWalks(ctx, spaces, deleted, workspaceID); err != nil {
		return fmt.Errorf("have deletions confirmed: %w", err)
	}
	return nil
}
