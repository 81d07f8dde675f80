package heapprofile

import (
	"encoding/binary"
	"fmt"
	"iter"

	"github.com/google/pprof/profile"

	"github.com/unheap/unheap/internal/result"
)

// These bound one profile. Its parts refer to each other by number, so a few
// bytes of it can stand for very many in memory.
const (
	// SizeLimit bounds its bytes, after decompression.
	SizeLimit   = 128 << 20
	mostRecords = 1_000_000 // samples, locations, functions and strings
	mostFields  = 10_000_000
	mostFrames  = 10_000_000
	mostDepth   = 2_000
	mostNames   = 256 << 20 // the bytes of each line's function and file
)

func overLimit(limit string) error {
	return fmt.Errorf("is over the limit of %s, far more than one heap profile takes; if it adds up several, name those instead", limit)
}

// checkEncoded counts what parsing would allocate. It leaves bad syntax to the parser.
func checkEncoded(data []byte) error {
	const sampleField, locationField, commentField, locationIDs, values = 2, 4, 13, 1, 2
	records, parts, numbers := 0, 0, 0
	for field, record := range fields(data) {
		if records++; field == commentField {
			records += countVarints(record)
		}
		if records > mostRecords {
			return overLimit(fmt.Sprint(mostRecords, " samples, locations, functions and strings"))
		}
		if field != sampleField && field != locationField {
			continue
		}
		for inner, packed := range fields(record) {
			if parts++; field == sampleField && (inner == locationIDs || inner == values) {
				numbers += countVarints(packed)
			}
		}
		if parts > mostFields {
			return overLimit(fmt.Sprint(mostFields, " labels and lines"))
		} else if numbers > 2*mostFrames {
			return overLimit(fmt.Sprint(mostFrames, " frames"))
		}
	}
	return nil
}

// fields yields the number of each field of a protocol buffer, and its bytes
// if it has a length.
func fields(data []byte) iter.Seq2[uint64, []byte] {
	const varint, fixed64, delimited, fixed32 = 0, 1, 2, 5
	return func(yield func(uint64, []byte) bool) {
		for len(data) > 0 {
			tag := takeVarint(&data)
			var size uint64
			switch tag & 7 {
			case varint:
				takeVarint(&data)
			case fixed64:
				size = 8
			case fixed32:
				size = 4
			case delimited:
				size = takeVarint(&data)
			default:
				return
			}
			if size > uint64(len(data)) || !yield(tag>>3, data[:size]) {
				return
			}
			data = data[size:]
		}
	}
}

// takeVarint lets a number overflow, as the parser does.
func takeVarint(data *[]byte) (x uint64) {
	for i := 0; i < binary.MaxVarintLen64 && len(*data) > 0; i++ {
		b := (*data)[0]
		if x, *data = x|uint64(b&0x7f)<<(7*i), (*data)[1:]; b < 0x80 {
			break
		}
	}
	return x
}

func countVarints(packed []byte) (n int) {
	for _, b := range packed {
		if b < 0x80 {
			n++
		}
	}
	return n
}

// checkParsed counts what explaining would allocate.
func checkParsed(p *profile.Profile) error {
	var frames, names int64
	for _, s := range p.Sample {
		var depth int64
		for _, location := range s.Location {
			depth += int64(max(len(location.Line), 1))
		}
		if frames += depth; depth > mostDepth {
			return overLimit(fmt.Sprint(mostDepth, " frames in one stack"))
		}
	}
	for _, fn := range p.Function {
		names += int64(len(fn.Name) + len(fn.Filename))
	}
	for _, location := range p.Location {
		for _, line := range location.Line {
			if line.Function != nil {
				names += int64(len(line.Function.Name) + len(line.Function.Filename))
			}
		}
	}
	switch {
	case frames > mostFrames:
		return overLimit(fmt.Sprint(mostFrames, " frames"))
	case names > mostNames:
		return overLimit(result.Size(mostNames) + " of names on its lines")
	}
	return nil
}
