-- case: view-reads
CREATE VIEW big AS SELECT * FROM orders WHERE amount > 100;
CREATE VIEW spend (who, n, total) AS SELECT user_id, COUNT(*), SUM(amount) FROM big GROUP BY user_id;
CREATE VIEW sold AS SELECT m.name, merchant_id, o.order_id, o.user_id, r.name AS region FROM orders o JOIN merchants m USING (merchant_id) LEFT JOIN regions r ON r.region_id = m.region_id;
CREATE VIEW names AS SELECT name FROM merchants UNION SELECT name FROM categories;
CREATE VIEW idle AS WITH buyers AS (SELECT user_id FROM orders) SELECT user_id, IF(balance > 0, 'it''s é\\', "none") AS note, _latin1 x'E9' AS accent, (SELECT COUNT(*) FROM merchants WHERE name <> 'too long for the name of a column') FROM users u WHERE NOT EXISTS (SELECT * FROM buyers b WHERE b.user_id = u.user_id);
SELECT * FROM big WHERE user_id = 7;
SELECT shop.big.order_id, b.status FROM shop.big JOIN big b USING (order_id) WHERE big.user_id IN (1, 2, 3);
SELECT * FROM spend WHERE who < 20;
SELECT (SELECT COUNT(*) FROM spend), MAX(total) FROM spend;
SELECT region, COUNT(*) FROM sold GROUP BY region;
SELECT * FROM sold WHERE user_id = 7;
SELECT * FROM names;
SELECT * FROM idle;
WITH big AS (SELECT 1 AS one) SELECT * FROM big, shop.spend WHERE who = 7;
SET sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES';
SELECT note, COUNT(*) FROM idle GROUP BY note;
SET sql_mode = DEFAULT, NAMES latin1;
SELECT DISTINCT HEX(note) FROM idle;
DROP VIEW big, spend, sold, names, idle;

-- case: view-order-and-locks
CREATE VIEW richest AS SELECT user_id, name FROM users ORDER BY balance DESC, 1;
CREATE VIEW top5 AS SELECT user_id, balance b FROM users ORDER BY b DESC, user_id LIMIT 5;
CREATE VIEW some_richest AS SELECT name FROM richest WHERE user_id > 3;
-- ordered
SELECT * FROM richest LIMIT 3, 4;
SELECT * FROM some_richest;
-- ordered
SELECT r.name FROM richest r WHERE user_id < 30;
-- ordered
SELECT * FROM top5;
SELECT * FROM top5 WHERE user_id = 7;
BEGIN;
SELECT * FROM richest WHERE user_id = 7 FOR UPDATE;
DROP VIEW richest, some_richest, top5;

-- case: view-metadata
CREATE OR REPLACE ALGORITHM = MERGE SQL SECURITY INVOKER VIEW rated AS SELECT name, rating * 2, DATABASE() AS db FROM merchants m WHERE rating > 1;
SHOW FULL TABLES;
-- ordered
DESCRIBE rated;
SELECT * FROM rated;
SELECT table_schema, table_name, view_definition, check_option, is_updatable, security_type FROM information_schema.views WHERE table_schema = 'shop';
SELECT table_type, engine, table_comment FROM information_schema.tables WHERE table_name = 'rated';
-- error
CREATE VIEW rated AS SELECT 1;
-- error
CREATE VIEW orders AS SELECT 1;
-- error
ALTER VIEW orders AS SELECT 1;
-- error
CREATE VIEW other AS SELECT nothing FROM merchants;
-- error
CREATE VIEW other AS SELECT * FROM merchants_0;
-- error
CREATE VIEW other (a, b) AS SELECT name FROM merchants;
-- error
SHOW CREATE VIEW orders;
ALTER VIEW rated AS SELECT COUNT(*) AS n FROM merchants;
RENAME TABLE rated TO counted;
SELECT * FROM counted;
DROP VIEW IF EXISTS counted, rated;
-- error
SELECT * FROM counted;

-- case: view-writes
CREATE VIEW gold_users (id, who, level, joined) AS SELECT u.user_id, u.name, level, joined FROM users u WHERE level = 'gold';
CREATE VIEW gold_years AS SELECT id, who, YEAR(joined) AS year FROM gold_users;
CREATE VIEW inner_regions AS SELECT * FROM regions WHERE parent_id IS NOT NULL;
CREATE VIEW levels AS SELECT level, COUNT(*) AS n FROM users GROUP BY level;
INSERT INTO gold_users VALUES (9001, 'a', 'gold', '2020-01-01'), (9002, 'b', 'none', '2021-01-01');
INSERT INTO gold_users (joined, who, id) VALUES ('2020-01-01', 'c', 9001) ON DUPLICATE KEY UPDATE who = CONCAT(who, VALUES(who));
REPLACE gold_users SET id = 9003, who = 'd', level = 'gold', joined = '2022-02-02';
UPDATE gold_users SET who = CONCAT(gold_users.who, '!') WHERE id > 9000 OR id < 20;
UPDATE gold_years y SET who = year WHERE y.year = 2022 AND id IN (SELECT user_id FROM orders);
DELETE FROM gold_years WHERE id > 9000 ORDER BY year DESC LIMIT 1;
UPDATE inner_regions SET name = 'x';
SELECT * FROM users;
SELECT r.name, COUNT(*) FROM users JOIN regions r USING (region_id) GROUP BY r.name;
-- error
UPDATE gold_users SET balance = 1;
-- error
DELETE FROM gold_users WHERE balance > 0;
-- error
UPDATE gold_years SET year = 1;
-- error
INSERT INTO levels (level) VALUES ('gold');
-- error
DELETE FROM levels;
DROP VIEW gold_users, gold_years, inner_regions, levels;

