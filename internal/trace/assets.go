package trace

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// AssetChange is a tool call with which Genie One or Genie Code changed something in the workspace.
type AssetChange struct {
	Action  string  `json:"action" enum:"created,edited,published,deleted"`
	Tool    string  `json:"tool"`
	AssetID *string `json:"asset_id" doc:"Null when the call names none"`
}

// AssetActions returns what can be done to an asset.
func AssetActions() []string { return []string{"created", "edited", "published", "deleted"} }

var (
	nameWord  = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	assetNoun = regexp.MustCompile(`(?i)asset|dashboard|notebook|canvas|file|query|job|pipeline|space|alert|task`)
)

// AssetChanges returns the changes that went through. Databricks marks none, so a change is known by its tool's name: a
// verb that changes things, with a kind of asset in the name or an asset's id in the call.
func (t *Trace) AssetChanges() []AssetChange {
	if t.Source != GenieOne && t.Source != GenieCode {
		return nil
	}
	var changes []AssetChange
	for i := range t.Steps {
		step := &t.Steps[i]
		succeeded := step.Output.Error == "" && strings.EqualFold(cmp.Or(step.Output.Outcome, "success"), "success")
		action := assetAction(step.Name)
		if step.Type != ToolStep || step.Pause || !succeeded || action == "" {
			continue
		}
		if id := step.assetID(); id != "" {
			changes = append(changes, AssetChange{action, step.Name, &id})
		} else if assetNoun.MatchString(step.Name) {
			changes = append(changes, AssetChange{action, step.Name, nil})
		}
	}
	return changes
}

func (s *Step) assetID() string {
	var arguments struct {
		Snake string `json:"asset_id"`
		Camel string `json:"assetId"`
	}
	_ = json.Unmarshal([]byte(s.Input.Arguments), &arguments) // arguments of another form name no asset
	return cmp.Or(s.Output.AssetID, arguments.Snake, arguments.Camel)
}

func assetAction(tool string) string {
	verbs := [][]string{{"create"}, {"edit", "update", "save"}, {"publish"}, {"delete", "trash"}}
	for _, word := range nameWord.FindAllString(tool, -1) {
		if i := slices.IndexFunc(verbs, func(alike []string) bool { return slices.Contains(alike, strings.ToLower(word)) }); i >= 0 {
			return AssetActions()[i]
		}
	}
	return ""
}
