package app

import (
	"context"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/insight"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/inventory"
)

// SpaceVersion is a version of a space's configuration, with how the space did on either side of the change.
type SpaceVersion struct {
	inventory.Version
	insight.Effect
}

// SpaceVersions lists the versions of a space's configuration, newest first.
func (a *App) SpaceVersions(ctx context.Context, caller access.Caller, connectionID, spaceID string, req page.Request) (page.List[SpaceVersion], error) {
	space, err := a.Space(ctx, caller, connectionID, spaceID)
	if err != nil {
		return page.List[SpaceVersion]{}, err
	}
	versions, err := a.inventory.Versions(ctx, space.Space, req)
	if err != nil {
		return page.List[SpaceVersion]{}, err
	}
	effects, err := a.insights.Effects(ctx, scope(caller), space.Space, versions.Items)
	list := page.List[SpaceVersion]{Items: []SpaceVersion{}, NextCursor: versions.NextCursor}
	for i, effect := range effects {
		list.Items = append(list.Items, SpaceVersion{versions.Items[i], effect})
	}
	return list, err
}

// SpaceConfiguration returns the whole of one version.
func (a *App) SpaceConfiguration(ctx context.Context, caller access.Caller, connectionID, spaceID string, number int64) (inventory.Configuration, error) {
	space, err := a.Space(ctx, caller, connectionID, spaceID)
	if err != nil {
		return inventory.Configuration{}, err
	}
	return a.inventory.Configuration(ctx, space.Space, number)
}
