package fakeworkspace

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
)

// ControlsHelp describes the routes of Controls.
const ControlsHelp = `  /simulation/grant      space=ID                              Grant CAN MANAGE
  /simulation/ungrant    space=ID                              Take it away
  /simulation/ask        conversation=ID question=TEXT         Add a follow-up
  /simulation/rate       message=ID rating=up|down comment=TEXT
  /simulation/delete     conversation=ID                       Delete it in Genie
  /simulation/revoke                                           Reject the credential
  /simulation/restore                                          Accept it again`

// Controls serves the workspace, and under /simulation/ lets a person do with a form what people do in Databricks.
func (w *Workspace) Controls() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", w)
	for name, act := range map[string]func(field func(string) string) error{
		"grant":   w.controlSpace(func(s *Space) { s.SetCanManage(true) }),
		"ungrant": w.controlSpace(func(s *Space) { s.SetCanManage(false) }),
		"ask":     w.controlAsk,
		"rate":    w.controlRate,
		"delete":  w.controlDelete,
		"revoke":  plainControl(w.RevokeCredential),
		"restore": plainControl(w.RestoreCredential),
	} {
		mux.HandleFunc("POST /simulation/"+name, func(out http.ResponseWriter, r *http.Request) {
			if err := act(func(field string) string { return strings.TrimSpace(r.FormValue(field)) }); err != nil {
				http.Error(out, err.Error(), http.StatusUnprocessableEntity)
			}
		})
	}
	return mux
}

func (w *Workspace) controlSpace(act func(*Space)) func(func(string) string) error {
	return func(field func(string) string) error {
		space, err := named(w, w.spaceByID, "space", field)
		if err == nil {
			act(space)
		}
		return err
	}
}

func (w *Workspace) controlAsk(field func(string) string) error {
	conversation, err := named(w, w.conversations, "conversation", field)
	if err == nil {
		conversation.Ask(Answered(cmp.Or(field("question"), "And by route?"), "North Sound carried 48,210."))
	}
	return err
}

func (w *Workspace) controlRate(field func(string) string) error {
	rating, known := map[string]Rating{"up": Up, "down": Down}[strings.ToLower(field("rating"))]
	if !known {
		return fmt.Errorf("rating is %q: say up or down", field("rating"))
	}
	turn, err := named(w, w.turns, "message", field)
	if err == nil {
		turn.Rate(rating, field("comment"))
	}
	return err
}

func (w *Workspace) controlDelete(field func(string) string) error {
	conversation, err := named(w, w.conversations, "conversation", field)
	if err == nil {
		conversation.Delete()
	}
	return err
}

// named finds the thing whose id is in the field of that name.
func named[T any](w *Workspace, byID map[string]*T, name string, field func(string) string) (*T, error) {
	defer w.read()()
	if found := byID[strings.ToLower(field(name))]; found != nil {
		return found, nil
	}
	return nil, fmt.Errorf("this workspace has no %s with the id %q", name, field(name))
}

// plainControl is the control for an act that takes no argument and cannot fail.
func plainControl(act func()) func(func(string) string) error {
	return func(func(string) string) error {
		act()
		return nil
	}
}
