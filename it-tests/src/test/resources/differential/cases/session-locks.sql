-- case: named-locks-count-and-release
SELECT GET_LOCK('case-a', 0), GET_LOCK('case-a', 0) AS again, GET_LOCK(CONCAT('case-', 'b'), 1);
SELECT IS_FREE_LOCK('case-a'), IS_USED_LOCK('case-a') = CONNECTION_ID() mine, IS_USED_LOCK('case-c'), IS_FREE_LOCK('case-c');
SELECT RELEASE_LOCK('case-a'), RELEASE_LOCK('case-c'), IS_FREE_LOCK('case-a');
SELECT RELEASE_ALL_LOCKS(), RELEASE_ALL_LOCKS(), GET_LOCK('case-d', 0), IS_USED_LOCK('case-d') = CONNECTION_ID();
DO RELEASE_LOCK('case-d');
SELECT IS_FREE_LOCK('case-a'), IS_FREE_LOCK('case-b'), IS_FREE_LOCK('case-d');

-- case: named-locks-only-where-evaluated
SELECT IF(1 = 0, GET_LOCK('case-e', 0), 'skipped') AS r, IS_FREE_LOCK('case-e');
SET @got = GET_LOCK('case-e', 0), @name = 'case-e';
SELECT @got, RELEASE_LOCK(@name), RELEASE_LOCK(@name);
SELECT GET_LOCK(CONCAT('case-', category_id), 0) AS got FROM categories WHERE category_id < 4;
SELECT GET_LOCK((SELECT 'case-f'), 0) INTO @got;
SELECT RELEASE_ALL_LOCKS();

-- case: named-locks-outlive-transactions
BEGIN;
SELECT GET_LOCK('case-g', 0);
UPDATE users SET balance = balance + 1 WHERE user_id < 9;
UPDATE users SET balance = balance - 1 WHERE user_id < 9;
COMMIT;
BEGIN;
SELECT GET_LOCK('shardline:catalog', 0);
ROLLBACK;
SELECT IS_FREE_LOCK('case-g'), RELEASE_ALL_LOCKS();

-- case: lock-tables-read
LOCK TABLES users READ, merchants READ LOCAL, regions READ, categories READ;
SELECT COUNT(*), SUM(balance) FROM users;
SELECT name FROM users WHERE user_id = 42;
SELECT MAX(merchants.rating), COUNT(*) FROM merchants;
SELECT merchants.merchant_id + 1 FROM shop.merchants WHERE shop.merchants.merchant_id = 5;
SELECT COUNT(*) FROM users JOIN regions USING (region_id);
-- error
SELECT COUNT(*) FROM orders;
-- error
SELECT COUNT(*) FROM users u;
-- error
SELECT * FROM no_such_table;
-- error
SELECT COUNT(*) FROM users WHERE user_id IN (SELECT user_id FROM users);
-- error
UPDATE users SET balance = 0 WHERE user_id = 1;
-- error
DELETE FROM merchants;
-- error
INSERT INTO regions VALUES (101, 'p', NULL);
-- error
SELECT name FROM users WHERE user_id = 1 FOR UPDATE;
-- error
TRUNCATE categories;
SELECT COUNT(*) > 0 FROM information_schema.tables WHERE table_schema = 'shop';
UNLOCK TABLES;
SELECT COUNT(*) FROM orders;

-- case: lock-tables-aliases
LOCK TABLE merchants AS m WRITE, merchants other READ, orders o READ;
-- error
SELECT COUNT(*) FROM merchants;
SELECT m.name, `m`.rating + 1 FROM merchants m;
SELECT COUNT(*) FROM merchants m JOIN merchants other ON other.merchant_id = m.merchant_id;
UPDATE merchants m SET m.rating = m.rating WHERE m.merchant_id < 9;
DELETE m FROM merchants m WHERE m.merchant_id > 1000;
-- error
UPDATE merchants other SET rating = 0;
SELECT m.name, COUNT(*) FROM merchants m JOIN orders o USING (merchant_id) GROUP BY m.name;
UNLOCK TABLES;

