package trace

const (
	GlanceRows = glanceRows
	TagsColumn = tagsColumn
	WeekColumn = weekColumn
)
