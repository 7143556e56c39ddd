-- case: form-label-of-parenthesised-items
SELECT (DATABASE()), ((LAST_INSERT_ID())), (shop.users.user_id), (shop.users.user_id + 1), +shop.users.user_id FROM users WHERE user_id = 42;

-- case: form-label-keeps-spacing-and-comments
SELECT database( ), CONCAT( DATABASE() /* a comment */ ,	'x' ) , @@AutoCommit, @@session.autocommit + 0;

-- case: form-label-of-any-characters
SELECT CONCAT(LAST_INSERT_ID(), '`é张🙂'), CONCAT(DATABASE(), 'a\0b');

-- case: form-label-is-cut
SELECT CONCAT(DATABASE(), 'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa');

-- case: form-label-through-derived-table
SELECT * FROM (SELECT DATABASE(), (SELECT name FROM users WHERE user_id = 42)) t;
SELECT * FROM (SELECT (SELECT CONCAT(name, ' and some more text to pass sixty-four characters') FROM users WHERE user_id = 42)) t;
WITH t AS (SELECT DATABASE()) SELECT * FROM t;

-- case: form-label-of-long-subquery-in-common-table
WITH t AS (SELECT (SELECT CONCAT(name, ' and some more text to pass sixty-four characters') FROM users WHERE user_id = 42)) SELECT * FROM t;

-- case: form-label-of-union
SELECT DATABASE() UNION ALL SELECT name FROM users WHERE user_id = 42;
(SELECT DATABASE()) UNION (SELECT DATABASE()) ORDER BY 1;

-- case: form-label-across-shards
SELECT user_id, (SELECT COUNT(*) FROM orders o WHERE o.user_id = u.user_id), shop.u.user_id DIV 2 FROM users u;
-- ordered
SELECT (SELECT MAX(amount) FROM orders o WHERE o.user_id = u.user_id) FROM users u ORDER BY 1 DESC, user_id LIMIT 5;

-- case: form-session-value-touches-its-neighbours
SELECT@@autocommit;
SELECT DATABASE()a, -LAST_INSERT_ID()b, DATABASE()IS NULL;

-- case: form-session-value-is-not-an-ordinal
SELECT name FROM merchants WHERE merchant_id = 1 ORDER BY LAST_INSERT_ID(), @@autocommit;

-- case: form-qualifiers-of-renamed-table
SELECT merchants.*, shop.merchants.name FROM shop.merchants WHERE shop.merchants.merchant_id IN (1, 2);
SELECT name FROM merchants USE INDEX (PRIMARY) WHERE merchants.merchant_id = 3;
BEGIN;
UPDATE shop.merchants SET shop.merchants.rating = 1 WHERE merchants.merchant_id = 3;
DELETE FROM merchants WHERE merchants.merchant_id = 4 OR shop.merchants.name = 'shop 5';
DELETE FROM merchants WHERE EXISTS (SELECT 1 FROM regions WHERE regions.region_id = merchants.region_id AND parent_id = 1);
DELETE merchants FROM merchants JOIN regions USING (region_id) WHERE parent_id = 2;
DELETE FROM shop.merchants USING shop.merchants WHERE merchant_id = 3;
SELECT * FROM merchants;
ROLLBACK;

-- case: form-delete-from-two-tables
BEGIN;
DELETE u, o.* FROM users u JOIN orders o USING (user_id) WHERE o.amount > 880;
SELECT COUNT(*) FROM users;
SELECT COUNT(*) FROM orders;
ROLLBACK;

-- case: form-delete-with-subquery-on-itself
BEGIN;
DELETE FROM merchants WHERE merchant_id IN (SELECT merchant_id FROM merchants WHERE merchants.rating > 4);
DELETE FROM merchants WHERE EXISTS (SELECT 1 FROM merchants m WHERE m.merchant_id = merchants.merchant_id AND m.rating < 2);
SELECT * FROM merchants;
ROLLBACK;

-- case: form-insert-select-with-update
BEGIN;
INSERT INTO merchants SELECT m.merchant_id, 'x', 1, 1 FROM merchants m ON DUPLICATE KEY UPDATE merchants.rating = m.rating + 1;
INSERT INTO categories (name) SELECT name FROM regions;
INSERT INTO regions (region_id, name) SELECT region_id + 100, name FROM regions;
INSERT INTO users (user_id, name, joined) SELECT 1001, 'p', '2026-01-01' FROM DUAL WHERE NOT EXISTS (SELECT 1 FROM users WHERE user_id = 1001);
SELECT * FROM merchants;
SELECT COUNT(*) FROM users, regions;
SELECT name FROM users WHERE user_id = 1001;
ROLLBACK;

-- case: form-comparison-chains
SELECT user_id FROM users WHERE user_id = 42 = 0;
SELECT user_id FROM users WHERE user_id IN (42) = 0;
SELECT user_id FROM users WHERE user_id = 42 IS FALSE;
SELECT user_id FROM users WHERE user_id = 42 IN (42);
SELECT user_id FROM users WHERE user_id = 1 BETWEEN 2 AND 3;
SELECT user_id FROM users WHERE user_id BETWEEN 1 AND 50 = 0;
SELECT user_id FROM users WHERE user_id BETWEEN 0 AND 5 IN (5);
SELECT user_id FROM users WHERE 0 BETWEEN 0 AND user_id = 1;
SELECT user_id FROM users WHERE user_id = 1 | 2 << 1;
SELECT user_id FROM users WHERE user_id = 1 && (region_id = 2) || (region_id = 3);

