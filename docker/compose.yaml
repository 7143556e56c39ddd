# Four shards on two primaries, a replica, etcd, two proxies, Prometheus and Grafana.
#
#   ./passwords.sh       writes random passwords to .env; nothing starts without them
#   docker compose up
#
# Ports are published on loopback only. etcd and the servers publish none.

x-shardline: &shardline
  build:
    context: ..
    dockerfile: docker/Dockerfile
  environment: &passwords
    APP_PASSWORD: ${APP_PASSWORD:-}
    OPS_PASSWORD: ${OPS_PASSWORD:-}
    DB_PASSWORD: ${DB_PASSWORD:-}
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-proxy: &proxy
  <<: *shardline
  command: [serve, --etcd, "http://etcd:2379", --listen, "0.0.0.0:6033", --http, "0.0.0.0:9633"]
  depends_on:
    rules: {condition: service_completed_successfully}
  restart: unless-stopped
  # Clients are drained for up to 20 s.
  stop_grace_period: 30s

x-after-passwords: &after-passwords
  passwords: {condition: service_completed_successfully}

x-database-environment: &database-environment
  MARIADB_ROOT_HOST: localhost
  MARIADB_ROOT_PASSWORD: ${ROOT_PASSWORD:-}
  MARIADB_REPLICATION_USER: replicator
  MARIADB_REPLICATION_PASSWORD: ${REPLICATION_PASSWORD:-}
  DB_PASSWORD: ${DB_PASSWORD:-}

x-database: &database
  image: mariadb:10.11
  environment: *database-environment
  depends_on: *after-passwords
  healthcheck:
    test: [CMD, healthcheck.sh, --connect, --innodb_initialized]
    interval: 3s
    start_period: 2m
  restart: unless-stopped

services:
  # Grafana would take an empty password for "admin".
  passwords:
    image: mariadb:10.11
    environment:
      <<: *passwords
      ROOT_PASSWORD: ${ROOT_PASSWORD:-}
      REPLICATION_PASSWORD: ${REPLICATION_PASSWORD:-}
      GRAFANA_PASSWORD: ${GRAFANA_PASSWORD:-}
    entrypoint: [sh, /passwords.sh, check]
    volumes: ["./passwords.sh:/passwords.sh:ro"]
    user: nobody
    network_mode: none

  db0:
    <<: *database
    command: [--server-id=1]
    volumes:
      - db0:/var/lib/mysql
      - &server-settings ./mariadb/shardline.cnf:/etc/mysql/conf.d/shardline.cnf:ro
      - &account ./mariadb/account.sh:/docker-entrypoint-initdb.d/account.sh:ro

  db0-replica:
    <<: *database
    command: [--server-id=2, --read-only]
    environment:
      <<: *database-environment
      MARIADB_MASTER_HOST: db0
    depends_on:
      db0: {condition: service_healthy}
    volumes: ["db0-replica:/var/lib/mysql", *server-settings, *account]

  db1:
    <<: *database
    command: [--server-id=3]
    volumes: ["db1:/var/lib/mysql", *server-settings, *account]

  etcd:
    image: quay.io/coreos/etcd:v3.5.21
    command:
      - etcd
      - --data-dir=/data
      - --listen-client-urls=http://0.0.0.0:2379
      - --advertise-client-urls=http://etcd:2379
      - --auto-compaction-retention=24h
    healthcheck:
      test: [CMD, etcdctl, endpoint, health]
      interval: 3s
      start_period: 30s
    restart: unless-stopped
    volumes: ["etcd:/data"]

  # Stores the first rules, and leaves later ones alone.
  rules:
    <<: *shardline
    entrypoint: [sh, -c]
    command:
      - >-
        shardline rules show --etcd http://etcd:2379 >/dev/null 2>&1
        || shardline rules apply /etc/shardline/rules.yaml --etcd http://etcd:2379 --if-version 0
    depends_on:
      db0: {condition: service_healthy}
      db0-replica: {condition: service_healthy}
      db1: {condition: service_healthy}
      etcd: {condition: service_healthy}
    volumes: ["./rules.yaml:/etc/shardline/rules.yaml:ro"]

  proxy1:
    <<: *proxy
    ports: ["127.0.0.1:6033:6033", "127.0.0.1:9633:9633"]

  proxy2:
    <<: *proxy
    ports: ["127.0.0.1:6034:6033", "127.0.0.1:9634:9633"]

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    restart: unless-stopped
    volumes:
      - prometheus:/prometheus
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../distribution/src/main/monitoring/alerts.yml:/etc/prometheus/alerts.yml:ro

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:-}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/shardline.json
    depends_on: *after-passwords
    ports: ["127.0.0.1:3000:3000"]
    restart: unless-stopped
    volumes:
      - grafana:/var/lib/grafana
      - ./grafana/datasource.yml:/etc/grafana/provisioning/datasources/prometheus.yml:ro
      - ./grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/shardline.yml:ro
      - ../distribution/src/main/monitoring/dashboard.json:/etc/grafana/dashboards/shardline.json:ro

volumes:
  db0:
  db0-replica:
  db1:
  etcd:
  prometheus:
  grafana:
