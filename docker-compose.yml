# genietrail beside PostgreSQL. docs/running.md shows how to write the .env file that this reads.
name: genietrail

services:
  genietrail:
    build: .
    restart: unless-stopped
    environment:
      # The password stays out of the URL, where its special characters would need escaping.
      GENIETRAIL_DATABASE_URL: postgres://genietrail@postgres:5432/genietrail?sslmode=disable
      PGPASSWORD: &password "${POSTGRES_PASSWORD:?set it in .env, for example to the output of openssl rand -hex 24}"
      GENIETRAIL_ADMIN_TOKEN: &token "${GENIETRAIL_ADMIN_TOKEN:?set it in .env to the output of openssl rand -hex 24}"
      GENIETRAIL_SECRET_KEY: "${GENIETRAIL_SECRET_KEY:?set it in .env to the output of openssl rand -base64 32}"
      # The container listens on all its addresses, but the port is published on loopback alone.
      GENIETRAIL_PLAIN_HTTP: "true"
      # For client commands run with docker compose exec.
      GENIETRAIL_TOKEN: *token
      # Passed on only if they are set.
      GENIETRAIL_OLD_SECRET_KEY:
      GENIETRAIL_METRICS_TOKEN:
      GENIETRAIL_PUBLIC_URL:
      GENIETRAIL_TRUSTED_PROXIES:
      DATABRICKS_HOST:
      DATABRICKS_TOKEN:
      DATABRICKS_CLIENT_ID:
      DATABRICKS_CLIENT_SECRET:
    ports:
      - 127.0.0.1:8470:8470
    depends_on:
      postgres:
        condition: service_healthy
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 20s

  postgres:
    image: postgres:17
    restart: unless-stopped
    command:
      - postgres
      - --shared_buffers=256MB
      - --max_wal_size=2GB
      - --random_page_cost=1.1
      - --jit=off
      # Errors quote the values that caused them, so they stay out of the log: here LOG ranks above ERROR.
      - --log_min_messages=log
      - --log_min_error_statement=panic
      - --log_error_verbosity=terse
    environment:
      POSTGRES_USER: genietrail
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql/data
    shm_size: 256mb
    healthcheck:
      # Over TCP, because the server that sets up a new volume listens only on its socket.
      test: [CMD, pg_isready, --quiet, --host=127.0.0.1, --username=genietrail]
      interval: 5s
      timeout: 5s
      retries: 24
    stop_grace_period: 30s

volumes:
  postgres:
