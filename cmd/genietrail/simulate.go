package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"github.com/genietrail/genietrail/internal/fakeworkspace"
)

const liveTrafficEvery = 4 * time.Second

type simulateCommand struct {
	Listen        string        `default:"127.0.0.1:8471" help:"The first workspace's address. Others take the ports after it."`
	Workspaces    uint8         `default:"1" help:"How many workspaces."`
	Spaces        uint16        `placeholder:"N" help:"Give each a generated estate of this many spaces, in place of the demo's company. Some are sandboxes, and some lack CAN MANAGE."`
	Conversations uint32        `default:"2000" help:"The conversations of each generated estate, over 180 days."`
	Latency       time.Duration `default:"0s" help:"How long each reply takes."`
}

func (simulateCommand) Help() string {
	return `Examples:

  genietrail simulate
  genietrail simulate --workspaces 5 --spaces 60
  curl -d space=ID http://127.0.0.1:8471/simulation/grant

To act as people do in Databricks, post a form to a workspace:

` + fakeworkspace.ControlsHelp
}

func (c simulateCommand) Run(ctx context.Context) error {
	if c.Workspaces == 0 {
		return errors.New("--workspaces must be at least 1")
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	var hosts []string
	for number := range int(c.Workspaces) {
		listener, err := listen(ctx, portsOn(c.Listen, number))
		if err != nil {
			return err
		}
		workspace := c.populate(ctx, number)
		group.Go(func() error { return serveHTTP(ctx, listener, workspace.Controls(), zap.NewNop()) })
		hosts = append(hosts, "http://"+listener.Addr().String())
	}
	fmt.Printf("Databricks is being simulated. With genietrail serve running, connect it:\n\n")
	for i, host := range hosts {
		fmt.Printf("  DATABRICKS_TOKEN=%s genietrail connect %s --name simulated-%d\n", fakeworkspace.DefaultToken, host, i+1)
	}
	return group.Wait()
}

// portsOn returns the address some ports further on. Port 0 stays, and so does what listen should refuse.
func portsOn(address string, ports int) string {
	host, port, _ := net.SplitHostPort(address)
	if first, _ := strconv.Atoi(port); first > 0 {
		return net.JoinHostPort(host, strconv.Itoa(first+ports))
	}
	return address
}

func (c simulateCommand) populate(ctx context.Context, number int) *fakeworkspace.Workspace {
	workspace := fakeworkspace.New(fakeworkspace.Options{Number: number, Faults: fakeworkspace.Faults{Latency: c.Latency}})
	if c.Spaces == 0 {
		go keepAlive(ctx, fakeworkspace.NewCompany(workspace, demoSeed).Step)
		return workspace
	}
	estate := fakeworkspace.NewEstate(workspace, fakeworkspace.EstateSpec{Seed: uint64(number), Spaces: int(c.Spaces), Conversations: int(c.Conversations)})
	estate.Neglect()
	go keepAlive(ctx, func() []fakeworkspace.Change { return estate.Play(time.Now()) })
	return workspace
}

// keepAlive adds traffic until ctx ends.
func keepAlive(ctx context.Context, step func() []fakeworkspace.Change) {
	for {
		select {
		case <-time.After(liveTrafficEvery):
			step()
		case <-ctx.Done():
			return
		}
	}
}
