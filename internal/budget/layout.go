package budget

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// A keyPath names a key of the file, however it is spelled.
type keyPath struct {
	entry int    // the index of a workload, or top
	key   string // empty for the workload's heading
	site  string // set within a table of sites
}

const top = -1

// A keyComments holds the comments that belong to one key.
type keyComments struct {
	above  []string // "" stands for a blank line
	beside string
	below  []string
}

// comments holds those of an entry's keys, or of the top of the file. The
// paths' entry is not used.
type comments map[keyPath]*keyComments

// A layout is where the keys and comments of a file are, which the decoder
// does not tell.
type layout struct {
	parser   unstable.Parser
	starts   []int // the offset of each line
	keys     []placed[keyPath]
	lines    map[keyPath]int // the first line of each key
	comments []placed[string]
	integers []unstable.Range
	entry    int
	// items counts the keys, values and comments, and entryKeys the parts of keys
	// since the last workload began.
	items, entryKeys int
}

// These bound a file, whose items take far more memory than bytes. The decoder
// compares each key of a table with all before it.
const (
	mostItems     = 1_000_000
	mostEntryKeys = 40_000
)

func (l *layout) tooLarge() bool { return l.items > mostItems || l.entryKeys > mostEntryKeys }

type placed[T any] struct {
	line int
	what T
}

// layoutOf reads a document up to its first error, which it leaves to the decoder.
func layoutOf(data []byte) (*layout, error) {
	l := &layout{entry: top, lines: map[keyPath]int{}, parser: unstable.Parser{KeepComments: true}}
	offset := 0
	for line := range bytes.Lines(data) {
		l.starts = append(l.starts, offset)
		offset += len(line)
	}
	l.parser.Reset(data)
	var table []string
	for l.parser.NextExpression() {
		for n := l.parser.Expression(); n != nil; n = n.Next() {
			if n.Kind != unstable.Table && n.Kind != unstable.ArrayTable {
				l.walk(n, table)
				continue
			}
			var line int
			if table, line = l.path(n, nil); len(table) == 1 {
				l.entry++
			}
			l.mark(table, line)
		}
		if l.tooLarge() {
			return nil, fmt.Errorf("it is over the limit of %d keys, values and comments, or of %d sites in one workload; restore it, or delete it and run `unheap check -update`",
				mostItems, mostEntryKeys/2)
		}
	}
	return l, nil
}

func (l *layout) walk(n *unstable.Node, path []string) {
	if l.items++; l.tooLarge() {
		return
	}
	switch n.Kind {
	case unstable.Comment:
		l.comments = append(l.comments, placed[string]{l.lineOf(n), strings.TrimRight(string(n.Data), " \t\r")})
	case unstable.Integer:
		l.integers = append(l.integers, n.Raw)
	case unstable.KeyValue:
		path, line := l.path(n, path)
		if n.Value().Kind != unstable.Array {
			l.mark(path, line)
		}
		l.walk(n.Value(), path)
		return
	case unstable.InlineTable:
		if len(path) == 1 {
			l.entry++
			l.mark(path, l.lineOf(n))
		}
	}
	for children := n.Children(); children.Next(); {
		l.walk(children.Node(), path)
	}
}

// decimal returns the document with its integers in base 10, since the decoder
// does not take 0x10 for a float.
func (l *layout) decimal() []byte {
	var data []byte
	done := uint32(0)
	for _, r := range l.integers {
		if n, err := strconv.ParseInt(string(l.parser.Raw(r)), 0, 64); err == nil {
			data, done = strconv.AppendInt(append(data, l.parser.Data()[done:r.Offset]...), n, 10), r.Offset+r.Length
		}
	}
	return append(data, l.parser.Data()[done:]...)
}

// path returns the whole name of a key or table, and its line.
func (l *layout) path(n *unstable.Node, outer []string) (path []string, line int) {
	path = slices.Clone(outer)
	for parts := n.Key(); parts.Next() && (len(path) == 0 || !l.tooLarge()); l.entryKeys++ {
		path, line = append(path, string(parts.Node().Data)), l.lineOf(parts.Node())
	}
	return path, line
}

func (l *layout) lineOf(n *unstable.Node) int {
	line, _ := slices.BinarySearch(l.starts, int(n.Raw.Offset)+1)
	return line
}

func (l *layout) mark(path []string, line int) {
	// The decoder takes keys in any case.
	at := keyPath{entry: top, key: strings.ToLower(path[0])}
	if at.key == "workload" {
		path = append(slices.Clone(path), "", "")
		at = keyPath{entry: l.entry, key: strings.ToLower(path[1]), site: path[2]}
		if at.key == "" && !l.tooLarge() {
			l.items, l.entryKeys = l.items+1, 0
		}
	}
	l.keys = append(l.keys, placed[keyPath]{line, at})
	l.lines[at] = cmp.Or(l.lines[at], line)
}

// line returns the line of a key, or 1 if the file does not have it.
func (l *layout) line(at keyPath) int { return cmp.Or(l.lines[at], 1) }

// attachComments gives each block of comments to the key that it touches: the
// one on its line, the next, or failing those the one before.
func (l *layout) attachComments(b *Budget) {
	for rest := l.comments; len(rest) > 0; {
		first := rest[0].line
		next, _ := slices.BinarySearchFunc(l.keys, first+1, func(k placed[keyPath], line int) int { return k.line - line })
		if next > 0 && l.keys[next-1].line == first {
			r := b.commentsAt(l.keys[next-1].what)
			r.beside = strings.TrimSpace(r.beside + " " + rest[0].what)
			rest = rest[1:]
			continue
		}
		var block []string
		for len(rest) > 0 && rest[0].line == first+len(block) && (next == len(l.keys) || rest[0].line < l.keys[next].line) {
			block, rest = append(block, rest[0].what), rest[1:]
		}
		touchesNext := next < len(l.keys) && l.keys[next].line == first+len(block)
		switch {
		case !touchesNext && next > 0 && l.keys[next-1].line == first-1:
			r := b.commentsAt(l.keys[next-1].what)
			r.below = append(r.below, block...)
		case next == len(l.keys):
			b.footer = append(append(b.footer, ""), block...)
		default:
			r := b.commentsAt(l.keys[next].what)
			if r.above = append(r.above, block...); !touchesNext {
				r.above = append(r.above, "")
			}
		}
	}
}

func (b *Budget) commentsAt(at keyPath) *keyComments {
	owner := &b.comments
	if at.entry >= 0 && at.entry < len(b.Entries) {
		owner = &b.Entries[at.entry].comments
	}
	if *owner == nil {
		*owner = comments{}
	}
	at.entry = 0
	if (*owner)[at] == nil {
		(*owner)[at] = new(keyComments)
	}
	return (*owner)[at]
}
