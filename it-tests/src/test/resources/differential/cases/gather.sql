-- case: gather-errors-are-one-servers
-- error
SELECT name FROM users u JOIN merchants m ON m.region_id = u.region_id;
-- error
SELECT nothing FROM users u JOIN merchants m ON m.region_id = u.region_id;
-- error
SELECT u.name FROM users u JOIN merchants m ON m.region_id = u.region_id WHERE crm.u.user_id = 1;
-- error
SELECT u.name FROM users u USE INDEX (nothing) JOIN merchants m ON m.region_id = u.region_id;
-- error
SELECT u.name FROM users u JOIN merchants m ON m.region_id = u.region_id WHERE u.user_id = 1 garbage;
-- error
SELECT user_id FROM users WHERE user_id IN (SELECT merchant_id, name FROM merchants);
-- error
SELECT user_id FROM users UNION SELECT merchant_id, name FROM merchants LIMIT 1;
SET sql_mode = 'ONLY_FULL_GROUP_BY';
-- error
SELECT u.name, COUNT(*) FROM users u JOIN merchants m ON m.region_id = u.region_id GROUP BY m.name;

-- case: gather-too-many-rows-only-if-evaluated
SELECT name FROM users WHERE user_id = 999999 AND region_id = (SELECT region_id FROM regions WHERE region_id = 1);
SELECT u.user_id, (SELECT o.order_id FROM orders o WHERE o.merchant_id = u.user_id) FROM users u WHERE u.user_id > 190;
-- error
SELECT u.user_id, (SELECT o.order_id FROM orders o WHERE o.merchant_id = u.user_id) FROM users u WHERE u.user_id = 3;

-- case: gather-labels
SELECT (SELECT COUNT(*) FROM orders), (SELECT  MAX( name ) FROM merchants) = 'x', shop.users.user_id, DATABASE() FROM shop.users WHERE user_id < 3;
SELECT * FROM (SELECT merchant_id, COUNT( * ), SUM(amount)*2, 'k', 7 FROM orders GROUP BY merchant_id) t JOIN merchants USING (merchant_id);
SELECT COUNT(*) + 1, MAX(USER_ID), 'users' FROM users UNION ALL SELECT 1, MIN(merchant_id), name FROM merchants WHERE merchant_id IN (3, 99) GROUP BY name;
SELECT * FROM (SELECT * FROM products ORDER BY sku LIMIT 7) p LEFT JOIN categories c USING (category_id);

-- case: gather-index-hints
SELECT o.order_id, m.name FROM orders AS o FORCE INDEX (by_user) IGNORE INDEX FOR ORDER BY (by_time) JOIN merchants m USE INDEX () ON m.merchant_id = o.merchant_id WHERE o.user_id = 7;

-- case: gather-filters-that-accept-nulls
SELECT m.merchant_id, o.order_id FROM merchants m LEFT JOIN orders o ON o.merchant_id = m.merchant_id AND o.amount > 880 WHERE o.coupon IS NULL OR o.user_id = 1;
SELECT m.merchant_id, o.order_id FROM merchants m LEFT JOIN orders o ON o.merchant_id = m.merchant_id WHERE o.user_id <=> NULL;
SELECT m.merchant_id, o.order_id FROM merchants m LEFT JOIN orders o ON o.merchant_id = m.merchant_id WHERE (o.amount > 5) IS NOT TRUE;
SELECT r.region_id, m.merchant_id, o.order_id FROM regions r LEFT JOIN (merchants m LEFT JOIN orders o ON o.merchant_id = m.merchant_id) ON m.region_id = r.region_id AND IFNULL(o.amount, 0) < 3;
SELECT * FROM (SELECT m.merchant_id, o.amount FROM merchants m LEFT JOIN orders o ON o.merchant_id = m.merchant_id) t WHERE COALESCE(amount, 0) < 3;

