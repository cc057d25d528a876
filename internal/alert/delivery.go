package alert

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"go.uber.org/zap"

	"github.com/genietrail/genietrail/internal/alert/internal/db"
	"github.com/genietrail/genietrail/internal/outbound"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/parse"
)

// DeliverEvery is how often to look for messages that are due.
const DeliverEvery = time.Second

const (
	attemptTimeout = 15 * time.Second
	lease          = 2 * attemptTimeout
	stopGrace      = 2 * time.Second
	firstBackOff   = 2 * time.Second
	giveUpAfter    = 3 * 24 * time.Hour
	// maxRejections bounds how long a message that the receiver finds fault with holds up those behind it.
	maxRejections = 6
)

// DeliveryState is where a message stands.
type DeliveryState string

// The states of a message.
const (
	Pending   DeliveryState = "pending"
	Delivered DeliveryState = "delivered"
	Failed    DeliveryState = "failed"
)

// Delivery is an entry in the log of messages.
type Delivery struct {
	ID            string        `json:"id" doc:"Sent as webhook-id"`
	ChannelID     string        `json:"channel_id"`
	State         DeliveryState `json:"state" enum:"pending,delivered,failed"`
	Message       Message       `json:"message"`
	Attempts      int           `json:"attempts"`
	CreatedAt     time.Time     `json:"created_at"`
	LastAttemptAt *time.Time    `json:"last_attempt_at"`
	NextAttemptAt *time.Time    `json:"next_attempt_at"`
	Error         *string       `json:"error" doc:"Of the last attempt"`

	position int64
}

// Deliver sends the messages that are due, and returns when none is left. Each channel has one attempt under way at
// most, and the others go on while it waits.
func (s *Service) Deliver(ctx context.Context) (failures error) {
	// At a shutdown an attempt may finish, because one that is cut off might arrive and yet be sent again.
	attempts, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(stopGrace, cancel) })()
	done := make(chan error)
	for underWay := 0; ; {
		if failures == nil {
			var claimed []db.ClaimDeliveriesRow
			claimed, failures = db.New(s.Pool).ClaimDeliveries(ctx, s.Now().Add(lease), s.Now())
			for _, c := range claimed {
				underWay++
				go func() { done <- s.deliver(attempts, c.AlertChannel, c.AlertDelivery) }()
			}
		}
		if underWay == 0 {
			return failures
		}
		select {
		case err := <-done:
			failures, underWay = errors.Join(failures, err), underWay-1
		case <-time.After(DeliverEvery):
		}
	}
}

func (s *Service) deliver(ctx context.Context, channel db.AlertChannel, d db.AlertDelivery) error {
	reply, failure := s.post(ctx, channel, d)
	if ctx.Err() != nil {
		return ctx.Err() // the lease runs out, and any replica tries again
	}
	state, now := Delivered, s.Now()
	if failure != nil {
		state = Pending
		if reply.Rejects() && d.Attempts+1 >= maxRejections || now.Sub(d.CreatedAt) >= giveUpAfter {
			state = Failed
		}
		if d.Attempts == 0 || state == Failed {
			s.Log.Warn("could not deliver an alert", zap.String("channel", channel.ID), zap.Bool("will_retry", state == Pending), zap.Error(failure))
		}
	}
	return pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		q := db.New(tx)
		if reply.Status == http.StatusGone {
			failure = fmt.Errorf("%w, so the channel was switched off", failure)
			if err := errors.Join(q.DisableChannel(ctx, channel.ID), q.DropDeliveries(ctx, channel.ID)); err != nil {
				return err
			}
		}
		_, err := s.record(ctx, q, d, state, failure, now.Add(max(outbound.BackOff(firstBackOff, d.Attempts), reply.RetryAfter(now))))
		return err
	})
}

var slackErrorCode = regexp.MustCompile(`^[a-z_]{1,40}$`)

