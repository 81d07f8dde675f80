package escape

import (
	"bufio"
	"bytes"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// A Printed is a position as the compiler prints it. Under a line directive it
// is what that claims, and Actual is the position in the compiled file.
type Printed struct {
	Pos
	Actual Pos
}

// A Resolver turns a printed position into a true one. It reports false for a
// file that it does not know.
type Resolver func(Printed) (Pos, bool)

// Parse adds the facts in the compiler's output. It skips lines that it does
// not understand, since each release words a few of them differently.
func (t Table) Parse(output io.Reader, resolve Resolver) {
	// Most lines are the steps of a flow, and only its last is parsed.
	var flow *Fact
	var lastStep []byte
	endFlow := func() {
		if flow != nil {
			flow.Last = parseStep(string(lastStep), resolve)
		}
		flow, lastStep = nil, lastStep[:0]
	}
	defer endFlow()

	lines := bufio.NewScanner(output)
	lines.Buffer(make([]byte, 64<<10), math.MaxInt)
	for lines.Scan() {
		if _, rest, _ := bytes.Cut(lines.Bytes(), []byte(": ")); bytes.HasPrefix(rest, []byte(" ")) {
			if step, ok := bytes.CutPrefix(bytes.TrimSpace(rest), []byte("from ")); ok {
				lastStep = append(lastStep[:0], step...)
			}
			continue
		}
		printed, message, ok := cutPos(lines.Text())
		if !ok {
			continue
		}
		endFlow()
		fact := parseFact(message)
		if fact == nil {
			continue
		}
		pos, ok := resolve(printed)
		if !ok {
			continue
		}
		// Do not keep the whole line alive.
		fact.Subject, fact.Target, fact.Function = strings.Clone(fact.Subject), strings.Clone(fact.Target), strings.Clone(fact.Function)
		fact.Column = pos.Column
		key := fileLine{pos.File, pos.Line}
		t[key] = append(t[key], fact)
		if fact.Kind == Flows {
			flow = fact
		}
	}
}

// cutPos splits "file:line:column[file:line:column]: message". The part in
// brackets and the first column may be missing.
func cutPos(text string) (printed Printed, message string, ok bool) {
	if printed.Pos, text = cutFilePos(text); printed.Line == 0 {
		return printed, "", false
	}
	if rest, ok := strings.CutPrefix(text, "["); ok {
		printed.Actual, text = cutFilePos(rest)
		text = strings.TrimPrefix(text, "]")
	}
	return printed, strings.TrimPrefix(text, ": "), true
}

// cutFilePos ends the file's name at the first colon that a line number follows.
func cutFilePos(text string) (pos Pos, rest string) {
	for end, c := range []byte(text) {
		if c != ':' {
			continue
		}
		if pos.Line, rest = cutNumber(text[end:]); pos.Line > 0 && (rest == "" || strings.IndexByte(":[]", rest[0]) >= 0) {
			pos.File = text[:end]
			pos.Column, rest = cutNumber(rest)
			return pos, rest
		}
	}
	return Pos{}, text
}

// cutNumber takes ":123" off the front of text.
func cutNumber(text string) (int, string) {
	digits, ok := strings.CutPrefix(text, ":")
	rest := strings.TrimLeft(digits, "0123456789")
	n, err := strconv.Atoi(digits[:len(digits)-len(rest)])
	if !ok || err != nil {
		return 0, text
	}
	return n, rest
}

var whys = map[string]Why{"return": Returned, "send": Sent, "too large for stack": tooLarge, "assign": Assigned}

// parseStep reads "EXPR (WHY) at POSITION", or returns nil.
func parseStep(text string, resolve Resolver) *Step {
	at := strings.LastIndex(text, ") at ")
	open := strings.LastIndex(text[:max(at, 0)], " (")
	if open < 0 {
		return nil
	}
	why, _, _ := strings.Cut(text[open+2:at], "-") // there is also assign-pair and the like
	step := &Step{Expr: strings.Clone(text[:open]), Why: whys[why]}
	if printed, _, ok := cutPos(text[at+len(") at "):]); ok {
		step.Pos, _ = resolve(printed)
	}
	return step
}

var (
	reaches   = regexp.MustCompile(`^parameter (\S+) leaks to (.*) for (.*) with derefs=(\d+):$`)
	toResult  = regexp.MustCompile(`^(\S+) to result (\S+) level=(\d+)$`)
	overLimit = regexp.MustCompile(`cost (\d+) exceeds budget (\d+)`)
)

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // 0 stands for "not given"
	return n
}

