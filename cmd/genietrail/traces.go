package main

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"regexp"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/genietrail/genietrail/internal/check"
	"github.com/genietrail/genietrail/internal/client"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/parse"
	"github.com/genietrail/genietrail/internal/trace"
)

const longestQuestion = 200

var (
	uuidForm    = regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	spaceIDForm = regexp.MustCompile(`^[0-9a-f]{32}$`)
)

// traceFilter makes a flag of every field of trace.Filter.
type traceFilter struct {
	trace.Filter   `group:"Filters"`
	connectionFlag `group:"Filters"`
}

// describeFilterFlags names and explains the flags that come from a filter of the API, after the API's own tags.
func describeFilterFlags(app *kong.Kong) error {
	byName := map[string]string{
		"space_id":        "The space's title, id or URL",
		"project_id":      "The project's name or id",
		"conversation_id": "The conversation's id or URL",
		"workspace_id":    "The workspace's numeric id",
		"error_type":      "As Genie sent it, such as SQL_EXECUTION_EXCEPTION",
	}
	return kong.Visit(app.Model, func(node kong.Visitable, next kong.Next) error {
		if flag, ok := node.(*kong.Flag); ok && flag.Tag.Has("query") {
			flag.Help, flag.PlaceHolder = cmp.Or(byName[flag.Tag.Get("query")], flag.Tag.Get("doc"))+".", "TEXT"
			if short, isID := strings.CutSuffix(flag.Name, "-id"); isID {
				flag.Name, flag.Aliases = short, []string{flag.Name}
			}
			if strings.HasPrefix(flag.Tag.Get("doc"), "true for") {
				flag.Mapper, flag.PlaceHolder = kong.MapperFunc(trueIfBare), "true"
			}
			if flag.Name == "q" {
				flag.Name, flag.Short, flag.Aliases = "search", 'q', []string{"q"}
			}
		}
		return next(nil)
	})
}

// trueIfBare lets a filter that is true or false stand without a value.
func trueIfBare(ctx *kong.DecodeContext, target reflect.Value) error {
	target.SetString("true")
	if ctx.Scan.Peek().IsValue() {
		target.SetString(ctx.Scan.Pop().String())
	}
	return nil
}

// resolve turns the names in the filter into ids. An id is taken as it is, since traces outlive their connection.
func (f traceFilter) resolve(ctx context.Context, api *client.Client) (trace.Filter, error) {
	if f.Connection != "" {
		conn, err := findConnection(ctx, api, f.Connection)
		if err != nil {
			return f.Filter, err
		}
		f.WorkspaceID = conn.WorkspaceID
	}
	if id := fold(parse.SpaceID(f.SpaceID)); id == "" || spaceIDForm.MatchString(id) {
		f.SpaceID = id
	} else {
		e, err := loadEstate(ctx, api, f.Connection)
		if err != nil {
			return f.Filter, err
		}
		space, err := e.space(f.SpaceID)
		if err != nil {
			return f.Filter, err
		}
		f.SpaceID = space.ID
	}
	if f.ProjectID != "" {
		projects, err := findProjects(ctx, api, f.Connection, f.ProjectID)
		if err != nil {
			return f.Filter, err
		}
		f.ProjectID = projects[0].ID
	}
	return f.Filter, nil
}

type tracesCommand struct {
	ID   string `arg:"" optional:"" help:"Show this trace: its id, or its URL in the console."`
	Rows uint   `default:"20" help:"When showing a trace, print this many rows of each result; 0 prints all."`
	limit
	traceFilter
	remote
}

func (tracesCommand) Help() string {
	return `Examples:

  genietrail traces -q 'net revenue' --from 7d
  genietrail traces --space 'Supply Chain' --rating down
  genietrail traces --status failed --all --json
  genietrail traces 0b6e5c1a-...`
}

func (c tracesCommand) Run(ctx context.Context) error {
	api, err := c.dial()
	if err != nil {
		return err
	}
	if c.ID != "" {
		return c.showOne(ctx, api)
	}
	filter, err := c.resolve(ctx, api)
	if err != nil {
		return err
	}
	traces, err := api.Traces(ctx, filter, c.size())
	if err != nil {
		return err
	}
	return c.show(traces, func(s screen) {
		s.traces(traces.Items)
		noteMore(traces)
	})
}

func (c tracesCommand) showOne(ctx context.Context, api *client.Client) error {
	id := uuidForm.FindString(c.ID)
	if id == "" || c.traceFilter != (traceFilter{}) {
		return errors.New("give a trace's id alone to show it, or filters alone to list traces: -q searches for words")
	}
	t, err := api.Trace(ctx, id)
	if err != nil {
		return err
	}
	var patterns check.Patterns
	if !c.JSON {
		if patterns, err = api.Patterns(ctx, id); err != nil {
			return err
		}
	}
	return c.show(t, func(s screen) { s.trace(t, patterns, int(c.Rows)) })
}

func (s screen) traces(traces []trace.Summary) {
	if len(traces) == 0 {
		note("No trace matches.")
		return
	}
	t := newTable(column{title: "ID"}, column{title: "ASKED (UTC)"}, column{"SPACE", names}, column{"USER", names}, column{"QUESTION", prose})
	for _, one := range traces {
		look, remarks := normal, []string{}
		if len(one.Gaps) > 0 {
			remarks = append(remarks, "partial")
		}
		if one.Rating != nil {
			remarks = append(remarks, "thumbs "+string(*one.Rating))
		}
		if optional.OrZero(one.Rating) == trace.Down {
			look = yellow
		}
		if !trace.Succeeded(one.Status) {
			look, remarks = red, append(remarks, strings.ToLower(one.Status))
		}
		question := clip(plain(one.Question), longestQuestion)
		if len(remarks) > 0 {
			question = "[" + strings.Join(remarks, ", ") + "] " + question
		}
		t.add(look, one.ID.String(), stamp(one.AskedAt), one.AgentName, askerOf(one), question)
	}
	s.table(t)
}

func askerOf(t trace.Summary) string {
	return cmp.Or(optional.OrZero(t.UserName), optional.OrZero(t.UserID), "unknown")
}
