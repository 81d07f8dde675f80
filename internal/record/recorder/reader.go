package recorder

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/unheap/unheap/internal/record/sample"
	"github.com/unheap/unheap/internal/result"
)

// ErrSilent means that a binary ended without a word from the recorder.
var ErrSilent = errors.New("the recorder never reported")

// The statuses that only a report has.
const (
	Running result.Status = ""
	// Group is a benchmark that only runs sub-benchmarks.
	Group result.Status = "group"
)

// A Recording is one workload in a report.
type Recording struct {
	Kind   result.Kind
	Name   string
	Procs  int
	Status result.Status
	// Output is what a workload that failed or was skipped logged.
	Output string
	// Disturbed is set if a goroutine that an earlier workload left has allocated.
	Disturbed bool

	tally
	opTime time.Duration
	lives  *sample.Lives
	calls  *sample.Calls
}

// A Reader reads the report of one process. Each record is a letter and then
// numbers (as varints) and texts (a length, then bytes):
//
//	H version                 the recorder is there
//	B kind name procs         a workload begins, inside any that is open
//	C n {count hash} 0        the counts after n ops; S records before it only describe
//	F pc {flags func file line} 0
//	S hash type typeSize count bytes tinyCount tinyBytes min max byClock depth {pc}
//	W n mallocs bytes GCs Gs  the S records before it were one window
//	P nanoseconds             how long an op of the benchmark took
//	T folder                  package testing made a temporary folder
//	D                         the innermost workload was disturbed
//	E status output           the innermost workload ends
//	X                         the process ends
//
// lives_reader.go has those of the pass that follows lives, and ops.go those of -op.
type Reader struct {
	// TempDirs holds the folders that the process removes, unless it dies first.
	TempDirs []string

	in     *bufio.Reader
	err    error
	frames map[uint64][]*sample.Frame
	open   []*Recording
	heard  bool
	ways   map[uint64]*sample.Way
	// stack and key are reused for each stack that is read.
	stack []*sample.Frame
	key   []byte
	seed  maphash.Seed
}

// NewReader returns a reader of the report that r delivers.
func NewReader(r io.Reader) *Reader {
	return &Reader{in: bufio.NewReaderSize(r, 64<<10), frames: map[uint64][]*sample.Frame{}, ways: map[uint64]*sample.Way{}, seed: maphash.MakeSeed()}
}

// Open returns the workloads that have begun and not ended, innermost last.
func (r *Reader) Open() []*Recording { return r.open }

// Next reads until a workload begins or ends, and returns it. One that has
// only begun is Running. At the end of a report the error is io.EOF, or
// ErrSilent if it was empty.
func (r *Reader) Next() (*Recording, error) {
	for r.err == nil {
		letter, err := r.in.ReadByte()
		switch {
		case err != nil && !r.heard:
			r.err = ErrSilent
		case err != nil || letter == 'X':
			r.err = io.EOF
		default:
			if rec := r.record(letter); rec != nil && r.err == nil {
				return rec, nil
			}
		}
	}
	return nil, r.err
}

func (r *Reader) record(letter byte) *Recording {
	switch {
	case letter == 'H':
		r.text()
		r.heard = true
		return nil
	case letter == 'F':
		r.readFrames()
		return nil
	case letter == 'T':
		if dir := r.text(); r.err == nil {
			r.TempDirs = append(r.TempDirs, dir)
		}
		return nil
	case letter == 'B':
		rec := &Recording{Kind: result.Kind(r.text()), Name: r.text(), Procs: r.int()}
		rec.identities, rec.byIdentity = map[uint64]uint64{}, map[uint64]*entry{}
		r.open = append(r.open, rec)
		return &Recording{Kind: rec.Kind, Name: rec.Name, Procs: rec.Procs}
	case len(r.open) == 0:
		r.fail(fmt.Errorf("record %q is outside any workload", letter))
		return nil
	}
	rec := r.open[len(r.open)-1]
	switch letter {
	case 'C':
		point := checkpoint{n: r.int(), counts: map[uint64]int64{}}
		rec.pending = nil
		for count := r.count(); count > 0; count = r.count() {
			point.counts[r.number()] += count
		}
		rec.checkpoints = append(rec.checkpoints, point)
	case 'R', 'Y', 'A', 'O', 'L':
		r.readLives(letter, rec)
	case 'K':
		r.readCalls(rec)
	case 'P':
		rec.opTime = time.Duration(r.count())
	case 'D':
		rec.Disturbed = true
	case 'S':
		r.readStack(rec)
	case 'W':
		rec.closeWindow(r.int(), sample.Totals{Allocs: r.count(), Bytes: r.count()}, r.count(), r.count())
	case 'E':
		if status, output := result.Status(r.text()), r.text(); r.err == nil && status != Running {
			rec.Status, rec.Output = status, output
			r.open = r.open[:len(r.open)-1]
			return rec
		}
	default:
		r.fail(fmt.Errorf("unknown record %q", letter))
	}
	return nil
}

