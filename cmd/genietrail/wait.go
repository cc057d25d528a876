package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/genietrail/genietrail/internal/client"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/sync"
)

const (
	firstPoll   = 20 * time.Millisecond
	slowestPoll = 500 * time.Millisecond
	// patience lets a wait outlast a restart of the service, as the run itself does.
	patience = time.Minute
	// maxRunsNamed is how many runs get a line each. More are summed up.
	maxRunsNamed = 10
)

// waitFlag belongs to the commands that start runs.
type waitFlag struct {
	NoWait bool `help:"Return at once; the work goes on in the service."`
}

// await brings each run up to date as it ends.
func (f waitFlag) await(ctx context.Context, api *client.Client, runs []jobs.Run) error {
	if f.NoWait {
		return nil
	}
	live := newProgressLine()
	defer live.show("")
	for i := range runs {
		position := ""
		if len(runs) > 1 {
			position = fmt.Sprintf("[%d/%d] ", i+1, len(runs))
		}
		err := follow(ctx, api, &runs[i], func() { live.show(position + progressOf(runs[i])) })
		if ctx.Err() != nil {
			return fmt.Errorf("stopped waiting, but the work goes on: to end it, run genietrail runs cancel %s", openRuns(runs))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// awaitSyncs waits for the syncs that a connection has under way, such as the first of a newly registered space. One
// that fails does not undo the registration, so it shows as a gap in coverage and is no error here.
func (f waitFlag) awaitSyncs(ctx context.Context, api *client.Client, connectionID string) error {
	open, err := api.Runs(ctx, jobs.Filter{ConnectionID: connectionID, Kind: string(sync.Sync), States: openStates()}, 0)
	if err != nil {
		return err
	}
	if err := f.await(ctx, api, open.Items); err != nil {
		return err
	}
	if err := failures(open.Items); err != nil {
		note("Done, but %v", err)
	}
	return nil
}

func openStates() []string { return []string{string(jobs.Queued), string(jobs.Running)} }

// openRuns gives the arguments that name the runs which have not ended.
func openRuns(runs []jobs.Run) string {
	if len(runs) > maxRunsNamed && ofOneKind(runs) {
		return "--kind " + string(runs[0].Kind)
	}
	var ids []string
	for _, run := range runs {
		if !run.State.Ended() {
			ids = append(ids, run.ID)
		}
	}
	return strings.Join(ids, " ")
}

func ofOneKind(runs []jobs.Run) bool {
	return !slices.ContainsFunc(runs, func(run jobs.Run) bool { return run.Kind != runs[0].Kind })
}

func follow(ctx context.Context, api *client.Client, run *jobs.Run, changed func()) error {
	answered := time.Now()
	for pause := firstPoll; !run.State.Ended(); pause = min(pause*3/2, slowestPoll) {
		changed()
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
		latest, err := api.Run(ctx, run.ID)
		if _, down := errors.AsType[*client.UnreachableError](err); down && time.Since(answered) < patience {
			continue
		}
		if err != nil {
			return err
		}
		*run, answered = latest, time.Now()
	}
	return nil
}

// failures is an error if any of the runs failed or was cancelled.
func failures(runs []jobs.Run) error {
	var all []error
	for _, run := range runs {
		switch run.State {
		case jobs.Failed:
			all = append(all, fmt.Errorf("the %s failed: %s", run.Kind, optional.OrZero(run.Error)))
		case jobs.Cancelled:
			all = append(all, fmt.Errorf("the %s was cancelled", run.Kind))
		}
	}
	if len(all) > 1 {
		return fmt.Errorf("%d of %d runs did not succeed; of the first, %w", len(all), len(runs), all[0])
	}
	return errors.Join(all...)
}

func progressOf(run jobs.Run) string {
	const barWidth = 12
	if run.ConversationsTotal <= 0 {
		return fmt.Sprintf("%s %s, %s", run.Kind, run.State, count(run.Requests, "request"))
	}
	done := int(min(barWidth*run.ConversationsRead/run.ConversationsTotal, barWidth))
	return fmt.Sprintf("%s %s%s %s of %s, %s, %s", run.Kind, strings.Repeat("█", done), strings.Repeat("░", barWidth-done),
		number(run.ConversationsRead), count(run.ConversationsTotal, "conversation"), count(run.TurnsImported, "turn"), count(run.Requests, "request"))
}

// progressLine is a line of standard error that is written over. Away from a terminal it shows nothing.
type progressLine struct {
	screen
	live bool
}

func newProgressLine() progressLine {
	return progressLine{newScreen(os.Stderr), isTerminal(os.Stderr) && os.Getenv("TERM") != "dumb"}
}

func (p progressLine) show(text string) {
	if !p.live {
		return
	}
	if text = plain(text); p.width > 0 {
		text = clip(text, p.room(1))
	}
	fmt.Fprint(p.out, "\r\x1b[K"+text)
}

// starter belongs to the commands whose result is runs.
type starter struct {
	waitFlag
	remote
}

// startEach starts a run for each target, waits for them and prints them. One that is refused does not stop the others.
func startEach[T any](ctx context.Context, c starter, api *client.Client, e estate, targets []T, start func(T) (jobs.Run, error)) error {
	var runs []jobs.Run
	var refusals error
	for _, target := range targets {
		if run, err := start(target); err == nil {
			runs = append(runs, run)
		} else if refusals == nil || !strings.Contains(refusals.Error(), err.Error()) {
			refusals = errors.Join(refusals, err)
		}
	}
	if len(runs) == 0 {
		return refusals
	}
	return errors.Join(refusals, c.finish(ctx, api, e, runs))
}

// finish waits for runs and prints them.
func (c starter) finish(ctx context.Context, api *client.Client, e estate, runs []jobs.Run) error {
	if err := c.await(ctx, api, runs); err != nil {
		return err
	}
	return errors.Join(c.show(listOf(runs), func(s screen) { s.outcomes(e, runs) }), failures(runs))
}

// outcomes gives each run a line. Of many, it names only those that something went wrong with.
func (s screen) outcomes(e estate, runs []jobs.Run) {
	named := runs
	if len(runs) > maxRunsNamed {
		named = keep(runs, func(run jobs.Run) bool { return run.State.Ended() && run.Error != nil })
		defer s.tally(runs)
	}
	for _, run := range named {
		if run.State.Ended() {
			s.say(runLook(run), "The %s of %s %s: %s", run.Kind, e.subject(run), strings.Replace(string(run.State), "cancelled", "was cancelled", 1), resultOf(run))
		} else {
			s.say(normal, "The %s of %s is %s. To follow it: genietrail runs wait %s", run.Kind, e.subject(run), run.State, run.ID)
		}
	}
}

func (s screen) tally(runs []jobs.Run) {
	var states []string
	for _, state := range []jobs.State{jobs.Succeeded, jobs.Failed, jobs.Cancelled, jobs.Running, jobs.Queued} {
		if n := len(keep(runs, func(run jobs.Run) bool { return run.State == state })); n > 0 {
			states = append(states, number(n)+" "+string(state))
		}
	}
	var sum jobs.Run
	for _, run := range runs {
		sum.Requests += run.Requests
		sum.ConversationsRead += run.ConversationsRead
		sum.TurnsImported += run.TurnsImported
		sum.TurnsUpdated += run.TurnsUpdated
	}
	next := resultOf(sum)
	if slices.ContainsFunc(runs, func(run jobs.Run) bool { return !run.State.Ended() }) {
		next = "To follow them: genietrail runs wait " + openRuns(runs)
	}
	s.say(normal, "%s: %s. %s", count(len(runs), "run"), strings.Join(states, ", "), next)
}
