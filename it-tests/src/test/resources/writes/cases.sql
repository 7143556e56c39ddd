# Each line is a case, in a transaction of its own. A statement that starts with ! fails on one server.

# INSERT ... SELECT
INSERT INTO t (id, k, code, grp) SELECT k + 100, n * 3, name, 1 FROM parent
INSERT INTO t SELECT id + 100, k + 1, CONCAT(code, 'x'), NULL, grp, n FROM t
INSERT INTO t (id, k) SELECT k + 100, k FROM parent ORDER BY name DESC LIMIT 3
INSERT INTO t (id, k) (SELECT k + 100, k FROM parent WHERE k < 3 UNION SELECT id + 100, id FROM plain ORDER BY 1 DESC LIMIT 3)
INSERT INTO t (id, k) WITH RECURSIVE c (i) AS (SELECT MAX(k) + 100 FROM parent UNION ALL SELECT i + 1 FROM c WHERE i < 120) SELECT i, i FROM c
INSERT INTO t (id, k) SELECT k, k FROM parent WHERE k < 0
! INSERT INTO t (id) SELECT k FROM parent WHERE k < 0
! INSERT INTO t (id, k) SELECT k FROM parent
INSERT INTO t (id, k) (VALUES (20, 1), (21, 2))
! INSERT INTO t (id, id) SELECT k, k FROM parent WHERE k < 0
! INSERT INTO t (id, k) SELECT FROM parent
! INSERT INTO t (id, k) DELETE FROM child
! INSERT INTO t (id, k) DROP TABLE child
! INSERT INTO t (id, k) SELECT 20, 1 INTO @a, @b
! INSERT INTO t (id, nope) SELECT k, k FROM parent
! INSERT INTO t (id, k) SELECT k + 5, k + 5 FROM parent
! INSERT INTO t (id, k) SELECT k + 100, k DIV (k - 4) FROM parent
! INSERT INTO t (id, k, code) SELECT k + 100, k, IF(k = 6, 'much too long', k) FROM parent ORDER BY k
INSERT IGNORE INTO t (id, k, code) SELECT k + 5, k, IF(k = 6, 'much too long', k) FROM parent ORDER BY k
REPLACE INTO t (id, k, code) SELECT k + 3, k * 2, CHAR(96 + k) FROM parent ORDER BY k
INSERT INTO t (id, k, n) SELECT k, k, 1 FROM parent p ORDER BY k ON DUPLICATE KEY UPDATE t.n = t.n + p.n
INSERT INTO parent (k, n) SELECT * FROM (SELECT grp * 4 AS g, COUNT(*) AS c FROM t WHERE grp > 0 GROUP BY grp) d ON DUPLICATE KEY UPDATE n = n + c
INSERT INTO parent (k, n) SELECT id, n FROM t ORDER BY id ON DUPLICATE KEY UPDATE n = VALUES(n), name = IFNULL(code, 'none')
! INSERT INTO parent (k, n) SELECT id, n FROM t ON DUPLICATE KEY UPDATE n = n + 1
INSERT INTO parent (k, name, d, e) SELECT id + 100, id / 3, id / 3, id / 7 FROM t
INSERT INTO parent (k, d, e) SELECT 100 + COUNT(*), AVG(id * id), SUM(id) / 7 FROM t
INSERT INTO numbered (k, u) SELECT k, k + 10 FROM parent ORDER BY name ;; SELECT k FROM numbered WHERE id = LAST_INSERT_ID() ;; SELECT GROUP_CONCAT(k ORDER BY id) FROM numbered
INSERT IGNORE INTO numbered (k, u) SELECT k, k FROM parent ORDER BY k ;; SELECT k FROM numbered WHERE id = LAST_INSERT_ID()
INSERT INTO plain (name) SELECT name FROM parent ORDER BY k DESC ;; SELECT name FROM plain WHERE id = LAST_INSERT_ID()
INSERT INTO copied SELECT k + 10, name, n FROM parent
INSERT INTO typed SELECT k + 2, ts, f, en, st, bt, tm, y, j, bl, l, g, z FROM typed
INSERT INTO keyless (k, a, b) SELECT en, st, f FROM typed ;; INSERT INTO keyless (k, a, b) SELECT bt, y, z FROM typed
INSERT INTO dated SELECT at + INTERVAL 1 MONTH, id, at DIV 1000000 FROM dated
SET sql_mode = '' ;; INSERT INTO dated (at, id) SELECT at + INTERVAL 1 MONTH, NULL FROM dated ORDER BY id
SET sql_mode = '' ;; INSERT INTO dated SELECT '2027-01-01', 9, NULL FROM parent WHERE k = 2
SET @n = 100 ;; INSERT INTO t (id, k) SELECT @n := @n + 1, k FROM parent WHERE k = 3 ;; SELECT @n

