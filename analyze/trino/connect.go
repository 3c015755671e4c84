package trino

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"

	driver "github.com/trinodb/trino-go-client/trino"

	"github.com/inquest/inquest/internal/excerpt"
)

// The environment variables that hold credentials.
const (
	userVariable     = "TRINO_USER"
	passwordVariable = "TRINO_PASSWORD"
	tokenVariable    = "TRINO_TOKEN"
)

var catalogName = regexp.MustCompile(`^[\w-]+$`)

// configure reads http[s]://[USER@]HOST:PORT[/CATALOG]. No error repeats the address, which may hold a password.
func configure(address string) (config *driver.Config, shown string, err error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" {
		return nil, "", errors.New("--engine: write the URL as http://HOST:PORT or https://HOST:PORT, with /CATALOG unless that is hive")
	}
	if _, has := parsed.User.Password(); has || parsed.RawQuery != "" {
		return nil, "", errors.New("--engine: the URL takes no password and no parameters; set " + passwordVariable + " or " + tokenVariable)
	}
	catalog := cmp.Or(strings.Trim(parsed.Path, "/"), "hive")
	if !catalogName.MatchString(catalog) {
		return nil, "", errors.New("--engine: the URL's path is not the name of a catalog")
	}
	server := url.URL{Scheme: parsed.Scheme, Host: parsed.Host}
	shown = server.String()
	user := cmp.Or(parsed.User.Username(), os.Getenv(userVariable), "inquest")
	password, token := os.Getenv(passwordVariable), os.Getenv(tokenVariable)
	server.User = url.User(user)
	switch local := parsed.Hostname() == "localhost" || net.ParseIP(parsed.Hostname()).IsLoopback(); {
	case password+token == "":
	case parsed.Scheme == "https":
		if password != "" {
			server.User = url.UserPassword(user, password)
		}
	case local:
		token = "" // Trino accepts no credentials in the clear, so a cluster that listens so needs none
	default:
		return nil, "", errors.New("--engine: credentials are sent only over https; change the URL, or unset " +
			passwordVariable + " and " + tokenVariable)
	}
	return &driver.Config{
		ServerURI: server.String(), Source: "inquest", Catalog: catalog, TimeZone: "UTC", AccessToken: token,
		RequestRetryTimeout: new(5 * time.Second),
	}, shown, nil
}

// explain gives the cluster's own words for a failure, less any credential that it quotes.
func explain(err error) error {
	if err == nil {
		return nil
	}
	text := err.Error()
	if failure, ok := errors.AsType[*driver.ErrTrino](err); ok {
		text = failure.Message
	}
	for _, variable := range []string{passwordVariable, tokenVariable} {
		if secret := os.Getenv(variable); secret != "" {
			text = strings.ReplaceAll(text, secret, "[redacted]")
		}
	}
	return errors.New(excerpt.Redact(text))
}
