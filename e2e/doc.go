// Package e2e holds only tests. They run the real binary, as several processes, against a simulated workspace and a real
// PostgreSQL, and need the build tag integration or sdk. docs/replicas.md says how to run them.
package e2e
