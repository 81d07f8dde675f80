// Package escapeclaims has the test that runs the examples of
// docs/escape-analysis.md.
package escapeclaims
