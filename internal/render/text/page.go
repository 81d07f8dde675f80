package text

import (
	"io"
	"strings"
)

// A List is terms with their meanings, under a heading.
type List struct {
	Heading string
	Items   []Item
}

// An Item is one term of a list.
type Item struct{ Term, Text string }

// Page writes help: a title, then paragraphs and tab-indented code, then lists.
func Page(w io.Writer, term Terminal, title, body string, lists ...List) error {
	p := newPrinter(w, term, nil)
	p.prose("", plain, "", bold, title)
	for paragraph := range strings.SplitSeq(body, "\n\n") {
		p.space()
		switch {
		case strings.HasPrefix(paragraph, "\t"):
			p.block("", cyan, paragraph)
		case strings.HasPrefix(paragraph, "- "):
			for item := range strings.SplitSeq(paragraph[len("- "):], "\n- ") {
				p.hanging("  - ", "    ", item)
			}
		default:
			p.prose("", plain, "", plain, paragraph)
		}
	}
	for _, list := range lists {
		p.list(list)
	}
	return p.flush()
}

func (p *printer) list(list List) {
	if len(list.Items) == 0 {
		return
	}
	p.space()
	p.line(p.paint(bold, list.Heading))
	widest := 0
	for _, item := range list.Items {
		if n := columns(item.Term); n <= p.Width*2/5 {
			widest = max(widest, n)
		}
	}
	indent := strings.Repeat(" ", widest+4)
	for _, item := range list.Items {
		first := "  " + p.paint(cyan, item.Term) + pad(item.Term, widest+2)
		if columns(item.Term) > widest {
			p.line(first)
			first = indent
		}
		p.hanging(first, indent, item.Text)
	}
}
