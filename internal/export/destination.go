package export

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/export/internal/db"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/parse"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/secret"
	"github.com/genietrail/genietrail/inventory"
)

// Kind is the protocol that a destination speaks.
type Kind string

// The kinds.
const (
	OTLP      Kind = "otlp"
	Openlayer Kind = "openlayer"
)

const (
	// defaultSettle is longer than a sync, so that a prompt rating travels with its trace.
	defaultSettle = 20 * time.Minute
	maxNameLength = 200
	addressLost   = "the destination's URL and headers were lost with the secret key: enter them again"
)

// Input is a destination as an admin writes it. In a change, a field that is left out keeps its value.
type Input struct {
	Kind        string            `json:"kind,omitempty" doc:"otlp or openlayer"`
	Name        *string           `json:"name,omitempty" doc:"Default: the receiver's host"`
	URL         string            `json:"url,omitempty" doc:"For otlp, the whole address, with /v1/traces; default: the service's OTEL_EXPORTER_OTLP_ variables. For openlayer, the API's base; default: https://api.openlayer.com/v1"`
	Headers     map[string]string `json:"headers,omitempty" doc:"Encrypted, and never read back. Changing the URL's host needs them again"`
	Gzip        *bool             `json:"gzip,omitempty" doc:"Compress OTLP requests"`
	ProjectID   string            `json:"project_id,omitempty" doc:"Send only this project's traces. Default: all"`
	Settle      *string           `json:"settle,omitempty" doc:"How long a trace must be unchanged before it is sent. Default: 20m"`
	IncludeRows *bool             `json:"include_rows,omitempty" doc:"Send result rows too. They bypass Databricks' row filters. Default: false"`
	Paused      *bool             `json:"paused,omitempty" doc:"Traces go on being queued"`
}

// Destination is a place that traces are sent to.
type Destination struct {
	ID           string     `json:"id"`
	Kind         Kind       `json:"kind" enum:"otlp,openlayer"`
	Name         string     `json:"name"`
	URL          string     `json:"url" doc:"Without its query"`
	HeaderNames  []string   `json:"header_names" nullable:"false"`
	Gzip         bool       `json:"gzip"`
	ProjectID    *string    `json:"project_id"`
	Settle       string     `json:"settle"`
	IncludeRows  bool       `json:"include_rows"`
	Paused       bool       `json:"paused"`
	Backlog      int64      `json:"backlog" doc:"Traces that are settling or waiting to be sent"`
	Rejected     int64      `json:"rejected" doc:"Traces that were set aside"`
	Sent         int64      `json:"sent"`
	LastSentAt   *time.Time `json:"last_sent_at"`
	LastError    *string    `json:"last_error"`
	FailingSince *time.Time `json:"failing_since"`
	CreatedAt    time.Time  `json:"created_at"`
}

// destination is a row with its address opened.
type destination struct {
	db.Destination
	address address
}

// lost reports whether the address went with the secret key, and has not been entered again.
func (d destination) lost() bool { return secret.Lost(d.Address) && d.address.URL == "" }

func (d destination) settle() time.Duration { return time.Duration(d.SettleSeconds) * time.Second }

// Create adds a destination, which gets the traces stored from now on.
func (s *Service) Create(ctx context.Context, tx pgx.Tx, in Input) (Destination, error) {
	d := destination{Destination: db.Destination{ID: uuid.NewString(), Kind: parse.Word(in.Kind), SettleSeconds: int64(defaultSettle.Seconds())}}
	if Kind(d.Kind) != OTLP && Kind(d.Kind) != Openlayer {
		return Destination{}, problem.Invalid("kind", "write otlp or openlayer")
	}
	if id := parse.Word(in.ProjectID); id != "" {
		if err := inventory.RequireProject(ctx, tx, "project_id", id); err != nil {
			return Destination{}, err
		}
		d.ProjectID = &id
	}
	if err := db.New(tx).LockDestinations(ctx); err != nil {
		return Destination{}, fmt.Errorf("lock the destinations: %w", err)
	}
	return s.save(ctx, tx, d, in)
}

// Update changes a destination, and has it tried again at once.
func (s *Service) Update(ctx context.Context, tx pgx.Tx, id string, in Input) (Destination, error) {
	if err := db.New(tx).LockDestinations(ctx); err != nil {
		return Destination{}, fmt.Errorf("lock the destinations: %w", err)
	}
	d, err := s.find(ctx, tx, id)
	switch {
	case err != nil:
		return Destination{}, err
	case in.Kind != "" && parse.Word(in.Kind) != d.Kind:
		return Destination{}, problem.Invalid("kind", "it cannot be changed: add another destination")
	case in.ProjectID != "" && parse.Word(in.ProjectID) != optional.OrZero(d.ProjectID):
		return Destination{}, problem.Invalid("project_id", "it cannot be changed: add another destination")
	}
	if in.URL != "" || in.Headers != nil { // perhaps another account
		if err := db.New(tx).ForgetPipelines(ctx, id); err != nil {
			return Destination{}, fmt.Errorf("forget the destination's pipelines: %w", err)
		}
	}
	return s.save(ctx, tx, d, in)
}

