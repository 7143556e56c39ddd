-- case: complex-insert-select-into-indexed-table
BEGIN;
INSERT INTO orders (order_id, user_id, merchant_id, amount, created_at) SELECT 9000 + merchant_id, merchant_id * 7, merchant_id, rating / 3, '2026-07-01' FROM merchants;
SELECT user_id, amount FROM orders WHERE order_id = 9003;
ROLLBACK;

-- case: complex-insert-select-every-type
BEGIN;
INSERT INTO products SELECT CONCAT('c-', sku), title, category_id, attributes, thumb, views, lead_time, flags FROM products WHERE LENGTH(sku) < 20;
SELECT * FROM products WHERE sku LIKE 'c-%';
ROLLBACK;

-- case: complex-insert-select-upsert-names-the-query
BEGIN;
INSERT INTO merchants (merchant_id, name, region_id) SELECT * FROM (SELECT merchant_id AS m, 'new' AS label, COUNT(*) AS n FROM orders GROUP BY merchant_id) d ON DUPLICATE KEY UPDATE region_id = n, name = CONCAT(label, m);
SELECT * FROM merchants;
ROLLBACK;

-- case: complex-insert-select-generates-ids
BEGIN;
INSERT INTO orders (user_id, merchant_id, coupon, created_at) SELECT merchant_id, 1, 'GEN', '2026-07-01' FROM merchants ORDER BY merchant_id DESC LIMIT 5;
SELECT user_id FROM orders WHERE order_id = LAST_INSERT_ID();
ROLLBACK;

-- case: complex-subqueries-among-values
BEGIN;
INSERT INTO merchants (merchant_id, name, region_id) VALUES ((SELECT MAX(user_id) + 1 FROM users WHERE user_id < 150), (SELECT name FROM users WHERE user_id = 43), merchant_id + (SELECT COUNT(*) FROM regions));
SELECT * FROM merchants WHERE merchant_id = 150;
ROLLBACK;

-- case: complex-replace-moves-an-order
BEGIN;
REPLACE INTO orders (order_id, user_id, merchant_id, created_at) VALUES (5, 1, 1, '2026-07-01'), (9001, 2, 1, '2026-07-01'), (9001, 3, 2, '2026-07-01');
SELECT order_id, user_id, merchant_id FROM orders WHERE order_id IN (5, 9001);
ROLLBACK;

-- case: complex-upsert-changes-the-key
BEGIN;
INSERT INTO merchants (merchant_id, name) VALUES (1, 'p'), (101, 'q'), (2, 'r') ON DUPLICATE KEY UPDATE merchant_id = merchant_id + 205, name = VALUES(name);
SELECT * FROM merchants WHERE merchant_id IN (1, 2, 101, 206, 207);
ROLLBACK;

-- case: complex-update-moves-rows-of-every-type
BEGIN;
UPDATE products SET sku = CONCAT('m', sku), views = views DIV 2 WHERE LENGTH(sku) < 20;
SELECT * FROM products;
SELECT title FROM products WHERE sku = 'MSKU-00001';
ROLLBACK;

-- case: complex-update-shifts-keys-in-order
BEGIN;
-- error
UPDATE merchants SET merchant_id = merchant_id + 1 ORDER BY merchant_id;
UPDATE merchants SET merchant_id = merchant_id + 1, region_id = merchant_id ORDER BY merchant_id DESC;
SELECT * FROM merchants WHERE merchant_id IN (1, 2, 9);
ROLLBACK;

-- case: complex-update-ignore-skips-duplicates
BEGIN;
UPDATE IGNORE merchants SET merchant_id = merchant_id * 2 WHERE merchant_id > 7 ORDER BY merchant_id;
SELECT * FROM merchants;
ROLLBACK;

-- case: complex-subquery-sees-earlier-assignment
BEGIN;
UPDATE orders SET merchant_id = merchant_id % 3 + 1, coupon = (SELECT name FROM merchants m WHERE m.merchant_id = orders.merchant_id) WHERE user_id IN (1, 2, 42);
SELECT order_id, merchant_id, coupon FROM orders WHERE user_id IN (1, 2, 42);
ROLLBACK;