-- case: create-table-select
CREATE TABLE totals (note VARCHAR(9) DEFAULT 'n', n INT NOT NULL, PRIMARY KEY (merchant_id)) AS SELECT merchant_id, m.name, COUNT(*) AS n, SUM(amount), 'é' AS e FROM orders JOIN merchants m USING (merchant_id) GROUP BY merchant_id, m.name;
SHOW CREATE TABLE totals;
SELECT * FROM totals;
CREATE TABLE IF NOT EXISTS totals SELECT 1;
-- error
CREATE TABLE failed (UNIQUE (status)) SELECT status FROM orders;
-- error
SELECT * FROM failed;
CREATE TABLE copied LIKE merchants;
SHOW CREATE TABLE copied;
CREATE TABLE listed SELECT table_name, DATABASE() AS db FROM information_schema.tables WHERE table_schema = 'shop' AND table_name LIKE 'o%';
SELECT * FROM listed;
DROP TABLE totals, copied, listed;

-- case: table-maintenance
CHECKSUM TABLE orders, merchants, regions, categories, nothing;
CHECK TABLE merchants, regions, categories QUICK;
SELECT COUNT(*) FROM information_schema.files WHERE table_name = 'orders';

-- case: information-schema-joins
SELECT t.table_name, table_type, COUNT(*), MAX(c.ordinal_position) FROM information_schema.tables t JOIN information_schema.columns c USING (table_schema, table_name) WHERE t.table_schema = DATABASE() GROUP BY 1, 2;
SELECT * FROM information_schema.columns WHERE table_schema = 'shop' AND table_name LIKE 'P%';
SELECT (SELECT COUNT(*) FROM information_schema.routines WHERE routine_schema = 'shop'), (SELECT COUNT(*) FROM information_schema.triggers WHERE trigger_schema = 'shop') + 1 AS n;
SELECT constraint_schema, table_name, check_clause FROM information_schema.check_constraints WHERE constraint_schema = 'shop';
SELECT table_name, partition_name FROM information_schema.partitions WHERE table_schema = 'shop';
SELECT table_name FROM information_schema.tables WHERE table_schema = 'shop' AND table_name = 'ORDERS';
SELECT column_name, name FROM information_schema.columns JOIN users ON user_id = ordinal_position WHERE table_schema = 'shop' AND table_name = 'merchants';
SET @n = (SELECT COUNT(*) FROM information_schema.statistics WHERE table_schema = DATABASE() AND index_name = 'by_sku');
SELECT @n;
SHOW TRIGGERS;
SHOW PROCEDURE STATUS WHERE Db = 'shop';
-- error
SELECT * FROM information_schema.nothing;
USE information_schema;
SELECT TABLES.table_name FROM TABLES WHERE table_schema = 'shop' AND NOT EXISTS (SELECT * FROM views v WHERE v.table_name = TABLES.table_name);
DESCRIBE schemata;

-- case: stored-programs
CREATE TABLE audit (id INT AUTO_INCREMENT PRIMARY KEY, note VARCHAR(99));
CREATE DEFINER = CURRENT_USER FUNCTION grade(v DECIMAL(16,2)) RETURNS CHAR(4) DETERMINISTIC BEGIN IF v > 500 THEN RETURN 'high'; END IF; RETURN CASE WHEN v IS NULL THEN 'none' ELSE 'low' END; END;
CREATE FUNCTION category(n INT) RETURNS VARCHAR(64) READS SQL DATA RETURN (SELECT name FROM shop.categories WHERE category_id = n);
CREATE PROCEDURE note(IN what VARCHAR(99)) BEGIN DECLARE i INT DEFAULT 0; WHILE i < 2 DO INSERT INTO audit (note) VALUES (what); SET i = i + 1; END WHILE; END;
CREATE TRIGGER shop.shout BEFORE INSERT ON shop.audit FOR EACH ROW BEGIN SET NEW.note = UPPER(NEW.note); END;
CALL note('a');
SELECT note FROM audit;
SELECT grade(amount), COUNT(*) FROM orders GROUP BY 1;
SELECT sku, shop.category(category_id) FROM products;
CREATE VIEW graded AS SELECT order_id, grade(amount) AS g FROM orders;
SELECT * FROM graded WHERE g = 'none';
ALTER FUNCTION grade COMMENT 'by amount';
SELECT routine_schema, routine_name, routine_type, routine_comment FROM information_schema.routines WHERE routine_schema = 'shop';
SELECT specific_name, parameter_name, dtd_identifier FROM information_schema.parameters WHERE specific_schema = DATABASE();
SELECT trigger_schema, trigger_name, event_object_table, action_statement FROM information_schema.triggers WHERE event_object_schema = 'shop';
-- error
CREATE FUNCTION grade() RETURNS INT DETERMINISTIC RETURN 1;
-- error
SHOW CREATE PROCEDURE nothing;
DROP VIEW graded;
DROP TRIGGER shout;
DROP FUNCTION grade;
DROP FUNCTION IF EXISTS shop.category;
DROP PROCEDURE note;
DROP TABLE audit;
-- error
DROP FUNCTION grade;

-- case: sequences
CREATE SEQUENCE ticket START WITH 1 INCREMENT BY 50 NOCACHE;
select next value for ticket;
SELECT NEXTVAL(shop.ticket), NEXT VALUE FOR ticket AS n;
DO SETVAL(ticket, 1001, 0);
ALTER SEQUENCE ticket INCREMENT BY 1;
SELECT NEXTVAL(ticket);
SHOW FULL TABLES LIKE 't%';
SHOW CREATE SEQUENCE ticket;
SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE() AND table_type = 'SEQUENCE';
-- error
SELECT NEXTVAL(categories);
DROP SEQUENCE ticket;
