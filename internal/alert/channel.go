package alert

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/alert/internal/db"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/outbound"
	"github.com/genietrail/genietrail/internal/parse"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/secret"
	"github.com/genietrail/genietrail/internal/wording"
)

// The kinds of channel.
const (
	Webhook = "webhook"
	Slack   = "slack"
)

const urlLost = "the channel's URL was lost with the secret key: enter it again"

// Channel is somewhere that messages go. Its URL is a secret, and is never read back.
type Channel struct {
	ID            string     `json:"id"`
	Name          string     `json:"name"`
	Kind          string     `json:"kind" enum:"webhook,slack"`
	Origin        string     `json:"origin" doc:"The scheme and host of its URL"`
	Enabled       bool       `json:"enabled"`
	Secret        string     `json:"secret,omitempty" doc:"A webhook's signing secret, in the one reply that makes it"`
	Pending       int64      `json:"pending" doc:"Messages that wait to be delivered"`
	LastAttemptAt *time.Time `json:"last_attempt_at"`
	LastError     *string    `json:"last_error" doc:"Of the last attempt; null if that succeeded"`
	CreatedAt     time.Time  `json:"created_at"`
}

// ChannelInput makes or changes a channel. A field that is left out stays as it is.
type ChannelInput struct {
	Kind         *string `json:"kind,omitempty" doc:"webhook or slack. Required at first, and then fixed"`
	URL          *string `json:"url,omitempty" doc:"Required at first"`
	Name         *string `json:"name,omitempty" doc:"Default: the URL's host"`
	Enabled      *bool   `json:"enabled,omitempty"`
	RotateSecret bool    `json:"rotate_secret,omitempty" doc:"Replace a webhook's signing secret, and show the new one"`
}

type channelSecrets struct {
	URL        string `json:"url"`
	SigningKey []byte `json:"signing_key"`
}

// CreateChannel makes a channel with the default rules.
func (s *Service) CreateChannel(ctx context.Context, tx pgx.Tx, in ChannelInput) (Channel, error) {
	if in.Kind == nil || parse.Word(*in.Kind) != Webhook && parse.Word(*in.Kind) != Slack {
		return Channel{}, problem.Invalid("kind", "use webhook or slack")
	}
	if in.URL == nil {
		return Channel{}, problem.Invalid("url", "give the address that messages are posted to")
	}
	row := db.AlertChannel{ID: uuid.NewString(), Kind: parse.Word(*in.Kind), Enabled: true, CreatedAt: s.Now()}
	in.RotateSecret = row.Kind == Webhook
	channel, err := s.saveChannel(ctx, tx, row, channelSecrets{}, in)
	for i := 0; i < len(s.Conditions) && err == nil; i++ {
		_, err = s.CreateRule(ctx, tx, RuleInput{ChannelID: row.ID, Kind: string(s.Conditions[i].Kind)})
	}
	return channel, err
}

// UpdateChannel changes a channel. Its waiting messages are tried again at once, or dropped if it is switched off.
func (s *Service) UpdateChannel(ctx context.Context, tx pgx.Tx, id string, in ChannelInput) (Channel, error) {
	row, err := db.New(tx).LockChannel(ctx, id)
	if err != nil {
		return Channel{}, channelError(id, err)
	}
	var secrets channelSecrets
	switch {
	case !secret.Lost(row.Secrets):
		secrets, err = s.open(row)
	case in.URL != nil:
		in.RotateSecret = in.RotateSecret || row.Kind == Webhook
	case in.RotateSecret:
		err = problem.Invalid("url", urlLost)
	}
	if err != nil {
		return Channel{}, err
	}
	if in.Enabled != nil && !*in.Enabled {
		err = db.New(tx).DropDeliveries(ctx, id)
	} else {
		err = db.New(tx).HastenDeliveries(ctx, s.Now(), id)
	}
	if err != nil {
		return Channel{}, channelError(id, err)
	}
	return s.saveChannel(ctx, tx, row, secrets, in)
}

