package trace

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/genietrail/genietrail/internal/parse"
	"github.com/genietrail/genietrail/internal/problem"
)

// LabelKind is the first byte of a label, and a name is the rest. A trace's labels are stored with it, so that reports
// count and filters find the same turns without reading their steps.
type LabelKind byte

// The kinds of label.
const (
	ChannelLabel    LabelKind = 'c'
	TaskLabel       LabelKind = 's'
	OutcomeLabel    LabelKind = 'o'
	FailureLabel    LabelKind = 'e'
	ToolLabel       LabelKind = 't' // once for each call
	FailedToolLabel LabelKind = 'f' // once for each call that failed
	AssetLabel      LabelKind = 'a' // once for each change, named by its action
	BlockedLabel    LabelKind = 'b'
	DryRunLabel     LabelKind = 'd'
)

// maxLabelName keeps a label within what an index holds.
const maxLabelName = 200

func (k LabelKind) of(name string) string {
	name = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, strings.TrimSpace(name))
	return string(rune(k)) + cmp.Or(strings.TrimSpace(strings.ToValidUTF8(name[:min(len(name), maxLabelName)], "")), "unnamed")
}

func (t *Trace) labels() []string {
	labels := []string{}
	add := func(kind LabelKind, name *string) {
		if name != nil {
			labels = append(labels, kind.of(*name))
		}
	}
	once := func(kind LabelKind, name string) {
		if !slices.Contains(labels, kind.of(name)) {
			add(kind, &name)
		}
	}
	add(ChannelLabel, t.Channel)
	add(TaskLabel, t.ScheduledTaskID)
	add(OutcomeLabel, t.Outcome)
	if t.Status == Failed {
		add(FailureLabel, cmp.Or(t.ErrorType, t.Outcome, &t.Status))
	}
	for i := range t.Steps {
		step := &t.Steps[i]
		if step.Type == ToolStep && !step.Pause {
			if add(ToolLabel, &step.Name); step.Output.Error != "" {
				add(FailedToolLabel, &step.Name)
			}
		}
		for _, verdict := range step.Output.Verdicts {
			if verdict.Blocks() && t.ErrorType != nil && *t.ErrorType == BlockedByPolicy {
				once(BlockedLabel, verdict.Policy)
			} else if (Verdict{Action: verdict.DryRunAction}).Blocks() {
				once(DryRunLabel, verdict.Policy)
			}
		}
	}
	for _, change := range t.AssetChanges() {
		add(AssetLabel, &change.Action)
	}
	return labels
}

func (f Filter) addLabels(c *conditions) error {
	anyOf := func(kind LabelKind, names ...string) {
		var labels []string
		for _, name := range names {
			if strings.TrimSpace(name) != "" {
				labels = append(labels, kind.of(name))
			}
		}
		if labels != nil {
			c.addIndexed("t.labels && ?::text[]", labels, anyTag(labels...))
		}
	}
	anyOf(ChannelLabel, f.Channel)
	anyOf(TaskLabel, f.ScheduledTaskID)
	anyOf(OutcomeLabel, f.Outcome)
	anyOf(FailureLabel, f.Failure)
	anyOf(ToolLabel, f.Tool)
	anyOf(FailedToolLabel, f.FailedTool)
	anyOf(BlockedLabel, f.BlockedBy)
	anyOf(DryRunLabel, f.DryRunBy)
	switch action := parse.Word(f.Asset); {
	case action == "any":
		anyOf(AssetLabel, AssetActions()...)
	case action == "" || slices.Contains(AssetActions(), action):
		anyOf(AssetLabel, action)
	default:
		return problem.Invalid("asset", "write created, edited, published, deleted or any")
	}
	return nil
}
