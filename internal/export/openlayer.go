package export

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/genietrail/genietrail/internal/export/internal/db"
	"github.com/genietrail/genietrail/internal/outbound"
	"github.com/genietrail/genietrail/internal/trace"
)

const pipelineName = "default"

// openlayer speaks Openlayer's own API: a project and a pipeline for each space or product, and a row for each turn.
type openlayer struct {
	*Service
	destination destination
}

// errMissing is an outage unless the caller has asked whether the thing exists.
var errMissing = errors.New("the receiver answered 404 Not Found")

// origin names the space or the product that a trace came from.
func origin(t *trace.Trace) string {
	if t.SpaceID != nil {
		return t.WorkspaceID + "/" + *t.SpaceID
	}
	return string(t.Source) + "/" + t.AgentName
}

// split gives a request of its own to each trace that Openlayer may already hold.
func (o openlayer) split(parcels []parcel) [][]parcel {
	var groups [][]parcel
	fresh := map[string][]parcel{}
	for _, p := range parcels {
		if p.Sent || p.Attempted {
			groups = append(groups, []parcel{p})
		} else {
			fresh[origin(&p.Trace)] = append(fresh[origin(&p.Trace)], p)
		}
	}
	for _, some := range fresh {
		groups = append(groups, trace.SplitBySize(some, 50, 1<<20, (*parcel).Size)...)
	}
	return groups
}

func (o openlayer) send(ctx context.Context, group []parcel) error {
	pipelineID, err := o.pipeline(ctx, &group[0].Trace)
	if err == nil {
		err = o.sendRows(ctx, "/inference-pipelines/"+url.PathEscape(pipelineID), group)
	}
	if errors.Is(err, errMissing) { // someone deleted the pipeline, so the next attempt makes it again
		err = errors.Join(err, db.New(o.Pool).ForgetPipelines(ctx, o.destination.ID))
	}
	return err
}

// sendRows asks before it sends a row again, because what Openlayer does with a repeated id is not documented.
func (o openlayer) sendRows(ctx context.Context, pipeline string, group []parcel) error {
	if p := &group[0]; p.Sent || p.Attempted {
		if p.Sent && p.SentRating == p.feedback {
			return nil
		}
		err := o.call(ctx, http.MethodGet, pipeline+"/rows/"+p.TraceID.String(), nil, nil)
		if err == nil {
			return o.call(ctx, http.MethodPut, pipeline+"/rows?inferenceId="+p.TraceID.String(), ratingUpdate(&p.Trace), nil)
		}
		if !errors.Is(err, errMissing) {
			return err
		}
	}
	ids := idsOf(group)
	err := o.changeExports(ctx, ids, func(q *db.Queries) error { return q.SetAttempted(ctx, o.destination.ID, ids) })
	if err != nil {
		return fmt.Errorf("note an attempt to deliver: %w", err)
	}
	return o.call(ctx, http.MethodPost, pipeline+"/data-stream", dataStream(group), nil)
}

// pipeline returns the id of the pipeline for a trace's origin, and makes it if need be.
func (o openlayer) pipeline(ctx context.Context, t *trace.Trace) (string, error) {
	q := db.New(o.Pool)
	id, err := q.GetPipeline(ctx, o.destination.ID, origin(t))
	if !errors.Is(err, pgx.ErrNoRows) {
		return id, err
	}
	const description = "Imported by genietrail"
	if id, err = o.findOrMake(ctx, "/projects", named{Name: projectName(t), Description: description, TaskType: "llm-base"}); err != nil {
		return "", err
	}
	if id, err = o.findOrMake(ctx, "/projects/"+url.PathEscape(id)+"/inference-pipelines", named{Name: pipelineName, Description: description}); err != nil {
		return "", err
	}
	return id, q.SavePipeline(ctx, o.destination.ID, origin(t), id)
}

// projectName keeps to 64 characters. A space's ends in a digest of its id, since two spaces may share a title.
func projectName(t *trace.Trace) string {
	if t.SpaceID == nil {
		return fmt.Sprintf("Databricks %.53s", t.AgentName)
	}
	return fmt.Sprintf("Databricks Genie - %.34s (%.4x)", t.AgentName, sha256.Sum256([]byte(origin(t))))
}

// named is a project or a pipeline.
type named struct {
	ID          string `json:"id,omitempty"`
	Name        string `json:"name"`
	Description string `json:"description"`
	TaskType    string `json:"taskType,omitempty"`
}

func (o openlayer) findOrMake(ctx context.Context, path string, want named) (string, error) {
	var list struct{ Items []named }
	if err := o.call(ctx, http.MethodGet, path+"?perPage=100&name="+url.QueryEscape(want.Name), nil, &list); err != nil {
		return "", err
	}
	if i := slices.IndexFunc(list.Items, func(item named) bool { return item.Name == want.Name }); i >= 0 {
		return list.Items[i].ID, nil
	}
	var made named
	if err := o.call(ctx, http.MethodPost, path, want, &made); err != nil {
		return "", err
	}
	if made.ID == "" {
		return "", &outage{error: errors.New("the receiver made no project or pipeline")}
	}
	return made.ID, nil
}

func (o openlayer) test(ctx context.Context) error {
	return o.call(ctx, http.MethodGet, "/projects?perPage=1", nil, &struct{ Items []named }{})
}

// call retries nothing itself. Like Openlayer's own clients, it takes 408, 409, 429 and every 5xx to be passing.
func (o openlayer) call(ctx context.Context, method, path string, body, into any) error {
	address := o.destination.address
	target, err := outbound.ParseURL(address.base() + path)
	if err != nil {
		return &outage{error: err}
	}
	req := outbound.Request{Method: method, URL: target, Header: address.header("application/json")}
	if body != nil {
		req.Body = []byte(encode(body))
	}
	reply, err := o.client.Do(ctx, req)
	switch {
	case err != nil:
		return &outage{error: err}
	case reply.Status == http.StatusNotFound:
		return &outage{error: errMissing}
	case reply.Err() == nil && (!json.Valid(reply.Body) && len(reply.Body) > 0 || into != nil && json.Unmarshal(reply.Body, into) != nil):
		return &outage{error: errors.New("the address does not answer as Openlayer's API does: it ends in /v1")}
	case reply.Err() == nil:
		return nil
	case passes(reply.Status) || misaddressed(reply.Status) || reply.Status == http.StatusConflict || reply.Status >= http.StatusInternalServerError:
		return &outage{reply.Err(), reply.RetryAfter(o.Now())}
	}
	return &rejection{reason: fmt.Sprintf("%v: %s", reply.Err(), address.quote(string(reply.Body)))}
}
