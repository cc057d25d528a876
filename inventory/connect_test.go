package inventory_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/coverage"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/inventory"
	"github.com/genietrail/genietrail/policy"
)

func TestAWorkspaceIsKnownByItsID(t *testing.T) {
	e, _ := withSpaces(t)
	e.Connect(inventory.Input{Host: new(" " + strings.ToUpper(e.Host) + "/genie/rooms/1?o=" + fake.DefaultWorkspaceID + " ")})
	conn, err := e.App.Connection(e.Ctx, e.Admin, e.ConnectionID)
	e.Must(err)
	equal(t, "host and id", []string{conn.Host, conn.WorkspaceID}, []string{e.Host, fake.DefaultWorkspaceID})

	token := new(fake.DefaultToken)
	sameWorkspace := e.Serve(e.Workspace)
	_, err = e.App.Connect(e.Ctx, e.Admin, inventory.Input{Host: &sameWorkspace, Token: token})
	wantRefusal(t, err, http.StatusConflict, e.ConnectionID)
	_, err = e.App.UpdateConnection(e.Ctx, e.Admin, e.ConnectionID, inventory.Input{Host: &sameWorkspace})
	wantRefusal(t, err, http.StatusUnprocessableEntity, "needs the credential again")
	e.Update(inventory.Input{Host: &sameWorkspace, ClientID: new(fake.DefaultClientID), ClientSecret: new(fake.DefaultClientSecret)})

	_, otherWorkspace := e.AddWorkspace(fake.Options{WorkspaceID: "77"})
	_, err = e.App.UpdateConnection(e.Ctx, e.Admin, e.ConnectionID, inventory.Input{Host: &otherWorkspace, Token: token})
	wantRefusal(t, err, http.StatusUnprocessableEntity, "workspace 77")
}

func TestTheIDIsAskedForWhenDatabricksDoesNotTell(t *testing.T) {
	e, _ := withSpaces(t)
	e.Workspace.SetSwitches(fake.Switches{OrgIDAbsent: true, DiscoveryAbsent: true})
	_, err := e.App.Connect(e.Ctx, e.Admin, inventory.Input{Host: &e.Host, Token: new(fake.DefaultToken)})
	wantRefusal(t, err, http.StatusUnprocessableEntity, "workspace_id")
	conn, err := e.App.Connect(e.Ctx, e.Admin, inventory.Input{Host: &e.Host, Token: new(fake.DefaultToken), WorkspaceID: new("123")})
	e.Must(err)
	equal(t, "the id", conn.WorkspaceID, "123")
}

func TestReconnectingRemembersDecisions(t *testing.T) {
	e, ids := withSpaces(t, "Sales", "sandbox-1", "HR")
	e.Connect(inventory.Input{IgnoreRules: new("sandbox-*")})
	_, err := e.App.Unregister(e.Ctx, e.Admin, e.ConnectionID, ids[2:])
	e.Must(err)
	e.Must(e.App.Disconnect(e.Ctx, e.Admin, e.ConnectionID))
	var left int
	e.Must(e.Pool.QueryRow(e.Ctx, `SELECT (SELECT count(*) FROM connections) + (SELECT count(*) FROM genie_coverage) +
		(SELECT count(*) FROM spaces WHERE title <> '')`).Scan(&left))
	equal(t, "rows left of the credential and the inventory", left, 0)

	e.Must(e.App.ConnectAtStart(e.Ctx, connector.Config{Host: e.Host, Credential: connector.Credential{Token: fake.DefaultToken}}, inventory.Input{}))
	equal(t, "notes that the environment's workspace stays disconnected", e.Logs.FilterMessageSnippet("a person disconnected it").Len(), 1)

	e.Connect(inventory.Input{})
	wantRegistrations(e, ids, policy.Registered, policy.Ignored, policy.OptedOut)
}

func TestADeadCredentialShowsAndIsReplaced(t *testing.T) {
	e, ids := withSpaces(t, "Sales")
	e.Connect(inventory.Input{})
	e.Workspace.RotateCredential("dapi-new", "dose-new")
	e.Sync()
	conn, err := e.App.Connection(e.Ctx, e.Admin, e.ConnectionID)
	e.Must(err)
	equal(t, "status and state", []any{conn.Status, e.Space(ids[0]).Coverage.State}, []any{inventory.StatusAuthenticationError, coverage.AuthenticationError})

	e.Workspace.Space(ids[0]).StartChat(e.Clock.Now()).Ask(fake.Answered("Q", "A"))
	e.Must(e.App.ConnectAtStart(e.Ctx, connector.Config{Host: e.Host, Credential: connector.Credential{Token: "dapi-new"}},
		inventory.Input{Policy: new("discover_only")}))
	e.Settle()
	conn, err = e.App.Connection(e.Ctx, e.Admin, e.ConnectionID)
	e.Must(err)
	equal(t, "status, policy and turns", []any{conn.Status, conn.Policy, e.Space(ids[0]).Turns}, []any{inventory.StatusOK, policy.AutoRegister, int64(1)})
}

func TestTheServiceStartsWithTheRevokedCredentialOfADisconnectedWorkspace(t *testing.T) {
	e, _ := withSpaces(t)
	e.Connect(inventory.Input{})
	e.Must(e.App.Disconnect(e.Ctx, e.Admin, e.ConnectionID))
	e.Workspace.RevokeCredential()
	e.Must(e.App.ConnectAtStart(e.Ctx, connector.Config{Host: e.Host + "/", Credential: connector.Credential{Token: fake.DefaultToken}}, inventory.Input{}))
	equal(t, "warnings", e.Logs.FilterMessageSnippet("a person disconnected it").Len(), 1)
}
