package ui

import (
	"context"
	"io"
	"net/url"
	"strings"

	"github.com/a-h/templ"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

// maxStyled is the longest text that is styled. Some Markdown takes quadratic time, so a longer text is shown as written.
const maxStyled = 32 << 10

// markdown has no parser for HTML, which therefore stays text.
var markdown = goldmark.New(
	goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 100), util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(parser.NewListParser(), 300), util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewCodeBlockParser(), 500), util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 700), util.Prioritized(parser.NewBlockquoteParser(), 800),
			util.Prioritized(parser.NewParagraphParser(), 1000),
		),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 100), util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized(parser.NewEmphasisParser(), 500),
		),
	)),
	goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))),
	goldmark.WithRendererOptions(html.WithHardWraps(), renderer.WithNodeRenderers(util.Prioritized(inertLinks{}, 1))),
)

// inertLinks shows an image as its description, and lets a link lead only to a web address, in a new tab.
type inertLinks struct{}

func (inertLinks) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindImage, func(w util.BufWriter, _ []byte, _ ast.Node, entering bool) (ast.WalkStatus, error) {
		return enclose(w, entering, `<span class="muted">[image: `, "]</span>")
	})
	r.Register(ast.KindLink, func(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
		target, err := url.Parse(string(node.(*ast.Link).Destination))
		if err != nil || target.Scheme != "https" && target.Scheme != "http" || target.Host == "" {
			return enclose(w, entering, "", "")
		}
		address := templ.EscapeString(target.String())
		return enclose(w, entering, `<a target="_blank" rel="noopener noreferrer" href="`+address+`" title="`+address+`">`, "</a>")
	})
}

func enclose(w util.BufWriter, entering bool, start, end string) (ast.WalkStatus, error) {
	tag := end
	if entering {
		tag = start
	}
	_, err := w.WriteString(tag)
	return ast.WalkContinue, err
}

func styled(text string) templ.Component {
	return templ.ComponentFunc(func(_ context.Context, w io.Writer) error { return markdown.Convert([]byte(text), w) })
}

// Unstyled drops the marks of Markdown that would clutter a one-line excerpt.
func Unstyled(text string) string {
	return strings.NewReplacer("**", "", "### ", "", "## ", "", "`", "").Replace(text)
}
