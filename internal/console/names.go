package console

import (
	"cmp"
	"slices"
	"strings"

	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/console/ui"
	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/trace"
	"github.com/genietrail/genietrail/inventory"
)

// names is what the caller may know of, each thing under a name that no other has.
type names struct {
	app.Directory
	connection map[string]string   // by id
	project    map[string]string   // by id
	space      map[spaceKey]string // among all workspaces
	title      map[spaceKey]string // of a space, within its workspace
}

type spaceKey struct{ workspaceID, id string }

func keyOf(s inventory.Space) spaceKey { return spaceKey{s.WorkspaceID, s.ID} }

func (r *request) names() (names, error) {
	directory, err := r.app.Directory(r.ctx, r.caller)
	n := names{Directory: directory}
	n.connection = tellApart(n.Connections, func(c app.Connection) (string, []string) { return c.ID, []string{c.Name, c.WorkspaceID} })
	n.space = tellApart(n.Spaces, func(s inventory.Space) (spaceKey, []string) {
		return keyOf(s), []string{s.Name(), n.connection[s.ConnectionID], tail(s.ID)}
	})
	n.title = map[spaceKey]string{}
	spaceOf := map[string]inventory.Space{}
	for _, conn := range n.Connections {
		own := slices.DeleteFunc(slices.Clone(n.Spaces), func(s inventory.Space) bool { return s.ConnectionID != conn.ID })
		titles := tellApart(own, func(s inventory.Space) (string, []string) { return s.ID, []string{s.Name(), tail(s.ID)} })
		for _, s := range own {
			n.title[keyOf(s)], spaceOf[optional.OrZero(s.ProjectID)] = titles[s.ID], s
		}
	}
	n.project = tellApart(n.Projects, func(p inventory.Project) (string, []string) {
		return p.ID, []string{p.Name, n.connection[spaceOf[p.ID].ConnectionID], tail(spaceOf[p.ID].ID), tail(p.ID)}
	})
	return n, err
}

// tellApart names each item by the first of its parts, and adds the later ones that set it apart from a namesake.
func tellApart[T any, K comparable](items []T, describe func(T) (key K, parts []string)) map[K]string {
	labels, parts, depth := map[K]string{}, map[K][]string{}, 0
	for _, item := range items {
		key, own := describe(item)
		labels[key], parts[key], depth = own[0], own, len(own)
	}
	for level := 1; level < depth; level++ {
		first, differs := map[string]string{}, map[string]bool{}
		for key, label := range labels {
			if other, seen := first[label]; seen && other != parts[key][level] {
				differs[label] = true
			}
			first[label] = parts[key][level]
		}
		for key, label := range labels {
			if differs[label] && parts[key][level] != "" {
				labels[key] += " · " + parts[key][level]
			}
		}
	}
	return labels
}

// tail is the end of an id, which is where two ids made at about the same time differ.
func tail(id string) string { return id[max(0, len(id)-6):] }

// spaceOf names a trace's space as it is called now, or as it was if it has left the inventory.
func (n names) spaceOf(t trace.Summary) string {
	return cmp.Or(n.space[spaceKey{t.WorkspaceID, optional.OrZero(t.SpaceID)}], t.AgentName, ui.Words(t.Source))
}

// spaceHref returns the address of a space's page, or nothing if it has left the inventory.
func (n names) spaceHref(workspaceID, spaceID string) string {
	if i := slices.IndexFunc(n.Spaces, func(s inventory.Space) bool { return keyOf(s) == spaceKey{workspaceID, spaceID} }); i >= 0 {
		return spacePath(n.Spaces[i])
	}
	return ""
}

// spaceOptions offers the spaces that have been registered, by their id.
func (n names) spaceOptions(none string) []ui.Option {
	var options []ui.Option
	for _, s := range n.Spaces {
		if s.ProjectID != nil {
			options = append(options, ui.Option{Value: s.ID, Label: n.space[keyOf(s)]})
		}
	}
	return offer(none, options)
}

// workspaceOptions offers the connections, by their workspace's id.
func (n names) workspaceOptions(none string) []ui.Option {
	var options []ui.Option
	for _, c := range n.Connections {
		options = append(options, ui.Option{Value: c.WorkspaceID, Label: n.connection[c.ID]})
	}
	return offer(none, options)
}

func (n names) projectOptions(none string) []ui.Option {
	var options []ui.Option
	for id, label := range n.project {
		options = append(options, ui.Option{Value: id, Label: label})
	}
	return offer(none, options)
}

// options offers the values under their own names, after the choice of none.
func options[S ~string](none string, values ...S) []ui.Option {
	all := []ui.Option{{Label: none}}
	for _, value := range values {
		all = append(all, ui.Option{Value: string(value), Label: ui.Words(value)})
	}
	return all
}

// offer sorts options, and puts before them the choice of none, if that has a label.
func offer(none string, options []ui.Option) []ui.Option {
	slices.SortFunc(options, func(a, b ui.Option) int { return cmp.Compare(strings.ToLower(a.Label), strings.ToLower(b.Label)) })
	if none == "" {
		return options
	}
	return append([]ui.Option{{Label: none}}, options...)
}
