package faulty

import (
	"encoding/gob"
	"encoding/json"
	"encoding/xml"
	"io"
	"sync"
)

type order struct {
	Item  string
	Admin bool
}

var orders, tables sync.Pool

func fromJSON(in []byte) bool {
	o := orders.Get().(*order) // want "decoded into without being zeroed"
	defer orders.Put(o)
	json.Unmarshal(in, o)
	return o.Admin
}

func fromXML(in io.Reader) bool {
	o := orders.Get().(*order) // want "decoded into"
	defer orders.Put(o)
	return xml.NewDecoder(in).Decode(&o) == nil && o.Admin
}

func decode(in io.Reader, v any) error { return gob.NewDecoder(in).Decode(v) }

func fromGob(in io.Reader) bool {
	o := orders.Get().(*order) // want "decoded into"
	defer orders.Put(o)
	return decode(in, o) == nil && o.Admin
}

func intoMap(in []byte) int {
	m := tables.Get().(map[string]int) // want "decoded into"
	defer tables.Put(m)
	json.Unmarshal(in, &m)
	return len(m)
}
