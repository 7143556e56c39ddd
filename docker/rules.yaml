# yaml-language-server: $schema=../docs/rules.schema.json
users:
  app: {password: "${APP_PASSWORD}", databases: [shop]}
  ops: {password: "${OPS_PASSWORD}", access: admin}

servers: # give each a `disk`, such as 100GB, for the forecast of when it fills
  db0: {primary: "db0:3306", replicas: ["db0-replica:3306"], user: shardline, password: "${DB_PASSWORD}"}
  db1: {primary: "db1:3306", user: shardline, password: "${DB_PASSWORD}"}

databases:
  shop:
    shards:
      s0: {server: db0, schema: shop_0}
      s1: {server: db0, schema: shop_1}
      s2: {server: db1, schema: shop_2}
      s3: {server: db1, schema: shop_3}
    default-shard: s0
    layouts:
      by-user: {function: hash, shards: [s0, s1, s2, s3]}
    tables:
      users: {layout: by-user, key: user_id}
      orders: {layout: by-user, key: user_id, ids: snowflake}
      regions: {broadcast: true}
