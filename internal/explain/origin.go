package explain

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain/operation"
	"github.com/unheap/unheap/internal/result"
)

// An Origin is where a slice, map or buffer was made.
type Origin struct {
	// At is the expression that made it, or the name that declares it empty.
	At source.Syntax
	// Grown is the expression that grows, at the site.
	Grown source.Syntax
	// Cut is an assignment such as q = q[1:], which gives up the slice's capacity.
	Cut source.Syntax
	// circular is set if the search came back to the variable it began with.
	circular bool
}

// Pooled reports whether the origin is a call of a sync.Pool's Get.
func (o Origin) Pooled() bool {
	fn := Callee(o.At)
	return fn != nil && fn.FullName() == "(*sync.Pool).Get"
}

// Reservation returns the size that the origin reserves, or nothing.
func (o Origin) Reservation() source.Syntax {
	if !o.At.Exists() {
		return source.Syntax{}
	}
	call, ok := o.At.Node().(*ast.CallExpr)
	if !ok {
		return source.Syntax{}
	}
	isMake := source.Builtin(o.At.Info(), call) == "make" && len(call.Args) > 1
	if fn := Callee(o.At); isMake || fn != nil && fn.Name() == "Grow" && len(call.Args) > 0 {
		if size := call.Args[len(call.Args)-1]; source.ConstantInt(o.At.Info(), size) != 0 {
			return o.At.Find(size)
		}
	}
	return source.Syntax{}
}

// growthOrigin finds what an append or a map insert made grow.
func (e *Explainer) growthOrigin(d *Diagnosis) Origin {
	var grown source.Syntax
	switch n := d.Op.Node().(type) {
	case *ast.CallExpr:
		grown = d.Op.Find(n.Args[0])
	case *ast.IndexExpr:
		grown = d.Op.Find(n.X)
	}
	o := e.search(d.stack, grown)
	if d.Op.Kind == operation.Append {
		o.Cut = frontCut(grown)
	}
	return o
}

// frontCut finds where a slice loses its first elements while it is still appended to.
func frontCut(grown source.Syntax) source.Syntax {
	v := Variable(grown)
	local := v != nil && !v.IsField() && v.Kind() != types.PackageVar
	// One that starts again from another slice's [:0] gets its capacity back.
	for target, value := range Assignments(grown) {
		if again, ok := value.Node().(*ast.SliceExpr); ok && again.High != nil && source.ConstantInt(value.Info(), again.High) == 0 &&
			!local && !sameStorage(value.Find(again.X), target) {
			return source.Syntax{}
		}
	}
	for target, value := range Assignments(grown) {
		cut, ok := value.Node().(*ast.SliceExpr)
		if !ok || cut.Low == nil || source.ConstantInt(value.Info(), cut.Low) == 0 || local && !slices.ContainsFunc(grown.Loops(), func(loop source.Syntax) bool {
			return loop.Holds(cut.Pos())
		}) {
			continue
		}
		from := value.Find(cut.X)
		if copied := Variable(from); copied != nil && copied != v {
			if name := from.File.Pkg.SyntaxAt(copied.Pos()); name.Exists() && name.InitialValue().Exists() {
				from = name.InitialValue()
			}
		}
		if sameStorage(from, target) && mayShareOwner(grown, target) {
			return value
		}
	}
	return source.Syntax{}
}

// mayShareOwner reports whether two mentions of a field can be of one struct. One that a
// function has made, or names otherwise, is another.
func mayShareOwner(a, b source.Syntax) bool {
	x, y := Variable(Root(a)), Variable(Root(b))
	if x == nil || y == nil || x == y {
		return true
	}
	return a.Declaration() != b.Declaration() && x.Kind() != types.LocalVar && y.Kind() != types.LocalVar
}

// bufferOrigin finds the user's buffer or slice that a library call made grow.
func (e *Explainer) bufferOrigin(d *Diagnosis) Origin {
	call, ok := d.At.Node().(*ast.CallExpr)
	if fn := Callee(d.At); !ok || d.stack.pool >= 0 || fn != nil && fn.Name() == "Grow" {
		return Origin{}
	}
	operands := slices.Clone(call.Args)
	if sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && d.At.Info().Selections[sel] != nil {
		operands = slices.Insert(operands, 0, sel.X)
	}
	buffer := growingBuffer(d.Via)
	for _, operand := range operands {
		t := d.At.Info().TypeOf(operand)
		switch {
		case buffer != "" && (source.Is[*types.Slice](t) || source.Is[*types.Basic](t)): // what is written
		case buffer != "" && (namesBuffer(t, buffer) || source.IsInterface(t) || len(d.Via) > 0 && strings.Contains(d.Via[0].Function, buffer)):
			o := e.search(d.stack, d.At.Find(operand))
			if !source.IsInterface(t) || o.At.Exists() && namesBuffer(o.At.Type(), buffer) {
				return o
			}
		case buffer == "" && d.appendsFor(t):
			return e.search(d.stack, d.At.Find(operand))
		}
	}
	return Origin{}
}