-- case: form-interval-first
SELECT view_id FROM page_views WHERE INTERVAL 1 DAY + visit_time = '2026-02-02 01:40:52';
SELECT view_id FROM page_views WHERE visit_time = INTERVAL 1 DAY + '2026-01-31 01:40:52';

-- case: form-mixed-list
SELECT user_id FROM users WHERE user_id IN (9007199254740992e0, 1, '2', 3.0, NULL, TRUE);
SELECT sku FROM products WHERE sku IN ('SKU-00001', _binary'sku-00002', 'SKU-00003');
SELECT sku FROM products WHERE sku IN ('SKU-00001', _utf8mb4'SKU-00002', _latin1'SKU-00003', N'SKU-00004');
SELECT sku FROM products WHERE sku IN ('SKU-00001', x'736B752D3030303032');
SELECT view_id FROM page_views WHERE visit_time IN ('2026-02-01 01:40:52', 20260301000000, DATE '2026-04-01');

-- case: form-row-comparisons
SELECT order_id FROM orders WHERE (user_id, merchant_id) IN ((42, 1), (7, 2), (1, 3), (NULL, 4));
SELECT order_id FROM orders WHERE ((user_id, status), 1) = ((42, 'new'), 1);
SELECT order_id FROM orders WHERE ROW(user_id, status) = ROW(42, 'new');
-- error
SELECT order_id FROM orders WHERE user_id IN ((1, 2), (3, 4));
-- error
SELECT order_id FROM orders WHERE (user_id, status) IN (1, 2);

-- case: form-using-on-right-join
SELECT * FROM orders RIGHT JOIN users USING (user_id) WHERE user_id IN (1, 7, 11);
-- ordered
SELECT * FROM orders RIGHT JOIN users USING (user_id) ORDER BY 3, 1, order_id LIMIT 20;
-- ordered
SELECT * FROM order_items NATURAL RIGHT JOIN orders ORDER BY 2, 1, 9 LIMIT 20;

-- case: form-common-table-shadows-in-any-case
WITH Users AS (SELECT 1 AS user_id) SELECT * FROM users;
WITH a AS (SELECT * FROM users WHERE user_id = 42), users AS (SELECT 1) SELECT name FROM a;
SELECT (WITH t AS (SELECT 1 AS a) SELECT a FROM t), name FROM users WHERE user_id = 42;

-- case: form-locking-in-parentheses
(SELECT name FROM users WHERE user_id IN (1, 2, 3) FOR UPDATE);
((SELECT name FROM users));

-- case: form-keywords-as-names
SELECT 1 AS `select`, 2 number, 3 end, 5 member, 6 day, 7 escape_, 8 any, 9 full, 10 'x y' FROM users full WHERE full.user_id IN (1, 2);
SELECT t.order, t.from FROM (SELECT user_id AS `order`, 1 AS `from` FROM users) t WHERE t.order = 42;

-- case: form-table-function
SELECT sku, j.size FROM products, JSON_TABLE(attributes, '$' COLUMNS (size INT PATH '$.size')) j WHERE sku IN ('sku-00001', 'sku-00002', 'sku-00003');

-- case: form-unsharded-in-any-form
SELECT {fn UCASE(name)} FROM categories;
SELECT * FROM {OJ categories c LEFT OUTER JOIN regions r ON r.region_id = c.category_id};
VALUES (1, 2), (3, 4);
SELECT * FROM (VALUES (PI()), (PI())) t;
SELECT c.name FROM categories c LEFT JOIN regions a JOIN regions b ON b.parent_id = a.region_id ON a.region_id = c.category_id;
DO 1;

-- case: form-join-without-condition-then-outer-join
SELECT COUNT(*) FROM users u JOIN regions a RIGHT JOIN regions b ON b.region_id = a.region_id WHERE u.user_id = 42;
SELECT COUNT(*) FROM users u CROSS JOIN regions a LEFT JOIN orders o ON o.user_id = u.user_id;

-- case: form-special-function-syntax
SELECT WEIGHT_STRING(name AS CHAR(3)), WEIGHT_STRING(name LEVEL 1), COLUMN_GET(COLUMN_CREATE('a', 1 AS INT), 'a' AS INT), GET_FORMAT(DATE, 'EUR'), DEFAULT(balance), TIMESTAMPADD(SQL_TSI_DAY, 1, joined), DATE(joined), TIMESTAMP(joined, '1:0'), INSERT(name, 1, 1, 'x'), MOD(user_id, 2), user_id MOD (2), CAST(joined AS DATETIME(3)), CAST(name AS CHAR CHARACTER SET latin1), IF(name IS NULL, 1, 2), POSITION('a' IN (name)), BINARY(name), NOT(user_id), CURRENT_DATE IS NULL, \N FROM users WHERE user_id IN (42, 43);

-- case: form-unknown-function
-- error
SELECT no_such_function(1);
-- error
SELECT no_such_function(name) FROM users WHERE user_id = 1;

-- case: form-information-schema
SELECT TABLE_NAME FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE();
SELECT information_schema.tables.table_name AS t FROM information_schema.tables WHERE table_schema = 'shop' AND EXISTS (SELECT 1 FROM information_schema.columns c WHERE c.table_schema = 'shop' AND c.table_name = tables.table_name AND column_name = 'sku');

-- case: form-information-schema-label
SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = 'shop';

-- case: form-unary-plus-is-nothing
-- ordered
SELECT user_id, -balance AS balance FROM users ORDER BY +balance, +(1) LIMIT 5;
SELECT +user_id, 1 + +(+region_id) * - + 2 FROM users WHERE +user_id IN (+1, + +region_id);
-- error
SELECT user_id FROM users ORDER BY -1;
