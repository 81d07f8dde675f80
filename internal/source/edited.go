package source

import (
	"maps"

	"github.com/unheap/unheap/internal/gotool"
)

// Edited returns the program with some files replaced, and compiles nothing.
// Other packages still see the export data of the old text, so the edits must
// leave exported declarations as they are.
func (p *Program) Edited(files gotool.Overlay) *Program {
	edited := *p
	edited.overlay = p.overlay.With(files)
	edited.packages = maps.Clone(p.packages)
	edited.loader = newLoader(&edited)
	edited.loader.imports = p.loader.imports
	for path := range files {
		if l := p.Locate(slashed(path)); l != nil {
			delete(edited.packages, p.canonical(l.Owner).ID)
		}
	}
	return &edited
}
