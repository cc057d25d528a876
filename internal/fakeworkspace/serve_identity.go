package fakeworkspace

import (
	"net/http"
	"strconv"
	"strings"
)

type scimUser struct {
	ID            string `json:"id"`
	UserName      string `json:"userName,omitempty"`
	ApplicationID string `json:"applicationId,omitempty"`
	DisplayName   string `json:"displayName,omitempty"`
	Active        bool   `json:"active"`
}

func scimError(status int, detail string) *reply {
	return &reply{status: status, body: struct {
		Schemas []string `json:"schemas"`
		Detail  string   `json:"detail"`
		Status  string   `json:"status"`
	}{[]string{"urn:ietf:params:scim:api:messages:2.0:Error"}, detail, strconv.Itoa(status)}}
}

// identity is a service principal under OAuth and a user under the personal token.
func (r *request) identity() User {
	if strings.HasPrefix(bearerToken(r.Request), OAuthTokenPrefix) {
		return User{IdentityID, DefaultClientID, "Simulated service principal", true}
	}
	return User{IdentityID, "monitor@" + mailDomain, "Simulated Monitor", false}
}

func (r *request) getMe() *reply {
	if r.switches.MeRefused {
		return denied("Provided access token does not have required scopes: scim")
	}
	me := r.identity()
	return ok(scimUser{ID: strconv.FormatInt(me.ID, 10), UserName: me.UserName, DisplayName: me.DisplayName, Active: true})
}

func (r *request) scimRefusal() *reply {
	if status := r.switches.SCIMStatus; status == http.StatusInternalServerError {
		return scimError(status, "REQUEST_LIMIT_EXCEEDED: Too many SCIM requests.")
	} else if status != 0 {
		return scimError(status, "This resource is not available to the caller.")
	}
	return nil
}

// listUsers knows one filter: userName eq "address".
func (r *request) listUsers() *reply {
	if refusal := r.scimRefusal(); refusal != nil {
		return refusal
	}
	address, err := strconv.Unquote(strings.TrimPrefix(r.URL.Query().Get("filter"), "userName eq "))
	if err != nil {
		return scimError(http.StatusBadRequest, "Given filter is not supported.")
	}
	var list struct {
		Total int        `json:"totalResults"`
		Users []scimUser `json:"Resources,omitempty"`
	}
	for _, user := range r.workspace.users {
		if !user.ServicePrincipal && strings.EqualFold(user.UserName, address) {
			list.Users = append(list.Users, scimUser{ID: strconv.FormatInt(user.ID, 10), UserName: user.UserName, DisplayName: user.DisplayName, Active: true})
		}
	}
	list.Total = len(list.Users)
	return ok(list)
}

func (r *request) getUser() *reply {
	if refusal := r.scimRefusal(); refusal != nil {
		return refusal
	}
	text := r.PathValue("user")
	id, err := strconv.ParseInt(text, 10, 64)
	user, known := r.workspace.users[id]
	if id == IdentityID {
		user, known = r.identity(), true
	}
	if err != nil || !known || user.ServicePrincipal != (r.endpoint == GetServicePrincipal) {
		return scimError(http.StatusNotFound, "Resource with id "+text+" not found.")
	}
	if user.ServicePrincipal {
		return ok(scimUser{ID: text, ApplicationID: user.UserName, DisplayName: user.DisplayName, Active: true})
	}
	return ok(scimUser{ID: text, UserName: user.UserName, DisplayName: user.DisplayName, Active: true})
}

func (r *request) getChatSharing() *reply {
	type boolean struct {
		Value bool `json:"value"`
	}
	switch sharing := r.workspace.sharing; sharing {
	case SharingUnset:
		return notFound("Setting genie_chat_sharing is not set.")
	case SharingAdminsOnly:
		return denied("Only workspace admins can read this setting.")
	default:
		return ok(struct {
			Name      string  `json:"name"`
			Effective boolean `json:"effective_boolean_val"`
		}{"genie_chat_sharing", boolean{sharing == SharingOn}})
	}
}

func (r *request) getPermissions() *reply {
	type permission struct {
		Level     string `json:"permission_level"`
		Inherited bool   `json:"inherited"`
	}
	type grant struct {
		User             string       `json:"user_name,omitempty"`
		Group            string       `json:"group_name,omitempty"`
		ServicePrincipal string       `json:"service_principal_name,omitempty"`
		Permissions      []permission `json:"all_permissions"`
	}
	space, refusal := r.space()
	if refusal != nil {
		return refusal
	}
	if !space.canManage {
		return needsPermission("Can Manage")
	}
	mine := grant{Permissions: []permission{{Level: "CAN_MANAGE"}}}
	if me := r.identity(); me.ServicePrincipal {
		mine.ServicePrincipal = me.UserName
	} else {
		mine.User = me.UserName
	}
	return ok(struct {
		Grants []grant `json:"access_control_list"`
	}{[]grant{mine, {Group: "admins", Permissions: []permission{{"CAN_MANAGE", true}}}}})
}
