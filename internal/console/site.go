package console

import (
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/genietrail/genietrail/coverage"
	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/console/ui"
)

// routes is every route of the console.
func routes() []route {
	return slices.Concat(
		sessionRoutes(),
		coverageRoutes(),
		spaceRoutes(),
		versionRoutes(),
		traceRoutes(),
		insightRoutes(),
		reviewRoutes(),
		checkRoutes(),
		connectionRoutes(),
		tableRoutes(),
		runRoutes(),
		alertRoutes(),
		accessRoutes(),
		destinationRoutes(),
		fileRoutes(),
		privacyRoutes(),
		[]route{{"GET /static/{version}/{file...}", anyone, serveStatic}, {"/", viewers, notFound}},
	)
}

func menu() []ui.Link {
	return []ui.Link{
		{Label: "Coverage", Href: "/", Icon: ui.IconGrid, Key: "c"},
		{Label: "Traces", Href: "/traces", Icon: ui.IconMessage, Key: "t"},
		{Label: "Review", Href: "/projects", Icon: ui.IconInbox, Key: "r"},
		{Label: "Insights", Href: "/insights", Icon: ui.IconChart, Key: "i"},
		{Label: "Reports", Href: "/reports", Icon: ui.IconDatabase, Key: "p"},
	}
}

func adminMenu() []ui.Link {
	return []ui.Link{
		{Label: "Workspaces", Href: "/connections", Icon: ui.IconLayers, Key: "w"},
		{Label: "Runs", Href: "/runs", Icon: ui.IconRefresh, Key: "u"},
		{Label: "Alerts", Href: "/alerts", Icon: ui.IconBell, Key: "a"},
		{Label: "Settings", Href: "/settings", Icon: ui.IconSettings, Key: "s"},
	}
}

// settingsTabs are the pages that r.settingsPage renders.
func settingsTabs() []ui.Link {
	return []ui.Link{
		{Label: "Tokens", Href: "/settings/tokens"},
		{Label: "Destinations", Href: destinationsPath},
		{Label: "Model judge", Href: "/settings/judge"},
		{Label: "Privacy", Href: privacyPath},
		{Label: "Audit log", Href: "/settings/audit"},
	}
}

// connectionTabs are the pages that r.connectionPage renders.
func connectionTabs(id string) []ui.Link {
	return []ui.Link{
		{Label: "Settings", Href: connectionPath(id)},
		{Label: "Trace table", Href: tablePath(id)},
		{Label: "Runs", Href: connectionPath(id) + "/runs"},
	}
}

// projectTabs are the pages that r.projectPage renders.
func projectTabs(id string) []ui.Link {
	return []ui.Link{
		{Label: "Review queue", Href: projectPath(id) + "/review"},
		{Label: "Different SQL", Href: projectPath(id) + "/sql-variants"},
		{Label: "Checks", Href: projectPath(id) + "/checks"},
	}
}

// section is a part of the page about a T. It returns nil when it has nothing to show this caller.
type section[T any] func(*request, T) (templ.Component, error)

// traceSections follow the answer.
func traceSections() []section[app.Trace] {
	return []section[app.Trace]{
		checksSection,
		conversationSection,
	}
}

// spaceSections follow the space's state.
func spaceSections() []section[coverage.Space] {
	return []section[coverage.Space]{
		activitySection,
		versionsSection,
		spaceRunsSection,
		historySection,
	}
}

func sectionsOf[T any](r *request, subject T, sections []section[T]) (templ.Component, error) {
	var parts []templ.Component
	for _, section := range sections {
		part, err := section(r, subject)
		if err != nil {
			return nil, err
		}
		if part != nil {
			parts = append(parts, part)
		}
	}
	return templ.Join(parts...), nil
}

// current marks the link that leads closest to the page.
func (r *request) current(links []ui.Link) []ui.Link {
	best := -1
	for i, link := range links {
		if strings.HasPrefix(r.place, link.Href) && (best < 0 || len(link.Href) > len(links[best].Href)) {
			best = i
		}
	}
	if best >= 0 {
		links[best].Current = true
	}
	return links
}
