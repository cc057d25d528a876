package main

import (
	"context"
	"fmt"
	"time"

	"go.uber.org/zap"

	"github.com/genietrail/genietrail/internal/fakeworkspace"
)

const liveTrafficEvery = 4 * time.Second

type simulateCommand struct {
	Listen        string        `default:"127.0.0.1:8471" help:"The simulated workspace's address."`
	WorkspaceID   string        `name:"workspace-id" placeholder:"NUMBER" help:"Its id. Give each its own when you run several."`
	Spaces        int           `placeholder:"N" help:"Simulate a generated estate of this many spaces, in place of the demo's company."`
	Conversations int           `default:"2000" help:"The generated estate's conversations, over 180 days."`
	Latency       time.Duration `default:"0s" help:"How long each reply takes."`
}

func (simulateCommand) Help() string {
	return `Examples:

  genietrail simulate
  genietrail simulate --spaces 100 --conversations 20000 --latency 50ms`
}

func (c simulateCommand) Run(ctx context.Context) error {
	listener, err := listen(ctx, c.Listen)
	if err != nil {
		return err
	}
	workspace := fakeworkspace.New(fakeworkspace.Options{WorkspaceID: c.WorkspaceID, Faults: fakeworkspace.Faults{Latency: c.Latency}})
	if c.Spaces > 0 {
		estate := fakeworkspace.NewEstate(workspace, fakeworkspace.EstateSpec{Spaces: c.Spaces, Conversations: c.Conversations})
		go keepAlive(ctx, func() []fakeworkspace.Change { return estate.Play(time.Now()) })
	} else {
		go keepAlive(ctx, fakeworkspace.NewCompany(workspace, demoSeed).Step)
	}
	fmt.Printf("A simulated Databricks workspace is running. To connect it:\n\n  DATABRICKS_HOST=http://%s DATABRICKS_TOKEN=%s genietrail serve --policy auto_register\n",
		listener.Addr(), fakeworkspace.DefaultToken)
	return serveHTTP(ctx, listener, workspace, zap.NewNop())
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
