package html

import (
	"go/scanner"
	"go/token"
	"go/types"
	"strings"
)

// A line is a line of Go, and how to colour it.
type line struct {
	Text string `json:"text"`
	// Spans holds three numbers for each coloured token: where it starts and
	// ends, in bytes, and its class.
	Spans []int `json:"spans,omitempty"`
}

// The classes of token, in the order of tokenClasses in listing.js.
const (
	uncoloured = iota
	keyword
	quoted
	number
	comment
	predeclared
	called
)

func highlightText(text string) []line {
	if text == "" {
		return nil
	}
	return highlight(strings.Split(text, "\n"))
}

// highlight colours a run of lines, which need not be valid Go.
func highlight(texts []string) []line {
	lines := make([]line, len(texts))
	for i, text := range texts {
		lines[i].Text = text
	}
	src := strings.Join(texts, "\n")
	file := token.NewFileSet().AddFile("", -1, len(src))
	var s scanner.Scanner
	s.Init(file, []byte(src), nil, scanner.ScanComments)
	row, rowStart := 0, 0
	for pos, tok, literal := s.Scan(); tok != token.EOF; pos, tok, literal = s.Scan() {
		start := file.Offset(pos)
		end := min(start+len(literal), len(src))
		class := classOf(tok, literal, src[end:])
		// A raw string or a comment may cover several lines.
		for class != uncoloured && start < end {
			rowEnd := rowStart + len(texts[row])
			if start < rowEnd {
				lines[row].Spans = append(lines[row].Spans, start-rowStart, min(end, rowEnd)-rowStart, class)
			}
			if end <= rowEnd || row == len(texts)-1 {
				break
			}
			row, rowStart, start = row+1, rowEnd+1, max(start, rowEnd+1)
		}
	}
	return lines
}

func classOf(tok token.Token, literal, rest string) int {
	switch {
	case tok.IsKeyword():
		return keyword
	case tok == token.STRING || tok == token.CHAR:
		return quoted
	case tok == token.COMMENT:
		return comment
	case tok == token.IDENT && types.Universe.Lookup(literal) != nil:
		return predeclared
	case tok == token.IDENT && strings.HasPrefix(rest, "("):
		return called
	case tok != token.IDENT && tok.IsLiteral():
		return number
	}
	return uncoloured
}
