// Package examples has the test that keeps the lessons in its folders true.
package examples
