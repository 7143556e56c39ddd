-- case: partial-expressions-over-aggregates
SELECT MAX(amount) - MIN(amount), COUNT(*) + 1, SUM(amount) / COUNT(amount), AVG(amount) * 1000000, -COUNT(coupon) FROM orders;
SELECT merchant_id, ROUND(AVG(amount), 2), FLOOR(AVG(amount)), CEIL(AVG(user_id % 7)), FLOOR(COUNT(*) / 2), FLOOR(SUM(amount)) FROM orders GROUP BY merchant_id;
SELECT CONCAT(COUNT(*), ':', SUM(quantity), ':', AVG(quantity), ':', MAX(price)), LENGTH(AVG(price)) FROM order_items;
SELECT COUNT(*) - 5000, BIT_OR(views) & 255, BIT_XOR(category_id) + 1, ~BIT_AND(views) FROM products;

-- case: partial-average-as-a-double
SELECT SQRT(AVG(coupon IS NULL)) * 1e6, AVG(amount < 1) * 1e9, CONCAT(POW(AVG(amount), 2)) FROM orders;
SELECT merchant_id % 7, CONCAT(SQRT(AVG(amount))) FROM orders GROUP BY 1;

-- case: partial-no-rows
SELECT COUNT(*) + 1, COALESCE(SUM(amount), 0), IFNULL(MAX(status), 'none'), AVG(amount) + 1, status, BIT_AND(merchant_id) + 0 FROM orders WHERE amount < 0;
SELECT COUNT(*) + 1 FROM orders WHERE amount < 0 GROUP BY 'all';
SELECT status, COUNT(*) + 1 FROM orders WHERE amount < 0 GROUP BY status WITH ROLLUP;
SELECT merchant_id, coupon, COUNT(*) * 2 FROM orders WHERE order_id = 6;

-- case: partial-computed-keys
SELECT DATE(created_at) AS day, ROUND(SUM(amount), 1) FROM orders GROUP BY day;
SELECT YEAR(created_at), MONTH(created_at), COUNT(*) * 2 FROM orders GROUP BY 1, 2 WITH ROLLUP;
SELECT CAST(status AS BINARY) AS s, COUNT(*) + 0 FROM orders GROUP BY s;
SELECT merchant_id % 2 AS merchant_id, COUNT(*) + 0 FROM orders GROUP BY merchant_id;
SELECT amount > 100, amount IS NULL, 1 + COUNT(*) FROM orders GROUP BY amount > 100, amount IS NULL;

-- case: partial-names-and-labels
SELECT MERCHANT_ID, o.Merchant_Id, shop.o.merchant_id, sum( amount )+1, (COUNT(*)) FROM orders o GROUP BY merchant_id HAVING SUM(amount) + 1 > 20000;
-- ordered
SELECT merchant_id, SUM(amount) + 1 AS amount FROM orders GROUP BY merchant_id HAVING amount > 20000 ORDER BY amount DESC;
-- ordered
SELECT merchant_id, COUNT(*) * 2 FROM orders GROUP BY merchant_id ORDER BY `COUNT(*) * 2`, 1 LIMIT 3, 4;
-- error
SELECT COUNT(*) + 1 FROM orders GROUP BY merchant_id HAVING amount > 1;
-- error
SELECT COUNT(*) + missing FROM orders;
-- error
SELECT user_id, COUNT(*) + 1 FROM orders o JOIN users u ON u.user_id = o.user_id GROUP BY o.merchant_id;

-- case: partial-distinct-aggregates
SELECT COUNT(*) / COUNT(DISTINCT user_id), SUM(amount) / COUNT(DISTINCT user_id) FROM orders;
SELECT merchant_id, COUNT(DISTINCT user_id) + COUNT(DISTINCT status), SUM(DISTINCT amount) + 0 FROM orders GROUP BY merchant_id;
SELECT merchant_id, COUNT(DISTINCT user_id) FROM orders GROUP BY merchant_id WITH ROLLUP;
SELECT COUNT(DISTINCT DATE(created_at)) + 0, COUNT(DISTINCT status, coupon) + 0, COUNT(DISTINCT 'a'), COUNT(DISTINCT BINARY status) + 0 FROM orders;
SELECT level, GROUP_CONCAT(DISTINCT region_id ORDER BY region_id DESC SEPARATOR '|'), COUNT(*) FROM users GROUP BY level;

