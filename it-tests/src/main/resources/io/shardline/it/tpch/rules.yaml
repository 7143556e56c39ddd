users:
  app: {password: "${APP_PASSWORD}"}

servers:
  db0: {primary: "127.0.0.1:${DB0_PORT}", user: shardline, password: "${DB_PASSWORD}"}
  db1: {primary: "127.0.0.1:${DB1_PORT}", user: shardline, password: "${DB_PASSWORD}"}

databases:
  tpch:
    shards:
      s0: {server: db0, schema: tpch_0}
      s1: {server: db0, schema: tpch_1}
      s2: {server: db1, schema: tpch_2}
      s3: {server: db1, schema: tpch_3}
    default-shard: s0

    layouts:
      by-order:    {function: hash, shards: [s0, s1, s2, s3]}
      by-customer: {function: mod, shards: [s0, s1, s2, s3]}
      by-part:     {function: mod, shards: [s1, s2, s3, s0]}
      by-stock:    {function: hash, shards: [s2, s3, s0, s1]}
      by-supplier: {function: mod, shards: [s3, s0, s1, s2]}

    tables:
      orders:   {layout: by-order, key: o_orderkey}
      lineitem: {layout: by-order, key: l_orderkey}
      customer: {layout: by-customer, key: c_custkey}
      part:     {layout: by-part, key: p_partkey}
      partsupp: {layout: by-stock, key: ps_partkey}
      supplier: {layout: by-supplier, key: s_suppkey}
      nation:   {broadcast: true}
      region:   {broadcast: true}
