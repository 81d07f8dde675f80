package manual

import "strings"

// Page returns the lesson as Markdown paragraphs, with code indented by a tab.
func (l Lesson) Page() string {
	if l.Before == "" {
		return l.Text
	}
	return l.Text + "\n\nThis allocates:\n\n" + indented(l.Before) + "\n\nThis allocates less:\n\n" + indented(l.After)
}

func indented(code string) string {
	return strings.ReplaceAll("\t"+strings.ReplaceAll(code, "\n", "\n\t"), "\t\n", "\n")
}
