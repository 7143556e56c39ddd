# Uses every key of the rules at least once, so that RulesSchemaTest can hold the schema to the parser.
version: 1
users:
  app:
    password: "${APP_PASSWORD}"
    access: read-only
    databases: [shop]
    reads: pinned
    hosts: [10.0.0.0/8]
    require-tls: true
    query-timeout: 1m30s
    max-connections: 100
    max-concurrency: "8"
    queue-timeout: 500ms
    scatter: deny
    masks: {users.phone: phone, shop.users.card: hash}
servers:
  db0:
    primary: "127.0.0.1:${DB0_PORT}"
    user: shardline
    password: "${DB_PASSWORD}"
    replicas: [r1, {address: r2, weight: 2}]
    primary-weight: 1
    max-lag: 1.5s
    pin-window: 0
    disk: 2TB
    pool: {size: 8, wait-timeout: 1s, idle-timeout: 1h}
    tls: {mode: verify-ca, ca: ca.pem, server-public-key: key.pem}
databases:
  shop:
    shards:
      s0: {server: db0, schema: shop_0}
      s1: {server: db0, schema: shop_1}
    default-shard: s0
    layouts:
      hashed:
        function: hash
        shards: [s0, s1]
        tables-per-shard: 2
        table-function: mod
        hot-keys: [{key: 1, shard: s0}, {key: [2], shards: [s0, s1]}]
      counted: {function: mod, shards: [s0], tables: 3}
      modulo: {function: mod, shards: [s0, s1], tables-per-shard: 4, block: 2, negative-keys: absolute}
      ranged: {function: range, table-per: range, ranges: [{below: 10, shard: s0}, {shard: s1}]}
      listed: {function: list, values: {s0: [de, fr]}, otherwise: s1}
      monthly: {function: interval, every: month, shards: s0, from: 2026-01, until: 2027-01, table-names: "{table}_{yyyy}{MM}"}
    tables:
      orders: {layout: hashed, key: a, table-key: b, salt: c, indexes: [d, [e, f]], trusted: g, ids: redis, reads: primary}
      views:
        layout: counted
        key: a
        split: {by: dt, every: day, zone: Asia/Shanghai, format: yyyyMMdd, ahead: 2, keep: 30d, grace: 3d}
      regions: {broadcast: true}
      events:
        quality: {every: 6h, at: "01:00", row-swing: 20%, null-rate: {a: 0.5%, b: 0}, duplicates: [a, [b, c], {key: d, limit: 5%}]}
      totals:
        derived:
          select: SELECT a, COUNT(*) AS n FROM orders GROUP BY a
          refresh: incremental
          by: changed
          every: 5m
          at: "00:02"
          reconcile: {every: 1d, at: "03:00"}
          description: Orders by customer
          columns: {n: Their number}
          local-indexes: [n, [a, n]]
proxy:
  tls: {certificate: proxy.pem, key: proxy.key}
  require-tls: false
  max-connections: 1000
  server-version: 8.0.36-Shardline
  slow-query: 2s
  slow-log: slow.log
  slow-log-literals: false
  mask-secret: long and random
  gather: {max-rows: 1000, max-bytes: 1MB, connections: 4}
redis: {address: redis, user: ids, password: secret, database: 1, tls: true, key-prefix: shop}