func (s *Service) save(ctx context.Context, tx pgx.Tx, d destination, in Input) (Destination, error) {
	if err := d.apply(in, s.Getenv); err != nil {
		return Destination{}, err
	}
	if !d.lost() {
		d.Address = s.Key.SealValue(d.address, secret.DestinationAddress, d.ID)
	}
	err := db.New(tx).SaveDestination(ctx, db.SaveDestinationParams{
		ID: d.ID, Kind: d.Kind, Name: d.Name, Address: d.Address, ProjectID: d.ProjectID,
		SettleSeconds: d.SettleSeconds, IncludeRows: d.IncludeRows, Paused: d.Paused, Now: s.Now(),
	})
	if err != nil {
		return Destination{}, fmt.Errorf("store the destination: %w", err)
	}
	return s.get(ctx, tx, d.ID)
}

func (d *destination) apply(in Input, getenv func(string) string) error {
	switch {
	case !d.lost() || strings.TrimSpace(in.URL) != "": // a lost URL gets no default, which might be another receiver
		if err := d.address.apply(Kind(d.Kind), in, getenv); err != nil {
			return err
		}
	case in.Headers != nil:
		return problem.Invalid("url", addressLost)
	}
	formerName := d.Name
	if in.Settle != nil {
		settle, err := parse.Duration(*in.Settle)
		if zero := parse.Word(*in.Settle); err != nil && zero != "0" && zero != "0s" {
			return problem.Invalid("settle", "%v", err)
		}
		d.SettleSeconds = int64(settle.Seconds())
	}
	if in.Name != nil {
		name, err := parse.Name(*in.Name, maxNameLength)
		if err != nil {
			return problem.Invalid("name", "%v", err)
		}
		d.Name = name
	}
	if d.Name == "" {
		d.Name = cmp.Or(d.address.host(), formerName)
	}
	d.IncludeRows = optional.Or(in.IncludeRows, d.IncludeRows)
	d.Paused = optional.Or(in.Paused, d.Paused)
	return nil
}

// Delete removes a destination with its backlog.
func (s *Service) Delete(ctx context.Context, tx pgx.Tx, id string) error {
	if err := db.New(tx).LockDestinations(ctx); err != nil {
		return fmt.Errorf("lock the destinations: %w", err)
	}
	if _, err := s.find(ctx, tx, id); err != nil {
		return err
	}
	if err := db.New(tx).DeleteDestination(ctx, id); err != nil {
		return fmt.Errorf("delete the destination: %w", err)
	}
	return nil
}

// Get returns one destination.
func (s *Service) Get(ctx context.Context, id string) (Destination, error) {
	return s.get(ctx, s.Pool, id)
}

func (s *Service) get(ctx context.Context, conn db.DBTX, id string) (Destination, error) {
	d, err := s.find(ctx, conn, id)
	if err != nil {
		return Destination{}, err
	}
	return present(ctx, conn, d)
}

// List returns every destination, oldest first.
func (s *Service) List(ctx context.Context) ([]Destination, error) {
	all, err := s.load(ctx, s.Pool, "")
	shown := make([]Destination, len(all))
	for i := 0; i < len(all) && err == nil; i++ {
		shown[i], err = present(ctx, s.Pool, all[i])
	}
	return shown, err
}

func present(ctx context.Context, conn db.DBTX, d destination) (Destination, error) {
	counts, err := db.New(conn).CountExports(ctx, d.ID)
	if err != nil {
		return Destination{}, fmt.Errorf("count the destination's backlog: %w", err)
	}
	if d.lost() {
		d.LastError = new(addressLost)
	}
	return Destination{
		ID: d.ID, Kind: Kind(d.Kind), Name: d.Name, URL: d.address.shown(), Gzip: d.address.Gzip,
		HeaderNames: optional.OrEmpty(slices.Sorted(maps.Keys(d.address.Headers))),
		ProjectID:   d.ProjectID, Settle: parse.FormatDuration(d.settle()), IncludeRows: d.IncludeRows, Paused: d.Paused,
		Backlog: counts.Backlog, Rejected: counts.Rejected, Sent: d.Sent, LastSentAt: d.LastSentAt, LastError: d.LastError,
		FailingSince: d.FailingSince, CreatedAt: d.CreatedAt,
	}, nil
}

func (s *Service) find(ctx context.Context, conn db.DBTX, id string) (destination, error) {
	found, err := s.load(ctx, conn, id)
	if err != nil {
		return destination{}, err
	}
	if id == "" || len(found) == 0 {
		return destination{}, problem.NotFound("destination", id)
	}
	return found[0], nil
}

func (s *Service) load(ctx context.Context, conn db.DBTX, id string) ([]destination, error) {
	rows, err := db.New(conn).ListDestinations(ctx, id)
	if err != nil {
		return nil, fmt.Errorf("read destinations: %w", err)
	}
	found := make([]destination, len(rows))
	for i, row := range rows {
		if found[i].Destination = row; secret.Lost(row.Address) {
			continue
		}
		if err := s.Key.OpenValue(row.Address, secret.DestinationAddress, row.ID, &found[i].address); err != nil {
			return nil, fmt.Errorf("decrypt the address of destination %s: %w", row.ID, err)
		}
	}
	return found, nil
}
