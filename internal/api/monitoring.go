package api

import "net/http"

func (s *server) monitoringRoutes(mux *http.ServeMux) {
	mux.HandleFunc("GET /healthz", alive)
	mux.HandleFunc("GET /readyz", s.ready)
	mux.HandleFunc("GET /metrics", s.metrics)
}

func alive(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	_, _ = w.Write([]byte("ok\n"))
}

func (s *server) ready(w http.ResponseWriter, r *http.Request) {
	if err := s.app.Ready(r.Context()); err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	alive(w, r)
}

func (s *server) metrics(w http.ResponseWriter, r *http.Request) {
	scrape, err := s.app.Metrics(r.Context(), bearerToken(r))
	if err != nil {
		s.turnAway(w, r, err)
		return
	}
	w.Header().Set("Cache-Control", "no-store")
	scrape.ServeHTTP(w, r)
}
