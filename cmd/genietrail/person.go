package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	httpapi "github.com/genietrail/genietrail/internal/api"
	"github.com/genietrail/genietrail/internal/client"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/privacy"
)

type personCommand struct {
	Show   showPerson   `cmd:"" default:"withargs" help:"Say how much is stored of a person (the default)."`
	Export exportPerson `cmd:"" help:"Write their turns, and their comments on other people's, as JSON Lines."`
	Erase  erasePerson  `cmd:"" help:"Delete all that they have asked and written until now."`
}

func (personCommand) Help() string {
	return `Examples:

  genietrail person ana@example.com
  genietrail person export ana@example.com -o ana.jsonl
  genietrail person erase ana@example.com`
}

// userArg belongs to the commands about one person.
type userArg struct {
	User string `arg:"" help:"An e-mail address or a user id."`
	remote
}

func (c userArg) find(ctx context.Context) (*client.Client, privacy.Person, error) {
	api, err := c.dial()
	if err != nil {
		return nil, privacy.Person{}, err
	}
	person, err := api.Person(ctx, c.User)
	return api, person, err
}

func holdings(p privacy.Person) string {
	return fmt.Sprintf("%s has %s, and %s on other people's turns.",
		strings.Join(slices.Concat(p.Addresses, p.IDs), " / "), count(p.Turns, "turn"), count(p.Comments, "comment"))
}

type showPerson struct{ userArg }

func (showPerson) Help() string {
	return `Examples:

  genietrail person show 4021736518829310 --json`
}

func (c showPerson) Run(ctx context.Context) error {
	_, person, err := c.find(ctx)
	if err != nil {
		return err
	}
	return c.show(person, func(s screen) { s.say(normal, "%s %s", holdings(person), person.Caveat) })
}

type exportPerson struct {
	userArg
	Output string `short:"o" placeholder:"FILE" help:"Write to this file, which appears only once it is complete. Default: standard output."`
}

func (exportPerson) Help() string {
	return `Examples:

  genietrail person export ana@example.com -o ana.jsonl`
}

func (c exportPerson) Run(ctx context.Context) error {
	api, person, err := c.find(ctx)
	if err != nil {
		return err
	}
	note("%s %s", holdings(person), person.Caveat)
	body, err := api.Open(ctx, http.MethodPost, "/people/export", nil, httpapi.Who{User: c.User})
	if err != nil {
		return err
	}
	defer body.Close()
	return writeExport(c.Output, "JSON Lines", body)
}

type erasePerson struct {
	userArg
	waitFlag
	Yes bool `short:"y" help:"Do not ask. Required where there is no terminal to ask on."`
}

func (erasePerson) Help() string {
	return `No later sync or backfill brings it back. What the person asks afterwards is imported.

Examples:

  genietrail person erase ana@example.com
  genietrail person erase 4021736518829310 --yes`
}

func (c erasePerson) Run(ctx context.Context) error {
	api, person, err := c.find(ctx)
	if err != nil {
		return err
	}
	if !c.Yes && !confirm(ctx, holdings(person)+" Erase them for good?") {
		return fmt.Errorf("nothing was erased. %s To erase them without a question, add --yes", holdings(person))
	}
	run, err := api.Erase(ctx, c.User)
	if err != nil {
		return err
	}
	return starter{c.waitFlag, c.remote}.finish(ctx, api, estate{}, []jobs.Run{run})
}
