package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/genietrail/genietrail/internal/privacy"
)

type privacyCommand struct {
	List listPrivacy `cmd:"" default:"withargs" help:"List what each project keeps (the default)."`
	Set  setPrivacy  `cmd:"" help:"Change what some projects, all projects or new projects keep."`
}

func (privacyCommand) Help() string {
	return `Examples:

  genietrail privacy
  genietrail privacy set --all --retention 365d --rows-retention 30d`
}

type listPrivacy struct{ remote }

func (listPrivacy) Help() string {
	return `Examples:

  genietrail privacy list --json`
}

func (c listPrivacy) Run(ctx context.Context) error {
	api, err := c.dial()
	if err != nil {
		return err
	}
	overview, err := api.Privacy(ctx)
	if err != nil {
		return err
	}
	return c.show(overview, func(s screen) {
		t := newTable(column{"PROJECT", names}, column{title: "TURNS"}, column{title: "ROWS"}, column{title: "SENSITIVE"},
			column{title: "DELETED IN GENIE"}, column{title: "EXPIRED BEFORE (UTC)"})
		for _, p := range append([]privacy.Project{{Name: "(new projects)", Settings: overview.NewProjects}}, overview.Projects...) {
			t.add(normal, p.Name, p.Retention, p.RowsRetention, map[bool]string{true: "masked", false: "stored"}[p.MaskSensitive],
				map[bool]string{true: "deleted", false: "kept"}[p.FollowDeletions], stamp(p.KeptFrom))
		}
		s.table(t)
	})
}

type setPrivacy struct {
	Projects []string `arg:"" optional:"" name:"project" sep:"none" help:"A project's name or id, or a space of it."`
	All      bool     `help:"Every project, and new ones."`
	New      bool     `help:"The projects that are made from now on."`
	spacesOfFlag

	Retention       *string `placeholder:"DURATION" help:"How long a turn is kept: 365d, 26w, or forever."`
	RowsRetention   *string `placeholder:"DURATION" help:"How long its result rows are kept."`
	MaskSensitive   *bool   `negatable:"" help:"Mask e-mail addresses, phone and card numbers, IBANs and tokens, in stored turns too."`
	FollowDeletions *bool   `negatable:"" help:"Delete a turn once it is deleted in Genie."`

	DryRun bool `help:"Say what the change would delete, and change nothing."`
	Yes    bool `short:"y" help:"Do not ask before deleting. Required where there is no terminal to ask on."`
	remote
}

func (setPrivacy) Help() string {
	return `A setting that is left out stays as it is. What has expired is never imported again, even under a longer retention.

Examples:

  genietrail privacy set --all --retention 365d --rows-retention 30d --dry-run
  genietrail privacy set 'Customer Support' --mask-sensitive --follow-deletions
  genietrail privacy set 'Supply Chain' --retention forever`
}

func (c setPrivacy) Run(ctx context.Context) error {
	if len(c.Projects) > 0 == c.All && (c.All || !c.New) {
		return errors.New("name some projects, or give --all or --new")
	}
	if c.Connection != "" && len(c.Projects) == 0 {
		return errors.New("--connection only says whose space is meant: --all and --new are for every connection")
	}
	api, err := c.dial()
	if err != nil {
		return err
	}
	projects, err := findProjects(ctx, api, c.Connection, c.Projects...)
	if err != nil {
		return err
	}
	change := privacy.Change{
		AllProjects: c.All, NewProjects: c.All || c.New, DryRun: true,
		Retention: c.Retention, RowsRetention: c.RowsRetention, MaskSensitive: c.MaskSensitive, FollowDeletions: c.FollowDeletions,
	}
	for _, project := range projects {
		change.ProjectIDs = append(change.ProjectIDs, project.ID)
	}
	effect, err := api.ChangePrivacy(ctx, change)
	if err != nil {
		return err
	}
	if c.DryRun {
		return c.show(effect, func(s screen) {
			s.say(normal, "A dry run for %s. %s", change.Reach(effect, count), effect.Describe(count))
		})
	}
	if effect.Loses() && !c.Yes && !confirm(ctx, effect.Describe(count)+" Go on?") {
		return fmt.Errorf("nothing was changed. %s To go on without a question, add --yes", effect.Describe(count))
	}
	change.DryRun = false
	if effect, err = api.ChangePrivacy(ctx, change); err != nil {
		return err
	}
	return c.show(effect, func(s screen) { s.say(normal, "Saved for %s. %s", change.Reach(effect, count), effect.Describe(count)) })
}
