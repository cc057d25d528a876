package check

import (
	"context"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/check/internal/db"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/outbound"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/secret"
)

const (
	endpointLost    = "the judge's URL and API key were lost with the secret key: enter them again"
	completionsPath = "chat/completions"
	maxDailyCap     = 1_000_000
	day             = 24 * time.Hour
)

// Judge is the model that judges for every project.
type Judge struct {
	Enabled       bool    `json:"enabled"`
	URL           string  `json:"url" doc:"Without its query, which may hold a secret"`
	Model         string  `json:"model"`
	HasAPIKey     bool    `json:"has_api_key"`
	SampleRate    float64 `json:"sample_rate"`
	DailyCap      int     `json:"daily_cap"`
	SendRows      bool    `json:"send_rows"`
	RequestsToday int     `json:"requests_today"`
	LastError     *string `json:"last_error"`
}

// JudgeInput changes the judge. What it leaves out stays.
type JudgeInput struct {
	Enabled    *bool    `json:"enabled,omitempty" doc:"Send questions, SQL and answers to the model. Default: false"`
	URL        *string  `json:"url,omitempty" doc:"The base URL of an OpenAI-compatible API, such as https://api.example.com/v1"`
	Model      *string  `json:"model,omitempty"`
	APIKey     *string  `json:"api_key,omitempty" doc:"Never shown again. Another host needs it anew"`
	SampleRate *float64 `json:"sample_rate,omitempty" doc:"The share of turns that are judged, above 0 and up to 1. Default: 0.1"`
	DailyCap   *int     `json:"daily_cap,omitempty" doc:"Requests per UTC day, over all projects and replicas. Default: 500"`
	SendRows   *bool    `json:"send_rows,omitempty" doc:"Send the rows of query results to the model too. Default: false"`
}

type endpoint struct{ URL, APIKey string }

func (s *Service) endpointOf(row db.Judge) (e endpoint, err error) {
	if len(row.Endpoint) == 0 {
		return e, nil
	}
	if err := s.Key.OpenValue(row.Endpoint, secret.JudgeEndpoint, "", &e); err != nil {
		return e, fmt.Errorf("read the judge's endpoint: %w", err)
	}
	return e, nil
}

func (s *Service) today() time.Time { return s.Now().Truncate(day) }

// Judge returns the judge's settings.
func (s *Service) Judge(ctx context.Context) (Judge, error) { return s.judgeIn(ctx, s.Pool) }

func (s *Service) judgeIn(ctx context.Context, conn db.DBTX) (Judge, error) {
	row, err := db.New(conn).GetJudge(ctx)
	if err != nil {
		return Judge{}, fmt.Errorf("read the judge's settings: %w", err)
	}
	e, err := s.endpointOf(row)
	judge := Judge{
		Enabled: row.Enabled, Model: row.Model, HasAPIKey: e.APIKey != "",
		SampleRate: row.SampleRate, DailyCap: int(row.DailyCap), SendRows: row.SendRows, LastError: row.LastError,
	}
	if secret.Lost(row.Endpoint) {
		judge.LastError = new(endpointLost)
	}
	judge.URL, _, _ = strings.Cut(e.URL, "?")
	if row.CountedDay.Equal(s.today()) {
		judge.RequestsToday = int(row.Requests)
	}
	return judge, err
}

// SetJudge changes the judge's settings.
func (s *Service) SetJudge(ctx context.Context, tx pgx.Tx, in JudgeInput) (Judge, error) {
	row, err := db.New(tx).LockJudge(ctx)
	if err != nil {
		return Judge{}, fmt.Errorf("read the judge's settings: %w", err)
	}
	e, err := s.endpointOf(row)
	if err != nil {
		return Judge{}, err
	}
	if e, err = in.changeEndpoint(e); err != nil {
		return Judge{}, err
	}
	dailyCap := optional.Or(in.DailyCap, int(row.DailyCap))
	switch {
	case e.URL != "" || !secret.Lost(row.Endpoint):
		row.Endpoint = s.Key.SealValue(e, secret.JudgeEndpoint, "")
	case e.APIKey != "":
		return Judge{}, problem.Invalid("url", endpointLost)
	}
	p := db.SaveJudgeParams{
		Enabled: optional.Or(in.Enabled, row.Enabled), Endpoint: row.Endpoint, Model: strings.TrimSpace(optional.Or(in.Model, row.Model)),
		SampleRate: optional.Or(in.SampleRate, row.SampleRate), DailyCap: int32(dailyCap), SendRows: optional.Or(in.SendRows, row.SendRows),
	}
	switch {
	case p.Enabled && e.URL == "":
		return Judge{}, problem.Invalid("url", "give the base URL of an OpenAI-compatible API")
	case p.Enabled && p.Model == "":
		return Judge{}, problem.Invalid("model", "name the model to ask")
	case !(p.SampleRate > 0 && p.SampleRate <= 1):
		return Judge{}, problem.Invalid("sample_rate", "give a share above 0 and up to 1, such as 0.1 for a tenth of the turns")
	case dailyCap < 1 || dailyCap > maxDailyCap:
		return Judge{}, problem.Invalid("daily_cap", "give a number of requests from 1 to %d", maxDailyCap)
	}
	if err := db.New(tx).SaveJudge(ctx, p); err != nil {
		return Judge{}, fmt.Errorf("store the judge's settings: %w", err)
	}
	return s.judgeIn(ctx, tx)
}

func (in JudgeInput) changeEndpoint(e endpoint) (endpoint, error) {
	shown, _, _ := strings.Cut(e.URL, "?")
	if typed := strings.TrimSpace(optional.Or(in.URL, shown)); typed != shown {
		fresh, err := outbound.ParseURL(typed)
		if err != nil {
			return e, problem.Invalid("url", "%v", err)
		}
		if old, err := outbound.ParseURL(e.URL); err == nil && old.Origin() != fresh.Origin() && e.APIKey != "" && in.APIKey == nil {
			return e, problem.Invalid("api_key", "another host needs the key again, or an empty one")
		}
		e.URL = fresh.Reveal()
	}
	e.APIKey = strings.TrimPrefix(strings.TrimSpace(optional.Or(in.APIKey, e.APIKey)), "Bearer ")
	if strings.ContainsFunc(e.APIKey, func(r rune) bool { return r <= ' ' || r > unicode.MaxASCII }) {
		return e, problem.Invalid("api_key", "the key has a space, a line break or a character that no key has")
	}
	return e, nil
}

// completions is where to send a request. People paste the base URL as often as the whole one.
func (e endpoint) completions() (outbound.URL, error) {
	url, err := outbound.ParseURL(e.URL)
	path, _, _ := strings.Cut(e.URL, "?")
	if path = strings.TrimRight(path, "/"); strings.HasSuffix(path, completionsPath) || strings.HasSuffix(path, "/invocations") {
		return url, err
	}
	return url.JoinPath(completionsPath), err
}
