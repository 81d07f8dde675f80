package same

import (
	"fmt"
	"go/ast"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/verify/same/agent"
	"github.com/unheap/unheap/internal/verify/same/change"
)

// blame returns the changed statement that is most likely at fault: one in the
// stack of a panic or a race, or else one that the finding ran. Among those it
// goes by how few trials ran it and agreed, and by what its kind of fault takes.
func (h *host) blame(f *finding) int {
	for _, line := range f.answer.Stack {
		for i, s := range slices.Backward(h.Statements) {
			if at := placeOf(s); strings.HasSuffix(line, fmt.Sprint("/", filepath.Base(at.File), ":", at.Line)) && slices.Contains(f.target.Reaches, i) {
				return i
			}
		}
	}
	var suspects []int
	for _, s := range f.answer.Reached {
		suspects = append(suspects, int(s))
	}
	if suspects == nil {
		suspects = f.target.Reaches
	}
	most := 1
	for _, s := range suspects {
		most = max(most, h.passes[s])
	}
	score := func(s int) float64 {
		return h.signs(h.Statements[s], f.kind) + 3*(1-float64(h.passes[s])/float64(most))*sensitivity(f)
	}
	return slices.MaxFunc(suspects, func(a, b int) int { return int(1000 * (score(a) - score(b))) })
}

// sensitivity is how much it says that a statement seldom ran: a call that shares
// memory agrees with the old one until something writes to that.
func sensitivity(f *finding) float64 {
	if f.sharing {
		return 0.2
	}
	return 1
}

// signs scores the syntax in a statement that a kind of fault tends to come with.
func (h *host) signs(s *change.Statement, kind agent.Kind) (score float64) {
	passesOn := 0.0 // a call of another changed function is less suspect than that function
	info := s.Unit.File.Pkg.Info
	found := func(weight float64, kinds ...agent.Kind) {
		if kinds == nil || slices.Contains(kinds, kind) {
			score = max(score, weight)
		}
	}
	change.Inspect(s.Node, func(n ast.Node) {
		switch n := n.(type) {
		case *ast.SliceExpr:
			found(1.5, agent.Overwritten, agent.SharesInput, agent.Append, agent.Argument, agent.Called)
		case *ast.ReturnStmt:
			found(1, agent.Error, agent.SharesInput, agent.SharesResult, agent.Overwritten)
		case *ast.CallExpr:
			if found(0.5); source.Builtin(info, n) == "make" {
				found(2, agent.NilOrEmpty, moreMemory)
			}
		case *ast.Ident:
			if callee := h.New.Unit(info.Uses[n]); callee != nil && callee.Func != nil && len(callee.Changed) > 0 && callee != s.Unit {
				passesOn = 0.4
			} else if v, ok := info.Uses[n].(*types.Var); ok && v.Kind() == types.PackageVar {
				found(1.8, agent.Overwritten, agent.SharesResult, leftOver, dataRace)
			} else if pkg, ok := info.Uses[n].(*types.PkgName); ok && pkg.Imported() == types.Unsafe {
				found(2, agent.Overwritten, agent.SharesInput, agent.Argument)
			}
		}
	})
	return score - passesOn
}

func placeOf(s *change.Statement) result.Place { return startOf(s.Unit, s.Node) }

func startOf(u *change.Unit, n ast.Node) result.Place {
	at := u.File.Place(n)
	at.EndLine, at.EndColumn = 0, 0
	return at
}