-- case: gather-implied-filters
SELECT o.order_id, m.name FROM orders o, merchants m WHERE (o.merchant_id = m.merchant_id AND o.amount > 880 AND m.rating > 2) OR (m.merchant_id = o.merchant_id AND o.user_id = 7);
SELECT o.order_id FROM orders o, merchants m WHERE o.merchant_id = m.merchant_id AND (m.merchant_id IN (3, 4) OR m.name LIKE '%9') AND o.amount BETWEEN 1 AND 90;
SELECT i.order_id, p.title FROM order_items i JOIN products p ON p.sku = i.sku WHERE i.sku IN ('SKU-00003', 'sku-00004 ');
SELECT COUNT(*) FROM order_items i JOIN products p ON p.sku = i.sku WHERE BINARY i.sku = 'SKU-00003' OR i.sku IN (1, 2);
SELECT COUNT(*) FROM (SELECT DISTINCT status FROM orders) s JOIN merchants m ON m.merchant_id = 1 WHERE s.status = 'NEW';
SELECT * FROM orders o JOIN merchants m ON m.merchant_id = o.merchant_id WHERE 1 = 0;
SELECT * FROM orders o JOIN merchants m ON m.merchant_id = o.merchant_id LIMIT 0;
SELECT COUNT(*) FROM orders o LEFT JOIN merchants m ON 1 = 0;

-- case: gather-filter-through-union
SELECT * FROM (SELECT user_id, order_id FROM orders UNION ALL SELECT user_id, view_id FROM page_views) t WHERE user_id = 7;
SELECT u.name, t.n FROM users u JOIN (SELECT user_id, COUNT(*) AS n FROM orders GROUP BY user_id UNION ALL SELECT user_id, quantity FROM order_items) t USING (user_id) WHERE u.balance > 4900;
SELECT * FROM (SELECT merchant_id FROM orders EXCEPT SELECT merchant_id FROM merchants) t WHERE merchant_id > 10;

-- case: gather-keys-of-other-types
SELECT u.user_id, o.order_id FROM users u JOIN orders o ON o.amount = u.user_id WHERE u.level = 'gold';
SELECT m.merchant_id, p.sku FROM merchants m JOIN products p ON p.sku = m.merchant_id - 1 WHERE m.merchant_id < 3;
SELECT m.merchant_id, p.sku FROM merchants m JOIN products p ON p.sku = CONCAT('SKU-0000', m.merchant_id) WHERE m.merchant_id IN (1, 2);
SELECT u.user_id, v.view_id FROM users u JOIN page_views v ON v.visit_time = u.joined WHERE u.user_id IN (1, 2, 3);
SELECT o.order_id, m.name FROM orders o LEFT JOIN merchants m ON m.merchant_id = o.merchant_id + 1 WHERE o.user_id = 7;
SELECT u.user_id, m.name FROM users u LEFT JOIN orders o ON o.user_id = u.user_id AND o.amount > 890 JOIN merchants m ON m.merchant_id = COALESCE(o.merchant_id, 2) WHERE u.user_id IN (1, 2, 3);

-- case: gather-keys-into-grouped-table
SELECT m.name, t.total, t.mean * 1000 FROM merchants m LEFT JOIN (SELECT merchant_id, SUM(amount) AS total, AVG(amount) AS mean FROM orders WHERE status = 'new' OR amount > 9 GROUP BY merchant_id) t ON t.merchant_id = m.merchant_id WHERE m.merchant_id IN (2, 3);
SELECT u.name, t.n FROM users u JOIN (SELECT user_id, COUNT(*) AS n FROM page_views GROUP BY user_id HAVING n > 1) t USING (user_id) WHERE u.level = 'gold';
SELECT t.month, t.n, m.name FROM (SELECT DATE_FORMAT(created_at, '%Y-%m') AS month, COUNT(*) AS n FROM orders GROUP BY 1) t JOIN merchants m ON m.merchant_id = 1;
SELECT t.* FROM (SELECT region_id, MAX(rating) AS best, MIN(name) AS first FROM merchants GROUP BY region_id WITH ROLLUP) t LEFT JOIN users u ON u.user_id = t.region_id;
SELECT t.v + 0, t.v FROM (SELECT region_id, MAX(level) AS v FROM users GROUP BY region_id) t JOIN merchants m ON m.merchant_id = t.region_id;

