package advice

import (
	"cmp"
	"embed"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/unheap/unheap/internal/result"
)

// A Remedy is one kind of change. Its tests are in testdata/remedies, under its name.
type Remedy struct {
	Name result.Remedy
	Kind result.FixKind
	// Title says what to do, at any site.
	Title string
	// caveat comes first, and says what else the change alters, or what it needs.
	// In it and in text, $1, $2... stand for what the site fills in.
	caveat, text string
}

// Remedies holds every remedy, in the order of their declarations.
var Remedies []*Remedy

func remedy(name result.Remedy, kind result.FixKind, title, caveat, text string) *Remedy {
	r := &Remedy{name, kind, title, caveat, text}
	Remedies = append(Remedies, r)
	return r
}

//go:embed testdata/remedies
var tests embed.FS

// Pair returns the code of the remedy's first test, before and after the change. r may be nil.
func (r *Remedy) Pair() (before, after string) {
	if r == nil {
		return "", ""
	}
	data, _ := tests.ReadFile("testdata/remedies/" + string(r.Name) + ".txtar")
	files := txtar.Parse(data).Files
	if len(files) < 3 || files[1].Name != "before" || !strings.HasPrefix(files[2].Name, "after") {
		return "", ""
	}
	return strings.TrimSpace(string(files[1].Data)), strings.TrimSpace(string(files[2].Data))
}

// Page returns the pair as Markdown paragraphs, with code indented by a tab.
func (r *Remedy) Page() string {
	before, after := r.Pair()
	if before == "" {
		return ""
	}
	return "Before:\n\n" + indented(before) + "\n\nAfter:\n\n" + indented(after)
}

func indented(code string) string {
	return strings.ReplaceAll("\t"+strings.ReplaceAll(code, "\n", "\n\t"), "\t\n", "\n")
}

// An advice is a remedy as it applies to one site. The zero advice is none.
type advice struct {
	remedy                *Remedy
	subject, caveat, text string
}

// on applies the remedy to a subject, which is empty if the change is to one site alone.
func (r *Remedy) on(subject string, args ...string) advice {
	fill := func(n string) string {
		i, _ := strconv.Atoi(n)
		return args[i-1]
	}
	return advice{r, subject, os.Expand(r.caveat, fill), strings.TrimSpace(os.Expand(r.text, fill))}
}

// warn adds a caveat that only some sites need, if the advice asks for a change.
func (a advice) warn(caveat string) advice {
	if a.changes() {
		a.caveat = sentences(caveat, a.caveat)
	}
	return a
}

func (a advice) changes() bool { return a.remedy != nil && a.remedy != nothing }

func (a advice) exists() bool { return a != advice{} }

// cannot says why no change at the site saves the allocation.
// It is for what the evidence shows; where only a remedy is lacking, use noneKnown.
func cannot(format string, args ...any) advice {
	return nothing.on("", "Nothing can be done here", fmt.Sprintf(format, args...))
}

// noneKnown says what is allocated and why, at a site that no remedy fits.
func noneKnown(format string, args ...any) advice {
	return nothing.on("", "unheap knows no cheaper form", fmt.Sprintf(format, args...))
}

// undecided is for a site whose remedy hangs on what is not known. It says how to find out.
func undecided(format string, args ...any) advice { return advice{text: fmt.Sprintf(format, args...)} }

// firstOf returns the first advice that exists. It asks no further, since facts can be costly.
func firstOf(d *diagnosis, advisers ...func(*diagnosis) advice) (a advice) {
	for _, advise := range advisers {
		if !a.exists() {
			a = advise(d)
		}
	}
	return a
}

func (a advice) addTo(x *result.Explanation) {
	r := cmp.Or(a.remedy, &Remedy{})
	if a.caveat != "" {
		a.caveat = "Caution: " + a.caveat
	}
	x.Remedy, x.Fix, x.Subject, x.Advice = r.Name, r.Kind, a.subject, sentences(a.caveat, a.text)
	// The text of a cheaper call names it, and the first example is of one call among many.
	if before, after := r.Pair(); before != "" && r != cheaperCall {
		x.Example = "// Before\n" + before + "\n\n// After\n" + after
	}
}
