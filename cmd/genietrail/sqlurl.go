package main

import (
	"context"
	"fmt"
	"strings"
)

type sqlURLCommand struct {
	Revoke bool `help:"Shut the login out instead, and close the private database's port."`
	remote
}

func (sqlURLCommand) Help() string {
	return `The login reads the genie_ views, for every project, and no table. Each call makes a new password, and ends the sessions of the old one. The URL alone goes to standard output; --json gives its parts, for a BI tool's form.

Examples:

  psql "$(genietrail sql-url)" -c 'SELECT title, state FROM genie_coverage'
  genietrail sql-url --json
  genietrail sql-url --revoke`
}

func (c sqlURLCommand) Run(ctx context.Context) error {
	api, err := c.dial()
	if err != nil {
		return err
	}
	if c.Revoke {
		if err := api.RevokeSQLLogin(ctx); err != nil {
			return err
		}
		return c.show(struct{}{}, func(s screen) { s.say(normal, "The SQL login is shut out.") })
	}
	login, err := api.RotateSQLLogin(ctx)
	if err != nil {
		return err
	}
	return c.show(login, func(screen) {
		note("This login reads %s. Any earlier URL has stopped working.", strings.Join(login.Views, ", "))
		if !api.Loopback {
			note("The host is the one that the service uses, as seen from its machine.")
		}
		fmt.Println(plain(login.URL))
	})
}