# Values that a server must evaluate first
INSERT INTO t (id, k, code) VALUES (10 + 1, ABS(-2), UPPER('k')), (12, id + 1, CONCAT('k', k))
INSERT INTO t SET id = (SELECT MAX(k) + 1 FROM parent), k = id + (SELECT COUNT(*) FROM plain), n = EXISTS (SELECT 1 FROM child WHERE n = 4)
INSERT INTO plain (id, n) VALUES (20, (SELECT SUM(n) FROM parent)), (21, 3 IN (SELECT k FROM t))
! INSERT INTO t (id, k) VALUES (20, (SELECT k FROM parent))
! INSERT INTO t (id, k) VALUES (20, 1 FROM plain)
! INSERT INTO t (id, k) VALUES (20, SELECT 1)
! INSERT INTO t (id, k) VALUES (20, 1 / 0)
! INSERT INTO t (id, k) VALUES (20, 1), (21, CONCAT('x', 1))
SET @k = 6, @c = 'zz' ;; INSERT INTO t (id, k, code) VALUES (20, @k, @c), (21, @k + 1, @unset)
INSERT INTO t (id, k, n) VALUES (20, @a := 5, @a + 1), (21, @a := @a + 1, @a) ;; SELECT @a
INSERT INTO dated (id, n) VALUES (7, 7), (8, 8) ;; INSERT INTO dated VALUES (NOW() - INTERVAL 1 MONTH, 9, 9), (DEFAULT, 10, 1)
INSERT INTO dated VALUES ('2026.04.01 1.2.3', 7, 7)
INSERT IGNORE INTO t (id, k, code) VALUES (20.4, '1x', 'much too long'), (21, 1e30, 12345678901), (20, 3, 'q')
INSERT INTO numbered (id, k, n) VALUES (NULL, id + 1, id), (NULLIF(1, 1), 2, 5), (10 + 10, 3, 6)
INSERT INTO numbered (id, k) VALUES (NULL, 1), (50000, 2), (NULL, 3), (60000, 4), (0, 5) ;; SELECT k FROM numbered WHERE id IN (50001, 60001, LAST_INSERT_ID())
INSERT IGNORE INTO numbered (id, k) VALUES ('', 1), ('junk', 2)
INSERT INTO copied VALUES (10, LENGTH(UUID()), RAND(7) * 1000), (11, SYSDATE() > 0, id + FLOOR(RAND()))
SET sql_mode = '' ;; INSERT INTO dated VALUES ('2027-01-01', 1, 'x'), ('2027-02-01', NULL, 1), ('2027-03-01', 1, 1e20), ('2027-01-02', 1, 'y')
SET sql_mode = '' ;; INSERT INTO dated (at, id) VALUES ('2027-01-01', 1), ('2027-02-01', 1), ('2027-03-01', 1)
! INSERT INTO dated VALUES ('2027-01-01', 1, 1), ('2027-02-01', 1, 1), ('2027-01-02', 1, 'x')