// The order matters, since a subject can hold any text in a string literal.
func parseFact(message string) *Fact {
	if f := parseInlining(message); f != nil {
		return f
	}
	if subject, ok := strings.CutSuffix(message, " escapes to heap"); ok {
		return &Fact{Kind: Escapes, Subject: subject}
	}
	if subject, ok := strings.CutSuffix(message, " does not escape"); ok {
		return &Fact{Kind: Stays, Subject: subject}
	}
	if strings.HasPrefix(message, "zero-copy ") {
		return &Fact{Kind: ZeroCopy}
	}
	if subject, ok := strings.CutPrefix(message, "moved to heap: "); ok {
		return &Fact{Kind: Moved, Subject: subject}
	}
	if subject, ok := strings.CutPrefix(message, "leaking param content: "); ok {
		return &Fact{Kind: Leaks, Subject: subject, Derefs: 1}
	}
	if subject, ok := strings.CutPrefix(message, "leaking param: "); ok {
		if m := toResult.FindStringSubmatch(subject); m != nil {
			return &Fact{Kind: Leaks, Subject: m[1], Target: m[2], Derefs: number(m[3])}
		}
		return &Fact{Kind: Leaks, Subject: subject}
	}
	if strings.HasPrefix(message, "parameter ") {
		if m := reaches.FindStringSubmatch(message); m != nil {
			return &Fact{Kind: Reaches, Subject: m[1], Target: m[2], Function: m[3], Derefs: number(m[4])}
		}
	}
	if i := strings.LastIndex(message, " escapes to heap in "); i >= 0 && strings.HasSuffix(message, ":") {
		return &Fact{Kind: Flows, Subject: message[:i], Function: message[i+len(" escapes to heap in ") : len(message)-1]}
	}
	for marker, kind := range map[string]Kind{" capturing by ref: ": ByReference, " capturing by value: ": ByValue} {
		if _, rest, ok := strings.Cut(message, marker); ok {
			subject, _, _ := strings.Cut(rest, " ")
			return &Fact{Kind: kind, Subject: subject}
		}
	}
	return nil
}

func parseInlining(message string) *Fact {
	if subject, ok := strings.CutPrefix(message, "inlining call to "); ok {
		return &Fact{Kind: Inlined, Subject: subject}
	}
	if rest, ok := strings.CutPrefix(message, "can inline "); ok {
		subject, rest, _ := strings.Cut(rest, " with cost ")
		cost, _, _ := strings.Cut(rest, " ")
		return &Fact{Kind: CanInline, Subject: subject, Cost: number(cost)}
	}
	if rest, ok := strings.CutPrefix(message, "cannot inline "); ok {
		subject, reason, _ := strings.Cut(rest, ": ")
		f := &Fact{Kind: CannotInline, Subject: subject, Target: reason}
		if m := overLimit.FindStringSubmatch(reason); m != nil {
			f.Obstacle, f.Cost, f.Budget = OverBudget, number(m[1]), number(m[2])
		}
		for prefix, obstacle := range map[string]Obstacle{"unhandled op ": HasStatement, "marked ": Marked, "call to ": HasCall} {
			if target, ok := strings.CutPrefix(reason, prefix); ok {
				f.Obstacle, f.Target = obstacle, target
			}
		}
		return f
	}
	if rest, ok := strings.CutPrefix(message, "devirtualizing "); ok {
		if i := strings.LastIndex(rest, " to "); i >= 0 {
			return &Fact{Kind: Devirtualized, Subject: rest[:i], Target: rest[i+len(" to "):]}
		}
	}
	return nil
}