-- case: gather-subquery-keeps-hidden-digits
SELECT (SELECT AVG(quantity) FROM order_items) * 1000000, (SELECT SUM(amount) / 7 FROM orders) * 100000;
SELECT AVG(quantity) FROM order_items UNION ALL SELECT 1.00000001;
SELECT order_id, amount / (SELECT AVG(amount) FROM orders) FROM orders WHERE user_id = 7;
SELECT COUNT(*) FROM order_items WHERE quantity >= (SELECT AVG(quantity) FROM order_items);

-- case: gather-subquery-values
SELECT COUNT(*) FROM users WHERE region_id NOT IN (SELECT region_id FROM merchants WHERE rating > 99);
SELECT COUNT(*) FROM users WHERE region_id + 1 IN (SELECT region_id FROM merchants WHERE rating > 99) IS FALSE;
SELECT COUNT(*) FROM users WHERE region_id <=> (SELECT region_id FROM merchants WHERE rating > 99);
SELECT order_id FROM orders WHERE created_at = (SELECT MAX(created_at) FROM orders);
SELECT merchant_id FROM merchants WHERE rating = (SELECT MAX(rating) FROM merchants);
SELECT order_id FROM orders WHERE weight > (SELECT MAX(weight) * 0.99 FROM orders);
SELECT user_id FROM users WHERE level = (SELECT level FROM users WHERE email = 'u43@example.test');
SELECT user_id FROM users WHERE name = (SELECT MAX(name) FROM users);
SELECT user_id FROM users WHERE joined > (SELECT MAX(view_id) FROM page_views);
SELECT (SELECT COUNT(*) FROM users WHERE region_id IN (SELECT region_id FROM merchants)) FROM regions WHERE region_id = 1;

-- case: gather-outer-aggregate
SELECT region_id, (SELECT SUM(u.balance) FROM merchants m WHERE m.merchant_id = 1) FROM users u GROUP BY region_id;

-- case: gather-top-rows
-- ordered
SELECT o.order_id, m.name FROM orders o LEFT JOIN merchants m ON m.merchant_id = o.merchant_id WHERE o.amount > 5 ORDER BY o.amount DESC, o.order_id LIMIT 3, 5;
-- ordered
SELECT o.order_id AS amount, m.name FROM orders o JOIN merchants m ON m.merchant_id = o.merchant_id ORDER BY amount DESC, m.name LIMIT 7;
-- ordered
SELECT o.order_id FROM orders o JOIN merchants m ON m.merchant_id = o.merchant_id AND m.rating * 100 > o.amount + 440 ORDER BY o.order_id LIMIT 9;
-- ordered
SELECT o.order_id FROM orders o WHERE NOT EXISTS (SELECT 1 FROM merchants m WHERE m.merchant_id = o.merchant_id) ORDER BY o.amount * 2, o.order_id LIMIT 20;
SELECT COUNT(*) FROM (SELECT o.order_id FROM orders o JOIN merchants m ON m.merchant_id = o.merchant_id LIMIT 150) t;

-- case: gather-union-limit
-- ordered
SELECT 'o' AS kind, user_id, order_id FROM orders UNION ALL SELECT 'v', user_id, view_id FROM page_views ORDER BY user_id DESC, 1, order_id LIMIT 4, 9;
-- ordered
SELECT region_id FROM users UNION SELECT region_id FROM merchants ORDER BY region_id DESC LIMIT 2, 3;
-- ordered
SELECT level FROM users UNION ALL SELECT name FROM merchants ORDER BY 1 LIMIT 3;
SELECT region_id FROM users EXCEPT ALL SELECT region_id FROM merchants;
WITH c AS (SELECT region_id FROM users) (SELECT region_id FROM c) UNION (SELECT region_id FROM merchants);

