package secret

// Column is a column of sealed values. A Key seals for nothing else, and a rotation goes through them all, so a new
// secret cannot be left out of it.
type Column int

// The sealed columns.
const (
	Credential Column = iota
	ChannelSecrets
	DestinationAddress
	JudgeEndpoint
	keyCheck
	columnCount
)

type place struct {
	holder        string // what people call a row
	table, column string
	// id and owner are SQL on the row t. The owner is what Seal was given.
	id, owner string
	purpose   string
}

func (c Column) place() place {
	return [columnCount]place{
		Credential: {
			"connection", "connections", "credential",
			"t.id", "(SELECT host FROM workspaces WHERE id = t.workspace_id)", "credential for ",
		},
		ChannelSecrets:     {"alert channel", "alert_channels", "secrets", "t.id", "''", "alert channel"},
		DestinationAddress: {"destination", "destinations", "address", "t.id", "t.id", "destination "},
		JudgeEndpoint:      {"judge", "judge", "endpoint", "'endpoint'::text", "''", "judge endpoint"},
		keyCheck:           {"installation", "installation", "key_check", "'key check'::text", "''", "key check"},
	}[c]
}

func (c Column) purpose(owner string) []byte { return []byte(c.place().purpose + owner) }

// Lost reports whether a stored value was dropped by Forget. NULL, which is nil, was never set.
func Lost(sealed []byte) bool { return sealed != nil && len(sealed) == 0 }
