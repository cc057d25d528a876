package connector

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const testOrigin = "https://ws.example.test"

type environment map[string]string

func (e environment) get(name string) string { return e[name] }

func profileEnv(t *testing.T, file string) environment {
	t.Helper()
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, ".databrickscfg"), []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	return environment{"HOME": home}
}

func TestParseHost(t *testing.T) {
	for raw, want := range map[string]Host{
		"ws.example.test": {Origin: testOrigin},
		"\uFEFF HTTPS://WS.Example.Test.:443/ \r\n": {Origin: testOrigin},
		`"https://ws.example.test/"`:                {Origin: testOrigin},
		"ws.example.test/?o=0&next=https://a.test":  {Origin: testOrigin},
		"ws.example.test?o=12#job/3":                {testOrigin, "12"},
		"ws.example.test/genie/rooms/1?o=12&w=34":   {testOrigin, "34"},
		"ws.example.test/?workspace_id=56":          {testOrigin, "56"},
		"ws.example.test:8443":                      {Origin: testOrigin + ":8443"},
		"http://LOCALHOST:80":                       {Origin: "http://localhost"},
		"http://[0::1]:8080/":                       {Origin: "http://[::1]:8080"},
	} {
		equal(t, must(ParseHost(raw))(t), want)
	}
	for raw, words := range map[string]string{
		"": "not a URL", "https://": "not a URL", "https:/ws.example.test": "not a URL", "ws example.test": "not a URL",
		"http://ws.example.test": "https://", "http://localhost.example.test": "https://", "ftp://ws.example.test": "https://",
		"Accounts.example.test": "account console", "token:SECRET@ws.example.test": "password",
		"ws.example.test:70000": "port", "ws.example.test?w=1%0A2": "workspace id",
	} {
		_, err := ParseHost(raw)
		mentions(t, err, words)
		equal(t, strings.Contains(fmt.Sprint(err), "SECRET"), false)
	}
}

func TestNewNamesWhatIsWrong(t *testing.T) {
	for words, cfg := range map[string]Config{
		"no credential":     {},
		"not both":          {Credential: Credential{"t", "id", "secret"}},
		"secret is missing": {Credential: Credential{ClientID: "id"}},
		"id is missing":     {Credential: Credential{ClientSecret: "secret"}},
		"line break":        {Credential: Credential{Token: "a\nb"}},
		"differs":           {WorkspaceID: "2"},
		"not valid":         {WorkspaceID: "1 2"},
	} {
		cfg.Host = testOrigin + "?o=1"
		mentions(t, errOf(New(cfg, Options{})), words)
	}
}

func TestCredentialIsNeverPrinted(t *testing.T) {
	cfg := Config{Host: testOrigin, Credential: Credential{Token: "SECRET"}}
	for _, value := range []any{cfg, &cfg, cfg.Credential, must(New(cfg, Options{}))(t)} {
		equal(t, strings.Contains(fmt.Sprintf("%v %+v %#v", value, value, value), "SECRET"), false)
	}
}

const testProfiles = `[DEFAULT]
host = default.example.test
token = default-token

[prod]
host = https://ws.example.test/?o=7
client_id = id
client_secret = secret
workspace_id = none

[both]
host = ws.example.test
token = t
client_id = id
client_secret = secret
`

func TestLoadConfig(t *testing.T) {
	prod := Config{Host: testOrigin, WorkspaceID: "7", Credential: Credential{ClientID: "id", ClientSecret: "secret"}}
	for name, tc := range map[string]struct {
		env     environment
		profile string
		want    Config
		problem string
	}{
		"nothing named":       {env: environment{"DATABRICKS_TOKEN": "t"}},
		"variables":           {env: environment{"DATABRICKS_HOST": "ws.example.test", "DATABRICKS_TOKEN": " Bearer t\r\n", "DATABRICKS_WORKSPACE_ID": "9"}, want: Config{testOrigin, "9", Credential{Token: "t"}}},
		"host skips the file": {env: environment{"DATABRICKS_HOST": "default.example.test"}, problem: "no credential"},
		"profile variable":    {env: environment{"DATABRICKS_CONFIG_PROFILE": "prod"}, want: prod},
		"argument first":      {env: environment{"DATABRICKS_CONFIG_PROFILE": "both"}, profile: " Prod ", want: prod},
		"DEFAULT":             {profile: "DEFAULT", want: Config{Host: "https://default.example.test", Credential: Credential{Token: "default-token"}}},
		"variable beats file": {env: environment{"DATABRICKS_AUTH_TYPE": "pat", "DATABRICKS_TOKEN": "new"}, profile: "both", want: Config{Host: testOrigin, Credential: Credential{Token: "new"}}},
		"two credentials":     {profile: "both", problem: "not both"},
		"stray host":          {env: environment{"DATABRICKS_HOST": "other.example.test"}, profile: "prod", problem: "another host"},
		"missing profile":     {profile: "qa", problem: "DEFAULT, both, prod"},
		"missing file":        {env: environment{"DATABRICKS_CONFIG_FILE": "~/absent"}, profile: "prod", problem: "absent"},
		"Entra secret":        {env: environment{"DATABRICKS_HOST": testOrigin, "ARM_CLIENT_SECRET": "s"}, problem: "azure-client-secret"},
	} {
		t.Run(name, func(t *testing.T) {
			env := profileEnv(t, testProfiles)
			maps.Copy(env, tc.env)
			cfg, found, err := LoadConfig(env.get, tc.profile)
			equal(t, cfg, tc.want)
			equal(t, found, name != "nothing named")
			if tc.problem != "" {
				mentions(t, err, tc.problem)
			} else {
				wantCause(t, err, "")
			}
		})
	}
}

func TestProfileFileAsPeopleSaveIt(t *testing.T) {
	const clean = "[prod]\nhost = ws.example.test\ntoken = t\n"
	for _, file := range []string{
		"\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		strings.ReplaceAll(clean, "\n", "\r"),
		must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean))(t),
		"; note\n[ prod ]\n  HOST=\"ws.example.test\"\n\tToken = 't'  ",
	} {
		cfg, _, err := LoadConfig(profileEnv(t, file).get, "prod")
		equal(t, must(cfg, err)(t), Config{Host: testOrigin, Credential: Credential{Token: "t"}})
	}
}

func TestBrokenProfileFileIsNotQuoted(t *testing.T) {
	_, _, err := LoadConfig(profileEnv(t, "[prod]\ntoken SECRET\n").get, "prod")
	mentions(t, err, "key = value")
	equal(t, strings.Contains(fmt.Sprint(err), "SECRET"), false)
}
