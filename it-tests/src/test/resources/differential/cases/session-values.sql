-- case: variables-keep-their-types
SET @i = 1, @d = 1.50, @f = 1e0 / 3, @s = 'a' COLLATE utf8mb4_bin, @b = x'ff00', @u = 18446744073709551615, @t = DATE '2026-01-02';
SELECT @i, @d, @f, @s, COLLATION(@s), HEX(@b), CHARSET(@b), @u, @t FROM users WHERE user_id IN (1, 2);
SET @d = NULL, @n = (SELECT SUM(amount) FROM orders WHERE amount > 1e9), @m = (SELECT MAX(user_id) FROM users WHERE 0);
SELECT @d, @n, @m;
SET @i = @i + 1, @j = @i;
SELECT @I, @j;

-- case: variables-as-keys
SET @id = 42, @text = '42', @real = 42e0, @sku = 'SKU-00001', @exact = 'SKU-00001' COLLATE utf8mb4_bin, @day = '2026-03-01';
SELECT name FROM users WHERE user_id = @id;
SELECT name FROM users WHERE user_id IN (@text, @real, @unset, 7);
SELECT name FROM users WHERE user_id <=> @unset;
SELECT sku FROM products WHERE sku = @sku;
SELECT sku FROM products WHERE sku = @exact;
SET @seven = 7;
SELECT sku FROM products WHERE sku = @seven;
SELECT COUNT(*) FROM page_views WHERE visit_time >= @day;
SET @id = 43;
SELECT name FROM users WHERE user_id = @id;

-- case: variables-assigned-by-writes
BEGIN;
UPDATE users SET balance = (@old := balance) + 1 WHERE user_id = 42;
SELECT @old;
INSERT INTO merchants (merchant_id, name) VALUES (101, @name := 'p');
SELECT @name;
SET @n = 0;
UPDATE merchants SET region_id = (@n := @n + 1) ORDER BY name, merchant_id;
SELECT @n, merchant_id, region_id FROM merchants;
ROLLBACK;

-- case: variables-number-rows
SET @n = 0;
-- ordered
SELECT @n := @n + 1 AS n, user_id FROM (SELECT user_id FROM users ORDER BY balance DESC, user_id LIMIT 9) top;
SELECT @n;

-- case: last-insert-id-with-argument-and-without
SELECT LAST_INSERT_ID(7), LAST_INSERT_ID() + 1;
SELECT IF(0, LAST_INSERT_ID(8), LAST_INSERT_ID()) AS id, @@last_insert_id;
DO LAST_INSERT_ID(42);
SELECT name FROM users WHERE user_id = LAST_INSERT_ID();
SET @x = LAST_INSERT_ID(43);
SELECT LAST_INSERT_ID(MAX(user_id)) FROM users;
SELECT LAST_INSERT_ID();
BEGIN;
INSERT INTO categories (category_id, name) VALUES (2, 'p') ON DUPLICATE KEY UPDATE category_id = LAST_INSERT_ID(category_id);
SELECT LAST_INSERT_ID();
UPDATE products SET views = LAST_INSERT_ID(views + 1) WHERE sku = 'no such';
SELECT LAST_INSERT_ID();
ROLLBACK;

-- case: found-rows-past-the-last-page
SELECT user_id FROM orders WHERE user_id = 42 LIMIT 1000, 5;
SELECT FOUND_ROWS();
SELECT user_id FROM users ORDER BY user_id LIMIT 1000, 5;
SELECT FOUND_ROWS();
SET @a = (SELECT COUNT(*) FROM regions);
SELECT ROW_COUNT();

-- case: prepare-values-and-labels
PREPARE s FROM 'SELECT ? + 1, ?, CONCAT(name, ?) FROM users WHERE user_id IN (?, 2) ORDER BY user_id LIMIT ?';
SET @a = 1.5, @b = 'it''s \\ é', @c = NULL, @id = '42', @n = 2;
EXECUTE s USING @a, @b, @c, @id, @n;
-- error
EXECUTE s USING @a;
SET @sql = CONCAT('SELECT COUNT(*) FROM ', 'orders');
PREPARE S FROM @sql;
EXECUTE s;
DROP PREPARE s;
-- error
DEALLOCATE PREPARE s;

