package ui

// Icon is the outline of an icon, as an SVG path on a grid of 24.
type Icon string

// The icons.
const (
	IconAlert     Icon = "M12 4 2.5 20h19zM12 10v4.5M12 17.4v.1"
	IconBell      Icon = "M6 16v-5a6 6 0 0 1 12 0v5l2 2H4zM10 21h4"
	IconChart     Icon = "M4 4v16h16M9 16v-4M13.5 16V7M18 16v-6"
	IconCheck     Icon = "m5 12.5 4.5 4.5L19 7.5"
	IconClose     Icon = "m6 6 12 12M18 6 6 18"
	IconDatabase  Icon = "M5 6c0-4 14-4 14 0s-14 4-14 0v12c0 4 14 4 14 0V6M5 12c0 4 14 4 14 0"
	IconDownload  Icon = "M12 4v11m-4.5-4.5L12 15l4.5-4.5M5 20h14"
	IconExternal  Icon = "M14 4h6v6M20 4l-9 9M18 14v6H4V6h6"
	IconGrid      Icon = "M4 4h6.5v6.5H4zM13.5 4H20v6.5h-6.5zM4 13.5h6.5V20H4zM13.5 17l2.5 2.5 4.5-5"
	IconInbox     Icon = "M3 13 6 5h12l3 8v6H3zM3 13h5l1.5 3h5l1.5-3h5"
	IconInfo      Icon = "M12 3a9 9 0 1 0 .01 0M12 11v5.5M12 7.7v.1"
	IconLayers    Icon = "m12 4 9 4.5-9 4.5-9-4.5zM3 12.5l9 4.5 9-4.5M3 16.5 12 21l9-4.5"
	IconMessage   Icon = "M4 5h16v11H10l-4 4v-4H4zM8 9h8M8 12.5h5"
	IconPlus      Icon = "M12 5v14M5 12h14"
	IconRefresh   Icon = "M19.5 9A8 8 0 0 0 5 8M4.5 15A8 8 0 0 0 19 16M20 4v5h-5M4 20v-5h5"
	IconSearch    Icon = "M10.5 4a6.5 6.5 0 1 0 .01 0M15.5 15.5 20 20"
	IconSettings  Icon = "M4 7h9M18 7h2M4 17h2M11 17h9M15.5 4.5a2.5 2.5 0 1 0 .01 0M8.5 14.5a2.5 2.5 0 1 0 .01 0"
	IconSignOut   Icon = "M10 4H5v16h5M10 12h10m-4-4 4 4-4 4"
	IconSpark     Icon = "m12 3 2.2 6.8L21 12l-6.8 2.2L12 21l-2.2-6.8L3 12l6.8-2.2z"
	IconTheme     Icon = "M20 14A8.5 8.5 0 1 1 10 4a7 7 0 0 0 10 10"
	IconThumbUp   Icon = "M8 11v9H4v-9zM8 11l4-7c2 0 2.5 1.5 2 3.5L13.5 10H20l-2 10H8"
	IconThumbDown Icon = "M8 13V4H4v9zM8 13l4 7c2 0 2.5-1.5 2-3.5l-.5-2.5H20L18 4H8"
)
