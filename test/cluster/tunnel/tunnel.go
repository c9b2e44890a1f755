// Package tunnel connects the inside of the cluster's namespaces with the tests outside,
// through Unix sockets in the cluster's folder.
package tunnel

import (
	"fmt"
	"io"
	"net"
)

const (
	// APISocket leads to the API server. It appears once the node has started.
	APISocket = "api.sock"
	// RuntimeSocket is containerd's.
	RuntimeSocket = "containerd.sock"
	// RestartSocket restarts the native node's kubelet at each connection, which it then closes.
	RestartSocket = "restart-kubelet.sock"
	// PauseImage is the image that the node expects to be given for its pods' sandboxes.
	PauseImage = "localhost/load:1"
)

// ImageSocket leads to where a guest takes images. The first guest is number 1.
func ImageSocket(guest int) string { return fmt.Sprintf("node%d-images.sock", guest) }

// Forward passes each connection on to an address, until the listener is closed.
func Forward(listener net.Listener, network, address string) {
	for {
		from, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer from.Close()
			to, err := net.Dial(network, address)
			if err != nil {
				return // the caller sees its connection close
			}
			go func() {
				defer to.Close()
				_, _ = io.Copy(to, from) // either side may hang up
			}()
			_, _ = io.Copy(from, to)
		}()
	}
}