// growingBuffer returns Buffer or Builder, if via ends with one growing.
func growingBuffer(via []result.Frame) string {
	for _, f := range slices.Backward(via) {
		switch {
		case strings.HasPrefix(f.Function, "bytes.(*Buffer).grow"):
			return "Buffer"
		case strings.HasPrefix(f.Function, "strings.(*Builder)."):
			return "Builder"
		case f.Function != "bytes.growSlice" && !strings.HasSuffix(f.Function, "MakeNoZero") && f.Function != "unicode/utf8.AppendRune":
			return ""
		}
	}
	return ""
}

func namesBuffer(t types.Type, buffer string) bool {
	name := strings.TrimPrefix(source.TypeName(t), "*")
	return name == "bytes."+buffer || name == "strings."+buffer
}

// appendsFor reports whether the site's call grows a slice of type t, as
// strconv.AppendInt and hash.Hash.Sum do.
func (d *Diagnosis) appendsFor(t types.Type) bool {
	fn := Callee(d.At)
	if fn == nil || d.stack.entry != growSlice || !source.Is[*types.Slice](t) || fn.Signature().Results().Len() == 0 {
		return false
	}
	inPlace := strings.Contains(fn.Name(), "Append") || fn.Name() == "Insert" || fn.Name() == "Sum"
	return inPlace && source.Is[*types.Slice](fn.Signature().Results().At(0).Type())
}

// A search looks backward from an expression for where its value was made.
type search struct {
	*Explainer
	stack   *stack
	open    []types.Object // the variables being searched for
	frame   int            // the frame whose function is being searched, or -1
	fuel    int
	returns int // calls that were followed into their callee
}

func (e *Explainer) search(from *stack, grown source.Syntax) Origin {
	s := &search{Explainer: e, stack: from, frame: -1, fuel: 200}
	if from != nil {
		s.frame = from.user
	}
	return Origin{At: s.value(grown).At, Grown: grown}
}

func (s *search) value(x source.Syntax) Origin {
	if s.fuel--; s.fuel < 0 || !x.Exists() {
		return Origin{}
	}
	switch n := x.Node().(type) {
	case *ast.ParenExpr:
		return s.value(x.Find(n.X))
	case *ast.StarExpr:
		return s.value(x.Find(n.X))
	case *ast.TypeAssertExpr:
		if from := s.value(x.Find(n.X)); from.Pooled() {
			return from
		}
	case *ast.UnaryExpr:
		if _, isLiteral := n.X.(*ast.CompositeLit); n.Op == token.AND && !isLiteral {
			return s.value(x.Find(n.X))
		}
		return Origin{At: x}
	case *ast.SliceExpr:
		if n.Slice3 {
			return Origin{At: x} // it sets the capacity
		}
		return s.value(x.Find(n.X))
	case *ast.CompositeLit:
		return Origin{At: x}
	case *ast.CallExpr:
		return s.call(x, n)
	case *ast.SelectorExpr:
		return s.variable(x, x.Info().Uses[n.Sel])
	case *ast.Ident:
		if x.Info().Types[n].IsNil() {
			return Origin{At: x}
		}
		return s.variable(x, x.Info().Uses[n])
	}
	return Origin{}
}

func (s *search) call(x source.Syntax, call *ast.CallExpr) Origin {
	info := x.Info()
	fn := Callee(x)
	sameType := func(arg ast.Expr) bool {
		t := x.Type()
		if tuple, ok := t.(*types.Tuple); ok && tuple.Len() > 0 {
			t = tuple.At(0).Type()
		}
		return t != nil && info.Types[arg].IsValue() && types.Identical(info.TypeOf(arg).Underlying(), t.Underlying())
	}
	if fn != nil && fn.Name() == "Grow" {
		return Origin{At: x}
	}
	// append and its like, and conversions, hand their operand on.
	if i := slices.IndexFunc(call.Args, sameType); i >= 0 && (fn == nil || fn.Name() != "Clone") {
		return s.value(x.Find(call.Args[i]))
	}
	if decl := s.program.Declaration(fn); s.returns < 2 && decl != nil && s.ownsFunc(fn) && decl.Decl.Body != nil {
		if n := len(decl.Decl.Body.List); n > 0 {
			if last, ok := decl.Decl.Body.List[n-1].(*ast.ReturnStmt); ok && len(last.Results) == 1 {
				inner := *s
				inner.frame, inner.returns = -1, s.returns+1
				if o := inner.value(decl.Syntax().Find(last.Results[0])); o.At.Exists() {
					return o
				}
			}
		}
	}
	return Origin{At: x}
}