# REPLACE, IGNORE and upserts whose conflicts lie elsewhere
REPLACE INTO t (id, k, code) VALUES (1, 2, 'new')
REPLACE INTO t (id, k, code, alt) VALUES (1, 5, 'b', 30), (20, 6, 'B', NULL), (21, 7, 'q', NULL)
INSERT INTO t (id, k) VALUES (1, 2), (20, 3) ON DUPLICATE KEY UPDATE k = VALUES(k)
INSERT INTO t (id, k) VALUES (1, 2), (2, 2), (3, 3) ON DUPLICATE KEY UPDATE k = k + VALUES(k) - 2, n = k
INSERT INTO t (id, k, code, alt) VALUES (20, 5, 'b', 30) ON DUPLICATE KEY UPDATE n = 99
INSERT INTO t (id, k, code) VALUES (20, 5, 'b'), (21, 6, 'x'), (22, 7, 'X') ON DUPLICATE KEY UPDATE id = id + 100, code = CONCAT(code, 'u')
! INSERT INTO t (id, k) VALUES (20, 1), (1, 1) ON DUPLICATE KEY UPDATE code = 'c'
INSERT IGNORE INTO t (id, k, code) VALUES (1, 1, 'm'), (20, 2, 'm'), (21, 3, 'M'), (22, 4, 'c')
INSERT IGNORE INTO t (id, k, grp) VALUES (20, '1x', 1), (21, 2, '7x'), (22, 3, 1e20)
INSERT IGNORE INTO t (id, k, code, grp) VALUES (20, 1, 'p', 1), (21, 2, 'q', 2), (22, 3, 'r', NULL)
INSERT INTO t (id, k, grp) SELECT k + 20, k, 1 FROM parent ON DUPLICATE KEY UPDATE grp = 5
REPLACE INTO t (id, k, grp) VALUES (20, 1, 1), (21, 2, 1), (3, 4, 1), (22, 3, 1), (23, 4, 1), (21, 3, 2), (24, 5, 1)
INSERT INTO parent (k) VALUES (5), (20) ON DUPLICATE KEY UPDATE k = k + 25
INSERT INTO parent (k) VALUES (5), (20) ON DUPLICATE KEY UPDATE n = (SELECT COUNT(*) FROM t WHERE t.k < parent.k)
INSERT INTO numbered (k, u) VALUES (3, 3) ON DUPLICATE KEY UPDATE id = LAST_INSERT_ID(id), n = 1 ;; SELECT LAST_INSERT_ID()
INSERT INTO numbered (k, u) VALUES (5, 2) ON DUPLICATE KEY UPDATE id = LAST_INSERT_ID(id) ;; SELECT LAST_INSERT_ID()
INSERT INTO numbered (k, u) VALUES (5, 2), (6, 3) ON DUPLICATE KEY UPDATE id = LAST_INSERT_ID(id) ;; SELECT LAST_INSERT_ID()
INSERT INTO numbered (k, u) VALUES (5, 9) ON DUPLICATE KEY UPDATE id = LAST_INSERT_ID(id) ;; SELECT u FROM numbered WHERE id = LAST_INSERT_ID()
INSERT IGNORE INTO copied VALUES (1, 'x', 1), (9, 'y', 1) ON DUPLICATE KEY UPDATE n = n + 1 + FLOOR(RAND())
SET TRANSACTION ISOLATION LEVEL READ COMMITTED ;; REPLACE INTO t VALUES (1, 1, 'a', 10, 1, 0), (2, 3, 'z', 1, 1, 1)

