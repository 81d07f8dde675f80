package scratch

import (
	"go/types"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/rewrite"
)

var Field = &rewrite.Rule{
	Name:  "scratch-field",
	Title: "Keep a small buffer in the value whose method needs it",
	Manual: `An array that goes to an interface's Read or Write is allocated in each call.
It becomes a field of an encoder or a decoder:

	var header [8]byte         →  header := &e.putHeader
	e.w.Write(header[:])          *header = [8]byte{}
	                              e.w.Write(header[:])

It assumes that the encoder serves one call at a time, and that nothing keeps the
array. The encoder must be a struct that is already changed without a lock, is
never copied, and goes to no other goroutine. The array may take 64 bytes, and
the function must not call itself. The rule pool takes the other cases.`,
	Lives: []result.LifeKind{result.LifeScratch},
	Forms: []rewrite.Form{intoField},
}

const maxField = 64

// intoField gives each variable a field of its own, so only another call of the
// same function, on the same owner, could overwrite it.
func intoField(c *rewrite.Change) error {
	l, value, err := findValue(c, maxField)
	if err != nil {
		return err
	}
	o, ok, err := c.OwnerAt(l.stmt, func(o facts.Owner) bool { return !types.IsInterface(o.Var.Type()) })
	if !ok {
		if err == nil {
			return rewrite.ErrNoMatch
		}
		return err
	}
	if c.Reaches(c.Func.Decl.Body, c.Func) {
		return rewrite.Declinef("%s may call itself", c.Func.Decl.Name.Name)
	}
	field := rewrite.Camel(c.Func.Decl.Name.Name, l.v.Name())
	if taken, _, _ := types.LookupFieldOrMethod(o.Type, true, c.Pkg.Types, field); taken != nil {
		return rewrite.Declinef("the new code needs a name such as %s, and that is taken", field)
	}
	c.Describef("keep %s in the %s", l.v.Name(), o.Name())
	assumption := c.Assumef("the %s serves one call of %s at a time, and nothing that is given %s keeps it", o.Name(), c.Func.Decl.Name.Name, l.v.Name())
	c.AddField(o.Struct(), rewrite.CommentLines(field+" is scratch memory. "+assumption)+field+" "+l.typeText())
	c.InsertAfter(l.stmt, "*"+l.v.Name()+" = "+value)
	return l.redeclare("&" + o.Var.Name() + "." + field)
}
