package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/genietrail/genietrail/internal/access"
)

type tokensCommand struct {
	List   listTokens  `cmd:"" default:"withargs" help:"List the named tokens (the default)."`
	Create createToken `cmd:"" help:"Make a token, and print it once."`
	Revoke revokeToken `cmd:"" help:"End a token and its console sessions."`
}

func (tokensCommand) Help() string {
	return `Examples:

  genietrail tokens
  genietrail tokens create supply-curators --project 'Supply Chain'
  genietrail tokens revoke sales-curators`
}

type listTokens struct{ remote }

func (listTokens) Help() string {
	return `Examples:

  genietrail tokens list --json`
}

func (c listTokens) Run(ctx context.Context) error {
	api, err := c.dial()
	if err != nil {
		return err
	}
	tokens, err := api.Tokens(ctx)
	if err != nil {
		return err
	}
	projects, err := api.Projects(ctx)
	if err != nil {
		return err
	}
	projectNames := map[string]string{}
	for _, project := range projects {
		projectNames[project.ID] = project.Name
	}
	return c.show(listOf(tokens), func(s screen) {
		if len(tokens) == 0 {
			note("There is no named token: genietrail tokens create makes one.")
			return
		}
		t := newTable(column{title: "ID"}, column{"NAME", names}, column{title: "ROLE"}, column{title: "LAST USED (UTC)"}, column{"PROJECTS", prose})
		for _, token := range tokens {
			t.add(normal, token.ID, token.Name, string(token.Role), stamp(token.LastUsedAt), reachOf(token, projectNames))
		}
		s.table(t)
	})
}

func reachOf(token access.Token, projectNames map[string]string) string {
	switch {
	case token.Role == access.Admin:
		return "all"
	case len(token.ProjectIDs) == 0:
		return "none"
	}
	granted := make([]string, len(token.ProjectIDs))
	for i, id := range token.ProjectIDs {
		granted[i] = projectNames[id]
	}
	return strings.Join(granted, ", ")
}

type createToken struct {
	Name     string   `arg:"" help:"Who or what will use it."`
	Role     string   `default:"viewer" choices:"admin,viewer" help:"admin or viewer."`
	Projects []string `name:"project" sep:"none" placeholder:"PROJECT" help:"A project that the viewer may read: its name, its id, or a space of it. Repeat it for several."`
	spacesOfFlag
	remote
}

func (createToken) Help() string {
	return `The token alone goes to standard output. Only its hash is stored, so it cannot be shown again.

Examples:

  genietrail tokens create ana --project 'Supply Chain' --project 'Customer Support'
  genietrail tokens create ci --role admin > ci-token`
}

func (c createToken) Run(ctx context.Context) error {
	api, err := c.dial()
	if err != nil {
		return err
	}
	projects, err := findProjects(ctx, api, c.Connection, c.Projects...)
	if err != nil {
		return err
	}
	in := access.TokenInput{Name: c.Name, Role: c.Role}
	for _, project := range projects {
		in.ProjectIDs = append(in.ProjectIDs, project.ID)
	}
	token, err := api.CreateToken(ctx, in)
	if err != nil {
		return err
	}
	if token.Role == access.Viewer && len(token.ProjectIDs) == 0 {
		note("This viewer is granted no project, and so reads nothing: --project grants one.")
	}
	return c.show(token, func(screen) {
		note("The %s token of %s follows. It is not shown again.", token.Role, token.Name)
		fmt.Println(plain(token.Secret))
	})
}

type revokeToken struct {
	Token string `arg:"" name:"name" help:"The token's name or id."`
	remote
}

func (revokeToken) Help() string {
	return `Examples:

  genietrail tokens revoke ana`
}

func (c revokeToken) Run(ctx context.Context) error {
	api, err := c.dial()
	if err != nil {
		return err
	}
	tokens, err := api.Tokens(ctx)
	if err != nil {
		return err
	}
	token, err := pick("token", c.Token, tokens, func(t access.Token) bool { return isAny(c.Token, t.ID, t.Name) },
		func(t access.Token) string {
			return fmt.Sprintf("%s (%s, made %s, id %s)", t.Name, t.Role, stamp(&t.CreatedAt), t.ID)
		})
	if err != nil {
		return err
	}
	if err := api.RevokeToken(ctx, token.ID); err != nil {
		return err
	}
	return c.show(token, func(s screen) { s.say(normal, "Revoked %s.", token.Name) })
}