-- case: complex-update-writes-two-layouts
BEGIN;
UPDATE orders o JOIN merchants m ON m.merchant_id = o.merchant_id SET o.coupon = m.name, m.rating = 0.5 WHERE o.amount > 880;
SELECT order_id, coupon FROM orders WHERE amount > 880;
SELECT * FROM merchants;
ROLLBACK;

-- case: complex-delete-from-two-layouts
BEGIN;
DELETE m, o FROM merchants m LEFT JOIN orders o ON o.merchant_id = m.merchant_id AND o.amount > 890 WHERE m.rating < 3;
SELECT COUNT(*), SUM(order_id) FROM orders;
SELECT merchant_id FROM merchants;
ROLLBACK;

-- case: complex-update-unsharded-from-sharded
BEGIN;
UPDATE categories c JOIN (SELECT category_id, COUNT(*) AS n FROM products GROUP BY category_id) p USING (category_id) SET c.name = CONCAT(c.name, ' (', p.n, ')');
SELECT * FROM categories;
ROLLBACK;

-- case: complex-update-numbers-rows
BEGIN;
SET @n = 0;
UPDATE merchants SET region_id = (@n := @n + 1) ORDER BY name DESC, merchant_id;
SELECT merchant_id, region_id, @n FROM merchants;
ROLLBACK;

-- case: complex-update-leading-table-sees-earlier-assignments
BEGIN;
UPDATE orders o JOIN merchants m USING (merchant_id) SET o.amount = m.rating, o.weight = o.amount WHERE o.order_id = 7;
UPDATE merchants m JOIN orders o USING (merchant_id) SET o.amount = o.amount + m.rating, o.weight = o.amount WHERE o.order_id = 3;
UPDATE merchants m JOIN orders o USING (merchant_id) SET m.rating = m.rating + 1, o.weight = m.rating WHERE m.merchant_id = 12;
SELECT * FROM orders WHERE order_id <= 20 OR merchant_id = 12;
ROLLBACK;

-- case: complex-update-simultaneous-assignment
SET sql_mode = 'STRICT_ALL_TABLES,SIMULTANEOUS_ASSIGNMENT';
BEGIN;
UPDATE users SET balance = balance + 1, name = CONCAT(balance, (SELECT MAX(merchant_id) FROM merchants)) WHERE user_id IN (1, 2, 3);
SELECT * FROM users WHERE user_id IN (1, 2, 3);
ROLLBACK;

-- case: complex-update-subquery-sees-assigned-float
BEGIN;
UPDATE merchants SET rating = rating + 0.1, name = CONCAT(rating, '/', (SELECT COUNT(*) FROM users)), region_id = rating * 1e8 + (SELECT COUNT(*) FROM orders);
SELECT * FROM merchants;
ROLLBACK;

-- case: complex-update-stores-average-as-text
BEGIN;
UPDATE users SET email = (SELECT AVG(amount) FROM orders), name = (SELECT SUM(amount) / COUNT(*) FROM orders) WHERE user_id IN (1, 2);
SELECT * FROM users WHERE user_id IN (1, 2);
ROLLBACK;

-- case: complex-update-swaps-shard-keys
BEGIN;
UPDATE orders a JOIN orders b ON a.order_id = 5 AND b.order_id = 7 SET a.user_id = b.user_id, b.user_id = a.user_id;
SELECT * FROM orders WHERE order_id = 5;
SELECT * FROM orders WHERE order_id = 7;
SELECT order_id FROM orders WHERE user_id = 42;
ROLLBACK;

-- case: complex-update-sorted-only-warns-of-its-condition
BEGIN;
UPDATE orders SET amount = 1 WHERE coupon = 0 ORDER BY amount, order_id LIMIT 3;
UPDATE products SET sku = CONCAT('was ', title) WHERE sku = 1e9;
SELECT order_id FROM orders WHERE amount = 1;
ROLLBACK;