-- case: gather-common-table-read-twice
WITH t AS (SELECT merchant_id, SUM(amount) AS total FROM orders GROUP BY merchant_id) SELECT m.name, t.total FROM t JOIN merchants m USING (merchant_id) WHERE total = (SELECT MAX(total) FROM t);
WITH t AS (SELECT user_id, region_id FROM users WHERE user_id < 9), s AS (SELECT * FROM t) SELECT a.user_id, b.user_id FROM s a JOIN s b USING (region_id) WHERE a.user_id = 1;
WITH unused AS (SELECT * FROM orders), t (id) AS (SELECT merchant_id FROM merchants) SELECT COUNT(*) FROM t, users;

-- case: gather-recursion
WITH RECURSIVE w (id, step) AS (SELECT order_id, 0 FROM orders WHERE order_id = 1 UNION ALL SELECT o.order_id, w.step + 1 FROM w JOIN orders o ON o.order_id = w.id * 3) SELECT w.*, m.name FROM w LEFT JOIN merchants m ON m.merchant_id = w.id;
WITH RECURSIVE w (id) AS (SELECT 7 UNION SELECT o.merchant_id FROM w JOIN orders o ON o.order_id = w.id) SELECT id FROM w;
WITH RECURSIVE days (d) AS (SELECT DATE '2026-01-01' UNION ALL SELECT d + INTERVAL 1 DAY FROM days WHERE d < '2026-01-09') SELECT d, COUNT(v.view_id) FROM days LEFT JOIN page_views v ON DATE(v.visit_time) = d GROUP BY d;

-- case: gather-named-window
SELECT merchant_id, RANK() OVER w, SUM(rating) OVER (w ROWS UNBOUNDED PRECEDING) FROM merchants WINDOW w AS (PARTITION BY region_id ORDER BY name, merchant_id);
SELECT merchant_id, RANK() OVER w FROM merchants WINDOW w AS (ORDER BY (SELECT MAX(order_id) FROM orders WHERE orders.merchant_id = merchants.merchant_id));

-- case: gather-found-rows
SELECT SQL_CALC_FOUND_ROWS o.order_id FROM orders o JOIN merchants m USING (merchant_id) ORDER BY o.order_id LIMIT 2;
SELECT FOUND_ROWS();
SELECT SQL_CALC_FOUND_ROWS COUNT(*) FROM users UNION ALL SELECT merchant_id FROM merchants ORDER BY 1 LIMIT 2;
SELECT FOUND_ROWS();

-- case: gather-variables
SET @n = 0, @u = 7;
SELECT @n := @n + 1, merchant_id FROM merchants;
SELECT @n;
SELECT t.user_id, @r := @r + 1 FROM (SELECT user_id FROM users ORDER BY balance DESC, user_id LIMIT 5) t, (SELECT @r := 0) r;
SELECT COUNT(*), MAX(m.name) INTO @c, @m FROM orders o JOIN merchants m USING (merchant_id) WHERE o.user_id = @u;
SELECT @c, @m;
SELECT merchant_id, RAND(3) FROM merchants;
SELECT merchant_id FROM merchants WHERE RAND(3) < 0.5 AND rating > 2;
SELECT merchant_id, ROWNUM() FROM merchants WHERE rating > 1 AND ROWNUM() <= 4;
DO (SELECT @d := COUNT(*) FROM users);
SELECT @d;

