//go:build bench && linux

package ingest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/genietrail/genietrail/internal/fakeworkspace"
)

const baselineWorkers = 8

// poll is the baseline, which is what public pollers do: it lists everything and reads every conversation's messages on
// 8 workers. It stores nothing.
type poll struct {
	client          *http.Client
	requests, turns atomic.Int64
	elapsed         time.Duration
}

type entry struct {
	SpaceID        string `json:"space_id"`
	ConversationID string `json:"conversation_id"`
}

func runBaseline(workspace *fakeworkspace.Workspace) (*poll, error) {
	server := httptest.NewServer(workspace)
	defer server.Close()
	p := &poll{client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: baselineWorkers}}}
	start := time.Now()
	if err := p.readAll(server.URL + "/api/2.0/genie/spaces"); err != nil {
		return nil, fmt.Errorf("the baseline: %w", err)
	}
	p.elapsed = time.Since(start)
	if want := len(workspace.Truth().Turns); int(p.turns.Load()) != want {
		return nil, fmt.Errorf("the baseline saw %d turns of %d", p.turns.Load(), want)
	}
	return p, nil
}

func (p *poll) readAll(spacesURL string) error {
	spaces, err := p.list(spacesURL + "?")
	if err != nil {
		return err
	}
	var mu sync.Mutex
	var conversationURLs []string
	err = onWorkers(spaces, func(space entry) error {
		listURL := spacesURL + "/" + space.SpaceID + "/conversations"
		conversations, err := p.list(listURL + "?include_all=true&")
		mu.Lock()
		defer mu.Unlock()
		for _, c := range conversations {
			conversationURLs = append(conversationURLs, listURL+"/"+c.ConversationID)
		}
		return err
	})
	if err != nil {
		return err
	}
	return onWorkers(conversationURLs, func(conversationURL string) error {
		messages, err := p.list(conversationURL + "/messages?")
		p.turns.Add(int64(len(messages)))
		return err
	})
}

func onWorkers[T any](items []T, do func(T) error) error {
	var workers errgroup.Group
	workers.SetLimit(baselineWorkers)
	for _, item := range items {
		workers.Go(func() error { return do(item) })
	}
	return workers.Wait()
}

type listPage struct {
	Spaces, Conversations, Messages []entry
	Next                            string `json:"next_page_token"`
}

func (p *poll) list(prefix string) (entries []entry, err error) {
	for token := ""; ; {
		page, err := p.get(fmt.Sprintf("%spage_size=%d&page_token=%s", prefix, pageSize, url.QueryEscape(token)))
		entries = slices.Concat(entries, page.Spaces, page.Conversations, page.Messages)
		if token = page.Next; err != nil || token == "" {
			return entries, err
		}
	}
}

func (p *poll) get(target string) (page listPage, err error) {
	req, err := http.NewRequest(http.MethodGet, target, nil)
	if err != nil {
		return page, err
	}
	req.Header.Set("Authorization", "Bearer "+fakeworkspace.DefaultToken)
	p.requests.Add(1)
	resp, err := p.client.Do(req)
	if err != nil {
		return page, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil || resp.StatusCode != http.StatusOK {
		return page, errors.Join(err, fmt.Errorf("%s answered %s", req.URL.Path, resp.Status))
	}
	return page, json.Unmarshal(body, &page)
}
