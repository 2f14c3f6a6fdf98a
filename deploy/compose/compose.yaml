# Two replicas on PostgreSQL, behind HAProxy, watched by Prometheus. There is no default secret:
# docs/install.md shows how to make .env and secrets/tokens.
name: waypost

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]

x-replica: &replica
  <<: *confined
  build: ../..
  environment:
    WAYPOST_STORE: postgresql://waypost@postgres/waypost
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?make one as docs/install.md shows}
    WAYPOST_TOKENS_FILE: /run/secrets/tokens
    WAYPOST_DRAIN_DELAY: 3 # HAProxy notices within 2 s.
  secrets: [tokens]
  networks: [default, store]
  mem_limit: ${REPLICA_MEMORY:-2g}
  stop_grace_period: 20s
  depends_on:
    postgres: { condition: service_healthy }

services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: waypost
      POSTGRES_PASSWORD: *password
    networks: [store]
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=waypost]
      interval: 2s
      start_period: 1m

  waypost-a: *replica
  waypost-b: *replica

  haproxy:
    <<: *confined
    image: haproxy:2.6
    environment: { REPLICA_A: waypost-a, REPLICA_B: waypost-b }
    volumes: [./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro]
    ports: [127.0.0.1:7311:7311] # Loopback only, since there is no TLS.
    depends_on: [waypost-a, waypost-b]

  prometheus:
    <<: *confined
    image: prom/prometheus:v2.53.0
    volumes: [../prometheus:/etc/prometheus:ro, prometheus:/prometheus]
    ports: [127.0.0.1:9090:9090]

networks:
  store: { internal: true }

secrets:
  tokens: { file: secrets/tokens }

volumes:
  postgres:
  prometheus:
