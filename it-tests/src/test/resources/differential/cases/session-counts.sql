-- case: found-rows-after-limited-union
-- ordered
SELECT user_id FROM users UNION SELECT user_id FROM orders ORDER BY 1 LIMIT 10;
SELECT FOUND_ROWS(), ROW_COUNT();
SELECT FOUND_ROWS();
-- ordered
SELECT user_id FROM users UNION ALL SELECT merchant_id FROM merchants ORDER BY 1 LIMIT 5, 10;
SET @found = FOUND_ROWS();
SELECT @found;
-- ordered
(SELECT user_id FROM users ORDER BY 1 LIMIT 20) UNION ALL (SELECT merchant_id FROM merchants ORDER BY 1 LIMIT 3) ORDER BY 1 LIMIT 10;
SELECT FOUND_ROWS();
SELECT 1 FROM categories UNION ALL SELECT 1 FROM regions LIMIT 3;
SELECT FOUND_ROWS();
-- ordered
WITH m AS (SELECT merchant_id FROM merchants) SELECT user_id FROM users EXCEPT SELECT * FROM m ORDER BY 1 LIMIT 2;
SELECT FOUND_ROWS();

-- case: found-rows-after-into
SELECT user_id FROM users;
SELECT name INTO @name FROM users WHERE user_id = 1;
SELECT FOUND_ROWS(), ROW_COUNT();
SELECT name INTO @name FROM users WHERE balance < -99999;
SELECT FOUND_ROWS();
SELECT SQL_CALC_FOUND_ROWS user_id INTO @id FROM users ORDER BY 1 LIMIT 1;
DO 1;
SELECT FOUND_ROWS();

-- case: sequence-in-expressions
CREATE SEQUENCE serial_no START WITH 900;
SET @n = NEXT VALUE FOR serial_no;
SELECT @n, NEXTVAL(shop.serial_no) + 1, NEXT VALUE FOR serial_no * 2;
SELECT NEXT VALUE FOR serial_no AS n FROM categories WHERE category_id = 3;
BEGIN;
INSERT INTO merchants (merchant_id, name) VALUES (NEXT VALUE FOR serial_no, 'p'), (NEXTVAL(serial_no), 'q');
INSERT INTO merchants (merchant_id, name) VALUES (999, NEXT VALUE FOR serial_no);
INSERT INTO regions VALUES (NEXT VALUE FOR serial_no, 'p', NULL);
INSERT INTO categories VALUES (NEXT VALUE FOR serial_no, 'p');
UPDATE categories SET name = NEXT VALUE FOR serial_no WHERE category_id = 1;
SELECT merchant_id, name FROM merchants WHERE merchant_id > 900;
SELECT region_id FROM regions WHERE region_id > 900;
SELECT * FROM categories;
ROLLBACK;
CREATE FUNCTION next_no() RETURNS BIGINT NO SQL RETURN NEXT VALUE FOR serial_no;
SELECT next_no();
DROP FUNCTION next_no;
DROP SEQUENCE serial_no;

-- case: create-existing-table-with-another-definition
-- error
CREATE TABLE users (a INT);
CREATE TABLE IF NOT EXISTS users (a INT);
SHOW WARNINGS;

-- case: alter-under-table-lock
LOCK TABLES merchants WRITE;
ALTER TABLE merchants ADD note INT;
SELECT COUNT(note) FROM merchants;
ALTER TABLE merchants DROP note;
UNLOCK TABLES;

-- case: a-constant-warns-once-in-a-write
BEGIN;
DELETE FROM merchants WHERE rating = 'zz';
SHOW WARNINGS;
UPDATE IGNORE users SET balance = balance + 1 WHERE region_id > '3x';
SHOW COUNT(*) WARNINGS;
UPDATE IGNORE merchants SET name = NULL;
SHOW COUNT(*) WARNINGS;
UPDATE IGNORE merchants SET region_id = 'x' WHERE merchant_id < 9;
SHOW COUNT(*) WARNINGS;
ROLLBACK;
