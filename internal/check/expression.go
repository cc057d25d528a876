package check

import (
	"errors"
	"reflect"
	"regexp/syntax"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/vm"

	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/sensitive"
)

const (
	maxExpressionLength = 2000
	maxExpressionNodes  = 300
	maxPatternSize      = 500     // instructions of a regular expression
	maxElements         = 200_000 // of all the lists that one evaluation makes
	maxEvaluationTime   = 250 * time.Millisecond
	// maxOverruns is how many traces of a batch may use up their time before the rest are passed over.
	maxOverruns = 3
)

// functions take time in proportion to their input, and return nothing much larger than it.
func functions() []string {
	return []string{
		"all", "any", "none", "one", "count", "filter", "find", "sum", "len", "first", "last", "min", "max", "mean",
		"abs", "round", "int", "float", "lower", "upper", "trim", "hasPrefix", "hasSuffix", "indexOf",
	}
}

var errOverrun = errors.New("the expression took too long")

// rule is a compiled expression. It is for one goroutine.
type rule struct {
	program  *vm.Program
	uses     []string // the names of the fields that it reads
	deadline time.Time
	overruns int
}

func compileRule(source string) (*rule, error) {
	if utf8.RuneCountInString(source) > maxExpressionLength {
		return nil, problem.Invalid("fails_when", "write at most %d characters", maxExpressionLength)
	}
	r := &rule{}
	options := []expr.Option{expr.Env(facts{}), expr.AsBool(), expr.MaxNodes(maxExpressionNodes), expr.Optimize(false), expr.DisableAllBuiltins()}
	for _, name := range functions() {
		options = append(options, expr.EnableBuiltin(name))
	}
	program, err := expr.Compile(source, options...)
	if err == nil {
		err = r.inspect(program)
	}
	if err == nil {
		r.program, err = expr.Compile(source, append(options, expr.Function(clockFunction, r.lookAtClock), expr.Patch(clockWatcher{}))...)
	}
	if at, ok := errors.AsType[*file.Error](err); ok {
		message := strings.ReplaceAll(at.Message, "type check.queryFacts", "a query") + operatorHint(at.Message)
		return nil, problem.Invalid("fails_when", "line %d, column %d: %s", max(at.Line, 1), at.Column+1, message)
	}
	if err != nil {
		return nil, problem.Invalid("fails_when", "line 1, column 1: %v", err)
	}
	return r, nil
}

// operatorHint helps those who write as in SQL. The parser's message quotes the token that it did not expect.
func operatorHint(message string) string {
	for typed, meant := range map[string]string{"=": "==", "AND": "and", "OR": "or"} {
		if strings.HasPrefix(message, "unexpected token") && strings.Contains(strings.ToUpper(message), `("`+typed+`")`) && !strings.Contains(message, `("`+meant+`")`) {
			return ": write " + meant
		}
	}
	return ""
}

type visitor func(ast.Node)

func (v visitor) Visit(node *ast.Node) { v(*node) }

// inspect notes the fields that a program reads, and refuses whatever could make a value grow: expr counts the elements
// of lists, but neither bytes nor depth.
func (r *rule) inspect(program *vm.Program) (err error) {
	root := program.Node()
	ast.Walk(&root, visitor(func(node ast.Node) {
		switch node := node.(type) {
		case *ast.IdentifierNode:
			r.uses = append(r.uses, node.Value)
		case *ast.MemberNode:
			if name, ok := node.Property.(*ast.StringNode); ok {
				r.uses = append(r.uses, name.Value)
			}
		}
		if objection := objectTo(node); objection != "" && err == nil {
			err = (&file.Error{Location: node.Location(), Message: objection}).Bind(program.Source())
		}
	}))
	return err
}

func objectTo(node ast.Node) string {
	switch node := node.(type) {
	case *ast.VariableDeclaratorNode, *ast.MapNode:
		return "a check has no variables or maps"
	case *ast.IdentifierNode:
		if node.Value == "$env" {
			return "name a field instead of $env"
		}
	case *ast.BuiltinNode:
		if !slices.Contains(functions(), node.Name) {
			return "a check cannot use " + node.Name
		}
	case *ast.ArrayNode:
		if slices.ContainsFunc(node.Nodes, func(n ast.Node) bool { return !isLiteral(n) }) {
			return "a list may hold only literal texts and numbers"
		}
	case *ast.BinaryNode:
		if node.Operator == "+" && !isNumber(node.Left) && !isNumber(node.Right) {
			return "+ only adds numbers"
		}
		if pattern, literal := node.Right.(*ast.StringNode); node.Operator == "matches" && (!literal || patternSize(pattern.Value) > maxPatternSize) {
			return "matches takes a short pattern in quotes"
		}
	}
	return ""
}

func isLiteral(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.StringNode, *ast.IntegerNode, *ast.FloatNode:
		return true
	case *ast.UnaryNode:
		return isLiteral(node.Node)
	}
	return false
}

func isNumber(node ast.Node) bool {
	return node.Type().Kind() == reflect.Int || node.Type().Kind() == reflect.Float64
}

func patternSize(pattern string) int {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return 0 // expr has reported it
	}
	compiled, _ := syntax.Compile(parsed.Simplify()) // it never fails
	return len(compiled.Inst)
}

const clockFunction = "$clock"

// clockWatcher makes a program look at the clock before each turn of a loop and each match, since nothing else can stop it.
type clockWatcher struct{}

func (clockWatcher) Visit(node *ast.Node) {
	watched := func(step ast.Node) ast.Node {
		return &ast.SequenceNode{Nodes: []ast.Node{&ast.CallNode{Callee: &ast.IdentifierNode{Value: clockFunction}}, step}}
	}
	switch n := (*node).(type) {
	case *ast.PredicateNode:
		n.Node = watched(n.Node)
	case *ast.BinaryNode:
		if n.Operator == "matches" {
			n.Left = watched(n.Left)
		}
	}
}

func (r *rule) lookAtClock(...any) (any, error) {
	if time.Now().After(r.deadline) {
		return nil, errOverrun
	}
	return nil, nil
}

func (r *rule) test(t *subject) Result {
	if missing := t.missing(r.uses); missing != "" {
		return notChecked("The expression needs " + missing + ", which this turn lacks.")
	}
	var value any
	err := errOverrun
	if r.overruns < maxOverruns {
		machine := vm.VM{MemoryBudget: maxElements}
		r.deadline = time.Now().Add(maxEvaluationTime)
		value, err = machine.Run(r.program, factsOf(t, slices.Contains(r.uses, "rows")))
	}
	switch {
	case errors.Is(err, errOverrun):
		r.overruns++
		return notChecked("The expression took longer than " + maxEvaluationTime.String() + ".")
	case err != nil:
		message, _, _ := strings.Cut(err.Error(), "\n")
		return notChecked("The expression broke down: " + quotable(message))
	case value == true:
		return fail("The expression is true of this turn.")
	}
	return pass("The expression is false of this turn.")
}

const maxQuoteLength = 500

// quotable makes text that may come from a trace fit to be evidence.
func quotable(text string) string {
	runes := []rune(sensitive.Mask(strings.ReplaceAll(text, "\x00", "")))
	if len(runes) > maxQuoteLength {
		return string(runes[:maxQuoteLength]) + "…"
	}
	return string(runes)
}
