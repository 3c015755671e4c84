package store

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/inquest/inquest/ingest/table"
)

// ThisMachine tells this machine from others of the same name. It does not reveal the id that it derives from.
var ThisMachine = sync.OnceValue(func() string {
	id := os.Getenv("INQUEST_MACHINE")
	for _, path := range []string{"/etc/machine-id", "/var/lib/dbus/machine-id"} {
		if text, err := os.ReadFile(path); err == nil && id == "" {
			id = strings.TrimSpace(string(text))
		}
	}
	if id == "" {
		id, _ = os.Hostname() // machines that share the name then count as one
	}
	return fmt.Sprintf("%016x", uint64(table.Key("inquest machine", id)))
})

// HostsByMachine lists the hosts that each machine has collected, but for some.
func (s *Store) HostsByMachine(except []string) (map[string][]string, error) {
	names, err := s.manifestNames()
	for _, host := range except {
		delete(names, escape(host))
	}
	hosts := map[string][]string{}
	for _, ofHost := range names {
		manifests, _ := s.readManifests(ofHost) // readers name the damage
		for _, m := range manifests {
			if !slices.Contains(hosts[m.Machine], m.Host) {
				hosts[m.Machine] = append(hosts[m.Machine], m.Host)
			}
		}
	}
	return hosts, err
}