-- case: lock-tables-write-is-all-or-nothing
LOCK TABLES merchants WRITE, regions WRITE, orders WRITE;
INSERT INTO merchants (merchant_id, name) VALUES (101, 'p'), (102, 'q'), (103, 'r'), (104, 's'), (105, 't');
-- error
INSERT INTO merchants (merchant_id, name) VALUES (108, 'p'), (109, 'q'), (3, 'duplicate');
INSERT INTO regions VALUES (101, 'p', NULL);
INSERT INTO orders (user_id, merchant_id, coupon, created_at) VALUES (1, 1, 'LOCKED', '2026-07-01'), (2, 1, 'LOCKED', '2026-07-01');
SELECT merchant_id FROM merchants WHERE merchant_id > 100;
DELETE FROM merchants WHERE merchant_id > 100;
DELETE FROM regions WHERE region_id = 101;
DELETE FROM orders WHERE coupon = 'LOCKED';
-- error
SELECT COUNT(*) FROM users;
UNLOCK TABLES;

-- case: lock-tables-with-transactions
BEGIN;
INSERT INTO merchants (merchant_id, name) VALUES (101, 'p'), (102, 'q');
LOCK TABLES merchants WRITE;
ROLLBACK;
SET autocommit = 0;
INSERT INTO merchants (merchant_id, name) VALUES (104, 'p'), (107, 'q');
SAVEPOINT s;
-- error
UPDATE merchants SET no_such_column = 1;
DELETE FROM merchants WHERE merchant_id = 107;
ROLLBACK TO s;
SELECT merchant_id FROM merchants WHERE merchant_id > 100;
ROLLBACK;
-- error
SELECT COUNT(*) FROM users;
INSERT INTO merchants (merchant_id, name) VALUES (105, 'p'), (106, 'q');
UNLOCK TABLES;
ROLLBACK;
SELECT merchant_id FROM merchants WHERE merchant_id > 100;
LOCK TABLES merchants READ;
BEGIN;
DELETE FROM merchants WHERE merchant_id > 100;
UNLOCK TABLES;
ROLLBACK;
DELETE FROM merchants WHERE merchant_id > 100;
COMMIT;

-- case: lock-tables-errors
LOCK TABLES users READ;
-- error
LOCK TABLES orders READ, orders WRITE;
-- error
SELECT COUNT(*) FROM orders;
-- error
LOCK TABLES orders READ, no_such_table WRITE;
SELECT COUNT(*) FROM merchants;
-- error
LOCK TABLES users;

-- case: lock-tables-with-a-locking-page
SET autocommit = 0;
LOCK TABLES merchants WRITE;
-- ordered
SELECT merchant_id FROM merchants ORDER BY name, merchant_id LIMIT 3 FOR UPDATE SKIP LOCKED;
UNLOCK TABLES;

-- case: lock-tables-through-a-view
CREATE VIEW locked_names AS SELECT m.name, r.name AS region FROM merchants m JOIN regions r USING (region_id);
LOCK TABLES locked_names READ;
SELECT * FROM locked_names;
-- error
SELECT COUNT(*) FROM users;
UNLOCK TABLES;
DROP VIEW locked_names;

-- case: named-locks-in-other-forms
(SELECT GET_LOCK('x', 0));
WITH a AS (SELECT 1 AS n) SELECT GET_LOCK('y', n) FROM a;
SELECT GET_LOCK('x', 0.01) UNION SELECT RELEASE_LOCK('y');
SELECT COALESCE(GET_LOCK('x',0),0)+1, `GET_LOCK`('z',0), GET_LOCK(NULL,0), IS_USED_LOCK(NULL), RELEASE_LOCK('');
-- error
SELECT GET_LOCK('x');
-- error
SELECT GET_LOCK(REPEAT('x', 300), 0);
SELECT GET_LOCK(x'7a', 0), GET_LOCK('é', 0), IS_FREE_LOCK('12');
SELECT RELEASE_ALL_LOCKS();
SELECT IS_FREE_LOCK('x');
