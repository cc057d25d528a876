package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/client"
	"github.com/genietrail/genietrail/internal/doctor"
)

type doctorCommand struct {
	connectionArg
	Direct bool `group:"Credential" help:"Ask Databricks from this machine, with no service, as connect would. The argument is then the workspace's address. The other flags of this group imply it."`
	credentialFlags
	remote
}

func (doctorCommand) Help() string {
	return fmt.Sprintf(`Reads a small sample, in at most %d requests. The output has no conversation content, names, ids or hosts, so it can go into a bug report. The command fails if any check does.

Through the service it tests a connection, under its request ceiling, and reads only registered spaces. With no service running, or nothing connected, it tests the workspace of DATABRICKS_HOST.

Examples:

  genietrail doctor
  genietrail doctor prod --json
  genietrail doctor --profile prod`, doctor.MaxRequests)
}

func (c doctorCommand) Run(ctx context.Context) error {
	report, err := c.examine(ctx)
	if err != nil {
		return err
	}
	if err := c.show(report, func(s screen) { s.findings(report) }); err != nil {
		return err
	}
	if failed := report.Count(doctor.Fails); failed > 0 {
		return fmt.Errorf("%s failed", count(failed, "check"))
	}
	return nil
}

func (c doctorCommand) examine(ctx context.Context) (doctor.Report, error) {
	if c.Direct || c.credentialFlags != (credentialFlags{}) {
		return c.examineDirectly(ctx)
	}
	report, err := c.examineConnection(ctx)
	_, unreachable := errors.AsType[*client.UnreachableError](err)
	noService := c.URL == "" && (unreachable || errors.Is(err, fs.ErrNotExist))
	if !noService && !errors.Is(err, errNoConnection) || ctx.Err() != nil {
		return report, err
	}
	if c.typed() != "" || os.Getenv("DATABRICKS_HOST")+os.Getenv("DATABRICKS_CONFIG_PROFILE") == "" {
		return report, fmt.Errorf("%w\nTo test a workspace without the service, give --profile, or --direct and its address", err)
	}
	note("No service has a connection to test, so this tests the workspace of the DATABRICKS_ variables.")
	return c.examineDirectly(ctx)
}

func (c doctorCommand) examineConnection(ctx context.Context) (doctor.Report, error) {
	api, err := c.dial()
	if err != nil {
		return doctor.Report{}, err
	}
	conn, err := findConnection(ctx, api, c.typed())
	if err != nil {
		return doctor.Report{}, err
	}
	defer showExamining()()
	return api.Examine(ctx, conn.ID)
}

func (c doctorCommand) examineDirectly(ctx context.Context) (doctor.Report, error) {
	cfg, err := c.workspace(ctx, c.typed())
	if err != nil {
		return doctor.Report{}, err
	}
	databricks, err := connector.New(cfg, connector.Options{})
	if err != nil {
		return doctor.Report{}, err
	}
	defer databricks.Close()
	defer showExamining()()
	return doctor.Examine(ctx, databricks, doctor.Options{Now: time.Now(), MayRead: func(string) bool { return true }})
}

func showExamining() (done func()) {
	live := newProgressLine()
	live.show("Reading a sample of the workspace…")
	return func() { live.show("") }
}

func (s screen) findings(report doctor.Report) {
	looks := map[doctor.Result]style{doctor.Holds: green, doctor.Differs: yellow, doctor.Fails: red, doctor.Untested: faint}
	t := newTable(column{title: "CHECK"}, column{title: "RESULT"}, column{"DETAIL", prose})
	for _, finding := range report.Findings {
		t.add(looks[finding.Result], finding.Check, string(finding.Result), finding.Detail)
		if finding.Advice != "" {
			t.add(normal, "", "", finding.Advice)
		}
	}
	s.table(t)
	s.blank()
	s.say(bold, "Holds: %d. Differs: %d. Fails: %d. Untested: %d.",
		report.Count(doctor.Holds), report.Count(doctor.Differs), report.Count(doctor.Fails), report.Count(doctor.Untested))
	if report.Cut {
		s.say(yellow, "The limit on requests or time ended the sampling early.")
	}
	s.say(faint, "genietrail %s, %s.", version(), count(report.Requests, "request"))
}
