package connector

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/ini.v1"

	"github.com/genietrail/genietrail/internal/parse"
)

const settingsSection = "__settings__"

// settings are a profile's values by key. The variable for a key is DATABRICKS_ and the key in upper case.
type settings map[string]string

// LoadConfig reads the Databricks SDKs' environment variables and, when a profile is named here or in
// DATABRICKS_CONFIG_PROFILE, their profile file. Variables beat the file. found is false when neither a host nor a
// profile is named.
func LoadConfig(getenv func(string) string, profile string) (cfg Config, found bool, err error) {
	values := settings{}
	for _, key := range []string{"host", "workspace_id", "auth_type", "token", "client_id", "client_secret"} {
		values[key] = parse.Pasted(getenv("DATABRICKS_" + strings.ToUpper(key)))
	}
	values["azure_client_secret"] = getenv("ARM_CLIENT_SECRET")
	source := "the DATABRICKS_ environment variables"
	profile = cmp.Or(strings.TrimSpace(profile), strings.TrimSpace(getenv("DATABRICKS_CONFIG_PROFILE")))
	if profile == "" && values["host"] == "" {
		return Config{}, false, nil
	}
	if profile != "" {
		source = fmt.Sprintf("profile %q", profile)
		err = values.fillFromProfile(getenv, profile)
	}
	if err == nil {
		cfg, err = values.config()
	}
	if err != nil {
		return Config{}, true, fmt.Errorf("%s: %w", source, err)
	}
	return cfg, true, nil
}

func (s settings) fillFromProfile(getenv func(string) string, name string) error {
	path, err := profilePath(getenv)
	if err != nil {
		return err
	}
	profiles, err := readProfiles(path)
	if err != nil {
		return err
	}
	profile, err := chooseProfile(profiles, name)
	if err != nil {
		return fmt.Errorf("%s %w", path, err)
	}
	// A variable left over in a shell must not send one workspace's secret to another.
	if s["token"]+s["client_secret"] == "" && hostsDiffer(s["host"], profile["host"]) {
		return errors.New("DATABRICKS_HOST names another host than the profile: unset it, or set its credential too")
	}
	for key, value := range profile {
		s[key] = cmp.Or(s[key], value)
	}
	return nil
}

func hostsDiffer(a, b string) bool {
	first, _ := ParseHost(a)
	second, _ := ParseHost(b)
	return a != "" && b != "" && first.Origin != second.Origin
}

func profilePath(getenv func(string) string) (string, error) {
	path := cmp.Or(parse.Pasted(getenv("DATABRICKS_CONFIG_FILE")), "~/.databrickscfg")
	rest, inHome := strings.CutPrefix(path, "~/")
	if !inHome {
		return path, nil
	}
	home := cmp.Or(getenv("HOME"), getenv("USERPROFILE"))
	if home == "" {
		return "", errors.New("HOME is not set: set DATABRICKS_CONFIG_FILE to the full path of .databrickscfg")
	}
	return filepath.Join(home, rest), nil
}

// readProfiles returns the sections that hold anything.
func readProfiles(path string) (map[string]settings, error) {
	saved, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the profile file: %w", err)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), saved)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	file, err := ini.LoadSources(ini.LoadOptions{InsensitiveKeys: true, SpaceBeforeInlineComment: true}, text)
	if err != nil {
		// The parser's error quotes the line, which may be a secret.
		return nil, fmt.Errorf("%s has a line that is not [profile], key = value or a # comment", path)
	}
	profiles := map[string]settings{}
	for _, section := range file.Sections() {
		if values := section.KeysHash(); len(values) > 0 {
			profiles[strings.TrimSpace(section.Name())] = values
		}
	}
	return profiles, nil
}

// chooseProfile finds name, in another case too if only one profile fits. The Databricks CLI leaves [DEFAULT] empty
// and names the default under [__settings__].
func chooseProfile(profiles map[string]settings, name string) (settings, error) {
	if strings.EqualFold(name, ini.DefaultSection) && profiles[name] == nil && profiles[ini.DefaultSection] == nil {
		name = cmp.Or(profiles[settingsSection]["default_profile"], name)
	}
	var all, alike []string
	for candidate, profile := range profiles {
		switch {
		case candidate == settingsSection:
			continue
		case candidate == name:
			return profile, nil
		case strings.EqualFold(candidate, name):
			alike = append(alike, candidate)
		}
		all = append(all, candidate)
	}
	if len(alike) == 1 {
		return profiles[alike[0]], nil
	}
	slices.Sort(all)
	return nil, fmt.Errorf("has no profile %q (it has: %s)", name, cmp.Or(strings.Join(all, ", "), "none"))
}

func (s settings) config() (Config, error) {
	if s["host"] == "" {
		return Config{}, errors.New("there is no host: add host = https://… to the profile")
	}
	host, err := ParseHost(s["host"])
	if err != nil {
		return Config{}, err
	}
	credential, err := s.credential()
	if err != nil {
		return Config{}, err
	}
	if id := s["workspace_id"]; id != "" && !strings.EqualFold(id, "none") {
		host.WorkspaceID = id
	}
	return Config{Host: host.Origin, WorkspaceID: host.WorkspaceID, Credential: credential}, nil
}

func (s settings) credential() (Credential, error) {
	credential := Credential{Token: s["token"], ClientID: s["client_id"], ClientSecret: s["client_secret"]}
	authType := strings.ToLower(s["auth_type"])
	if authType == "" && credential == (Credential{}) && s["azure_client_secret"] != "" {
		authType = "azure-client-secret"
	}
	switch authType {
	case "":
	case "pat":
		credential = Credential{Token: credential.Token}
	case "oauth-m2m":
		credential.Token = ""
	default:
		return Credential{}, fmt.Errorf("auth type %q is not supported: use oauth-m2m (a client id and secret) or pat (a token)", authType)
	}
	credential, err := credential.normalized()
	if err != nil && authType != "" {
		err = fmt.Errorf("auth type %s: %w", authType, err)
	}
	return credential, err
}
