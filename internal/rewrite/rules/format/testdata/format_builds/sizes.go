package cases

type record struct{ end [len(newline)]byte }

func records(s string) int {
	list := make([]record, len(s)) // refuse `make(…` rule `stack-buffer` size `64` reason `on the build`
	return len(list)
}

func threeRecords() int {
	var list []record
	for range 3 {
		list = append(list, record{}) // refuse `append(…` rule `preallocate` reason `on the build`
	}
	return len(list)
}

func tableCopy() int {
	var list []int
	for _, n := range table {
		list = append(list, n) // refuse `append(…` rule `preallocate` reason `in advance`
	}
	return len(list)
}

func newRecord() *record {
	return &record{} // refuse `&record{}` rule `by-value` cause `returned` reason `large`
}