-- case: partial-keeps-what-a-column-cannot-hold
SELECT q * 3, COUNT(*) + 0 FROM (SELECT merchant_id / 3 AS q FROM orders) t GROUP BY q;
SELECT JSON_ARRAY(MAX(attributes), MAX(category_id > 5), MAX(JSON_OBJECT('a', category_id))) FROM products;
SELECT merchant_id, DEFAULT(status), COUNT(*) + 1 FROM orders GROUP BY merchant_id;
SELECT m.region_id, SUM(o.amount) FROM orders o, users u, merchants m WHERE o.user_id = m.merchant_id AND m.merchant_id = u.user_id GROUP BY 1;
-- error
SELECT SUM((amount, 1)) + 1 FROM orders;
-- error
SELECT COUNT(o.*) + 1 FROM orders o;

-- case: partial-average-of-sorted-groups
-- ordered
SELECT merchant_id % 7, AVG(amount) * 1000000, COUNT(DISTINCT status) FROM orders GROUP BY 1 ORDER BY 2;

-- case: merge-variances
SELECT merchant_id, STD(amount), VARIANCE(amount), VAR_SAMP(user_id % 5), STDDEV_SAMP(weight) FROM orders GROUP BY 1;
SELECT order_id DIV 3, VAR_POP(amount), VAR_SAMP(amount) FROM orders GROUP BY 1;
SELECT STD(amount), VAR_SAMP(amount) FROM orders WHERE amount < 0;
SELECT STD(0.1), VAR_POP(weight + 1e9) FROM orders;

-- case: merge-keyset-page
-- ordered
SELECT user_id FROM users WHERE (region_id, name, user_id) >= (3, 'BOB ', 50) ORDER BY region_id, name, user_id LIMIT 30;
-- ordered
SELECT view_id FROM page_views WHERE (visit_time, view_id) < ('2026-03-01', 5) ORDER BY visit_time DESC, view_id DESC LIMIT 9;
SELECT user_id FROM users WHERE (region_id, user_id) > (7, NULL);

-- case: partial-odd-types
SELECT DISTINCT category_id, flags FROM products;
SELECT CONCAT(MIN(level), MAX(level)), MAX(joined) + INTERVAL 1 DAY, SUM(level) + 0 FROM users;
SELECT category_id, MAX(flags) + 0, HEX(MIN(thumb)), TIME_TO_SEC(MAX(lead_time)), MAX(views) - MIN(views) FROM products GROUP BY category_id;
SELECT region_id, MAX(rating) * 2, MIN(rating), SUM(rating) / 2, AVG(rating) + 1 FROM merchants GROUP BY region_id;
SELECT level, flags IS NULL, COUNT(*) + 0 FROM users, products WHERE user_id < 5 GROUP BY level, 2;
SELECT level, SUM(balance) + 0 FROM users GROUP BY level DESC WITH ROLLUP;
SELECT SUM(amount / 3) * 3, AVG(amount / 7) FROM orders;

-- case: partial-groups-keep-their-columns
SELECT level, COUNT(*) FROM users GROUP BY level WITH ROLLUP HAVING level IS NULL;
SELECT flags, COUNT(*) FROM products GROUP BY flags WITH ROLLUP;
SELECT MAX(amount) - MIN(amount), COUNT(*) FROM orders INTO @spread, @n;
SELECT @spread, @n;

-- case: partial-windows-over-groups
SELECT merchant_id, RANK() OVER (ORDER BY SUM(amount) DESC), SUM(COUNT(*)) OVER (ORDER BY merchant_id), 100 * SUM(amount) / SUM(SUM(amount)) OVER () FROM orders GROUP BY merchant_id;
SELECT merchant_id % 7, AVG(AVG(amount)) OVER (), AVG(amount) - LAG(AVG(amount)) OVER (ORDER BY MIN(order_id)) FROM orders GROUP BY 1;

