CREATE TABLE countries (
  code CHAR(2) NOT NULL PRIMARY KEY,
  name VARCHAR(40) NOT NULL
);

CREATE TABLE customers (
  id           BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  name         VARCHAR(40) NOT NULL,
  country_code CHAR(2),
  FOREIGN KEY (country_code) REFERENCES countries (code)
);

CREATE TABLE stores (
  id   BIGINT NOT NULL PRIMARY KEY,
  name VARCHAR(40) NOT NULL
);

CREATE TABLE purchases (
  id          BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  customer_id BIGINT NOT NULL,
  store_id    BIGINT NOT NULL,
  amount      DECIMAL(12,2) NOT NULL,
  placed      DATETIME(6) NOT NULL,
  CONSTRAINT purchases_customer FOREIGN KEY (customer_id) REFERENCES customers (id)
);

CREATE TABLE store_ids (sequence_name VARCHAR(255) NOT NULL PRIMARY KEY, next_val BIGINT);
