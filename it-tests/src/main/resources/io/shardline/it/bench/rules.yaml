users:
  shardline: {password: "${DB_PASSWORD}"}
servers:
  db: {primary: "127.0.0.1:${DB_PORT}", user: shardline, password: "${DB_PASSWORD}"}
databases:
  plain:
    shards:
      s0: {server: db, schema: plain_0}
  sharded:
    shards:
      s0: {server: db, schema: sharded_0}
      s1: {server: db, schema: sharded_1}
      s2: {server: db, schema: sharded_2}
      s3: {server: db, schema: sharded_3}
    default-shard: s0
    layouts:
      by-hash: {function: hash, shards: [s0, s1, s2, s3]}
      by-mod: {function: mod, shards: [s0, s1, s2, s3]}
    tables:
      sbtest1: {layout: by-hash, key: id}
      events: {layout: by-hash, key: id}
      loaded: {layout: by-hash, key: id}
      indexed: {layout: by-hash, key: id, indexes: [k]}
      looked_up: {layout: by-hash, key: id, indexes: [k]}
      unique_keys: {layout: by-hash, key: id}
      segment_ids: {layout: by-hash, key: id}
      snowflake_ids: {layout: by-hash, key: id, ids: snowflake}
      altered: {layout: by-hash, key: id}
      orders_1: {layout: by-hash, key: user_id, trusted: [id]}
      orders_10: {layout: by-hash, key: user_id, trusted: [id]}
      merchants_1: {layout: by-mod, key: id}
      merchants_10: {layout: by-mod, key: id}