-- case: gather-sees-own-writes
BEGIN;
INSERT INTO merchants VALUES (900, 'new', 77, 1);
INSERT INTO regions VALUES (77, 'new', NULL);
INSERT INTO categories VALUES (77, 'new');
UPDATE orders SET merchant_id = 900 WHERE user_id = 7;
SELECT o.order_id, r.name, c.name FROM orders o JOIN merchants m USING (merchant_id) JOIN regions r USING (region_id) JOIN categories c ON c.category_id = r.region_id;
SELECT o.order_id, m.name FROM orders o JOIN merchants m USING (merchant_id) WHERE o.user_id = 7 FOR UPDATE;
SELECT o.order_id FROM orders o JOIN merchants m USING (merchant_id) WHERE m.rating > 3 ORDER BY o.order_id LIMIT 3 FOR UPDATE SKIP LOCKED;
(SELECT region_id FROM users LOCK IN SHARE MODE) UNION (SELECT region_id FROM merchants FOR UPDATE);
ROLLBACK;

-- case: gather-default-of-column
SELECT DEFAULT(u.level), DEFAULT(status), m.name FROM users u JOIN orders o USING (user_id) JOIN merchants m USING (merchant_id) WHERE u.user_id = 7;

-- case: gather-joins-without-parentheses
SELECT r.region_id, COUNT(o.order_id) FROM regions r LEFT JOIN merchants m JOIN orders o ON o.merchant_id = m.merchant_id AND o.amount > 880 ON m.region_id = r.region_id GROUP BY r.region_id;
SELECT u.user_id, i.line FROM users u LEFT JOIN orders o LEFT JOIN order_items i ON i.order_id = o.order_id AND i.user_id = o.user_id ON o.user_id = u.user_id WHERE u.user_id < 5;
SELECT COUNT(*) FROM regions r JOIN merchants m JOIN users u ON u.region_id = r.region_id AND m.merchant_id = r.region_id;
SELECT COUNT(*) FROM regions r LEFT JOIN merchants m JOIN orders o USING (merchant_id) ON m.region_id = r.region_id;

-- case: gather-tables-of-values
-- MariaDB misreads parameters in VALUES, so these rows have none that could become one.
WITH k (id) AS (VALUES (TRUE), (FALSE), (NULL)) SELECT u.name FROM k LEFT JOIN users u ON u.user_id = k.id;
SELECT name FROM users WHERE user_id IN (VALUES (TRUE), (FALSE));
SELECT j.id, m.name FROM JSON_TABLE('[1, 2, 99]', '$[*]' COLUMNS (id INT PATH '$')) j LEFT JOIN merchants m ON m.merchant_id = j.id;
SELECT p.sku, j.k, c.name FROM products p JOIN categories c USING (category_id), JSON_TABLE(JSON_KEYS(p.attributes), '$[*]' COLUMNS (k VARCHAR(20) PATH '$')) j;

-- case: gather-what-the-parser-cannot-read
SELECT u.user_id, m.name FROM {OJ users u LEFT OUTER JOIN merchants m ON m.merchant_id = u.user_id} WHERE u.user_id < 30;
SELECT {fn UCASE(name)} AS n FROM users WHERE user_id = 7;
SELECT * FROM ((SELECT user_id FROM users) ORDER BY user_id DESC LIMIT 3) d;
WITH RECURSIVE w (id) AS (SELECT 1 UNION ALL SELECT region_id FROM w JOIN users ON user_id = w.id) CYCLE id RESTRICT SELECT id FROM w;

-- case: gather-aggregate-of-no-rows-keeps-its-subquery
SELECT COUNT(*), (SELECT MAX(merchant_id) FROM merchants) FROM users WHERE 1 = 0;

-- case: gather-correlated-aggregates
SELECT m.merchant_id, (SELECT COUNT(*) FROM orders o WHERE o.merchant_id = m.merchant_id AND o.amount > 895), (SELECT AVG(amount) * 10000 FROM orders WHERE merchant_id = m.merchant_id), (SELECT MAX(created_at) FROM orders o WHERE o.merchant_id < m.merchant_id HAVING COUNT(coupon) > 90) FROM merchants m;
SELECT p.sku, (SELECT SUM(quantity * price) FROM order_items i WHERE i.sku = p.sku AND BINARY i.sku <> BINARY p.sku) AS total FROM products p;
SELECT merchant_id FROM merchants m WHERE rating * 90 < (SELECT SUM(weight) FROM orders o WHERE o.merchant_id = m.merchant_id GROUP BY status ORDER BY 1 DESC LIMIT 1);

