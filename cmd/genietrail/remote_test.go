package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/genietrail/genietrail/internal/client"
)

// No request is made here: the addresses are only read.
func TestLocalTokenStaysOnThisMachine(t *testing.T) {
	t.Setenv("GENIETRAIL_TOKEN", "")
	t.Setenv("GENIETRAIL_ADMIN_TOKEN", "")
	r := remote{DataDir: t.TempDir()}
	if err := os.WriteFile(filepath.Join(r.DataDir, adminTokenFile), []byte("local\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for typed, want := range map[string][2]string{
		"LOCALHOST:9000/traces?q=a":    {"http://localhost:9000", "local"},
		"[::1]:9000":                   {"http://[::1]:9000", "local"},
		"http://0.0.0.0:9000":          {"http://0.0.0.0:9000", "local"},
		"trail.example":                {"https://trail.example", ""},
		"http://127.0.0.1.example":     {"http://127.0.0.1.example", ""},
		"http://localhost.example:80/": {"http://localhost.example:80", ""},
	} {
		address, err := client.ParseAddress(typed)
		if err != nil {
			t.Fatal(err)
		}
		if token, err := r.token(address); [2]string{address.Origin, token} != want || (token == "") != (err != nil) {
			t.Errorf("%q gives %s the token %q (%v)", typed, address.Origin, token, err)
		}
	}
	if _, err := client.ParseAddress("http://127.0.0.1@trail.example"); err == nil {
		t.Error("an address with a user name was accepted")
	}
	t.Setenv("GENIETRAIL_TOKEN", "Bearer paired\r\n")
	if token, _ := r.token(client.Address{Origin: "https://trail.example"}); token != "paired" {
		t.Errorf("the token is %q", token)
	}
}

func TestHelpHasExamplesThatParse(t *testing.T) {
	var visit func(node *kong.Node)
	visit = func(node *kong.Node) {
		for _, child := range keep(node.Children, func(child *kong.Node) bool { return !child.Hidden }) {
			visit(child)
			if !strings.Contains(child.Detail, "Examples:") && child.Name != "demo" {
				t.Errorf("%s has no examples", child.FullPath())
			}
			for _, example := range exampleForm.FindAllStringSubmatch(child.Detail, -1) {
				words := wordForm.FindAllString(example[1], -1)
				for i := range words {
					words[i] = strings.Trim(words[i], "'")
				}
				if _, err := newParser(t.Context()).Parse(words); err != nil {
					t.Errorf("%s: %v", example[0], err)
				}
			}
		}
	}
	visit(newParser(t.Context()).Model.Node)
}

var (
	exampleForm = regexp.MustCompile(`(?m)^  (?:\S+ )*?\S*genietrail ([^<>|)#\n]+)`)
	wordForm    = regexp.MustCompile(`'[^']*'|\S+`)
)
