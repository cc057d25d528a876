package app

import (
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/privacy"
)

func (a *App) wirePrivacy() {
	a.privacy = privacy.New(privacy.Config{Pool: a.pool, Now: a.Now, Runs: a.runs, Inventory: a.inventory, Traces: a.traces, Repack: a.insights.Pack})
	a.runs.Handle(privacy.Erasure, jobs.Worker{Step: a.privacy.EraseStep})
}

// Privacy returns the privacy settings of every project, and those for new ones.
func (a *App) Privacy(ctx context.Context, caller access.Caller) (privacy.Overview, error) {
	if err := caller.RequireAdmin(); err != nil {
		return privacy.Overview{}, err
	}
	return a.privacy.Overview(ctx)
}

// ChangePrivacy changes the privacy settings of some projects, and says what that deletes. A dry run only says so.
func (a *App) ChangePrivacy(ctx context.Context, caller access.Caller, change privacy.Change) (effect privacy.Effect, err error) {
	if err := caller.RequireAdmin(); err != nil {
		return effect, err
	}
	apply := func(tx pgx.Tx) (err error) {
		effect, err = a.privacy.Apply(ctx, tx, change)
		return err
	}
	if change.DryRun {
		err = pgx.BeginFunc(ctx, a.pool, apply)
		return effect, err
	}
	err = a.change(ctx, caller, access.Deed{Action: "privacy.update"}, func(tx pgx.Tx, deed *access.Deed) error {
		if err := apply(tx); err != nil {
			return err
		}
		detail, err := json.Marshal(struct {
			privacy.Change
			TurnsToDelete int64 `json:"turns_to_delete"`
		}{change, effect.TurnsToDelete})
		deed.Detail = string(detail)
		return err
	})
	return effect, err
}

// Person finds the person with an id or a name, and says how much is stored of them.
func (a *App) Person(ctx context.Context, caller access.Caller, user string) (privacy.Person, error) {
	if err := caller.RequireAdmin(); err != nil {
		return privacy.Person{}, err
	}
	return a.privacy.Identify(ctx, user)
}

// extent describes a person for the audit log, which must not name them.
func extent(p privacy.Person) string {
	return fmt.Sprintf("turns %d, comments %d", p.Turns, p.Comments)
}

// ExportPerson prepares a file of a person's traces, followed by their comments on other people's.
func (a *App) ExportPerson(ctx context.Context, caller access.Caller, user string) (File, error) {
	person, err := a.Person(ctx, caller, user)
	if err != nil {
		return File{}, err
	}
	err = a.auditRead(ctx, caller, access.Deed{Action: "person.export", Detail: extent(person)})
	return File{"person.jsonl", "application/x-ndjson", func(ctx context.Context, out io.Writer) error {
		return a.writePerson(ctx, caller, person, out)
	}, a.log}, err
}

func (a *App) writePerson(ctx context.Context, caller access.Caller, person privacy.Person, out io.Writer) error {
	ids, err := a.privacy.Turns(ctx, person)
	if err != nil {
		return err
	}
	portions, err := a.traces.Portions(ctx, ids)
	if err != nil {
		return err
	}
	for _, some := range portions {
		traces, err := a.traces.ByID(ctx, some)
		if err == nil {
			err = a.writeTraces(ctx, caller, traces, out)
		}
		if err != nil {
			return err
		}
	}
	comments, err := a.privacy.Comments(ctx, person)
	if err != nil {
		return err
	}
	return writeEach(out, comments)
}

// Erase has all that a person has asked or written until now deleted, and kept from coming back.
func (a *App) Erase(ctx context.Context, caller access.Caller, user string) (run jobs.Run, err error) {
	person, err := a.Person(ctx, caller, user)
	if err != nil {
		return run, err
	}
	err = a.change(ctx, caller, access.Deed{Action: "person.erase", Detail: extent(person)}, func(tx pgx.Tx, deed *access.Deed) (err error) {
		run, err = a.privacy.Erase(ctx, tx, person)
		deed.Target = run.ID
		return err
	})
	return run, err
}
