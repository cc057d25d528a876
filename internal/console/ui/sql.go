package ui

import (
	"strings"

	"github.com/a-h/templ"
	"github.com/alecthomas/chroma/v2"
)

const sqlKeywords = `all and anti any array as asc between by case cast cross cube current date day desc distinct else end escape except
	exists false filter first following for from full group grouping having ilike in inner intersect interval is join last lateral left like
	limit month natural not null nulls offset on or order outer over partition pivot preceding qualify range recursive right rlike rollup
	row rows select semi sets then timestamp true unbounded union unpivot using values view week when where window with within year`

// sqlLexer reads Databricks SQL, whose backquoted names and backslash escapes chroma's own SQL lexer does not know.
var sqlLexer = chroma.Coalesce(chroma.MustNewLexer(&chroma.Config{Name: "Databricks SQL", CaseInsensitive: true, DotAll: true}, func() chroma.Rules {
	return chroma.Rules{"root": {
		{Pattern: `\s+`, Type: chroma.Text},
		{Pattern: `--[^\n]*|/\*.*?(?:\*/|\z)`, Type: chroma.Comment},
		{Pattern: `'(?:\\.|[^'\\])*'?|"(?:\\.|[^"\\])*"?`, Type: chroma.LiteralString},
		{Pattern: "`[^`]*`?", Type: chroma.Text},
		{Pattern: `\d+(?:\.\d+)?\b|::?[a-z_]\w*`, Type: chroma.LiteralNumber},
		{Pattern: chroma.Words(`(?<!\.)`, `\b`, strings.Fields(sqlKeywords)...), Type: chroma.Keyword},
		{Pattern: `\w+(?=\()`, Type: chroma.NameFunction},
		{Pattern: `\w+|.`, Type: chroma.Text},
	}}
}))

func sqlTokens(sql string) []chroma.Token {
	if len(sql) <= maxStyled {
		if tokens, err := chroma.Tokenise(sqlLexer, nil, sql); err == nil {
			return tokens
		}
	}
	return []chroma.Token{{Type: chroma.Text, Value: sql}}
}

func coloured(sql string) templ.Component {
	var code strings.Builder
	for _, token := range sqlTokens(sql) {
		code.WriteString(`<span class="` + chroma.StandardTypes[token.Type] + `">` + templ.EscapeString(token.Value) + "</span>")
	}
	return templ.Raw("<code>" + code.String() + "</code>")
}