-- case: partial-subqueries
SELECT merchant_id, SUM(amount) / (SELECT SUM(amount) FROM orders) FROM orders GROUP BY merchant_id HAVING COUNT(*) > (SELECT COUNT(*) / 25 FROM orders);
SELECT merchant_id, (SELECT name FROM merchants m WHERE m.merchant_id = o.merchant_id), COUNT(*) FROM orders o GROUP BY merchant_id;
SELECT COUNT(*), SUM(amount) FROM orders WHERE status = 'paid' AND merchant_id IN (SELECT merchant_id FROM merchants WHERE rating > 3);
SELECT COUNT(*) FROM orders o WHERE EXISTS (SELECT 1 FROM merchants WHERE BINARY LEFT(name, 0) = SUBSTR(status, 5) AND merchants.merchant_id = o.merchant_id);
WITH paid AS (SELECT * FROM orders WHERE status = 'paid') SELECT merchant_id, MAX(amount) - MIN(amount) FROM paid GROUP BY merchant_id;

-- case: partial-colocated-joins
SELECT u.level, o.merchant_id, ROUND(SUM(o.amount)), COUNT(DISTINCT u.user_id) FROM users u JOIN orders o ON o.user_id = u.user_id GROUP BY u.level, o.merchant_id;
SELECT r.name, COUNT(o.order_id) + 0, MAX(u.name) IS NULL FROM users u LEFT JOIN orders o USING (user_id) LEFT JOIN regions r ON r.region_id = u.region_id GROUP BY r.name WITH ROLLUP;
-- ordered
SELECT r.region_id, u.region_id + 1, COUNT(*) + 0 FROM users u JOIN regions r ON r.parent_id = u.region_id GROUP BY r.region_id, u.region_id ORDER BY region_id;

-- case: partial-below-a-join-across-layouts
SELECT m.region_id, COUNT(*), SUM(o.amount), AVG(o.amount), MAX(m.rating), COUNT(m.rating), COUNT(DISTINCT m.merchant_id) FROM orders o JOIN merchants m ON m.merchant_id = o.merchant_id WHERE o.status = 'paid' GROUP BY m.region_id;
SELECT name, SUM(amount) FROM merchants JOIN orders USING (merchant_id) WHERE rating > 2 OR amount > 400 GROUP BY merchant_id;
SELECT p.category_id, SUM(i.quantity * i.price) FROM order_items i JOIN products p ON p.sku = i.sku GROUP BY p.category_id;
SELECT p.category_id, SUM(i.quantity) FROM order_items i JOIN products p ON BINARY p.sku = BINARY i.sku GROUP BY p.category_id;
SELECT p.category_id, o.merchant_id, SUM(i.price) FROM products p JOIN order_items i ON p.sku = i.sku JOIN orders o ON o.user_id = i.user_id AND o.order_id = i.order_id WHERE o.status = 'paid' GROUP BY 1, 2;
SELECT m.region_id + o.merchant_id % 2 AS k, SUM(o.amount) FROM orders o, merchants m WHERE m.merchant_id >= o.merchant_id GROUP BY k;
SELECT SUM(m.rating), SUM(o.amount * m.region_id) FROM orders o JOIN merchants m ON m.merchant_id = o.merchant_id;
SELECT DISTINCT m.region_id, o.coupon FROM orders o JOIN merchants m ON m.merchant_id = o.merchant_id;
SELECT COUNT(*) FROM orders, merchants WHERE amount < 0;

-- case: partial-below-an-outer-join
SELECT m.merchant_id, COUNT(*), COUNT(o.order_id), SUM(o.amount), AVG(o.amount + 1), MAX(o.created_at) FROM merchants m LEFT JOIN orders o ON o.merchant_id = m.merchant_id AND o.amount > 495 GROUP BY m.merchant_id;
SELECT m.merchant_id, SUM(COALESCE(o.amount, 1)), COUNT(1), MAX(IFNULL(o.amount, -1)) FROM merchants m LEFT JOIN orders o ON o.merchant_id = m.merchant_id AND o.amount > 495 GROUP BY m.merchant_id;
SELECT m.region_id, COUNT(*) FROM orders o RIGHT JOIN merchants m ON o.merchant_id = m.merchant_id AND o.amount > 495 WHERE o.coupon IS NULL GROUP BY m.region_id;
SELECT m.region_id, COUNT(*), COUNT(m.name), SUM(o.amount) FROM orders o LEFT JOIN merchants m ON o.merchant_id = m.merchant_id AND o.status = 'paid' AND m.rating > 3 GROUP BY m.region_id;

