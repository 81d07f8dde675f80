package heapprofile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/unheap/unheap/internal/gotool"
)

var hostAndPort = regexp.MustCompile(`^(.*@)?([\w.-]*|\[[^\]]*\]):\d+([/?].*)?$|^[^/]*:[^/]*@`)

// IsAddress reports whether an argument is a URL, or a host and port.
func IsAddress(dir, arg string) bool {
	if _, err := os.Stat(gotool.Within(dir, arg)); err == nil {
		return false
	}
	return strings.Contains(arg, "://") || hostAndPort.MatchString(arg)
}

// An address is where to get a heap profile.
type address struct {
	url *url.URL
	// shown has no user, password or query, any of which may be a secret.
	shown   string
	secrets []string
	seconds int
}

// parseAddress never quotes the argument, since it cannot tell which part of a
// bad one is the password.
func parseAddress(arg string, seconds int) (*address, error) {
	if !strings.Contains(arg, "://") {
		arg = "http://" + arg
	}
	u, err := url.Parse(arg)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" ||
		strings.Contains(u.EscapedPath()+u.RawQuery+u.EscapedFragment(), "@") {
		return nil, errors.New("the address is not a valid http or https URL (it is not shown, in case it holds a password); " +
			"write it as http://host:6060, and percent-encode any of / ? # @ in a password or token")
	}
	if u.Hostname() == "" {
		u.Host = "localhost" + u.Host
	}
	switch base := strings.TrimSuffix(u.Path, "/"); {
	case base == "":
		u.Path, u.RawPath = "/debug/pprof/heap", ""
	case strings.HasSuffix(base, "/pprof"):
		u.Path, u.RawPath = base+"/heap", ""
	}
	a := &address{url: u, shown: (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String(), seconds: seconds}
	if password, _ := u.User.Password(); u.User != nil {
		a.secrets = []string{u.User.String(), password, u.User.Username()}
	}
	// The other settings stay as typed, since a signature may cover them.
	var query []string
	for setting := range strings.SplitSeq(u.RawQuery, "&") {
		switch key, value, _ := strings.Cut(setting, "="); {
		case setting == "", key == "debug", key == "seconds" && seconds > 0:
			continue
		case key == "seconds":
			a.seconds, _ = strconv.Atoi(value) // the server will refuse a bad one
		default:
			plain, _ := url.QueryUnescape(value)
			a.secrets = append(a.secrets, setting, value, plain)
		}
		query = append(query, setting)
	}
	if seconds > 0 {
		query = append(query, fmt.Sprint("seconds=", seconds))
	}
	u.RawQuery = strings.Join(query, "&")
	return a, nil
}

// scrub takes the secrets out of another's words, which may repeat the request.
func (a *address) scrub(text string) string {
	const shortest = 3 // a shorter one would match by chance
	for _, secret := range a.secrets {
		if len(secret) >= shortest {
			text = strings.ReplaceAll(text, secret, "xxxxx")
		}
	}
	return text
}

func fetch(outer context.Context, arg string, opts Options) (*Profile, error) {
	a, err := parseAddress(arg, opts.Seconds)
	if err != nil {
		return nil, err
	}
	// Asking would make the service trace or profile itself, only to be refused here.
	for name, kind := range map[string]string{"profile": "a CPU profile", "trace": "an execution trace"} {
		if strings.HasSuffix(a.url.Path, "/debug/pprof/"+name) {
			return nil, fmt.Errorf("%s serves %s, not a heap profile; use /debug/pprof/heap", a.shown, kind)
		}
	}
	ctx, limit := outer, opts.Timeout+time.Duration(a.seconds)*time.Second
	if opts.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	p, err := a.get(ctx)
	switch {
	case err == nil:
		return p, nil
	case outer.Err() != nil:
		return nil, outer.Err()
	case ctx.Err() != nil:
		return nil, fmt.Errorf("%s timed out: no whole answer within %v; check the address, or raise -timeout", a.shown, limit)
	}
	return nil, fmt.Errorf("%s %w", a.shown, err)
}

func (a *address) get(ctx context.Context) (*Profile, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, a.url.String(), nil)
	var response *http.Response
	if err == nil {
		response, err = http.DefaultClient.Do(request)
	}
	if err != nil {
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			err = withURL.Err
		}
		return nil, fmt.Errorf("cannot be reached (%s); check the address, and that the service is up", a.scrub(err.Error()))
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, a.refusal(response)
	}
	p, err := parse(response.Body)
	return &Profile{Profile: p, Source: a.shown}, err
}

func (a *address) refusal(response *http.Response) error {
	text := strings.TrimSpace(fmt.Sprint("answered HTTP ", response.StatusCode, " ", http.StatusText(response.StatusCode)))
	// Only net/http/pprof's own words are worth showing.
	if response.Header.Get("X-Go-Pprof") != "" {
		body, _ := io.ReadAll(io.LimitReader(response.Body, 4<<10)) // any part of it will do
		line, _, _ := strings.Cut(a.scrub(string(body)), "\n")
		text += fmt.Sprintf(" (%.200s)", line)
	}
	switch response.StatusCode {
	case http.StatusNotFound:
		return errors.New(text + "; check the path, and that the service serves net/http/pprof on this port")
	case http.StatusUnauthorized, http.StatusForbidden:
		return errors.New(text + "; check the credentials in the URL, or download the profile and name the file")
	}
	return errors.New(text + "; see the service's log, or download the profile and name the file")
}
