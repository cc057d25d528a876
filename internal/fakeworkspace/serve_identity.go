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
		return User{IdentityID, r.workspace.auth.clientID, "Simulated service principal", true}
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

func (r *request) getUser() *reply {
	if status := r.switches.SCIMStatus; status == http.StatusInternalServerError {
		return scimError(status, "REQUEST_LIMIT_EXCEEDED: Too many SCIM requests.")
	} else if status != 0 {
		return scimError(status, "This resource is not available to the caller.")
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
