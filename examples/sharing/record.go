package sharing

// A Record is a struct of ordinary size: 80 bytes on a 64-bit machine.
type Record struct {
	ID, Age, Score          int
	Name, Email, City       string
	Active, Admin, Verified bool
}

// RecordByCopy returns a Record through the stack.
//
//go:noinline
func RecordByCopy(id int) Record {
	return Record{ID: id, Name: "Ada", City: "London", Active: true}
}

// RecordByPointer returns the same Record through the heap.
//
//go:noinline
func RecordByPointer(id int) *Record {
	return &Record{ID: id, Name: "Ada", City: "London", Active: true}
}
