package memory

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/unheap/unheap/internal/code/syntax"
)

// A controlFlow is the order in which to run a function's blocks.
type controlFlow struct {
	order     []*ssa.BasicBlock                     // each block before its successors, loops aside
	loops     map[*ssa.BasicBlock][]*ssa.BasicBlock // by header: the rest of the loop, in order
	rewritten map[*ssa.BasicBlock][]ssa.Value       // by header: the lists whose every element the loop replaces
	spent     [][]ssa.Value                         // by block: values that no other block needs
}

func (an *analyzer) flowOf(fn *ssa.Function) *controlFlow {
	if flow := an.flows[fn]; flow != nil {
		return flow
	}
	flow := &controlFlow{
		loops:     map[*ssa.BasicBlock][]*ssa.BasicBlock{},
		rewritten: map[*ssa.BasicBlock][]ssa.Value{},
		spent:     make([][]ssa.Value, len(fn.Blocks)),
	}
	seen := make([]bool, len(fn.Blocks))
	var visit func(*ssa.BasicBlock)
	visit = func(block *ssa.BasicBlock) {
		seen[block.Index] = true
		for _, next := range slices.Backward(block.Succs) {
			if !seen[next.Index] {
				visit(next)
			}
		}
		flow.order = append(flow.order, block)
	}
	visit(fn.Blocks[0])
	slices.Reverse(flow.order)

	for _, block := range flow.order {
		if body := loopBody(block); body != nil {
			flow.loops[block] = slices.DeleteFunc(slices.Clone(flow.order), func(b *ssa.BasicBlock) bool {
				return b == block || !body[b]
			})
		}
		elsewhere := func(user ssa.Instruction) bool { return user.Block() != block }
		for _, instr := range block.Instrs {
			if element := replacedElement(instr); element != nil {
				header := element.Index.(ssa.Instruction).Block()
				flow.rewritten[header] = append(flow.rewritten[header], element.X)
			}
			if v, ok := instr.(ssa.Value); ok && !syntax.Is[*ssa.Phi](v) && !slices.ContainsFunc(*v.Referrers(), elsewhere) {
				flow.spent[block.Index] = append(flow.spent[block.Index], v)
			}
		}
	}
	an.flows[fn] = flow
	return flow
}

// replacedElement returns the x[i] of x[i] = f(x[i]) or x[i].field = f(x[i].field),
// in a loop that counts from zero, or nil.
func replacedElement(instr ssa.Instruction) *ssa.IndexAddr {
	store, ok := instr.(*ssa.Store)
	if !ok {
		return nil
	}
	addr := store.Addr
	if field, ok := addr.(*ssa.FieldAddr); ok {
		addr = field.X
	}
	element, ok := addr.(*ssa.IndexAddr)
	if !ok || !countsFromZero(element.Index) {
		return nil
	}
	for _, user := range *element.Index.Referrers() {
		if other, ok := user.(*ssa.IndexAddr); ok && other != element && other.X == element.X {
			return element
		}
	}
	return nil
}

// loopBody returns the blocks of the loop that header starts, or nil.
func loopBody(header *ssa.BasicBlock) map[*ssa.BasicBlock]bool {
	var body map[*ssa.BasicBlock]bool
	var add func(*ssa.BasicBlock)
	add = func(block *ssa.BasicBlock) {
		if !body[block] {
			body[block] = true
			for _, pred := range block.Preds {
				add(pred)
			}
		}
	}
	for _, pred := range header.Preds {
		if header.Dominates(pred) {
			if body == nil {
				body = map[*ssa.BasicBlock]bool{header: true}
			}
			add(pred)
		}
	}
	return body
}