// post makes one attempt. Its error is fit to show.
func (s *Service) post(ctx context.Context, channel db.AlertChannel, row db.AlertDelivery) (outbound.Reply, error) {
	d, err := deliveryOf(row)
	if err != nil {
		return outbound.Reply{}, err
	}
	secrets, err := s.open(channel)
	if err != nil {
		return outbound.Reply{}, err
	}
	req := outbound.Request{Header: http.Header{"Content-Type": {"application/json"}}}
	if req.URL, err = outbound.ParseURL(secrets.URL); err != nil {
		return outbound.Reply{}, err
	}
	if channel.Kind == Slack {
		req.Body = encode(slackOf(d.Message))
	} else {
		req.Body = encode(d.Message)
		sign(req.Header, secrets.SigningKey, d.ID, s.Now(), req.Body)
	}
	reply, err := s.client.Do(ctx, req)
	if err != nil {
		return reply, err
	}
	if code := string(reply.Body); reply.Err() != nil && channel.Kind == Slack && slackErrorCode.MatchString(code) && !strings.Contains(secrets.URL, code) {
		return reply, fmt.Errorf("%w (%s)", reply.Err(), code)
	}
	return reply, reply.Err()
}

func (s *Service) record(ctx context.Context, q *db.Queries, d db.AlertDelivery, state DeliveryState, failure error, next time.Time) (Delivery, error) {
	attempt := db.RecordAttemptParams{ID: d.ID, State: string(state), Now: s.Now(), NextAttemptAt: next}
	if failure != nil {
		attempt.LastError = new(failure.Error())
	}
	row, err := q.RecordAttempt(ctx, attempt)
	if errors.Is(err, pgx.ErrNoRows) {
		return Delivery{ID: d.ID, State: Failed, Error: new("the channel was deleted")}, nil
	}
	if err != nil {
		return Delivery{}, fmt.Errorf("log an attempt to deliver an alert: %w", err)
	}
	return deliveryOf(row)
}

// Test sends a test message once, ahead of any that wait, and returns how it went. If it arrives, those are tried at once.
func (s *Service) Test(ctx context.Context, channelID string) (Delivery, error) {
	channel, err := findChannel(ctx, s.Pool, channelID)
	if err != nil {
		return Delivery{}, err
	}
	q, state := db.New(s.Pool), Failed
	message := Message{AlertTest, s.Now(), MessageData{Summary: "A test from genietrail: this channel works", URL: s.PublicURL + "/alerts"}}
	d, err := q.AddDelivery(ctx, db.AddDeliveryParams{ChannelID: channelID, Message: encode(message), State: string(state), Now: s.Now()})
	if err != nil {
		return Delivery{}, channelError(channelID, err)
	}
	_, failure := s.post(ctx, channel.AlertChannel, d)
	ctx = context.WithoutCancel(ctx)
	if failure == nil {
		state = Delivered
		if err := q.HastenDeliveries(ctx, s.Now(), channelID); err != nil {
			return Delivery{}, channelError(channelID, err)
		}
	}
	return s.record(ctx, q, d, state, failure, s.Now())
}

// Deliveries lists the messages of one channel, or of all, newest first.
func (s *Service) Deliveries(ctx context.Context, channelID string, req page.Request) (page.List[Delivery], error) {
	before, err := page.Before(req)
	if err != nil {
		return page.List[Delivery]{}, err
	}
	rows, err := db.New(s.Pool).ListDeliveries(ctx, parse.Word(channelID), before, int32(req.Size()+1))
	deliveries := make([]Delivery, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		deliveries[i], err = deliveryOf(rows[i])
	}
	if err != nil {
		return page.List[Delivery]{}, fmt.Errorf("read the log of deliveries: %w", err)
	}
	return page.Cut(req, deliveries, func(last Delivery) int64 { return last.position }), nil
}

func deliveryOf(row db.AlertDelivery) (Delivery, error) {
	d := Delivery{
		ID: row.ID, ChannelID: row.ChannelID, State: DeliveryState(row.State), Attempts: int(row.Attempts), CreatedAt: row.CreatedAt,
		LastAttemptAt: row.LastAttemptAt, Error: row.LastError, position: row.Position,
	}
	if d.State == Pending {
		d.NextAttemptAt = &row.NextAttemptAt
	}
	return d, json.Unmarshal(row.Message, &d.Message)
}