func (r *Reader) readFrames() {
	pc := r.number()
	var frames []*sample.Frame
	for flags := r.number(); flags != 0; flags = r.number() {
		f := &sample.Frame{Function: r.text(), File: r.text(), Wrapper: flags&2 != 0, Inlined: true}
		f.Line, f.Column = DecodePosition(r.int(), 0)
		frames = append(frames, f)
	}
	if len(frames) > 0 {
		frames[len(frames)-1].Inlined = false
	}
	if r.frames[pc] == nil {
		r.frames[pc] = frames
	}
}

// benchmarkRoot calls a benchmark's function. What called it in turn differs
// from run to run, and is left out.
const benchmarkRoot = "testing.(*B).runN"

func (r *Reader) readStack(rec *Recording) {
	e := new(entry)
	hash := r.number()
	e.Type, e.TypeSize = r.text(), r.count()
	e.Count, e.Bytes, e.tinyCount, e.tinyBytes = r.count(), r.count(), r.count(), r.count()
	e.MinSize, e.MaxSize, e.ByClock = r.count(), r.count(), r.count()
	r.stack, r.key = r.stack[:0], append(r.key[:0], e.Type...)
	outside := false
	for depth := r.int(); depth > 0 && r.err == nil; depth-- {
		pc := r.number()
		if frames := r.frames[pc]; !outside && len(frames) > 0 {
			r.stack, r.key = append(r.stack, frames...), binary.LittleEndian.AppendUint64(r.key, pc)
			outside = frames[len(frames)-1].Function == benchmarkRoot
		}
	}
	// An op that sleeps is still an op.
	if slices.ContainsFunc(r.stack, func(f *sample.Frame) bool { return strings.HasPrefix(f.Function, "testing.") }) {
		e.ByClock = 0
	}
	e.Frames, e.identity = slices.Clone(r.stack), maphash.Bytes(r.seed, r.key)
	rec.identities[hash] = e.identity
	// The first frames are the recorder's own.
	for len(e.Frames) > 0 && (strings.HasPrefix(e.Frames[0].Function, "runtime.unheap") || e.Frames[0].Function == "runtime.preMallocgcDebug") {
		e.Frames = e.Frames[1:]
	}
	if n := len(e.Frames); n > 0 {
		switch e.Frames[n-1].Function {
		case "runtime.goexit":
			e.Frames = e.Frames[:n-1]
		case benchmarkRoot, "runtime.mstart", "runtime.mcall", "runtime.morestack", "runtime.rt0_go":
		default:
			e.Cut = true
		}
	}
	if r.err == nil && e.Count > 0 {
		rec.pending = append(rec.pending, e)
	}
}

func (r *Reader) fail(err error) {
	if r.err == nil {
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		r.err = fmt.Errorf("the recorder's report is damaged: %w", err)
	}
}

// number returns 0 after an error, which ends every list.
func (r *Reader) number() uint64 {
	if r.err != nil {
		return 0
	}
	n, err := binary.ReadUvarint(r.in)
	if err != nil {
		r.fail(err)
		return 0
	}
	return n
}

func (r *Reader) upTo(limit uint64) uint64 {
	n := r.number()
	if n > limit {
		r.fail(fmt.Errorf("%d is out of range", n))
		return 0
	}
	return n
}

func (r *Reader) count() int64 { return int64(r.upTo(1 << 56)) }

func (r *Reader) int() int { return int(r.upTo(math.MaxInt32)) }

func (r *Reader) text() string {
	var text strings.Builder
	if _, err := io.CopyN(&text, r.in, r.count()); err != nil {
		r.fail(err)
	}
	return text.String()
}
