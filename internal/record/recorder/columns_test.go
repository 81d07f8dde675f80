package recorder

import (
	"go/parser"
	"go/scanner"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

type scanned struct {
	tok          token.Token
	literal      string
	line, column int
}

func scan(src []byte) []scanned {
	file := token.NewFileSet().AddFile("p.go", -1, len(src))
	var s scanner.Scanner
	s.Init(file, src, nil, 0)
	var tokens []scanned
	for pos, tok, literal := s.Scan(); tok != token.EOF; pos, tok, literal = s.Scan() {
		t := scanned{tok: tok, literal: literal}
		if at := file.Position(pos); literal != "\n" {
			t.line, t.column = DecodePosition(at.Line, at.Column)
		}
		tokens = append(tokens, t)
	}
	return tokens
}

// Encoding changes no token, and each one's position decodes to its true one.
func FuzzEncodeColumns(f *testing.F) {
	f.Add([]byte("package p\r\nvar a, b = 1/2, `x\r\ny` + c\nfunc f() { L: for { a /= -b; continue L } }; func g[T any](x ...T) {}"))
	own, _ := filepath.Glob("*.go")
	for _, file := range own {
		src, err := os.ReadFile(file)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(src)
	}
	f.Fuzz(func(t *testing.T, src []byte) {
		encoded := EncodeColumns(src)
		if encoded == nil {
			return
		}
		if _, err := parser.ParseFile(token.NewFileSet(), "p.go", encoded, 0); err != nil {
			t.Fatal(err)
		}
		same := func(want, got scanned) bool {
			return want == got || want.column >= 1<<columnBits-1 && want.tok == got.tok && want.line == got.line
		}
		if want, got := scan(src), scan(encoded); !slices.EqualFunc(want, got, same) {
			t.Errorf("the tokens differ in:\n%s", encoded)
		}
	})
}
