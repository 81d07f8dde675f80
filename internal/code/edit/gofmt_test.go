package edit

import (
	"strings"
	"testing"
)

func TestFormatLike(t *testing.T) {
	const (
		tidy   = "package p\n\nvar a = 1\n\nfunc f() {\n\tg()\n}\n"
		untidy = "package p\n\nvar a   = 1\n\nfunc f() {\n\tg()\n}\n"
	)
	for name, original := range map[string]string{
		"formatted":         tidy,
		"unformatted":       untidy,
		"formatted, CRLF":   string(toCRLF([]byte(tidy))),
		"unformatted, CRLF": string(toCRLF([]byte(untidy))),
		"mixed line ends":   strings.Replace(string(toCRLF([]byte(tidy))), "\r\n", "\n", 1),
	} {
		eol := "\n"
		if strings.Contains(original, "\r") {
			eol = "\r\n"
		}
		got, err := FormatLike([]byte(original), []byte(strings.Replace(original, "g()", "if x {\nh( 1+2 )\n}", 1)))
		want := strings.Replace(original, "g()", "if x {"+eol+"\t\th(1 + 2)"+eol+"\t}", 1)
		if err != nil || string(got) != want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
		}
	}
}
