package advice

import (
	"fmt"

	"github.com/unheap/unheap/internal/result"
)

// reserving weighs advice to reserve room for a slice, buffer or map against its life. advise
// gets a remark on how much, which is empty unless the final sizes were measured: the
// largest allocation is no guide, since reserving it for all can multiply the bytes.
func reserving(d *diagnosis, advise func(d *diagnosis, howMuch string) remedy) remedy {
	if d.Life.Grows() {
		return suggest(result.Redesign, "What it holds piles up, so no reservation is a cure. Unless the program means that, "+
			"remove what is no longer needed, or set a limit.")
	}
	if d.Life == nil || d.Life.Sizes == nil {
		return advise(d, "")
	}
	switch sizes := d.Life.Sizes; {
	case sizes.Reserve == nil && sizes.ReserveMax.AllocsRatio >= 1:
		return suggest(result.ReuseBuffer, "It ends with %s, and gets that room at once, so reserving saves nothing. Reuse one, or have the caller pass it in.", sizes.Range())
	case sizes.Reserve == nil && d.Cause != result.Library && tripCount(d) != "":
		return advise(d, "")
	case sizes.Reserve == nil:
		return suggest(result.ReuseBuffer, "It ends with %s, and no one size to reserve saves allocations without costing bytes. "+
			"Reuse it, or reserve only where its size is known.", sizes.Range())
	case sizes.Min == sizes.Max:
		return advise(d, " (here it ends with "+sizes.Range()+")")
	default:
		return advise(d, fmt.Sprintf(" (here it ends with %s; for one fixed size take %d, which costs no more bytes)", sizes.Range(), sizes.Reserve.Size))
	}
}
