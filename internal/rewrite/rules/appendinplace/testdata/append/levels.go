package cases

import "strings"

// Each level of the recursion passes its one piece along.
func flattened(text string, depth int) string {
	if depth == 0 {
		return text
	}
	var p paragraph
	p.extend([]string{joinedPieces([]string{addedPieces([]string{flattened(text, depth-1)})})})
	return p.body
}

func addedPieces(pieces []string) string {
	s := ""
	for _, piece := range pieces {
		s += piece // refuse `piece` reason `each level`
	}
	return s
}

func joinedPieces(pieces []string) string {
	var list []string
	for _, piece := range pieces {
		list = append(list, piece+pieces[0]) // refuse `piece+pieces[0]` reason `each level`
	}
	return strings.Join(list, "")
}

type paragraph struct{ body string }

func (p *paragraph) extend(pieces []string) {
	p.body = ""
	for _, piece := range pieces {
		p.body += piece // refuse `piece` reason `each level`
	}
}