-- case: prepare-errors
PREPARE s FROM 'SELECT 1';
-- error
PREPARE s FROM 'SELECT * FROM no_such_table';
-- error
EXECUTE s;
-- error
PREPARE s FROM 'SELECT no_such_column FROM users';
-- error
PREPARE s FROM 'SELECT 1; SELECT 2';
-- error
PREPARE s FROM @unset;
-- error
PREPARE s FROM 'EXECUTE t';

-- case: prepare-writes-and-sets
PREPARE w FROM 'INSERT INTO merchants (merchant_id, name) VALUES (?, ?), (? + 1, ''q'')';
PREPARE v FROM 'SET @total = (SELECT SUM(merchant_id) FROM merchants WHERE merchant_id > ?)';
SET @id = 101, @name = 'p', @low = 100;
BEGIN;
EXECUTE w USING @id, @name, @id;
SELECT ROW_COUNT();
EXECUTE v USING @low;
ROLLBACK;
SELECT @total;

-- case: execute-immediate
EXECUTE IMMEDIATE 'SELECT COUNT(*) FROM users WHERE user_id < ? AND joined > ?' USING 4 * 10, DATE '2020-01-01';
EXECUTE IMMEDIATE CONCAT('SELECT ? AS a, ? AS b FROM ', 'regions LIMIT ?') USING 'x', -1.5, 1 + 1;
-- error
EXECUTE IMMEDIATE 'SELECT ?' USING (SELECT 1);

-- case: set-statement
SET STATEMENT group_concat_max_len = 10, time_zone = '+03:00' FOR SELECT GROUP_CONCAT(user_id ORDER BY user_id) AS ids, FROM_UNIXTIME(0) FROM users;
SELECT @@group_concat_max_len = @@global.group_concat_max_len, @@time_zone;
BEGIN;
SET STATEMENT sql_mode = '' FOR INSERT INTO merchants (merchant_id, name) VALUES (101, REPEAT('p', 99)), (102, 'q');
-- error
INSERT INTO merchants (merchant_id, name) VALUES (103, REPEAT('p', 99));
ROLLBACK;

-- case: diagnostics
-- error
SELECT no_such_column FROM users;
GET DIAGNOSTICS @n = NUMBER, @rows = ROW_COUNT;
GET DIAGNOSTICS CONDITION @n @code = MYSQL_ERRNO, @state = RETURNED_SQLSTATE, @text = MESSAGE_TEXT;
SELECT @n, @rows, @code, @state, @text;
SET @x = 1 / 0;
SHOW WARNINGS;
SHOW COUNT(*) WARNINGS;
GET DIAGNOSTICS CONDITION 2 @code = MYSQL_ERRNO;
SHOW WARNINGS;
-- error
SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'stop', MYSQL_ERRNO = 5000;
SIGNAL SQLSTATE '01000' SET MESSAGE_TEXT = 'careful';
SHOW WARNINGS;

-- case: a-constant-warns-once
SELECT COUNT(*) FROM users WHERE balance > '5x';
SHOW WARNINGS;
SELECT COUNT(*) FROM merchants WHERE rating > 1 / 0;
SELECT @@warning_count;
SELECT user_id FROM users WHERE joined BETWEEN '2026-01-01x' AND '2026-13-01';
SHOW COUNT(*) WARNINGS;
SELECT user_id, '1x' + 0, 1 / 0 FROM users WHERE user_id IN (1, 2, 3, 4);
SHOW WARNINGS;
SELECT COUNT(*) FROM users WHERE balance + '1x' > 0;
SHOW COUNT(*) WARNINGS;

