package sharing

import "testing"

func TestAllWaysAgree(t *testing.T) {
	if a, b, c := Copy(7), *PointerUp(7), PointerDown(7); a != 49 || b != 49 || c != 49 {
		t.Errorf("7 squared is %d by copy, %d by pointer up and %d by pointer down", a, b, c)
	}
	if got := Inlined(7); got != 49 {
		t.Errorf("7 squared is %d when inlined", got)
	}
	if a, b := RecordByCopy(7), *RecordByPointer(7); a != b {
		t.Errorf("by copy %+v, by pointer %+v", a, b)
	}
}

func BenchmarkCopy(b *testing.B) {
	for b.Loop() {
		Copy(7)
	}
}

func BenchmarkPointerUp(b *testing.B) {
	for b.Loop() {
		PointerUp(7)
	}
}

func BenchmarkPointerDown(b *testing.B) {
	for b.Loop() {
		PointerDown(7)
	}
}

func BenchmarkInlined(b *testing.B) {
	for b.Loop() {
		Inlined(7)
	}
}

func BenchmarkRecordByCopy(b *testing.B) {
	for b.Loop() {
		RecordByCopy(7)
	}
}

func BenchmarkRecordByPointer(b *testing.B) {
	for b.Loop() {
		RecordByPointer(7)
	}
}
