package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/inventory"
)

type connectionsCommand struct {
	List       listConnections `cmd:"" default:"withargs" help:"List the connections (the default), or show the settings of one."`
	Set        setConnection   `cmd:"" help:"Change a connection's settings or credential."`
	Disconnect disconnect      `cmd:"" help:"Stop a connection's work and drop its credential. Traces and decisions stay."`
}

func (connectionsCommand) Help() string {
	return `With one connection, none need be named.

Examples:

  genietrail connections
  genietrail connections prod
  genietrail connections set prod --sync-schedule '@every 5m'
  genietrail connections disconnect staging`
}

type listConnections struct {
	connectionArg
	remote
}

func (listConnections) Help() string {
	return `Examples:

  genietrail connections list
  genietrail connections list prod --json`
}

func (c listConnections) Run(ctx context.Context) error {
	api, err := c.dial()
	if err != nil {
		return err
	}
	found, err := findConnections(ctx, api, c.typed())
	if err != nil && !errors.Is(err, errNoConnection) {
		return err
	}
	return c.show(listOf(found), func(s screen) {
		switch {
		case err != nil:
			note("No workspace is connected, or this token may see none. An admin connects one with genietrail connect.")
		case c.typed() != "":
			s.connection(found[0])
		default:
			s.connections(found)
		}
	})
}

func (s screen) connections(all []app.Connection) {
	t := newTable(column{"NAME", names}, column{"HOST", names}, column{title: "POLICY"}, column{title: "LAST SYNC (UTC)"}, column{"STATUS", prose})
	for _, c := range all {
		look, status := normal, string(c.Status)
		if c.Status != inventory.StatusOK {
			look, status = red, strings.TrimSuffix(status+": "+optional.OrZero(c.LastError), ": ")
		}
		if c.SyncPaused {
			status += " (sync paused)"
		}
		t.add(look, c.Name, c.Host, string(c.Policy), stamp(c.LastSyncAt), status)
	}
	s.table(t)
}

func (s screen) connection(c app.Connection) {
	schedule := func(text string, next []time.Time) string {
		if len(next) == 0 {
			return text + " (paused)"
		}
		return fmt.Sprintf("%s (next at %s UTC)", text, stamp(&next[0]))
	}
	t := newFields()
	t.field("name", c.Name)
	t.field("id", c.ID)
	t.field("host", c.Host)
	t.field("workspace id", c.WorkspaceID)
	t.field("credential", c.AuthType)
	t.field("status", string(c.Status))
	t.field("last error", optional.OrZero(c.LastError))
	t.field("policy", string(c.Policy))
	t.field("ignore rules", c.IgnoreRules)
	t.field("default policy project", optional.OrZero(c.DefaultPolicyProjectID))
	t.field("scan schedule", schedule(c.ScanSchedule, c.NextScans))
	t.field("sync schedule", schedule(c.SyncSchedule, c.NextSyncs))
	t.field("initial reach", c.InitialReach)
	t.field("overlap", c.Overlap)
	t.field("revisit max", c.RevisitMax)
	t.field("revisit budget", strconv.Itoa(c.RevisitBudget))
	t.field("max requests per second", fmt.Sprint(c.MaxRequestsPerSecond))
	t.field("result rows", strconv.Itoa(c.ResultRows))
	s.table(t)
}

type setConnection struct {
	connectionArg
	Credential bool   `group:"Credential" help:"Replace the credential, which is found as connect finds it. The other flags of this group imply it."`
	Host       string `group:"Credential" placeholder:"URL" help:"A new address of the same workspace."`
	credentialFlags
	settingsFlags
	remote
}

func (setConnection) Help() string {
	return `A change applies at once, to work that is already scheduled too.

Examples:

  genietrail connections set --policy auto_register --ignore-rules 'sandbox-*'
  genietrail connections set prod --sync-paused
  genietrail connections set prod --no-sync-paused
  genietrail connections set prod --credential`
}

func (c setConnection) Run(ctx context.Context) error {
	api, err := c.dial()
	if err != nil {
		return err
	}
	conn, err := findConnection(ctx, api, c.typed())
	if err != nil {
		return err
	}
	in, err := c.input(ctx, api)
	if err != nil {
		return err
	}
	if c.Credential || c.Host != "" || c.credentialFlags != (credentialFlags{}) {
		workspace, err := c.workspace(ctx, cmp.Or(c.Host, conn.Host))
		if err != nil {
			return err
		}
		addAccess(&in, workspace)
	}
	if in == (inventory.Input{}) {
		return errors.New("say what to change: genietrail connections set --help lists the settings")
	}
	if conn, err = api.UpdateConnection(ctx, conn.ID, in); err != nil {
		return err
	}
	if err := c.show(conn, func(s screen) { s.connection(conn) }); err != nil || c.IgnoreRules == nil {
		return err
	}
	rules, err := api.PreviewRules(ctx, conn.ID, conn.IgnoreRules)
	if err != nil {
		return fmt.Errorf("the change is saved, but what its rules match is unknown: %w", err)
	}
	for _, rule := range rules {
		note("The rule %s %s.", rule.Rule, effectOf(rule))
	}
	return nil
}

func effectOf(rule app.RuleMatches) string {
	var ignored, registered []string
	for _, space := range rule.Spaces {
		if space.Registered() {
			registered = append(registered, space.Title)
		} else {
			ignored = append(ignored, space.Title)
		}
	}
	const stay = "spaces that stay registered until you run genietrail spaces unregister: "
	switch {
	case len(rule.Spaces) == 0:
		return "matches no space"
	case len(ignored) == 0:
		return "matches only " + stay + firstTitles(registered)
	case len(registered) == 0:
		return "matches " + firstTitles(ignored)
	}
	return "matches " + firstTitles(ignored) + ", and " + stay + firstTitles(registered)
}

func firstTitles(titles []string) string {
	const most = 10
	if len(titles) > most {
		return fmt.Sprintf("%s and %s more", strings.Join(titles[:most], ", "), number(len(titles)-most))
	}
	return strings.Join(titles, ", ")
}

type disconnect struct {
	connectionArg
	Yes bool `short:"y" help:"Do not ask. Required where there is no terminal to ask on."`
	remote
}

func (disconnect) Help() string {
	return `Connecting the workspace again resumes where it stopped.

Examples:

  genietrail connections disconnect staging
  genietrail connections disconnect dbc-1234.cloud.databricks.com --yes`
}

func (c disconnect) Run(ctx context.Context) error {
	api, err := c.dial()
	if err != nil {
		return err
	}
	conn, err := findConnection(ctx, api, c.typed())
	if err != nil {
		return err
	}
	if !c.Yes && !confirm(ctx, fmt.Sprintf("Disconnect %s and drop its credential?", conn.Name)) {
		return fmt.Errorf("%s is still connected: to disconnect it without a question, add --yes", conn.Name)
	}
	if err := api.Disconnect(ctx, conn.ID); err != nil {
		return err
	}
	return c.show(conn, func(s screen) {
		s.say(normal, "Disconnected %s. Its traces stay, and connecting it again resumes.", conn.Name)
	})
}

func confirm(ctx context.Context, question string) bool {
	if !isTerminal(os.Stdin) {
		return false
	}
	fmt.Fprintf(os.Stderr, "%s [y/N] ", plain(question))
	answer, _ := readInput(ctx, func() ([]byte, error) { return bufio.NewReader(os.Stdin).ReadBytes('\n') })
	return isAny(answer, "y", "yes")
}