# UPDATE and DELETE across layouts
UPDATE t JOIN parent p ON p.k = t.id SET t.code = p.name, t.n = t.n + p.n WHERE p.n > 2
UPDATE t JOIN parent p ON p.k = t.grp SET p.n = p.n + 10, t.grp = p.k + 1
UPDATE parent p LEFT JOIN t ON t.id = p.k + 3 SET p.name = IFNULL(t.code, 'none'), t.n = 1
UPDATE parent SET n = n + 1, d = n + (SELECT COUNT(*) FROM t WHERE t.grp = parent.n), e = d / 3
UPDATE parent SET n = (SELECT MAX(id) FROM t), name = (SELECT code FROM t WHERE id = parent.n) WHERE k IN (SELECT k FROM t WHERE grp = 3)
UPDATE parent p SET n = 1, d = (SELECT COUNT(*) FROM t JOIN child USING (n) WHERE t.k = p.k)
SET sql_mode = '' ;; UPDATE t SET n = IF(id = 1, 1e20, id / 2), code = CONCAT(id, 'much too long'), grp = (SELECT COUNT(*) + LENGTH(t.code) FROM parent WHERE k + 2147483640 <= t.n OR k = t.n)
UPDATE parent p SET n = n + 1, d = n, n = n + 100 WHERE EXISTS (SELECT 1 FROM parent q WHERE q.k = p.k + 1)
UPDATE parent p SET n = n + 1, d = n WHERE n > (SELECT a FROM (SELECT AVG(n) AS a FROM parent) q)
UPDATE parent SET n = (SELECT AVG(n) FROM parent p WHERE p.k <> parent.k)
UPDATE shop.parent SET shop.parent.n = DEFAULT, name = CONCAT(shop.parent.name, n, DATABASE()) ORDER BY name LIMIT 3
! UPDATE parent SET n = (SELECT id FROM t)
! UPDATE parent SET n = 1 WHERE name = 7 AND k IN (SELECT id FROM t)
! UPDATE parent SET n = k * 200 WHERE k IN (SELECT id FROM t)
! UPDATE parent SET n = CONCAT() WHERE k IN (SELECT -id FROM t)
! UPDATE parent p JOIN t ON t.id = p.k SET p.n = MAX(t.n)
! UPDATE parent SET n = 0 ORDER BY 1 LIMIT 1
! DELETE FROM parent LIMIT 1, 2
UPDATE parent p JOIN t ON t.id = p.k SET p.n = 0 ORDER BY t.code DESC LIMIT 2
UPDATE copied c JOIN t ON t.id = c.id SET c.name = t.code, c.n = c.n + 1
UPDATE copied SET name = LENGTH(UUID()), n = FLOOR(RAND()) + id ORDER BY n DESC, name LIMIT 3
UPDATE IGNORE copied SET id = id + 1
UPDATE plain JOIN parent ON k = id SET plain.id = k + 10, plain.name = parent.name, plain.n = k
SET @n = 0 ;; UPDATE parent SET n = (@n := @n + 1), d = @n * 2 ORDER BY name ;; SELECT @n
UPDATE parent SET n = LAST_INSERT_ID(n + 40) WHERE k = 2 ;; SELECT LAST_INSERT_ID()
UPDATE typed JOIN parent USING (k) SET f = f * n, en = n, l = name
DELETE t, c FROM t JOIN child c ON c.n = t.id
! DELETE t FROM t JOIN parent p ON p.k = t.id WHERE t.id IN (SELECT id FROM t x)
DELETE c, t FROM t LEFT JOIN copied c ON c.id = t.grp * 2 WHERE t.id > 2
DELETE FROM copied WHERE id IN (SELECT grp FROM t) ORDER BY n, name LIMIT 2
DELETE FROM plain WHERE NOT EXISTS (SELECT 1 FROM child WHERE child.n = plain.id UNION SELECT 1 FROM t WHERE t.k = plain.id + 1)
! DELETE FROM parent WHERE k IN (SELECT id FROM t)
DELETE FROM typed WHERE k = (SELECT MIN(id) FROM t)
SET sql_safe_updates = 1 ;; ! DELETE FROM t WHERE n = 0 ;; DELETE FROM t WHERE id < 3 ;; UPDATE t SET k = k + 1 WHERE id = 3