-- case: session-values-as-indexed-keys
DO LAST_INSERT_ID(6);
SET @order = 7, @größe = 8;
SELECT user_id FROM orders WHERE order_id = LAST_INSERT_ID();
SELECT user_id FROM orders WHERE order_id IN (@order, @GRÖßE, @@last_insert_id);
SELECT m.name FROM orders JOIN merchants m USING (merchant_id) WHERE order_id = LAST_INSERT_ID();
SELECT user_id FROM orders WHERE user_id >= LAST_INSERT_ID() ORDER BY user_id LIMIT 1500, 2;
BEGIN;
SELECT user_id FROM orders WHERE order_id = LAST_INSERT_ID();
SELECT order_id FROM orders WHERE order_id > LAST_INSERT_ID() ORDER BY order_id LIMIT 1 FOR UPDATE;
UPDATE orders SET coupon = 'p' WHERE order_id = LAST_INSERT_ID();
UPDATE orders SET user_id = LAST_INSERT_ID() WHERE order_id = @order;
UPDATE users SET user_id = LAST_INSERT_ID() + 5000 WHERE user_id = LAST_INSERT_ID();
UPDATE users SET user_id = @order WHERE user_id = @order;
DELETE FROM orders WHERE order_id = @größe;
INSERT INTO order_items SELECT LAST_INSERT_ID(), 99, LAST_INSERT_ID(), DATABASE(), ROW_COUNT(), 1 FROM regions LIMIT 1;
INSERT INTO orders (order_id, user_id, merchant_id, created_at) VALUES (LAST_INSERT_ID(), 43, 1, '2026-07-01') ON DUPLICATE KEY UPDATE merchant_id = LAST_INSERT_ID();
SELECT * FROM orders WHERE order_id IN (6, 7, 8);
SELECT * FROM order_items WHERE line = 99;
SELECT user_id FROM users WHERE user_id IN (6, 7, 5006);
ROLLBACK;

-- case: set-errors
-- error
SET no_such_variable = 1;
-- error
SET max_connections = 5;
-- error
SET version = 'x';
-- error
SET @a = COUNT(*);
-- error
SET @a = (SELECT user_id FROM users);
-- error
KILL QUERY CONNECTION_ID();

-- case: warnings-last-until-a-table-is-used
-- error
SELECT * FROM no_such_table;
SET @a = 1 + 1;
SELECT 1 FROM DUAL;
SHOW ERRORS;
SELECT * FROM (SELECT 1) d;
SHOW ERRORS;

-- case: max-error-count
SET max_error_count = 3;
SELECT COUNT(*) FROM users WHERE 1 / (user_id - user_id);
SHOW WARNINGS;
SET max_error_count = 500;
SELECT COUNT(*) FROM users WHERE 1 / (user_id - user_id);
SHOW WARNINGS;

-- case: settings-reach-every-tier
SET sql_mode = 'ANSI,ONLY_FULL_GROUP_BY', lc_time_names = 'de_DE', div_precision_increment = 8, group_concat_max_len = 20;
SELECT u."name" || m."name" FROM users u JOIN merchants m ON m.merchant_id = u.user_id WHERE u.user_id < 5;
SELECT MONTHNAME(MIN(joined)), AVG(balance), SUM(balance) / 7 FROM users;
SELECT region_id, GROUP_CONCAT(user_id ORDER BY user_id) FROM users GROUP BY region_id;
SHOW COUNT(*) WARNINGS;
-- error
SELECT m.name, COUNT(*) FROM orders o JOIN merchants m USING (merchant_id) GROUP BY o.status;

-- case: character-sets-reach-every-tier
SET NAMES gbk;
SELECT u.name, m.name FROM users u JOIN merchants m ON m.region_id = u.region_id WHERE u.user_id < 90;
SELECT CHARSET(CONCAT(COUNT(*), 'x')), COLLATION(MAX(name)) FROM users;
SET NAMES latin1;
SELECT GROUP_CONCAT(name ORDER BY user_id) FROM users WHERE user_id < 60;
SET @v = 'é', @plain = 'a', @w = (SELECT name FROM users ORDER BY name DESC, user_id LIMIT 1);
SELECT HEX(@v), COLLATION(@plain), HEX(@w), COLLATION(@w), @w;
PREPARE s FROM 'SELECT HEX(?), ?, COUNT(*) FROM users WHERE name = ?';
EXECUTE s USING @v, @v, @v;
