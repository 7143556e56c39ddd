-- case: temporary-table-rows
CREATE TEMPORARY TABLE picks (id INT AUTO_INCREMENT PRIMARY KEY, user_id BIGINT NOT NULL, note VARCHAR(9) COLLATE utf8mb4_bin DEFAULT 'none', doc JSON, UNIQUE KEY (user_id));
INSERT INTO picks (user_id, doc) VALUES (1, '{"a": 1}'), (2, NULL), (42, '[]'), (9999, NULL);
SELECT LAST_INSERT_ID(), ROW_COUNT();
-- error
INSERT INTO picks (user_id) VALUES (42);
UPDATE picks SET note = 'two' WHERE id = 2;
SELECT * FROM picks WHERE id = 2;
SELECT p.note, JSON_ARRAY(p.doc), u.name FROM picks p LEFT JOIN users u USING (user_id);
SELECT COUNT(*), SUM(amount) FROM orders WHERE user_id IN (SELECT user_id FROM shop.picks);
SHOW COLUMNS FROM picks;
SHOW CREATE TABLE picks;
SHOW TABLES LIKE 'picks';
DELETE FROM picks WHERE user_id NOT IN (SELECT user_id FROM users);
DROP TEMPORARY TABLE picks;
-- error
SELECT * FROM picks;

-- case: temporary-table-starts-absent
CREATE TEMPORARY TABLE picks (other INT);
-- error
CREATE TEMPORARY TABLE picks (other INT);
CREATE TEMPORARY TABLE IF NOT EXISTS picks AS SELECT user_id FROM users;
SHOW WARNINGS;
SELECT * FROM picks;
-- error
DROP TEMPORARY TABLE users;
DROP TEMPORARY TABLE IF EXISTS users, picks;
SHOW WARNINGS;
SELECT COUNT(*) FROM users;

-- case: temporary-table-from-query
CREATE TEMPORARY TABLE totals (PRIMARY KEY (merchant_id)) AS SELECT merchant_id, COUNT(*) AS n, SUM(amount) AS total FROM orders GROUP BY merchant_id;
DESCRIBE totals;
SELECT m.name, t.n, t.total FROM merchants m JOIN totals t USING (merchant_id);
CREATE TEMPORARY TABLE few SELECT * FROM totals WHERE n > 20;
SELECT * FROM few;
-- error
CREATE TEMPORARY TABLE failed (PRIMARY KEY (region_id)) SELECT IFNULL(region_id, 0) AS region_id FROM users;
-- error
SELECT * FROM failed;
BEGIN;
UPDATE merchants m JOIN totals t USING (merchant_id) SET m.rating = t.n;
SELECT SUM(rating) FROM merchants;
ROLLBACK;

-- case: temporary-table-like
CREATE TEMPORARY TABLE copy LIKE merchants;
INSERT INTO copy SELECT * FROM merchants WHERE merchant_id < 9;
UPDATE copy SET merchant_id = merchant_id + 100;
BEGIN;
INSERT INTO merchants SELECT * FROM copy;
SELECT * FROM merchants WHERE merchant_id > 100;
ROLLBACK;

-- case: temporary-table-hides-another
CREATE TEMPORARY TABLE users AS SELECT user_id, name FROM users WHERE user_id < 4;
SELECT * FROM users;
SELECT COUNT(*) FROM users JOIN orders USING (user_id);
INSERT INTO users VALUES (5000, 'p');
SELECT name FROM shop.users WHERE user_id = 5000;
CREATE TEMPORARY TABLE merchants (id INT);
CREATE TEMPORARY TABLE regions (id INT);
INSERT INTO regions VALUES (1);
TRUNCATE users;
SELECT (SELECT COUNT(*) FROM users) AS u, (SELECT COUNT(*) FROM merchants) AS m, (SELECT COUNT(*) FROM regions) AS r;
DROP TABLE users, merchants;
DROP TEMPORARY TABLE regions;
SELECT (SELECT COUNT(*) FROM users) AS u, (SELECT COUNT(*) FROM merchants) AS m, (SELECT COUNT(*) FROM regions) AS r;

-- case: temporary-table-changes
CREATE TEMPORARY TABLE a (id INT PRIMARY KEY);
INSERT INTO a VALUES (1), (42);
ALTER TABLE a ADD COLUMN level INT DEFAULT 7, RENAME TO b;
CREATE INDEX by_level ON b (level);
SELECT b.*, name FROM b JOIN users ON user_id = id;
-- error
SELECT * FROM a;
RENAME TABLE b TO c;
DROP INDEX by_level ON c;
CREATE OR REPLACE TEMPORARY TABLE c (other CHAR(1)) ENGINE = MEMORY;
SELECT * FROM c;
-- error
DROP TABLE c, no_such_table;
-- error
SELECT * FROM c;

