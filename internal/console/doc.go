// Package console serves the web console and its JSON API. It holds no rights
// of its own: every read and write is made as the signed-in user.
package console