-- case: partial-only-full-group-by
SET sql_mode = 'ONLY_FULL_GROUP_BY';
SELECT DATE_FORMAT(created_at, '%Y-%m') AS month, ROUND(AVG(amount), 3) FROM orders GROUP BY month;
SELECT m.region_id, COUNT(*) + 0 FROM orders o JOIN merchants m ON m.merchant_id = o.merchant_id GROUP BY m.region_id;
-- error
SELECT status, COUNT(*) + 1 FROM orders GROUP BY merchant_id;

-- case: merge-declines-and-another-tier-answers
SELECT merchant_id FROM orders GROUP BY merchant_id HAVING MAX(coupon) = 'c9' AND COUNT(*) > '5x';
SELECT region_id, SUM(DISTINCT name) FROM users GROUP BY region_id;
-- ordered
SELECT MIN(user_id), COUNT(*) FROM users GROUP BY CONVERT(LEFT(email, 1) USING latin7) ORDER BY 1;
-- ordered
SELECT user_id FROM users ORDER BY CONVERT(email USING latin7), user_id LIMIT 10;
SELECT SUM(quantity / 3) FROM order_items;

-- case: found-rows-across-shards
-- ordered
SELECT SQL_CALC_FOUND_ROWS user_id FROM users WHERE balance > 100 ORDER BY name, user_id LIMIT 0;
SELECT FOUND_ROWS();
SELECT SQL_CALC_FOUND_ROWS user_id FROM users ORDER BY user_id LIMIT 5000, 5;
SELECT FOUND_ROWS();
SELECT SQL_CALC_FOUND_ROWS user_id FROM users WHERE region_id = 3;
SELECT FOUND_ROWS();
-- ordered
SELECT SQL_CALC_FOUND_ROWS merchant_id, COUNT(*) FROM orders GROUP BY merchant_id ORDER BY 2 DESC, 1 LIMIT 2;
SELECT FOUND_ROWS();
-- ordered
SELECT SQL_CALC_FOUND_ROWS merchant_id, COUNT(*) + 1 FROM orders GROUP BY merchant_id ORDER BY 1 LIMIT 2;
SELECT FOUND_ROWS();
SELECT SQL_CALC_FOUND_ROWS COUNT(*) FROM orders LIMIT 1, 1;
SELECT FOUND_ROWS();

-- case: found-rows-after-an-empty-page
SELECT order_id FROM orders ORDER BY amount, order_id LIMIT 2500, 5;
SELECT FOUND_ROWS();
SELECT order_id FROM orders ORDER BY amount, order_id LIMIT 250000, 5;
SELECT FOUND_ROWS();
SELECT order_id FROM orders LIMIT 250000, 5;
SELECT FOUND_ROWS();
SELECT merchant_id FROM orders GROUP BY merchant_id LIMIT 100, 5;
SELECT FOUND_ROWS();
SELECT order_id FROM orders WHERE user_id = 42 LIMIT 2500, 5;
SELECT FOUND_ROWS();

-- case: locking-reads-with-a-limit
BEGIN;
-- ordered
SELECT * FROM orders WHERE status = 'new' ORDER BY created_at DESC, order_id LIMIT 2, 3 FOR UPDATE;
-- ordered
SELECT sku, title FROM products USE INDEX (PRIMARY) ORDER BY title, sku LIMIT 4 LOCK IN SHARE MODE;
-- ordered
SELECT u.name, o.order_id FROM users AS u JOIN orders o ON o.user_id = u.user_id ORDER BY u.joined, u.user_id, o.order_id LIMIT 25 FOR UPDATE NOWAIT;
-- ordered
SELECT merchant_id FROM merchants ORDER BY rating DESC, merchant_id LIMIT 3 FOR UPDATE SKIP LOCKED;
SELECT view_id FROM page_views WHERE user_id < -100 LIMIT 3 FOR UPDATE SKIP LOCKED;
SELECT merchant_id FROM merchants ORDER BY name LIMIT 1000 FOR UPDATE;
-- ordered
SELECT merchant_id, COUNT(*) FROM orders GROUP BY merchant_id ORDER BY 1 LIMIT 2 FOR UPDATE;
UPDATE orders SET status = 'mine' WHERE order_id IN (7, 300, 1200);
-- ordered
SELECT order_id FROM orders WHERE status = 'mine' ORDER BY order_id LIMIT 2 FOR UPDATE;
SET sql_select_limit = 3;
-- ordered
SELECT order_id FROM orders ORDER BY amount DESC, order_id FOR UPDATE;
ROLLBACK;
