CREATE TABLE provinces (
  province_id CHAR(2) NOT NULL PRIMARY KEY,
  name        VARCHAR(32) NOT NULL
) DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;

CREATE TABLE categories (
  category_id CHAR(2) NOT NULL PRIMARY KEY,
  name        VARCHAR(32) NOT NULL
) DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;

CREATE TABLE products (
  product_id  CHAR(6) NOT NULL PRIMARY KEY,
  category_id CHAR(2) NOT NULL,
  price       DECIMAL(16,2) NOT NULL,
  KEY (category_id)
) DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;

CREATE TABLE users (
  user_id     CHAR(8) NOT NULL PRIMARY KEY,
  province_id CHAR(2) NOT NULL,
  phone       VARCHAR(20),
  email       VARCHAR(64),
  birthday    DATE,
  KEY (province_id)
) DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;

CREATE TABLE orders (
  order_id    CHAR(10) NOT NULL,
  user_id     CHAR(8) NOT NULL,
  product_id  CHAR(6) NOT NULL,
  amount      DECIMAL(16,2) NOT NULL,
  status      VARCHAR(16) NOT NULL,
  created_at  DATETIME NOT NULL,
  PRIMARY KEY (user_id, order_id),
  KEY (product_id)
) DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;

-- An event that is delivered again has the same event_id, and a later received_at.
CREATE TABLE coupon_payments (
  event_id    CHAR(12) NOT NULL,
  user_id     CHAR(8) NOT NULL,
  order_id    CHAR(10) NOT NULL,
  coupon_id   CHAR(4) NOT NULL,
  discount    DECIMAL(16,2) NOT NULL,
  occurred_at DATETIME NOT NULL,
  received_at DATETIME(3) NOT NULL,
  PRIMARY KEY (user_id, event_id, received_at),
  KEY (event_id)
) DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;

CREATE TABLE favourites (
  event_id    CHAR(12) NOT NULL,
  user_id     CHAR(8) NOT NULL,
  product_id  CHAR(6) NOT NULL,
  occurred_at DATETIME NOT NULL,
  received_at DATETIME(3) NOT NULL,
  PRIMARY KEY (user_id, event_id, received_at),
  KEY (event_id)
) DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;

CREATE TABLE registrations (
  event_id    CHAR(12) NOT NULL,
  user_id     CHAR(8) NOT NULL,
  channel     VARCHAR(16) NOT NULL,
  occurred_at DATETIME NOT NULL,
  received_at DATETIME(3) NOT NULL,
  PRIMARY KEY (user_id, event_id, received_at),
  KEY (event_id)
) DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;

CREATE TABLE logins (
  event_id    CHAR(12) NOT NULL,
  user_id     CHAR(8) NOT NULL,
  ip          VARCHAR(45) NOT NULL,
  occurred_at DATETIME NOT NULL,
  received_at DATETIME(3) NOT NULL,
  PRIMARY KEY (user_id, event_id, received_at),
  KEY (event_id)
) DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;

-- An anonymous view has no user_id. dt is the day as text, such as '2026-01-31'.
CREATE TABLE page_views (
  event_id    CHAR(12) NOT NULL,
  visitor_id  CHAR(10) NOT NULL,
  user_id     CHAR(8),
  page        VARCHAR(64) NOT NULL,
  dt          CHAR(10) NOT NULL,
  occurred_at DATETIME NOT NULL,
  received_at DATETIME(3) NOT NULL,
  PRIMARY KEY (visitor_id, event_id, dt, received_at),
  KEY (event_id)
) DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
