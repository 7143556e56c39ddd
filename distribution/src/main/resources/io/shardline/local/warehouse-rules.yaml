# A small data warehouse on four shards over two servers. docs/warehouse.md walks through it.
users:
  app: {password: "${APP_PASSWORD}", databases: [warehouse]}
  ops: {password: "${OPS_PASSWORD}", access: admin}
  bi:
    password: "${BI_PASSWORD}"
    access: read-only
    databases: [warehouse]
    masks: {users.phone: phone, users.email: email, users.birthday: "null", logins.ip: hash}

servers:
  db0: {primary: "127.0.0.1:${DB0_PORT}", replicas: ["127.0.0.1:${REPLICA_PORT}"], user: shardline, password: "${DB_PASSWORD}"}
  db1: {primary: "127.0.0.1:${DB1_PORT}", user: shardline, password: "${DB_PASSWORD}"}

databases:
  warehouse:
    shards:
      s0: {server: db0, schema: warehouse_0}
      s1: {server: db0, schema: warehouse_1}
      s2: {server: db1, schema: warehouse_2}
      s3: {server: db1, schema: warehouse_3}
    default-shard: s0

    layouts:
      by-user:    {function: hash, shards: [s0, s1, s2, s3]}
      by-product: {function: hash, shards: [s0, s1, s2, s3]}
      by-event:   {function: hash, shards: [s0, s1, s2, s3]}
      by-visitor:
        function: hash
        shards: [s0, s1, s2, s3]
        hot-keys: [{key: "0000000007", shards: [s0, s1, s2, s3]}]   # a third of all views

    tables:
      # The business's own tables.
      users:      {layout: by-user, key: user_id, quality: {every: 1m, null-rate: {phone: 0%, email: 15%}, duplicates: [phone]}}
      orders:     {layout: by-user, key: user_id, quality: {every: 1m, row-swing: 20%, duplicates: [order_id]}}
      products:   {layout: by-product, key: product_id}
      provinces:  {broadcast: true}
      categories: {broadcast: true}

      # Events as they were delivered: at least once.
      coupon_payments: {layout: by-user, key: user_id}
      favourites:      {layout: by-user, key: user_id}
      registrations:   {layout: by-user, key: user_id}
      logins:          {layout: by-user, key: user_id}
      page_views:
        layout: by-visitor
        key: visitor_id
        salt: event_id
        split: {by: dt, every: day, ahead: 1, keep: 30d}
        quality:
          every: 1m
          row-swing: 20%
          null-rate: {user_id: 60%}
          duplicates: [{key: event_id, limit: 10%}]

      # Details: the last delivery of each event.
      coupon_payment_details:
        layout: by-user
        key: user_id
        quality: {every: 1m, duplicates: [event_id, order_id]}
        derived:
          description: Each coupon payment once
          select: >
            SELECT event_id, user_id, order_id, coupon_id, discount, occurred_at
            FROM (SELECT e.*, ROW_NUMBER() OVER (PARTITION BY event_id ORDER BY received_at DESC) AS n FROM coupon_payments e) t
            WHERE n = 1
      favourite_details:
        layout: by-product
        key: product_id
        derived:
          description: Each favourite once, beside its product
          select: >
            SELECT event_id, user_id, product_id, occurred_at
            FROM (SELECT e.*, ROW_NUMBER() OVER (PARTITION BY event_id ORDER BY received_at DESC) AS n FROM favourites e) t
            WHERE n = 1
      registration_details:
        layout: by-user
        key: user_id
        derived:
          description: Each registration once
          select: >
            SELECT event_id, user_id, channel, occurred_at
            FROM (SELECT e.*, ROW_NUMBER() OVER (PARTITION BY event_id ORDER BY received_at DESC) AS n FROM registrations e) t
            WHERE n = 1
      login_details:
        layout: by-user
        key: user_id
        derived:
          description: Each login once
          select: >
            SELECT event_id, user_id, ip, occurred_at
            FROM (SELECT e.*, ROW_NUMBER() OVER (PARTITION BY event_id ORDER BY received_at DESC) AS n FROM logins e) t
            WHERE n = 1
      page_view_details:
        layout: by-event
        key: event_id
        quality: {every: 1m, duplicates: [event_id]}
        derived:
          description: Each page view once, spread evenly
          select: >
            SELECT event_id, visitor_id, user_id, page, dt, occurred_at
            FROM (SELECT e.*, ROW_NUMBER() OVER (PARTITION BY event_id ORDER BY received_at DESC) AS n FROM page_views e) t
            WHERE n = 1
          local-indexes: [dt]

      # Reports.
      orders_wide:
        layout: by-user
        key: user_id
        quality: {every: 1m, null-rate: {province: 0%, category: 0%}, duplicates: [order_id]}
        derived:
          description: Each order with its buyer, product and coupon
          columns: {paid: The amount less the coupon's discount}
          select: >
            SELECT o.order_id, o.user_id, u.phone, v.name AS province, o.product_id, c.name AS category, o.status,
                   o.amount, d.coupon_id, o.amount - COALESCE(d.discount, 0) AS paid, DATE(o.created_at) AS day
            FROM orders o
            LEFT JOIN users u ON u.user_id = o.user_id
            LEFT JOIN provinces v ON v.province_id = u.province_id
            LEFT JOIN products p ON p.product_id = o.product_id
            LEFT JOIN categories c ON c.category_id = p.category_id
            LEFT JOIN coupon_payment_details d ON d.user_id = o.user_id AND d.order_id = o.order_id
          local-indexes: [[day, province, category]]
      gmv_daily:
        derived:
          description: Paid orders by province, category and day
          columns: {gmv: "Gross merchandise value, before coupons"}
          select: >
            SELECT province, category, day, COUNT(*) AS orders, COUNT(DISTINCT user_id) AS buyers, SUM(amount) AS gmv
            FROM orders_wide WHERE status = 'paid' GROUP BY province, category, day
      user_profiles:
        layout: by-user
        key: user_id
        derived:
          description: What each user has paid in the last 30 days, and for what
          refresh: full
          every: 1h
          select: >
            WITH spending AS (
              SELECT user_id, category, SUM(paid) AS spent,
                     ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY SUM(paid) DESC, category) AS place
              FROM orders_wide WHERE status = 'paid' AND day > CURDATE() - INTERVAL 30 DAY GROUP BY user_id, category)
            SELECT u.user_id, u.email, COALESCE(SUM(s.spent), 0) AS spend_30d,
                   GROUP_CONCAT(CASE WHEN s.place <= 3 THEN s.category END ORDER BY s.place) AS top_categories
            FROM users u LEFT JOIN spending s ON s.user_id = u.user_id GROUP BY u.user_id, u.email