-- case: gather-unread-columns-of-derived-tables
SELECT b.x, m.name FROM (SELECT * FROM (SELECT order_id AS x, merchant_id, status, coupon AS c FROM orders) a) b JOIN merchants m USING (merchant_id) WHERE b.x < 9;
SELECT COUNT(*) FROM (SELECT * FROM users) u, (SELECT name AS n, rating AS r, (SELECT r) AS s FROM merchants) m WHERE s > 4;
-- error
SELECT COUNT(*) FROM (SELECT u.name, m.name FROM users u, merchants m) t;
-- error
SELECT name FROM (SELECT * FROM users) u, (SELECT name FROM merchants) m;

-- case: gather-grouped-table-is-not-merged-into-its-reader
SELECT flags, ABS(COUNT(*)) FROM products GROUP BY flags;
-- ordered
SELECT DISTINCT ABS(t.a), t.b FROM (SELECT user_id AS a, 2 AS b FROM users ORDER BY user_id LIMIT 9) t ORDER BY 2, ABS(t.a);

-- case: gather-conditions-that-stay-on-the-shards
SELECT u.user_id, m.name FROM users u JOIN merchants m USING (region_id) WHERE NOT EXISTS (SELECT 1 FROM orders o WHERE o.user_id = u.user_id) OR u.region_id IN (SELECT parent_id FROM regions);
SELECT m.name, o.order_id FROM merchants m LEFT JOIN orders o ON o.merchant_id = m.merchant_id AND o.amount = (SELECT MAX(amount) FROM orders p WHERE p.user_id = o.user_id);
SELECT m.name, o.order_id FROM merchants m LEFT JOIN orders o ON o.merchant_id = m.merchant_id WHERE NOT EXISTS (SELECT 1 FROM order_items i WHERE i.user_id = o.user_id);
SELECT u.user_id, m.name FROM users u JOIN orders o USING (user_id) JOIN merchants m USING (merchant_id) WHERE u.level = 'gold' AND EXISTS (SELECT 1 FROM order_items i WHERE i.user_id = u.user_id AND i.order_id = o.order_id AND quantity > 4);

-- case: gather-subquery-keeps-what-a-column-would-lose
SELECT JSON_ARRAY((SELECT attributes FROM products ORDER BY sku LIMIT 1), (SELECT COUNT(*) > 1 FROM users));
SELECT email FROM users WHERE user_id < 3 UNION SELECT IF(COUNT(*) > 1, 'a', 'b') FROM merchants;
SELECT u.user_id FROM users u JOIN (SELECT CONCAT('u', MAX(merchant_id), '@example.test') AS e FROM merchants) t ON t.e = u.email;
SELECT (SELECT level FROM users ORDER BY balance DESC, user_id LIMIT 1) + 0, (SELECT flags FROM products ORDER BY sku LIMIT 1);

-- case: gather-into-at-the-end
SELECT MAX(amount) - MIN(amount), COUNT(*) FROM orders INTO @b, @c;
SELECT @b, @c;

-- case: gather-rollup-keeps-not-null
SELECT level, COUNT(*) FROM users GROUP BY level WITH ROLLUP HAVING level IS NULL;
-- error
SELECT * FROM (SELECT user_id, COUNT(*) AS n FROM orders WITH ROLLUP) d;

-- case: gather-branch-right-after-an-unread-common-table
WITH c AS (SELECT user_id FROM users) SELECT DISTINCT region_id FROM merchants UNION SELECT 1 FROM orders;
WITH c AS (SELECT user_id FROM users) SELECT COUNT(*) FROM c UNION SELECT merchant_id FROM orders;