-- case: temporary-table-in-transactions
BEGIN;
INSERT INTO merchants (merchant_id, name) VALUES (101, 'p'), (102, 'q'), (103, 'r'), (104, 's');
CREATE TEMPORARY TABLE seen AS SELECT merchant_id FROM merchants WHERE merchant_id > 100;
SELECT * FROM seen;
ROLLBACK;
SELECT COUNT(*) FROM seen;
SELECT COUNT(*) FROM merchants WHERE merchant_id > 100;
BEGIN;
UPDATE users SET balance = balance + 1 WHERE user_id < 9;
INSERT INTO seen VALUES (1);
SAVEPOINT s;
INSERT INTO seen VALUES (2);
ROLLBACK TO s;
UPDATE users SET balance = balance - 1 WHERE user_id < 9;
COMMIT;
SELECT * FROM seen;
START TRANSACTION READ ONLY;
INSERT INTO seen VALUES (3);
-- error
CREATE TEMPORARY TABLE more (id INT);
COMMIT;
BEGIN;
DELETE FROM merchants;
DROP TEMPORARY TABLE seen;
ROLLBACK;
SELECT COUNT(*) FROM merchants;

-- case: temporary-table-under-lock-tables
LOCK TABLES merchants READ;
CREATE TEMPORARY TABLE mine AS SELECT merchant_id, name FROM merchants WHERE merchant_id < 9;
UPDATE mine SET name = 'p';
SELECT COUNT(*) FROM mine JOIN merchants USING (merchant_id);
UNLOCK TABLES;
LOCK TABLES mine WRITE;
-- error
SELECT COUNT(*) FROM users;
UNLOCK TABLES;
SELECT COUNT(*) FROM mine;

-- case: temporary-table-of-awkward-columns
CREATE TEMPORARY TABLE `we ird``é` (`a b` INT PRIMARY KEY, ts TIMESTAMP(3) DEFAULT CURRENT_TIMESTAMP(3), e ENUM('x','y') DEFAULT 'y', b BIT(3) DEFAULT b'101', g INT AS (`a b` + 1) VIRTUAL, f FLOAT DEFAULT 1.1, u VARCHAR(5) CHARSET latin1 DEFAULT 'é');
INSERT INTO `we ird``é` (`a b`, ts) VALUES (1, '2026-01-01'), (2, '2026-01-02');
SELECT w.*, name FROM `we ird``é` w JOIN users ON user_id = `a b`;
UPDATE `we ird``é` w JOIN users ON user_id = `a b` SET w.e = DEFAULT, w.u = LENGTH(name), w.ts = w.ts;
SELECT * FROM `we ird``é`;
SHOW INDEX FROM `we ird``é`;
CREATE TEMPORARY TABLE t2 (LIKE `we ird``é`);
CREATE TEMPORARY TABLE t3 AS WITH c AS (SELECT user_id FROM users) SELECT * FROM c;
CREATE TEMPORARY TABLE t4 (SELECT 1 AS a) UNION (SELECT merchant_id FROM merchants);
SELECT COUNT(*) FROM t3 JOIN t4 ON a = user_id;
CREATE TEMPORARY TABLE t5 ENGINE=MEMORY AS SELECT 1 AS x;
REPLACE INTO t5 SELECT user_id FROM users;
DELETE t5 FROM t5 JOIN merchants ON merchant_id = x;
SELECT COUNT(*) FROM t5;

-- case: temporary-table-and-prepared-statements
PREPARE s FROM 'SELECT COUNT(*) FROM users';
CREATE TEMPORARY TABLE users (a INT);
EXECUTE s;
DROP TEMPORARY TABLE users;
EXECUTE s;
PREPARE c FROM 'CREATE TEMPORARY TABLE z AS SELECT ? AS v';
SET @v = 5;
EXECUTE c USING @v;
SELECT * FROM z;
PREPARE l FROM 'LOCK TABLES users READ';
EXECUTE l;
UNLOCK TABLES;

-- case: temporary-table-without-autocommit
SET autocommit = 0;
CREATE TEMPORARY TABLE z AS SELECT user_id FROM users;
CREATE TEMPORARY TABLE y (id INT AUTO_INCREMENT PRIMARY KEY, KEY (user_id)) SELECT user_id FROM users ORDER BY user_id LIMIT 4;
SELECT LAST_INSERT_ID(), ROW_COUNT();
ROLLBACK;
SELECT COUNT(*) FROM z;
SELECT * FROM y;
CREATE TEMPORARY TABLE w AS SELECT name + 0 AS n FROM users WHERE user_id = 123456;
