package memory

import (
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A controlFlow is the order in which to run a function's blocks.
type controlFlow struct {
	order []*ssa.BasicBlock                     // each block before its successors, loops aside
	loops map[*ssa.BasicBlock][]*ssa.BasicBlock // by header: the rest of the loop, in order
	spent [][]ssa.Value                         // by block: values that no other block needs
}

func (u *unit) flowOf(fn *ssa.Function) *controlFlow {
	if flow := u.flows[fn]; flow != nil {
		return flow
	}
	flow := &controlFlow{
		loops: map[*ssa.BasicBlock][]*ssa.BasicBlock{},
		spent: make([][]ssa.Value, len(fn.Blocks)),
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
			if v, ok := instr.(ssa.Value); ok && !slices.ContainsFunc(*v.Referrers(), elsewhere) {
				if _, isPhi := v.(*ssa.Phi); !isPhi {
					flow.spent[block.Index] = append(flow.spent[block.Index], v)
				}
			}
		}
	}
	u.flows[fn] = flow
	return flow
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
