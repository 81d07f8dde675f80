package callback

// extern void fromC(void);
// static void viaC(void) { fromC(); }
import "C"

func Call() { C.viaC() }
