package inventory

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/secret"
)

var workspaceIDForm = regexp.MustCompile(`^\d{1,20}$`)

// Verified is an Input whose host and credential, if it has them, Databricks has accepted. Asking takes seconds, so it
// is done before the transaction that stores the answer.
type Verified struct {
	in     Input
	access *access // nil when the input leaves host and credential as they are
}

type access struct {
	host, workspaceID string
	credential        connector.Credential
}

// WorkspaceID is the workspace that the input's host and credential lead to, if it has them.
func (v Verified) WorkspaceID() string {
	if v.access == nil {
		return ""
	}
	return v.access.workspaceID
}

// VerifyNew checks the input for a new connection.
func (s *Service) VerifyNew(ctx context.Context, in Input) (Verified, error) {
	if trimmed(in.Host) == "" {
		return Verified{}, problem.Invalid("host", "give the workspace's address, like https://dbc-1234.cloud.databricks.com")
	}
	return s.verify(ctx, Connection{}, in)
}

// VerifyChange checks a change to a connection.
func (s *Service) VerifyChange(ctx context.Context, id string, in Input) (Verified, error) {
	conn, err := s.Connection(ctx, id)
	if err != nil {
		return Verified{}, err
	}
	return s.verify(ctx, conn, in)
}

func (s *Service) verify(ctx context.Context, conn Connection, in Input) (Verified, error) {
	if err := conn.apply(in); err != nil {
		return Verified{}, err
	}
	want, err := accessIn(conn, in)
	if err != nil || want == nil {
		return Verified{in: in}, err
	}
	asked := want.workspaceID
	if err := s.check(ctx, want); err != nil {
		return Verified{}, err
	}
	switch {
	case want.workspaceID == "":
		return Verified{}, problem.Invalid("workspace_id", "Databricks did not say which workspace this is: give its numeric id, which follows ?o= in its address")
	case conn.WorkspaceID != "" && want.workspaceID != conn.WorkspaceID:
		return Verified{}, problem.Invalid("host", "this host and credential lead to workspace %s, but the connection is to workspace %s: add another connection instead", want.workspaceID, conn.WorkspaceID)
	case trimmed(in.WorkspaceID) != "" && want.workspaceID != asked:
		return Verified{}, problem.Invalid("workspace_id", "Databricks says that this is workspace %s: correct the id or leave it out", want.workspaceID)
	}
	return Verified{in: in, access: want}, nil
}

// accessIn returns the host and credential to check, or nil if the input changes neither.
func accessIn(conn Connection, in Input) (*access, error) {
	want := access{host: conn.Host, workspaceID: conn.WorkspaceID, credential: connector.Credential{
		Token: trimmed(in.Token), ClientID: trimmed(in.ClientID), ClientSecret: trimmed(in.ClientSecret),
	}}
	if in.Host != nil {
		host, err := connector.ParseHost(*in.Host)
		if err != nil {
			return nil, problem.Invalid("host", "%v", err)
		}
		want.host = host.Origin
		if host.WorkspaceID != "" {
			want.workspaceID = host.WorkspaceID
		}
	}
	if id := trimmed(in.WorkspaceID); id != "" {
		if !workspaceIDForm.MatchString(id) {
			return nil, problem.Invalid("workspace_id", "a workspace id is a number: it follows ?o= in the workspace's address")
		}
		want.workspaceID = id
	}
	if conn.WorkspaceID != "" && want.workspaceID != conn.WorkspaceID {
		return nil, problem.Invalid("workspace_id", "the connection is to workspace %s, not %s: add another connection instead", conn.WorkspaceID, want.workspaceID)
	}
	switch c := want.credential; {
	case c == connector.Credential{} && cmp.Or(in.Token, in.ClientSecret) != nil: // as from a script's unset variable
		return nil, problem.Invalid("token", "the credential is empty: give token, or a service principal's client_id and client_secret")
	case c == connector.Credential{} && want.host == conn.Host:
		return nil, nil
	case c == connector.Credential{} && conn.Host != "":
		return nil, problem.Invalid("token", "changing the host needs the credential again: give token, or client_id and client_secret")
	case c == connector.Credential{}:
		return nil, problem.Invalid("token", "give a credential: token, or a service principal's client_id and client_secret")
	case c.Token != "" && c.ClientID+c.ClientSecret != "":
		return nil, problem.Invalid("token", "give either token or client_id and client_secret, not both")
	case c.Token == "" && c.ClientID == "":
		return nil, problem.Invalid("client_id", "give the service principal's client id with its secret")
	case c.Token == "" && c.ClientSecret == "":
		return nil, problem.Invalid("client_secret", "give the service principal's OAuth secret with its client id")
	}
	return &want, nil
}

// check asks Databricks whether a is accepted, and sets the workspace that it leads to.
func (s *Service) check(ctx context.Context, a *access) error {
	field := "token"
	if a.credential.Token == "" {
		field = "client_secret"
	}
	client, err := connector.New(connector.Config{Host: a.host, WorkspaceID: a.workspaceID, Credential: a.credential}, s.Connector)
	if err != nil {
		return problem.Invalid(field, "%v", err)
	}
	defer client.Close()
	identity, err := client.Check(ctx)
	switch connector.CauseOf(err) {
	case "":
		a.workspaceID = identity.WorkspaceID
		return err
	case connector.CauseCredential, connector.CauseScope, connector.CauseForbidden:
	default:
		field = "host"
	}
	return problem.Invalid(field, "%v", err)
}

// storedCredential is a credential's form beneath the encryption.
type storedCredential struct {
	Token        string `json:"token,omitempty"`
	ClientID     string `json:"client_id,omitempty"`
	ClientSecret string `json:"client_secret,omitempty"`
}

// setAccess binds the sealed credential to its host, so that editing the stored host cannot send it elsewhere.
func (s *Service) setAccess(conn *Connection, a *access) {
	conn.Host, conn.WorkspaceID, conn.AuthType = a.host, a.workspaceID, "pat"
	if a.credential.Token == "" {
		conn.AuthType = "oauth-m2m"
	}
	conn.sealedCredential = s.Key.SealValue(storedCredential(a.credential), secret.Credential, conn.Host)
	conn.Status, conn.LastError = StatusOK, nil
}

func (s *Service) credential(conn Connection) (connector.Credential, error) {
	var stored storedCredential
	if err := s.Key.OpenValue(conn.sealedCredential, secret.Credential, conn.Host, &stored); err != nil {
		return connector.Credential{}, fmt.Errorf("decrypt the credential: %w", err)
	}
	return connector.Credential(stored), nil
}

// Uses reports whether a connection already has this host and credential.
func (s *Service) Uses(conn Connection, cfg connector.Config) bool {
	host, hostErr := connector.ParseHost(cfg.Host)
	credential, err := s.credential(conn)
	workspaceID := cmp.Or(cfg.WorkspaceID, host.WorkspaceID, conn.WorkspaceID)
	return hostErr == nil && err == nil && host.Origin == conn.Host && workspaceID == conn.WorkspaceID && credential == cfg.Credential
}

// OnlyAccess returns v without its settings.
func (v Verified) OnlyAccess() Verified { return Verified{access: v.access} }

func trimmed(text *string) string { return strings.TrimSpace(optional.OrZero(text)) }
