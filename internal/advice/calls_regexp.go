package advice

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain"
)

func adviseFind(d *diagnosis, call source.Syntax) advice {
	name := explain.Callee(call).Name()
	if !source.Is[*types.Slice](call.Type()) {
		return advice{}
	} else if allUses(d, call, isCompared) {
		return cheaperCall.on("", "Only whether it matches is used, so call Match or MatchString.")
	}
	// With few groups the indexes lie on the stack, and the Index form would only swap one slice for another.
	hasIndexes := slices.ContainsFunc(d.Siblings, func(other *diagnosis) bool { return other.Place == d.Place && other.Type == "[]int" })
	isRead := allUses(d, call, func(use source.Syntax) bool {
		return isCompared(use) || use.Edge() == edge.RangeStmt_X || use.Edge() == edge.IndexExpr_X && !isAssigned(use) || builtin(receivingCall(use)) == "len"
	})
	var byIndex advice
	if hasIndexes && isRead && strings.HasSuffix(name, "Submatch") && !strings.HasPrefix(name, "FindAll") {
		byIndex = cheaperCall.on(within(call, call.Brief()), "Call "+name+"Index, and slice the input. That leaves 1 of 2 allocations, the indexes, which only a scan by hand would save.").
			warn("A group that takes no part in the match has the index -1.")
	}
	if pattern := shortPattern(call); pattern != "" && isRead {
		noteSmaller(d, byIndex)
		return scanByHand.on(within(call, call.Brief()), pattern, "keeps the parts that it slices from the text in variables")
	}
	return byIndex
}

func adviseReplace(_ *diagnosis, call source.Syntax) advice {
	subject, caveat := within(call, call.Brief()), ""
	if !source.IsString(call.Type()) {
		caveat = sharesInput
	}
	if pattern := shortPattern(call); pattern != "" {
		return scanByHand.on(subject, pattern, "returns the text itself if nothing changes. Where something does, one allocation stays, for the result").warn(caveat)
	}
	return skipUnchanged.on(subject, called(call), "the regexp's Match or MatchString finds something").
		warn(caveat).warn("This saves only on text without a match. For other text unheap knows no cheaper form.")
}

// shortPattern returns, in quotes, the constant that a call's regexp is compiled from, if a few lines of Go can do its work.
func shortPattern(call source.Syntax) string {
	const longest = 48
	if re := receiver(call); re.Exists() {
		if made := initialValue(re); fullName(made) == "regexp.MustCompile" && hasConstantArgs(made) && !isReplaced(re) {
			if pattern := constantText(argument(made, 0)); len(pattern) <= longest {
				return fmt.Sprintf("%#q", pattern)
			}
		}
	}
	return ""
}

// isReplaced reports whether a variable gets another value than its first.
func isReplaced(name source.Syntax) bool {
	for _, value := range explain.Assignments(name) {
		if value != initialValue(name) {
			return true
		}
	}
	return false
}