# Rows that move
UPDATE t SET k = k + 1
UPDATE t SET k = 3, n = k + 1, code = UPPER(code) WHERE grp = 3
UPDATE t SET id = 1, k = 1, code = 'saved', n = 4 WHERE id = 1 ;; UPDATE t SET k = 2, n = 5 WHERE id = 2 ;; UPDATE t SET k = 4, n = 5 WHERE id = 3
UPDATE t SET id = id + 1 ORDER BY id DESC
! UPDATE t SET id = id + 1 ORDER BY id
! UPDATE t SET alt = alt + 10
UPDATE t SET alt = alt - 10
UPDATE IGNORE t SET id = id + 2, k = k + 1 ORDER BY id
UPDATE IGNORE t SET code = IF(id < 4, 'E', CONCAT(code, 'much too long')) ORDER BY id
UPDATE t JOIN parent p ON p.k = t.id SET t.k = p.n * 2, t.code = p.name
UPDATE parent SET k = k + 1 WHERE k > 3 ORDER BY k DESC
! UPDATE parent SET k = k + 1 WHERE k > 3
! UPDATE parent SET k = 20 WHERE k = 1
! UPDATE parent SET k = 20, n = 2000 WHERE k = 9
! UPDATE parent SET k = NULL WHERE k = 9
UPDATE parent SET k = IF(k = 1, 1, k + 20), n = n + 1 WHERE k IN (1, 8, 9)
UPDATE parent SET k = k * 2 - k, seen = seen
UPDATE child SET k = k + 4, line = line + k
! UPDATE child SET k = k + 7
UPDATE dated SET at = at + INTERVAL 1 HOUR
UPDATE t SET k = 9, id = id + 100, code = IF(id = 1, NULL, code) WHERE k = 1
UPDATE copied SET id = id + 1, name = (SELECT MAX(code) FROM t WHERE t.grp = copied.n) ORDER BY id DESC
UPDATE typed SET k = k + 5
UPDATE numbered SET id = id + 100 WHERE id > 2 ;; ! UPDATE numbered SET id = 1 WHERE id = 2
UPDATE numbered SET id = 90000 WHERE id = 1 ;; INSERT INTO numbered (k) VALUES (1) ;; SELECT LAST_INSERT_ID() > 90000
SET sql_mode = '' ;; UPDATE t SET k = '2x', code = 'much too long' WHERE id = 1

# Tables without a key
UPDATE keyless SET k = k + 1
UPDATE keyless SET a = a + 1 WHERE k IN (SELECT grp FROM t)
UPDATE keyless JOIN t ON t.grp = keyless.k SET keyless.b = t.grp * 2, f = t.grp
UPDATE keyless JOIN parent p ON p.k = keyless.a SET a = a + 1, b = p.name
UPDATE keyless SET a = 0 ORDER BY a DESC LIMIT 3
UPDATE keyless SET k = 9 ORDER BY a DESC LIMIT 1
DELETE FROM keyless ORDER BY a LIMIT 2
DELETE keyless FROM keyless JOIN t ON t.grp = keyless.a

# RETURNING
INSERT INTO t (id, k) VALUES (20, 2), (21, 1), (22, 2), (23, 3) RETURNING id, t.k, k + 1 AS next ;; SELECT ROW_COUNT()
INSERT INTO numbered (k, n) VALUES (1, 7) RETURNING n ;; SELECT n FROM numbered WHERE id = LAST_INSERT_ID()
INSERT IGNORE INTO t (id, k) VALUES (20, 2), (1, 4), (22, 1 + 2) RETURNING *
INSERT INTO parent (k) VALUES (2), (20), (1) ON DUPLICATE KEY UPDATE n = 50 RETURNING k, twice
REPLACE INTO t (id, k) VALUES (1, 2), (2, 3) RETURNING t.*
INSERT INTO copied SELECT k + 10, name, n FROM parent ORDER BY name RETURNING name
INSERT INTO copied SELECT k, name, n FROM parent WHERE k < 0 RETURNING name
DELETE FROM t WHERE grp > 1 ORDER BY code DESC LIMIT 4 RETURNING id, code
DELETE FROM t WHERE id = 99 RETURNING id
DELETE FROM plain WHERE id < 3 RETURNING name, (SELECT 1)
! INSERT INTO t (id, k) VALUES (20, 2), (1, 3) RETURNING id
