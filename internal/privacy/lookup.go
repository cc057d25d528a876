package privacy

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/pace"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
)

// lookUpPatience leaves time to answer the caller within ten seconds.
const lookUpPatience = 4 * time.Second

// lookUp returns what a workspace has for an id or an address.
type lookUp func(ctx context.Context, client *connector.Client, who string) ([]string, error)

// askWorkspaces returns the ids and addresses that the connected workspaces have for a person, and the names of the
// connections that could not say. An address is asked for everywhere, since it has another id in each Databricks account.
func (s *Service) askWorkspaces(ctx context.Context, p Person) (found, unanswered []string, err error) {
	connections, err := s.Inventory.Connections(ctx)
	if err != nil {
		return nil, nil, err
	}
	var mu sync.Mutex
	askAll := func(ask lookUp, keys []string) {
		ctx, cancel := context.WithTimeout(ctx, lookUpPatience)
		defer cancel()
		var asking sync.WaitGroup
		for _, conn := range connections {
			asking.Go(func() {
				answers, err := s.askOne(ctx, conn, ask, keys)
				mu.Lock()
				defer mu.Unlock()
				if found = append(found, answers...); err != nil && !slices.Contains(unanswered, conn.Name) {
					unanswered = append(unanswered, conn.Name)
				}
			})
		}
		asking.Wait()
	}
	addresses := p.Addresses
	if len(addresses) == 0 {
		askAll(addressOf, p.IDs)
		addresses = slices.DeleteFunc(slices.Clone(found), func(who string) bool { return !trace.IsAddress(who) })
	}
	askAll(idOf, slices.Compact(addresses))
	slices.Sort(unanswered)
	return found, unanswered, ctx.Err()
}

func (s *Service) askOne(ctx context.Context, conn inventory.Connection, ask lookUp, keys []string) (found []string, failures error) {
	client, err := s.Inventory.Client(conn, nil, pace.Sync)
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		answers, err := ask(ctx, client, key)
		found, failures = append(found, answers...), errors.Join(failures, err)
	}
	return found, failures
}

// addressOf returns an id that the workspace knows, with its address if the workspace shows that.
func addressOf(ctx context.Context, client *connector.Client, id string) ([]string, error) {
	if strings.Trim(id, "0123456789") != "" {
		return nil, nil
	}
	switch name, err := client.UserName(ctx, id); {
	case connector.CauseOf(err) == connector.CauseNotFound:
		return nil, nil
	case err != nil:
		return nil, err
	case trace.IsAddress(name):
		return []string{id, name}, nil
	}
	return []string{id}, nil
}

func idOf(ctx context.Context, client *connector.Client, address string) ([]string, error) {
	id, err := client.UserID(ctx, address)
	if id == "" {
		return nil, err
	}
	return []string{id}, nil
}