func (s *Service) saveChannel(ctx context.Context, tx pgx.Tx, row db.AlertChannel, secrets channelSecrets, in ChannelInput) (Channel, error) {
	if err := in.apply(&row, &secrets); err != nil {
		return Channel{}, err
	}
	if secrets.URL != "" { // or it is still lost
		row.Secrets = s.Key.SealValue(secrets, secret.ChannelSecrets, "")
	}
	if err := db.New(tx).SaveChannel(ctx, db.SaveChannelParams(row)); err != nil {
		return Channel{}, fmt.Errorf("store an alert channel: %w", err)
	}
	saved, err := findChannel(ctx, tx, row.ID)
	channel := channelOf(saved)
	if in.RotateSecret {
		channel.Secret = secretPrefix + base64.StdEncoding.EncodeToString(secrets.SigningKey)
	}
	return channel, err
}

func (in ChannelInput) apply(row *db.AlertChannel, secrets *channelSecrets) error {
	if in.Kind != nil && parse.Word(*in.Kind) != row.Kind {
		return problem.Invalid("kind", "a channel keeps its kind: make a new channel instead")
	}
	if in.URL != nil {
		u, err := outbound.ParseURL(*in.URL)
		if err != nil {
			return problem.Invalid("url", "%v", err)
		}
		if row.Kind == Webhook && strings.HasPrefix(u.Reveal(), "https://hooks.slack.com/services/") {
			return problem.Invalid("url", "this is a Slack address, and Slack reads only its own format: use the kind slack")
		}
		row.Origin, secrets.URL = u.Origin(), u.Reveal()
	}
	if in.Name != nil {
		name, err := parse.Name(*in.Name, maxNameLength)
		if err != nil {
			return problem.Invalid("name", "%v", err)
		}
		row.Name = name
	}
	if row.Name == "" {
		_, host, _ := strings.Cut(row.Origin, "://")
		row.Name = wording.Clip(host, maxNameLength)
	}
	row.Enabled = optional.Or(in.Enabled, row.Enabled)
	if in.RotateSecret {
		if row.Kind != Webhook {
			return problem.Invalid("rotate_secret", "only a webhook has a signing secret")
		}
		secrets.SigningKey = newSigningKey()
	}
	return nil
}

// DeleteChannel deletes a channel with its rules, alerts and log, and returns its name.
func (s *Service) DeleteChannel(ctx context.Context, tx pgx.Tx, id string) (string, error) {
	name, err := db.New(tx).DeleteChannel(ctx, id)
	if err != nil {
		return "", channelError(id, err)
	}
	return name, nil
}

// Channels returns every channel, oldest first.
func (s *Service) Channels(ctx context.Context) ([]Channel, error) {
	rows, err := db.New(s.Pool).ListChannels(ctx, "")
	if err != nil {
		return nil, fmt.Errorf("read alert channels: %w", err)
	}
	channels := make([]Channel, len(rows))
	for i, row := range rows {
		channels[i] = channelOf(row)
	}
	return channels, nil
}

// Channel returns one channel.
func (s *Service) Channel(ctx context.Context, id string) (Channel, error) {
	row, err := findChannel(ctx, s.Pool, id)
	return channelOf(row), err
}

func findChannel(ctx context.Context, conn db.DBTX, id string) (db.ListChannelsRow, error) {
	rows, err := db.New(conn).ListChannels(ctx, id)
	if err == nil && (id == "" || len(rows) == 0) {
		err = pgx.ErrNoRows
	}
	if err != nil {
		return db.ListChannelsRow{}, channelError(id, err)
	}
	return rows[0], nil
}

func channelError(id string, err error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return problem.NotFound("alert channel", id)
	}
	return fmt.Errorf("use an alert channel: %w", err)
}

func channelOf(row db.ListChannelsRow) Channel {
	c := row.AlertChannel
	if secret.Lost(c.Secrets) {
		row.LastError = new(urlLost)
	}
	return Channel{
		ID: c.ID, Name: c.Name, Kind: c.Kind, Origin: c.Origin, Enabled: c.Enabled, CreatedAt: c.CreatedAt,
		Pending: row.Pending, LastAttemptAt: row.LastAttemptAt, LastError: row.LastError,
	}
}

func (s *Service) open(row db.AlertChannel) (secrets channelSecrets, err error) {
	if secret.Lost(row.Secrets) {
		return secrets, errors.New(urlLost)
	}
	if err := s.Key.OpenValue(row.Secrets, secret.ChannelSecrets, "", &secrets); err != nil {
		return secrets, fmt.Errorf("read the channel's URL: %w", err)
	}
	return secrets, nil
}
