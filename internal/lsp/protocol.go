package lsp

import (
	"encoding/json"

	"github.com/sourcegraph/jsonrpc2"
)

// These are the parts of the Language Server Protocol, 3.17, that the server uses.

// A position counts lines from 0, and characters in UTF-16 code units.
type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

func (p position) before(q position) bool {
	return p.Line < q.Line || p.Line == q.Line && p.Character < q.Character
}

type span struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

func (s span) hasLine(line int) bool { return s.Start.Line <= line && line <= s.End.Line }

type location struct {
	URI   uri  `json:"uri"`
	Range span `json:"range"`
}

// A documentParams holds the parameters of any message about one document.
type documentParams struct {
	TextDocument struct {
		URI  uri    `json:"uri"`
		Text string `json:"text"`
	} `json:"textDocument"`
	Position       position        `json:"position"`
	Range          *span           `json:"range"`
	ContentChanges []contentChange `json:"contentChanges"`
}

// A contentChange replaces the whole text if it has no range.
type contentChange struct {
	Range *span  `json:"range"`
	Text  string `json:"text"`
}

type refreshable struct {
	RefreshSupport bool `json:"refreshSupport"`
}

type clientCapabilities struct {
	Window struct {
		WorkDoneProgress bool `json:"workDoneProgress"`
	} `json:"window"`
	Workspace struct {
		InlayHint refreshable `json:"inlayHint"`
	} `json:"workspace"`
}

type initializeParams struct {
	Capabilities clientCapabilities `json:"capabilities"`
}

type initializeResult struct {
	Capabilities struct {
		TextDocumentSync struct {
			OpenClose bool `json:"openClose"`
			Change    int  `json:"change"`
			Save      bool `json:"save"`
		} `json:"textDocumentSync"`
		Hover          bool     `json:"hoverProvider"`
		InlayHint      bool     `json:"inlayHintProvider"`
		CodeAction     bool     `json:"codeActionProvider"`
		CodeLens       struct{} `json:"codeLensProvider"`
		ExecuteCommand struct {
			Commands         []string `json:"commands"`
			WorkDoneProgress bool     `json:"workDoneProgress"`
		} `json:"executeCommandProvider"`
	} `json:"capabilities"`
	ServerInfo struct {
		Name string `json:"name"`
	} `json:"serverInfo"`
}

const incrementalSync = 2

type command struct {
	Title     string   `json:"title"`
	Command   string   `json:"command"`
	Arguments []string `json:"arguments"`
}

type commandParams struct {
	Command       string          `json:"command"`
	Arguments     []string        `json:"arguments"`
	WorkDoneToken json.RawMessage `json:"workDoneToken"`
}

type codeLens struct {
	Range   span    `json:"range"`
	Command command `json:"command"`
}

type codeAction struct {
	Title   string  `json:"title"`
	Kind    string  `json:"kind"`
	Command command `json:"command"`
}

type inlayHint struct {
	Position    position `json:"position"`
	Label       string   `json:"label"`
	PaddingLeft bool     `json:"paddingLeft"`
}

type markup struct {
	Kind  string `json:"kind"`
	Value string `json:"value"`
}

type hover struct {
	Contents markup `json:"contents"`
	Range    span   `json:"range"`
}

// A severity is that of a diagnostic, or the type of a message.
type severity int

const (
	severityError severity = iota + 1
	severityWarning
	severityInfo
)

type diagnostic struct {
	Range    span      `json:"range"`
	Severity severity  `json:"severity"`
	Code     string    `json:"code"`
	Source   string    `json:"source"`
	Message  string    `json:"message"`
	Related  []related `json:"relatedInformation,omitempty"`
}

type related struct {
	Location location `json:"location"`
	Message  string   `json:"message"`
}

type diagnosticsParams struct {
	URI         uri          `json:"uri"`
	Diagnostics []diagnostic `json:"diagnostics"`
}

type messageParams struct {
	Type    severity `json:"type"`
	Message string   `json:"message"`
}

type textEdit struct {
	Range   span   `json:"range"`
	NewText string `json:"newText"`
}

type applyEditParams struct {
	Label string `json:"label"`
	Edit  struct {
		Changes map[uri][]textEdit `json:"changes"`
	} `json:"edit"`
}

type applyEditResult struct {
	Applied       bool   `json:"applied"`
	FailureReason string `json:"failureReason"`
}

// A progressParams names a token, which is a number or a string.
type progressParams struct {
	Token json.RawMessage `json:"token"`
	Value *progressValue  `json:"value,omitempty"`
}

type progressValue struct {
	Kind        string `json:"kind"`
	Title       string `json:"title,omitempty"`
	Message     string `json:"message,omitempty"`
	Cancellable bool   `json:"cancellable,omitempty"`
}

type cancelParams struct {
	ID jsonrpc2.ID `json:"id"`
}

// The protocol's own error codes.
const (
	codeCancelled = -32800
	codeFailed    = -32803
)
