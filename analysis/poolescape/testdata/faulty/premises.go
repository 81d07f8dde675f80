package faulty

import "io"

type outbox struct{ limit, size int }

func rangesOverlap(o *outbox, w io.Writer) {
	line := lines.Get().(*[64]byte)
	if o.limit > 0 {
		lines.Put(line)
	}
	if o.limit < 2 {
		w.Write(line[:]) // want "used after"
	}
}

func otherField(o *outbox, w io.Writer) {
	line := lines.Get().(*[64]byte)
	if o.limit > 0 {
		lines.Put(line)
	}
	if o.size <= 0 {
		w.Write(line[:]) // want "used after"
	}
}

func assignedBetween(o *outbox, w io.Writer) {
	line := lines.Get().(*[64]byte)
	if o.limit > 0 {
		lines.Put(line)
	}
	o.limit--
	if o.limit <= 0 {
		w.Write(line[:]) // want "used after"
	}
}

func afterDraining(queue interface{ Len() int }, pop func(), w io.Writer) {
	if queue.Len() == 0 {
		return
	}
	line := lines.Get().(*[64]byte)
	lines.Put(line)
	for queue.Len() > 0 {
		pop()
	}
	w.Write(line[:]) // want "used after"
}
