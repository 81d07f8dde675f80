package preallocate

import (
	"fmt"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/syntax"
)

// A size is an expression for a number of elements: the sum of some terms and
// a literal. Where its guards hold, it is not negative and does not overflow.
type size struct {
	terms   []string
	literal int64
	guards  []string
	// value is the sum of the terms that are named constants.
	value int64
	// weight says how many lengths, at most, the other terms add up to. A
	// length is bounded by memory, so a small multiple of one needs no guard.
	weight int64
	// positive is set if the guards leave it above zero.
	positive bool
}

func literalSize(n int64) size { return size{literal: n, positive: n > 0} }

func lengthSize(code string) size { return size{terms: []string{code}, weight: 1} }

func (s size) isZero() bool { return len(s.terms) == 0 && s.literal == 0 }

func (s size) constant() (int64, bool) { return s.value + s.literal, s.weight == 0 }

func (s size) String() string {
	var terms []string
	for i, term := range s.terms {
		if slices.Index(s.terms, term) < i {
			continue
		}
		if n := len(s.terms) - len(slices.DeleteFunc(slices.Clone(s.terms), func(t string) bool { return t == term })); n > 1 {
			term = strconv.Itoa(n) + "*" + syntax.Parenthesize(term, token.UnaryPrec)
		}
		terms = append(terms, term)
	}
	switch sum := strings.Join(terms, " + "); {
	case sum == "":
		return strconv.FormatInt(s.literal, 10)
	case s.literal > 0:
		return fmt.Sprintf("%s + %d", sum, s.literal)
	case s.literal < 0:
		return fmt.Sprintf("%s - %d", sum, -s.literal)
	default:
		return sum
	}
}

func (s size) factor() string { return syntax.Parenthesize(s.String(), token.UnaryPrec) }

func (s size) plus(t size) size {
	return size{
		terms: slices.Concat(s.terms, t.terms), literal: s.literal + t.literal, value: s.value + t.value,
		weight: min(s.weight+t.weight, facts.Unbounded), positive: s.positive || t.positive,
	}.guardedBy(s.guards...).guardedBy(t.guards...)
}

func (s size) guardedBy(guards ...string) size {
	for _, guard := range guards {
		if !slices.Contains(s.guards, guard) {
			s.guards = append(slices.Clip(s.guards), guard)
		}
	}
	return s
}

// times returns trips × s, or nothing if that is too large. Where it could pass the
// limit, a guard rules that out.
func (s size) times(trips size, limit func() string) size {
	each, eachFixed := s.constant()
	count, countFixed := trips.constant()
	switch {
	case s.isZero() || trips.isZero() || eachFixed && countFixed && each*count > facts.Unbounded:
		return size{}
	case len(s.terms) == 0 && each == 1:
		return trips
	case len(s.terms)+len(trips.terms) == 0:
		return literalSize(each * count)
	}
	product := size{terms: []string{trips.factor() + "*" + s.factor()}, positive: s.positive && trips.positive}
	if len(s.terms) == 0 {
		product.terms = []string{s.factor() + "*" + trips.factor()}
	}
	product = product.guardedBy(trips.guards...).guardedBy(s.guards...)
	switch {
	case eachFixed && countFixed:
		product.value = each * count
	case eachFixed:
		if product.weight = min(max(each, 1)*trips.weight, facts.Unbounded); product.weight > facts.MaxWeight {
			product = product.guardedBy(trips.String() + " <= " + limit() + "/" + s.factor())
		}
	case countFixed:
		if product.weight = min(max(count, 1)*s.weight, facts.Unbounded); product.weight > facts.MaxWeight {
			product = product.guardedBy(s.String() + " <= " + limit() + "/" + trips.factor())
		}
	default:
		if product.weight = facts.Unbounded; !trips.positive {
			product = product.guardedBy(trips.String() + " > 0")
		}
		product = product.guardedBy(s.String() + " <= " + limit() + "/" + trips.factor())
	}
	return product
}

// guarded returns a statement under the size's guards.
func (s size) guarded(stmt string) string {
	if len(s.guards) == 0 {
		return stmt
	}
	return "if " + strings.Join(s.guards, " && ") + " {\n" + stmt + "\n}"
}