-- case: gather-values-computed-from-subqueries
SELECT order_id FROM orders WHERE created_at > (SELECT MAX(created_at) FROM orders) - INTERVAL 3 DAY;
SELECT COUNT(*) FROM order_items WHERE quantity * 1000000 > 1000000 * (SELECT AVG(quantity) FROM order_items);
SELECT COUNT(*) FROM orders WHERE amount NOT BETWEEN (SELECT AVG(amount) FROM orders) AND COALESCE((SELECT MAX(balance) FROM users WHERE 0), 600);
SELECT COUNT(*) FROM users WHERE (SELECT COUNT(*) FROM orders) > (SELECT COUNT(*) FROM merchants);
SELECT COUNT(*) FROM users WHERE user_id < ALL (SELECT MAX(merchant_id) FROM merchants) AND name > CONCAT((SELECT MIN(name) FROM merchants), 'x');
SELECT COUNT(*) FROM users WHERE joined BETWEEN (SELECT MIN(visit_time) FROM page_views) AND '2027-01-01';

-- case: gather-trailing-limit-is-the-unions
SELECT user_id FROM users UNION ALL SELECT merchant_id FROM merchants LIMIT 0;
SELECT 1 FROM users UNION ALL SELECT 1 FROM merchants LIMIT 10;
SELECT 1 FROM users UNION ALL SELECT 1 FROM merchants LIMIT 210, 100;
SELECT 1 FROM users UNION ALL SELECT 1 FROM merchants LIMIT 3 FOR UPDATE;
SELECT 1 FROM merchants UNION ALL (SELECT 1 FROM users) LIMIT 3;
SELECT 1 FROM merchants UNION ALL (SELECT 1 FROM users LIMIT 3);
SELECT 1 FROM merchants UNION ALL (SELECT 1 FROM users LIMIT 3) LIMIT 21;
(SELECT 1 FROM users LIMIT 9) LIMIT 3;
SELECT COUNT(*) FROM (SELECT user_id FROM users UNION SELECT order_id FROM orders LIMIT 250) t;
SELECT COUNT(*) FROM (SELECT user_id FROM users EXCEPT SELECT merchant_id FROM merchants LIMIT 3) t;
SELECT COUNT(*) FROM (SELECT user_id FROM users INTERSECT SELECT merchant_id FROM orders GROUP BY 1 LIMIT 15) t;
WITH c AS (SELECT 1 FROM users UNION ALL SELECT 1 FROM merchants FETCH FIRST 4 ROWS ONLY) SELECT * FROM c;
-- ordered
SELECT user_id FROM users UNION SELECT COUNT(*) FROM merchants ORDER BY 1 DESC;
-- ordered
SELECT user_id FROM users UNION (SELECT merchant_id FROM merchants) ORDER BY 1 DESC LIMIT 2;
-- ordered
SELECT user_id FROM users UNION SELECT DISTINCT merchant_id FROM orders ORDER BY 1 DESC LIMIT 2 FOR UPDATE;

-- case: limit-under-in-is-the-servers-error
-- error
SELECT merchant_id FROM merchants WHERE merchant_id IN (SELECT merchant_id FROM orders LIMIT 3);
-- error
SELECT COUNT(*) FROM users WHERE user_id NOT IN ((SELECT user_id FROM orders ORDER BY 1 LIMIT 3));
-- error
SELECT merchant_id > ALL (SELECT merchant_id FROM orders ORDER BY 1 LIMIT 3) FROM merchants;
-- error
SELECT user_id FROM users WHERE user_id IN (SELECT 1 UNION (SELECT user_id FROM orders ORDER BY 1 LIMIT 1));

-- case: limit-before-union-needs-parentheses
-- error
SELECT user_id FROM users LIMIT 1 UNION SELECT merchant_id FROM merchants;

