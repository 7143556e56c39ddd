-- Forms that RandomSchemasIT found to differ once.

-- case: floor-of-a-gathered-average-is-an-integer
WITH t AS (SELECT AVG(quantity) AS mean FROM order_items GROUP BY line UNION SELECT 1 FROM users) SELECT FLOOR(mean) FROM t;

-- case: distinct-expression-of-gathered-rows
-- ordered
WITH unused AS (SELECT user_id FROM users) SELECT DISTINCT ABS(o.merchant_id), o.user_id FROM orders o WHERE o.user_id < 4 ORDER BY 2, ABS(o.merchant_id);

-- case: two-windows-over-gathered-groups
SELECT LAG(n) OVER (ORDER BY t.merchant_id, t.n), COUNT(*) OVER (PARTITION BY n) FROM (SELECT merchant_id, COUNT(*) n FROM orders GROUP BY merchant_id) t;

-- case: bits-stay-bits-in-groups
SELECT DISTINCT flags FROM products;
SELECT flags, COUNT(*) + 1 FROM products GROUP BY flags;

-- case: row-number-is-no-stored-function
BEGIN;
UPDATE regions SET name = 'first' WHERE region_id IN (SELECT id FROM (SELECT merchant_id id, ROW_NUMBER() OVER (ORDER BY merchant_id) n FROM merchants) t WHERE n < 3);
SELECT region_id, name FROM regions;
ROLLBACK;

-- case: shared-common-table-keeps-rows-with-nulls
WITH t AS (SELECT DISTINCT merchant_id, region_id FROM merchants) (SELECT merchant_id FROM t ORDER BY 1 LIMIT 9) UNION SELECT 500 FROM t;

-- case: distinct-bits-of-a-join
-- ordered
SELECT DISTINCT p.flags FROM products p JOIN regions r ON r.region_id = p.category_id ORDER BY 1;

-- case: view-ordered-by-an-expression-of-its-alias
CREATE VIEW by_spelling AS SELECT merchant_id, CONCAT(name, '!') AS shout FROM merchants ORDER BY HEX(shout) DESC, merchant_id LIMIT 5;
-- ordered
SELECT merchant_id FROM by_spelling;
DROP VIEW by_spelling;

-- case: delete-reads-its-target-in-a-join-condition
-- error
DELETE m FROM merchants m JOIN users u ON u.user_id = m.merchant_id AND EXISTS (SELECT 1 FROM merchants o WHERE o.rating > m.rating);

-- case: true-as-a-sort-key
-- ordered
SELECT name FROM merchants ORDER BY (TRUE), merchant_id;
SELECT MIN(rating), COUNT(*) FROM merchants GROUP BY region_id ORDER BY TRUE;

-- case: label-with-an-emoji-over-a-view
CREATE VIEW merchant_names AS SELECT name FROM merchants;
SELECT (SELECT COUNT(*) FROM merchant_names WHERE name < '🙃');
DROP VIEW merchant_names;
