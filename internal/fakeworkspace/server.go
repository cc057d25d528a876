package fakeworkspace

import (
	"encoding/json"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"
	"time"
)

// Endpoint names a call of the API, in the record of requests and in Paging.Only.
type Endpoint string

// The endpoints. Together they are the read-only set.
const (
	GetConfig           Endpoint = "databricks-config"
	GetOAuthDiscovery   Endpoint = "oauth-discovery"
	PostToken           Endpoint = "token"
	GetMe               Endpoint = "me"
	ListUsers           Endpoint = "users"
	GetUser             Endpoint = "user"
	GetServicePrincipal Endpoint = "service-principal"
	GetChatSharing      Endpoint = "chat-sharing"
	GetPermissions      Endpoint = "permissions"
	ListSpaces          Endpoint = "spaces"
	GetSpace            Endpoint = "space"
	ListConversations   Endpoint = "conversations"
	ListMessages        Endpoint = "messages"
	GetMessage          Endpoint = "message"
	ListItems           Endpoint = "items"
	GetQueryResult      Endpoint = "query-result"
	ListComments        Endpoint = "conversation-comments"
	ListMessageComments Endpoint = "message-comments"
	ListQueryHistory    Endpoint = "query-history"
	PostStatement       Endpoint = "execute-statement"
	GetStatement        Endpoint = "statement"
	GetChunk            Endpoint = "statement-chunk"
	CancelStatement     Endpoint = "cancel-statement"
	Other               Endpoint = "other" // any request outside the read-only set
)

const (
	geniePath        = "/api/2.0/genie/"
	spacePath        = geniePath + "spaces/{space}"
	conversationPath = spacePath + "/conversations/{conversation}"
	messagePath      = conversationPath + "/messages/{message}"
	scimPath         = "/api/2.0/preview/scim/v2/"
	tokenPath        = "/oidc/v1/token" //nolint:gosec // A path, not a credential.
)

type route struct {
	endpoint Endpoint
	method   string
	pattern  string
	serve    func(*request) *reply
}

func (w *Workspace) routes() *http.ServeMux {
	const get = http.MethodGet
	mux := http.NewServeMux()
	mux.HandleFunc("/", w.serveOther)
	for _, rt := range []route{
		{GetConfig, get, "/.well-known/databricks-config", (*request).getConfig},
		{GetOAuthDiscovery, get, "/oidc/.well-known/oauth-authorization-server", (*request).getOAuthDiscovery},
		{PostToken, http.MethodPost, tokenPath, (*request).postToken},
		{GetMe, get, scimPath + "Me", (*request).getMe},
		{ListUsers, get, scimPath + "Users", (*request).listUsers},
		{GetUser, get, scimPath + "Users/{user}", (*request).getUser},
		{GetServicePrincipal, get, scimPath + "ServicePrincipals/{user}", (*request).getUser},
		{GetChatSharing, get, "/api/2.1/settings/genie_chat_sharing", (*request).getChatSharing},
		{GetPermissions, get, "/api/2.0/permissions/genie/{space}", (*request).getPermissions},
		{ListSpaces, get, geniePath + "spaces", (*request).listSpaces},
		{GetSpace, get, spacePath, (*request).getSpace},
		{ListConversations, get, spacePath + "/conversations", (*request).listConversations},
		{ListMessages, get, conversationPath + "/messages", (*request).listMessages},
		{GetMessage, get, messagePath, (*request).getMessage},
		{ListItems, get, geniePath + "agents/{space}/conversations/{conversation}/items", (*request).listItems},
		{GetQueryResult, get, messagePath + "/attachments/{attachment}/query-result", (*request).getQueryResult},
		{ListComments, get, conversationPath + "/list-comments", (*request).listComments},
		{ListMessageComments, get, messagePath + "/comments", (*request).listMessageComments},
		{ListQueryHistory, get, "/api/2.0/sql/history/queries", (*request).listQueryHistory},
		{PostStatement, http.MethodPost, statementsPath, (*request).postStatement},
		{GetStatement, get, statementsPath + "/{statement}", (*request).getStatement},
		{GetChunk, get, statementsPath + "/{statement}/result/chunks/{chunk}", (*request).getChunk},
		{CancelStatement, http.MethodPost, statementsPath + "/{statement}/cancel", (*request).cancelStatement},
	} {
		mux.HandleFunc(rt.pattern, func(out http.ResponseWriter, r *http.Request) {
			if r.Method == rt.method {
				w.serve(out, r, rt)
			} else {
				w.serveOther(out, r)
			}
		})
	}
	return mux
}