-- case: floor-of-a-correlated-average-is-an-integer
SELECT merchant_id, (SELECT CEIL(AVG(amount)) FROM orders o WHERE o.merchant_id = m.merchant_id) FROM merchants m;
SELECT merchant_id, FLOOR((SELECT AVG(amount) FROM orders o WHERE o.merchant_id = m.merchant_id)) FROM merchants m;

-- case: exists-needs-one-row
SELECT EXISTS (SELECT user_id + 9223372036854775807 FROM users WHERE user_id > 5);
SELECT EXISTS (SELECT * FROM orders JOIN merchants USING (merchant_id) WHERE rating > 4), EXISTS (SELECT 1 FROM users WHERE balance < -99), EXISTS (SELECT COUNT(*) FROM users WHERE balance < -99);
SELECT name FROM merchants WHERE NOT EXISTS (SELECT status FROM orders GROUP BY status HAVING COUNT(*) > 1500);

-- case: page-of-a-derived-join
-- ordered
SELECT t.*, one + 1 FROM (SELECT o.order_id, m.name, u.level, 1 AS one FROM orders o JOIN merchants m USING (merchant_id) JOIN users u USING (user_id)) t ORDER BY level DESC, 2, t.order_id LIMIT 7, 9;
-- ordered
WITH t (a, b) AS (SELECT m.name, o.order_id FROM orders o LEFT JOIN merchants m USING (merchant_id)) SELECT b AS a, a AS b FROM t ORDER BY a DESC LIMIT 4;
-- ordered
WITH t AS (SELECT o.order_id FROM orders o JOIN merchants m USING (merchant_id)) SELECT order_id, (SELECT COUNT(*) FROM t) FROM t ORDER BY 1 LIMIT 4;

-- case: page-of-a-derived-union
-- ordered
SELECT * FROM (SELECT order_id AS id, created_at AS at FROM orders UNION ALL SELECT view_id, visit_time FROM page_views UNION ALL SELECT user_id, joined FROM users) t ORDER BY at, id LIMIT 20;
-- ordered
SELECT * FROM (SELECT 'order' AS kind, order_id AS id FROM orders UNION ALL SELECT 'view', view_id FROM page_views) t ORDER BY id DESC, kind LIMIT 3, 6;
-- ordered
SELECT * FROM (SELECT user_id FROM orders UNION SELECT user_id FROM page_views) t ORDER BY user_id LIMIT 6;
-- ordered
SELECT * FROM (SELECT user_id AS v FROM users UNION ALL SELECT sku FROM products) t ORDER BY v DESC LIMIT 50, 9;
-- ordered
WITH t AS (SELECT user_id FROM users UNION ALL SELECT view_id FROM page_views) SELECT user_id, (SELECT COUNT(*) FROM t) FROM t ORDER BY 1 LIMIT 4;

-- case: strings-sorted-by-a-short-prefix
BEGIN;
UPDATE users SET name = CONCAT(REPEAT('z', 50), user_id % 7) WHERE user_id BETWEEN 100 AND 200;
SET max_sort_length = 64;
-- ordered
SELECT user_id, REPEAT('.', 5000) FROM users ORDER BY name, user_id;
ROLLBACK;

-- case: distinct-strings-with-a-long-common-start
SELECT COUNT(DISTINCT CONCAT(REPEAT('z', 2000), user_id % 7)) FROM users WHERE user_id < 60;
SELECT COUNT(DISTINCT user_id % 2), COUNT(DISTINCT CONCAT(REPEAT('z', 2000), user_id % 7)) FROM users WHERE user_id < 60;

-- case: a-time-limit-spans-all-steps
/*M! SET max_statement_time = 0.5 */ /*!80000 SET max_execution_time = 500 */;
-- error
SELECT * FROM (SELECT MAX(user_id), SLEEP(0.3) a FROM users WHERE user_id = 1) x, (SELECT MAX(name), SLEEP(0.3) b FROM merchants WHERE merchant_id = 2) y;
