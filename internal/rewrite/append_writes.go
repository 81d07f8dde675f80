package rewrite

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/tools/go/ast/edge"
)

// writes returns the calls that write parts to a builder or buffer, in place
// of the statement stmt.
func (c *change) writes(to string, parts []part, stmt cursor) []string {
	c.nameArrays(parts)
	var lines []string
	for _, p := range parts {
		var method, arg string
		switch {
		case isOneByte(p):
			method, arg = "WriteByte", strconv.QuoteRune(rune(p.literal[0]))
		case p.kind == bytesPart:
			method, arg = "Write", p.code
		case p.kind == runePart:
			method, arg = "WriteRune", c.converted(p, "rune")
			if _, ok := c.under(p.operand).(*types.Basic); ok && !c.allows("go1.18") && !isBasic(c.under(p.operand), types.IsUnsigned) {
				method, arg = "WriteString", c.asString(p) // WriteRune once mistook negative runes
			}
		case p.kind == strconvPart && p.verb != "Bool", p.kind == timePart, p.kind == hexPart && c.allows("go1.22"):
			method, arg = "Write", c.appended(c.scratch(stmt)+"[:0]", p)
		default:
			method, arg = "WriteString", c.asString(p)
		}
		lines = append(lines, to+"."+method+"("+arg+")")
	}
	return lines
}

func isOneByte(p part) bool {
	return p.kind == literalPart && len(p.literal) == 1 && p.literal[0] < utf8.RuneSelf
}

// appended returns an expression that appends a part to the byte slice dst.
func (c *change) appended(dst string, p part) string {
	switch {
	case isOneByte(p):
		return c.builtin("append") + "(" + dst + ", " + strconv.QuoteRune(rune(p.literal[0])) + ")"
	case p.kind == strconvPart:
		return c.std("strconv", "Append"+p.verb) + "(" + dst + ", " + c.converted(p, p.as) + p.more + ")"
	case p.kind == hexPart && c.allows("go1.22"):
		return c.std("encoding/hex", "AppendEncode") + "(" + dst + ", " + c.asBytes(p) + ")"
	case p.kind == timePart:
		return p.code + ".AppendFormat(" + dst + ", " + p.more + ")"
	case p.kind == bytesPart:
		return c.builtin("append") + "(" + dst + ", " + p.code + "...)"
	}
	return c.builtin("append") + "(" + dst + ", " + c.asString(p) + "...)"
}

// scratch returns an array on the stack in which stmt can format one value.
// All writes of a function share one, since each is done with it at once.
func (c *change) scratch(stmt cursor) string {
	if c.scratchName != "" {
		return c.scratchName
	}
	fn := funcOf(stmt)
	for at, id := range nodes[*ast.Ident](fn) {
		v, ok := c.info.Defs[id].(*types.Var)
		if ok && strings.HasPrefix(v.Name(), "scratch") && funcOf(at) == fn && c.lookup(v.Name(), stmt.Node().Pos()) == v && c.isScratch(v) {
			c.scratchName = v.Name()
			return v.Name()
		}
	}
	for at := range stmt.Enclosing() {
		if role(at) == edge.BlockStmt_List && at.Parent().Parent() == fn {
			c.scratchName = c.fresh("scratch")
			c.insertBefore(at, "var "+c.scratchName+" [64]"+c.builtin("byte"))
		}
	}
	return c.scratchName
}

// appenderRE matches the functions that appended calls.
var appenderRE = regexp.MustCompile(`^(strconv|encoding/hex|\(time\.Time\))\.Append`)

// isScratch reports whether v is only ever used as in b.Write(f(v[:0], x)).
func (c *change) isScratch(v *types.Var) bool {
	return is[*types.Array](v.Type()) && !slices.ContainsFunc(c.uses(v), func(use cursor) bool {
		format := use.Parent().Parent()
		name := c.callee(format.Parent().Node())
		return c.text(use.Parent().Node()) != v.Name()+"[:0]" || c.captured(use, v) || !appenderRE.MatchString(c.callee(format.Node())) ||
			name != "(*strings.Builder).Write" && name != "(*bytes.Buffer).Write"
	})
}

// namesFor suggests names for a variable that holds e.
func (u unit) namesFor(e ast.Expr) []string {
	var names []string
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		names = []string{camel(e.Name)}
	case *ast.SelectorExpr:
		names = []string{camel(e.Sel.Name)}
		if x, ok := e.X.(*ast.Ident); ok {
			names = append(names, camel(x.Name, e.Sel.Name))
		}
	case *ast.StarExpr:
		return u.namesFor(e.X)
	case *ast.SliceExpr:
		return u.namesFor(e.X)
	case *ast.IndexExpr:
		names = []string{strings.TrimSuffix(u.namesFor(e.X)[0], "s"), "elem"}
	case *ast.CallExpr:
		names = u.namesForCall(e)
	case *ast.BinaryExpr:
		if isBasic(u.under(e), types.IsString) {
			names = []string{"prefix"}
			if role(u.cursorOf(e)) != edge.BinaryExpr_X {
				names = nil
			}
		}
	}
	switch t := u.under(e); {
	case isBasic(t, types.IsString):
		return append(names, "text", "str")
	case is[*types.Slice](t):
		return append(names, "items", "list")
	case is[*types.Map](t):
		return append(names, "table")
	}
	return append(names, "value", "val")
}

// nouns name the results of standard functions.
var nouns = map[string]string{
	"Itoa": "digits", "FormatInt": "digits", "FormatUint": "digits", "FormatFloat": "digits", "Quote": "quoted",
	"ToLower": "lower", "ToUpper": "upper", "ToTitle": "title", "Repeat": "repeated", "Join": "joined",
	"Split": "parts", "SplitN": "parts", "SplitAfter": "parts", "Fields": "fields", "Replace": "replaced", "ReplaceAll": "replaced",
	"MustCompile": "re", "MustCompilePOSIX": "re", "NewReplacer": "replacer", "Sprintf": "text", "Sprint": "text", "String": "text",
	"EncodeToString": "encoded", "FindAllString": "matches", "FindAllStringSubmatch": "matches", "Error": "msg",
	"Len": "length", "Format": "formatted",
}

func (u unit) namesForCall(call *ast.CallExpr) []string {
	subject := ""
	if len(call.Args) > 0 && (is[*ast.Ident](call.Args[0]) || is[*ast.SelectorExpr](call.Args[0])) {
		subject = u.namesFor(call.Args[0])[0]
	}
	if _, ok := u.conversion(call); ok {
		switch t := u.under(call); {
		case types.Identical(t, byteSlice):
			return []string{camel(subject, "bytes"), "data"}
		case is[*types.Slice](t):
			return []string{camel(subject, "runes")}
		}
		return []string{camel(subject, "text")}
	}
	name := u.callee(call)
	name = name[strings.LastIndex(name, ".")+1:]
	noun, ok := nouns[name]
	switch {
	case !ok:
		return []string{camel(strings.TrimPrefix(strings.TrimPrefix(name, "Get"), "get")), camel(name, "result")}
	case len(subject) < 3:
		return []string{noun}
	case strings.HasSuffix(noun, "ed") || noun == "lower" || noun == "upper":
		return []string{camel(noun, subject), noun}
	}
	return []string{noun, camel(subject, noun)}
}
