package inventory

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/inventory/internal/db"
	"github.com/genietrail/genietrail/policy"
)

// Register registers spaces by hand: all of them, or none. One that is registered already stays so, and moves to the
// target if one is given. Traces stay in the project that they were imported into.
func (s *Service) Register(ctx context.Context, tx pgx.Tx, connectionID string, spaceIDs []string, target Target) error {
	conn, err := Lock(ctx, tx, connectionID)
	if err != nil {
		return err
	}
	if target, err = s.resolve(ctx, tx, target); err != nil {
		return err
	}
	var registered []Space
	for _, id := range spaceIDs {
		space, err := SpaceIn(ctx, tx, connectionID, id)
		if err != nil {
			return err
		}
		if space.Registration == policy.Ignored {
			return problem.Conflict("%q matches the ignore rule %q: remove or narrow the rule to register it", space.Name(), space.MatchingRule)
		}
		isNew := !space.Registered()
		if err := s.register(ctx, tx, &space, target, ""); err != nil {
			return err
		}
		if isNew {
			registered = append(registered, space)
		}
	}
	if target != (Target{}) {
		if err := InterruptWork(ctx, tx, connectionID); err != nil {
			return err
		}
	}
	return s.announce(ctx, tx, conn, registered)
}

// Unregister stops the reading of spaces, and remembers that a person wanted it so.
func (s *Service) Unregister(ctx context.Context, tx pgx.Tx, connectionID string, spaceIDs []string) error {
	conn, err := Lock(ctx, tx, connectionID)
	if err != nil {
		return err
	}
	for _, id := range spaceIDs {
		space, err := SpaceIn(ctx, tx, connectionID, id)
		if err != nil {
			return err
		}
		space.Registration, space.optedOut, space.RegisteredAt = policy.OptedOut, true, nil
		if err := saveDecision(ctx, tx, space); err != nil {
			return err
		}
		if err := s.Runs.CancelAll(ctx, tx, connectionID, id); err != nil {
			return err
		}
	}
	if err := InterruptWork(ctx, tx, connectionID); err != nil {
		return err
	}
	return s.applyPolicy(ctx, tx, conn, nil)
}

// applyPolicy brings each space's registration in line with the policy and the rules. Registered spaces for which
// resumed, if given, is true are announced along with the newly registered.
func (s *Service) applyPolicy(ctx context.Context, tx pgx.Tx, conn Connection, resumed func(Space) bool) error {
	spaces, err := SpacesIn(ctx, tx, conn.ID)
	if err != nil {
		return err
	}
	var registered []Space
	for _, space := range spaces {
		decision := conn.decide(space)
		changed := decision != policy.Decision{Registration: space.Registration, Rule: space.MatchingRule}
		isNew := decision.Registration == policy.Registered && !space.Registered()
		space.MatchingRule = decision.Rule
		switch {
		case isNew:
			err = s.register(ctx, tx, &space, Target{}, optional.OrZero(conn.DefaultPolicyProjectID))
		case changed:
			space.Registration = decision.Registration
			err = saveDecision(ctx, tx, space)
		}
		if err != nil {
			return err
		}
		if isNew || space.Registered() && resumed != nil && resumed(space) {
			registered = append(registered, space)
		}
	}
	return s.announce(ctx, tx, conn, registered)
}

func (c Connection) decide(space Space) policy.Decision {
	applied := c.Policy
	if !space.Visible {
		applied = policy.DiscoverOnly // there is nothing to approve or to read
	}
	return policy.Decide(policy.Space{ID: space.ID, Title: space.Title, Registered: space.Registered(), OptedOut: space.optedOut}, applied, c.rules)
}

func (s *Service) register(ctx context.Context, tx pgx.Tx, space *Space, target Target, templateID string) error {
	if target == (Target{}) && space.ProjectID == nil {
		var err error
		if target, err = s.CreateProject(ctx, tx, "Databricks Genie - "+space.Name(), templateID); err != nil {
			return err
		}
	}
	if target != (Target{}) {
		space.ProjectID, space.PipelineID = &target.ProjectID, &target.PipelineID
	}
	if !space.Registered() {
		space.Registration, space.optedOut, space.RegisteredAt = policy.Registered, false, new(s.Now())
	}
	return saveDecision(ctx, tx, *space)
}

func (s *Service) announce(ctx context.Context, tx pgx.Tx, conn Connection, registered []Space) error {
	if len(registered) > 0 {
		if err := s.Events.Registered(ctx, tx, conn, registered); err != nil {
			return err
		}
	}
	return s.Events.Changed(ctx, tx, conn.ID)
}

func saveDecision(ctx context.Context, tx pgx.Tx, space Space) error {
	err := db.New(tx).SaveDecision(ctx, db.SaveDecisionParams{
		Key: space.Key, Registration: string(space.Registration), MatchingRule: space.MatchingRule, OptedOut: space.optedOut,
		RegisteredAt: space.RegisteredAt, ProjectID: space.ProjectID, PipelineID: space.PipelineID,
	})
	if err != nil {
		return fmt.Errorf("store the registration of space %s: %w", space.ID, err)
	}
	return nil
}

// InterruptWork makes the connection's steps start again, from what tx leaves.
func InterruptWork(ctx context.Context, tx pgx.Tx, connectionID string) error {
	if err := db.New(tx).BumpRevision(ctx, connectionID); err != nil {
		return fmt.Errorf("mark the connection as changed: %w", err)
	}
	return nil
}