// ServeHTTP serves the workspace's API.
func (w *Workspace) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	if r.URL.Path != path.Clean(r.URL.Path) {
		w.serveOther(out, r) // The mux would redirect it, unrecorded.
		return
	}
	w.mux.ServeHTTP(out, r)
}

func (w *Workspace) serveOther(out http.ResponseWriter, r *http.Request) {
	w.serve(out, r, route{endpoint: Other, serve: func(*request) *reply {
		return refuse(http.StatusNotFound, "ENDPOINT_NOT_FOUND", "No API found for '"+r.Method+" "+r.URL.Path+"'")
	}})
}

func (w *Workspace) serve(out http.ResponseWriter, r *http.Request, rt route) {
	w.record.arrive(rt.endpoint, r)
	plan := w.faults.plan()
	if plan.intercept != nil && plan.intercept(out, r) {
		return
	}
	wait(r.Context(), plan.latency)
	if plan.fault == "" {
		w.answer(r, rt).send(out)
		return
	}
	w.record.fault(plan.fault)
	w.misbehave(out, r, rt, plan)
}

// request is a call being answered, under the workspace's read lock.
type request struct {
	*http.Request
	workspace *Workspace
	switches  *Switches
	endpoint  Endpoint
	query     url.Values
	now       time.Time
}

func (w *Workspace) answer(r *http.Request, rt route) *reply {
	if rt.endpoint == PostToken && r.ParseForm() != nil { // A slow body must not hold the lock.
		return oauthError(http.StatusBadRequest, "invalid_request", "The form is not valid.")
	}
	defer w.read()()
	call := &request{r, w, &w.switches, rt.endpoint, r.URL.Query(), w.now()}
	if refusal := w.auth.admit(call); refusal != nil {
		return refusal
	}
	if w.switches.ScopeMissing && strings.HasPrefix(r.URL.Path, geniePath) {
		return denied("Provided access token does not have required scopes: genie")
	}
	answer := rt.serve(call)
	if !w.switches.OrgIDAbsent && call.needsToken() {
		answer.orgID = w.ID
	}
	return answer
}

// reply is encoded after the lock is released, so its body must hold nothing that can change.
type reply struct {
	status int
	body   any
	orgID  string
}

func ok(body any) *reply { return &reply{status: http.StatusOK, body: body} }

func (r *reply) encode() []byte {
	body, err := json.Marshal(r.body)
	if err != nil {
		panic(err) // Bodies are this package's own plain structs.
	}
	return body
}

func (r *reply) send(out http.ResponseWriter) {
	if r.orgID != "" {
		out.Header().Set("X-Databricks-Org-Id", r.orgID)
	}
	send(out, r.status, "application/json", r.encode())
}

func send(out http.ResponseWriter, status int, contentType string, body []byte) {
	out.Header().Set("Content-Type", contentType)
	out.Header().Set("Content-Length", strconv.Itoa(len(body)))
	out.WriteHeader(status)
	_, _ = out.Write(body) // A client that has gone needs no reply.
}

type apiError struct {
	Code    any    `json:"error_code"` // a string or a number
	Message string `json:"message"`
}

func refuse(status int, code any, message string) *reply {
	return &reply{status: status, body: apiError{code, message}}
}

func denied(message string) *reply {
	return refuse(http.StatusForbidden, "PERMISSION_DENIED", message)
}

func notFound(message string) *reply {
	return refuse(http.StatusNotFound, "RESOURCE_DOES_NOT_EXIST", message)
}

func badRequest(message string) *reply {
	return refuse(http.StatusBadRequest, "BAD_REQUEST", message)
}

func invalidParameter(message string) *reply {
	return refuse(http.StatusBadRequest, "INVALID_PARAMETER_VALUE", message)
}

func (r *request) timestamp(at time.Time) int64 {
	if r.switches.Seconds {
		return at.Unix()
	}
	return at.UnixMilli()
}

// userID gives a number or a string.
func (r *request) userID(id int64) any {
	if r.switches.UserIDsAsStrings {
		return strconv.FormatInt(id, 10)
	}
	return id
}
