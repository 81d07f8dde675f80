package debuginfo

import (
	"debug/dwarf"
	"debug/elf"
	"debug/macho"
	"debug/pe"
	"encoding/binary"
	"os"
)

// sections has what package dwarf reads, and the lists of locations, which it does not.
// Those must not be compressed.
type sections struct {
	data           *dwarf.Data
	lists4, lists5 []byte
	order          binary.ByteOrder
	addressSize    int
}

func readSections(path string) (s sections, err error) {
	file, err := os.Open(path)
	if err != nil {
		return s, err
	}
	defer file.Close()
	if f, err := elf.NewFile(file); err == nil {
		s.lists4, s.lists5 = content(f.Section(".debug_loc")), content(f.Section(".debug_loclists"))
		s.data, err = f.DWARF()
		return s, err
	}
	if f, err := macho.NewFile(file); err == nil {
		s.lists4, s.lists5 = content(f.Section("__debug_loc")), content(f.Section("__debug_loclists"))
		s.data, err = f.DWARF()
		return s, err
	}
	f, err := pe.NewFile(file)
	if err != nil {
		return s, err
	}
	s.lists4, s.lists5 = content(f.Section(".debug_loc")), content(f.Section(".debug_loclists"))
	s.data, err = f.DWARF()
	return s, err
}

// content returns nil for a section that is missing or cannot be read.
func content[Section any, Pointer interface {
	*Section
	Data() ([]byte, error)
}](section Pointer) []byte {
	if section == nil {
		return nil
	}
	data, _ := section.Data()
	return data
}