func (s *search) variable(use source.Syntax, obj types.Object) Origin {
	v, ok := obj.(*types.Var)
	if !ok || v.Pkg() != use.File.Pkg.Types {
		return Origin{}
	}
	v = v.Origin()
	if slices.Contains(s.open, types.Object(v)) {
		return Origin{circular: true}
	}
	s.open = append(s.open, v)
	defer func(n int) { s.open = s.open[:n] }(len(s.open) - 1)

	// The latest write before the use, in its own function, decides.
	all := s.writesIn(use.File.Pkg)[v]
	for _, w := range slices.Backward(all) {
		if use.Declaration().Holds(w.Node().Pos()) && w.Node().End() <= use.Node().Pos() {
			if o := s.value(w); !o.circular {
				return o
			}
		}
	}
	name := use.File.Pkg.SyntaxAt(v.Pos())
	switch {
	case !name.Exists():
		return Origin{}
	case v.Kind() == types.ParamVar || v.Kind() == types.RecvVar:
		return s.argument(name, v)
	case v.IsField() || v.Kind() == types.PackageVar:
		return s.onlyWrite(name, all)
	case name.Edge() == edge.ValueSpec_Names || v.Kind() == types.ResultVar:
		return Origin{At: name}
	}
	return Origin{}
}

// onlyWrite returns the one place that makes a field's or a global's value.
func (s *search) onlyWrite(name source.Syntax, all []source.Syntax) Origin {
	elsewhere := *s
	elsewhere.frame = -1
	found := Origin{At: name}
	for _, w := range all {
		o := elsewhere.value(w)
		switch {
		case o.circular, o.At == found.At, o.At.Exists() && o.At.Info().Types[o.At.Node().(ast.Expr)].IsNil():
		case w.File.IsTest() && !name.File.IsTest():
		case found.At == name && o.At.Exists():
			found = o
		default:
			return Origin{}
		}
	}
	return found
}

// argument goes on in the caller that the stack shows.
func (s *search) argument(name source.Syntax, v *types.Var) Origin {
	next := s.frame + 1
	if s.frame < 0 || next >= len(s.stack.frames) || next > s.stack.user+originReach || !s.stack.frames[next].Own {
		return Origin{}
	}
	found, sig := s.callsAt(s.stack, next), name.Function().Signature()
	if _, declared := name.Function().Node().(*ast.FuncDecl); len(found) != 1 || found[0].Kind != operation.Call || sig == nil ||
		!declared && !strings.Contains(s.stack.frames[s.frame].Function, ".func") {
		return Origin{}
	}
	call := found[0].Node().(*ast.CallExpr)
	outer := *s
	outer.frame, outer.open = next, nil
	index := slices.Index(slices.Collect(sig.Params().Variables()), v)
	sel, isMethod := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	switch {
	case v == sig.Recv() && isMethod:
		return outer.value(found[0].Find(sel.X))
	case index >= 0 && len(call.Args) == sig.Params().Len() && (!sig.Variadic() || index < len(call.Args)-1 || call.Ellipsis.IsValid()):
		return outer.value(found[0].Find(call.Args[index]))
	}
	return Origin{}
}

// writes holds, in source order, the values that each variable and field is
// given, and the calls that reserve room in it.
type writes map[*types.Var][]source.Syntax

func (e *Explainer) writesIn(pkg *source.Package) writes {
	if w := e.writes[pkg]; w != nil {
		return w
	}
	w := writes{}
	for _, file := range pkg.Files() {
		for c := range file.Cursor.Preorder((*ast.Ident)(nil)) {
			v, ok := pkg.Info.ObjectOf(c.Node().(*ast.Ident)).(*types.Var)
			if !ok {
				continue
			}
			if value := written(source.Syntax{File: file, Cursor: c}); value.Exists() {
				w[v.Origin()] = append(w[v.Origin()], value)
			}
		}
	}
	e.writes[pkg] = w
	return w
}

// written returns what is stored in the variable or field that name mentions.
func written(name source.Syntax) source.Syntax {
	if name.Edge() == edge.SelectorExpr_Sel {
		name = name.Up()
	}
	switch parent := name.Parent().Node().(type) {
	case *ast.AssignStmt:
		if name.Edge() == edge.AssignStmt_Lhs && len(parent.Rhs) == 1 && name.ParentEdgeIndex() == 0 {
			return name.Up().Find(parent.Rhs[0])
		} else if name.Edge() == edge.AssignStmt_Lhs {
			return name.InitialValue()
		}
	case *ast.ValueSpec:
		if name.Edge() == edge.ValueSpec_Names {
			return name.InitialValue()
		}
	case *ast.KeyValueExpr:
		if name.Edge() == edge.KeyValueExpr_Key && source.Is[*types.Struct](source.LiteralType(name.Info(), name.Up().Parent().Node().(*ast.CompositeLit))) {
			return name.Up().Find(parent.Value)
		}
	case *ast.SelectorExpr:
		if parent.Sel.Name == "Grow" && name.Up().Edge() == edge.CallExpr_Fun {
			return name.Up().Up()
		}
	}
	return source.Syntax{}
}
