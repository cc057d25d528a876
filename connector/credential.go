package connector

import (
	"errors"
	"strings"

	"github.com/genietrail/genietrail/internal/parse"
)

// Credential is a personal access token, or a service principal's OAuth client id and secret.
type Credential struct {
	Token, ClientID, ClientSecret string
}

// String hides the credential from fmt and from loggers.
func (Credential) String() string { return "[credential]" }

// GoString hides the credential from %#v.
func (c Credential) GoString() string { return c.String() }

func (c Credential) isOAuth() bool { return c.Token == "" }

// normalized drops what comes along with a pasted value, and insists on exactly one whole credential.
func (c Credential) normalized() (Credential, error) {
	c = Credential{parse.Pasted(c.Token), parse.Pasted(c.ClientID), parse.Pasted(c.ClientSecret)}
	if scheme, token, ok := strings.Cut(c.Token, " "); ok && strings.EqualFold(scheme, "Bearer") {
		c.Token = parse.Pasted(token)
	}
	switch {
	case c == Credential{}:
		return Credential{}, errors.New("there is no credential: give a token, or a client id and a client secret")
	case c.Token != "" && c.ClientID+c.ClientSecret != "":
		return Credential{}, errors.New("there are two credentials: give a token or a client id and secret, not both")
	case c.isOAuth() && c.ClientID == "":
		return Credential{}, errors.New("the client id is missing: give it with the client secret")
	case c.isOAuth() && c.ClientSecret == "":
		return Credential{}, errors.New("the client secret is missing: give it with the client id")
	case !isVisibleASCII(c.Token + c.ClientID + c.ClientSecret):
		return Credential{}, errors.New("the credential holds a space, a line break or a non-ASCII character: copy it again")
	}
	return c, nil
}

func isVisibleASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r <= ' ' || r > '~' })
}
